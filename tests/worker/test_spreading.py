"""Jobs in parts, on real workers."""

import json

import pytest

import mifs
from tests.support.data import EXAMPLE
from tests.support.servers import until

SWEEP = {"vary": "horizon=1,2,3,4,5,6", "permutations": 10_000, "alpha": 0.99, "maxFeatures": 3}


def logged(deployment, job_id, event):
    """The lines about the job's parts that end with this word."""
    lines = [json.loads(line) for line in deployment.log.split("\n")[:-1] if job_id in line]
    return [line for line in lines if "part" in line and line["event"].endswith(event)]


@pytest.mark.parametrize(
    ("model", "parameters"),
    [("sweep", {}), ("clustered-importance", {"trees": 10}), ("walk-forward", {"refitEvery": 250})],
)
def test_the_result_is_that_of_a_local_run(server, model, parameters):
    answer = server.submit(model=model, wait=60, **parameters)

    local = mifs.run(model, EXAMPLE, **parameters)
    assert answer.json() == local.to_dict()
    for name in local.file_names:
        served = server.http.get(f"{answer.headers['Location']}/files/{name}")
        assert served.content == b"".join(local.file(name).blocks())


def test_a_cancel_stops_the_parts_on_all_workers(scaled):
    job_id = scaled.submit(model="clustered-importance", trees=5000).json()["Id"]
    until(lambda: len(logged(scaled, job_id, "started")) == 2)
    assert scaled.job(job_id)["Progress"]["Stage"] == "Folds"

    scaled.http.post(f"/models/v1/jobs/{job_id}/cancel")

    until(lambda: len(logged(scaled, job_id, "ended")) == 2)
    assert {line["ending"] for line in logged(scaled, job_id, "ended")} == {"superseded"}
    assert len(logged(scaled, job_id, "started")) == 2


def test_a_killed_worker_repeats_only_its_part_even_if_the_broker_is_emptied(deploy, redis):
    deployment = deploy("scaled")
    worker = deployment.start_worker()
    deployment.start_api()
    job_id = deployment.submit(model="sweep", **SWEEP).json()["Id"]
    until(lambda: len(logged(deployment, job_id, "started")) > 2)

    deployment.kill(worker)
    redis.command("FLUSHALL")
    finished = deployment.query("SELECT number FROM parts WHERE status = 'succeeded'")
    before = len(logged(deployment, job_id, "started"))
    deployment.start_worker()

    job = deployment.job(job_id, wait=90)
    assert job["Result"] == mifs.run("sweep", EXAMPLE, **SWEEP).to_dict()
    since = sorted(line["part"] for line in logged(deployment, job_id, "started")[before:])
    assert since == list(range(len(finished), 7))  # The last one combines.
    assert len(finished) >= 2
    assert job["Attempts"] == 1
