"""Made-up files in the shapes of real ones. The scores come from pandas and scikit-learn."""

import pytest

ERAS = {"target": "target", "target_kind": "value", "time_column": "era"}
OF_ERAS = {"RowsUsed": 300, "Symbols": 1, "SharedTimes": "cross_sections"}


@pytest.mark.parametrize(
    ("name", "parameters", "feature", "score", "data"),
    [
        (
            "monthly_month_first.csv",
            {},
            "sig",
            0.361156,
            {"RowsUsed": 126, "FirstDate": "2010-01-01", "LastDate": "2020-06-01"},
        ),
        ("ib_zone_name.csv", {}, "sig", 0.284508, {}),
        ("ticks_same_millisecond.csv", {}, "sig", 0.357374, {"SharedTimes": "file_order"}),
        ("eras_unique_ids.csv", ERAS, "feature_a", 0.188878, OF_ERAS),
        ("eras_unique_ids.csv", ERAS | {"symbol_column": "id"}, "feature_a", 0.188878, OF_ERAS),
        (
            "missing_code.csv",
            {"target": "ret", "target_kind": "value"},
            "sig",
            0.314468,
            {
                "RowsUsed": 180,
                "MissingCodes": [
                    {"Column": name, "Codes": ["-99.99"]} for name in ("other", "ret")
                ],
            },
        ),
        (
            "crsp_letter_codes.csv",
            {"target": "RET", "target_kind": "value", "lag": 1, "missing": "C"},
            "sig",
            0.379358,
            {"RowsUsed": 118, "MissingCodes": [{"Column": "RET", "Codes": ["C"]}]},
        ),
    ],
)
def test_only_the_right_feature_is_selected(select, name, parameters, feature, score, data):
    result = select(name, **parameters)

    picks = [(pick["Feature"], pick["Score"], pick["Significant"]) for pick in result["Features"]]
    assert picks == [(feature, pytest.approx(score, abs=1e-6), True)]
    assert result["Data"].items() >= ({"RowsUsed": 120} | data).items()
