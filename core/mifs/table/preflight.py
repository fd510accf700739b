"""Refuse at submission what the head of a file shows to be unusable. Loads no numerics."""

from mifs.table.bounds import FEWEST_ROWS
from mifs.table.faults import too_few_rows
from mifs.table.parameters import TableParameters
from mifs.table.prepare.role_assignment import assign_roles
from mifs.table.read.body import unwrap_head
from mifs.table.read.layout import find_encoding, find_layout
from mifs.table.read.records import check_widths


def check_head(start: bytes, parameters: TableParameters | None) -> None:
    """`start` is the first HEAD_BYTES of what was sent. A dataset comes without parameters."""
    head = unwrap_head(start)
    if head.is_parquet:
        return  # It describes its columns at its end.
    layout = find_layout(head, find_encoding(head.content))
    check_widths(iter(layout.sample), len(layout.names), layout.separator)
    if parameters:
        assign_roles(layout.names, parameters)
    if layout.is_all_in_sample and len(layout.sample) < FEWEST_ROWS:
        raise too_few_rows(len(layout.sample), read=len(layout.sample), dropped={})
