"""The parameters of the filter, wrapper and embedded models."""

import math
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from mifs.base.errors import LimitError
from mifs.base.limits import enforce, limits
from mifs.base.parameters import AnyCase
from mifs.fitting.parameters import FoldParameters
from mifs.inference.parameters import USUAL_RUNS, PermutationParameters
from mifs.table.bounds import MOST_GROUPS
from mifs.table.roles import Roles

FilterMethod = Literal[
    "mutual_information",
    "mutual_information_knn",
    "chi_square",
    "pearson",
    "spearman",
    "kendall",
    "class_distance",
]
WrapperMethod = Literal[
    "forward",
    "backward",
    "bidirectional",
    "plus_l_minus_r",
    "rgss",
    "exhaustive",
    "branch_and_bound",
]
Learner = Literal["linear", "logistic", "tree"]

_COST_OF_A_FIT = 100  # In subsets of the linear learner, which needs no pass over the rows.
_USUAL_ROWS = 10_000
_LARGE_SUBSET = 600  # Past this, to solve for the weights outweighs all else.


class FilterParameters(PermutationParameters):
    method: Annotated[FilterMethod, AnyCase] = "mutual_information"
    """How each feature is scored against the target."""
    max_features: int | None = Field(None, ge=1)
    """Keep this many features. Default: all."""
    permutations: int | None = Field(None, ge=0, le=100_000)
    """The number of runs. Default: 200, but 0 for kendall and knn with `test=information`."""
    neighbors: int = Field(3, ge=1, le=100)
    """The k of mutual_information_knn."""

    @property
    def runs(self) -> int:
        """`permutations`, or its default."""
        if self.permutations is not None:
            return self.permutations
        return 0 if self.is_slow and self.chosen_test == "information" else USUAL_RUNS

    @property
    def is_slow(self) -> bool:
        """Whether the score takes too long to be computed again in each run."""
        return self.method in ("kendall", "mutual_information_knn")

    @property
    def correlates(self) -> bool:
        """Whether the score sees only a rise or a fall."""
        return self.method in ("pearson", "spearman", "kendall")

    @property
    def groups_features(self) -> bool:
        return self.method in ("mutual_information", "chi_square")

    @property
    def groups_target(self) -> bool:
        return self.groups_features or self.method == "class_distance"

    def check_roles(self, roles: Roles) -> None:
        enforce("max_permuted_gains", self.runs * len(roles.features))

    def cautions(self, has_dates: bool) -> list[str]:
        return super().cautions(has_dates or not self.runs) + self.idle(
            f"`method={self.method}`",
            feature_grouping=self.groups_features,
            feature_bins_or_tails=self.groups_features,
            target_grouping=self.groups_target,
            target_bins=self.groups_target,
            bin_edges=self.groups_target,
            neighbors=self.method == "mutual_information_knn",
        )

    @model_validator(mode="after")
    def _dates_are_compared_by_the_combined_test(self) -> Self:
        if self.cross_section and self.test == "information":
            raise ValueError(
                "In a filter, `cross_section` needs `test=combined`. Leave `test` out."
            )
        return self


