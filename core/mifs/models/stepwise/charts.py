"""The figures of a selection."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from mifs.models.stepwise.result import Period, SelectedFeature
from mifs.report.page import ACCENT, MUTED, by_sign, label, name_rows


def information(picks: list[SelectedFeature], axes: Axes) -> None:
    steps = np.arange(len(picks))
    axes.barh(steps, [pick.score for pick in picks], 0.6, color=ACCENT, label="with this pick")
    chance = np.cumsum([pick.chance_gain or 0 for pick in picks])
    if chance.any():
        axes.barh(steps, chance, 0.25, color=MUTED, label="by chance")
    name_rows(axes, [pick.feature for pick in picks])
    axes.set_xlabel("information about the target, in nats")
    axes.figure.legend(loc="outside lower center", ncols=2)


def against_runs(pick: SelectedFeature, axes: Axes) -> None:
    observed, *runs = pick.run_gains
    bins = np.linspace(0, 1.05 * max(pick.run_gains) or 1, 50).tolist()
    axes.hist(runs, bins, color=MUTED, label="permutation runs")
    axes.axvline(observed, color=ACCENT, linewidth=2, label="as observed")
    axes.set(xlabel="gain, in nats", ylabel="runs")
    axes.locator_params(nbins=5)
    axes.figure.legend(loc="outside lower center", ncols=2)


def target_by_group(pick: SelectedFeature, target_groups: list[str], axes: Axes) -> None:
    rows, start = np.arange(len(pick.groups)), np.zeros(len(pick.groups))
    colours = colormaps["RdBu"](np.linspace(0.25, 0.75, len(target_groups)))
    for number, name in enumerate(target_groups):
        shares = np.array([group.shares[number] for group in pick.groups])
        bars = axes.barh(rows, shares, 0.65, left=start, color=colours[number], edgecolor="white")
        if len(target_groups) <= 6 and len(rows) <= 8:
            axes.bar_label(
                bars, [f"{s:.0%}" if s > 0.1 else "" for s in shares], label_type="center"
            )
            bars.set_label(f" {label(name, 30)}")  # matplotlib hides a label that starts with _.
        start += shares
    axes.set_yticks(
        rows, [f"{label(g.values)}\n{g.count:,} row{'s' * (g.count != 1)}" for g in pick.groups]
    )
    axes.set(xlim=(0, 1), xticks=[])
    axes.invert_yaxis()
    if axes.get_legend_handles_labels()[0]:
        axes.figure.legend(
            loc="outside lower center", ncols=2, title="share of rows with a target of"
        )


def by_period(pick: SelectedFeature, periods: list[Period], axes: Axes) -> None:
    places = np.arange(len(periods))
    axes.bar(places, pick.period_gains, 0.6, color=by_sign(pick.period_gains))
    axes.axhline(0, color=MUTED, linewidth=1)
    starts = [label(period.first_date or str(n + 1), 10) for n, period in enumerate(periods)]
    stride = -(-len(periods) // 4)
    axes.set_xticks(places[::stride], starts[::stride])
    axes.set(xlabel="period, by its start", ylabel="gain, in nats")


def in_holdout(picks: list[SelectedFeature], axes: Axes) -> None:
    steps, later = np.arange(len(picks)), [pick.holdout_gain or 0 for pick in picks]
    axes.barh(steps - 0.2, [pick.gain for pick in picks], 0.38, color=MUTED, label="earlier rows")
    axes.barh(steps + 0.2, later, 0.38, color=by_sign(later), label="holdout")
    axes.axvline(0, color=MUTED, linewidth=1)
    name_rows(axes, [pick.feature for pick in picks])
    axes.set_xlabel("gain, in nats")
    axes.figure.legend(loc="outside lower center", ncols=2)
