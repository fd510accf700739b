"""The results of the clusters and clustered-importance models."""

from collections.abc import Sequence
from typing import Any, Literal

from mifs.base.documents import Document, NullableFloat
from mifs.base.errors import listing
from mifs.models.clustering.parameters import ClustersParameters, ImportanceParameters
from mifs.models.result import Result
from mifs.table.data_report import DataReport

FileName = Literal["dependence.csv", "residuals.csv"]

_LOOSE = 0.15


class Cluster(Document):
    features: list[str]
    """The most typical first."""
    silhouettes: list[float]
    """For each feature, from -1 to 1: how much nearer it is to this cluster than to the next."""
    mean_silhouette: float
    cohesion: NullableFloat
    """The mean size of the dependence between two of its features. Null for a single one."""

    @property
    def is_loose(self) -> bool:
        return self.cohesion is not None and self.cohesion < _LOOSE


class Residual(Document):
    feature: str
    regressors: Literal["features", "combinations"]
    """Of the earlier clusters: all their features, or one combination of each."""
    fitted_on: Literal["past", "all"]
    """The dates before each row, or all rows where they have no order in time."""
    explained: float
    """The share of its variance that was taken out. A fit on the past can add some instead."""


class Tree(Document):
    leaves: list[str]
    merges: list[list[float]]
    """As scipy's linkage: two nodes, their distance, and the number of features below."""


class ClustersResult(Result):
    """The clusters of features that resemble each other.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("clusters", "examples/strategy.csv", n_clusters=3)
    >>> len(result.clusters)
    3
    """

    clusters: list[Cluster]
    """The most distinct first."""
    quality: NullableFloat
    """The mean of all silhouettes over their standard deviation."""
    residuals: list[Residual]
    """The features that were replaced by their residuals."""
    files: list[FileName]
    """The names of the tables that the model made."""
    tree: Tree
    """How the features join, from the most alike."""
    heat_map: list[list[float]]
    """The dependence, in the order of the clusters. Past 150 features, the means of blocks."""
    data: DataReport
    """How the table was read."""
    parameters: ClustersParameters
    """As resolved. Sending them again repeats the run."""

    report_module = "mifs.models.clustering.clusters_report"

    @property
    def file_names(self) -> list[str]:
        return list(self.files)

    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        if brief:
            return [
                _brief(number, cluster, Silhouette=cluster.mean_silhouette)
                for number, cluster in enumerate(self.clusters, start=1)
            ]
        return [
            {"Cluster": number, "Feature": name, "Silhouette": silhouette}
            for number, cluster in enumerate(self.clusters, start=1)
            for name, silhouette in zip(cluster.features, cluster.silhouettes, strict=True)
        ]

    def _findings(self) -> list[str]:
        return _about_loose(self.clusters) + self._about_residuals()

    def _about_residuals(self) -> list[str]:
        if not self.residuals:
            return []
        replaced = listing([residual.feature for residual in self.residuals], 5)
        findings = [
            f"Under `critical_threshold`, and so replaced in the file residuals.csv: {replaced}."
        ]
        if self.residuals[0].fitted_on == "past":
            findings.append("Residuals are fitted on earlier rows alone, so they start with gaps.")
        elif self.data.first_date != self.data.last_date:  # Only in a result that 0.1.0 stored.
            findings.append(
                "Residuals know the future, so p-values on those of trending features are too low."
            )
        return findings


class ImportantCluster(Cluster):
    feature_mdi: list[float]
    """Each feature's part of `Mdi`."""
    mdi: float
    """Its share of the forests' decrease in impurity, on the rows that they learned from."""
    mdi_error: float
    """The standard error, over the trees."""
    mda: float
    """The out-of-sample score that is lost when its columns are shuffled together."""
    mda_error: float
    """The standard error, over the folds."""

    @property
    def is_clear(self) -> bool:
        return self.mda > 2 * self.mda_error

    @property
    def leaders(self) -> list[str]:
        """The features with at least half of the top one's MDI."""
        shares = sorted(zip(self.feature_mdi, self.features, strict=True), reverse=True)
        return [name for share, name in shares if share >= shares[0][0] / 2]


class ImportanceResult(Result):
    """What each cluster of features adds to a random forest.

    Examples
    --------
    >>> import mifs
    >>> result = mifs.run("clustered-importance", "examples/strategy.csv", trees=10)
    >>> round(sum(cluster.mdi for cluster in result.clusters), 6)
    1.0
    """

    clusters: list[ImportantCluster]
    """By falling MDA."""
    score: float
    """The share of the target's variance that the forests explain out of sample."""
    data: DataReport
    """How the table was read."""
    parameters: ImportanceParameters
    """As resolved. Sending them again repeats the run."""

    report_module = "mifs.models.clustering.importance_report"

    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        return [
            _brief(n, c, Mda=c.mda, MdaError=c.mda_error, Mdi=c.mdi, MdiError=c.mdi_error)
            | ({} if brief else {"Features": ", ".join(c.features)})
            for n, c in enumerate(self.clusters, start=1)
        ]

    def _findings(self) -> list[str]:
        verdict = f"Out of sample, the forests explain {self.score:.1%} of the target's variance."
        if self.score <= 0:
            verdict = (
                "Out of sample, the forests do no better than the target's mean "
                f"(score {self.score:.3f}), so these importances may be noise."
            )
        leads = [
            f"Within cluster {number}, the highest MDI is that of {listing(cluster.leaders, 5)}."
            for number, cluster in enumerate(self.clusters, start=1)
            if cluster.is_loose and cluster.is_clear and self.score > 0
        ]
        return [verdict, *_about_loose(self.clusters), *leads]


def _brief(number: int, cluster: Cluster, **figures: float) -> dict[str, Any]:
    names = listing(cluster.features, 6, quoted=False)
    return {"Cluster": number, **figures, "Cohesion": cluster.cohesion, "Features": names}


def _about_loose(clusters: Sequence[Cluster]) -> list[str]:
    loose = [str(number) for number, cluster in enumerate(clusters, start=1) if cluster.is_loose]
    if not loose:
        return []
    which = f"cluster{'s' * (len(loose) > 1)} {listing(loose, quoted=False)}"
    return [f"On average the features in {which} hardly resemble each other."]
