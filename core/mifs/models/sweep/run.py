"""One run of the sweep model: a selection for each setting, and the correction for them all."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mifs.base.runtime import Runtime
from mifs.models.parts import Piece, Plan
from mifs.models.stepwise import run as stepwise
from mifs.models.stepwise.result import SelectionResult
from mifs.models.sweep.correction import passing_features, profiles_of
from mifs.models.sweep.parameters import SweepParameters, blaming
from mifs.models.sweep.result import Setting, SweepResult
from mifs.table.data_report import DataReport
from mifs.table.header import Header
from mifs.table.prepare.given import find_given
from mifs.table.prepare.samples import prepare_samples
from mifs.table.table import Table

_FOUND_IN_THE_TABLE = ("time_column", "symbol_column", "target", "target_kind", "permutation")


def run(table: Table, parameters: SweepParameters, runtime: Runtime) -> Plan:
    """A name that the table lacks is refused here, before any setting has run."""
    header, targets = Header(list(table.columns), table.aliases, table.file.notes()), set()
    for values in parameters.grid:
        setting = parameters.setting(values)
        with blaming(values):
            targets.add(str(find_given(header, setting).target))
    return _Sweep(table, parameters, sorted(targets))


@dataclass(frozen=True)
class _Sweep(Plan):
    table: Table
    parameters: SweepParameters
    targets: list[str]
    """Of all settings. One is no feature for another, since it holds the same future."""

    stage = "Testing settings"

    @property
    def count(self) -> int:
        return len(self.parameters.grid)

    @property
    def cells(self) -> int:
        return self.table.rows * len(self.table.columns)

    def part(self, number: int, runtime: Runtime) -> Piece:
        setting = self.parameters.setting(values := self.parameters.grid[number])
        with blaming(values):
            samples = prepare_samples(self.table, setting, runtime)
            unnamed = samples.columns.keys() - samples.roles.named
            samples = samples.skip({name: "excluded" for name in self.targets if name in unnamed})
            result = stepwise.run(samples, setting, runtime, settings=self.count)
        return {
            "result": np.array(result.model_dump_json().encode()),
            "picks": np.array(json.dumps([pick.feature for pick in result.picks])),
        }

    def combine(self, pieces: Sequence[Piece], runtime: Runtime) -> SweepResult:
        taken = {name for piece in pieces for name in json.loads(piece["picks"].item())}
        results = [_with_candidates(piece["result"].item(), taken) for piece in pieces]
        features = passing_features(results)
        return SweepResult(
            features=features,
            settings=[
                Setting(
                    values=values,
                    target=str(result.data.target),
                    rows_used=result.data.rows_used,
                    picks=result.picks,
                    stop=result.stop,
                )
                for values, result in zip(self.parameters.grid, results, strict=True)
            ],
            profiles=profiles_of(results, first=[one.feature for one in features]),
            data=_first_reading(results),
            parameters=self._resolved(results),
        )

    def _resolved(self, results: list[SelectionResult]) -> SweepParameters:
        found = {
            name: {getattr(result.parameters, name) for result in results}
            for name in _FOUND_IN_THE_TABLE
            if name not in self.parameters.vary
        }
        shared = {name: values.pop() for name, values in found.items() if len(values) == 1}
        return self.parameters.model_copy(update=shared)


def _with_candidates(document: bytes, names: set[str]) -> SelectionResult:
    """All candidates of all settings could take gigabytes."""
    result = SelectionResult.model_validate_json(document)
    kept = [one for one in result.candidates if one.feature in names]
    return result.model_copy(update={"candidates": kept})


def _first_reading(results: list[SelectionResult]) -> DataReport:
    first = results[0].data
    if all(result.data.target == first.target for result in results):
        return first
    return first.model_copy(update={"target": f"in the first setting, {first.target}"})
