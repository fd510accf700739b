"""A table that a job made, fetched when it is read."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mifs.base.files import File
from mifs.base.scratch import scratch_file
from mifs.base.spreadsheet_guard import GUARD
from mifs.client.transport import Transport

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class RemoteFile(File):
    path: str
    transport: Transport = field(repr=False)

    def blocks(self) -> Iterator[bytes]:
        return self.transport.download(self.path)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        with scratch_file(self.blocks()) as path:  # NA is a ticker.
            frame = pd.read_csv(path, keep_default_na=False, na_values=[""])
        frame.columns = frame.columns.str.replace(GUARD, r"\1", regex=True)
        return frame.replace(GUARD, r"\1", regex=True)
