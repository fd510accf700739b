"""What may be wrapped around a table: gzip, a JSON string, or {"CsvContent": "..."}."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic_core import from_json

from mifs.base.errors import InputError
from mifs.base.limits import Limit, enforce, limit_for_parquet
from mifs.base.parameters import fold
from mifs.base.scratch import BLOCK_BYTES, blocks_of, scratch_file
from mifs.table.notation import Format

HEAD_BYTES = 4 * BLOCK_BYTES
"""How much of a file shows its layout: several rows of the widest table."""

FEATHER = b"ARROW1"
"""What a Feather file starts and ends with."""

_GZIP = b"\x1f\x8b"
_SIGNATURES: dict[Format, tuple[bytes, ...]] = {
    "parquet": (b"PAR1\x15",),
    "feather": (FEATHER + b"\0\0", b"\xff\xff\xff\xff", b"FEA1\0"),
    "workbook": (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
}
_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*[\[{\]]|"[^\r\n]*\s*\Z)')
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class Head(NamedTuple):
    """The first bytes of a bare table, and whether they are all of it."""

    content: bytes
    is_whole: bool
    encoding: str | None = None
    """Set if the text has been decoded and written again, so that it is no longer the user's."""

    @property
    def format(self) -> Format:
        found = (name for name, starts in _SIGNATURES.items() if self.content.startswith(starts))
        return next(found, "csv")

    @property
    def size_limit(self) -> Limit:
        """The one that a file which starts so must keep."""
        return limit_for_parquet("max_bytes") if self.format == "parquet" else "max_bytes"


class Unwrapped(NamedTuple):
    """A bare table on disk, and what was taken off it, outermost first."""

    path: Path
    head: Head
    wrappers: list[Literal["gzip", "json"]]


def unwrap_head(start: bytes) -> Head:
    """The head of the table, from the first HEAD_BYTES of what was sent."""
    is_whole = len(start) < HEAD_BYTES
    if start.startswith(_GZIP):
        start, is_whole = _unpack_start(start), False
    if _is_json(start):
        return Head(_text_in_json(start, is_whole), is_whole, "utf-8")
    _refuse_second_gzip(start)
    return Head(start, is_whole)


def _unpack_start(packed: bytes) -> bytes:
    """A gzip file may be several that were joined, of which the first is only the header."""
    start = bytearray()
    with _gzip_faults(), suppress(EOFError), gzip.open(io.BytesIO(packed)) as file:
        while block := file.read1(min(BLOCK_BYTES, HEAD_BYTES - len(start))):
            start += block
    return bytes(start)


@contextmanager
def unwrap(path: Path) -> Iterator[Unwrapped]:
    """The bare table: the file itself, or a temporary copy without its wrappers."""
    wrappers: list[Literal["gzip", "json"]] = []
    with ExitStack() as copies:
        if path.exists() and not path.is_file():  # A pipe, which can be read only once.
            with _opened(path) as pipe:
                path = copies.enter_context(scratch_file(blocks_of(pipe)))
        head = read_head(path)
        enforce(head.size_limit, path.stat().st_size)
        if head.content.startswith(_GZIP):
            wrappers.append("gzip")
            with _gzip_faults(), gzip.open(path) as packed:
                path = copies.enter_context(scratch_file(blocks_of(packed)))
            head = read_head(path)
        if _is_json(head.content):
            wrappers.append("json")
            path = copies.enter_context(scratch_file(_json_blocks(path)))
            head = read_head(path)._replace(encoding="utf-8")
        _refuse_second_gzip(head.content)
        yield Unwrapped(path, head, wrappers)


def _opened(path: Path) -> io.BufferedReader:
    try:
        return path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open the table: {error}.") from None


def read_head(path: Path, size: int = HEAD_BYTES) -> Head:
    with _opened(path) as file:
        start = file.read(size)
    return Head(start, is_whole=len(start) < size)


def _json_blocks(path: Path) -> Iterator[bytes]:
    yield _text_in_json(path.read_bytes(), is_whole=True)


@contextmanager
def _gzip_faults() -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(
            f"The gzip file is damaged or cut short ({error}). Send it again; with curl, use "
            "--data-binary."
        ) from None


def _is_json(start: bytes) -> bool:
    return bool(_JSON.match(start.removeprefix(_BYTE_ORDER_MARK)))


def _text_in_json(document: bytes, is_whole: bool) -> bytes:
    mend = 'Send the CSV text itself, as one JSON string, or as {"CsvContent": "..."}.'
    try:
        content = from_json(
            document.removeprefix(_BYTE_ORDER_MARK),
            allow_partial=False if is_whole else "trailing-strings",
        )
    except ValueError as error:
        raise InputError(f"The body starts as JSON but is not ({error}). {mend}") from None
    if isinstance(content, dict) and [fold(key) for key in content] == ["csvcontent"]:
        (content,) = content.values()
    if not isinstance(content, str):
        raise InputError(f"The body is JSON of another shape. {mend} Parameters go in the URL.")
    return content.encode()


def _refuse_second_gzip(start: bytes) -> None:
    if start.startswith(_GZIP):
        raise InputError("The file is packed with gzip twice. Pack it once.")
