"""A fully tested selection against R's praznik, and how time and memory grow.

uv run python -m benchmarks.speed [PART ...]

Needs Rscript with praznik on the PATH (conda-forge: r-praznik), and curl.
"""

import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pandas as pd

import mifs
from benchmarks.measuring import (
    best_time,
    best_times,
    milliseconds,
    planted_table,
    print_table,
    run_parts,
)
from benchmarks.scenarios.processes import autoregressive
from tests.support.data import EXAMPLE
from tests.support.deployment import MIFS, Deployment, family

STEPS, RUNS = 5, 201
SIZES = [(2_500, 100, 2, 3), (10_000, 500, 2, 3), (100_000, 1_000, 2, 3), (10_000, 500, 5, 5)]


def select(table, threads=1, **parameters):
    return mifs.select(table, alpha=1, max_features=STEPS, threads=threads, **parameters)


def codes_of(table, bins, target_bins):
    """The features' groups and then the target's, made by pandas."""
    columns = [pd.qcut(table[name][:-1], bins, labels=False) for name in table.columns[2:]]
    target = pd.qcut(table.StrategyNAV.pct_change()[1:], target_bins, labels=False)
    return np.array([*columns, target], np.uint8)


def run_praznik(codes):
    with tempfile.NamedTemporaryFile() as file:
        codes.tofile(file.name)
        shape = map(str, (codes.shape[1], len(codes) - 1, STEPS))
        command = ["Rscript", Path(__file__).with_name("praznik.R"), file.name, *shape]
        seconds, *picks = subprocess.check_output(command, text=True).split()
    return float(seconds), [f"x{int(pick):04}" for pick in picks]


def peer():
    def measure(rows, features, bins, target_bins):
        # One more row than is used, so that pandas and MIFS have no middle value to disagree on.
        table = planted_table(rows + 1, features)
        grouping = {"feature_bins_or_tails": bins, "target_bins": target_bins}
        theirs, their_picks = run_praznik(codes_of(table, bins, target_bins))
        ours = best_time(lambda: select(table, **grouping))
        assert [pick.feature for pick in select(table, **grouping).features] == their_picks
        size = f"{rows:,} × {features:,}, {bins} by {target_bins}"
        return size, milliseconds(ours), milliseconds(theirs), f"{RUNS * theirs / ours:.0f}×"

    header = ["rows × features, bins", "MIFS, tested", "praznik, untested", "201 × praznik ÷ MIFS"]
    print_table(header, (measure(*size) for size in SIZES))


@numba.njit
def histograms(codes, cells, cell_count):
    counts = np.zeros((len(codes), cell_count, 2), np.int32)
    for feature in range(len(codes)):
        column, table = codes[feature], counts[feature]
        for row in range(len(cells)):
            table[cells[row], column[row]] += 1
    return counts


def plain_loop():
    table = planted_table(10_001, 500)
    codes = codes_of(table, 2, 3)

    def count():
        cells = codes[-1]
        for step in range(STEPS):
            for run in range(RUNS):
                histograms(codes[:-1], np.roll(cells, 37 * run), 3 * 2**step)
            cells = 2 * cells + codes[step]

    ours, plain = best_time(lambda: select(table)), best_time(count, repeats=2)
    row = [milliseconds(ours), milliseconds(plain), f"{plain / ours:.0f}×"]
    print_table(["MIFS", "plain compiled histogram loop", "ratio"], [row])


