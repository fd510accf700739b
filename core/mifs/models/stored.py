"""Results and queued parameters that an earlier version stored, brought up to date."""

from collections.abc import Collection
from typing import Any, NamedTuple

from mifs.base.tolerant import read_tolerantly
from mifs.models.registry import MODELS, model_named
from mifs.models.result import FORMAT_VERSION, Result

Json = dict[str, Any]


class Added(NamedTuple):
    """A key that older documents lack."""

    models: Collection[str]
    path: str
    """Keys as in the JSON, with dots between. A list on the way stands for each of its items."""
    value: object
    """What was true before the key existed, which need not be today's default."""


# A new field or parameter takes one line here. The first since a release raises FORMAT_VERSION.
ADDED: list[Added] = [
    # Format 2
    Added(MODELS, "FormatVersion", 1),
    Added(MODELS, "Parameters.categorical", []),
    Added(MODELS, "Parameters.header", None),
    Added(MODELS, "Parameters.sheet", None),
    Added(MODELS, "Parameters.encoding", None),
    Added(MODELS.keys() - {"clusters"}, "Parameters.idleRows", "keep"),
    Added(MODELS, "Parameters.missing", ["none"]),
    Added(MODELS, "Data.MissingCodes", []),
    Added(MODELS, "Data.SharedTimes", None),
    Added(MODELS, "Data.File.Sheet", None),
    Added(MODELS, "Data.File.FirstRowLine", None),
    Added(["mifs", "filter"], "Parameters.test", "information"),
    Added(["mifs", "filter"], "Parameters.neutralize", []),
    Added(["filter"], "Parameters.crossSection", False),
    Added(["clusters"], "Residuals.FittedOn", "all"),
    Added(["mifs"], "Parameters.predict", "any"),
    Added(["mifs"], "Tests", []),
    Added(["mifs"], "Candidates.RankCorrelation", None),
    Added(["mifs"], "Features.LikelyLeak", False),
    *(
        Added(["mifs"], f"Features.{key}", None)
        for key in ("FoundBy", "Shape", "Sign", "HoldoutEffect", "Runs", "Factor")
    ),
]


def upgrade_result(model: str, document: Json) -> Json:
    """A copy with every key of today's format. Keys of a later format stay."""
    upgraded = _with_added_keys(model, document)
    return upgraded | {"FormatVersion": max(upgraded["FormatVersion"], FORMAT_VERSION)}


def upgrade_parameters(model: str, parameters: Json) -> Json:
    """A queued job's parameters, so that it runs as it would have when it was submitted."""
    return dict(_with_added_keys(model, {"Parameters": parameters})["Parameters"])


def open_result(model: str, document: Json) -> Result:
    """The result in a document of any format, earlier or later."""
    return read_tolerantly(model_named(model).result, upgrade_result(model, document))


def _with_added_keys(model: str, document: Json) -> Json:
    for added in ADDED:
        if model in added.models:
            document = _with_key(document, added.path.split("."), added.value)
    return document


def _with_key(part: Any, path: list[str], value: object) -> Any:
    key, *rest = path
    if isinstance(part, list):
        return [_with_key(item, path, value) for item in part]
    if part is None or (rest and key not in part):
        return part
    return part | {key: _with_key(part[key], rest, value) if rest else part.get(key, value)}
