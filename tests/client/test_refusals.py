import pickle

import pytest

from mifs.base.errors import InputError
from mifs.client.refusals import as_error
from mifs.jobs.schema import Problem


@pytest.mark.parametrize(
    ("stored", "command"),
    [
        ("folds is 9, but it has 7 folds.", "--folds is 9, but it has 7 folds."),
        ("exclude names 'targetKind'.", "--exclude names 'targetKind'."),
        ("holdout=0.3 leaves 2 rows.", "--holdout 0.3 leaves 2 rows."),
        (
            "The target is flat. Lower horizon or lag.",
            "The target is flat. Lower --horizon or --lag.",
        ),
        ("Set dateFormat=dayFirst or timeColumn.", "Set --date-format dayFirst or --time-column."),
        ("As in target=A B&targetKind=nav.", "As in --target 'A B' with --target-kind nav."),
    ],
)
def test_a_problem_of_the_first_release_is_respelled(stored, command):
    assert as_error(Problem.of(422, stored)).spelled("command") == command


def test_an_error_keeps_its_spellings_through_json_and_pickle():
    sent = Problem.of_input(InputError("Set `target_kind=nav`.")).model_dump_json()

    error = pickle.loads(pickle.dumps(as_error(Problem.model_validate_json(sent))))

    assert str(error) == error.args[0] == 'Set target_kind="nav".'
    assert error.spelled("command") == "Set --target-kind nav."
    assert "`" not in sent
