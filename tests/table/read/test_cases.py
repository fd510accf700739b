"""Made-up files in the shapes of real ones. The scores come from pandas and scikit-learn."""

from pathlib import Path

import polars as pl
import pytest

import mifs

CASES = Path(__file__).parents[1] / "cases"
USUAL = {"target": "close", "target_kind": "nav", "feature_bins_or_tails": 2, "target_bins": 3}


@pytest.mark.parametrize(
    ("name", "parameters", "feature", "score", "data"),
    [
        (
            "transform_row.csv",
            {},
            "sig",
            0.307548,
            {"FirstDate": "2010-01-31", "LastDate": "2019-12-31"},
        ),
        ("no_header.csv", {"target": "column_5"}, "column_3", 0.423546, {"RowsRead": 121}),
        ("summary_above_header.csv", {"features": "sig,noise"}, "sig", 0.336004, {}),
        ("tickers_above_fields.csv", {"target": "PX_LAST"}, "BBB Index", 0.384160, {}),
        ("tickers_above_fields.csv", {"target": "AAA Index"}, "BBB Index", 0.384160, {}),
        (
            "two_level_header_panel.csv",
            {"target": "label_px"},
            "feature_sig",
            0.284508,
            {"Symbols": 2},
        ),
        ("space_aligned.txt", {}, "sig", 0.423546, {}),
        ("workbook.xlsx", {}, "sig", 0.289235, {}),
        ("frame.feather", {}, "sig", 0.289235, {}),
        ("gbk.csv", {"target": "净值", "encoding": "GBK"}, "动量", 0.249383, {}),
    ],
)
def test_the_right_feature_comes_first(select, name, parameters, feature, score, data):
    result = select(name, **parameters)

    first = result["Features"][0]
    assert (first["Feature"], first["Score"]) == (feature, pytest.approx(score, abs=1e-6))
    assert result["Data"].items() >= (data | {"RowsUsed": 120}).items()


def test_a_missing_column_names_the_encoding_that_was_taken(select):
    with pytest.raises(mifs.InputError, match=r"no such column.* read as cp1252; encoding names"):
        select("gbk.csv", target="净值")


def test_a_polars_frame_with_a_category_and_a_flag(embedded):
    path = CASES / "selector_category_and_bool.csv"
    frame = pl.read_csv(path, schema_overrides={"sector": pl.Categorical})
    parameters = USUAL | {"target": "y", "target_kind": "value"}

    with mifs.Client(embedded.url) as client:
        remote = client.submit("mifs", frame, **parameters).result()
    local = mifs.select(frame, **parameters)

    assert (local.picks[0].feature, round(local.picks[0].score, 6)) == ("sig", 0.357374)
    assert (remote.picks, remote.data.text_columns) == (local.picks, ["sector"])


def test_a_dataset_is_stored_before_its_encoding_is_known(embedded, tmp_path):
    path = tmp_path / "table"
    path.write_text((CASES / "gbk.csv").read_text("gbk").replace("噪声", "亜亖亗"), "gbk")
    parameters = USUAL | {"target": "净值", "encoding": "gbk"}

    with mifs.Client(embedded.url) as client:
        dataset = client.upload(path)
        stored = client.submit("mifs", dataset=dataset, **parameters).result()
        read_here = client.submit("mifs", mifs.read(path, encoding="gbk"), **parameters).result()
        client.delete_dataset(dataset)

    assert stored.picks[0].feature == read_here.picks[0].feature == "动量"
