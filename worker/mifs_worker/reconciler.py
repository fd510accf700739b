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
        self._lease = service.settings.lease_seconds
        self._in_contact_since = time.monotonic()

    def run(self, stop: Event) -> None:
        while not stop.is_set():
            try:
                self.reconcile()
            except OUTAGES:
                log.warning("The reconciler cannot reach the database")
                self._in_contact_since = time.monotonic()
            except Exception:
                log.exception("The reconciler failed, and will try again")
            stop.wait(min(1, self._lease / 4))

    def reconcile(self) -> None:
        service = self._service
        # A lease that ran out while the database was away is no crash: let its worker renew it.
        if time.monotonic() - self._in_contact_since > self._lease:
            for job_id in service.jobs.expire_leases():
                log.warning("The job's worker fell silent", extra={"job_id": job_id})
        depth = service.queue.depth()
        if depth is not None:
            for job_id in service.jobs.take_for_publishing(
                depth == 0, self._lease / 3, _MOST_PER_ROUND
            ):
                if not service.publish(job_id):
                    break
        service.uploads.sweep()
