"""The gain I(X; Y | S) of every candidate X in every run, from counts of joint groups.

Each row holds one bit for each group of each feature: is the row in that group? Adding up the
rows of one cell of (S, Y) then counts 512 such groups at once. A permutation moves no data: it
only changes which rows are added.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mifs.compiled import Codes, Floats, Integers, Rows, kernel
from mifs.selection.lanes import (
    LANE_BYTES,
    LANES,
    Lanes,
    add_digits,
    add_lanes,
    load_lanes,
    no_lanes,
)
from mifs.table.timeline import renumber

GAIN_TOLERANCE = 1e-12
"""Gains closer than this are equal: the rest is rounding."""

_ROWS_PER_TALLY = 248  # Whole eights, and few enough for eight binary digits.
_ROWS_PER_PACK = 512


class Cells(NamedTuple):
    """The rows, sorted into the cells of (S, Y). Joint groups of S with one cell are left out."""

    rows: Rows
    cell_starts: Integers
    """Cell c holds rows[cell_starts[c] : cell_starts[c + 1]]."""
    group_starts: Integers
    """Joint group s holds cells group_starts[s] to group_starts[s + 1] - 1."""
    k_ln_k: Floats
    """k·ln(k) / n for k from 0 to n, the number of all rows."""


class _Tile(NamedTuple):
    """Features that share one row of lanes. Those with the most groups come first."""

    bits: Codes
    widths: Integers
    """widths[g] features have a lane for group g. A last group needs none: it is what is left."""


@dataclass(frozen=True)
class PackedFeatures:
    tiles: list[tuple[Integers, _Tile]]
    count: int
    rows: int

    def observed_gains(self, cells: Cells) -> Floats:
        """Gains by feature, with every row in its place."""
        gains: Floats = self.gains(cells, np.arange(self.rows, dtype=np.uint32)[None])[0]
        return gains

    def gains(self, cells: Cells, sources: Rows) -> Floats:
        """Gains by run and feature. In run r, row i takes the features of row sources[r, i]."""
        gains = np.empty((len(sources), self.count))
        for features, tile in self.tiles:
            gains[:, features] = _tile_gains(tile, cells, sources)
        return gains


def pack_features(codes: Codes) -> PackedFeatures:
    """Pack a (features, rows) array of group numbers."""
    lanes_needed = np.maximum(codes.max(axis=1), 1).astype(np.int64)
    waiting = np.argsort(-lanes_needed, kind="stable")
    tiles = []
    while len(waiting):
        fitting = np.searchsorted(np.cumsum(lanes_needed[waiting]), LANES, side="right")
        features, waiting = waiting[:fitting], waiting[fitting:]
        needed = lanes_needed[features]
        widths = (needed > np.arange(needed[0])[:, None]).sum(axis=1)
        bits = _aligned_rows(codes.shape[1])
        _pack(codes, features, widths, bits)
        tiles.append((features, _Tile(bits, widths)))
    return PackedFeatures(tiles, *codes.shape)


def sort_into_cells(joint: Integers, target: Codes) -> Cells:
    """`joint` numbers each row's joint group of S."""
    target_groups = int(target.max()) + 1
    cell = joint * target_groups + target
    sizes = np.bincount(cell, minlength=(joint.max() + 1) * target_groups)
    sizes = sizes.reshape(-1, target_groups)
    cells_in_group = np.count_nonzero(sizes, axis=1)
    # Where the target has one value, no feature can add anything.
    mixed = cells_in_group > 1
    rows = sort_rows(cell)
    sizes = sizes[mixed]
    k = np.arange(len(target) + 1, dtype=np.float64)
    return Cells(
        rows=rows[mixed[joint[rows]]],
        cell_starts=starts_of(sizes[sizes > 0]),
        group_starts=starts_of(cells_in_group[mixed]),
        k_ln_k=k * np.log(np.maximum(k, 1)) / len(target),
    )


def join(joint: Integers, codes: Codes) -> Integers:
    """The joint groups after one more feature, renumbered so that there are at most n."""
    return renumber(joint * (int(codes.max()) + 1) + codes)


