"""Random orders that follow from a key.

Run r of step s has one key, which depends on (seed, s, r) alone, and all its randomness comes from
that key. So threads and workers cannot change a result.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mifs.base.arrays import Rows
from mifs.base.compiling import inner_kernel, kernel

Keys = NDArray[np.uint64]
_SEGMENTS = 4
FIRST_FREE_OUTPUT = _SEGMENTS + 2
"""`reorder_ring` uses the outputs of its key before this one."""


@lru_cache(maxsize=32)  # On a small table, seeding takes as long as fifty moves.
def run_keys(seed: int, step: int, runs: int) -> Keys:
    """The first ones of a step. They are shared, and must not be changed."""
    return np.random.PCG64([seed, step]).random_raw(runs)


@kernel
def reorder_ring(places: Rows, sources: Rows, block: int, key: np.uint64) -> None:
    """Cut the ring 0, 1, 2, ... at random between blocks, reorder the pieces, and rotate.

    `places` holds each place of the ring once. `sources` gets what then stands at each of them.
    """
    length = len(places)
    cuts = np.zeros(_SEGMENTS + 1, np.int64)
    for cut in range(_SEGMENTS):
        place = block * _below(length // block, mix(key, cut))
        while cut and cuts[cut - 1] > place:  # Keep them sorted.
            cuts[cut] = cuts[cut - 1]
            cut -= 1
        cuts[cut] = place
    cuts[_SEGMENTS] = cuts[0] + length
    pieces = np.arange(_SEGMENTS).astype(np.uint32)
    shuffle(pieces, mix(key, _SEGMENTS))
    rotation = block * _below(length // block, mix(key, _SEGMENTS + 1))

    starts, shifts = np.empty((2, _SEGMENTS), np.uint32)
    start = 0
    for turn, piece in enumerate(pieces):
        starts[turn], shifts[turn] = start, (cuts[piece] - start) % length
        start += cuts[piece + 1] - cuts[piece]
    # With scalars of 32 bits and no division, this loop is a vector one.
    (_, second, third, fourth), (by_first, by_second, by_third, by_fourth) = starts, shifts
    ring, back = np.uint32(length), np.uint32(length - rotation)
    for item in range(length):
        at = _onward(places[item], back, ring)
        early, late = by_first if at < second else by_second, by_third if at < fourth else by_fourth
        sources[item] = _onward(at, early if at < third else late, ring)


@inner_kernel
def _onward(place: np.uint32, steps: np.uint32, length: np.uint32) -> np.uint32:
    """(place + steps) % length, for at most one round. numba's + and - would widen the numbers."""
    total: np.uint32 = np.add(place, steps)
    return min(total, np.uint32(np.subtract(total, length)))


@kernel
def shuffle(items: Rows, key: np.uint64) -> None:
    for place in range(1, len(items)):
        other = _below(place + 1, mix(key, place))
        items[place], items[other] = items[other], items[place]


@kernel
def _below(bound: int, random: np.uint64) -> int:
    """A number from 0 to bound - 1. The bound is under 2^32."""
    return np.int64(((random >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))  # type: ignore[return-value]


@kernel
def mix(key: np.uint64, position: int) -> np.uint64:
    """Output `position` of the SplitMix64 generator that starts at `key`."""
    bits = key + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))
