"""Keys and owners."""

import json
import re

import pytest

from mifs.jobs.service import Service
from mifs.jobs.settings import Settings
from mifs_api.app import create_app
from tests.support.data import EXAMPLE

PUBLIC = {"/healthz", "/readyz", "/openapi.json", "/docs"}


def bearer(deployment, owner):
    return {
        "Authorization": "Bearer "
        + deployment.run("keys", "create", "--owner", owner).stdout.strip()
    }


def routes(folder, job_id, dataset_id):
    """Every method of every route that the application has."""
    values = {"id:job_id": job_id, "id:dataset_id": dataset_id, "name": "mifs"}
    for rule in create_app(Service(Settings(data_dir=folder))).url_map.iter_rules():
        if rule.rule not in {*PUBLIC, "/sign-in"} and rule.endpoint != "pages.docs_asset":
            path = re.sub("<(.+?)>", lambda part: values[part[1]], rule.rule)
            yield from ((method, path) for method in rule.methods - {"HEAD", "OPTIONS"})


@pytest.mark.parametrize("kind", ["embedded", "scaled"])
def test_each_owner_sees_only_their_own(deploy, kind):
    deployment = deploy(kind, log_level="debug")
    deployment.start_api("serve")
    http = deployment.http
    job_id = deployment.submit(headers={"Idempotency-Key": "k"}).json()["Id"]
    dataset_id = http.post("/models/v1/datasets", content=EXAMPLE.read_bytes()).json()["Id"]
    first, other = bearer(deployment, "first"), bearer(deployment, "other")

    for method, path in routes(deployment.folder, job_id, dataset_id):
        for wrong in ({}, {"Authorization": "Bearer mifs_wrong"}):
            refused = http.request(method, path, headers=wrong)
            assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer"), (
                path
            )
        seen = http.request(method, path, headers=other)
        if job_id in path or dataset_id in path:
            assert seen.status_code == 404, path
        else:
            assert seen.status_code not in (401, 500), path
            assert not re.search(f"{job_id}|{dataset_id}", seen.text), path
    assert deployment.submit(b"", headers=other, dataset=dataset_id).status_code == 404
    assert deployment.submit(headers=other | {"Idempotency-Key": "k"}).json()["Id"] != job_id
    assert all(http.get(path).is_success for path in PUBLIC)

    # The first owner has what was made without a key, and keeps it with a new key.
    replacement = bearer(deployment, "first")
    key_ids = re.findall(r"^([0-9a-f]{8}) ", deployment.run("keys", "list").stdout, re.MULTILINE)
    deployment.run("keys", "revoke", key_ids[0])
    location = f"/models/v1/jobs/{job_id}?wait=60"
    assert http.get(location, headers=first).status_code == 401
    assert http.get(location, headers=replacement).json()["Status"] == "succeeded"
    assert http.get(location, headers=replacement | {"Host": "mifs.example"}).status_code == 200

    for key_id in key_ids[1:]:
        deployment.run("keys", "revoke", key_id)
    assert (
        http.get(location).status_code == http.get(location, headers=replacement).status_code == 401
    )

    secret = first["Authorization"][-64:]
    assert secret not in str(deployment.query("SELECT * FROM api_keys"))
    assert not re.search(f"{secret}|momentum|STRAT1", deployment.log)


@pytest.mark.parametrize("command", ["api", "serve"])
def test_without_keys_no_other_address_is_served(deploy, command):
    deployment = deploy()

    done = deployment.run(command, "--host", "0.0.0.0", "--port", str(deployment.port), check=False)

    assert done.returncode == 1
    assert "mifs keys create" in done.stderr


def test_the_log_ties_a_request_to_its_job(embedded):
    answer = embedded.submit(headers={"X-Request-Id": "mine-1"}, wait=60)

    job_id = answer.headers["Location"].rpartition("/")[2]
    events = [json.loads(line) for line in embedded.log.splitlines() if job_id in line]
    assert answer.headers["X-Request-Id"] == "mine-1"
    assert {(e["event"], e.get("request_id"), e.get("status")) for e in events} >= {
        ("Attempt 1 started", None, None),
        ("Request", "mine-1", 200),
    }
