"""The selection as a scikit-learn transformer."""

import inspect
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mifs.base.arrays import Flags
from mifs.base.docstrings import Documented, describe_fields, with_section
from mifs.base.errors import InputError
from mifs.local import select
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.read.names import name_columns

_MOST_CLASSES_OF_WHOLE_NUMBERS = 20


def _with_the_parameters_of_select(selector: Documented) -> Documented:
    taken = inspect.signature(selector).parameters.keys() - {"target_kind"}
    fields = {name: f for name, f in SelectionParameters.model_fields.items() if name in taken}
    selector.__doc__ = with_section(selector.__doc__, "Other Parameters", describe_fields(fields))
    return selector


@_with_the_parameters_of_select
class MIFS(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the features that add significant information about y.

    Each row's y is what that row should predict: it is not shifted. With a date or (date, symbol)
    index on X, the test is the time-aware one. X may hold NaN.

    After `fit`, `result_` holds the whole result, and `support_` the mask of the features kept.

    Parameters
    ----------
    target_kind : 'label' | 'value'
        Whether y holds classes or numbers. By default, text and whole numbers with at most 20
        values are classes.
    predicts : 'any' | 'direction' | 'size'
        The `predict` of `select`. scikit-learn would take that name for a method.
    threads
        The most cores to use. Default: all.

    Examples
    --------
    >>> import mifs, pandas as pd
    >>> table = pd.read_csv("examples/strategy.csv", index_col="DateTime", parse_dates=True)
    >>> y = table.StrategyNAV.pct_change().shift(-1)[:-1]
    >>> X = table.drop(columns=["Symbol", "StrategyNAV"])[:-1]
    >>> mifs.MIFS(max_features=1).fit(X, y).get_feature_names_out().tolist()
    ['momentum']
    """

    def __init__(
        self,
        *,
        feature_grouping: str = "bins",
        feature_bins_or_tails: float | None = None,
        target_kind: str | None = None,
        target_grouping: str = "bins",
        target_bins: int = 3,
        bin_edges: str = "frequency",
        horizon: int | None = None,
        include: list[str] | None = None,
        categorical: list[str] | None = None,
        test: str | None = None,
        predicts: str = "any",
        permutations: int | None = None,
        permutation: str = "auto",
        correction: str = "max",
        alpha: float = 0.05,
        min_cramers_v: float = 0,
        max_features: int | None = None,
        pairs: bool = False,
        prune: bool = False,
        cross_section: bool = False,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.feature_grouping = feature_grouping
        self.feature_bins_or_tails = feature_bins_or_tails
        self.target_kind = target_kind
        self.target_grouping = target_grouping
        self.target_bins = target_bins
        self.bin_edges = bin_edges
        self.horizon = horizon
        self.include = include
        self.categorical = categorical
        self.test = test
        self.predicts = predicts
        self.permutations = permutations
        self.permutation = permutation
        self.correction = correction
        self.alpha = alpha
        self.min_cramers_v = min_cramers_v
        self.max_features = max_features
        self.pairs = pairs
        self.prune = prune
        self.cross_section = cross_section
        self.seed = seed
        self.threads = threads

    def fit(self, X: ArrayLike | pd.DataFrame, y: ArrayLike) -> Self:  # noqa: N803
        """Select among the columns of X. Its rows are paired with those of y by position."""
        table = self._features_of(X, y)
        names = [str(name) for name in getattr(self, "feature_names_in_", ())]
        *names, target = name_columns([[*(names or map("x{}".format, range(table.shape[1]))), "y"]])
        outcome = column_or_1d(y, warn=True)
        if len(outcome) != len(table):
            raise InputError(f"X has {len(table):,} rows, but y has {len(outcome):,}.")

        is_dated = _has_dates(table.index)
        if (
            is_dated
            and isinstance(y, pd.Series)
            and _has_dates(y.index)
            and not y.index.equals(table.index)
        ):
            raise InputError(
                "X and y have different indexes, but their rows are paired by position. Align "
                "them, or pass y.to_numpy() if that is meant."
            )
        table = (table if is_dated else table.reset_index(drop=True)).set_axis(names, axis=1)
        table = pd.concat([table, pd.Series(outcome, table.index, name=target)], axis=1)
        roles = {"target": target, "target_kind": self.target_kind or self._kind_of(table[target])}
        # Every column of X is a feature, whatever its name.
        roles |= {} if is_dated else {"time_column": ""}
        roles |= {} if table.index.nlevels > 1 else {"symbol_column": ""}

        parameters = self.get_params() | roles
        parameters["predict"] = parameters.pop("predicts")
        self.result_ = select(table, **parameters)
        self.support_: Flags = np.isin(names, [pick.feature for pick in self.result_.picks])
        return self

    def _features_of(self, features: ArrayLike | pd.DataFrame, y: ArrayLike) -> pd.DataFrame:
        if isinstance(features, pd.DataFrame):  # Its text and its index are of use.
            validate_data(self, features, y, skip_check_array=True)
            return features
        values, _ = validate_data(
            self,
            features,
            y,
            ensure_all_finite=False,
            ensure_min_samples=FEWEST_ROWS,
            multi_output=True,
        )
        return pd.DataFrame(values)

    def _kind_of(self, y: "pd.Series[Any]") -> str:
        values = y.infer_objects().dropna()
        if not pd.api.types.is_numeric_dtype(values):
            return "label"
        is_few = values.nunique() <= _MOST_CLASSES_OF_WHOLE_NUMBERS and (values % 1 == 0).all()
        return "label" if is_few and self.target_grouping != "sign" else "value"

    def _get_support_mask(self) -> Flags:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _has_dates(index: pd.Index) -> bool:
    kinds = (index.get_level_values(level).inferred_type for level in range(index.nlevels))
    return any(kind in ("datetime64", "datetime", "date", "period") for kind in kinds)
