"""What editors, type checkers and `inspect` see is what pydantic declares."""

import inspect
import subprocess
import sys
from typing import Any, Literal, get_args, get_origin, get_overloads, get_type_hints

import pytest

import mifs
from mifs.keywords import Names
from mifs.models.registry import MODELS
from tests.support.data import ROOT


@pytest.mark.parametrize("function", [mifs.run, mifs.Client.submit])
@pytest.mark.parametrize("model", MODELS.values(), ids=list(MODELS))
def test_each_models_overload_has_its_keywords_and_its_result(function, model):
    overloads = {one.__annotations__["model"]: one for one in get_overloads(function)}
    hints = overloads[Literal[model.name]].__annotations__
    (keywords,) = get_args(hints["parameters"])
    typed = get_type_hints(keywords)

    declared = {
        name: Names if get_origin(field.annotation) is list else field.annotation
        for name, field in model.parameters.model_fields.items()
    }

    if "clusters" in typed:  # It also takes lists of names, and the clusters of a result.
        typed["clusters"] = Names
    if "vary" in typed:  # It also takes text, and values in any iterable.
        typed["vary"] = dict[str, list[Any]]
    assert typed == declared, "Mend mifs/keywords.py."
    assert not keywords.__required_keys__
    assert hints["return"] in (model.result, mifs.RemoteJob[model.result])


def test_the_signature_of_select_has_each_parameter_with_its_default():
    fields = MODELS["mifs"].parameters.model_fields

    shown = inspect.signature(mifs.select).parameters

    assert list(shown) == ["table", "threads", "progress", *fields]
    assert all(shown[name].default == field.default for name, field in fields.items())


def test_mypy_sees_keywords_and_results(tmp_path):
    lines = {
        "mifs.select('t.csv', target_bins=3, exclude=('a', 'b')).picks": None,
        "mifs.run('embedded', 't.csv', method='ridge').penalty": None,
        "mifs.Client().submit('clusters', dataset='1', n_clusters=2).result().heat_map": None,
        "mifs.run(input(), 't.csv', anything=1).to_frame()": None,
        "mifs.select('t.csv', target_bin=3)": "call-arg",
        "mifs.select('t.csv', bin_edges='wide')": "arg-type",
        "mifs.run('wrapper', 't.csv').penalty": "attr-defined",
        "mifs.selekt": "attr-defined",
    }
    (script := tmp_path / "script.py").write_text("\n".join(["import mifs", *lines]))
    command = [sys.executable, "-m", "mypy", "--no-error-summary", script]

    output = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout

    errors = [line for line in output.splitlines() if ": error:" in line]
    assert {int(error.split(":")[1]): error.split()[-1] for error in errors} == {
        number: f"[{code}]" for number, code in enumerate(lines.values(), start=2) if code
    }
