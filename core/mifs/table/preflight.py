"""Refuse at submission what the head of a file shows to be unusable. Loads no numerics."""

import re
from collections.abc import Callable, Iterator
from itertools import product

from mifs.base.errors import InputError
from mifs.table.bounds import FEWEST_ROWS
from mifs.table.cells.number_spellings import PLAIN_GAPS
from mifs.table.faults import too_few_rows
from mifs.table.header import Header
from mifs.table.notation import ReadOptions
from mifs.table.parameters import TableParameters
from mifs.table.prepare.given import find_given
from mifs.table.prepare.role_assignment import Hints, assign_roles
from mifs.table.read.body import unwrap_head
from mifs.table.read.encoding import find_encoding
from mifs.table.read.layout import Layout, find_layout
from mifs.table.read.records import check_widths

_SMALL_NUMBER = re.compile(r" *[-+]?\d{0,5}([.,]\d*)?([eE]-\d+)? *")
_MOST_DOUBTFUL_COLUMNS = 20


def check_head(start: bytes, parameters: TableParameters | None) -> None:
    """`start` is the first HEAD_BYTES of what was sent. A dataset comes without parameters."""
    head = unwrap_head(start)
    options = parameters.read_options if parameters else ReadOptions()
    options.require_use(head.format)
    if head.format != "csv":
        return  # These describe their columns at their end.
    try:
        encoding = head.encoding or options.encoding or find_encoding(head.content)
    except InputError:
        if parameters or b"\0" in head.content:
            raise
        return  # Each job may name the encoding.
    layout = find_layout(head, encoding, options)
    if parameters:  # A dataset's jobs may name another header, which the rows do fit.
        check_widths(iter(layout.sample), len(layout.names), layout.written_separator)
        _check_roles(layout, parameters.first_run)
    if layout.is_all_in_sample and len(layout.sample) < FEWEST_ROWS:
        raise too_few_rows(len(layout.sample), read=len(layout.sample), dropped={})


def _check_roles(layout: Layout, parameters: TableParameters) -> None:
    """The roles depend on cells that are not here, so refuse only if any content would fail."""
    given = find_given(Header(layout.names, layout.aliases, layout.report().notes()), parameters)
    doubtful = _may_hold_times(layout)
    if len(doubtful) > _MOST_DOUBTFUL_COLUMNS:
        return
    refusals = []
    for hints in _possible_hints(doubtful):
        try:
            assign_roles(given, parameters, hints)
        except InputError as refusal:
            refusals.append(refusal)
        else:
            return
    raise refusals[0]


def _may_hold_times(layout: Layout) -> list[str]:
    """The columns in front, and all others that do not start with small numbers."""
    rows = [record.cells for record in layout.sample if len(record.cells) == len(layout.names)]
    doubtful = []
    for place, name in enumerate(layout.names):
        first = next((row[place] for row in rows if row[place] not in PLAIN_GAPS), None)
        if place < 2 or first is None or not _SMALL_NUMBER.fullmatch(first):
            doubtful.append(name)
    return doubtful


def _possible_hints(doubtful: list[str]) -> Iterator[Hints]:
    repeats: list[Callable[[list[str]], bool]] = [lambda _: False, lambda _: True]
    dates = [[], *([name] for name in doubtful)]
    for date, clocks, has_repeats in product(dates, [[], doubtful], repeats):
        yield Hints(date, clocks, (), has_repeats)
