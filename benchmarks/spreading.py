"""What a job gains from running in parts."""

import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from pathlib import Path

import mifs
from benchmarks.deploying import add_worker, deployed, seconds_of
from benchmarks.measuring import best_times, milliseconds, planted_table, print_table
from mifs.base.runtime import Runtime
from mifs.fitting.algebra import without_library_threads
from mifs.models.registry import MODELS
from tests.support.data import EXAMPLE
from tests.support.deployment import Deployment

ROWS, FEATURES, PERMUTATIONS = 20_000, 100, 8_000
LONG_GRID = ["horizon=1,2,3,4,5,6,7,8", "targetBins=2,3,4"]
HORIZONS, TARGET_BINS = (1, 2, 5, 21), (2, 3, 4)


def print_speed_ups(on_workers, on_bare_processes):
    """Each has the seconds on one, and on two."""
    times = {"workers": on_workers, "bare processes": on_bare_processes}
    rows = ([name, f"{a:.1f} s", f"{b:.1f} s", f"{a / b:.2f}×"] for name, (a, b) in times.items())
    print_table(["", "one", "two", "speed-up"], rows)


@cache
def plan_of(path, permutations):
    given = {"vary": LONG_GRID, "permutations": permutations}
    return MODELS["sweep"].start(path, MODELS["sweep"].parameters.parse(given), Runtime())


@without_library_threads
def bare_part(path, permutations, number):
    return plan_of(path, permutations).part(number, Runtime())


def bare_seconds(path, permutations, processes):
    """The same parts with no service at all, which shows what the machine allows."""
    numbers = range(plan_of(path, permutations).count)
    plan_of.cache_clear()  # Each process reads the table, as each worker does.
    with ProcessPoolExecutor(processes) as pool:
        start = time.perf_counter()
        list(pool.map(partial(bare_part, path, permutations), numbers))
        return time.perf_counter() - start


def spreading(rows=ROWS, permutations=PERMUTATIONS):
    """One sweep of 24 settings on a fresh upload, on one one-core worker and on two."""
    parameters, seconds = {"vary": LONG_GRID, "permutations": permutations}, []
    with deployed() as (deployment, _):
        path = deployment.folder / "table.csv"
        planted_table(rows, FEATURES).to_csv(path, index=False)
        local = mifs.run("sweep", path, **parameters).to_dict()
        deployment.start_api()
        for count in (1, 2):
            add_worker(deployment, count)
            job = deployment.submit(path.read_bytes(), "sweep", **parameters).json()
            while not job["FinishedAt"]:
                time.sleep(2)  # A long poll would take from the workers' cores.
                job = deployment.job(job["Id"])
            assert job["Result"] == local
            seconds.append(seconds_of([job]))
        print_speed_ups(seconds, [bare_seconds(path, permutations, count) for count in (1, 2)])


def measure_sweep(client, name, path):
    dataset = client.upload(path)
    grid = {"horizon": HORIZONS, "target_bins": TARGET_BINS}
    settings = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    submit = partial(client.submit, dataset=dataset)
    works = [
        lambda: submit("sweep", vary=grid).result(),
        lambda: [submit("mifs", **setting).result() for setting in settings],
        lambda: [job.result() for job in [submit("mifs", **setting) for setting in settings]],
        lambda: mifs.run("sweep", path, vary=grid),
    ]
    sweep, in_turn, at_once, _ = times = best_times(works, repeats=3)
    return name, *map(milliseconds, times), f"{sweep / in_turn:.2f}", f"{sweep / at_once:.2f}"


def sweeping(rows=ROWS):
    """A sweep of 12 settings against 12 jobs, on a stored dataset under `mifs serve`."""
    header = ["table", "sweep", "12 jobs in turn", "12 jobs at once", "local sweep"]
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        path = Path(folder, "table.csv")
        planted_table(rows, FEATURES).to_csv(path, index=False)
        tables = {"the example": EXAMPLE, f"{rows:,} × {FEATURES}": path}
        deployment.start_api("serve")
        with mifs.Client(deployment.url) as client:
            measured = (measure_sweep(client, *table) for table in tables.items())
            print_table([*header, "share of in turn", "share of at once"], measured)
