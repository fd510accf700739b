"""Documents of other versions. Commit e91bcfe wrote those in format_1/: never write them again."""

import json
from pathlib import Path

import pytest
from pydantic import ValidationError

import mifs
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.records import Order
from mifs.jobs.schema import Problem
from mifs.jobs.service import Service
from mifs.jobs.settings import Settings
from mifs.models import stored
from mifs.models.registry import MODELS
from mifs.models.result import FORMAT_VERSION
from mifs.models.stored import Added, open_result, upgrade_parameters, upgrade_result
from tests.support.data import EXAMPLE

FORMAT_1 = {
    path.stem: json.loads(path.read_text())
    for path in sorted(Path(__file__).with_name("format_1").glob("*.json"))
}


def holds(new, old):
    """Whether `new` is `old` but for more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def from_a_later_version(part):
    if isinstance(part, list):
        return list(map(from_a_later_version, part))
    if not isinstance(part, dict):
        return part
    words = ("Outcome", "Predicts", "Reason", "Format", "Regressors", "method", "targetKind")
    later = {k: "novel" if k in words else from_a_later_version(v) for k, v in part.items()}
    if "RowsDropped" in part:
        later |= {"RowsDropped": {"novel": 1}, "ColumnsSkipped": {"novel": ["x"]}}
    return later | {"Novelty": [1]}


@pytest.mark.parametrize("model", FORMAT_1)
def test_a_result_of_format_1_opens_whole(model):
    old = FORMAT_1[model]["result"]

    upgraded, result = upgrade_result(model, old), open_result(model, old)

    assert holds(upgraded, old)
    assert result.to_dict() == upgraded, "Each new field or parameter needs a line in ADDED."
    assert upgraded["FormatVersion"] == FORMAT_VERSION
    assert set(result.to_frame()) >= set(FORMAT_1[model]["csv"].split()[0].split(","))


@pytest.mark.parametrize("model", FORMAT_1)
def test_a_result_of_a_later_format_opens(model):
    later = from_a_later_version(upgrade_result(model, FORMAT_1[model]["result"]))

    result = open_result(model, later | {"FormatVersion": 99})

    assert type(result) is MODELS[model].result
    assert holds(later, result.to_dict() | {"FormatVersion": FORMAT_VERSION})
    assert "Skipped (novel): 'x'." in result.notes()
    assert "Rows dropped: novel" in result.to_html()
    assert len(result.to_csv().splitlines()) == len(FORMAT_1[model]["csv"].splitlines())


def test_a_result_without_a_needed_key_is_refused():
    broken = {key: value for key, value in FORMAT_1["mifs"]["result"].items() if key != "Stop"}

    with pytest.raises(ValidationError, match="Stop"):
        open_result("mifs", broken)


def test_an_added_key_reaches_every_item_and_replaces_nothing(monkeypatch):
    added = [Added(["mifs"], "Picks.Inner.New", 1), Added(["mifs"], "Parameters.new", "old")]
    monkeypatch.setattr(stored, "ADDED", [Added(MODELS, "FormatVersion", 1), *added])
    picks = [{"Inner": {}}, {"Inner": {"New": 2}}, {"Inner": None}]

    assert upgrade_result("mifs", {"Picks": picks})["Picks"] == [{"Inner": {"New": 1}}, *picks[1:]]
    assert upgrade_parameters("mifs", {"seed": 1}) == {"seed": 1, "new": "old"}
    assert upgrade_parameters("filter", {"seed": 1}) == {"seed": 1}


def test_a_service_serves_and_runs_what_format_1_left_in_its_database(deploy):
    deployment = deploy()
    service = Service(Settings(**deployment.settings))

    def queue(model):
        order = Order(FIRST_OWNER, model, FORMAT_1[model]["queued"])
        return service.submit(order, [EXAMPLE.read_bytes()]).id

    jobs = {model: (queue(model), queue(model)) for model in FORMAT_1}
    for model, (ended, _) in jobs.items():
        document = json.dumps(FORMAT_1[model]["result"])
        assert service.transitions.succeed(service.transitions.claim(ended), document)
    failed, detail = queue("mifs"), "For classes, set targetKind=label."
    service.transitions.fail(service.transitions.claim(failed), Problem.of(422, detail))
    service.engine.dispose()
    deployment.start_api("serve")

    with mifs.Client(deployment.url) as client:
        for model, (ended, queued) in jobs.items():
            old, route = FORMAT_1[model]["result"], f"/models/v1/jobs/{ended}"
            result = client.job(ended).result()
            csv = deployment.http.get(f"{route}/result", headers={"Accept": "text/csv"})
            assert holds(result.to_dict(), old)
            assert deployment.http.get(f"{route}/result").json() == result.to_dict()
            assert deployment.job(ended)["Result"] == result.to_dict()
            assert deployment.http.get(f"{route}/report").text == result.to_html()
            assert csv.text == result.to_csv()
            assert client.job(queued).result().parameters.to_dict() == result.parameters.to_dict()
        with pytest.raises(mifs.InputError, match='set target_kind="label"'):
            client.job(failed).result()
    assert deployment.job(failed)["Error"]["detail"] == detail
    printed = deployment.run("jobs", "result", failed, "--url", deployment.url, check=False)
    assert printed.stderr == "Error: For classes, set --target-kind label.\n"
