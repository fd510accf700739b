"""MIFS installed away from its checkout."""

import shutil
import subprocess

import pytest

from tests.support.data import ROOT
from tests.support.deployment import Deployment
from tests.support.fixtures import need


@pytest.fixture
def _compiled():
    """These tests do not need the checkout's kernels."""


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


def install(source, environment, *options):
    run("uv", "venv", "--quiet", environment)
    run("uv", "pip", "install", "--quiet", "--python", environment, *options, source)


def installed_files(environment):
    (packages,) = environment.glob("lib/*/site-packages")
    paths = [*packages.glob("mifs*/**/*"), environment / "bin" / "mifs"]
    installers_notes = ("RECORD", "direct_url.json", "uv_cache.json", "uv_build.json")
    return {
        path.relative_to(environment): path.read_bytes().replace(bytes(environment), b"")
        for path in paths
        if path.is_file() and path.name not in installers_notes
    }


def test_serve_runs_a_job_from_a_read_only_install(tmp_path, monkeypatch):
    need("uv")
    environment, locked = tmp_path / "environment", tmp_path / "locked.txt"
    run("uv", "export", "--frozen", "--no-emit-project", "--no-hashes", "--output-file", locked)
    install(wheel(tmp_path / "source"), environment, "--constraints", locked)
    shutil.rmtree(tmp_path / "source")
    monkeypatch.setenv("NUMBA_OPT", "0")  # Each kernel is compiled anew, and runs only briefly.
    leave_no_place_for_a_cache(environment, monkeypatch)

    with Deployment(tmp_path, program=environment / "bin" / "mifs") as deployment:
        deployment.start_api("serve")
        result = deployment.submit(wait=110).json()

    assert [pick["Feature"] for pick in result["Features"]] == ["momentum", "spread"]
    assert not any(environment.rglob("*.nbi"))


def test_git_installs_the_same_files_as_the_wheel(tmp_path):
    need("uv")
    install(wheel(tmp_path / "built"), tmp_path / "from_wheel", "--no-deps")
    install(git_url(tmp_path / "repository"), tmp_path / "from_git", "--no-deps")

    files = installed_files(tmp_path / "from_git")

    assert files == installed_files(tmp_path / "from_wheel")
    assert {"METADATA", "report.html", "counting.py"} < {path.name for path in files}
