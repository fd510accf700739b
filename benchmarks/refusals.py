"""How soon `mifs run` refuses a file past each default limit, with 1 GiB of memory. Linux only.

uv run python -m benchmarks.refusals
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measuring import print_table
from tests.support.oversized import sparse_workbook, swollen_feather, swollen_workbook

MEBIBYTE = 1 << 20
HEADER, ROW = b"NAV,x\n", b"1,2\n"


def wide(columns):
    header = b",".join([b"NAV", *(b"x%d" % j for j in range(1, columns))])
    return header + b"\n", b",".join([b"1"] * columns) + b"\n"


def cases():
    """A name, the file's blocks, and flags."""
    block = ROW * (MEBIBYTE // len(ROW))
    yield "2.1 GiB of CSV", [HEADER, *[block] * 2150], []
    yield (
        "a gzip that unpacks to 50 GiB",
        [gzip.compress(HEADER), *[gzip.compress(block)] * 51_200],
        [],
    )
    yield "a workbook that unpacks to 50 GiB", [swollen_workbook(51_200)], []
    yield "the same, which claims to be small", [swollen_workbook(51_200, admits_it=False)], []
    yield "a sheet with one cell at XFD1048576", [sparse_workbook("XFD1048576")], []
    yield "a sheet with one cell at CA1048576", [sparse_workbook("CA1048576")], []
    yield "a Feather file that unpacks to 50 GiB", [swollen_feather(512)], []
    yield "26 million rows", [HEADER, *[block] * 100], []
    header, row = wide(20_001)
    yield "20,001 columns", [header, *[row] * 5000], []
    header, row = wide(1000)
    yield "401 million cells", [header, *[row * 1000] * 401], []
    yield "a cell of 1 GiB", [HEADER, block, b"1,", *[b"x" * MEBIBYTE] * 1024], []
    yield "100,000 permutations × 999 features", [header, row * 1000], ["--permutations=100000"]
    yield "101 bins", [HEADER, block], ["--feature-bins-or-tails=101"]


def refuse(name, blocks, flags):
    def cap_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (1024 * MEBIBYTE,) * 2)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        with path.open("wb") as file:
            file.writelines(blocks)
        start = time.perf_counter()
        command = [sys.executable, "-m", "mifs_cli", "run", path, *flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=cap_memory) as process:
            message = process.stderr.read().decode()
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    assert os.waitstatus_to_exitcode(status) == 2, message
    cause = message.removeprefix("Error: ").split(". ")[0]
    return name, f"{seconds:.1f} s", f"{usage.ru_maxrss / 1024:.0f} MB", cause


if __name__ == "__main__":
    print_table(["input", "time", "peak memory", "message"], (refuse(*case) for case in cases()))
