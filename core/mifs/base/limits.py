"""The largest input that is accepted. Each limit is set by an environment variable."""

from functools import cache
from typing import Literal, Self

from pydantic import PositiveInt, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from mifs.base.errors import LimitError, SettingsError

Limit = Literal[
    "max_bytes",
    "max_columns",
    "max_rows",
    "max_cells",
    "max_parquet_bytes",
    "max_parquet_cells",
    "max_cell_length",
    "max_permuted_gains",
    "max_compared_features",
]


class Environment(BaseSettings):
    """Settings read from MIFS_ variables."""

    model_config = SettingsConfigDict(env_prefix="MIFS_", env_ignore_empty=True, frozen=True)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as invalid:
            faults = (f"MIFS_{str(e['loc'][0]).upper()}: {e['msg']}." for e in invalid.errors())
            raise SettingsError(" ".join(faults)) from None


class Limits(Environment):
    max_bytes: PositiveInt = 2 << 30
    max_columns: PositiveInt = 20_000
    max_rows: PositiveInt = 20_000_000
    max_cells: PositiveInt = 400_000_000
    max_parquet_bytes: PositiveInt = 16 << 30
    max_parquet_cells: PositiveInt = 2_000_000_000
    max_cell_length: PositiveInt = 10_000
    max_permuted_gains: PositiveInt = 50_000_000
    max_compared_features: PositiveInt = 5_000
    max_subsets: PositiveInt = 2_000_000


_MEASURES: dict[Limit, str] = {
    "max_bytes": "The table has over {:,} bytes when unpacked. Send fewer rows or columns",
    "max_columns": "The table has over {:,} columns. Send fewer",
    "max_rows": "The table has over {:,} rows. Send fewer",
    "max_cells": "The table has over {:,} cells. Send fewer rows or columns",
    "max_parquet_bytes": "The table has over {:,} bytes, the most even for Parquet. Send less",
    "max_parquet_cells": "The Parquet file has over {:,} cells. Send fewer rows or columns",
    "max_cell_length": "A cell has over {:,} characters. Look for a quote that is never closed",
    "max_permuted_gains": "`permutations` times features or pairs is over {:,}. Ask for fewer",
    "max_compared_features": "Each two of over {:,} features would be compared. Send fewer",
}


@cache
def limits() -> Limits:
    return Limits.load()


def limit_for_parquet(usual: Literal["max_bytes", "max_cells"]) -> Limit:
    """A Parquet file has higher ones, since it is not held. But a limit that was set counts."""
    own: Limit = "max_parquet_bytes" if usual == "max_bytes" else "max_parquet_cells"
    were_set = limits().model_fields_set
    return usual if usual in were_set and own not in were_set else own


def highest_size_limit() -> Limit:
    """For a file whose format is not yet known."""
    either: list[Limit] = ["max_bytes", limit_for_parquet("max_bytes")]
    return max(either, key=lambda limit: getattr(limits(), limit))


def past(limit: Limit) -> LimitError:
    cause_and_mend = _MEASURES[limit].format(getattr(limits(), limit))
    return LimitError(f"{cause_and_mend}, or raise MIFS_{limit.upper()}.")


def enforce(limit: Limit, amount: int) -> None:
    if amount > getattr(limits(), limit):
        raise past(limit)


def enforce_shape(rows: int, columns: int) -> None:
    enforce("max_columns", columns)
    enforce("max_rows", rows)
    enforce("max_cells", rows * columns)
