"""The examples in the README and the docs: python and bash run, and console output matches."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mifs.base.limits import Limits
from mifs.jobs.settings import Settings
from mifs.models.registry import MODELS
from tests.support.data import ROOT

PAGES = {
    path.name: path.read_text()
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]
}
EXAMPLES = [
    pytest.param(language, code, id=f"{name}-{language}")
    for name, text in sorted(PAGES.items())
    for language, code in re.findall(r"^```(python|bash|console)\n(.*?)^```", text, re.M | re.S)
]


def rounded(text):
    """Processors differ in the last digits."""
    return re.sub(r"\d\.\d{9,}", lambda number: f"{float(number[0]):.8f}", text).split()


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_an_example_runs(embedded, tmp_path, language, code):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    code = code.replace("http://127.0.0.1:8000", embedded.url).replace("uv run ", "")
    expected = None
    if language == "console":
        code, expected = re.fullmatch(r"\$ (.*?[^\\])\n(.*)", code, re.S).groups()
    program = [sys.executable] if language == "python" else ["bash", "-eo", "pipefail"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    output = subprocess.check_output(
        [*program, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        text=True,
        timeout=100,
    )

    assert rounded(output) == rounded(expected) if expected else "momentum" in output


def test_every_parameter_and_setting_is_documented():
    parameters = {name for model in MODELS.values() for name in model.parameters.describe()}
    variables = {f"MIFS_{name.upper()}" for name in [*Settings.model_fields, *Limits.model_fields]}

    assert {
        name for name in parameters | variables if f"`{name}`" not in "".join(PAGES.values())
    } == set()


def test_links_lead_to_a_page_and_a_heading():
    places = {*PAGES}
    for name, text in PAGES.items():
        for heading in re.findall(r"^#+ (.*)", text.lower(), re.M):
            places.add(name + "#" + re.sub(r"[^\w -]", "", heading).replace(" ", "-"))
    links = {
        (page or name) + anchor
        for name, text in PAGES.items()
        for page, anchor in re.findall(r"\]\((?:docs/|\.\./)?(\w+\.md)?(#[\w-]+)?\)", text)
    }

    assert links - places == set()
