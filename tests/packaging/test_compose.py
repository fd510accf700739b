"""compose.yaml without a Docker engine: validated, and its commands run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import ROOT
from tests.support.deployment import Deployment
from tests.support.fixtures import need
from tests.support.servers import Postgres, free_port, postgres_programs, until


@pytest.fixture(scope="module")
def services():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            config = [*command, "config", "--format=json"]
            if not subprocess.run([*command, "version"], capture_output=True).returncode:
                return json.loads(subprocess.check_output(config, cwd=ROOT))["services"]
    pytest.skip("docker compose is not installed")


def test_only_the_api_is_published_and_only_on_loopback(services):
    ports = [(name, p["host_ip"]) for name, s in services.items() for p in s.get("ports", [])]

    assert ports == [("api", "127.0.0.1")]


def test_lasting_services_are_checked_and_restarted(services):
    lasting = {name for name, service in services.items() if service["restart"] != "no"}

    assert lasting == {"postgres", "redis", "api", "worker"}
    assert all("healthcheck" in services[name] for name in lasting)


def test_the_commands_run_a_job_and_pass_their_health_checks(services, tmp_path, request):
    need("initdb")
    need("redis-server")
    deployment = Deployment(tmp_path)
    request.addfinalizer(deployment.__exit__)
    folders = [Path(sys.executable).parent, postgres_programs(), os.environ["PATH"]]
    deployment.environment["PATH"] = os.pathsep.join(map(str, folders))
    here = {
        "$$": "$",
        "0.0.0.0": "127.0.0.1",
        "//redis:": "//127.0.0.1:",
        "@postgres:": "@127.0.0.1:",
        "/var/lib/mifs/secrets": str(tmp_path),
    }
    ports = {"8000": deployment.port, "6379": free_port()}

    def start(name, command=None):
        def local(text):
            for old, new in here.items():
                text = text.replace(old, new)
            return re.sub(r"\b(8000|6379|5432)\b", lambda port: str(ports[port[0]]), text)

        variables = {k: local(v) for k, v in services[name].get("environment", {}).items()}
        return deployment.spawn(list(map(local, command or services[name]["command"])), **variables)

    def is_healthy(name):
        kind, *command = services[name]["healthcheck"]["test"]
        return start(name, ["sh", "-c", *command] if kind == "CMD-SHELL" else command).wait() == 0

    passwords = set()
    for _ in range(2):
        assert start("password").wait() == 0
        passwords.add((tmp_path / "database-password").read_text().strip())
    (password,) = passwords
    assert len(password) == 64
    postgres = Postgres(password)
    request.addfinalizer(postgres.remove)
    postgres.new_database("mifs")
    ports["5432"] = postgres.port
    start("redis", [*services["redis"]["command"], "--bind", "127.0.0.1"])
    until(lambda: is_healthy("postgres") and is_healthy("redis"))
    assert start("migrate").wait() == 0
    assert start("key").wait() == start("key").wait() == 0
    (key,) = re.findall(r"^mifs_\w+$", deployment.log, re.MULTILINE)
    assert not is_healthy("worker")
    for name in ("api", "worker", "worker"):
        start(name)
    until(lambda: is_healthy("api") and is_healthy("worker"))

    assert deployment.submit().status_code == 401
    deployment.http.headers["Authorization"] = f"Bearer {key}"
    assert deployment.submit(wait=60).json()["Features"][0]["Feature"] == "momentum"
