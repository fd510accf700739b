import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import EXAMPLE
from tests.support.servers import until


@pytest.mark.parametrize("kind", ["embedded", "scaled"])
def test_metrics_follow_the_queue_and_the_workers(deploy, kind):
    deployment = deploy(kind)
    deployment.start_api()
    job_ids = [deployment.submit().json()["Id"] for _ in range(2)]

    waiting = deployment.metrics()
    worker = deployment.start_worker(MIFS_WORKER_JOBS="2")
    assert {deployment.job(job_id, wait=60)["Status"] for job_id in job_ids} == {"succeeded"}
    done = deployment.metrics()

    assert (waiting["mifs_jobs_queued",], waiting["mifs_workers_live",]) == (2, 0)
    assert 0 < waiting["mifs_oldest_wait_seconds",] < done["mifs_job_wait_seconds_gsum",]
    assert (done["mifs_jobs_queued",], done["mifs_workers_live",]) == (0, 1)
    assert done["mifs_jobs_ended", "succeeded"] == done["mifs_job_attempts_bucket", "1"] == 2
    assert done["mifs_job_duration_seconds_gsum",] > 0
    deployment.kill(worker)
    until(lambda: deployment.metrics()["mifs_workers_live",] == 0)


def test_schemathesis_finds_no_fault(deploy):
    deployment = deploy("scaled")
    deployment.start_api("serve")
    job_id = deployment.submit(wait=60).headers["Location"].rpartition("/")[2]
    deployment.http.post("/models/v1/datasets", content=EXAMPLE.read_bytes())
    checks = ",".join(
        f"{part}_conformance" for part in ("status_code", "content_type", "response_schema")
    )
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{deployment.url}/openapi.json", f"--checks=not_a_server_error,{checks}"),
        *("--phases=coverage,fuzzing", "--max-examples=20", "--seed=1", "--no-color"),
    ]
    # These two share their parameters with other models, where each of their limits is tried.
    only_fuzzed = """
        [[operations]]
        include-path-regex = "sweep|walk-forward"
        phases = { coverage = { enabled = false } }
    """

    # First with ids that it makes up, and then with real ones, which reach the answers of 2xx.
    for config, only in [
        (only_fuzzed, []),
        (f'[parameters]\n"path.id" = "{job_id}"', ["--include-method=GET"]),
    ]:
        (deployment.folder / "schemathesis.toml").write_text(config)
        done = subprocess.run(
            [*command, *only], cwd=deployment.folder, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout
