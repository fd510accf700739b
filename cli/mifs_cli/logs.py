"""The service's log, on standard error: one JSON object a line, or plain text on a terminal."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict


def set_up_logging(level: str) -> None:
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if sys.stderr.isatty():
        renderer = structlog.dev.ConsoleRenderer()
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=[
                structlog.contextvars.merge_contextvars,
                structlog.stdlib.ExtraAdder(_FIELDS),
                structlog.stdlib.add_log_level,
                structlog.stdlib.add_logger_name,
                structlog.processors.TimeStamper(fmt="iso"),
                _traceback_without_message,
            ],
            processor=renderer,
        )
    )
    logging.basicConfig(handlers=[handler], level=max(logging.WARNING, _number(level)))
    logging.captureWarnings(True)
    for package in ("mifs", "mifs_api", "mifs_worker", "mifs_migrations", "mifs_cli"):
        logging.getLogger(package).setLevel(_number(level))


_FIELDS = ("job_id", "part", "ending", "method", "route", "status", "milliseconds")


def _number(level: str) -> int:
    return logging.getLevelNamesMapping()[level.upper()]


def _traceback_without_message(_logger: object, _method: str, event: EventDict) -> EventDict:
    """An error's message may quote a cell of a table."""
    if caught := event.pop("exc_info", None):
        kind, _, frames = caught
        event["exception"] = "".join(traceback.format_tb(frames)) + getattr(kind, "__name__", "")
    return event