def starts_of(sizes: Integers) -> Integers:
    """Where each of these consecutive stretches starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes)])


@kernel
def sort_rows(keys: Integers) -> Rows:
    """The row numbers in a stable order of their keys, which are small."""
    sizes = np.bincount(keys)
    free = np.cumsum(sizes) - sizes
    rows = np.empty(len(keys), np.uint32)
    for row, key in enumerate(keys):
        rows[free[key]] = row
        free[key] += 1
    return rows


def _aligned_rows(rows: int) -> Codes:
    """Zeroed rows of lanes, each within one cache line."""
    space = np.zeros((rows + 1) * LANE_BYTES, np.uint8)
    start = -space.ctypes.data % LANE_BYTES
    return space[start : start + rows * LANE_BYTES].reshape(rows, LANE_BYTES)


@kernel
def _pack(codes: Codes, features: Integers, widths: Integers, bits: Codes) -> None:
    # Bytes are built along the rows, where the loop is a vector one, and then transposed.
    block = np.empty((LANE_BYTES, _ROWS_PER_PACK), np.uint8)
    for start in range(0, len(bits), _ROWS_PER_PACK):
        block[:] = 0
        lane = 0
        for group, width in enumerate(widths):
            for feature in features[:width]:
                column = codes[feature, start : start + _ROWS_PER_PACK]
                lane_bytes, bit = block[lane % LANE_BYTES], np.uint8(1 << (lane // LANE_BYTES))
                for row in range(len(column)):
                    lane_bytes[row] |= bit * (column[row] == np.uint8(group))
                lane += 1
        packed = bits[start : start + _ROWS_PER_PACK]
        for row in range(len(packed)):
            for byte in range(LANE_BYTES):
                packed[row, byte] = block[byte, row]


@kernel
def _tile_gains(tile: _Tile, cells: Cells, sources: Rows) -> Floats:
    """With f(k) = k·ln(k) / n, gain = Σ f(n[s,y,x]) - Σ f(n[s,x]) - Σ f(n[s,y]) + Σ f(n[s])."""
    bits, widths = tile
    rows, cell_starts, group_starts, k_ln_k = cells
    features, lanes = widths[0], widths.sum()
    slots = lanes + features
    in_cell = np.empty(slots + LANE_BYTES, np.uint32)
    in_group = np.empty(slots, np.uint32)
    terms = np.empty(slots)
    gains = np.zeros((len(sources), features))
    for run in range(len(sources)):
        source, gain = sources[run], gains[run]
        terms[:] = 0
        margins = 0.0
        for group in range(len(group_starts) - 1):
            first_cell, end_cell = group_starts[group], group_starts[group + 1]
            in_group[:] = 0
            for cell in range(first_cell, end_cell):
                members = rows[cell_starts[cell] : cell_starts[cell + 1]]
                _count_lanes(bits, members, source, lanes, in_cell)
                _count_last_groups(len(members), widths, lanes, in_cell)
                for slot in range(slots):
                    in_group[slot] += in_cell[slot]
                if len(members) > 1:  # f(0) = f(1) = 0
                    _add_terms(terms, k_ln_k, in_cell, 1.0)
                    margins -= k_ln_k[len(members)]
            _add_terms(terms, k_ln_k, in_group, -1.0)
            margins += k_ln_k[cell_starts[end_cell] - cell_starts[first_cell]]

        start = 0
        for width in widths:
            gain[:width] += terms[start : start + width]
            start += width
        for feature in range(features):
            total = gain[feature] + terms[lanes + feature] + margins
            gain[feature] = total if total > GAIN_TOLERANCE else 0.0
    return gains


@kernel
def _count_lanes(bits: Codes, members: Rows, source: Rows, lanes: int, counts: Rows) -> None:
    """counts[lane] = how many of the members' source rows have that lane set.

    The counts are kept in binary, one digit of all lanes in each variable. A tree of carry-save
    adders takes in eight rows for about the cost of loading them.
    """
    counts[:] = 0
    zero = no_lanes()
    for start in range(0, len(members), _ROWS_PER_TALLY):
        rows = members[start : start + _ROWS_PER_TALLY]
        d1 = d2 = d4 = d8 = d16 = d32 = d64 = d128 = zero
        done = 0
        while done < len(rows):
            if done + 8 <= len(rows):
                d1, d2, carry_a = _add_four_rows(d1, d2, bits, source, rows, done)
                d1, d2, carry_b = _add_four_rows(d1, d2, bits, source, rows, done + 4)
                done += 8
            else:
                d1, carry_a = add_lanes(d1, load_lanes(bits, source[rows[done]]), zero)
                d2, carry_a = add_lanes(d2, carry_a, zero)
                carry_b = zero
                done += 1
            d4, carry = add_lanes(d4, carry_a, carry_b)
            d8, carry = add_lanes(d8, carry, zero)
            d16, carry = add_lanes(d16, carry, zero)
            d32, carry = add_lanes(d32, carry, zero)
            d64, carry = add_lanes(d64, carry, zero)
            d128, carry = add_lanes(d128, carry, zero)
        for bit in range((lanes + LANE_BYTES - 1) // LANE_BYTES):
            add_digits(counts, (d1, d2, d4, d8, d16, d32, d64, d128), bit)


@kernel
def _add_four_rows(
    ones: Lanes, twos: Lanes, bits: Codes, source: Rows, rows: Rows, start: int
) -> tuple[Lanes, Lanes, Lanes]:
    """The new ones and twos, and the carry into the fours."""
    at = np.uint64(start)
    a = load_lanes(bits, source[rows[at]])
    b = load_lanes(bits, source[rows[at + np.uint64(1)]])
    c = load_lanes(bits, source[rows[at + np.uint64(2)]])
    d = load_lanes(bits, source[rows[at + np.uint64(3)]])
    ones, carry_a = add_lanes(ones, a, b)
    ones, carry_b = add_lanes(ones, c, d)
    twos, carry = add_lanes(twos, carry_a, carry_b)
    return ones, twos, carry


@kernel
def _count_last_groups(size: int, widths: Integers, lanes: int, counts: Rows) -> None:
    """After the lanes' counts, put each feature's count of the rows in none of its lanes."""
    last = counts[lanes : lanes + widths[0]]
    last[:] = size
    start = 0
    for width in widths:
        counted = counts[start : start + width]
        for feature in range(width):
            last[feature] -= counted[feature]
        start += width


@kernel
def _add_terms(terms: Floats, k_ln_k: Floats, counts: Rows, sign: float) -> None:
    for slot in range(len(terms)):
        terms[slot] += sign * k_ln_k[counts[slot]]
