"""A pick's figures as a factor, in the result of the mifs model."""

from pydantic.alias_generators import to_pascal

from mifs.base.documents import Document, NullableFloat


class Fifth(Document):
    """The target in one fifth of each date's symbols, in its own units."""

    mean: NullableFloat
    """Over the dates, of the fifth's mean target less the date's."""
    error: NullableFloat


class LaterCorrelation(Document):
    """The mean rank correlation with the target of a later date."""

    dates_later: int
    mean: NullableFloat
    error: NullableFloat


class Factor(Document):
    """A feature on its own. Errors are standard errors that allow for overlap and memory."""

    mean_correlation: NullableFloat
    """The mean over the dates of Spearman's correlation with the target: the IC."""
    correlation_error: NullableFloat
    top_minus_bottom: NullableFloat
    """The mean target of the top fifth less that of the bottom one, in its own units."""
    top_minus_bottom_error: NullableFloat
    top_turnover: NullableFloat
    """The mean share of the top fifth's symbols that were not in it `horizon` dates before."""
    bottom_turnover: NullableFloat
    holdout_correlation: NullableFloat
    """The mean correlation in the holdout, of which the other figures use nothing."""
    holdout_correlation_error: NullableFloat
    fifths: list[Fifth]
    """From the feature's lowest values to its highest. Empty for classes."""
    decay: list[LaterCorrelation]
    """Empty where no symbol is followed through time, and for classes without an order."""


def factor_columns(factor: Factor | None, has_holdout: bool, brief: bool) -> dict[str, object]:
    """Its single numbers, for the main table. `brief` fits a terminal."""
    unused = {"fifths", "decay"}
    unused |= set() if has_holdout else {"holdout_correlation", "holdout_correlation_error"}
    names = ["mean_correlation"] if brief else [n for n in Factor.model_fields if n not in unused]
    return {to_pascal(name): factor and getattr(factor, name) for name in names}
