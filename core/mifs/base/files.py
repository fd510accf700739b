"""A table that a model made, whether it is in memory or on a server."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mifs.base.errors import listing

if TYPE_CHECKING:
    import pandas as pd


class File(ABC):
    @abstractmethod
    def blocks(self) -> Iterator[bytes]:
        """The table as CSV."""

    @abstractmethod
    def to_frame(self) -> "pd.DataFrame":
        """The whole table, in memory."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the table as CSV."""
        with Path(path).expanduser().open("wb") as file:
            file.writelines(self.blocks())


def say_files(names: Sequence[str]) -> str:
    return f"The files are {listing(names)}." if names else "The result has none."
