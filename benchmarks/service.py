"""The service under faults and under load, on throwaway PostgreSQL, Redis and S3 servers.

uv run python -m benchmarks.service [PART ...]
"""

import os
import random
import signal
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from http.client import HTTPConnection
from itertools import repeat
from threading import Event

import httpx
import numpy as np
import pandas as pd
import psutil
from sqlalchemy import select

import mifs
from benchmarks.measuring import (
    best_times,
    milliseconds,
    peak_megabytes,
    planted_table,
    print_table,
    run_parts,
)
from mifs.jobs import tables
from mifs.jobs.database import Now
from mifs.jobs.queue import Queue
from mifs.jobs.schema import UNFINISHED
from mifs.jobs.settings import Settings
from tests.support.data import EXAMPLE, SLOW, five_megabytes
from tests.support.deployment import Deployment, family
from tests.support.servers import S3, Postgres, Redis, until

SOAK_JOBS, LEAST_FAULTS, LEASE = 200, 18, 2  # On each store.
BATCH_JOBS, BATCH_PARAMETERS = 24, {"permutations": 30_000, "alpha": 1, "maxFeatures": 5}
POLLERS, POLLING_SECONDS = 200, 20
OVERHEAD_ROWS, OVERHEAD_FEATURES = (25_000, 150_000), 100  # 50 and 300 MB of CSV.
UPLOAD_BYTES = 3_000_000_000
STORES = ("folder", "chunks", "s3")
DATASETS = "/models/v1/datasets"


@contextmanager
def deployed(store="chunks", **settings):
    """A folder goes with SQLite, and the other stores with PostgreSQL and Redis."""
    with ExitStack() as stack:
        servers = {}
        if store != "folder":
            postgres, redis = Postgres(fsync="on"), Redis()
            stack.callback(postgres.remove)
            stack.callback(redis.stop)
            settings |= {"database_url": postgres.new_database(), "broker_url": redis.url}
            servers |= {"postgres": postgres, "redis": redis}
        if store == "s3":
            servers["s3"] = s3 = S3()
            stack.callback(s3.stop)
            settings["storage_url"] = s3.new_bucket()
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        deployment = stack.enter_context(
            Deployment(folder, worker_jobs=1, worker_cores=1, **settings)
        )
        deployment.run("migrate")
        yield deployment, servers


class Saboteur:
    """Each public method is a fault. What it kills is started again, as a supervisor would."""

    def __init__(self, deployment, servers):
        self._deployment, self._servers = deployment, servers
        self._workers = [deployment.start_worker() for _ in range(2)]
        self._api = deployment.start_api()
        self._random = random.Random(0)

    def kill_worker(self):
        self._deployment.kill(self._worker())

    def kill_child(self):
        with suppress(psutil.NoSuchProcess):
            for child in family(self._worker())[1:]:
                child.kill()

    def terminate_worker(self):
        self._worker().terminate()

    def freeze_worker(self):
        worker = self._worker()
        self._deployment.freeze(worker)
        time.sleep(2 * LEASE)
        os.killpg(worker.pid, signal.SIGCONT)

    def kill_api(self):
        self._deployment.kill(self._api)
        self._api = self._deployment.start_api()

    def restart_redis(self):
        self._servers["redis"].stop()
        time.sleep(1)
        self._servers["redis"].start()

    def empty_redis(self):
        self._servers["redis"].command("FLUSHALL")

    def restart_postgres(self):
        self._servers["postgres"].stop()
        time.sleep(self._random.uniform(0, 1.5 * LEASE))
        self._servers["postgres"].start()

    def freeze_s3(self):
        self._servers["s3"].process.send_signal(signal.SIGSTOP)
        time.sleep(2 * LEASE)
        self._servers["s3"].process.send_signal(signal.SIGCONT)

    def repeat_messages(self):
        queue = Queue(Settings(**self._deployment.settings))
        for (job_id,) in self._deployment.query(
            "SELECT id FROM jobs ORDER BY number DESC LIMIT 30"
        ):
            queue.publish(job_id)

    def _worker(self):
        self._supervise()
        return self._random.choice(self._workers)

    def _supervise(self):
        start = self._deployment.start_worker
        self._workers = [worker if worker.poll() is None else start() for worker in self._workers]

    def _is_a_job_at_risk(self):
        """A third crash rightly fails a job, so one with two is left to finish first."""
        self._supervise()
        job = tables.jobs.c
        is_near = (job.crashes == 2) | (job.crashes == 1) & (job.lease_ends_at < Now(1))
        return self._deployment.query(select(job.id).where(job.status.in_(UNFINISHED), is_near))

    def __call__(self, is_over, least_faults):
        """Strike about every two seconds, in rounds of all faults in random order."""
        absent = tuple({"postgres", "redis", "s3"} - self._servers.keys())
        faults = [name for name in vars(Saboteur) if name[0] != "_" and not name.endswith(absent)]
        struck = []
        while not is_over() or len(struck) < least_faults:
            for fault in self._random.sample(faults, len(faults)):
                until(lambda: not self._is_a_job_at_risk(), 300)
                getattr(self, fault)()
                struck.append(fault)
                time.sleep(self._random.uniform(1, 2))
        self._supervise()
        return struck


