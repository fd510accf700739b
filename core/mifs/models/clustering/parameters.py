"""The parameters of the clusters and clustered-importance models."""

import re
from collections.abc import Collection
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from mifs.base.errors import InputError, quote
from mifs.base.limits import enforce
from mifs.base.parameters import AnyCase, Names
from mifs.fitting.parameters import FoldParameters
from mifs.table.bounds import MOST_GROUPS
from mifs.table.header import Header
from mifs.table.parameters import TableParameters
from mifs.table.roles import Roles

Dependence = Literal[
    "linear", "spearman", "mutual_information", "information_variation", "distance_correlation"
]
Distance = Literal["angular", "abs_angular", "squared_angular"]
Linkage = Literal["single", "complete", "average", "weighted", "ward"]

_NAME_OR_END = re.compile(r'\s*(?:"((?:[^"]|"")*)"|([^,;]+)|;)')


class ClusteringParameters(TableParameters):
    dependence: Annotated[Dependence, AnyCase] = "linear"
    """How the likeness of two features is measured."""
    bins: int | None = Field(None, ge=2, le=MOST_GROUPS)
    """The groups of each feature, for the information measures. Default: 10, or fewer if short."""
    distance: Annotated[Distance | None, AnyCase] = None
    """Default: abs_angular, in which a feature and its negation belong together."""
    linkage: Annotated[Linkage, AnyCase] = "average"
    """How the tree joins two clusters."""
    n_clusters: int | None = Field(None, ge=1)
    """Cut the tree into this many clusters. Default: find them by ONC."""

    @property
    def counts_groups(self) -> bool:
        return self.dependence in ("mutual_information", "information_variation")

    @property
    def chosen_distance(self) -> Distance | None:
        is_a_distance = self.dependence == "information_variation"
        return None if is_a_distance else self.distance or "abs_angular"

    def check_roles(self, roles: Roles) -> None:
        enforce("max_compared_features", len(roles.features))
        self.check_room_for_clusters(len(roles.features))

    def check_room_for_clusters(self, features: int) -> None:
        if self.n_clusters and self.n_clusters > features:
            raise InputError(
                f"`n_clusters` is {self.n_clusters}, but the table has at most {features} "
                "features. Lower it."
            )

    def resolved(self, roles: Roles, **others: object) -> Self:
        return super().resolved(roles, distance=self.chosen_distance, **others)

    @model_validator(mode="after")
    def _measure_takes_its_options(self) -> Self:
        if self.distance and not self.chosen_distance:
            raise ValueError("information_variation is a distance itself. Leave `distance` out.")
        if self.bins and not self.counts_groups:
            raise ValueError(
                f"`dependence={self.dependence}` uses no `bins`. Leave them out, or set "
                "`dependence=information_variation`."
            )
        return self


class ClustersParameters(ClusteringParameters):
    critical_threshold: float = Field(0, ge=-1, le=1)
    """A feature with a lower silhouette is replaced by its residual on the earlier clusters."""


def _as_text(clusters: object) -> object:
    """From Python a cluster may be a list of names. It is stored as a URL would have it."""
    if not isinstance(clusters, list | tuple):
        return clusters
    members = (getattr(one, "features", one) for one in clusters)  # Or a cluster of a result.
    return [
        ",".join(map(_quoted, map(str, one)))
        if isinstance(one, Collection) and not isinstance(one, str)
        else one
        for one in members
    ]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if re.search('[,;"]', name) else name


class ImportanceParameters(FoldParameters, ClusteringParameters):
    clusters: Annotated[Names, BeforeValidator(_as_text)] = Field([])
    """Clusters of your own, as a,b;c,d. Any other feature stands alone. Default: found."""
    trees: int = Field(100, ge=2, le=5000)
    """The number of trees in each fold's forest."""

    def given_clusters(self, roles: Roles) -> list[list[str]]:
        others = [name for name in (roles.target, roles.symbol, *roles.time) if name]
        header, found = Header([*roles.features, *roles.excluded, *others]), list[list[str]]()
        for entry in self.clusters:
            found.append([])
            for in_quotes, plain in _NAME_OR_END.findall(entry):
                if name := in_quotes.replace('""', '"') or plain.strip():
                    found[-1].append(header.find("clusters", name))
                elif not plain:
                    found.append([])
        seen = set()
        for name in (name for cluster in found for name in cluster):
            if name in others:
                raise InputError(
                    f"`clusters` names {quote(name)}, which is no feature. Take it out."
                )
            if name in seen:
                raise InputError(f"`clusters` names {quote(name)} twice. Put it in one cluster.")
            seen.add(name)
        return found

    def check_roles(self, roles: Roles) -> None:
        super().check_roles(roles)
        self.require_known_span(roles, "Cross-validation")
        self.given_clusters(roles)

    @model_validator(mode="after")
    def _clusters_are_given_or_found(self) -> Self:
        if self.clusters and self.n_clusters:
            raise ValueError(
                "`clusters` gives the clusters, and `n_clusters` finds them. Drop one."
            )
        return self
