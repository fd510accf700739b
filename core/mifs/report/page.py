"""The parts of a report, and the page that they make."""

import base64
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any, Self

import matplotlib
from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from mifs.base.documents import format_cell
from mifs.base.errors import listing, printable, quote
from mifs.base.parameters import Parameters
from mifs.table.data_report import DataReport

ACCENT, WARNING, MUTED = "#1d63b8", "#c2571a", "#a9b1bc"

_STYLE: Any = {
    "svg.fonttype": "none",  # The browser has the fonts for names in any script.
    "svg.hashsalt": "mifs",
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "axes.titlesize": 10,
    "legend.frameon": False,
}
_drawing = Lock()  # matplotlib's settings are global, and the API has threads.
_templates = Environment(
    loader=PackageLoader("mifs.report", "."), autoescape=True, undefined=StrictUndefined
)
_templates.filters["cell"] = format_cell


@dataclass(frozen=True)
class Chart:
    title: str
    draw: Callable[[Axes], object]
    height: float = 2.6
    is_wide: bool = False

    def figure(self) -> Figure:
        with _styled():
            figure = Figure(
                figsize=(8.8 if self.is_wide else 4.4, self.height), layout="constrained"
            )
            self.draw(figure.add_subplot(title=label(self.title, 48)))
        return figure

    def image(self) -> str:
        """A data URL. As an image, the SVG can run nothing."""
        figure, svg = self.figure(), io.BytesIO()
        with _styled():
            figure.savefig(svg, format="svg", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    charts: Sequence[Chart] = ()
    table: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Report:
    headline: str
    answer: Sequence[str]
    sections: Sequence[Section]

    def with_reading(self, data: DataReport, parameters: Parameters, cautions: list[str]) -> Self:
        """With the section that ends every report: how the table was read."""
        reading = _reading_section(data, parameters, cautions)
        return replace(self, sections=[*self.sections, reading])

    def figures(self) -> list[Figure]:
        return [chart.figure() for section in self.sections for chart in section.charts]

    def html(self, whole_page: bool) -> str:
        return _templates.get_template("report.html").render(report=self, whole_page=whole_page)


def label(name: str, longest: int = 22) -> str:
    text = printable(name)
    return text if len(text) <= longest else text[: longest - 1] + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def by_sign(values: Sequence[float]) -> list[str]:
    return [ACCENT if value > 0 else WARNING for value in values]


def name_rows(axes: Axes, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), list(map(label, names)))
    axes.locator_params(axis="x", nbins=5)
    axes.invert_yaxis()


def bars(
    axes: Axes, names: Sequence[str], values: Sequence[float], errors: Sequence[float] | None = None
) -> None:
    axes.barh(range(len(names)), values, 0.6, xerr=errors, color=by_sign(values))
    axes.axvline(0, color=MUTED, linewidth=1)
    name_rows(axes, names)


def _reading_section(data: DataReport, parameters: Parameters, cautions: list[str]) -> Section:
    def shown(value: object) -> str:
        if isinstance(value, list):
            return listing(value, quoted=False)
        return quote(value) if value in (",", ";", "|", "\t") else format_cell(value)

    def listed(facts: dict[str, Any]) -> str:
        given = {key: value for key, value in facts.items() if value not in (None, [], "")}
        return ", ".join(f"{key} = {shown(value)}" for key, value in given.items())

    facts = {
        **{
            f"Rows dropped: {why.replace('_', ' ')}": f"{n:,}"
            for why, n in data.rows_dropped.items()
        },
        "Dates": data.date_format or "none",
        "File": listed(data.file.to_dict()),
        "Parameters": listed(parameters.to_show()),
    }
    table = [{"What": what, "As read": value} for what, value in facts.items()]
    return Section(
        "How the table was read", " ".join([*data.notes("http"), *cautions]), table=table
    )


@contextmanager
def _styled() -> Iterator[None]:
    with _drawing, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield
