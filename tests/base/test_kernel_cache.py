"""Kernels in real processes, with files that change between them."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.data import ROOT

TOY = {
    "__init__": "",
    "constants": "SCALE = 2\nUNUSED = 1",
    "shifts": "SHIFT = 0",
    "inner": """
from mifs.base.compiling import inner_kernel
from toy.constants import SCALE

@inner_kernel
def scaled(x):
    return SCALE * x + 1
""",
    "outer": """
from mifs.base.compiling import kernel
from toy import shifts
from toy.inner import scaled

@kernel
def answer(x):
    return below(x) + shifts.SHIFT

@kernel
def below(x):
    return scaled(x)
""",
}


def run(script, folder, **variables):
    """What the script prints. Python's own cache could miss an edit within the same second."""
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", script]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def toy(tmp_path):
    (package := tmp_path / "toy").mkdir()
    for name, source in TOY.items():
        (package / f"{name}.py").write_text(source)
    return package


def answer(toy, **variables):
    script = """
from toy.outer import answer
print(answer(10), "loaded" if answer.stats.cache_hits else "compiled")
"""
    return run(script, toy.parent, **variables)


def test_only_what_a_kernel_is_made_of_compiles_it_again(toy):
    assert answer(toy) == "21 compiled"
    edit(toy / "constants.py", "UNUSED = 1", "UNUSED = 2")
    assert answer(toy) == "21 loaded"
    edit(toy / "inner.py", "+ 1", "+ 2")
    assert answer(toy) == "22 compiled"
    edit(toy / "shifts.py", "0", "100")
    assert answer(toy) == "122 compiled"


@pytest.mark.parametrize("variable", ["NUMBA_CACHE_DIR", "XDG_CACHE_HOME"])
def test_a_read_only_install_with_its_cache_elsewhere(toy, tmp_path, variable):
    (toy / "__pycache__").touch()  # Permissions would not stop root.
    elsewhere = {variable: str(tmp_path / "cache")}

    assert [answer(toy, **elsewhere) for _ in range(2)] == ["21 compiled", "21 loaded"]
    edit(toy / "constants.py", "SCALE = 2", "SCALE = 3")
    assert answer(toy, **elsewhere) == "31 compiled"
    assert any((tmp_path / "cache").rglob("*.nbc"))


def test_a_change_reaches_the_real_kernels_of_other_files_and_no_others(tmp_path):
    copy = tmp_path / "mifs"
    shutil.copytree(ROOT / "core" / "mifs", copy, ignore=shutil.ignore_patterns("__pycache__"))
    script = """
from mifs.base import indexing
from mifs.inference.moves import mover as moves
from mifs.information import counting

for module in (indexing, moves, counting):
    kernels = [k for k in vars(module).values() if hasattr(k, "py_func")]
    print(*(k._cache._cache_file._index_name for k in kernels if k.__module__ == module.__name__))
"""
    before = run(script, tmp_path).splitlines()
    edit(copy / "inference" / "moves" / "randomness.py", "_SEGMENTS = 4", "_SEGMENTS = 5")
    edit(copy / "information" / "lanes.py", "builder.xor(a, b)", "builder.or_(a, b)")

    after = run(script, tmp_path).splitlines()

    assert [old != new for old, new in zip(before, after, strict=True)] == [False, True, True]
