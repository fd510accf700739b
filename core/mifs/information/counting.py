"""The gain I(X; Y | S) of every candidate X in every run, from counts of joint groups.

Each row holds one bit for each group of each feature: is the row in that group? Adding up the
rows of one cell of (S, Y) then counts 512 such groups at once. A permutation moves no features: it
only changes which rows are in a cell.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Codes, Floats, Integers, Rows
from mifs.base.compiling import inner_kernel, kernel
from mifs.base.ordering import GAIN_TOLERANCE
from mifs.information.lanes import WORDS_PER_ROW, Lanes, add_digits, add_lanes, load_lanes, no_lanes

Bits = NDArray[np.unsignedinteger]

MOST_LANES = 512
_ROWS_PER_TALLY = 248  # Whole eights, and few enough for eight binary digits.
_COUNTS_PER_PASS = 4
_ROWS_IN_CACHE = 1 << 14
_FEWEST_ROWS_PER_CELL = 128  # In a stretch. With fewer, tallying costs more than the cache saves.


class Cells(NamedTuple):
    """For one run or several: the rows, sorted into the cells of (S, Y).

    A long table is sorted in stretches, so that all cells find a stretch's bits in the cache.
    """

    rows: Rows
    starts: Rows
    """In run r and stretch s, cell c starts at starts[r, s, c]. Or all runs share starts[0]."""
    width: int
    """Joint group s of S and target group y make cell s · width + y."""

    @classmethod
    def of(cls, joint: Integers, targets: Codes | Integers, is_whole: bool = False) -> "Cells":
        """`targets` is one run's, or has a row for each. `is_whole` asks for one stretch."""
        width, targets = int(targets.max()) + 1, targets.reshape(-1, len(joint))
        count = (int(joint.max()) + 1) * width
        length = len(joint) if is_whole else max(_ROWS_IN_CACHE, _FEWEST_ROWS_PER_CELL * count)
        starts = np.zeros((len(targets), len(joint) // length or 1, count + 1), np.uint32)
        return cls(_sort_into_cells(joint, targets, width, starts), starts, width)


@kernel
def _sort_into_cells(joint: Integers, targets: Codes | Integers, width: int, starts: Rows) -> Rows:
    """Also fills in the starts, which come as zeros."""
    by_run, (runs, stretches, _) = np.empty(targets.shape, np.uint32), starts.shape
    for stretch, run in np.ndindex(stretches, runs):
        first, end = len(joint) * stretch // stretches, len(joint) * (stretch + 1) // stretches
        groups, target = joint[first:end], targets[run, first:end]
        rows, ends = by_run[run], starts[run, stretch]
        ends[0] = first
        for row in range(len(target)):
            ends[np.uint64(groups[row] * width + target[row])] += 1
        for cell in range(1, len(ends)):
            ends[cell] += ends[cell - 1]
        # Each cell fills from its end, which leaves its start behind.
        for row in range(len(target) - 1, -1, -1):
            place = np.uint64(groups[row] * width + target[row])
            ends[place] -= 1
            rows[ends[place]] = first + row
    return by_run


@kernel
def tile_gains(bits: Bits, widths: Integers, cells: Cells, k_ln_k: Floats) -> Floats:
    """With f(k) = k·ln(k) / n, gain = Σ f(n[s,y,x]) − Σ f(n[s,x]) − Σ f(n[s,y]) + Σ f(n[s])."""
    features, lanes = widths[0], widths.sum()
    slots = lanes + features
    counts = np.zeros((_COUNTS_PER_PASS, slots + MOST_LANES // 8), np.uint32)
    signs = np.zeros(_COUNTS_PER_PASS)
    in_group = np.zeros(slots, np.uint32)
    terms = np.empty(slots)
    gains = np.zeros((len(cells.rows), features))
    earlier = _room_for_earlier_stretches(cells, lanes)
    for run in range(len(cells.rows)):
        rows, starts, gain = cells.rows[run], cells.starts[run % len(cells.starts)], gains[run]
        _count_earlier_stretches(bits, rows, starts, lanes, earlier)
        terms[:] = 0
        margins, waiting = 0.0, 0
        for first_cell in range(0, starts.shape[1] - 1, cells.width):
            group_size = _size(starts, first_cell, cells.width)
            is_mixed = False  # Where the target has one value, no feature can add anything.
            for cell in range(first_cell, first_cell + cells.width):
                size = _size(starts, cell, 1)
                if 0 < size < group_size:
                    is_mixed, in_cell = True, counts[waiting]
                    _count_cell(bits, rows, starts, cell, earlier, lanes, in_cell)
                    _count_last_groups(size, widths, lanes, in_cell)
                    for slot in range(slots):
                        in_group[slot] += in_cell[slot]
                    if size > 1:  # f(0) = f(1) = 0
                        waiting = _queue(1.0, waiting, counts, signs, k_ln_k, terms)
                        margins -= k_ln_k[size]
            if is_mixed:
                for slot in range(slots):
                    counts[waiting, slot], in_group[slot] = in_group[slot], 0
                waiting = _queue(-1.0, waiting, counts, signs, k_ln_k, terms)
                margins += k_ln_k[group_size]
        while waiting:
            waiting = _queue(0.0, waiting, counts, signs, k_ln_k, terms)

        lane = 0
        for width in widths:
            for feature in range(width):
                gain[feature] += terms[lane + feature]
            lane += width
        for feature in range(features):
            total = gain[feature] + terms[lanes + feature] + margins
            gain[feature] = total if total > GAIN_TOLERANCE else 0.0
    return gains


@kernel
def tile_counts(
    bits: Bits, widths: Integers, features: Integers, cells: Cells, counts: Rows
) -> None:
    """Fill counts[cell, feature, group], for the cells of one run."""
    lanes, rows, starts = widths.sum(), cells.rows[0], cells.starts[0]
    in_cell = np.empty(lanes + len(features) + MOST_LANES // 8, np.uint32)
    earlier = _room_for_earlier_stretches(cells, lanes)
    _count_earlier_stretches(bits, rows, starts, lanes, earlier)
    for cell in range(len(counts)):
        _count_cell(bits, rows, starts, cell, earlier, lanes, in_cell)
        _count_last_groups(_size(starts, cell, 1), widths, lanes, in_cell)
        lane = 0
        for group, width in enumerate(widths):
            for place in range(width):
                counts[cell, features[place], group] = in_cell[lane + place]
                # The next group is the last, unless a lane for it follows.
                counts[cell, features[place], group + 1] = in_cell[lanes + place]
            lane += width


@inner_kernel
def _size(starts: Rows, first_cell: int, cells: int) -> int:
    size = np.int64(0)
    for stretch in range(len(starts)):
        size += np.int64(starts[stretch, first_cell + cells] - starts[stretch, first_cell])
    return int(size)


@kernel
def _room_for_earlier_stretches(cells: Cells, lanes: int) -> Rows:
    """By cell and lane. A table of one stretch, which may have very many cells, needs none."""
    _, stretches, ends = cells.starts.shape
    return np.empty(((ends - 1) * (stretches > 1), lanes + MOST_LANES // 8), np.uint32)


@inner_kernel
def _count_earlier_stretches(
    bits: Bits, rows: Rows, starts: Rows, lanes: int, counts: Rows
) -> None:
    """All but the last."""
    for cell, lane in np.ndindex(len(counts), lanes):
        counts[cell, lane] = 0
    for stretch in range(len(starts) - 1):
        first = rows[starts[stretch, 0]]
        counts[0, -1] = _read_ahead(bits[first : first + len(rows) // len(starts)])  # A spare lane.
        for cell in range(len(counts)):
            members = rows[starts[stretch, cell] : starts[stretch, cell + 1]]
            _add_members(bits, members, lanes, counts[cell])


@inner_kernel
def _read_ahead(bits: Bits) -> int:
    """Rows reach the cache far sooner in their order than cell by cell. The result must be kept."""
    anything = np.int64(0)
    for row in range(0, len(bits), 8 // bits.itemsize):  # One in each line of the cache.
        anything |= np.int64(bits[row, 0])
    return int(anything)


@inner_kernel
def _count_cell(
    bits: Bits, rows: Rows, starts: Rows, cell: int, earlier: Rows, lanes: int, counts: Rows
) -> None:
    for lane in range(lanes):
        counts[lane] = earlier[cell, lane] if len(earlier) else 0
    _add_members(bits, rows[starts[-1, cell] : starts[-1, cell + 1]], lanes, counts)


@inner_kernel
def _add_members(bits: Bits, members: Rows, lanes: int, counts: Rows) -> None:
    """counts[lane] += how many of the members have that lane set.

    The counts are kept in binary, one digit of all lanes in each variable. A tree of carry-save
    adders takes in eight rows for about the cost of loading them.
    """
    zero, row_bytes = no_lanes(bits), WORDS_PER_ROW * bits.itemsize
    for start in range(0, len(members), _ROWS_PER_TALLY):
        rows = members[start : start + _ROWS_PER_TALLY]
        d1 = d2 = d4 = d8 = d16 = d32 = d64 = d128 = zero
        done = 0
        while done < len(rows):
            if done + 8 <= len(rows):
                d1, d2, carry_a = _add_four_rows(d1, d2, bits, rows, done)
                d1, d2, carry_b = _add_four_rows(d1, d2, bits, rows, done + 4)
                done += 8
            else:
                d1, carry_a = add_lanes(d1, load_lanes(bits, rows[done]), zero)
                d2, carry_a = add_lanes(d2, carry_a, zero)
                carry_b = zero
                done += 1
            d4, carry = add_lanes(carry_a, carry_b, d4)
            d8, carry = add_lanes(d8, carry, zero)
            d16, carry = add_lanes(d16, carry, zero)
            d32, carry = add_lanes(d32, carry, zero)
            d64, carry = add_lanes(d64, carry, zero)
            d128, carry = add_lanes(d128, carry, zero)
        for bit in range((lanes + row_bytes - 1) // row_bytes):
            add_digits(counts, (d1, d2, d4, d8, d16, d32, d64, d128), bit)


@inner_kernel
def _add_four_rows(
    ones: Lanes, twos: Lanes, bits: Bits, rows: Rows, start: int
) -> tuple[Lanes, Lanes, Lanes]:
    """The new ones and twos, and the carry into the fours."""
    at = np.uint64(start)
    a = load_lanes(bits, rows[at])
    b = load_lanes(bits, rows[at + np.uint64(1)])
    c = load_lanes(bits, rows[at + np.uint64(2)])
    d = load_lanes(bits, rows[at + np.uint64(3)])
    ones, carry_a = add_lanes(a, b, ones)
    ones, carry_b = add_lanes(c, d, ones)
    twos, carry = add_lanes(carry_a, carry_b, twos)
    return ones, twos, carry


@inner_kernel
def _count_last_groups(size: int, widths: Integers, lanes: int, counts: Rows) -> None:
    """After the lanes' counts, put each feature's count of the rows in none of its lanes."""
    last = counts[lanes : lanes + widths[0]]
    for feature in range(len(last)):
        last[feature] = size
    start = 0
    for width in widths:
        counted = counts[start : start + width]
        for feature in range(width):
            last[feature] -= counted[feature]
        start += width


@inner_kernel
def _queue(
    sign: float, waiting: int, counts: Rows, signs: Floats, k_ln_k: Floats, terms: Floats
) -> int:
    """Have sign · f(counts[waiting]) added to the terms, and return how many now wait for that.

    One pass over four rows of counts costs a third less than four passes.
    """
    signs[waiting] = sign
    if waiting < _COUNTS_PER_PASS - 1:
        return waiting + 1
    a, b, c, d = signs[0], signs[1], signs[2], signs[3]
    for slot in range(len(terms)):
        first = a * k_ln_k[counts[0, slot]] + b * k_ln_k[counts[1, slot]]
        terms[slot] += first + (c * k_ln_k[counts[2, slot]] + d * k_ln_k[counts[3, slot]])
    return 0
