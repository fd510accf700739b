"""The report of a walk forward."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from mifs.base.errors import listing
from mifs.models.walk_forward.result import WalkForwardResult
from mifs.report.page import ACCENT, MUTED, WARNING, Chart, Report, Section, counted, name_rows

_COLOURS = (ACCENT, MUTED, WARNING)
_MOST_CHARTED, _MOST_LISTED, _TICKS = 25, 100, 6


def report(result: WalkForwardResult) -> Report:
    scored = result.scored
    dates = f", from {scored.first_date} to {scored.last_date}" * bool(scored.first_date)
    answer = [
        *result.findings("http")[1:],  # The headline says the first.
        f"The figures rest on {counted(scored.rows, 'row')}{dates}. Each was forecast from earlier "
        "rows alone. There are no costs and no position sizes.",
    ]
    sections = [_overall(result), _by_period(result), _picks(result), _refits(result)]
    return Report(result.verdict, answer, [one for one in sections if one.table])


def _overall(result: WalkForwardResult) -> Section:
    titles = (
        "Signal",
        "Beats chance",
        "Rank correlation",
        "p-value",
        "Spread",
        "Turnover",
        "Lead of the picks",
        "Its p-value",
    )
    return Section(
        "Out of sample",
        "The spread is the mean target in the signal's top fifth less that in its bottom fifth. "
        "The turnover is the share of the top fifth that is new on a date. A signal that keeps "
        "working has a line that keeps rising.",
        [Chart("The rank correlation, as it was earned", partial(_draw_curves, result), 3, True)],
        [dict(zip(titles, row.values(), strict=True)) for row in result.rows()],
    )


def _draw_curves(result: WalkForwardResult, axes: Axes) -> None:
    for (name, one), colour in zip(result.signals.items(), _COLOURS, strict=True):
        is_picks = one is result.signal
        axes.plot(one.curve, color=colour, label=name, lw=1 + is_picks, zorder=2 + is_picks)
    axes.axhline(0, color=MUTED, linewidth=0.5)
    _date_ticks(axes, result.curve_dates)
    axes.legend()


def _by_period(result: WalkForwardResult) -> Section:
    table = [
        {
            "Period": number,
            "From": period.first_date,
            "To": period.last_date,
            "Rank correlation": period.rank_correlation,
            "Spread": period.spread,
            "Turnover": period.turnover,
        }
        for number, period in enumerate(result.signal.periods, start=1)
    ]
    charts = [
        Chart(title, partial(_draw_periods, result, figure))
        for title, figure in {"Rank correlation": "rank_correlation", "Spread": "spread"}.items()
    ]
    return Section("By period", "The table is that of the picks.", charts, table)


def _draw_periods(result: WalkForwardResult, figure: str, axes: Axes) -> None:
    numbers = np.arange(len(result.signal.periods)) + 1
    for place, (name, one) in enumerate(result.signals.items()):
        heights = [getattr(period, figure) or 0 for period in one.periods]
        axes.bar(numbers + 0.27 * (place - 1), heights, 0.27, color=_COLOURS[place], label=name)
    axes.axhline(0, color=MUTED, linewidth=1)
    axes.set_xticks(numbers[:: 1 + len(numbers) // 13])
    axes.figure.legend(loc="outside lower center", ncols=len(_COLOURS), columnspacing=1)


def _picks(result: WalkForwardResult) -> Section:
    refits, shown = result.refits, len(result.features[:_MOST_CHARTED])
    table = [
        {
            "Feature": one.feature,
            "Picked in": f"{len(one.refits)} of {counted(len(refits), 'refit')}",
            "First": refits[one.refits[0]].first_date,
            "Last": refits[one.refits[-1]].first_date,
        }
        for one in result.features[:_MOST_LISTED]
    ]
    more = f" The chart shows the first {shown} of {len(result.features):,}."
    return Section(
        "What was picked, and when",
        "A feature that matters tends to stay once it has been found."
        + more * (shown < len(result.features)),
        [Chart("Picks at each refit", partial(_draw_picks, result), 1 + 0.26 * shown, True)],
        table,
    )


def _draw_picks(result: WalkForwardResult, axes: Axes) -> None:
    features, count = result.features[:_MOST_CHARTED], len(result.refits)
    for row, one in enumerate(features):
        for places, colour, alpha in ((range(count), MUTED, 0.2), (one.refits, ACCENT, 1)):
            cells = [(place - 0.45, 0.9) for place in places]
            axes.broken_barh(cells, (row - 0.35, 0.7), facecolors=colour, alpha=alpha)
    name_rows(axes, [one.feature for one in features])
    _date_ticks(axes, [refit.first_date for refit in result.refits])


def _refits(result: WalkForwardResult) -> Section:
    table = [
        {
            "Forecast from": refit.first_date,
            "To": refit.last_date,
            "Rows trained on": refit.rows_trained,
            "Picks": listing(refit.picks, quoted=False) or refit.obstacle or "none",
        }
        for refit in result.refits[-_MOST_LISTED:]
    ]
    text = f"The last {len(table)} are shown." * (len(table) < len(result.refits))
    return Section("The refits", text, table=table)


def _date_ticks(axes: Axes, dates: Sequence[str | None]) -> None:
    places = np.unique(np.linspace(0, len(dates) - 1, _TICKS).round().astype(int))
    axes.set_xticks(places, [(dates[place] or "").replace("T", "\n") for place in places])
