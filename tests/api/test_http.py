"""Submitting and polling, against real processes."""

import gzip
import json
import subprocess

import jsonschema
import pytest
from openapi_spec_validator import validate

import mifs
from tests.support.data import EXAMPLE, brief, example, panel
from tests.support.servers import until

CSV = EXAMPLE.read_text()
SEVEN_ROWS = """DateTime,Symbol,StrategyNAV,a,b,c
2024-03-01,X,100,0.5,1,7.1
2024-03-04,X,99,0.4,9,7.1
2024-03-05,X,97,0.3,8,6.9
2024-03-06,X,98,0.3,2,7.2
2024-03-07,X,99,0.3,3,7.3
2024-03-08,X,96,0.3,4,7.4
2024-03-11,X,99,0.3,5,7.5
"""


def test_submit_poll_and_fetch(server):
    accepted = server.submit(featureGrouping="Bins", featureBinsOrTails=2, TARGETBINS=3)

    assert (accepted.status_code, accepted.headers["Retry-After"]) == (202, "1")
    location = accepted.headers["Location"]
    until(lambda: server.http.get(location).json()["Status"] == "succeeded")
    job = server.http.get(location).json()
    assert job["Result"] == server.http.get(job["Links"]["Result"]).json()
    assert job["Result"] == mifs.select(EXAMPLE).to_dict()
    assert list(job["Result"]["Features"][0])[:4] == ["Feature", "Score", "CramersV", "MCpValue"]
    assert job["Attempts"] == 1
    assert job["CreatedAt"].endswith("Z")


def test_http_python_and_the_command_line_agree_in_any_order(server, tmp_path):
    table, path = panel(), tmp_path / "mixed.csv"
    table.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(path, index=False)

    over_http = server.submit(table.to_csv(index=False), wait=60, horizon=2, seed=5).json()
    printed = json.loads(server.run("run", path, "--json", "--horizon=2", "--seed=5").stdout)
    in_python = mifs.select(table, horizon=2, seed=5).to_dict()

    assert over_http["Features"][0]["Feature"] == "signal"
    for part in ("Features", "Stop", "Candidates", "Parameters"):
        assert over_http[part] == printed[part] == in_python[part]


def test_a_table_of_several_chunks_arrives_whole(server):
    table = panel(symbols=4, dates=20_000)
    content = table.to_csv(index=False)
    assert len(content) > 5 << 20

    result = server.submit(content, wait=60, maxFeatures=1).json()

    assert result["Data"]["RowsRead"] == len(table)


def test_a_poller_sees_progress_and_no_result_until_the_end(server):
    job_id = server.submit(**brief()).json()["Id"]

    progress = server.when_testing(job_id)["Progress"]
    assert 0 <= progress["Fraction"] <= 1
    until(lambda: server.job(job_id)["Progress"]["SecondsLeft"] is not None)
    assert server.http.get(f"/models/v1/jobs/{job_id}/result").status_code == 409
    assert server.job(job_id, wait=0.01)["Status"] == "running"
    assert server.job(job_id, wait=100)["Status"] == "succeeded"


def test_seven_rows_give_an_answer(embedded):
    result = embedded.submit(SEVEN_ROWS, headers={"Prefer": "wait=60"}).json()

    assert [pick["Significant"] for pick in result["Features"]] == [False]


@pytest.mark.parametrize(
    "body",
    [
        {"json": CSV},
        {"json": {"CsvContent": CSV}},
        {"content": gzip.compress(CSV.encode()), "headers": {"Content-Encoding": "gzip"}},
        {"content": example().to_parquet()},
        {"content": iter([CSV[:5000].encode(), CSV[5000:].encode()])},
        {"files": {"table": ("strategy.csv", CSV)}, "data": {"seed": "0"}},
    ],
    ids=["string", "CsvContent", "gzip", "parquet", "chunked", "multipart"],
)
def test_each_kind_of_body_gives_the_same_features(embedded, body):
    result = embedded.http.post("/models/v1/mifs?wait=60", **body).json()

    assert result["Features"] == mifs.select(EXAMPLE).to_dict()["Features"]


