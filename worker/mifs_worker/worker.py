"""A Celery worker process."""

import ctypes
import gc
import socket
import sys
import time
from contextlib import suppress
from functools import partial
from multiprocessing.sharedctypes import RawValue
from threading import Thread
from uuid import uuid4

from celery import signals
from sqlalchemy.exc import IntegrityError

from mifs.base.importing import lasting_objects
from mifs.base.runtime import usable_cores
from mifs.jobs.census import report_alive
from mifs.jobs.database import OUTAGES
from mifs.jobs.queue import TASK_NAME
from mifs.jobs.service import Service
from mifs.models.registry import MODELS
from mifs_worker.cores import Cores
from mifs_worker.runner import JobRunner
from mifs_worker.sources import Sources

_DEFAULT_JOBS = 2


def run_worker(service: Service) -> int:
    """Run jobs until SIGTERM or SIGINT, hand back those in hand, and return an exit code."""
    settings, app = service.settings, service.queue.celery
    core_count = settings.worker_cores or usable_cores()
    jobs = settings.worker_jobs or min(_DEFAULT_JOBS, core_count)
    cores = Cores(core_count, slots=jobs)
    stopping = RawValue(ctypes.c_bool, False)  # Shared with the children.
    sources = Sources(service)
    runner = JobRunner(service, sources, cores, lambda: stopping.value)

    def run_job(job_id: str) -> None:
        runner.work_on(job_id)

    app.task(run_job, name=TASK_NAME, shared=False)
    app.conf.update(
        # Hold only as many messages as there are free slots, so that none waits behind a long job.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        # On Redis, only with remote control does a worker get its slot back after a failed ack.
        worker_enable_remote_control=bool(settings.broker_url),
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
    )
    signals.setup_logging.connect(lambda **_: None, weak=False)  # Keep the process's own.
    # The forking process keeps no connection and no thread of ours, so its children report for it.
    is_forking = sys.platform == "linux"
    report = partial(_start_chores, service, sources, uuid4().hex)
    (signals.worker_process_init if is_forking else signals.worker_ready).connect(
        report, weak=False
    )
    signals.worker_process_init.connect(lambda **_: cores.mark_slot(False), weak=False)
    signals.worker_shutting_down.connect(lambda **_: setattr(stopping, "value", True), weak=False)

    with lasting_objects():
        for model in MODELS.values():
            model.load()
    for model in MODELS.values():
        model.warm_up()  # Before the fork, so that no job waits for the compiler.
    service.engine.dispose()
    gc.freeze()  # The children need never search all that was imported for garbage.
    worker = app.Worker(
        hostname=f"mifs@{socket.gethostname()}",
        concurrency=jobs,
        pool="prefork" if is_forking else "threads",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    worker.start()
    return 0 if stopping.value else int(worker.exitcode or 1)


def _start_chores(service: Service, sources: Sources, worker_id: str, **_signal: object) -> None:
    def repeat() -> None:
        while True:
            with suppress(*OUTAGES, IntegrityError):  # Another child may report first.
                report_alive(service.engine, worker_id, service.settings.lease_seconds)
            with suppress(*OUTAGES, OSError):
                sources.forget_deleted()
            time.sleep(service.settings.lease_seconds / 3)

    Thread(target=repeat, name="chores", daemon=True).start()
