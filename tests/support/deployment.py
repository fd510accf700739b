"""The service as real processes."""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import text

from mifs.jobs.database import connect
from mifs.jobs.service import Service
from mifs.jobs.settings import Settings
from tests.support.data import EXAMPLE
from tests.support.servers import free_port, until

MIFS = str(Path(sys.executable).with_name("mifs"))


class Deployment:
    def __init__(self, folder, program=MIFS, **settings):
        self.folder, self.program, self.port = Path(folder), program, free_port()
        self.settings = {"data_dir": self.folder / "data", **settings}
        self.environment = os.environ | {
            f"MIFS_{k.upper()}": str(v) for k, v in self.settings.items()
        }
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self.processes = []

    @classmethod
    def of(cls, settings, folder, **more):
        return cls(folder, **settings.model_dump(exclude_unset=True, exclude_none=True) | more)

    def __enter__(self):
        return self

    def __exit__(self, *_error):
        self.http.close()
        for process in self.processes:
            self.kill(process)
        if "PYTEST_CURRENT_TEST" in os.environ:
            print(self.log[-20_000:])  # pytest shows it if the test failed.

    @property
    def log(self):
        return (self.folder / "log").read_text() if self.processes else ""

    def spawn(self, command, **variables):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                command,
                env=self.environment | variables,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def run(self, *arguments, check=True):
        command = [self.program, *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done

    def start_api(self, command="api", under=()):
        process = self.spawn([*under, self.program, command, "--port", str(self.port)])
        self.wait_for_api()
        return process

    def wait_for_api(self):
        until(lambda: self.http.get("/readyz").is_success, ignoring=httpx.TransportError)

    def start_worker(self, **variables):
        return self.spawn([self.program, "worker"], **variables)

    def kill(self, process):
        """kill -9 of a process and all that it started."""
        for member in family(process):
            with suppress(psutil.NoSuchProcess):
                member.kill()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def freeze(self, process):
        """Stop a process and its children. On SQLite, at a moment when they hold no write lock."""
        with ExitStack() as locks:
            for path in (self.folder / "data").glob("*.sqlite"):
                locks.enter_context(closing(sqlite3.connect(path))).execute("BEGIN IMMEDIATE")
            os.killpg(process.pid, signal.SIGSTOP)
            still = (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)  # A child may just have died.
            until(lambda: all(member.status() in still for member in family(process)))

    def submit(self, content=None, model="mifs", headers=None, **parameters):
        content = EXAMPLE.read_bytes() if content is None else content
        url = f"/models/v1/{model}"
        return self.http.post(url, params=parameters, content=content, headers=headers)

    def job(self, job_id, **parameters):
        return self.http.get(f"/models/v1/jobs/{job_id}", params=parameters).json()

    def when_testing(self, job_id, attempt=1):
        """The job, once that attempt has reached the permutation test."""

        def testing():
            job = self.job(job_id)
            stage = (job.get("Progress") or {}).get("Stage", "")
            return job if job.get("Attempts") == attempt and stage.startswith("Testing") else None

        return until(testing)

    def query(self, sql):
        engine = connect(Settings(**self.settings).database)
        try:
            with engine.begin() as connection:
                result = connection.execute(text(sql) if isinstance(sql, str) else sql)
                return result.all() if result.returns_rows else None
        finally:
            engine.dispose()

    def record_endings(self):
        """From now on, the database itself notes each write that leaves a job ended."""
        self.query("CREATE TABLE endings (job_id TEXT)")
        when = "AFTER UPDATE OF status ON jobs FOR EACH ROW WHEN (NEW.finished_at IS NOT NULL)"
        note = "INSERT INTO endings VALUES (NEW.id);"
        if "database_url" in self.settings:
            body = f"$$ BEGIN {note} RETURN NEW; END $$"
            self.query(f"CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS {body}")
            self.query(f"CREATE TRIGGER note {when} EXECUTE FUNCTION note()")
        else:
            self.query(f"CREATE TRIGGER note {when} BEGIN {note} END")

    def metrics(self):
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return {
            (s.name, *s.labels.values()): s.value for family in families for s in family.samples
        }

    def wait_for_workers(self, count):
        until(lambda: self.metrics()["mifs_workers_live",] == count)

    def stored(self):
        """The number of jobs, of uploads, and of objects in the store."""
        service = Service(Settings(**self.settings))
        try:
            rows = self.query("SELECT (SELECT count(*) FROM jobs), (SELECT count(*) FROM uploads)")
            return (*rows[0], len(service.uploads.store.sizes()))
        finally:
            service.engine.dispose()


def family(process):
    if process.poll() is not None:
        return []
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def is_gone(member):
    try:
        return member.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
