"""One quick pass over a text file, before any of it is parsed."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from mifs.base.scratch import BLOCK_BYTES


@dataclass(frozen=True)
class Survey:
    """What the bytes of a text file show, whatever its layout."""

    size: int
    lines: int
    last_filled_line: int
    """Its number, or a higher one."""
    long_line: int
    """Some line has at least this many bytes."""
    has_quotes: bool
    unusual_text: bytes
    """The first block that is not plain ASCII, which shows the encoding."""
    row_ends: list[int]
    """Some places at which the file can be cut between two rows."""

    def without_end(self, size: int, line_ends: int) -> "Survey":
        """As if the file's last lines were not there."""
        lines = self.lines - line_ends
        return replace(self, size=self.size - size, lines=lines, last_filled_line=lines)

    def parts(self, least_bytes: int) -> list[range]:
        starts = [0]
        for end in self.row_ends:
            if end - starts[-1] >= least_bytes and self.size - end >= BLOCK_BYTES:
                starts.append(end)
        return list(map(range, starts, [*starts[1:], self.size]))


def survey_file(path: Path) -> Survey:
    lines, long_line, quotes, unusual_text, row_ends = 0, 0, 0, b"", []
    closing_lines = 0
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
            line_end = b"\n" if b"\n" in block else b"\r"
            lines += _count(block, line_end)
            tail = block[-100:]
            closing_lines = tail.count(line_end, len(tail.rstrip(b"\r\n")))
            if b"\n" not in block and b"\r" not in block:
                long_line = max(long_line, len(block))
            quotes += _count(block, b'"')
            if not unusual_text and not block.isascii():
                unusual_text = block
            if block.endswith(b"\n") and quotes % 2 == 0:
                row_ends.append(file.tell())
        last_filled = lines - closing_lines + 1
        return Survey(
            file.tell(), lines, last_filled, long_line, quotes > 0, unusual_text, row_ends
        )


def _count(block: bytes, byte: bytes) -> int:
    """Several times as fast as bytes.count."""
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == byte[0])) if byte in block else 0
