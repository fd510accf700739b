import pytest

from mifs.base.errors import quote
from mifs.base.wording import spell


@pytest.mark.parametrize(
    ("message", "python", "command", "http"),
    [
        ("`max_features`", "max_features", "--max-features", "maxFeatures"),
        ("`target_kind=nav`", 'target_kind="nav"', "--target-kind nav", "targetKind=nav"),
        ("`alpha=1e-05`", "alpha=1e-05", "--alpha 1e-05", "alpha=1e-05"),
        ("`pairs=true`", "pairs=True", "--pairs", "pairs=true"),
        ("`time_column=`", 'time_column=""', "--time-column ''", "timeColumn="),
        ("`target='7'`", 'target="7"', "--target 7", "target=7"),
        ("`target='a `b`'`", 'target="a `b`"', "--target 'a `b`'", "target=a `b`"),
        (
            "A row's `lag`, rows' `seed`",
            *(f"A row's {d}lag, rows' {d}seed" for d in ("", "--", "")),
        ),
    ],
)
def test_each_interface_has_its_spelling(message, python, command, http):
    assert [spell(message, to) for to in ("python", "command", "http")] == [python, command, http]


@pytest.mark.parametrize("name", ["`max_features`", "it's `lag`", "'\"`lag`\\", "\n`lag=1`"])
def test_a_users_text_stays_as_it_is(name):
    assert spell(f"`exclude` names {quote(name)}.", "command") == f"--exclude names {quote(name)}."
