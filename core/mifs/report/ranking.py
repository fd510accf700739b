"""The report of a filter, a wrapper or an embedded method."""

from functools import partial

from mifs.errors import listing
from mifs.methods.result import Ranking
from mifs.report.page import Chart, Report, Section, bars, counted, reading_section

_MOST_CHARTED, _MOST_LISTED = 30, 200


def report(result: Ranking) -> Report:
    names = [feature.feature for feature in result.features]
    scores = [feature.score for feature in result.features[:_MOST_CHARTED]]
    method = result.parameters.method.replace("_", " ")
    headline = f"By {method}, none of {counted(result.candidates, 'candidate')} is kept."
    if names:
        top = listing(names[:3])
        headline = f"By {method}, the top of {counted(result.candidates, 'candidate')}: {top}."
    draw = partial(bars, names=names[:_MOST_CHARTED], values=scores)
    ranking = Section(
        "The features, in order",
        f"The first {_MOST_LISTED} of {len(names):,} are shown." * (len(names) > _MOST_LISTED),
        [Chart("Score", draw, 1 + 0.22 * len(scores), is_wide=True)] if names else [],
        result.rows()[:_MOST_LISTED],
    )
    answer = [f"The target is {result.data.target}.", *result.findings()]
    reading = reading_section(result.data, result.parameters.to_dict())
    return Report(headline, answer, [ranking, reading])
