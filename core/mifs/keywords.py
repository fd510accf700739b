"""Each model's keywords, for editors and type checkers, which cannot read pydantic's fields.

The defaults, limits and descriptions are in the parameter classes. A test holds the two together.
"""

from collections.abc import Iterable, Mapping
from typing import Literal, TypedDict

from mifs.inference.parameters import Predict, TestName
from mifs.models.classic.parameters import FilterMethod, Learner, WrapperMethod
from mifs.models.clustering.parameters import Dependence, Distance, Linkage
from mifs.models.clustering.result import Cluster
from mifs.models.walk_forward.parameters import Method, Selector
from mifs.table.notation import DecimalMark
from mifs.table.roles import IdleRows, TargetKind

Names = str | Iterable[str]


class TableKeywords(TypedDict, total=False):
    time_column: str | None
    symbol_column: str | None
    features: Names
    exclude: Names
    categorical: Names
    missing: Names
    date_format: str | None
    decimal: DecimalMark | None
    header: int | str | None
    sheet: str | None
    encoding: str | None
    seed: int


class TargetKeywords(TableKeywords, total=False):
    target: str | None
    target_kind: TargetKind | None
    horizon: int | None
    lag: int
    idle_rows: IdleRows


class PermutationKeywords(TargetKeywords, total=False):
    feature_grouping: Literal["bins", "tails"]
    feature_bins_or_tails: int | float | None
    target_grouping: Literal["bins", "sign"]
    target_bins: int
    bin_edges: Literal["frequency", "width"]
    permutation: Literal["auto", "segments", "within", "shuffle"]
    test: TestName | None
    neutralize: Names
    cross_section: bool


class SelectionKeywords(PermutationKeywords, total=False):
    include: Names
    predict: Predict
    permutations: int | None
    correction: Literal["max", "none"]
    alpha: float
    min_cramers_v: float
    max_features: int | None
    periods: int
    holdout: float | None
    pairs: bool
    prune: bool


class SweepKeywords(SelectionKeywords, total=False):
    vary: Mapping[str, Iterable[object]] | Names


class WalkForwardKeywords(TargetKeywords, total=False):
    selector: Selector | None
    method: Method | None
    alpha: float
    max_features: int | None
    cross_section: bool
    window: Literal["expanding", "rolling"]
    train_dates: int | None
    refit_every: int | None
    periods: int


class FilterKeywords(PermutationKeywords, total=False):
    method: FilterMethod
    max_features: int | None
    permutations: int | None
    neighbors: int


class FoldKeywords(TargetKeywords, total=False):
    folds: int
    split: Literal["auto", "time", "random"]
    embargo: float


class WrapperKeywords(FoldKeywords, total=False):
    method: WrapperMethod
    max_features: int | None
    learner: Learner | None
    plus: int
    minus: int
    starts: int
    feature_bins_or_tails: int
    target_bins: int


class EmbeddedKeywords(FoldKeywords, total=False):
    method: Literal["lasso", "ridge", "tree", "forest"]
    max_features: int | None
    criterion: Literal["gini", "entropy", "squared_error"] | None
    target_bins: int
    trees: int


class ClusteringKeywords(TableKeywords, total=False):
    dependence: Dependence
    bins: int | None
    distance: Distance | None
    linkage: Linkage
    n_clusters: int | None


class ClustersKeywords(ClusteringKeywords, total=False):
    critical_threshold: float


class ImportanceKeywords(FoldKeywords, ClusteringKeywords, total=False):
    clusters: str | Iterable[Names | Cluster]
    trees: int
