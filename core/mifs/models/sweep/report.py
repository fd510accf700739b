"""The report of a sweep."""

from functools import partial
from typing import Any

from matplotlib.axes import Axes
from pydantic.alias_generators import to_camel

from mifs.base.errors import listing
from mifs.models.sweep.result import SweepResult
from mifs.report.page import ACCENT, MUTED, Chart, Report, Section, counted, label, name_rows

_MOST_CHARTED, _SETTINGS_PER_CHART = 30, 25
_MARKS: dict[str, dict[str, Any]] = {
    "passes for the whole grid": {"color": ACCENT, "s": 70},
    "taken in this setting only": {"facecolors": "none", "edgecolors": ACCENT, "s": 70},
    "repeats another pick": {"color": ACCENT, "marker": "_", "s": 50},
    "not taken": {"color": MUTED, "s": 6},
}


def report(result: SweepResult) -> Report:
    answer = [
        "Trying many settings is another way to be lucky, so each p-value is multiplied by their "
        f"number, {len(result.settings)}.",
        *result.findings("http")[not result.features :],  # The headline says the first.
    ]
    sections = [_passing(result), _across_the_grid(result), _own_picks(result)]
    return Report(_headline(result), answer, [one for one in sections if one.table or one.charts])


def _headline(result: SweepResult) -> str:
    names, grid = [one.feature for one in result.features], counted(len(result.settings), "setting")
    if not names:
        return f"Nothing beats chance, once corrected for {grid}."
    verb = "passes" if len(names) == 1 else "pass"
    return f"{counted(len(names), 'feature')} {verb}, corrected for {grid}: {listing(names, 6)}."


def _passing(result: SweepResult) -> Section:
    table = [
        {
            "Feature": one.feature,
            "Corrected p-value": one.p_value,
            "Strongest in": result.settings[one.setting].name,
            "Passes in": counted(len(one.passes_in), "setting"),
            "Tells of": one.predicts and one.predicts.replace("_", " "),
            "Shape": one.shape,
        }
        for one in result.features
    ]
    return Section("The features that pass", table=table)


def _across_the_grid(result: SweepResult) -> Section:
    shown, count = len(result.profiles[:_MOST_CHARTED]), len(result.settings)
    pages = (
        range(count)[at : at + _SETTINGS_PER_CHART] for at in range(0, count, _SETTINGS_PER_CHART)
    )
    more = f" The first {shown} of {len(result.profiles):,} are shown."
    return Section(
        "Features against settings",
        "A real effect usually shows in neighbouring settings too."
        + more * (shown < len(result.profiles)),
        [
            Chart(
                "What each setting took",
                partial(_draw_grid, result, places),
                1.5 + 0.17 * len(result.parameters.vary) + 0.3 * shown,
                is_wide=True,
            )
            for places in pages
            if shown
        ],
    )


def _draw_grid(result: SweepResult, places: range, axes: Axes) -> None:
    profiles, (passes, taken, repeats, other) = result.profiles[:_MOST_CHARTED], _MARKS
    passing = {(one.feature, place) for one in result.features for place in one.passes_in}
    marks = {"selected": taken, "included": taken, "redundant": repeats, "pruned": repeats}
    points: dict[str, list[tuple[int, int]]] = {mark: [] for mark in _MARKS}
    for row, profile in enumerate(profiles):
        for place in places:
            if outcome := profile.outcomes[place]:
                mark = passes if (profile.feature, place) in passing else marks.get(outcome, other)
                points[mark].append((place, row))
    for mark, found in points.items():
        if found:
            axes.scatter(*zip(*found, strict=True), label=mark, **_MARKS[mark])
    axes.set(xlim=(places[0] - 0.5, places[-1] + 0.5), ylim=(-0.6, len(profiles) - 0.4))
    name_rows(axes, [profile.feature for profile in profiles])
    longest = 110 // len(places)
    ticks = (result.settings[place].values.values() for place in places)
    axes.set_xticks(places, ["\n".join(label(str(v), longest) for v in one) for one in ticks])
    axes.set_xlabel(", and below it ".join(map(to_camel, result.parameters.vary)))
    axes.figure.legend(loc="outside lower center", ncols=len(_MARKS))


def _own_picks(result: SweepResult) -> Section:
    table = [
        {
            "Setting": setting.name,
            "Rows": setting.rows_used,
            "Picks, in order": ", ".join(
                f"{pick.feature} (p = {pick.p_value:.2g})" if pick.p_value else pick.feature
                for pick in setting.picks
            )
            or "none",
        }
        for setting in result.settings
    ]
    text = "What the mifs model selects in each setting. These p-values ignore the other settings."
    return Section("Each setting's own picks", text, table=table)
