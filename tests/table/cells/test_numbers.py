import numpy as np
import pandas as pd
import pytest

from mifs import InputError

NAN = np.nan


def table(cells, separator="\t", other="1"):
    rows = (separator.join([other, cell]) for cell in [*cells, *cells, *cells, ""])
    return "\n".join([f"NAV{separator}x", *rows])


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,234.5", "1,234", "12"], [1234.5, 1234, 12]),
        (["1.234,5", "1.234", "1,234"], [1234.5, 1234, 1.234]),
        (["1.764.851", "987", "1.764"], [1764851, 987, 1764]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["2 506,85", "1'000", "-,5"], [2506.85, 1000, -0.5]),
        (["12,34,567.8", "1"], [1234567.8, 1]),
        (["-1.24%", "(5%)", "(5)%", "25 bps"], [-0.0124, -0.05, -0.05, 0.0025]),
        (["$5", "-$5", "$-5", "($1,200.5)", "$(3)", "4 EUR"], [5, -5, -5, -1200.5, -3, 4]),
        (["91.82K", "0.95k", "1.5M", "2B", "3 bn"], [91820, 950, 1.5e6, 2e9, 3e9]),
        (["\N{MINUS SIGN}2.5", "2.5-", "+1e-3", "1E+02"], [-2.5, -2.5, 0.001, 100]),
        (["1.2x", "$-", "#N/A Invalid Security", "#VALEUR!"], [1.2, 0, NAN, NAN]),
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["inf", "-Inf", "1%"], [np.inf, -np.inf, 0.01]),
        (["1", "#N/A", "#DIV/0!", ".", "-", "NULL", "n/a", "None"], [1, *[NAN] * 7]),
    ],
)
def test_spellings(read, cells, numbers):
    samples = read(table(cells))

    np.testing.assert_array_equal(samples.feature("x")[: len(cells)], numbers)
    assert not samples.categories


@pytest.mark.parametrize(
    ("other", "parameters", "number"),
    [("1.5", {}, 1234), ("1,5", {}, 1.234), ("1", {"decimal": "Comma"}, 1.234)],
)
def test_a_doubtful_mark_follows_the_file(read, other, parameters, number):
    assert read(table(["1,234", "5"], other=other), **parameters).feature("x")[0] == number


def test_a_mark_that_shows_only_far_down_the_file_settles_it(read):
    content = "NAV;x\n" + "1;1.234\n" * 3000 + "1,5;5\n"

    assert read(content).feature("x")[0] == 1234


@pytest.mark.parametrize(("cell", "separator"), [("1,234", "\t"), ("1.234", ";"), ("1.234", "\t")])
def test_a_mark_that_nothing_settles_is_refused(read, cell, separator):
    with pytest.raises(InputError, match=f"Line 3, column 'x': '{cell}'.* decimal=\"comma\""):
        read(table(["5", cell], separator))


def test_two_marks_in_one_column_are_refused(read):
    with pytest.raises(InputError, match="Line 4, column 'x': '2,5' has a decimal comma"):
        read(table(["1.5", "3.5", "2,5"]))


def test_a_column_of_mostly_words_is_categorical_in_any_case(read):
    samples = read(table(["Café", " cafe\N{COMBINING ACUTE ACCENT}", "down", "3", "N/A"]))

    up, same, down, three, gap = samples.feature("x")[:5]
    assert up == same
    assert len({up, down, three}) == 3
    assert np.isnan(gap)
    assert samples.report().text_columns == ["x"]


def test_a_stray_word_in_a_frame_names_its_row_unless_the_column_is_excluded(read):
    frame = pd.DataFrame({"NAV": range(1, 7), "x": [1, 2, "tbc", 4, 5, 6], "y": range(6)})

    with pytest.raises(InputError, match="Row 3, column 'x': 'tbc'"):
        read(frame)
    assert list(read(frame, exclude="x").columns) == ["y"]
