"""The head of a file refuses early, but never what the run would accept."""

import gzip

import pytest

import mifs
from mifs.models.registry import model_named
from mifs.table.preflight import check_head
from tests.support.data import EXAMPLE, example

SMALL = example()[["DateTime", "StrategyNAV", "momentum", "spread"]][:60]


def check(content, model="mifs", **parameters):
    check_head(content, model_named(model).parameters.parse(parameters))


@pytest.mark.parametrize(
    ("names", "model", "parameters"),
    [
        ({"spread": "Asset"}, "mifs", {"include": "Asset"}),
        ({"spread": "Asset"}, "mifs", {"exclude": "momentum"}),
        ({"spread": "Asset", "momentum": "asset"}, "mifs", {}),
        ({"spread": "Asset"}, "clusters", {"n_clusters": 2}),
        ({"DateTime": "when", "spread": "Time"}, "mifs", {"exclude": "momentum,when"}),
        ({"DateTime": "when"}, "mifs", {"date_format": "yearFirst"}),
    ],
)
def test_what_only_the_cells_can_settle_is_let_through(tmp_path, names, model, parameters):
    SMALL.rename(columns=names).to_csv(tmp_path / "table", index=False)

    check((tmp_path / "table").read_bytes(), model, **parameters)

    assert mifs.run(model, tmp_path / "table", **parameters).data.rows_read == 60


def test_dates_under_any_name_do_not_count_against_a_limit(set_limit):
    content = SMALL.rename(columns={"DateTime": "when"}).to_csv(index=False).encode()

    set_limit("max_permuted_gains", 200 * 2)
    check(content)

    set_limit("max_permuted_gains", 200 - 1)
    with pytest.raises(mifs.InputError, match="MIFS_MAX_PERMUTED_GAINS"):
        check(content)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"features": "nothing"}, "no such column"),
        ({"features": "spread", "exclude": "spread"}, "no feature columns"),
        ({"target": "spread", "target_kind": "value", "holdout": 0.3}, "Set horizon"),
    ],
)
def test_what_no_content_can_mend_is_refused_even_in_joined_gzip_files(parameters, message):
    header, rows = EXAMPLE.read_bytes().split(b"\n", 1)

    with pytest.raises(mifs.InputError, match=message):
        check(gzip.compress(header + b"\n") + gzip.compress(rows), **parameters)
