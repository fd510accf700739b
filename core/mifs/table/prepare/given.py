"""The columns that the parameters name, and the target. The header alone settles these."""

from dataclasses import dataclass

from mifs.base.errors import InputError, listing, quote
from mifs.base.parameters import fold
from mifs.table.header import Header
from mifs.table.parameters import TableParameters, TargetParameters
from mifs.table.roles import NAV_NAMES, TargetKind

_PRICE_NAMES = ("adjclose", "close", "price", "last")


@dataclass(frozen=True)
class Given:
    """What the user said, by the table's own names. It beats every guess."""

    header: Header
    target: str | None
    target_kind: TargetKind | None
    time: list[str] | None
    """None if it is left to be found, and empty if there is none."""
    symbol: list[str] | None
    """Likewise, and never more than one."""
    features: list[str]
    required: list[str]
    excluded: list[str]
    neutralized: list[str]
    categorical: list[str]
    named: frozenset[str]
    """The features, the required features and the categorical columns together."""


def find_given(header: Header, parameters: TableParameters) -> Given:
    """Refuse a name that the table lacks, and a column that is given two roles."""
    features = header.find_all("features", parameters.features)
    required = header.find_all("include", parameters.required_features)
    categorical = header.find_all("categorical", parameters.categorical)
    excluded = header.find_all("exclude", parameters.exclude)
    neutralized = header.find_all("neutralize", parameters.neutralized_columns)
    named = frozenset({*features, *categorical}.difference(excluded).union(required))

    target = kind = time = symbol = None
    if isinstance(parameters, TargetParameters):
        kind = parameters.target_kind or "nav"
        target = header.find("target", parameters.target) if parameters.target else None
        target = target or _find_nav(header, named)
    if parameters.time_column is not None:
        time = header.find_all("time_column", [parameters.time_column])
    if (name := parameters.symbol_column) is not None:
        symbol = [header.find("symbol_column", name)] if name else []

    keys = [*([target] if target else []), *(time or []), *(symbol or [])]
    if len(set(keys)) < len(keys):
        raise InputError(
            "`target`, `time_column` and `symbol_column` name the same column. Change one."
        )
    if misplaced := [name for name in required if name in keys]:
        raise InputError(
            f"`include` names {listing(misplaced)}, but the target, the dates and the symbols "
            "cannot be features. Take it out of `include`."
        )
    if both := [name for name in required if name in neutralized]:
        raise InputError(
            f"`include` and `neutralize` both name {listing(both)}. Take it out of one."
        )
    if target in categorical and kind != "label":
        raise InputError(
            f"`categorical` names the target {quote(target)}. Take it out, or set "
            "`target_kind=label`."
        )
    return Given(
        header,
        target,
        kind,
        time,
        symbol,
        features,
        required,
        excluded,
        neutralized,
        categorical,
        named,
    )


def _find_nav(header: Header, named: frozenset[str]) -> str:
    if found := header.find_usual("target", [[name] for name in NAV_NAMES], named):
        return found[0]
    if navs := sorted(name for name in named if fold(name) in NAV_NAMES):
        raise InputError(
            f"{quote(navs[0])} is named as a feature, so it is not taken for the target. Take it "
            "out of `features`, `include` and `categorical`, or set `target`."
        )
    # A price is only offered: it may as well be a feature of a NAV that was left out.
    prices = (name for usual in _PRICE_NAMES for name in header.names if fold(name) == usual)
    price = next((name for name in prices if name.isprintable() and "`" not in name), "NAME")
    raise InputError(
        "The table has no StrategyNAV column. Name the column to predict and say what it holds, "
        f"as with `target={price}` and `target_kind=nav`. "
        f"The columns are {listing(header.names, most=30)}.{header.notes}"
    )
