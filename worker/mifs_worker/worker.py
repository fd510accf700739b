"""A Celery worker process."""

import ctypes
import socket
import sys
from multiprocessing.sharedctypes import RawValue

from celery import signals

from mifs.jobs.queue import TASK_NAME
from mifs.jobs.service import Service
from mifs.models import MODELS
from mifs.runtime import usable_cores
from mifs_worker.attempt import JobRunner

_DEFAULT_JOBS = 2


def run_worker(service: Service) -> int:
    """Run jobs until SIGTERM or SIGINT, hand back those in hand, and return an exit code."""
    settings, app = service.settings, service.queue.celery
    cores = settings.worker_cores or usable_cores()
    jobs = settings.worker_jobs or min(_DEFAULT_JOBS, cores)
    stopping = RawValue(ctypes.c_bool, False)  # Shared with the children.
    runner = JobRunner(service, max(cores // jobs, 1), lambda: stopping.value)

    def run_job(job_id: str) -> None:
        runner.attempt(job_id)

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
    signals.worker_process_init.connect(lambda **_: service.engine.dispose(close=False), weak=False)
    signals.worker_shutting_down.connect(lambda **_: setattr(stopping, "value", True), weak=False)

    for model in MODELS.values():
        model.warm_up()  # Before the fork, so that no job waits for the compiler.
    worker = app.Worker(
        hostname=f"mifs@{socket.gethostname()}",
        concurrency=jobs,
        pool="prefork" if sys.platform == "linux" else "threads",
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
        quiet=True,
    )
    worker.start()
    return 0 if stopping.value else int(worker.exitcode or 1)
