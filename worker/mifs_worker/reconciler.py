"""Brings the queue and the store back in line with the database. Any number of copies may run."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from mifs.jobs.database import OUTAGES
from mifs.jobs.service import Service

_MOST_PER_ROUND = 200

log = logging.getLogger(__name__)


class Reconciler:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._patience = service.settings.lease_seconds / 3

    def start(self, stop: Event) -> None:
        """Each duty has a thread, so that a slow store does not keep jobs waiting."""
        duties = {
            self._mend_jobs: min(1, self._patience / 2),
            self._sweep_uploads: 6 * self._patience,
            self._service.uploads.sweep_store: 360 * self._patience,  # Listing a bucket is dear.
        }
        for duty, pause in duties.items():
            Thread(target=_repeat, args=[duty, pause, stop], name="reconciler", daemon=True).start()

    def _mend_jobs(self) -> None:
        self._take_back_silent_jobs()
        self._publish_lost_messages()

    def _take_back_silent_jobs(self) -> None:
        for job_id in self._service.transitions.take_back_silent_jobs():
            log.warning("The job's worker fell silent", extra={"job_id": job_id})

    def _publish_lost_messages(self) -> None:
        service = self._service
        if (depth := service.queue.depth()) is None:
            return
        for job_id in service.schedule.take_for_publishing(
            not depth, self._patience, _MOST_PER_ROUND
        ):
            if not service.publish(job_id):
                break

    def _sweep_uploads(self) -> None:
        self._service.uploads.sweep(keep_seconds=86_400 * self._service.settings.upload_days)


def _repeat(duty: Callable[[], None], pause: float, stop: Event) -> None:
    while not stop.is_set():
        try:
            duty()
        except OUTAGES:
            log.warning("The reconciler cannot reach the database or the store")
        except Exception:
            log.exception("The reconciler failed, and will try again")
        stop.wait(pause)
