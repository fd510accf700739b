"""Guess the time and the symbol where they are not given. The other columns are features."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mifs.base.errors import InputError, listing
from mifs.base.parameters import fold
from mifs.table.header import Header
from mifs.table.parameters import TableParameters
from mifs.table.prepare.given import Given
from mifs.table.read.names import DOUBTFUL_SYMBOL_NAMES, SYMBOL_NAMES
from mifs.table.roles import Roles

# Folded, in order of preference. Several names in one entry are the parts of one time.
_TIME_NAMES = (
    ("datetime",),
    ("date", "time"),
    ("date", "timestamp"),
    ("timestamp",),
    ("date",),
    ("time",),
)
_CALENDAR_NAMES = (("year", "month", "day"), ("year", "month"), ("year", "quarter"))
_FIRST_COLUMN_TIME = re.compile(
    r"(^(date|datum|fecha).*|.*(date|datum|time|timestamp)|year|period)"
)


@dataclass(frozen=True)
class Hints:
    """What a table's content shows of its columns."""

    dates: Sequence[str]
    clocks: Sequence[str]
    index: Sequence[str]
    has_repeats: Callable[[list[str]], bool]
    """Whether any two rows agree in all of these columns."""
    are_eras: Callable[[str], bool] = lambda _: False
    """Whether a column numbers groups of rows, as 7 or era7 does."""


def assign_roles(given: Given, parameters: TableParameters, hints: Hints) -> Roles:
    """No guess falls on a column that the user gave another role."""
    header = given.header
    taken = {given.target, *given.named, *(given.symbol or [])}
    time = find_time(header, taken, hints) if given.time is None else given.time
    symbols = _find_symbol(header, taken, time, hints) if given.symbol is None else given.symbol

    keys = {given.target, *time, *symbols}
    if misplaced := [name for name in given.neutralized if name in keys]:
        raise InputError(
            f"`neutralize` names {listing(misplaced)}, but the target, the dates and the symbols "
            "cannot be taken out of the target. Leave it out."
        )
    candidates = set(header.names).difference(keys, given.neutralized)
    wanted = given.features or candidates - set(hints.index).difference(given.categorical)
    features = candidates.intersection(wanted).difference(given.excluded).union(given.required)
    if not features:
        raise InputError(
            "The table has no feature columns beside the target, the dates and the symbols. "
            "Add some, or check `features` and `exclude`."
        )
    roles = Roles(
        target=given.target,
        target_kind=given.target_kind,
        time=time,
        symbol=next(iter(symbols), None),
        features=sorted(features),
        required=given.required,
        excluded=sorted(candidates - features),
        neutralized=given.neutralized,
        categorical=given.categorical,
        named=given.named.union(given.neutralized),
    )
    parameters.check_roles(roles)
    return roles


def find_time(header: Header, taken: set[str | None], hints: Hints) -> list[str]:
    """The columns that hold the time, or its parts, among those that are not taken."""
    dates = [name for name in hints.dates if name not in taken]
    time = (
        [name for name in dates if name in hints.index][:1]
        or _find_time_by_name(header, taken, dates)
        or _find_time_by_content(header, taken, dates)
        or _find_eras(header, taken, hints)
    )
    if len(time) != 1:
        return time
    # The time of day may follow in a column of its own, under any name.
    following = (name for before, name in pairwise(header.names) if before in time)
    return time + [name for name in following if name in hints.clocks and name not in taken]


def _find_time_by_name(header: Header, taken: set[str | None], dates: Sequence[str]) -> list[str]:
    time = header.find_usual("time_column", _TIME_NAMES, taken)
    # Beside other dates, Time may be a feature, and Timestamp the time of an export.
    if dates and [fold(name) for name in time] in (["time"], ["timestamp"]):
        if time[0] not in dates:
            return []
        if time[0] != dates[0]:
            raise _several_dates(dates)
    return time


def _find_time_by_content(
    header: Header, taken: set[str | None], dates: Sequence[str]
) -> list[str]:
    first = header.names[0]
    if len(dates) > 1 and dates[0] != first:
        raise _several_dates(dates)
    time = list(dates[:1]) or header.find_usual("time_column", _CALENDAR_NAMES, taken)
    is_named_as_time = first not in taken and _FIRST_COLUMN_TIME.fullmatch(fold(first))
    return time or ([first] if is_named_as_time else [])


def _find_eras(header: Header, taken: set[str | None], hints: Hints) -> list[str]:
    eras = header.find_usual("time_column", [["era"]], taken)
    return eras if eras and hints.are_eras(eras[0]) else []


def _several_dates(dates: Sequence[str]) -> InputError:
    return InputError(f"The table has dates in {listing(dates)}. Set `time_column` to one.")


def _find_symbol(
    header: Header, taken: set[str | None], time: list[str], hints: Hints
) -> list[str]:
    taken = taken.union(time)
    if found := header.find_usual("symbol_column", [[name] for name in SYMBOL_NAMES], taken):
        return found
    beside_dates = [name for name in hints.index if name not in taken]
    if len(beside_dates) == 1 < len(hints.index):
        return beside_dates if time and hints.has_repeats(time) else []
    is_offered = any(header.has_like(name) for name in DOUBTFUL_SYMBOL_NAMES)
    if not (is_offered and time and hints.has_repeats(time)):
        return []
    return header.find_usual("symbol_column", [[name] for name in DOUBTFUL_SYMBOL_NAMES], taken)
