"""The report of clustered importance."""

from functools import partial

from matplotlib.axes import Axes

from mifs.base.errors import listing
from mifs.models.clustering.result import ImportanceResult, ImportantCluster
from mifs.report.page import Chart, Report, Section, bars, counted, label

_MOST_CHARTED, _MOST_LISTED = 30, 200


def report(result: ImportanceResult) -> Report:
    charted, top = result.clusters[:_MOST_CHARTED], result.clusters[0]
    height = 1.2 + 0.3 * len(charted)
    table = [
        {
            "Cluster": number,
            "Features": listing(cluster.features, 40, quoted=False),
            "MDA": cluster.mda,
            "MDA's error": cluster.mda_error,
            "MDI": cluster.mdi,
            "MDI's error": cluster.mdi_error,
        }
        for number, cluster in enumerate(result.clusters[:_MOST_LISTED], start=1)
    ]
    importance = Section(
        "Importance",
        "MDA is measured on rows that a forest has not seen, so trust it first. MDI sums to 1 even "
        "where nothing predicts, and favours large clusters. The lines span two standard errors.",
        [
            Chart("MDA: score lost when shuffled", partial(_mda, charted), height),
            Chart("MDI: share of the splits' gain", partial(_mdi, charted), height),
        ],
        table,
    )
    clusters = counted(len(result.clusters), "cluster")
    headline = f"Of {clusters}, the one with {listing(top.leaders, 3)} matters most."
    if result.score <= 0 or not top.is_clear:
        headline = f"Of {clusters}, none clearly helps a forest to predict the target."
    answer = [f"The target is {result.data.target}.", *result.findings("http")]
    return Report(headline, answer, [importance])


def _mda(clusters: list[ImportantCluster], axes: Axes) -> None:
    bars(axes, _names(clusters), [c.mda for c in clusters], [2 * c.mda_error for c in clusters])


def _mdi(clusters: list[ImportantCluster], axes: Axes) -> None:
    bars(axes, _names(clusters), [c.mdi for c in clusters], [2 * c.mdi_error for c in clusters])


def _names(clusters: list[ImportantCluster]) -> list[str]:
    return [
        label(first, 16) + (f" +{len(others)}" if others else "")
        for first, *others in (cluster.features for cluster in clusters)
    ]
