"""The report of a filter, a wrapper or an embedded method."""

from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes

from mifs.base.errors import listing
from mifs.models.classic.result import FilteredFeature, RankedFeature, Ranking, WrapperResult
from mifs.report.page import MUTED, Chart, Report, Section, bars, counted

_MOST_CHARTED, _MOST_LISTED = 30, 200


def report(result: Ranking) -> Report:
    names = [feature.feature for feature in result.features]
    candidates = counted(result.candidates, "candidate")
    kept = f"keeps none of {candidates}"
    if names:
        kept = f"puts {listing(names[:3])} first, of {candidates}"
    title = "Score with those above" if isinstance(result, WrapperResult) else "Score"
    charted = result.features[:_MOST_CHARTED]
    ranking = Section(
        "The features, in order",
        f"Of {len(names):,}, the chart has {len(charted)} and the table up to {_MOST_LISTED}."
        * (len(names) > len(charted)),
        [Chart(title, partial(_scores, charted), 1 + 0.22 * len(charted), True)] if names else [],
        result.rows()[:_MOST_LISTED],
    )
    answer = [f"The target is {result.data.target}.", *result.findings("http")]
    headline = f"The {result.parameters.method.replace('_', ' ')} method {kept}."
    return Report(headline, answer, [ranking])


def _scores(features: Sequence[RankedFeature], axes: Axes) -> None:
    bars(axes, [feature.feature for feature in features], [feature.score for feature in features])
    for bar, feature in zip(axes.patches, features, strict=True):
        if isinstance(feature, FilteredFeature) and feature.p_value and not feature.is_significant:
            bar.set_color(MUTED)
            axes.set_xlabel("grey: no better than chance")