def soak_on(store, job_count, least_faults):
    """Every third job is on one stored dataset, and the others bring their table."""

    def parameters(number):
        return {"permutations": 12_000, "alpha": 1, "maxFeatures": 5, "seed": number % 20}

    def submit(number):
        time.sleep(0.2)
        headers = {"Idempotency-Key": str(number)}
        table = {} if number % 3 else {"content": b"", "dataset": dataset}

        def accepted():
            answer = deployment.submit(headers=headers, **table, **parameters(number))
            return answer.status_code == 202 and answer.json()["Id"]

        return until(accepted, ignoring=httpx.TransportError)

    expected = [mifs.select(EXAMPLE, **parameters(number)).to_dict() for number in range(20)]
    with deployed(store, lease_seconds=LEASE) as (deployment, servers):
        deployment.record_endings()
        saboteur, start = Saboteur(deployment, servers), time.monotonic()
        dataset = deployment.http.post(DATASETS, content=EXAMPLE.read_bytes()).json()["Id"]
        with ThreadPoolExecutor(1) as pool:
            submitting = pool.submit(lambda: list(map(submit, range(job_count))))
            struck = saboteur(submitting.done, least_faults)
        jobs = [deployment.job(job_id, wait=110) for job_id in submitting.result()]
        seconds = time.monotonic() - start
        endings = Counter(job_id for (job_id,) in deployment.query("SELECT * FROM endings"))
        ((stored, crashes),) = deployment.query("SELECT count(*), sum(crashes) FROM jobs")
        deployment.run("backup", deployment.folder / "backup")  # It fails if a table is lost.
    faults = [
        sum(job["Id"] not in endings for job in jobs),
        stored - len(jobs),
        sum(count > 1 for count in endings.values()),
        sum(job["Result"] != expected[n % 20] for n, job in enumerate(jobs)),
    ]
    yield store, len(jobs), len(struck), crashes, *faults, f"{seconds:.0f} s"
    assert not any(faults)


def soak(stores=STORES, job_count=SOAK_JOBS, least_faults=LEAST_FAULTS):
    faults = ["lost", "stored twice", "ended twice", "other result"]
    rows = (row for store in stores for row in soak_on(store, job_count, least_faults))
    print_table(["store", "jobs", "faults", "crashed attempts", *faults, "time"], rows)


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
                end = max(datetime.fromisoformat(job["FinishedAt"]) for job in jobs)
                return (end - datetime.fromisoformat(jobs[-1]["CreatedAt"])).total_seconds()

    seconds = []
    with deployed() as (deployment, _):
        deployment.start_api()
        for count in (1, 2):
            own = tempfile.mkdtemp(dir=deployment.folder)
            deployment.start_worker(MIFS_DATA_DIR=own, TMPDIR=own, NUMBA_CACHE_DIR=own)
            deployment.wait_for_workers(count)
            seconds.append(batch_seconds())
    times = {"workers": seconds, "bare processes": [bare_seconds(1), bare_seconds(2)]}
    rows = ([name, f"{a:.1f} s", f"{b:.1f} s", f"{a / b:.2f}×"] for name, (a, b) in times.items())
    print_table(["", "one", "two", "speed-up"], rows)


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
    run_parts(soak, overhead, uploading, scaling, polling, cancelling)
