"""The broker. A message carries a job's id and nothing else, so losing one loses no job."""

import logging

from celery import Celery
from kombu import Connection

from mifs.jobs import sqlite_broker
from mifs.jobs.settings import Settings

TASK_NAME = "mifs.run_job"
_QUEUE_NAME = "mifs"

# Without all of these, and no publish retry, a frozen Redis holds up a submission for over 25 s.
_FAIL_FAST = {"max_retries": 0, "socket_timeout": 1, "socket_connect_timeout": 1}

log = logging.getLogger(__name__)


class Queue:
    def __init__(self, settings: Settings) -> None:
        self._file = None if settings.broker_url else settings.broker_file
        url = settings.broker_url or sqlite_broker.url_of(settings.broker_file)
        self.celery = Celery("mifs", broker=url, set_as_current=False)
        self.celery.conf.update(
            task_default_queue=_QUEUE_NAME,
            task_ignore_result=True,
            task_publish_retry=False,
            accept_content=["json"],
        )

    def create(self) -> None:
        """Make the SQLite queue, if that is the broker. Processes that do so at once would race."""
        if self._file:
            self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.depth()
            sqlite_broker.tune(self._file)

    def publish(self, job_id: str) -> bool:
        """Whether the broker took the message."""
        try:
            with self._connect() as connection:
                self.celery.send_task(TASK_NAME, [job_id], connection=connection)
        except Exception as error:  # Each transport has errors of its own, and none may lose a job.
            log.warning("The broker took no message: %s", error, extra={"job_id": job_id})
            return False
        return True

    def depth(self) -> int | None:
        """The number of waiting messages, or None if the broker does not answer."""
        try:
            with self._connect() as connection:
                queue = self.celery.amqp.queues[_QUEUE_NAME]
                return int(queue(connection.default_channel).queue_declare().message_count)
        except Exception as error:
            log.warning("The broker does not answer: %s", error)
            return None

    def _connect(self) -> Connection:
        options = {"max_retries": 0} if self._file else _FAIL_FAST
        return self.celery.connection_for_write(transport_options=options)
