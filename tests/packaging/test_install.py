"""MIFS installed away from its checkout."""

import shutil
import subprocess

import pytest

from tests.support.data import ROOT
from tests.support.deployment import Deployment
from tests.support.fixtures import need


def run(*command, cwd=ROOT):
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def wheel(folder):
    run("uv", "build", "--quiet", "--out-dir", folder)  # By way of the source distribution.
    return next(folder.glob("*.whl"))


def git_url(folder):
    need("git")
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__"))
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-m.", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_serve_runs_a_job(tmp_path, source):
    need("uv")
    environment, locked = tmp_path / "environment", tmp_path / "locked.txt"
    run("uv", "export", "--frozen", "--no-emit-project", "--no-hashes", "--output-file", locked)
    run("uv", "venv", "--quiet", environment)
    run("uv", "pip", "install", "-q", "-p", environment, "-c", locked, source(tmp_path / "source"))
    shutil.rmtree(tmp_path / "source")

    with Deployment(tmp_path, program=environment / "bin" / "mifs") as deployment:
        deployment.start_api("serve")
        result = deployment.submit(wait=110).json()

    assert [pick["Feature"] for pick in result["Features"]] == ["momentum", "spread"]
