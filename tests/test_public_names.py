"""The library explains itself to `dir` and `help`."""

import doctest
import inspect
import pydoc
import re

import pytest

import mifs
from mifs.models.registry import MODELS
from tests.support.data import ROOT

PUBLIC = {name: getattr(mifs, name) for name in mifs.__all__}
WITH_EXAMPLES = sorted(PUBLIC.keys() - {"InputError", "ServiceError", "Result"})


def is_described(name, docstring):
    return re.search(rf"^{name}( : .*)?\n    \S", docstring, re.M)


def test_dir_shows_the_public_names_and_no_module():
    assert dir(mifs) == sorted(PUBLIC)
    assert not any(map(inspect.ismodule, PUBLIC.values()))
    assert {model.result for model in MODELS.values()} < set(PUBLIC.values())


@pytest.mark.parametrize("name", ["select", "MIFS", "Client"])
def test_help_describes_each_parameter(name):
    docstring, parameters = inspect.getdoc(PUBLIC[name]), inspect.signature(PUBLIC[name]).parameters

    assert [one for one in parameters if not is_described(one, docstring)] == []
    assert all(f"{one}:" in pydoc.plain(pydoc.render_doc(PUBLIC[name])) for one in parameters)


@pytest.mark.parametrize("model", MODELS.values(), ids=list(MODELS))
def test_help_describes_each_models_keywords_and_result(model):
    keywords, fields = model.parameters.model_fields, model.result.model_fields

    assert [name for name in keywords if not is_described(name, mifs.run.__doc__)] == []
    assert [name for name in fields if not is_described(name, model.result.__doc__)] == []


@pytest.mark.parametrize("kind", [mifs.Client, mifs.RemoteJob, mifs.Result])
def test_each_method_has_a_docstring(kind):
    methods = {name for name, value in vars(kind).items() if inspect.isfunction(value)}

    assert [n for n in methods if not re.match("_|model_", n) and not vars(kind)[n].__doc__] == []


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_the_examples_in_a_docstring_run(embedded, monkeypatch, name):
    monkeypatch.chdir(ROOT)
    own = vars(PUBLIC[name]).values()
    methods = [value for value in own if inspect.isfunction(value) and value.__doc__]
    text = "\n\n".join(map(inspect.getdoc, [PUBLIC[name], *methods]))
    text = text.replace("http://127.0.0.1:8000", embedded.url)

    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, name, "", 0)
    )

    assert outcome.attempted
    assert not outcome.failed
