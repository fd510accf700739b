"""What every store can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path

CHUNK_BYTES = 4 << 20


class Store(ABC):
    """Objects that are written once, for one database. `str` gives its place, for messages.

    A store that is full or out of reach raises one of `OUTAGES`.
    """

    @abstractmethod
    def create(self) -> None:
        """Make it unless it exists. Nothing else does, so a wrong URL starts no second one."""

    @abstractmethod
    def exists(self) -> bool:
        """Whether `create` was called for this database and this place."""

    @abstractmethod
    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        """Once this returns, the whole object outlives a power cut."""

    @abstractmethod
    def read(self, name: str) -> Iterator[bytes]:
        """The object in chunks, of which a missing one has none."""

    @abstractmethod
    def delete(self, name: str) -> None:
        """The object need not exist."""

    @abstractmethod
    def sizes(self) -> dict[str, int]:
        """All objects by name. What is left of an unfinished one has a suffix after a dot."""

    def path(self, name: str) -> Path | None:
        """The object as a file that can be read in place, if it is one."""
        return None
