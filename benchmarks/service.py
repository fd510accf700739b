"""The service under faults and under load, on throwaway PostgreSQL, Redis and S3 servers.

uv run python -m benchmarks.service [PART ...]
"""

import random
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import repeat
from threading import Event

import numpy as np
import pandas as pd

import mifs
from benchmarks.deploying import DATASETS, STORES, add_worker, deployed, seconds_of
from benchmarks.measuring import (
    best_times,
    milliseconds,
    peak_megabytes,
    planted_table,
    print_table,
    run_parts,
)
from benchmarks.soak import soak
from benchmarks.spreading import print_speed_ups, spreading, sweeping
from tests.support.data import EXAMPLE, SLOW, five_megabytes
from tests.support.deployment import Deployment
from tests.support.servers import until

BATCH_JOBS, BATCH_PARAMETERS = 24, {"permutations": 30_000, "alpha": 1, "maxFeatures": 5}
POLLERS, POLLING_SECONDS = 200, 20
OVERHEAD_ROWS, OVERHEAD_FEATURES = (25_000, 150_000), 100  # 50 and 300 MB of CSV.
UPLOAD_BYTES = 3_000_000_000


def measure_overhead(deployment, client, rows):
    """What the service adds to a run on a DataFrame, in units of `pandas.read_csv`.

    All have one thread: by default, pandas would parse on every core.
    """
    path = deployment.folder / "table.csv"
    planted_table(rows, OVERHEAD_FEATURES).to_csv(path, index=False)
    frame, dataset = pd.read_csv(path), client.upload(path)
    works = [
        pd.option_context("mode.max_threads", 1)(lambda: pd.read_csv(path)),
        lambda: mifs.select(frame, threads=1),
        lambda: client.submit("mifs", path).result(),
        lambda: client.submit("mifs", dataset=dataset).result(),
    ]
    parsing, bare, fresh, stored = times = best_times(works, repeats=3)
    added = (f"{(seconds - bare) / parsing:.2f}×" for seconds in (fresh, stored))
    return f"{path.stat().st_size / 1e6:.0f} MB", *map(milliseconds, times), *added


def overhead(sizes=OVERHEAD_ROWS):
    header = ["CSV", "`read_csv`", "run on a DataFrame", "fresh upload", "stored dataset"]
    with tempfile.TemporaryDirectory() as folder, Deployment(folder, worker_cores=1) as deployment:
        deployment.start_api("serve")
        with mifs.Client(deployment.url) as client:
            rows = (measure_overhead(deployment, client, size) for size in sizes)
            print_table([*header, "added, fresh", "added, stored"], rows)


def measure_upload(store, size):
    block = five_megabytes()
    with deployed(store) as (deployment, _):
        deployment.environment["MIFS_MAX_BYTES"] = str(size)
        api, start = deployment.start_api(), time.perf_counter()
        answer = deployment.http.post(DATASETS, content=repeat(block, size // len(block))).json()
        seconds, peak = time.perf_counter() - start, peak_megabytes(api)
    return store, f"{answer['Size'] / 1e9:.1f} GB", f"{seconds:.0f} s", f"{peak:.0f} MB"


def uploading(stores=STORES, size=UPLOAD_BYTES):
    rows = (measure_upload(store, size) for store in stores)
    print_table(["store", "upload", "time", "the API's peak memory"], rows)


def bare_job(_number):
    mifs.select(EXAMPLE, threads=1, **BATCH_PARAMETERS)


def bare_seconds(processes):
    """The same batch with no service at all, which shows what the machine allows."""
    with ProcessPoolExecutor(processes) as pool:
        list(pool.map(bare_job, range(processes)))
        start = time.perf_counter()
        list(pool.map(bare_job, range(BATCH_JOBS)))
        return time.perf_counter() - start


def scaling():
    def batch_seconds():
        """By the jobs' own times, since frequent polls would take from the workers' cores."""
        for _ in range(BATCH_JOBS):
            deployment.submit(**BATCH_PARAMETERS)
        while True:
            time.sleep(2)
            jobs = deployment.http.get(f"/models/v1/jobs?limit={BATCH_JOBS}").json()["Jobs"]
            if all(job["Status"] == "succeeded" for job in jobs):
                return seconds_of(jobs)

    seconds = []
    with deployed() as (deployment, _):
        deployment.start_api()
        for count in (1, 2):
            add_worker(deployment, count)
            seconds.append(batch_seconds())
    print_speed_ups(seconds, [bare_seconds(1), bare_seconds(2)])


def measure_polling(deployment):
    """Half of the clients poll twice a second, and half hold 5-second long polls."""
    long_job = deployment.submit(**SLOW | {"targetBins": 20}).json()["Id"]
    deployment.when_testing(long_job)
    path, table, stop = f"/models/v1/jobs/{long_job}", EXAMPLE.read_bytes(), Event()
    kinds = {
        "poll": ("GET", path, None, 0.5),
        "long poll, past its 5 s": ("GET", f"{path}?wait=5", None, 0),
        "submission": ("POST", "/models/v1/mifs", table, 0.2),
    }
    seconds, errors = defaultdict(list), Counter()

    def client(kind):
        method, url, body, pause = kinds[kind]
        connection = HTTPConnection("127.0.0.1", deployment.port, timeout=30)
        time.sleep(random.random() * (pause or 5))
        while not stop.wait(pause):
            start = time.perf_counter()
            connection.request(method, url, body)
            answer = connection.getresponse()
            answer.read()
            errors[kind] += answer.status not in (200, 202)
            seconds[kind].append(time.perf_counter() - start - (0 if pause else 5))

    poll, long_poll, submission = kinds
    with ThreadPoolExecutor(POLLERS + 1) as pool:
        clients = pool.map(client, [poll, long_poll] * (POLLERS // 2) + [submission])
        time.sleep(POLLING_SECONDS)
        stop.set()
        list(clients)
    assert deployment.job(long_job)["Status"] == "running"
    for kind in kinds:
        percentiles = (f"{ms:.0f} ms" for ms in 1000 * np.percentile(seconds[kind], [50, 99]))
        yield kind, len(seconds[kind]), errors[kind], *percentiles


def polling():
    header = ["requests", "errors", "median", "99th percentile"]
    with deployed() as (deployment, _):
        deployment.start_worker()
        deployment.start_worker()
        deployment.start_api()
        print_table(["PostgreSQL and Redis", *header], measure_polling(deployment))
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        deployment.start_api("serve")
        print_table(["embedded", *header], measure_polling(deployment))


def cancelling():
    def seconds_to_stop():
        job_id = deployment.submit(**SLOW).json()["Id"]
        deployment.when_testing(job_id)
        start, ended = time.perf_counter(), deployment.log.count("superseded")
        deployment.http.post(f"/models/v1/jobs/{job_id}/cancel")
        until(lambda: deployment.log.count("superseded") > ended)
        return time.perf_counter() - start

    with deployed() as (deployment, _):
        deployment.start_worker()
        deployment.start_api()
        longest = max(seconds_to_stop() for _ in range(5))
    print(f"\nFrom a cancel to a free worker, the longest of 5: {longest:.2f} s")


if __name__ == "__main__":
    run_parts(soak, overhead, uploading, scaling, spreading, sweeping, polling, cancelling)
