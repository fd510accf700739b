"""A request's table and parameters."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO, Annotated, NamedTuple

from flask import abort, request
from pydantic import Field

from mifs.base.limits import Limit, enforce, highest_size_limit
from mifs.base.parameters import AnyCase, Parameters, fold
from mifs.base.scratch import blocks_of
from mifs.jobs.schema import ID, Status
from mifs.jobs.storage.store import CHUNK_BYTES
from mifs.table.read.body import HEAD_BYTES, Head

LONGEST_WAIT = 300
SMALL_BODY = 1000
"""A body that declares at most this length has arrived in full before its request gets a thread."""
FORM_OVERHEAD = 1 << 16


class Waiting(Parameters):
    wait: float | None = Field(None, ge=0)
    """Seconds to wait for the job to end, at most 300. The same as `Prefer: wait=N`."""

    @property
    def seconds(self) -> float:
        preferred = re.search(r"\bwait\s*=\s*(\d{1,9})", request.headers.get("Prefer", ""), re.I)
        asked = self.wait if self.wait is not None else int(preferred[1]) if preferred else 0
        return min(asked, LONGEST_WAIT)


class Submitting(Waiting):
    dataset: str | None = Field(None, pattern=f"^{ID}$")
    """The id of a stored dataset, in place of a body."""


class Listing(Parameters):
    status: Annotated[Status | None, AnyCase] = None
    """Only jobs with this status."""
    limit: int = Field(50, ge=1, le=500)
    """The most jobs on a page."""
    before: int | None = Field(None, ge=1, lt=2**31)
    """Where a page starts. Follow `Next` to get it."""


class Body(NamedTuple):
    head: bytes
    chunks: Iterator[bytes]
    """All of it, the head included."""


def query() -> list[tuple[str, str]]:
    """The URL's parameters, and the plain fields of a multipart form."""
    pairs = list(request.args.items(multi=True))
    return [*pairs, *request.form.items(multi=True)] if _is_multipart() else pairs


def split_query(own: type[Parameters]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """The parameters that `own` declares, and the rest."""
    names = set(map(fold, own.model_fields))
    pairs = query()
    return [p for p in pairs if fold(p[0]) in names], [p for p in pairs if fold(p[0]) not in names]


def idempotency_key() -> str | None:
    key = request.headers.get("Idempotency-Key")
    if key and not re.fullmatch("[ -~]{1,255}", key):
        abort(400, "Idempotency-Key should be at most 255 printable ASCII characters.")
    return key or None


def declared_size() -> int:
    """The least that the table takes, by the headers. Too much is refused before it is read."""
    size = max((request.content_length or 0) - (FORM_OVERHEAD if _is_multipart() else 0), 0)
    enforce(highest_size_limit(), size)
    return size


def read_body() -> Body:
    stream = _stream()
    head = stream.read(HEAD_BYTES)
    limit = Head(head, is_whole=False).size_limit
    enforce(limit, declared_size())
    return Body(head, _within(limit, chain([head], blocks_of(stream, CHUNK_BYTES))))


def _within(limit: Limit, chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A body need not declare its length."""
    size = 0
    for chunk in chunks:
        enforce(limit, size := size + len(chunk))
        yield chunk


def _stream() -> IO[bytes]:
    # Any other content type is the table itself: curl calls its --data-binary a form.
    if not _is_multipart():
        # Flask's wrapper would copy it all twice. `read_body` counts it against the limit.
        return request.input_stream
    files = [file for _, file in request.files.items(multi=True)]
    if len(files) != 1:
        abort(400, f"The form holds {len(files)} files. Send one, as in curl -F file=@table.csv.")
    return files[0].stream


def _is_multipart() -> bool:
    return request.mimetype == "multipart/form-data"
