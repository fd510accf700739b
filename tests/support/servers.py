"""Throwaway PostgreSQL, Redis and S3 servers on free loopback ports."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from uuid import uuid4

import httpx
import psycopg
import redis


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def until(condition, seconds=60, ignoring=()):
    """Poll until the condition gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if outcome := condition():
                return outcome
        except ignoring:
            pass
        assert time.monotonic() < deadline, f"Still not so after {seconds} s"
        time.sleep(0.03)


def postgres_programs():
    """The folder that holds initdb, or None. Debian keeps it off the PATH."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), shutil.which("initdb")]
    return Path(found[0]).parent if found[0] else None


class Postgres:
    def __init__(self, password="secret", fsync="off"):
        """Only a benchmark needs to wait for the disk: a test kills processes, not the machine."""
        self.port, self.password, self._fsync = free_port(), password, fsync
        self._user = "postgres" if os.geteuid() == 0 else None  # initdb refuses root.
        self._folder = Path(tempfile.mkdtemp(prefix="mifs-postgres-"))
        (self._folder / "password").write_text(password)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "--username=mifs", "--pwfile=password", "-A", "scram-sha-256", "-N")
        self.start()

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync={self._fsync}"
        self._run("pg_ctl", "start", "--wait", "--log=log", "-o", options)

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "stop", "--wait", f"--mode={mode}")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def url(self, database):
        return f"postgresql://mifs:{self.password}@127.0.0.1:{self.port}/{database}"

    def new_database(self, name=None):
        """Without a name it is a schema, which has a tenth of a database's files."""
        schema = f"test_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}" if name else f"CREATE SCHEMA {schema}")
        return self.url(name or f"postgres?options=-csearch_path%3D{schema}")

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, "--pgdata=data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL
        )


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        until(lambda: self.command("PING"), ignoring=redis.ConnectionError)

    def stop(self):
        self.process.kill()
        self.process.wait()

    def command(self, *words):
        with redis.Redis(port=self.port, host="127.0.0.1", retry=None) as client:
            return client.execute_command(*words)


class S3:
    """moto's server. From its start on, this process and its children know no other S3."""

    def __init__(self):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(self.port)]
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen(command, stdout=quiet, stderr=quiet)
        for name in [name for name in os.environ if name.startswith("AWS_")]:
            del os.environ[name]
        os.environ.update(
            AWS_ENDPOINT_URL=self.url,
            AWS_ACCESS_KEY_ID="test",
            AWS_SECRET_ACCESS_KEY="test",
            AWS_REGION="us-east-1",
        )
        self.http = httpx.Client(base_url=self.url, trust_env=False)
        until(lambda: self.http.get("/"), ignoring=httpx.TransportError)

    def stop(self):
        self.http.close()
        self.process.kill()
        self.process.wait()

    def new_bucket(self):
        name = f"test-{uuid4().hex}"
        self.http.put(f"/{name}").raise_for_status()
        return f"s3://{name}/mifs"
