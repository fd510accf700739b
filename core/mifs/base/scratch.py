"""Users' tables as blocks of bytes, and temporary files for them."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO

from mifs.base.limits import Limit, enforce

BLOCK_BYTES = 1 << 20


def blocks_of(stream: IO[bytes] | io.BufferedIOBase, size: int = BLOCK_BYTES) -> Iterator[bytes]:
    return iter(lambda: stream.read(size), b"")


@contextmanager
def scratch_file(blocks: Iterable[bytes], limit: Limit = "max_bytes") -> Iterator[Path]:
    """A path that holds the blocks. On Linux the file has no name, so no crash leaves it."""
    is_linux = sys.platform == "linux"
    with TemporaryFile() if is_linux else NamedTemporaryFile() as file:
        for block in blocks:
            enforce(limit, file.tell() + len(block))
            file.write(block)
        file.flush()
        yield Path(f"/proc/self/fd/{file.fileno()}" if is_linux else file.name)
