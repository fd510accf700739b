"""Jobs that keep arriving while processes and servers are killed, frozen and emptied."""

import os
import random
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psutil
from sqlalchemy import select

import mifs
from benchmarks.deploying import DATASETS, STORES, deployed
from benchmarks.measuring import print_table
from mifs.jobs import tables
from mifs.jobs.database import Now
from mifs.jobs.queue import Queue
from mifs.jobs.schema import UNFINISHED
from mifs.jobs.settings import Settings
from tests.support.data import EXAMPLE
from tests.support.deployment import family
from tests.support.servers import until

SOAK_JOBS, LEAST_FAULTS, LEASE = 200, 18, 2  # On each store.
KINDS = 20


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
        """A third crash rightly fails a job, so a job or part with two is left to finish first."""
        self._supervise()
        for row in (tables.jobs.c, tables.parts.c):
            is_near = (row.crashes == 2) | (row.crashes == 1) & (row.lease_ends_at < Now(1))
            if self._deployment.query(
                select(row.status).where(row.status.in_(UNFINISHED), is_near)
            ):
                return True
        return False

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


def order(number):
    """A job's model and parameters. Every fourth is in parts."""
    kind = number % KINDS
    selection = {"permutations": 12_000, "alpha": 1, "maxFeatures": 5, "seed": kind}
    if kind % 4:
        return "mifs", selection
    if kind == 4:
        return "walk-forward", {}
    if kind % 8:
        return "clustered-importance", {"trees": 20, "seed": kind}
    return "sweep", selection | {"alpha": 0.99, "maxFeatures": 3, "vary": "horizon=1,2,3"}


def soak_on(store, job_count, least_faults):
    """Every third job is on one stored dataset, and the others bring their table."""

    def submit(number):
        time.sleep(0.2)
        headers = {"Idempotency-Key": str(number)}
        table = {} if number % 3 else {"content": b"", "dataset": dataset}
        model, parameters = order(number)

        def accepted():
            answer = deployment.submit(model=model, headers=headers, **table, **parameters)
            return answer.status_code == 202 and answer.json()["Id"]

        return until(accepted, ignoring=httpx.TransportError)

    orders = map(order, range(min(KINDS, job_count)))
    expected = [mifs.run(model, EXAMPLE, **given).to_dict() for model, given in orders]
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
        ((stored,),) = deployment.query("SELECT count(*) FROM jobs")
        crashes = deployment.log.count("worker fell silent")  # A part's row goes with its count.
        until(lambda: not deployment.query("SELECT id FROM uploads WHERE kind = 'piece'"))
        deployment.run("backup", deployment.folder / "backup")  # It fails if a table is lost.
    faults = [
        sum(job["Id"] not in endings for job in jobs),
        stored - len(jobs),
        sum(count > 1 for count in endings.values()),
        sum(job["Result"] != expected[n % KINDS] for n, job in enumerate(jobs)),
    ]
    yield store, len(jobs), len(struck), crashes, *faults, f"{seconds:.0f} s"
    assert not any(faults)


def soak(stores=STORES, job_count=SOAK_JOBS, least_faults=LEAST_FAULTS):
    faults = ["lost", "stored twice", "ended twice", "other result"]
    rows = (row for store in stores for row in soak_on(store, job_count, least_faults))
    print_table(["store", "jobs", "faults", "crashed attempts", *faults, "time"], rows)
