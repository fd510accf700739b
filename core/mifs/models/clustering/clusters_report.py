"""The report of a clustering."""

from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from scipy.cluster.hierarchy import dendrogram

from mifs.base.errors import listing
from mifs.models.clustering.result import ClustersResult, Tree
from mifs.report.page import ACCENT, Chart, Report, Section, counted, label

_MOST_NAMED, _MOST_LISTED = 60, 200


def report(result: ClustersResult) -> Report:
    features, measure = len(result.tree.leaves), result.parameters.dependence.replace("_", " ")
    clusters = [
        {
            "Cluster": number,
            "Features": listing(cluster.features, 40, quoted=False),
            "Silhouette": cluster.mean_silhouette,
            "Cohesion": cluster.cohesion,
        }
        for number, cluster in enumerate(result.clusters[:_MOST_LISTED], start=1)
    ]
    residuals = [
        {"Feature": r.feature, "Regressed on": r.regressors, "Variance taken out": r.explained}
        for r in result.residuals[:_MOST_NAMED]
    ]
    height = 1.2 + 0.15 * min(features, _MOST_NAMED)
    sections = [
        Section(
            "The clusters",
            "A silhouette near 1 means that a cluster stands apart. Cohesion is the mean "
            "dependence between two of its features. The most typical feature comes first.",
            table=clusters,
        ),
        Section(
            "Dependence",
            "The features are in the order of the clusters, and each cluster is outlined."
            + " A square is the mean of several pairs." * (len(result.heat_map) < features),
            [Chart(f"Measure: {measure}", partial(_heat_map, result), min(height + 2, 7.5), True)],
        ),
        Section(
            "The tree",
            "Features that join further left are more alike. Each has its cluster's number.",
            [Chart(f"Linkage: {result.parameters.linkage}", partial(_tree, result), height, True)]
            if result.tree.merges
            else [],
        ),
        Section(
            "Residuals",
            f"Of {len(result.residuals):,} in residuals.csv, up to {_MOST_NAMED} are shown.",
            table=residuals,
        ),
    ]
    headline = f"{counted(features, 'feature')} in {counted(len(result.clusters), 'cluster')}."
    return Report(headline, result.findings("http"), sections)


def _heat_map(result: ClustersResult, axes: Axes) -> None:
    names = [name for cluster in result.clusters for name in cluster.features]
    is_signed, size = result.parameters.dependence in ("linear", "spearman"), len(names)
    image = axes.imshow(
        result.heat_map,
        "RdBu" if is_signed else "Blues",
        vmin=-1 if is_signed else 0,
        vmax=1,
        extent=(0, size, size, 0),
        interpolation="none",
    )
    axes.figure.colorbar(image, shrink=0.6)
    start = 0
    for width in (len(cluster.features) for cluster in result.clusters):
        axes.add_patch(Rectangle((start, start), width, width, fill=False, linewidth=0.8))
        start += width
    named = list(map(label, names)) if size <= _MOST_NAMED else []
    axes.set_xticks(np.arange(len(named)) + 0.5, named, rotation=90, fontsize=7)
    axes.set_yticks(np.arange(len(named)) + 0.5, named, fontsize=7)


def _tree(result: ClustersResult, axes: Axes) -> None:
    tree: Tree = result.tree
    numbers = {name: n for n, one in enumerate(result.clusters, start=1) for name in one.features}

    def name_of(node: int) -> str:
        leaves = len(tree.leaves)
        others = f" and {tree.merges[node - leaves][3] - 1:.0f} more" if node >= leaves else ""
        while node >= leaves:
            node = int(tree.merges[node - leaves][0])
        return f"{label(tree.leaves[node])} ({numbers[tree.leaves[node]]}){others}"

    drawn = dendrogram(
        np.array(tree.merges), _MOST_NAMED, "lastp", no_plot=True, leaf_label_func=name_of
    )
    axes.plot(np.transpose(drawn["dcoord"]), np.transpose(drawn["icoord"]), ACCENT, linewidth=1)
    axes.set_yticks(5 + 10 * np.arange(len(drawn["ivl"])), drawn["ivl"], fontsize=7)
    axes.set(xlabel="distance", xlim=(0, None), ylim=(10 * len(drawn["ivl"]), 0))
