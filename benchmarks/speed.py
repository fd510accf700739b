"""A fully tested selection against R's praznik, and how time and memory grow.

uv run --group benchmarks python -m benchmarks.speed [PART ...]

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
from benchmarks import shapes
from benchmarks.measuring import (
    best_time,
    best_times,
    milliseconds,
    peak_megabytes,
    planted_table,
    print_table,
    run_parts,
)
from tests.support.data import EXAMPLE
from tests.support.deployment import MIFS, Deployment, family

STEPS, RUNS = 5, 201
SIZES = [(2_500, 100, 2, 3), (10_000, 500, 2, 3), (100_000, 1_000, 2, 3), (10_000, 500, 5, 5)]


def select(table, threads=1, **parameters):
    return mifs.select(table, alpha=1, max_features=STEPS, threads=threads, **parameters)


def select_by_information(table, threads=1, **parameters):
    return select(table, threads, test="information", permutations=RUNS - 1, **parameters)


def codes_of(table, bins=2, target_bins=3):
    """The features' groups and then the target's, made by pandas. Gaps are a group."""
    nav = table.filter(like="NAV").iloc[:, 0]
    target = nav.groupby(table.get("Symbol", nav * 0), observed=True).shift(-1) / nav - 1
    features = table.loc[target.notna(), nav.name :].iloc[:, 1:]
    columns = [pd.qcut(x, bins, labels=False).fillna(bins) for _, x in features.items()]
    return np.array([*columns, pd.qcut(target.dropna(), target_bins, labels=False)], np.uint8)


def run_praznik(codes):
    with tempfile.NamedTemporaryFile() as file:
        codes.tofile(file.name)
        shape = map(str, (codes.shape[1], len(codes) - 1, STEPS))
        command = ["Rscript", Path(__file__).with_name("praznik.R"), file.name, *shape]
        seconds, *picks = subprocess.check_output(command, text=True).split()
    return float(seconds), [f"x{int(pick):04}" for pick in picks]


def beside_praznik(ours, theirs):
    return [
        *(f"{milliseconds(one)} ({RUNS * theirs / one:.0f}×)" for one in ours),
        milliseconds(theirs),
    ]


def peer():
    def measure(rows, features, bins, target_bins):
        # One more row than is used, so that pandas and MIFS have no middle value to disagree on.
        table = planted_table(rows + 1, features)
        grouping = {"feature_bins_or_tails": bins, "target_bins": target_bins}
        theirs, their_picks = run_praznik(codes_of(table, bins, target_bins))
        works = [partial(one, table, **grouping) for one in (select, select_by_information)]
        for work in works:
            assert [pick.feature for pick in work().features] == their_picks
        size = f"{rows:,} × {features:,}, {bins} by {target_bins}"
        return size, *beside_praznik(best_times(works), theirs)

    header = ["rows × features, bins", "default", "`test=information`", "praznik, untested"]
    print_table(header, (measure(*size) for size in SIZES))


def real_shapes():
    def measure(name, table, **parameters):
        codes = codes_of(table)
        works = [partial(select, table, predict=one, **parameters) for one in ("any", "direction")]
        ours = best_times(works, repeats=5 if codes.size < 10**7 else 1)
        size = f"{codes.shape[1]:,} × {len(codes) - 1}"
        return name, size, *beside_praznik(ours, run_praznik(codes)[0])

    def rows():
        yield measure("real indicators", shapes.real_indicators())
        yield measure("minute bars", shapes.minute_bars())
        for name, make in {"daily": shapes.stock_panel, "monthly": shapes.monthly_panel}.items():
            yield measure(f"{name} panel", table := make())
            yield measure("the same, `crossSection`", table, cross_section=True)

    header = ["table", "rows × features", "default", "`predict=direction`", "praznik, untested"]
    print_table(header, rows())


def alphalens():
    """It needs an older pandas, and so an environment of its own."""
    table = shapes.stock_panel()
    with tempfile.NamedTemporaryFile(suffix=".parquet") as file:
        table.to_parquet(file.name)
        script = Path(__file__).with_name("alphalens_coefficients.py")
        theirs = float(
            subprocess.check_output(["uv", "run", "--quiet", "--script", script, file.name])
        )
    given = {"predict": "direction", "cross_section": True, "threads": 1}
    works = [partial(mifs.select, table, max_features=most, **given) for most in (1, None)]
    row = [f"{one:.1f} s ({theirs / one:.0f}×)" for one in best_times(works, repeats=1)]
    print_table(["first step", "whole search", "alphalens"], [[*row, f"{theirs:.0f} s"]])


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

    ours, plain = best_time(lambda: select_by_information(table)), best_time(count, repeats=2)
    row = [milliseconds(ours), milliseconds(plain), f"{plain / ours:.0f}×"]
    print_table(["MIFS", "plain compiled histogram loop", "ratio"], [row])


def growth():
    def time_of(**size):
        table = shapes.stock_panel(**{"symbols": 100, "dates": 1000, "features": 100} | size)
        return best_time(partial(select, table), repeats=1 if size else 3)

    base, changes = time_of(), {"dates": 10_000, "symbols": 1000, "features": 1000}
    row = [f"{time_of(**{name: value}) / base:.1f}×" for name, value in changes.items()]
    print_table([f"10 × the {name}" for name in changes], [row])


def threads():
    table = planted_table(100_000, 1_000)
    assert select(table, threads=1) == select(table, threads=2)
    one, two = best_times([partial(select, table, threads=count) for count in (1, 2)], 10)
    row = [milliseconds(one), milliseconds(two), f"{one / two:.2f}×"]
    print_table(["one thread", "two threads", "speed-up"], [row])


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


def large_panel():
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        path = Path(folder, "panel.parquet")
        table = shapes.stock_panel(3000, 2500, 150, shape="full")
        table.to_parquet(path)
        cells, serve = table.size, deployment.start_api("serve")
        del table
        remote, start = mifs.Client(deployment.url), time.perf_counter()
        result = remote.submit("mifs", path, max_features=STEPS).result()
        seconds, (api, *workers) = time.perf_counter() - start, map(peak_megabytes, family(serve))
        row = [
            f"{path.stat().st_size / 1e9:.1f} GB",
            f"{seconds:.0f} s",
            len(result.picks),
            f"{api:.0f} MB",
        ]
    worker = f"{max(workers):,.0f} MB, {1e6 * max(workers) / cells:.1f} bytes a cell"
    print_table(["file", "time", "picks", "API's peak", "worker's peak"], [[*row, worker]])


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
    run_parts(
        peer,
        real_shapes,
        alphalens,
        plain_loop,
        growth,
        threads,
        interfaces,
        large_panel,
        client,
    )