def test_curl_works_with_data_binary_and_is_told_so_without(embedded):
    def curl(option):
        command = ["curl", "-s", option, f"@{EXAMPLE}", f"{embedded.url}/models/v1/mifs?wait=60"]
        return json.loads(subprocess.check_output(command))

    assert curl("--data-binary")["Features"][0]["Feature"] == "momentum"
    assert "--data-binary" in curl("-d")["detail"]


def test_the_result_as_csv_holds_no_formula(embedded):
    content = CSV.replace("momentum,", "=1+1,", 1)

    answer = embedded.submit(content, headers={"Accept": "text/csv"}, wait=60)

    assert [line.split(",")[0] for line in answer.text.split()] == ["Feature", "'=1+1", "spread"]


@pytest.mark.parametrize(
    ("content", "parameters", "status", "detail"),
    [
        (CSV, {"targetBin": 3}, 400, "Did you mean targetBins?"),
        (CSV, {"targetBins": "three"}, 400, "targetBins is 'three'"),
        (CSV, {"targetBins": [2, 3]}, 400, "Give it once"),
        (CSV, {"wait": -1}, 400, "wait is '-1'"),
        (CSV, {"exclude": ["spread", "nothing"]}, 422, "exclude names 'nothing'"),
        (CSV.replace("StrategyNAV", "Close"), {}, 422, "target=Close and targetKind=nav"),
        ("\n".join(CSV.split()[:3]), {}, 422, "Too few rows"),
        ("", {}, 422, "The table is empty"),
        ('{"Table": 1}', {}, 422, "CsvContent"),
        (CSV, {"model": "nothing"}, 404, "The models are: mifs"),
    ],
    ids=range(10),
)
def test_a_bad_submission_is_refused_and_nothing_is_stored(
    server, content, parameters, status, detail
):
    before = server.stored()

    answer = server.submit(content, **parameters)

    assert answer.status_code == answer.json()["status"] == status
    assert answer.headers["Content-Type"] == "application/problem+json"
    assert detail in answer.json()["detail"]
    assert server.stored() == before


def test_what_only_the_whole_table_shows_fails_the_job_in_pythons_words(server):
    flat = example().assign(StrategyNAV=100)
    with pytest.raises(mifs.InputError, match="is constant") as raised:
        mifs.select(flat)

    answer = server.submit(flat.to_csv(index=False), wait=60)

    assert (answer.status_code, answer.json()["detail"]) == (422, str(raised.value))
    job = server.http.get(answer.headers["Location"]).json()
    assert (job["Status"], job["Error"], job["Result"]) == ("failed", answer.json(), None)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", f"/models/v1/jobs/{'0' * 32}", 404),
        ("GET", "/models/v1/jobs/%00/result", 404),
        ("PUT", "/healthz", 405),
    ],
)
def test_other_errors_are_problem_documents_too(server, method, path, status):
    assert server.http.request(method, path).json()["status"] == status


@pytest.mark.parametrize(
    "headers", [{"Host": "elsewhere.test"}, {"Origin": "http://elsewhere.test"}]
)
def test_a_page_of_another_site_cannot_use_the_api(embedded, headers):
    assert embedded.submit(headers=headers).status_code == 403


def test_the_openapi_document_is_valid_and_describes_real_answers(embedded):
    document = embedded.http.get("/openapi.json").json()
    validate(document)
    job = embedded.job(embedded.submit().json()["Id"], wait=60)

    for name, answer in [("JobDocument", job), ("SelectionResult", job["Result"])]:
        jsonschema.validate(answer, document | {"$ref": f"#/components/schemas/{name}"})
    listed = {p["name"] for p in document["paths"]["/models/v1/mifs"]["post"]["parameters"]}
    assert listed >= {*job["Result"]["Parameters"], "wait"}