class WrapperParameters(FoldParameters):
    method: Annotated[WrapperMethod, AnyCase] = "forward"
    """How subsets are searched."""
    max_features: int | None = Field(None, ge=1)
    """The size of the subset. Default: where one more feature gains too little."""
    learner: Annotated[Learner | None, AnyCase] = None
    """What is cross-validated. Default: logistic for classes, or else linear."""
    plus: int = Field(2, ge=1, le=100)
    """The features that plus_l_minus_r adds in a round. Under `minus`, it starts from all."""
    minus: int = Field(1, ge=1, le=100)
    """The features that plus_l_minus_r drops in a round."""
    starts: int = Field(10, ge=1, le=10_000)
    """The random subsets that rgss starts from."""
    feature_bins_or_tails: int = Field(2, ge=2, le=MOST_GROUPS)
    """The groups of each feature, for branch_and_bound."""
    target_bins: int = Field(3, ge=2, le=MOST_GROUPS)
    """The groups of the target, for branch_and_bound."""

    @property
    def starts_from_all(self) -> bool:
        return self.method == "backward" or (
            self.method == "plus_l_minus_r" and self.minus > self.plus
        )

    def learner_for(self, roles: Roles) -> Learner | None:
        """None where the score is mutual information."""
        if self.method == "branch_and_bound":
            return None
        return self.learner or ("logistic" if roles.target_kind == "label" else "linear")

    def check_roles(self, roles: Roles) -> None:
        if self.learner_for(roles):
            self.require_known_span(roles, "Cross-validation")
        if self.learner_for(roles) == "linear":
            enforce("max_compared_features", len(roles.features))
        self.check_size(roles, len(roles.features), self.max_features or 1)

    def cautions(self, has_dates: bool) -> list[str]:
        counts, alternates = self.method == "branch_and_bound", self.method == "plus_l_minus_r"
        return super().cautions(has_dates) + self.idle(
            f"`method={self.method}`",
            plus=alternates,
            minus=alternates,
            starts=self.method == "rgss",
            feature_bins_or_tails=counts,
            target_bins=counts,
            folds=not counts,
        )

    def check_size(self, roles: Roles, features: int, size: int, rows: int = 0) -> None:
        subsets, allowed = self.most_subsets(features, min(size, features)), limits().max_subsets
        if self.learner_for(roles) in ("logistic", "tree"):
            allowed = allowed * _USUAL_ROWS // (_COST_OF_A_FIT * max(rows, _USUAL_ROWS))
        largest = features if self.starts_from_all or self.method == "bidirectional" else size
        allowed = int(allowed / max(min(largest, features) / _LARGE_SUBSET, 1) ** 2)
        if subsets > allowed:
            count = f"{subsets:,}" if subsets < 10**15 else f"{Decimal(subsets):.1e}"
            raise LimitError(
                f"`method={self.method}` may score {count} subsets of the {features:,} "
                f"features, and the limit for this search is {allowed:,}. Send fewer features, "
                "change `max_features`, `method` or `learner`, or raise MIFS_MAX_SUBSETS."
            )

    def most_subsets(self, features: int, size: int) -> int:
        """To find the subset, and then to put it in order."""
        to_order = 0 if self.method == "forward" else size * (size + 1) // 2
        return self._most_subsets_searched(features, size) + to_order

    def _most_subsets_searched(self, features: int, size: int) -> int:
        forward = sum(range(features - size + 1, features + 1))
        backward = sum(range(size + 1, features + 1))
        match self.method:
            case "forward":
                return forward
            case "backward":
                return backward
            case "bidirectional":
                return 2 * min(size, features - size) * features
            case "plus_l_minus_r":
                to_go = size if self.plus > self.minus else features - size
                rounds = math.ceil(to_go / abs(self.plus - self.minus))
                return rounds * (self.plus + self.minus) * features
            case "rgss":
                return self.starts * 2 * size * features
        return math.comb(features, size)

    @model_validator(mode="after")
    def _method_has_what_it_needs(self) -> Self:
        if self.plus == self.minus:
            raise ValueError(
                f"`plus` and `minus` are both {self.plus}, so no round gains. Change one."
            )
        if self.method == "branch_and_bound" and (self.learner or not self.max_features):
            raise ValueError(
                "`method=branch_and_bound` scores by mutual information, which only grows with "
                "the subset. Set `max_features`, and leave `learner` out."
            )
        return self


class EmbeddedParameters(FoldParameters):
    method: Annotated[Literal["lasso", "ridge", "tree", "forest"], AnyCase] = "lasso"
    """The model whose weights rank the features."""
    max_features: int | None = Field(None, ge=1)
    """Keep at most this many features. Default: all that the model uses."""
    criterion: Annotated[Literal["gini", "entropy", "squared_error"] | None, AnyCase] = None
    """How trees split. Default: gini for classes, or else squared_error."""
    target_bins: int = Field(3, ge=2, le=MOST_GROUPS)
    """The classes that a number is put in, for gini or entropy."""
    trees: int = Field(100, ge=1, le=5000)
    """The number of trees in the forest."""

    @property
    def is_linear(self) -> bool:
        return self.method in ("lasso", "ridge")

    def check_roles(self, roles: Roles) -> None:
        if self.is_linear:
            self.require_known_span(roles, "Cross-validation")
            enforce("max_compared_features", len(roles.features))

    def cautions(self, has_dates: bool) -> list[str]:
        return super().cautions(has_dates) + self.idle(
            f"`method={self.method}`",
            target_bins=self.criterion in ("gini", "entropy"),
            trees=self.method == "forest",
            folds=self.is_linear,
        )

    @model_validator(mode="after")
    def _criterion_applies(self) -> Self:
        if self.criterion and self.is_linear:
            raise ValueError(
                f"`method={self.method}` has no `criterion`. Set `method=tree` or forest."
            )
        if self.criterion == "squared_error" and self.target_kind == "label":
            raise ValueError("Classes have no squared_error. Set `criterion=gini` or entropy.")
        return self
