"""Which column is the target, the time and the symbol, and which columns are features."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from mifs.base.errors import InputError, listing
from mifs.base.parameters import fold
from mifs.table.header import Header
from mifs.table.parameters import TableParameters, TargetParameters
from mifs.table.roles import NAV_NAMES, Roles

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
_SYMBOL_NAMES = ("permno", "gvkey", "symbol", "ticker", "isin", "cusip")
# These may as well be features, so they count only where a date has several rows.
_DOUBTFUL_SYMBOL_NAMES = ("sym", "tic", "ric", "instrument", "security", "asset", "strategy")
_PRICE_NAMES = ("adjclose", "close", "price", "last")


@dataclass(frozen=True)
class Hints:
    """What a table's content shows of its columns. The head of a file alone gives none."""

    is_whole: bool = False
    dates: Sequence[str] = ()
    clocks: Sequence[str] = ()
    index: Sequence[str] = ()
    has_repeats: Callable[[list[str]], bool] = lambda columns: True
    """Whether any two rows agree in all of these columns."""


def assign_roles(
    names: Sequence[str], parameters: TableParameters, hints: Hints | None = None
) -> Roles:
    hints = hints or Hints()
    header = Header(names)
    target = kind = None
    if isinstance(parameters, TargetParameters):
        target, kind = _find_target(header, parameters.target), parameters.target_kind or "nav"
    time = _find_time(header, parameters.time_column, target, hints)
    if parameters.date_format and not time and hints.is_whole:
        raise InputError("dateFormat is set, but no column of dates was found. Set timeColumn.")
    symbol = _find_symbol(header, parameters.symbol_column, target, time, hints)
    if (target and target in (*time, symbol)) or symbol in time:
        raise InputError("target, timeColumn and symbolColumn name the same column. Change one.")

    candidates = set(names) - {target, *time, symbol}
    wanted = header.find_all("features", parameters.features) or candidates - set(hints.index)
    features = candidates.intersection(wanted) - {*header.find_all("exclude", parameters.exclude)}
    required = header.find_all("include", parameters.required_features)
    if misplaced := [name for name in required if name not in candidates]:
        raise InputError(
            f"include names {listing(misplaced)}, but the target, the dates and the symbols "
            "cannot be features. Take it out of include."
        )
    features.update(required)
    if not features:
        raise InputError(
            "The table has no feature columns beside the target, the dates and the symbols. "
            "Add some, or check features and exclude."
        )
    excluded = sorted(candidates - features)
    roles = Roles(target, kind, time, symbol, sorted(features), required, excluded)
    parameters.check_roles(roles)
    return roles


def _find_target(header: Header, given: str | None) -> str:
    if given:
        return header.find("target", given)
    if found := header.find_usual("target", [[name] for name in NAV_NAMES]):
        return found[0]
    # A price is only offered: it may as well be a feature of a NAV that was left out.
    prices = (name for usual in _PRICE_NAMES for name in header.names if fold(name) == usual)
    raise InputError(
        "The table has no StrategyNAV column. Name the column to predict and say what it holds, "
        f"as in target={next(prices, 'NAME')}&targetKind=nav. "
        f"The columns are {listing(header.names, most=30)}."
    )


def _find_time(header: Header, given: str | None, target: str | None, hints: Hints) -> list[str]:
    if given is not None:
        return header.find_all("timeColumn", [given])
    dates = [name for name in hints.dates if name != target]
    time = [name for name in dates if name in hints.index][:1]
    time = (
        time
        or _find_time_by_name(header, target, dates)
        or _find_time_by_content(header, target, dates)
    )
    if len(time) != 1:
        return time
    # The time of day may follow in a column of its own, under any name.
    return time + [
        name for before, name in pairwise(header.names) if before in time and name in hints.clocks
    ]


def _find_time_by_name(header: Header, target: str | None, dates: Sequence[str]) -> list[str]:
    time = header.find_usual("timeColumn", _TIME_NAMES, taken=[target])
    # Beside other dates, Time may be a feature, and Timestamp the time of an export.
    if dates and [fold(name) for name in time] in (["time"], ["timestamp"]):
        if time[0] not in dates:
            return []
        if time[0] != dates[0]:
            raise _several_dates(dates)
    return time


def _find_time_by_content(header: Header, target: str | None, dates: Sequence[str]) -> list[str]:
    first = header.names[0]
    if len(dates) > 1 and dates[0] != first:
        raise _several_dates(dates)
    time = list(dates[:1]) or header.find_usual("timeColumn", _CALENDAR_NAMES, taken=[target])
    return time or (
        [first] if first != target and _FIRST_COLUMN_TIME.fullmatch(fold(first)) else []
    )


def _several_dates(dates: Sequence[str]) -> InputError:
    return InputError(f"The table has dates in {listing(dates)}. Set timeColumn to one.")


def _find_symbol(
    header: Header, given: str | None, target: str | None, time: list[str], hints: Hints
) -> str | None:
    if given is not None:
        return header.find("symbolColumn", given) if given else None
    taken = [target, *time]
    found = header.find_usual("symbolColumn", [[name] for name in _SYMBOL_NAMES], taken)
    if found:
        return found[0]
    beside_dates = [name for name in hints.index if name not in taken]
    found = beside_dates if len(beside_dates) == 1 < len(hints.index) else []
    found = found or header.find_usual("symbolColumn", [[n] for n in _DOUBTFUL_SYMBOL_NAMES], taken)
    return found[0] if found and time and hints.has_repeats(time) else None
