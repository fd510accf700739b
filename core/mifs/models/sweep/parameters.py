"""The parameters of the sweep model."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import Field, WithJsonSchema, create_model, field_validator, model_validator
from pydantic.alias_generators import to_camel

from mifs.base.errors import InputError, RunError, quote
from mifs.inference.parameters import MOST_RUNS
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.models.sweep.grid import MOST_SETTINGS, entries_of
from mifs.table.notation import ReadOptions
from mifs.table.parameters import TableParameters

Values = dict[str, Any]
"""The value of each parameter that varies, by its name in Python."""
_AS_TEXTS = WithJsonSchema({"type": "array", "items": {"type": "string"}}, mode="validation")

if TYPE_CHECKING:
    _Unchecked = SelectionParameters
else:  # Each field on its own. Whether they go together is asked of each setting.
    _Unchecked = create_model(
        "_Unchecked",
        __base__=TableParameters,
        **{name: (one.annotation, one) for name, one in SelectionParameters.model_fields.items()},
    )


class SweepParameters(_Unchecked):
    """Those of the mifs model, which hold in every setting unless they vary."""

    vary: Annotated[dict[str, list[Any]], _AS_TEXTS] = Field(
        default_factory=lambda: {"horizon": [1, 5, 21]}
    )
    """The parameters to try in every combination, each with its values. Default: horizon=1,5,21."""

    @property
    def grid(self) -> list[Values]:
        """Each setting's values. The last parameter changes fastest."""
        return [dict(zip(self.vary, one, strict=True)) for one in product(*self.vary.values())]

    @property
    def first_run(self) -> TableParameters:
        return self.setting(self.grid[0])

    def setting(self, values: Values) -> SelectionParameters:
        """All parameters of one setting."""
        shared = {name: value for name, value in self if name != "vary"}
        with blaming(values):
            return SelectionParameters.parse(shared | values)

    def to_show(self) -> dict[str, Any]:
        fixed = self.model_dump(mode="json", exclude={"vary", *self.vary})
        return {to_camel(name): " or ".join(map(str, of)) for name, of in self.vary.items()} | fixed

    def cautions(self, has_dates: bool) -> list[str]:
        return self.first_run.cautions(has_dates)

    @field_validator("vary", mode="before")
    @classmethod
    def _as_grid(cls, vary: object) -> dict[str, list[Any]]:
        grid: dict[str, list[Any]] = {}
        for written, values in entries_of(vary):
            name = SelectionParameters.name_of(written)
            if name in {option.name for option in fields(ReadOptions)}:
                raise ValueError(f"`{name}` cannot vary, since the file is read once for all.")
            grid[name] = grid.get(name, []) + values
            if not values:
                raise ValueError(f"`vary` gives no value for `{name}`. Add some.")
        if not grid:
            raise ValueError("`vary` is empty. Name a parameter, as in horizon=1,5,21.")
        if prod(map(len, grid.values())) > MOST_SETTINGS:
            raise ValueError(f"`vary` makes too many settings: the most is {MOST_SETTINGS}.")
        return {name: _distinct(name, values) for name, values in grid.items()}

    @model_validator(mode="after")
    def _each_setting_can_pass(self) -> Self:
        for name in self.vary:
            if getattr(self, name) != SelectionParameters.model_fields[name].default:
                raise ValueError(
                    f"`{name}` is set, but it also varies. Leave it out, or set `vary`, whose "
                    "default is horizon=1,5,21."
                )
        grid = list(map(self.setting, self.grid))
        if "horizon" in self.vary and {one.target_kind for one in grid} <= {"value", "label"}:
            raise ValueError(
                "A ready-made target is the same at every `horizon`. Set `vary` to columns that "
                "look different spans ahead, as in target=next_day,next_week, or to other "
                "parameters."
            )
        for setting in grid:
            if not setting.test_decides:
                raise ValueError(
                    "A sweep rests on the test. Set `alpha` under 1, with `permutations`."
                )
            runs, searches = setting.fixed_runs or MOST_RUNS, setting.searches * len(grid)
            if setting.alpha < searches / (runs + 1):
                raise ValueError(
                    f"Corrected for {len(grid)} settings, {runs} permutations give no p-value "
                    f"under {searches}/{runs + 1}. Raise `alpha` or `permutations`."
                )
        return self


def _distinct(name: str, values: list[object]) -> list[Any]:
    """As the parameter's own type has them. A repeat would only make the correction harsher."""
    parsed = [getattr(_Unchecked.parse({name: value}), name) for value in values]
    return [value for place, value in enumerate(parsed) if value not in parsed[:place]]


def mention(values: Values) -> str:
    """A setting, for a message."""

    def written(value: object) -> str:
        if isinstance(value, list):
            value = ",".join(value)
        return quote(value) if isinstance(value, str) else json.dumps(value)

    return ", ".join(f"`{name}={written(value)}`" for name, value in values.items())


@contextmanager
def blaming(values: Values) -> Iterator[None]:
    """An error in here names the setting."""
    try:
        yield
    except RunError:
        raise
    except InputError as error:
        raise type(error)(f"With {mention(values)}: {error.message}") from error
