"""A server's problem document, as the error that a local run would raise."""

import re

from pydantic.alias_generators import to_snake

from mifs.base.errors import InputError, ServiceError
from mifs.base.wording import QUOTED, Interface, spell
from mifs.jobs.schema import Problem

_BAD_INPUT = (400, 404, 409, 413, 422)

# How version 0.1 named parameters. Its problems have no spellings, and are still in databases.
_NEVER_PLAIN_WORDS = (
    "binEdges|criticalThreshold|crossSection|dateFormat|featureBinsOrTails|featureGrouping|horizon|"
    "lag|maxFeatures|minCramersV|nClusters|symbolColumn|targetBins|targetGrouping|targetKind|"
    "timeColumn"
)
_ALSO_PLAIN_WORDS = (
    "alpha|bins|clusters|criterion|decimal|dependence|embargo|exclude|features|folds|holdout|"
    "include|method|permutations?|split|target"
)
_OLD_MENTION = re.compile(
    rf"{QUOTED}|\btarget=(?P<column>.*?)&targetKind=nav"
    rf"|\b(?P<name>{_NEVER_PLAIN_WORDS}|^(?:{_ALSO_PLAIN_WORDS})(?= is | names )"
    rf"|(?:{_ALSO_PLAIN_WORDS})(?==))\b(?P<value>=\w+(?:\.\d+)?)?"
)


class RemoteInputError(InputError):
    """Bad input that a server found."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(_OLD_MENTION.sub(_in_backticks, problem.detail))
        self._problem, self.http_status = problem, problem.status
        self.args = (str(self),)

    def __reduce__(self) -> tuple[type["RemoteInputError"], tuple[Problem]]:
        return type(self), (self._problem,)

    def spelled(self, interface: Interface) -> str:
        return self._problem.spellings.get(interface) or spell(self.message, interface)


def as_error(problem: Problem) -> Exception:
    is_bad_input = problem.status in _BAD_INPUT
    return RemoteInputError(problem) if is_bad_input else ServiceError(problem.detail)


def _in_backticks(mention: re.Match[str]) -> str:
    if mention["column"] is not None:
        return f"`target={mention['column']!r}` with `target_kind=nav`"
    return (
        f"`{to_snake(mention['name'])}{mention['value'] or ''}`" if mention["name"] else mention[0]
    )
