"""Brings the queue back in line with the database. Any number of copies may run."""

import logging
import time
from threading import Event

from mifs.jobs.database import OUTAGES
from mifs.jobs.service import Service

_MOST_PER_ROUND = 200

log = logging.getLogger(__name__)


class Reconciler:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._patience = service.settings.lease_seconds / 3
        self._next_sweep = 0.0

    def run(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                self._take_back_silent_jobs()
                self._publish_lost_messages()
                self._sweep_uploads()
            except OUTAGES:
                log.warning("The reconciler cannot reach the database")
            except Exception:
                log.exception("The reconciler failed, and will try again")
            stop.wait(min(1, self._patience / 2))

    def _take_back_silent_jobs(self) -> None:
        for job_id in self._service.transitions.take_back_silent_jobs():
            log.warning("The job's worker fell silent", extra={"job_id": job_id})

    def _publish_lost_messages(self) -> None:
        service = self._service
        if (depth := service.queue.depth()) is None:
            return
        for job_id in service.transitions.take_for_publishing(
            not depth, self._patience, _MOST_PER_ROUND
        ):
            if not service.publish(job_id):
                break

    def _sweep_uploads(self) -> None:
        if time.monotonic() >= self._next_sweep:
            self._service.uploads.sweep(keep_seconds=86_400 * self._service.settings.upload_days)
            self._next_sweep = time.monotonic() + 6 * self._patience
