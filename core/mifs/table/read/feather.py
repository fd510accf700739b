"""A Feather file, or a stream in the same Arrow IPC format, as a Table."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce, enforce_shape
from mifs.table.data_report import FileReport
from mifs.table.read.arrow import read_arrow, refuse_nested
from mifs.table.read.body import FEATHER, Unwrapped
from mifs.table.table import Table

# The numbers of fields in Arrow's File.fbs and Message.fbs.
_FOOTER_BLOCKS = (2, 3)
_MESSAGE_HEADER, _DICTIONARY_BATCH = 2, 1
_BATCH_LENGTH, _BATCH_BUFFERS, _BATCH_COMPRESSION = 0, 2, 3


def read_feather(file: Unwrapped) -> Table:
    """The limits are checked before anything is unpacked."""
    is_stream = not file.head.content.startswith(FEATHER)
    open_reader = pa.ipc.open_stream if is_stream else pa.ipc.open_file
    try:
        with pa.OSFile(str(file.path)) as source, pa.memory_map(str(file.path)) as mapped:
            reader = open_reader(source)
            refuse_nested(reader.schema)
            content = mapped.read_buffer()
            messages = pa.ipc.MessageReader.open_stream(content) if is_stream else _listed(content)
            _enforce_limits(messages, len(reader.schema))
            arrow = reader.read_all()
        arrow.validate(full=True)  # Arrow trusts the offsets in a file, and would crash on them.
        table = read_arrow(arrow)
    except InputError:
        raise
    except (
        *(pa.ArrowException, struct.error, OSError, EOFError),
        *(ValueError, LookupError, TypeError, OverflowError),
    ) as error:
        raise InputError(
            f"The Feather file is damaged: {quote(error, 200)}. Save it again."
        ) from None
    return replace(table, file=FileReport(format="feather", wrappers=file.wrappers))


def _listed(content: pa.Buffer) -> Iterator[pa.ipc.Message]:
    """The dictionaries and batches to which a file's footer points."""
    end = len(content) - len(FEATHER) - 4
    (length,) = struct.unpack_from("<i", content, end)
    footer = _Flatbuffer.root(memoryview(content)[end - length : end])
    for field in _FOOTER_BLOCKS:
        for offset, _, _ in footer.structs(field, "<qqq"):
            yield pa.ipc.read_message(content.slice(offset))


def _enforce_limits(messages: Iterator[pa.ipc.Message], columns: int) -> None:
    """pyarrow tells a batch's size only after unpacking it, so this reads what the batch claims."""
    rows = size = 0
    for message in messages:
        if message.type == "schema":
            continue
        batch = _Flatbuffer.root(memoryview(message.metadata)).table(_MESSAGE_HEADER)
        if message.type == "dictionary":
            batch = batch.table(_DICTIONARY_BATCH)
        else:
            rows += max(batch.integer(_BATCH_LENGTH), 0)
        enforce_shape(rows, columns)
        body, is_packed = message.body, batch.has(_BATCH_COMPRESSION)
        for offset, length in batch.structs(_BATCH_BUFFERS, "<qq"):
            unpacked = struct.unpack_from("<q", body, offset)[0] if is_packed and length else 0
            size += max(unpacked, length, 0)
        enforce("max_bytes", size)


@dataclass(frozen=True)
class _Flatbuffer:
    """A table in the FlatBuffers format, in which Arrow describes its data."""

    content: memoryview
    start: int

    @classmethod
    def root(cls, content: memoryview) -> "_Flatbuffer":
        return cls(content, struct.unpack_from("<I", content)[0])

    def has(self, field: int) -> bool:
        return self._place(field) != self.start

    def integer(self, field: int) -> int:
        return self._read("<q", self._place(field)) if self.has(field) else 0

    def table(self, field: int) -> "_Flatbuffer":
        place = self._place(field)
        return _Flatbuffer(self.content, place + self._read("<I", place))

    def structs(self, field: int, layout: str) -> Iterator[tuple[Any, ...]]:
        if self.has(field):
            start = self.table(field).start + 4
            size = self._read("<I", start - 4) * struct.calcsize(layout)
            yield from struct.iter_unpack(layout, self.content[start : start + size])

    def _place(self, field: int) -> int:
        offsets = self.start - self._read("<i", self.start)
        is_listed = 4 + 2 * field < self._read("<H", offsets)
        return self.start + (self._read("<H", offsets + 4 + 2 * field) if is_listed else 0)

    def _read(self, layout: str, place: int) -> int:
        return int(struct.unpack_from(layout, self.content, place)[0])
