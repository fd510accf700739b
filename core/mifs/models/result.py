"""The base of every model's result."""

import csv
import io
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import PrivateAttr, computed_field

from mifs.base.docstrings import describe_fields, with_section
from mifs.base.documents import Document
from mifs.base.errors import InputError, quote
from mifs.base.files import File, say_files
from mifs.base.spreadsheet_guard import never_a_formula
from mifs.base.wording import Interface, spell

if TYPE_CHECKING:
    import matplotlib.figure
    import pandas as pd

    from mifs.report.page import Report
    from mifs.table.data_report import DataReport
    from mifs.table.parameters import TableParameters


FORMAT_VERSION = 2
"""Of the results that this version writes. `stored.py` upgrades those of earlier ones."""


class Result(Document):
    """What every model's result offers: its main table, its findings and its report."""

    report_module: ClassVar[str]
    """Holds `report(result)`. It is imported on first use, since matplotlib loads slowly."""

    columns: ClassVar[Sequence[str]] = ("Feature", "Score")
    """Those of the main table when it has no rows."""

    if TYPE_CHECKING:  # Each result declares them, so that they come after the answer in the JSON.
        data: DataReport
        parameters: TableParameters

    _files: Mapping[str, File] = PrivateAttr({})

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        attributes = describe_fields(cls.model_fields, defaults=False)
        cls.__doc__ = with_section(cls.__doc__, "Attributes", attributes)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def format_version(self) -> int:
        """The version of the result's format. It rises when keys are added."""
        return FORMAT_VERSION

    def __eq__(self, other: object) -> bool:
        """Where their files are kept makes no difference."""
        return type(self) is type(other) and vars(self) == vars(other)

    @property
    def file_names(self) -> list[str]:
        """The tables that the model made, which are too large to be part of the result."""
        return []

    def with_files(self, files: Mapping[str, File]) -> Self:
        """Attach the tables that `file_names` lists."""
        self._files = files
        return self

    def file(self, name: str) -> File:
        """One of the tables in `file_names`, with `to_frame()` and `save(path)`."""
        if name not in self._files:
            raise InputError(f"There is no file {quote(name)}. {say_files(list(self._files))}")
        return self._files[name]

    @abstractmethod
    def rows(self, brief: bool = False) -> Sequence[dict[str, Any]]:
        """The main table of the result. `brief` fits a terminal."""

    @abstractmethod
    def _findings(self) -> list[str]:
        """With parameters in backticks, as `spell` takes them."""

    def findings(self, interface: Interface = "python") -> list[str]:
        """Sentences to read beside the main table. They spell parameters as `interface` does."""
        return [spell(sentence, interface) for sentence in self._findings()]

    def cautions(self, interface: Interface = "python") -> list[str]:
        """Sentences on the parameters that had no effect, or that rest on a guess."""
        cautions = self.parameters.cautions(has_dates=bool(self.data.first_date))
        return [spell(sentence, interface) for sentence in cautions]

    def notes(self, interface: Interface = "python") -> list[str]:
        """The findings, the cautions, and how the table was read."""
        return [*self.findings(interface), *self.cautions(interface), *self.data.notes(interface)]

    def to_frame(self) -> "pd.DataFrame":
        """The main table."""
        import pandas as pd

        rows = self.rows()
        return pd.DataFrame(rows, columns=None if rows else list(self.columns))

    def to_csv(self) -> str:
        """The main table as CSV, in which no text can act as a spreadsheet's formula."""
        rows = self.rows()
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow(rows[0] if rows else self.columns)
        writer.writerows(map(never_a_formula, row.values()) for row in rows)
        return text.getvalue()

    def to_html(self) -> str:
        """The report, as one page that needs no other file."""
        return self._report().html(whole_page=True)

    def plot(self) -> list["matplotlib.figure.Figure"]:
        """The report's figures."""
        return self._report().figures()

    def _repr_html_(self) -> str:
        return self._report().html(whole_page=False)

    def _report(self) -> "Report":
        report: Report = import_module(self.report_module).report(self)
        return report.with_reading(self.data, self.parameters, self.cautions("http"))
