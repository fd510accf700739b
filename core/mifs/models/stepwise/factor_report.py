"""The report's sections on the picks as factors."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from mifs.models.stepwise.factor_result import Factor, Fifth, LaterCorrelation
from mifs.models.stepwise.result import SelectionResult
from mifs.report.page import MUTED, Chart, Section, by_sign


def factor_sections(result: SelectionResult, most_charted: int) -> Iterator[Section]:
    """None without `cross_section`."""
    factors = {pick.feature: pick.factor for pick in result.features if pick.factor}
    if not factors:
        return
    yield Section(
        "Each pick as a factor" if result.picks else "The best candidate as a factor",
        "Each feature on its own: its mean rank correlation by date (IC), the target of its top "
        "fifth less that of its bottom fifth, and the share of each that is new after one horizon. "
        "± is a standard error, and the lines in the charts reach two. These are the rows that "
        "the feature was chosen on, which flatters it.",
        [
            Chart(f"{name}: {title}", partial(draw, factor), 2.2)
            for name, factor in list(factors.items())[:most_charted]
            for title, draw, figures in (
                ("by fifth", _by_fifth, factor.fifths),
                ("decay", _decay, factor.decay),
            )
            if any(one.mean is not None for one in figures)
        ],
        [_row(name, factor, bool(result.holdout)) for name, factor in factors.items()],
    )


def _row(name: str, factor: Factor, has_holdout: bool) -> dict[str, object]:
    later = _with_error(factor.holdout_correlation, factor.holdout_correlation_error)
    return {
        "Feature": name,
        "IC": _with_error(factor.mean_correlation, factor.correlation_error),
        **({"IC in the holdout": later} if has_holdout else {}),
        "Top less bottom": _with_error(factor.top_minus_bottom, factor.top_minus_bottom_error),
        "Turnover, top": factor.top_turnover,
        "Turnover, bottom": factor.bottom_turnover,
    }


def _with_error(mean: float | None, error: float | None) -> str | None:
    return None if mean is None else f"{mean:.3g}" + ("" if error is None else f" ± {error:.2g}")


def _by_fifth(factor: Factor, axes: Axes) -> None:
    _bars(axes, ["bottom", "2", "3", "4", "top"], factor.fifths)
    axes.set(xlabel="fifth of the date's symbols", ylabel="target less the date's mean")


def _decay(factor: Factor, axes: Axes) -> None:
    now = LaterCorrelation(
        dates_later=0, mean=factor.mean_correlation, error=factor.correlation_error
    )
    figures = [now, *factor.decay]
    _bars(axes, [f"{one.dates_later:,}" for one in figures], figures)
    axes.set(xlabel="dates until the target starts", ylabel="rank correlation")


def _bars(axes: Axes, names: list[str], figures: Sequence[Fifth | LaterCorrelation]) -> None:
    means, errors = np.array([(one.mean, one.error) for one in figures], np.float64).T
    axes.bar(range(len(names)), means, 0.6, yerr=2 * errors, color=by_sign(means.tolist()))
    axes.axhline(0, color=MUTED, linewidth=1)
    axes.set_xticks(range(len(names)), names)
