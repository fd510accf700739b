import fcntl
import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mifs.base.limits import limits
from mifs.base.runtime import usable_cores
from mifs.models.registry import MODELS

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure():
    # Without bytecode, each of the hundreds of processes that tests start takes twice as long.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # The tests must never reach a real deployment.
    for name in [name for name in os.environ if name.startswith("MIFS_")]:
        del os.environ[name]


def pytest_xdist_auto_num_workers(config):
    """A process for each core, up to 4, since each starts its own servers. One file needs none."""
    is_one_file = len(config.args) == 1 and ".py" in config.args[0]
    return 0 if is_one_file else min(usable_cores(), 4)


def pytest_collection_modifyitems(items):
    """An install compiles kernels of its own, so it runs while another process compiles ours."""
    items.sort(key=lambda item: item.path.name != "test_install.py")


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would search all that the tests import.


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI") == "true":
        report.outcome = "failed"
        report.longrepr = f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _compiled():
    """One process fills the disk cache. The others wait for it, and then only load the kernels."""
    with Path(__file__).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for model in MODELS.values():
            model.warm_up()


@pytest.fixture
def set_limit(monkeypatch):
    def set_one(name, value):
        monkeypatch.setenv(f"MIFS_{name.upper()}", str(value))
        limits.cache_clear()

    yield set_one
    limits.cache_clear()
