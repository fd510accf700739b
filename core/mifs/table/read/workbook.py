"""A sheet of a workbook as a Table. It is read as CSV, so the same rules find its header."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, cast

from mifs.base.errors import InputError, LimitError, listing, quote
from mifs.base.limits import enforce, enforce_shape, limits
from mifs.base.runtime import Runtime
from mifs.base.scratch import blocks_of, scratch_file
from mifs.table.notation import ReadOptions
from mifs.table.read.body import Unwrapped, read_head
from mifs.table.read.delimited import read_csv
from mifs.table.table import Table

_EXPORTER = Path(__file__).with_name("sheet_export.py")


def read_workbook(file: Unwrapped, options: ReadOptions, runtime: Runtime) -> Table:
    """The sheet that is named, or else the only visible one that holds a table."""
    with _exporting(file.path, options.sheet) as exporter:
        output = cast(IO[bytes], exporter.stdout)
        sheet = _chosen_sheet(json.loads(output.readline() or "{}"), options.sheet)
        with scratch_file(blocks_of(output)) as path:
            if exporter.wait():
                raise _too_large()
            if not path.stat().st_size:
                raise InputError(f"The sheet {quote(sheet)} is empty. Name another in `sheet`.")
            text = Unwrapped(path, read_head(path)._replace(encoding="utf-8"), file.wrappers)
            table = read_csv(text, options, runtime, separator=",")
    shown = {"format": "workbook", "sheet": sheet, "encoding": None, "separator": None}
    return replace(table, file=table.file.model_copy(update=shown))


@contextmanager
def _exporting(path: Path, sheet: str | None) -> Iterator[subprocess.Popen[bytes]]:
    command = [sys.executable, "-P", str(_EXPORTER), json.dumps([sheet, limits().max_bytes])]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    with (
        path.open("rb") as workbook,
        subprocess.Popen(
            command,
            stdin=workbook,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        ) as exporter,
    ):
        try:
            yield exporter
        finally:
            exporter.kill()


def _chosen_sheet(told: dict[str, Any], wanted: str | None) -> str:
    enforce("max_bytes", told.get("bytes", 0))
    if "sheet" in told:
        enforce_shape(0, told["columns"])
        enforce("max_cells", told["rows"] * told["columns"])
        return str(told["sheet"])
    if "fault" in told and "limit exceeded" not in told["fault"]:  # calamine has one of its own.
        raise InputError(
            f"The file is an archive, or a workbook that is damaged or has a password "
            f"({quote(told['fault'], 100)}). Save the table as CSV, Parquet or an Excel workbook."
        )
    if "sheets" not in told:
        raise _too_large()
    sheets = listing(told["sheets"])
    if wanted is not None:
        raise InputError(f"`sheet` names {quote(wanted)}, but the workbook has only {sheets}.")
    if told["tables"]:
        raise InputError(f"The workbook has tables in the sheets {sheets}. Name one in `sheet`.")
    raise InputError(f"No visible sheet seems to hold a table. Name one of {sheets} in `sheet`.")


def _too_large() -> LimitError:
    return LimitError(
        "The workbook takes far more memory or time than its size explains. Delete any cells that "
        "lie far from the table, or save the table as CSV."
    )
