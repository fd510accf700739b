"""Each interface names parameters as its callers write them."""

import subprocess

import pytest

import mifs
from mifs.models.registry import MODELS
from tests.support.data import EXAMPLE, example
from tests.support.deployment import MIFS


def command(*arguments):
    done = subprocess.run([MIFS, *map(str, arguments)], capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.parametrize(
    ("given", "fails_the_job", "python", "flag", "http"),
    [
        (
            {"include": "spread,momentum", "max_features": 1},
            False,
            "but max_features is 1",
            "but --max-features is 1",
            "but maxFeatures is 1",
        ),
        (
            {"target": "Symbol", "target_kind": "value", "symbol_column": ""},
            True,
            'target_kind="label"',
            "--target-kind label",
            "targetKind=label",
        ),
    ],
)
def test_a_servers_error(embedded, given, fails_the_job, python, flag, http):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
    with pytest.raises(mifs.InputError, match=python) as local:
        mifs.select(EXAMPLE, **given)
    with mifs.Client(embedded.url) as client, pytest.raises(mifs.InputError) as remote:
        client.submit("mifs", EXAMPLE, **given).result()
    printed = command("submit", EXAMPLE, "--url", embedded.url, *flags)
    answer = embedded.submit(wait=60, **given)

    assert ("Location" in answer.headers) == fails_the_job
    if fails_the_job:
        page = embedded.http.get(answer.headers["Location"].removeprefix("/models/v1"))
    else:
        page = embedded.http.post("/jobs/mifs", data=given, files={"file": EXAMPLE.read_bytes()})
    assert str(remote.value) == str(local.value)
    assert printed == f"Error: {local.value.spelled('command')}\n"
    assert flag in printed
    assert http in answer.json()["detail"]
    assert http in page.text
    assert "`" not in printed + answer.text + page.text


def test_the_sentences_of_a_result():
    result = mifs.select(EXAMPLE, max_features=1)

    assert "Stopped at max_features." in result.notes()
    assert "Stopped at maxFeatures." in result.to_html()
    assert "Stopped at --max-features." in command("run", EXAMPLE, "--max-features", 1)


def test_a_name_in_backticks_is_the_users_own():
    frame = example().rename(columns={"StrategyNAV": "`target_bins`", "momentum": "`min_x`"})

    result = mifs.select(frame, target="`target_bins`", target_kind="nav")

    for text in (" ".join(result.notes("command")), result.to_html()):
        assert "`target_bins`" in text
        assert "`min_x`" in text


def test_descriptions(embedded):
    schemas = embedded.http.get("/openapi.json").json()["components"]["schemas"]
    flags = " ".join(command("run", "--model", "wrapper", "--help").split())

    assert "Under --minus," in flags
    assert "Under minus," in schemas["WrapperParameters"]["properties"]["plus"]["description"]
    assert ">>>" not in schemas["WrapperResult"]["description"]
    for name, model in MODELS.items():
        assert "`" not in embedded.http.get("/", params={"model": name}).text
        assert "`" not in str(model.parameters.describe("command"))
