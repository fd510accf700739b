"""The clustering and the classic selectors against scikit-learn, and every model's time.

uv run python -m benchmarks.models [PART ...]
"""

import json
import re
import subprocess
import tempfile
import time
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mutual_info_score, silhouette_samples
from threadpoolctl import threadpool_limits

import mifs
from benchmarks.measuring import best_time, milliseconds, planted_table, print_table, run_parts
from benchmarks.scenarios.processes import autoregressive
from mifs.base.runtime import Runtime
from mifs.fitting.folds import make_folds
from mifs.fitting.parameters import FoldParameters
from mifs.models.registry import MODELS
from mifs.table.prepare.samples import prepare_samples
from tests.support.data import EXAMPLE, blocks, names, noisy_copies, series
from tests.support.deployment import MIFS, Deployment

ROWS = 10_000
BLOCKS = [4, 7, 10, 13, 16] * 4


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def information_matrix():
    table = blocks(ROWS, BLOCKS)
    codes = table.apply(pd.qcut, q=10, labels=False).to_numpy().T.copy()
    run = partial(
        mifs.run, "clusters", table, dependence="mutual_information", n_clusters=20, threads=1
    )
    pairs = list(combinations(range(len(codes)), 2))
    scores, theirs = timed(lambda: [mutual_info_score(codes[i], codes[j]) for i, j in pairs])
    found = (
        run()
        .file("dependence.csv")
        .to_frame()
        .set_index("Feature")
        .loc[table.columns, table.columns]
    )
    assert np.allclose(np.log(10) * found.to_numpy()[*np.transpose(pairs)], scores)
    return (
        "information matrix, 200 features",
        "a loop over `mutual_info_score`",
        best_time(run),
        theirs,
    )


def onc():
    table = blocks(ROWS, BLOCKS)
    distances = np.sqrt(1 - np.abs(np.corrcoef(table.T)).clip(0, 1))

    def quality(k, start):
        labels = KMeans(k, n_init=1, random_state=start).fit_predict(distances)
        scores = silhouette_samples(distances, labels)
        return scores.mean() / scores.std()

    run = partial(mifs.run, "clusters", table, threads=1)
    best, theirs = timed(lambda: max(quality(k, s) for k in range(2, 200) for s in range(10)))
    assert run().quality >= best * (1 - 1e-6), (run().quality, best)
    return "ONC, 200 features", "`KMeans` for every k, ten starts", best_time(run), theirs


def forward_search():
    table, parameters = planted_table(ROWS + 1, 100), FoldParameters()
    samples = prepare_samples(mifs.read(table), parameters, Runtime())
    selector = SequentialFeatureSelector(
        LinearRegression(),
        n_features_to_select=10,
        scoring="neg_mean_squared_error",
        cv=make_folds(samples, parameters),
    )
    _, theirs = timed(lambda: selector.fit(table.iloc[:-1, 2:].to_numpy(), samples.target))
    run = partial(mifs.run, "wrapper", table, max_features=10, threads=1)
    assert sorted(names(run())) == table.columns[2:][selector.support_].tolist()
    return "forward search, 10 of 100", "`SequentialFeatureSelector`", best_time(run), theirs


def peers():
    with threadpool_limits(1):
        measured = (measure() for measure in (information_matrix, onc, forward_search))
        print_table(
            ["job", "peer", "MIFS", "the peer", "ratio"],
            (
                [job, peer, milliseconds(ours), milliseconds(theirs), f"{theirs / ours:.0f}×"]
                for job, peer, ours, theirs in measured
            ),
        )


def wide():
    table = blocks(ROWS, 5 * BLOCKS)

    def row(measure):
        mifs.run("clusters", EXAMPLE, dependence=measure)
        result, seconds = timed(lambda: mifs.run("clusters", table, dependence=measure))
        return f"`{measure}`", f"{seconds:.1f} s", len(result.clusters)

    measures = ["linear", "spearman", "information_variation", "distance_correlation"]
    print_table(["1,000 features in 100 blocks", "time", "clusters found"], map(row, measures))


def recovery():
    def is_exact(measure, seed):
        found = mifs.run("clusters", noisy_copies(seed), exclude="y", dependence=measure).clusters
        return [len({re.match(r"N|I\d", name)[0] for name in c.features}) for c in found] == [1] * 6

    measures = ["linear", "information_variation"]
    row = [f"{sum(is_exact(m, seed) for seed in range(1000, 1100))} of 100" for m in measures]
    print_table([f"`{measure}`" for measure in measures], [row])


def market(rows, features):
    """Slow, related indicators with gaps at their start: harder than independent noise."""
    random = np.random.default_rng(7)
    factors = autoregressive(random, 0.95, (rows, features // 10))
    values = factors[:, np.arange(features) % len(factors.T)]
    values = values + autoregressive(random, 0.9, (rows, features))
    returns = 0.05 * values[:, :3].sum(axis=1) + random.standard_normal(rows)
    values[np.arange(rows)[:, None] < random.integers(200, size=features)] = np.nan
    table = series(returns, **{f"x{j}": column for j, column in enumerate(values.T)})
    return table.assign(DateTime=pd.date_range("2000-01-01", periods=rows, freq="h"))


def interfaces():
    def times(model, path, url):
        def over_http():
            submit = ["curl", "-sS", "-X", "POST", "-T", path, f"{url}/models/v1/{model}?wait=300"]
            return json.loads(subprocess.check_output(submit))["Data"]

        command = partial(subprocess.check_output, [MIFS, "run", path, "--model", model])
        works = [partial(mifs.run, model, path), over_http, command]
        return " / ".join(f"{best_time(work, repeats=1):.2f}" for work in works)

    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        deployment.start_api("serve")
        large = Path(folder, "table.csv")
        market(30_000, 400).to_csv(large, index=False, float_format="%.6g")
        print_table(
            ["seconds: Python / HTTP / `mifs run`", "the example", "30,000 × 400"],
            (
                [f"`{model}`", *(times(model, path, deployment.url) for path in (EXAMPLE, large))]
                for model in MODELS
            ),
        )


if __name__ == "__main__":
    run_parts(peers, wide, recovery, interfaces)
