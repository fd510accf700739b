import base64
import re
from xml.etree import ElementTree

import pandas as pd
import pytest

import mifs
from tests.support.data import EXAMPLE, example, panel

ODD_NAMES = {"momentum": "<b>$\\bad{$</b>", "spread": "_動量\x1b&", "momentum_copy": "<script>"}


def texts_in_figures(html):
    figures = map(base64.b64decode, re.findall('base64,(.+?)"', html))
    return ["".join(ElementTree.fromstring(svg).itertext()) for svg in figures]


def test_the_report_opens_with_the_answer_and_needs_no_other_file():
    result = mifs.select(EXAMPLE, holdout=0.3)

    html = result.to_html()

    assert "<h1>2 of 12 candidates predict the target" in html
    assert "repeats momentum" in html
    assert not re.search(r"https?://|<script|<link", html)
    titles = [figure.axes[0].get_title("left") for figure in result.plot()]
    assert titles == ["Cumulative information", *["momentum", "spread"] * 3, "Gain on later rows"]
    assert len(texts_in_figures(html)) == len(titles)
    assert result._repr_html_() in html


def test_names_stay_text():
    html = mifs.select(example().rename(columns=ODD_NAMES)).to_html()

    assert not re.search("<b>|<script|\x1b", html)
    assert "<b>$\\bad{$</b>" in texts_in_figures(html)[0]
    assert "_動量\\x1b&" in texts_in_figures(html)[0]


@pytest.mark.parametrize(
    ("table", "parameters", "headline"),
    [
        (example(), {"features": "noise_1"}, "None of the 1"),
        (example(), {"min_cramers_v": 99}, "None of the 12 candidates met minCramersV"),
        (example(), {"permutations": 0, "max_features": 2, "target_bins": 9}, "not all by a test"),
        (example()[:7], {"include": "spread"}, "not all by a test"),
        (panel(), {"cross_section": True, "pairs": True}, "1 of 3 candidates predicts"),
        (
            pd.DataFrame({"x": list("ab") * 20, "y": list("$_") * 20}),
            {"target": "y", "target_kind": "label", "permutation": "within"},
            "1 of 1",
        ),
    ],
    ids=["nothing", "screened", "untested", "tiny", "panel", "classes"],
)
def test_every_kind_of_result_has_a_report(table, parameters, headline):
    assert headline in mifs.select(table, **parameters).to_html()
