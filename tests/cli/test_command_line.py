import csv
import json
import os
import pty
import subprocess
import sys

import pytest
from pydantic.alias_generators import to_snake

from tests.support.data import EXAMPLE, SLOW
from tests.support.deployment import MIFS


def mifs(*arguments, **options):
    return subprocess.run([MIFS, *arguments], capture_output=True, text=True, **options)


def test_run_prints_a_table_and_keeps_escape_codes_out_of_it(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(EXAMPLE.read_text().replace("spread", "\x1b[2J[bold]"))

    done = mifs("run", path, "--exclude", "noise_1", "--exclude", "noise_2,noise_3")

    lines = done.stdout.splitlines()
    assert [line.split()[0] for line in lines[2:4]] == ["momentum", r"\x1b[2J[bold]"]
    assert "'momentum' makes these redundant: 'momentum_copy'" in done.stdout
    assert (done.returncode, done.stderr) == (0, "")


def test_help_lists_the_flags_of_the_chosen_model():
    usual, wrapper = mifs("run", "--help").stdout, mifs("run", "-h", "--model=wrapper").stdout

    assert ("--pairs" in usual, "--learner" in usual) == (True, False)
    assert ("--pairs" in wrapper, "--method forward|backward" in wrapper) == (False, True)


def test_another_models_flag_names_that_model():
    assert (
        mifs("run", EXAMPLE, "--learner", "tree").stderr
        == "Error: --learner needs --model wrapper.\n"
    )


def test_a_models_tables_go_into_a_folder(tmp_path):
    mifs("run", EXAMPLE, "--model", "clusters", "--critical-threshold", "1", "--files", tmp_path)

    assert sorted(path.name for path in tmp_path.iterdir()) == ["dependence.csv", "residuals.csv"]


def test_bad_input_is_one_line_and_exit_code_2():
    done = mifs("run", EXAMPLE, "--target-bins", "1")

    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "Error: --target-bins is '1', but should be greater than or equal to 2.\n"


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


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_standard_input_csv_and_a_report(tmp_path, name):
    done = mifs(
        "run", name, "--csv", "--prune", "--report", tmp_path / "r.html", input=EXAMPLE.read_text()
    )

    assert [row["Feature"] for row in csv.DictReader(done.stdout.splitlines())] == [
        "momentum",
        "spread",
    ]
    assert "2 of 12 candidates predict" in (tmp_path / "r.html").read_text()


def test_progress_shows_on_a_terminal():
    ours, theirs = pty.openpty()
    subprocess.run(
        [MIFS, "run", EXAMPLE],
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    os.close(theirs)

    with os.fdopen(ours, "rb", buffering=0) as terminal:
        assert b"%" in terminal.read(10_000)


def test_submit_and_jobs(embedded):
    def remote(*arguments):
        return mifs(*arguments, env=os.environ | {"MIFS_URL": embedded.url})

    assert remote("submit", EXAMPLE).stdout == mifs("run", EXAMPLE).stdout
    job_id = remote(
        "submit",
        EXAMPLE,
        "--no-wait",
        *(f"--{to_snake(k).replace('_', '-')}={v}" for k, v in SLOW.items()),
    ).stdout.strip()
    assert job_id in remote("jobs", "list").stdout
    assert remote("jobs", "cancel", job_id).returncode == 0
    assert json.loads(remote("jobs", "show", job_id).stdout)["Status"] == "cancelled"
    assert remote("jobs", "result", job_id).returncode == 1
    assert [remote("jobs", "delete", job_id).returncode for _ in range(2)] == [0, 2]


def test_the_report_is_written_though_nobody_reads_the_output(tmp_path):
    command = [MIFS, "run", EXAMPLE, "--report", tmp_path / "report.html"]

    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()

    assert "momentum" in (tmp_path / "report.html").read_text()
