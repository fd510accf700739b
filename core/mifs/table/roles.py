"""Which column is the target, the time and the symbol, and which columns are features."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from mifs.errors import InputError, listing, quote, suggestion
from mifs.parameters import fold
from mifs.table.schema import NAV_NAMES, TableParameters, TargetKind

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
_SYMBOL_NAMES = (
    "symbol", "ticker", "sym", "tic", "instrument", "security", "asset", "strategy",
    "permno", "isin", "cusip", "ric",
)  # fmt: skip
_PRICE_NAMES = ("adjclose", "close", "price", "last")


@dataclass(frozen=True)
class Roles:
    target: str
    target_kind: TargetKind
    time: list[str]
    symbol: str | None
    features: list[str]
    """Sorted by name, so that the order of the columns changes nothing."""
    required: list[str]
    excluded: list[str]

    def as_parameters(self) -> dict[str, object]:
        return {
            "target": self.target,
            "target_kind": self.target_kind,
            "time_column": ",".join(self.time),
            "symbol_column": self.symbol or "",
        }


@dataclass(frozen=True)
class Hints:
    """What a table's content shows of its columns. The head of a file alone gives none."""

    dates: Sequence[str] = ()
    clocks: Sequence[str] = ()
    index: Sequence[str] = ()


def assign_roles(
    names: Sequence[str], parameters: TableParameters, hints: Hints | None = None
) -> Roles:
    hints = hints or Hints()
    header = _Header(names)
    target = _find_target(header, parameters.target)
    time = _find_time(header, parameters.time_column, target, hints)
    symbol = _find_symbol(header, parameters.symbol_column, [target, *time], hints.index)
    if target in (*time, symbol) or symbol in time:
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
    parameters.check_features(list(features), required)
    kind = parameters.target_kind or "nav"
    excluded = sorted(candidates - features)
    return Roles(target, kind, time, symbol, sorted(features), required, excluded)


class _Header:
    """Finds columns by their exact name, or else in any case and spacing."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names
        self._exact = set(names)

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.names:
            found.setdefault(fold(name), []).append(name)
        return found

    def find(self, parameter: str, name: str) -> str:
        return name if name in self._exact else self._find_folded(parameter, name)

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
        self, parameter: str, usual: Sequence[Sequence[str]], taken: Sequence[str] = ()
    ) -> list[str]:
        """The columns of the first entry whose names are all there and not taken."""
        for names in usual:
            if all(name in self._by_folded_name for name in names):
                columns = [self._find_folded(parameter, name) for name in names]
                if not set(columns).intersection(taken):
                    return columns
        return []

    def _find_folded(self, parameter: str, name: str) -> str:
        matches = self._by_folded_name.get(fold(name), [])
        if len(matches) > 1:
            raise InputError(
                f"{parameter} could be any of {listing(matches)}. Set it to the exact name."
            )
        if not matches:
            hint = suggestion(name, self.names) or f" It has {listing(self.names)}."
            raise InputError(
                f"{parameter} names {quote(name)}, but the table has no such column.{hint}"
            )
        return matches[0]


def _find_target(header: _Header, given: str | None) -> str:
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


def _find_time(header: _Header, given: str | None, target: str, hints: Hints) -> list[str]:
    if given is not None:
        return header.find_all("timeColumn", [given])
    dates = [name for name in hints.dates if name != target]
    time = [name for name in dates if name in hints.index][:1]
    time = time or header.find_usual("timeColumn", _TIME_NAMES, taken=[target])
    if not time:
        if len(dates) > 1 and dates[0] != header.names[0]:
            raise InputError(f"The table has dates in {listing(dates)}. Set timeColumn to one.")
        time = dates[:1] or header.find_usual("timeColumn", _CALENDAR_NAMES, taken=[target])
    if len(time) != 1:
        return time
    # The date and the time of day may stand apart, with only one of them under a usual name.
    if time[0] in hints.clocks:
        return dates[:1] + time
    return time + [
        name for before, name in pairwise(header.names) if before in time and name in hints.clocks
    ]


def _find_symbol(
    header: _Header, given: str | None, taken: Sequence[str], index: Sequence[str]
) -> str | None:
    if given is not None:
        return header.find("symbolColumn", given) if given else None
    beside_dates = [name for name in index if name not in taken]
    if len(index) == 2 and len(beside_dates) == 1:
        return beside_dates[0]
    found = header.find_usual("symbolColumn", [[name] for name in _SYMBOL_NAMES], taken)
    return found[0] if found else None
