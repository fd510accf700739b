"""Arithmetic on arrays of small whole numbers, such as dates, symbols and groups."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Codes, Flags, Integers
from mifs.base.compiling import kernel

_LARGEST_BYTE = 255


def number_values(values: NDArray[np.generic]) -> Integers:
    """Number any values in their order. Equal ones share a number."""
    return np.unique(values, return_inverse=True)[1]


@kernel
def renumber(numbers: Integers) -> Integers:
    """The same for small numbers, without a sort."""
    occurs = np.zeros(numbers.max() + 1, np.int64)
    for number in numbers:
        occurs[np.uint64(number)] = 1
    ranks = np.cumsum(occurs) - 1
    closed = np.empty_like(numbers)
    for place in range(len(numbers)):
        closed[place] = ranks[np.uint64(numbers[place])]
    return closed


@kernel
def join(first: Integers, second: Codes) -> Integers:
    """One number for each pair that occurs, so there are never more than there are rows."""
    return renumber(first * (np.int64(second.max()) + 1) + second)


def number_pairs(first: Integers, second: Integers) -> Integers:
    """The same for larger numbers. It takes a sort only where most pairs do not occur."""
    pairs = first * (second.max() + 1) + second
    return renumber(pairs) if pairs.max() < len(pairs) else number_values(pairs)


def join_all(columns: Sequence[Codes], rows: int) -> Integers:
    """For any number of columns. They are joined as bytes for as long as that holds."""
    joint, waiting, size = np.zeros(rows, np.int64), np.zeros(rows, np.uint8), 1
    for codes in columns:
        width = int(codes.max()) + 1
        if size * width > _LARGEST_BYTE:
            joint, waiting, size = join(joint, waiting), codes, width
        else:
            waiting, size = waiting * np.uint8(width) + codes, size * width
    return join(joint, waiting) if columns else joint


def flags_at(places: Sequence[int] | Integers, length: int) -> Flags:
    flags = np.zeros(length, np.bool_)
    flags[places] = True
    return flags


def starts_of(numbers: Integers) -> Integers:
    """Once sorted, number k fills the places from starts[k] up to starts[k + 1]."""
    return np.concatenate([[0], np.cumsum(np.bincount(numbers))])


@kernel
def stable_order(numbers: Integers) -> Integers:
    """A stable argsort, by counting."""
    sizes = np.bincount(numbers)
    free = np.cumsum(sizes) - sizes
    order = np.empty(len(numbers), np.int64)
    for place, number in enumerate(numbers):
        order[free[number]] = place
        free[number] += 1
    return order


def places_within(numbers: Integers) -> Integers:
    """For each item, how many earlier ones have the same number."""
    order = stable_order(numbers)
    places = np.empty_like(numbers)
    places[order] = np.arange(len(order)) - starts_of(numbers)[numbers[order]]
    return places
