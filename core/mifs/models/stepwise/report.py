"""The report of a selection."""

from collections.abc import Iterator
from functools import partial

from mifs.base.errors import listing
from mifs.models.stepwise import charts
from mifs.models.stepwise.factor_report import factor_sections
from mifs.models.stepwise.result import SelectionResult
from mifs.report.page import Chart, Report, Section

_MOST_CHARTED, _MOST_LISTED = 9, 200
_PREDICTS = {
    "direction": "direction",
    "mostly_size": "mostly size",
    "size": "size only",
    "unclear": "unclear",
    None: "-",
}
_WHY_NOT = {
    "pruned": "later picks made it redundant",
    "faded": "significant at first, but not beside the picks",
    "not_significant": "no better than chance",
    "below_min_cramers_v": "under minCramersV",
    "not_reached": "the search ended first",
}


def report(result: SelectionResult) -> Report:
    sections = [*_pick_sections(result), _not_taken(result)]
    answer = [f"The target is {result.data.target}.", *result.findings("http")]
    return Report(_headline(result), answer, sections)


def _headline(result: SelectionResult) -> str:
    picks, total = result.picks, len(result.candidates)
    if not picks:
        is_screened = result.stop.reason == "below_min_cramers_v"
        hurdle = "met minCramersV" if is_screened else "passed the test"
        return f"None of the {total:,} candidates {hurdle}."
    predict = "predicts" if len(picks) == 1 else "predict"
    if not all(pick.significant for pick in picks):
        claim = "taken, not all by a test"
    elif result.holdout and all(pick.failed_holdout for pick in picks):
        claim = "passed the test, but failed the holdout"
    elif all(pick.predicts == "size" for pick in picks):
        claim = f"{predict} the size of the target, but not its direction"
    else:
        claim = f"{predict} the target"
    return (
        f"{len(picks)} of {total:,} candidates {claim}: {listing([p.feature for p in picks], 6)}."
    )


def _pick_sections(result: SelectionResult) -> Iterator[Section]:
    picks, charted = result.features, result.features[:_MOST_CHARTED]
    height = 1.5 + 0.3 * len(picks[:30])
    table = [
        {
            "Feature": pick.feature,
            "Tells of": _PREDICTS.get(pick.predicts, pick.predicts),
            "Shape": pick.shape_in_words or "-",
            "Found by": pick.found_by or "-",
            "p-value": pick.p_value,
            "Gain": pick.gain,
            "By chance": pick.chance_gain,
            **(
                {"In the holdout": pick.holdout_gain, "Effect kept": pick.holdout_effect}
                if result.holdout
                else {}
            ),
            "Explained so far, %": 100 * pick.entropy_share,
            "Cramér's V": pick.cramers_v,
        }
        for pick in picks
    ]
    yield Section(
        "The picks, in order" if result.picks else "The best candidate",
        "A gain is the information that a feature adds to those above it. Explained is a share of "
        "the target's entropy.",
        table=table,
    )
    yield from factor_sections(result, _MOST_CHARTED)
    yield Section(
        "Information against chance",
        "Any feature gains a little by luck, as the grey bar shows. Gains are counted on groups, "
        "which miss much of a smooth effect, so a pick found by direction or size may gain little.",
        [Chart("Cumulative information", partial(charts.information, picks[:30]), height)],
    )
    yield Section(
        "Each pick against its permutation runs",
        "The runs show what the feature's groups gain once it is out of step with the target. A "
        "pick that was found by direction or size need not stand out here.",
        [Chart(p.feature, partial(charts.against_runs, p)) for p in charted if p.run_gains],
    )
    yield Section(
        "The target by group",
        "A feature of direction moves rows from one end to the other. A feature of size moves them "
        "from the middle to both ends. Means and spreads are in the target's own units.",
        [
            Chart(
                p.feature,
                partial(charts.target_by_group, p, result.target_groups),
                1.7 + 0.35 * len(p.groups),
            )
            for p in charted
        ],
        [
            {
                "Feature": p.feature,
                "Group": g.values,
                "Rows": g.count,
                "Mean": g.mean,
                "Spread": g.spread,
            }
            for p in charted
            for g in p.groups
        ],
    )
    yield Section(
        "Stability by period",
        "A pick that lasts gains in every period. Below zero, the pattern of its groups did not "
        "hold there.",
        [Chart(p.feature, partial(charts.by_period, p, result.periods)) for p in charted],
    )
    if result.holdout:
        yield Section(
            "Holdout",
            f"The last {result.holdout.rows:,} rows had no part in the selection. Below zero, a "
            "pick made predictions of them worse.",
            [Chart("Gain on later rows", partial(charts.in_holdout, picks[:30]), height)],
        )


def _not_taken(result: SelectionResult) -> Section:
    repeats = {name: f"repeats {p.feature}" for p in result.features for name in p.substitutes}
    rows = [
        {
            "Feature": candidate.feature,
            "Why not": _WHY_NOT.get(candidate.outcome)
            or repeats.get(candidate.feature, candidate.outcome),
            "Rank correlation": candidate.rank_correlation,
            "Information alone": candidate.mutual_information,
            "p-value": candidate.p_value,
            "Cramér's V": candidate.cramers_v,
        }
        for candidate in result.candidates
        if candidate.outcome not in ("selected", "included")
    ]
    more = (
        f" The top {_MOST_LISTED} of {len(rows):,} are shown." if len(rows) > _MOST_LISTED else ""
    )
    text = f"Each with its p-value in the first tested step.{more}"
    return Section("The candidates not taken", text, table=rows[:_MOST_LISTED])
