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


def leave_no_place_for_a_cache(environment, monkeypatch):
    """Permissions would not stop root, so a file stands where each folder would have to be."""
    (package,) = environment.glob("lib/*/site-packages/mifs")
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null")
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)


@pytest.mark.parametrize(("source", "is_read_only"), [(wheel, True), (git_url, False)])
def test_serve_runs_a_job(tmp_path, monkeypatch, source, is_read_only):
    need("uv")
    environment, locked = tmp_path / "environment", tmp_path / "locked.txt"
    run("uv", "export", "--frozen", "--no-emit-project", "--no-hashes", "--output-file", locked)
    run("uv", "venv", "--quiet", environment)
    run("uv", "pip", "install", "-q", "-p", environment, "-c", locked, source(tmp_path / "source"))
    shutil.rmtree(tmp_path / "source")
    monkeypatch.setenv("NUMBA_OPT", "0")  # Each kernel is compiled anew, and runs only briefly.
    if is_read_only:
        leave_no_place_for_a_cache(environment, monkeypatch)

    with Deployment(tmp_path, program=environment / "bin" / "mifs") as deployment:
        deployment.start_api("serve")
        result = deployment.submit(wait=110).json()

    assert [pick["Feature"] for pick in result["Features"]] == ["momentum", "spread"]
    assert any(environment.rglob("*.nbi")) != is_read_only
