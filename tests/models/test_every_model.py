"""What holds for all models alike."""

import ast
import io
import re
import subprocess
import sys

import pandas as pd
import pytest

import mifs
from mifs.models.registry import MODELS
from tests.support.data import EXAMPLE, ROOT, blocks, example

QUICK = {"clustered-importance": {"trees": 10}, "clusters": {"critical_threshold": 1}}


@pytest.mark.parametrize("model", MODELS)
def test_a_server_gives_what_a_local_run_does(server, model, tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(EXAMPLE.read_text().replace("spread", "-DI"))
    expected = mifs.run(model, path, **QUICK.get(model, {}))

    with mifs.Client(server.url) as client:
        job = client.submit(model, path, **QUICK.get(model, {}))
        result = job.result()

    assert result == expected
    for name in expected.file_names:
        assert b"".join(result.file(name).blocks()) == b"".join(expected.file(name).blocks())
        pd.testing.assert_frame_equal(result.file(name).to_frame(), expected.file(name).to_frame())
    route = f"/models/v1/jobs/{job.id}"
    assert server.http.get(f"{route}/report").text == expected.to_html()
    table = server.http.get(f"{route}/result", headers={"Accept": "text/csv"}).text
    assert pd.read_csv(io.StringIO(table)).columns.tolist() == expected.to_frame().columns.tolist()
    missing = server.http.get(f"{route}/files/other.csv")
    assert (missing.status_code, missing.json()["detail"][:29]) == (
        404,
        "There is no file 'other.csv'.",
    )


@pytest.mark.parametrize("model", MODELS)
def test_a_report_keeps_names_as_text(model):
    table = example().rename(columns={"momentum": "<b>$\\bad{$\x1b", "spread": "=動量"})

    result = mifs.run(model, table, **QUICK.get(model, {}))

    assert "&lt;b&gt;" in (html := result.to_html())
    assert not re.search("<b>|\x1b|https?://|<script", html)
    assert not re.search(r"(?m)(^|,)\"?=", result.to_csv())
    assert result.plot()


@pytest.mark.parametrize("sizes", [[1], [2], [40] * 5])
def test_a_report_of_few_or_many_features(sizes):
    assert f"{sum(sizes)} feature" in mifs.run("clusters", blocks(100, sizes)).to_html()


@pytest.mark.parametrize(
    ("model", "parameters"),
    [
        *((model, {}) for model in MODELS),
        ("clusters", {"dependence": "distance_correlation"}),
        ("filter", {"method": "kendall", "permutations": 5}),
        ("wrapper", {"learner": "tree"}),
        ("embedded", {"method": "forest"}),
    ],
)
def test_progress_is_reported_and_stops_the_run(model, parameters):
    reports = []

    def progress(stage, fraction):
        reports.append(fraction)
        if re.match("Test|Scor|Clust|Fold|Search|Try|Grow|Compar", stage) and fraction > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        mifs.run(model, EXAMPLE, progress=progress, **parameters)
    assert 0 <= min(reports) <= max(reports) <= 1


def test_the_api_and_the_worker_name_no_model():
    files = [*ROOT.glob("api/**/*.py"), *ROOT.glob("worker/**/*.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    words = {node.value for node in nodes if isinstance(node, ast.Constant)}

    assert words & set(MODELS) == {"mifs"}  # As the name of the package and of the server.


def test_no_request_compiles_anything_after_the_warm_up():
    script = """
import mifs
from mifs.models.registry import MODELS
from numba.core import dispatcher
from tests.support.data import EXAMPLE, blocks, example, panel

for model in MODELS.values():
    model.warm_up()
dispatcher.Dispatcher.compile = None
odd = example().iloc[:, 2:].assign(gaps=[1, None, 2, 3] * 250, text=list("ab") * 500, flat=1)
classes = panel(holes=0).assign(y=lambda t: t.other > 0)
labelled = {"target": "y", "target_kind": "label", "horizon": 1}
mifs.select(EXAMPLE, feature_grouping="tails", target_grouping="sign", holdout=0.3, pairs=True)
mifs.select(EXAMPLE, bin_edges="width", feature_bins_or_tails=30, permutation="shuffle", prune=True)
mifs.select(panel(), cross_section=True)
mifs.select(panel().eval("g = level > 0"), neutralize="g,other", horizon=2, holdout=0.3)
mifs.select(classes, **labelled)
mifs.select(odd)
mifs.run("filter", blocks(50, [140]).assign(NAV=range(1, 51)), method="chi_square")
for name, model in MODELS.items():
    schemas = model.parameters.describe()
    choice = "method" if "method" in schemas else "dependence"
    for value in schemas.get(choice, {}).get("enum", []):
        given = {choice: value} | {k: 2 for k in ("maxFeatures", "trees") if k in schemas}
        given |= {"trainDates": 100, "refitEvery": 1000} if "refitEvery" in schemas else {}
        mifs.run(name, odd, **given)
        mifs.run(name, classes, **given, **(labelled if "target" in schemas else {}))
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=ROOT)
