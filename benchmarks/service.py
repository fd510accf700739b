"""The service under faults and under load, on throwaway PostgreSQL and Redis servers.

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
from threading import Event

import httpx
import numpy as np
import psutil

import mifs
from benchmarks.measuring import print_table, run_parts
from mifs.jobs.queue import Queue
from mifs.jobs.settings import Settings
from tests.support.data import EXAMPLE, SLOW
from tests.support.deployment import Deployment, family
from tests.support.servers import Postgres, Redis, until

SOAK_JOBS, LEAST_FAULTS, LEASE = 500, 36, 2
BATCH_JOBS, BATCH_PARAMETERS = 24, {"permutations": 60_000, "alpha": 1, "maxFeatures": 5}
POLLERS, POLLING_SECONDS = 200, 20
AT_RISK = """SELECT 1 FROM jobs WHERE status IN ('queued', 'running') AND
    (crashes = 2 OR crashes = 1 AND lease_ends_at < now() + interval '1 s')"""


@contextmanager
def scaled_out(**settings):
    with ExitStack() as stack:
        postgres, redis = Postgres(), Redis()
        stack.callback(postgres.remove)
        stack.callback(redis.stop)
        urls = {"database_url": postgres.new_database(), "broker_url": redis.url}
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        deployment = stack.enter_context(
            Deployment(folder, worker_jobs=1, worker_cores=1, **urls, **settings)
        )
        deployment.run("migrate")
        yield deployment, postgres, redis


class Saboteur:
    """Each public method is a fault. What it kills is started again, as a supervisor would."""

    def __init__(self, deployment, postgres, redis):
        self._deployment, self._postgres, self._redis = deployment, postgres, redis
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
        os.killpg(worker.pid, signal.SIGSTOP)
        time.sleep(2 * LEASE)
        os.killpg(worker.pid, signal.SIGCONT)

    def kill_api(self):
        self._deployment.kill(self._api)
        self._api = self._deployment.start_api()

    def restart_redis(self):
        self._redis.stop()
        time.sleep(1)
        self._redis.start()

    def empty_redis(self):
        self._redis.command("FLUSHALL")

    def restart_postgresql(self):
        self._postgres.stop()
        time.sleep(self._random.uniform(0, 1.5 * LEASE))
        self._postgres.start()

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

    def __call__(self, is_over):
        """Strike about every two seconds, in rounds of all faults in random order."""
        faults, struck = [name for name in vars(Saboteur) if not name.startswith("_")], []
        while not is_over() or len(struck) < LEAST_FAULTS:
            for fault in self._random.sample(faults, len(faults)):
                # A third crash rightly fails a job, so let one with two finish first.
                until(lambda: self._supervise() or not self._deployment.query(AT_RISK), 300)
                getattr(self, fault)()
                struck.append(fault)
                time.sleep(self._random.uniform(1, 2))
        self._supervise()
        return struck


def soak():
    def parameters(number):
        return {"permutations": 12_000, "alpha": 1, "maxFeatures": 5, "seed": number % 20}

    def submit(number):
        time.sleep(0.2)
        headers = {"Idempotency-Key": str(number)}

        def accepted():
            answer = deployment.submit(headers=headers, **parameters(number))
            return answer.status_code == 202 and answer.json()["Id"]

        return until(accepted, ignoring=httpx.TransportError)

    expected = [mifs.select(EXAMPLE, **parameters(number)).to_dict() for number in range(20)]
    with scaled_out(lease_seconds=LEASE) as (deployment, *servers), ThreadPoolExecutor(1) as pool:
        deployment.record_endings()
        saboteur, start = Saboteur(deployment, *servers), time.monotonic()
        submitting = pool.submit(lambda: list(map(submit, range(SOAK_JOBS))))
        struck = saboteur(submitting.done)
        jobs = [deployment.job(job_id, wait=110) for job_id in submitting.result()]
        endings = Counter(job_id for (job_id,) in deployment.query("SELECT * FROM endings"))
        ((stored, crashes),) = deployment.query("SELECT count(*), sum(crashes) FROM jobs")
    faults = {
        "lost": sum(job["Id"] not in endings for job in jobs),
        "stored twice": stored - len(jobs),
        "ended twice": sum(count > 1 for count in endings.values()),
        "other result": sum(job["Result"] != expected[n % 20] for n, job in enumerate(jobs)),
    }
    row = [len(jobs), len(struck), crashes, *faults.values(), f"{time.monotonic() - start:.0f} s"]
    print_table(["jobs", "faults", "crashed attempts", *faults, "time"], [row])
    assert not any(faults.values())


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
    with scaled_out() as (deployment, *_):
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
    with scaled_out() as (deployment, *_):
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

    with scaled_out() as (deployment, *_):
        deployment.start_worker()
        deployment.start_api()
        longest = max(seconds_to_stop() for _ in range(5))
    print(f"\nFrom a cancel to a free worker, the longest of 5: {longest:.2f} s")


if __name__ == "__main__":
    run_parts(soak, scaling, polling, cancelling)
