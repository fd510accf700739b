"""The right to run a job, or one of its parts."""

import time
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import ColumnElement, Table

from mifs.jobs.tables import jobs, parts


@dataclass(frozen=True)
class Claim:
    """It holds for one attempt, and lapses when the job or the part moves on."""

    job_id: str
    attempt: int
    model: str
    parameters: dict[str, Any]
    upload_id: str
    owner: int
    part: int | None = None
    """None for the job itself. The part after the plan's last one combines their pieces."""
    part_count: int | None = None
    seconds_before: float = 0
    """What the job's finished parts took together."""
    began: float = field(default_factory=time.monotonic)

    @property
    def makes_a_piece(self) -> bool:
        """Whether it is for one of the plan's parts."""
        return self.part != self.part_count

    @property
    def seconds(self) -> float:
        """How long this attempt has taken so far."""
        return time.monotonic() - self.began

    @property
    def table(self) -> Table:
        """The one that holds its lease."""
        return jobs if self.part is None else parts

    @property
    def fence(self) -> ColumnElement[bool]:
        """Its row, for as long as the claim holds. Only what a worker runs has a lease."""
        is_this_attempt = self.table.c.attempts == self.attempt
        is_leased = self.table.c.lease_ends_at.is_not(None)
        return row_of(self.job_id, self.part) & is_this_attempt & is_leased


def row_of(job_id: str, part: int | None) -> ColumnElement[bool]:
    """The row of a job, or of one of its parts."""
    if part is None:
        return jobs.c.id == job_id
    return (parts.c.job_id == job_id) & (parts.c.number == part)