def variants_of(table):
    """Each a name, a table and parameters."""
    random, keys, values = np.random.default_rng(1), table.iloc[:, :2], table.iloc[:, 2:]
    yield "tails", table, {"feature_grouping": "tails"}
    yield "5% missing", keys.join(values.mask(random.random(values.shape) < 0.05)), {}
    yield "`within`", table, {"permutation": "within"}
    rows = np.arange(len(table))
    panel = table.assign(DateTime=table.DateTime[rows % (len(rows) // 10)].to_numpy())
    panel["Symbol"] = rows // (len(rows) // 10)
    yield "10 symbols", panel, {}
    yield "the same, 5% holes", panel[random.random(len(rows)) > 0.05], {}
    yield (
        "correlated features",
        keys.join(values.add(random.standard_normal(len(rows)), axis=0)),
        {},
    )
    slow = pd.DataFrame(autoregressive(random, 0.9999, values.shape), columns=values.columns)
    yield "all trending", keys.join(slow), {}


def variants():
    def ratios(rows, features):
        table = planted_table(rows, features)
        for name, variant, parameters in variants_of(table):
            works = [partial(select, table), partial(select, variant, **parameters)]
            plain, other = best_times(works, repeats=2 if rows > 10_000 else 8)
            yield name, other / plain

    sizes = [size[:2] for size in SIZES[:3]]
    columns = [dict(ratios(*size)) for size in sizes]
    header = ["time ÷ the plain case's", *(f"{rows:,} × {features:,}" for rows, features in sizes)]
    print_table(header, ([name, *(f"{c[name]:.1f}" for c in columns)] for name in columns[0]))


def growth():
    def time_of(rows=10_000, features=500, **parameters):
        return best_time(partial(select, planted_table(rows, features), **parameters), repeats=3)

    base = time_of()
    changes = {"rows": 100_000, "features": 5_000, "permutations": 2_000}
    row = [f"{time_of(**{name: value}) / base:.1f}×" for name, value in changes.items()]
    print_table([f"10 × the {name}" for name in changes], [row])


def threads():
    table = planted_table(100_000, 1_000)
    assert select(table, threads=1) == select(table, threads=2)
    one, two = best_times([partial(select, table, threads=count) for count in (1, 2)], 10)
    row = [milliseconds(one), milliseconds(two), f"{one / two:.2f}×"]
    print_table(["one thread", "two threads", "speed-up"], [row])


def peak_megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000


def interfaces():
    def measure(name, path):
        with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
            return time_interfaces(name, path, deployment, deployment.start_api("serve"))

    def time_interfaces(name, path, deployment, serve):
        def over_http():
            url = f"{deployment.url}/models/v1/mifs?wait=300"
            answer = subprocess.check_output(["curl", "-sS", "-X", "POST", "-T", path, url])
            return json.loads(answer)["Features"]

        def on_the_command_line():
            subprocess.run([MIFS, "run", path], check=True, stdout=subprocess.DEVNULL)

        works = [
            partial(pd.read_csv, path),
            over_http,
            partial(mifs.select, path),
            on_the_command_line,
        ]
        reading, http, *others = best_times(works, repeats=4)
        api, *workers = map(peak_megabytes, family(serve))
        times = [milliseconds(reading), f"{milliseconds(http)} ({http / reading:.1f}×)"]
        return [name, *times, *map(milliseconds, others), f"{api:.0f} MB", f"{max(workers):.0f} MB"]

    def rows(folder):
        yield measure("the example", EXAMPLE)
        for size in [(10_000, 500), (100_000, 300)]:
            path = Path(folder, "table.csv")
            planted_table(*size).to_csv(path, index=False, float_format="%.7g")
            name = f"{size[0]:,} × {size[1]}, {path.stat().st_size / 1e6:.0f} MB"
            yield measure(name, path)

    header = ["CSV", "`read_csv`", "HTTP", "Python", "`mifs run`", "API's peak", "worker's peak"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, rows(folder))
    seconds = best_time(lambda: subprocess.run([MIFS, "--help"], stdout=subprocess.DEVNULL))
    print(f"\n`mifs --help`: {milliseconds(seconds)}")


def client():
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        path = Path(folder, "table.csv")
        planted_table(100_000, 300).to_csv(path, index=False, float_format="%.7g")
        deployment.run("migrate")
        deployment.start_api()  # With no worker, so that only the submission is timed.
        remote, url = mifs.Client(deployment.url), f"{deployment.url}/models/v1/mifs"

        def with_curl():
            answer = subprocess.check_output(["curl", "-sS", "-X", "POST", "-T", path, url])
            return remote.job(json.loads(answer)["Id"])

        def seconds(submit):
            start = time.perf_counter()
            job = submit()
            elapsed = time.perf_counter() - start
            job.delete()
            return elapsed

        with_client = partial(remote.submit, "mifs", path)
        raw, ours = np.median(
            [[seconds(with_curl), seconds(with_client)] for _ in range(9)], axis=0
        )
    row = [milliseconds(raw), milliseconds(ours), f"{ours / raw - 1:+.0%}"]
    print_table(["curl", "`mifs.Client`", "difference"], [row])


if __name__ == "__main__":
    run_parts(peer, plain_loop, variants, growth, threads, interfaces, client)
