"""What clients see of a job."""

from datetime import UTC, datetime
from http import HTTPStatus
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field

from mifs.base.documents import Document
from mifs.base.errors import InputError

ID = "[0-9a-f]{32}"
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[Status, ...] = ("queued", "running")


def as_utc(time: datetime) -> datetime:
    """SQLite's times are UTC, but do not say so."""
    return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)


Time = Annotated[datetime, AfterValidator(as_utc)]


class Problem(BaseModel):
    """An error, as in RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    spellings: dict[str, str] = Field(
        {},
        exclude_if=lambda spellings: not spellings,
        description="The detail for callers from python and the command line, if it differs.",
    )

    @classmethod
    def of(cls, status: int, detail: str) -> Self:
        return cls(title=HTTPStatus(status).phrase, status=status, detail=detail)

    @classmethod
    def of_input(cls, error: InputError) -> Self:
        problem = cls.of(error.http_status, error.spelled("http"))
        spellings = {"python": error.spelled("python"), "command": error.spelled("command")}
        differs = set(spellings.values()) != {problem.detail}
        return problem.model_copy(update={"spellings": spellings}) if differs else problem


class JobProgress(Document):
    stage: str = "Starting"
    fraction: float = 0
    """The share of this stage that is done."""
    seconds_left: float | None = None
    """An estimate for this stage. How many stages follow depends on the data."""


class Job(Document):
    id: str
    model: str
    status: Status
    progress: JobProgress | None
    """Null unless the job is running."""
    attempts: int
    created_at: Time
    started_at: Time | None
    finished_at: Time | None
    error: Problem | None


class Dataset(Document):
    id: str
    size: int
    """In bytes, as it was sent."""
    created_at: Time


class Key(Document):
    id: str
    owner: str
    created_at: Time
    revoked_at: Time | None
