import numpy as np
import pandas as pd
import pytest

VALUE = {"target": "y", "target_kind": "value"}
RETURNS = np.sin(np.arange(40)) * 5


def table(*cells, others=RETURNS, kind=None):
    return pd.DataFrame(
        {"y": np.arange(len(cells) + 40), "x": pd.Series([*cells, *others], dtype=kind)}
    )


@pytest.mark.parametrize(
    ("frame", "codes"),
    [
        (table(-99.99, -99.99), ["-99.99"]),
        (table(-99.99, -99.99, kind="float32"), ["-99.99"]),
        (table(-99.99, -99.99, -999, -999), ["-99.99", "-999"]),
        (table(9999, 9999), ["9999"]),
        (table(-999, -999, others=10**6 * np.arange(40)), ["-999"]),
        (table(-999), []),
        (table(-123, -123), []),
        (table(-999, -999, others=180 * RETURNS), []),
        (table(99.99, 99.99, others=99 + RETURNS / 100), []),
        (table(-99, -99, others=[100] * 40), []),
    ],
)
def test_a_code_is_well_known_repeated_and_far(read, frame, codes):
    found, kept = read(frame, **VALUE), read(frame, missing="none", **VALUE)

    assert np.isnan(found.feature("x")).sum() == 2 * len(codes)
    assert [one.codes for one in found.report().missing_codes] == ([codes] if codes else [])
    assert not np.isnan(kept.feature("x")).any()


def test_declared_codes_spare_symbols_and_categories(read):
    frame = table("C", "-1", kind="str").assign(Symbol="C", rating=["B", "C"] * 21)

    found = read(frame, missing="-1,b,c", **VALUE)

    assert np.flatnonzero(np.isnan(found.feature("x"))).tolist() == [0, 1]
    assert found.feature("rating")[:2].tolist() == [0, 1]
    assert [(one.column, one.codes) for one in found.report().missing_codes] == [("x", ["-1", "C"])]
    assert "Read as missing: '-1'" in " ".join(found.report().notes())
