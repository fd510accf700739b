"""`mifs serve` as a whole."""

import os
import signal
import sqlite3
from contextlib import closing

from tests.support.data import SLOW
from tests.support.deployment import Deployment, family, is_gone
from tests.support.servers import until


def test_ctrl_c_stops_everything_and_the_next_start_resumes_the_job(tmp_path):
    with Deployment(tmp_path) as deployment:
        serve = deployment.start_api("serve")
        job_id = deployment.submit(**SLOW).json()["Id"]
        deployment.when_testing(job_id)
        members = family(serve)

        os.killpg(serve.pid, signal.SIGINT)

        assert serve.wait(30) == 0
        assert len(members) >= 3
        until(lambda: all(map(is_gone, members)), seconds=5)
        assert deployment.query("SELECT status, crashes FROM jobs") == [("queued", 0)]
        assert "Traceback" not in deployment.log
        deployment.start_api("serve")
        deployment.when_testing(job_id, attempt=2)


def test_a_dead_worker_is_replaced_and_none_outlives_its_parent(tmp_path):
    with Deployment(tmp_path) as deployment:
        serve = deployment.start_api("serve")
        assert deployment.submit(wait=60).status_code == 200
        _, worker, *children = family(serve)

        worker.kill()

        until(lambda: all(map(is_gone, children)))
        assert deployment.submit(wait=60).status_code == 200
        members = family(serve)
        serve.kill()
        until(lambda: all(map(is_gone, members)))


def test_a_port_in_use_is_a_plain_error(embedded):
    done = embedded.run("api", "--port", str(embedded.port), check=False)

    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "Choose another --host or --port" in done.stderr


def test_consumed_messages_are_deleted(embedded):
    assert embedded.submit(wait=60).status_code == 200

    with closing(sqlite3.connect(embedded.folder / "data" / "broker.sqlite")) as broker:
        assert broker.execute(
            "SELECT count(*) FROM kombu_message WHERE NOT visible"
        ).fetchone() == (0,)
