"""A store in a bucket of S3, GCS or Azure. obstore takes the credentials from the environment."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import chain, islice
from typing import TYPE_CHECKING

from obstore.exceptions import BaseError
from obstore.store import from_url

from mifs.jobs.database import StoreError
from mifs.jobs.storage.store import CHUNK_BYTES, Store

if TYPE_CHECKING:
    from obstore.store import ClientConfig, RetryConfig

_MARKER = "marker"  # A bucket has no folders, so this object shows that the store exists.
_PART_BYTES, _PARTS_AT_ONCE = 8 << 20, 3
_CLIENT: "ClientConfig" = {
    "allow_http": True,  # For an endpoint that is given as http://. This hides AWS_ALLOW_HTTP.
    "timeout": timedelta(days=1),  # By default a whole download has 30 seconds.
    "read_timeout": timedelta(seconds=60),
}
_RETRIES: "RetryConfig" = {"max_retries": 5, "retry_timeout": timedelta(seconds=90)}


class BucketStore(Store):
    """obstore hangs in the child of a process that has made a request with it."""

    def __init__(self, url: str) -> None:
        self._url = url
        with _as_outage():
            self._bucket = from_url(url, client_options=_CLIENT, retry_config=_RETRIES)

    def __str__(self) -> str:
        return self._url

    def create(self) -> None:
        self.write(_MARKER, [b"MIFS keeps its tables here.\n"])

    def exists(self) -> bool:
        return any(self.read(_MARKER)) or bool(self.sizes())  # A folder that was copied has none.

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        rest = iter(chunks)
        first = list(islice(rest, 2))
        # An iterator always goes in parts, which takes three requests.
        content = chain(first, rest) if len(first) == 2 else b"".join(first)
        with _as_outage():
            self._bucket.put(name, content, chunk_size=_PART_BYTES, max_concurrency=_PARTS_AT_ONCE)

    def read(self, name: str) -> Iterator[bytes]:
        with _as_outage(), suppress(FileNotFoundError):
            yield from map(bytes, self._bucket.get(name).stream(CHUNK_BYTES))

    def delete(self, name: str) -> None:
        with _as_outage(), suppress(FileNotFoundError):
            self._bucket.delete(name)

    def sizes(self) -> dict[str, int]:
        with _as_outage():
            found = chain.from_iterable(self._bucket.list(chunk_size=1000))
            return {one["path"]: one["size"] for one in found if one["path"] != _MARKER}


@contextmanager
def _as_outage() -> Iterator[None]:
    try:
        yield
    except (BaseError, FileNotFoundError) as error:  # The latter is a missing bucket.
        raise StoreError(str(error).partition("\n\nDebug source")[0]) from error
