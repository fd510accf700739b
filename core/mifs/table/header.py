"""Columns by the names that users give them."""

from collections.abc import Container, Mapping, Sequence
from functools import cached_property

from mifs.base.errors import InputError, listing, quote, suggestion
from mifs.base.parameters import fold


class Header:
    """Finds columns by their exact name, or else in any case and spacing."""

    def __init__(
        self,
        names: Sequence[str],
        aliases: Mapping[str, str] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.names = names
        self.notes = "".join(f" {note}" for note in notes)
        """How the names were read, to follow a message that misses one."""
        self._aliases = aliases or {}
        self._exact = set(names)

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(fold(name), []).append(name)
        return {fold(alias): [name] for alias, name in self._aliases.items()} | found

    def find(self, parameter: str, name: str) -> str:
        """The column that is meant. An error names `parameter`, which is in snake_case."""
        return name if name in self._exact else self._find_folded(parameter, name)

    def has_like(self, name: str) -> bool:
        """Whether some column has this name, in any case and spacing."""
        return fold(name) in self._by_folded_name

    def find_all(self, parameter: str, entries: Sequence[str]) -> list[str]:
        """An entry is one column's name, or else several names with commas between them."""
        found = (
            self.find(parameter, name)
            for entry in entries
            for name in ([entry] if entry in self._exact else entry.split(","))
            if name.strip()
        )
        return list(dict.fromkeys(found))

    def find_usual(
        self, parameter: str, usual: Sequence[Sequence[str]], taken: Container[str | None] = ()
    ) -> list[str]:
        """The columns of the first entry whose names are all there and not taken."""
        for names in usual:
            free = [
                [column for column in self._by_folded_name.get(name, []) if column not in taken]
                for name in names
            ]
            if all(free):
                return [_only(parameter, columns) for columns in free]
        return []

    def _find_folded(self, parameter: str, name: str) -> str:
        matches = self._by_folded_name.get(fold(name), [])
        if not matches:
            hint = suggestion(name, self.names) or f" It has {listing(self.names)}."
            raise InputError(
                f"`{parameter}` names {quote(name)}, but the table has no such column."
                f"{hint}{self.notes}"
            )
        return _only(parameter, matches)


def _only(parameter: str, matches: list[str]) -> str:
    if len(matches) > 1:
        raise InputError(
            f"`{parameter}` could be any of {listing(matches)}. Set it to the exact name."
        )
    return matches[0]
