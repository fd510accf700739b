import subprocess
import sys

import pytest

from tests.support.data import EXAMPLE
from tests.support.deployment import MIFS


def mifs(*arguments, **options):
    return subprocess.run([MIFS, *arguments], capture_output=True, text=True, **options)


def test_run_prints_a_table_and_keeps_escape_codes_out_of_it(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(EXAMPLE.read_text().replace("spread", "\x1b[2J[bold]"))

    done = mifs("run", path, "--exclude", "noise_1", "--exclude", "noise_2,noise_3")

    lines = done.stdout.splitlines()
    assert [line.split()[0] for line in lines[2:4]] == ["momentum", r"\x1b[2J[bold]"]
    assert "'momentum' stands in for 'momentum_copy'" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_bad_input_is_one_line_and_exit_code_2():
    done = mifs("run", EXAMPLE, "--target-bins", "1")

    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "Error: targetBins is '1', but should be greater than or equal to 2.\n"


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import mifs_cli.main", "numpy flask celery sqlalchemy"),
        ("import mifs_cli.processes", "numba pandas pyarrow"),
        (f"import mifs; mifs.select({str(EXAMPLE)!r})", "flask celery sqlalchemy"),
    ],
    ids=["help", "api", "library"],
)
def test_each_part_loads_only_what_it_needs(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]

    loaded = subprocess.check_output(command, text=True).split()

    assert "mifs" in loaded
    assert not set(unwanted.split()) & set(loaded)
