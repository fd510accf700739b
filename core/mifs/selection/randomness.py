"""Random orders that follow from a key.

Run r of step s has one key, which depends on (seed, s, r) alone, and all its randomness comes from
that key. So threads and workers cannot change a result.
"""

import numpy as np
from numpy.typing import NDArray

from mifs.compiled import Rows, kernel

Keys = NDArray[np.uint64]
_SEGMENTS = 4
FIRST_FREE_OUTPUT = _SEGMENTS + 2
"""`reorder_ring` uses the outputs of its key before this one."""


def run_keys(seed: int, step: int, runs: int) -> Keys:
    return np.random.PCG64([seed, step]).random_raw(runs)


@kernel
def reorder_ring(moved: Rows, block: int, key: np.uint64) -> None:
    """Cut the ring 0, 1, 2, ... at random between blocks, reorder the pieces, and rotate."""
    length = len(moved)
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

    place = block * _below(length // block, mix(key, _SEGMENTS + 1))
    for piece in pieces:
        start, end = cuts[piece], cuts[piece + 1]
        while start < end:  # In stretches that pass the ring's end on neither side.
            first = start % length
            stretch = moved[place : place + min(end - start, length - first)]
            for offset in range(len(stretch)):
                stretch[offset] = first + offset
            start, place = start + len(stretch), (place + len(stretch)) % length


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
