from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

import mifs
from tests.support.data import EXAMPLE, NUMPY, PLAIN, SLOW, brief, example, panel
from tests.support.servers import free_port, until


@pytest.fixture
def client(embedded):
    with mifs.Client(embedded.url) as client:
        yield client


def test_a_file_gives_the_object_that_a_local_run_gives(client):
    parameters = {
        "exclude": ["noise_1", "noise_2"],
        "prune": True,
        "holdout": 0.3,
        "symbol_column": "",
    }

    assert client.submit("mifs", EXAMPLE, **parameters).result() == mifs.select(
        EXAMPLE, **parameters
    )


def test_values_of_numpy_and_pandas_are_taken(client):
    assert client.submit("mifs", EXAMPLE, **NUMPY).result() == mifs.select(EXAMPLE, **PLAIN)


def test_a_frame_arrives_with_its_index_and_its_odd_columns(client):
    table = panel().set_index(["DateTime", "Symbol"]).rename_axis([None, None])
    table[7] = [1, "2", None] * (len(table) // 3) + [3] * (len(table) % 3)

    remote, local = client.submit("mifs", table).result(), mifs.select(table)

    assert (remote.features, remote.candidates) == (local.features, local.candidates)


def test_datasets_listing_progress_and_cancelling(client):
    dataset = client.upload(example())
    job = client.submit("mifs", dataset=dataset, **SLOW)

    def cancel_once_testing(stage, _fraction):
        if stage.startswith("Testing"):
            job.cancel()

    with pytest.raises(mifs.ServiceError, match="cancelled"):
        job.result(progress=cancel_once_testing)
    assert [found.id for found in islice(client.jobs("cancelled"), 1)] == [job.id]
    assert client.datasets()[0].id == dataset
    job.delete()
    client.delete_dataset(dataset)
    with pytest.raises(mifs.InputError, match="no dataset"):
        client.submit("mifs", dataset=dataset)


def test_bad_input_raises_what_a_local_run_raises(client):
    with pytest.raises(mifs.InputError, match="no such column"):
        client.submit("mifs", EXAMPLE, exclude="nothing")
    with pytest.raises(mifs.InputError, match="is constant"):
        client.submit("mifs", example().assign(StrategyNAV=1)).result()


def test_no_server_is_a_plain_error():
    with (
        mifs.Client(f"http://127.0.0.1:{free_port()}", patience=0.5) as client,
        pytest.raises(mifs.ServiceError, match="No answer from"),
    ):
        client.submit("mifs", EXAMPLE)


def test_it_rides_out_a_restart_and_waits_when_told_to(deploy):
    deployment = deploy(max_queued_jobs=1)
    key = deployment.run("keys", "create").stdout
    serve = deployment.start_api("serve")

    with mifs.Client(deployment.url, key) as client, ThreadPoolExecutor() as pool:
        first = client.submit("mifs", EXAMPLE, **brief())
        waiting, second = pool.submit(first.result), pool.submit(client.submit, "mifs", EXAMPLE)
        until(lambda: '"status": 429' in deployment.log and first.status().status == "running")
        deployment.kill(serve)
        deployment.start_api("serve")

        assert len(waiting.result().features) == brief()["maxFeatures"]
        assert second.result().result() == mifs.select(EXAMPLE)
    assert deployment.stored()[0] == 2
    assert deployment.log.count('"status": 429') <= 3


@pytest.mark.parametrize(
    ("url", "key"), [("localhost", None), ("http://localhost:x", None), ("http://localhost", "“k”")]
)
def test_a_mistyped_url_or_key(url, key):
    with pytest.raises(mifs.InputError, match=r"URL|API key"):
        mifs.Client(url, key)
