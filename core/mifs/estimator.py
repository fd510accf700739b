"""The selection as a scikit-learn transformer."""

import inspect
import math
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, _safe_indexing
from sklearn.utils._set_output import _get_output_config
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from mifs.base.arrays import Flags
from mifs.base.docstrings import Documented, describe_fields, with_section
from mifs.base.parameters import whole_number
from mifs.local import select
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.prepare.features_and_y import find_time_and_symbol, join_target, require_same_order
from mifs.table.read.arrow import ArrowFrame

_MOST_CLASSES_OF_WHOLE_NUMBERS = 20


def _with_the_parameters_of_select(selector: Documented) -> Documented:
    taken = inspect.signature(selector).parameters.keys() - {"target_kind"}
    fields = {name: f for name, f in SelectionParameters.model_fields.items() if name in taken}
    selector.__doc__ = with_section(selector.__doc__, "Other Parameters", describe_fields(fields))
    return selector


@_with_the_parameters_of_select
class MIFS(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keep the features that add significant information about y.

    Each row's y is what that row should predict: it is not shifted, and its zeros are kept. The
    dates and the symbols of a pandas or polars frame are found as `select` finds them, in its index
    or its columns, and bring the time-aware test. X may hold NaN.

    After `fit`, `result_` holds the whole result, and `support_` the mask of the features kept.

    Parameters
    ----------
    target_kind : 'label' | 'value'
        Whether y holds classes or numbers. By default, text and whole numbers with at most 20
        values are classes.
    predicts : 'any' | 'direction' | 'size'
        The `predict` of `select`. scikit-learn would take that name for a method.
    min_features
        Keep at least so many, for a next step that needs some. Those that are added to the
        significant ones have the highest mutual information, and have passed no test.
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
        time_column: str | None = None,
        symbol_column: str | None = None,
        include: list[str] | None = None,
        categorical: list[str] | None = None,
        missing: list[str] | None = None,
        test: str | None = None,
        predicts: str = "any",
        permutations: int | None = None,
        permutation: str = "auto",
        correction: str = "max",
        alpha: float = 0.05,
        min_cramers_v: float = 0,
        min_features: int = 0,
        max_features: int | None = None,
        pairs: bool = False,
        prune: bool = False,
        neutralize: list[str] | None = None,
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
        self.time_column = time_column
        self.symbol_column = symbol_column
        self.include = include
        self.categorical = categorical
        self.missing = missing
        self.test = test
        self.predicts = predicts
        self.permutations = permutations
        self.permutation = permutation
        self.correction = correction
        self.alpha = alpha
        self.min_cramers_v = min_cramers_v
        self.min_features = min_features
        self.max_features = max_features
        self.pairs = pairs
        self.prune = prune
        self.neutralize = neutralize
        self.cross_section = cross_section
        self.seed = seed
        self.threads = threads

    def fit(self, X: ArrayLike | ArrowFrame, y: ArrayLike) -> Self:  # noqa: N803
        """Select among the columns of X. A y whose index shows another order is refused."""
        parameters = self.get_params()
        parameters["predict"] = parameters.pop("predicts")
        fewest = whole_number(
            "min_features", parameters.pop("min_features"), 0, self.max_features or math.inf
        )
        features = self._features_of(X, y)
        outcome = pd.Series(column_or_1d(y, warn=True))
        table, names, target = join_target(features, outcome)
        require_same_order(X, y)
        parameters |= {"target": target, "target_kind": self.target_kind or self._kind_of(outcome)}
        parameters["idle_rows"] = "keep"  # The next step of a pipeline learns from every row.
        if _is_frame(X):
            parameters |= find_time_and_symbol(table, parameters)
        else:
            parameters |= {key: parameters[key] or "" for key in ("time_column", "symbol_column")}

        self.result_ = select(table, **parameters)
        kept = [pick.feature for pick in self.result_.picks]
        others = [one.feature for one in self.result_.candidates if one.feature not in kept]
        self.support_: Flags = np.isin(names, kept + others[: max(fewest - len(kept), 0)])
        return self

    def transform(self, X: Any) -> Any:  # noqa: N803
        """The columns of X that were kept."""
        # scikit-learn casts all the columns to one type first, which dates and categories lack.
        if not _is_frame(X) or (isinstance(X, pd.DataFrame) and _is_numeric(X)):
            return super().transform(X)
        places = self.get_support(indices=True).tolist()
        validate_data(self, X, skip_check_array=True, reset=False)
        if not places:
            return super()._transform(X if isinstance(X, pd.DataFrame) else np.empty((len(X), 0)))
        kept = _safe_indexing(X, places, axis=1)
        if _get_output_config("transform", self)["dense"] != "default":
            return kept
        if isinstance(kept, pd.DataFrame) and _is_numeric(kept):
            return kept.to_numpy(np.float64, na_value=np.nan)
        return np.asarray(kept)

    def _features_of(self, features: Any, y: ArrayLike) -> pd.DataFrame | ArrowFrame:
        if _is_frame(features):  # Its text and its index are of use.
            validate_data(self, features, y, skip_check_array=True)
            if not isinstance(features, pd.DataFrame) or hasattr(self, "feature_names_in_"):
                return cast(ArrowFrame, features)
            return features.set_axis(_numbered(features.shape[1]), axis=1)
        values, _ = validate_data(
            self,
            features,
            y,
            ensure_all_finite=False,
            ensure_min_samples=FEWEST_ROWS,
            multi_output=True,
        )
        return pd.DataFrame(values, columns=_numbered(values.shape[1]))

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


def _is_frame(features: object) -> bool:
    return isinstance(features, ArrowFrame) and hasattr(features, "columns")


def _is_numeric(frame: pd.DataFrame) -> bool:
    return all(map(pd.api.types.is_numeric_dtype, frame.dtypes))


def _numbered(columns: int) -> list[str]:
    return [f"x{place}" for place in range(columns)]
