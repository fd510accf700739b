"""The columns of Arrow data that were stored as categories without an order."""

from collections.abc import Collection
from dataclasses import replace

import pyarrow as pa

from mifs.table.table import Table


def category_fields(schema: pa.Schema) -> set[str]:
    """Parquet keeps the type only for text, but pandas notes it for numbers too."""
    if described := schema.pandas_metadata:
        return {
            column.get("field_name")
            for column in described["columns"]
            if column["pandas_type"] == "categorical" and not column["metadata"]["ordered"]
        }
    return {f.name for f in schema if pa.types.is_dictionary(f.type) and not f.type.ordered}


def with_categories(table: Table, schema: pa.Schema, fields: Collection[str]) -> Table:
    """`schema` is that of the table, whose columns may have been given other names."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    stored = [name for name in schema.names if name not in index]
    names = zip(list(table.columns)[len(table.index) :], stored, strict=False)
    return replace(table, categorical=tuple(name for name, field in names if field in fields))
