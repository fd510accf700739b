"""Cancelling, deleting, listing, idempotency, datasets and caps, against real processes."""

from uuid import uuid4

import pytest

from tests.support.data import EXAMPLE, SLOW
from tests.support.servers import until

JOBS, DATASETS = "/models/v1/jobs", "/models/v1/datasets"


@pytest.mark.parametrize("how", ["cancel", "delete"])
def test_ending_a_running_job_frees_its_worker(server, how):
    running = [server.submit(**SLOW).json()["Id"] for _ in range(2)]
    server.when_testing(running[0])
    waiting = server.submit().json()["Id"]

    for job_id in running:
        if how == "cancel":
            assert server.http.post(f"{JOBS}/{job_id}/cancel").json()["Status"] == "cancelled"
        else:
            assert server.http.delete(f"{JOBS}/{job_id}").status_code == 204

    assert server.job(waiting, wait=20)["Status"] == "succeeded"
    assert server.http.get(f"{JOBS}/{running[0]}/result").status_code == (
        409 if how == "cancel" else 404
    )
    assert server.http.post(f"{JOBS}/{waiting}/cancel").status_code == 409


def test_quick_jobs_pass_a_long_one(scaled):
    long = scaled.submit(**SLOW).json()["Id"]
    scaled.when_testing(long)

    quick = [scaled.submit().json()["Id"] for _ in range(6)]

    assert {scaled.job(job_id, wait=60)["Status"] for job_id in quick} == {"succeeded"}
    assert scaled.job(long)["Status"] == "running"
    scaled.http.delete(f"{JOBS}/{long}")


def test_deleting_a_job_leaves_nothing(server):
    before = server.stored()

    server.http.delete(server.submit(wait=60).headers["Location"])

    assert server.stored() == before


def test_listing_is_newest_first_and_paged(server):
    made = [server.submit(wait=60).headers["Location"] for _ in range(3)]
    failed = server.submit(horizon=999, wait=60).headers["Location"]

    first = server.http.get(JOBS, params={"limit": 2, "status": "Succeeded"}).json()
    second = server.http.get(first["Next"]).json()

    assert [job["Links"]["Self"] for job in [*first["Jobs"], second["Jobs"][0]]] == made[::-1]
    everything = server.http.get(JOBS, params={"limit": 500}).json()
    assert (everything["Jobs"][0]["Links"]["Self"], everything["Next"]) == (failed, None)


def test_an_idempotency_key_names_one_request(server):
    key = {"Idempotency-Key": uuid4().hex}
    first = server.submit(headers=key, seed=1).json()["Id"]
    stored = server.stored()

    again = server.submit(headers=key, SEED="1", wait=60)

    assert (again.status_code, again.headers["Location"]) == (200, f"{JOBS}/{first}")
    assert server.submit(headers=key, seed=2).status_code == 422
    assert (
        server.submit(
            EXAMPLE.read_text().replace("0.346", "0.347"), headers=key, seed=1
        ).status_code
        == 422
    )
    assert server.stored() == stored


def test_a_dataset_serves_many_jobs_and_outlives_them(server):
    created = server.http.post(DATASETS, content=EXAMPLE.read_bytes())
    dataset, location = created.json(), created.headers["Location"]
    assert (created.status_code, dataset["Size"]) == (201, EXAMPLE.stat().st_size)
    assert (
        server.http.get(DATASETS).json()["Datasets"][0]
        == server.http.get(location).json()
        == dataset
    )

    done = server.submit(b"", dataset=dataset["Id"], wait=60)
    slow = server.submit(b"", dataset=dataset["Id"], **SLOW)

    assert done.json() == server.submit(wait=60).json()
    assert server.submit(dataset=dataset["Id"]).status_code == 400
    assert server.submit(b"", dataset=dataset["Id"], exclude="nothing").status_code == 422
    assert server.http.delete(location).status_code == 409
    server.http.delete(slow.headers["Location"])
    assert server.http.delete(location).status_code == 204
    assert server.submit(b"", dataset=dataset["Id"]).status_code == 404
    assert server.http.get(done.headers["Location"]).json()["Result"] == done.json()


def test_caps_on_unfinished_jobs_and_stored_bytes(deploy):
    deployment = deploy(max_queued_jobs=2, max_stored_bytes=3 * EXAMPLE.stat().st_size)
    deployment.start_api()

    def is_refused(variable):
        before, answer = deployment.stored(), deployment.submit()
        facts = (answer.status_code, answer.headers.get("Retry-After"), deployment.stored())
        return facts == (429, "10", before) and variable in answer.text

    first, second = (deployment.submit().headers["Location"] for _ in range(2))
    assert is_refused("MIFS_MAX_QUEUED_JOBS")
    deployment.http.post(f"{first}/cancel")
    deployment.http.post(f"{second}/cancel")
    assert deployment.submit().status_code == 202
    assert is_refused("MIFS_MAX_STORED_BYTES")
    deployment.http.delete(first)
    assert deployment.submit().status_code == 202


def test_a_job_has_a_time_limit_and_its_upload_expires(deploy):
    deployment = deploy(job_seconds=1, upload_days=1e-5)
    deployment.start_api("serve")

    answer = deployment.submit(wait=60, **SLOW)

    assert "MIFS_JOB_SECONDS" in answer.json()["detail"]
    until(lambda: deployment.stored() == (1, 0, 0))
