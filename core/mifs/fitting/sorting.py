"""An argsort at the speed of a plain sort, which is three times as fast.

A key holds a row's part in its top bits, as much of its value as fits, and its place in the part.
The few values that differ only in the bits that were cut off are put right afterwards.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Flags, Floats, Integers, Rows
from mifs.base.compiling import kernel

Keys = NDArray[np.uint64]

_SIGN, _ALL = np.uint64(1 << 63), np.uint64((1 << 64) - 1)
_MOST_MOVES_PER_ROW = 8


class Sorted(NamedTuple):
    """Each part of the rows on its own, lowest first, and its gaps last."""

    order: Rows
    is_tied: Flags
    """By place: whether the value equals the one before it in its part."""
    starts: Integers
    ends: Integers
    """Where each part's gaps begin."""


def sort_parts(values: Floats, starts: Integers | None = None) -> Sorted:
    """Part k is the rows from starts[k] up to starts[k + 1]. By default all are one part."""
    starts = np.array([0, len(values)]) if starts is None else starts
    values = np.ascontiguousarray(values).view()
    values.flags.writeable = False  # As many features are, so that one compiled form serves all.
    part_bits = (len(starts) - 2).bit_length()
    place_bits = (int((starts[1:] - starts[:-1]).max()) - 1).bit_length()
    keys, ends = _keys(values, starts, np.uint64(part_bits), np.uint64(place_bits))
    keys.sort()
    found = Sorted(np.empty(len(keys), np.uint32), np.zeros(len(keys), np.bool_), starts, ends)
    if not _unpack(keys, values, np.uint64(place_bits), found):
        for start, end in pairwise(starts):
            found.order[start:end] = order = start + np.argsort(values[start:end])
            found.is_tied[start + 1 : end] = values[order[1:]] == values[order[:-1]]
    return found


@kernel
def _keys(
    values: Floats, starts: Integers, part_bits: np.uint64, place_bits: np.uint64
) -> tuple[Keys, Integers]:
    keys, ends = np.empty(len(values), np.uint64), starts[1:].copy()
    for part in range(len(ends)):
        rows, gaps = slice(starts[part], starts[part + 1]), 0
        numbers, its_keys = values[rows], keys[rows]
        top = np.uint64(part) << (np.uint64(64) - part_bits) if part else np.uint64(0)
        for place in range(len(numbers)):
            is_gap, bits = np.isnan(numbers[place]), np.float64(numbers[place] + 0).view(np.uint64)
            rising = _ALL if is_gap else ~bits if bits & _SIGN else bits | _SIGN
            kept = rising >> (part_bits + place_bits) << place_bits
            its_keys[place] = top | kept | np.uint64(place)
            gaps += is_gap
        ends[part] -= gaps
    return keys, ends


@kernel
def _unpack(keys: Keys, values: Floats, place_bits: np.uint64, found: Sorted) -> bool:
    """Fill in the order and the ties. False if too many values are too close for their keys."""
    moves_left, mask = _MOST_MOVES_PER_ROW * len(keys), ~(_ALL << place_bits)
    for part, end in enumerate(found.ends):
        start, stop = found.starts[part], found.starts[part + 1]
        its_keys, order, is_tied = keys[start:stop], found.order[start:stop], found.is_tied[start:]
        for place in range(len(order)):
            order[place] = np.uint64(start) + (its_keys[place] & mask)
        for place in range(1, end - start):
            if its_keys[np.uint64(place)] ^ its_keys[np.uint64(place - 1)] <= mask:
                row, at = order[place], place
                while at and values[order[at - 1]] > values[row]:
                    order[at], is_tied[at] = order[at - 1], is_tied[at - 1]
                    at, moves_left = at - 1, moves_left - 1
                order[at], is_tied[at] = row, at > 0 and values[order[at - 1]] == values[row]
                if moves_left < 0:
                    return False
    return True
