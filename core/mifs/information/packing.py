"""Features packed into one bit for each of their groups, and what is counted on them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mifs.base.arrays import Codes, Floats, Integers, Rows, aligned_zeros
from mifs.base.compiling import kernel
from mifs.base.runtime import Runtime
from mifs.information.counting import MOST_LANES, Bits, Cells, tile_counts, tile_gains
from mifs.information.lanes import WORDS_PER_ROW

_LANES_OF_A_NARROW_TILE = 128  # A quarter of the memory to read, for tables that need no more.
_MANY_ROWS = 2_000_000
_ROWS_PER_PACK = 512


class _Tile(NamedTuple):
    """Features that share one row of lanes. Those with the most groups come first."""

    bits: Bits
    widths: Integers
    """widths[g] features have a lane for group g. A last group needs none: it is what is left."""
    features: Integers


@dataclass(frozen=True)
class PackedFeatures:
    """Any number of features, in tiles that are each counted in one pass over the rows."""

    tiles: list[_Tile]
    places: Integers
    """Where each feature stands in the tiles' order."""
    group_counts: Integers
    """How many groups each feature has."""
    _unpacked: dict[int, Codes] = field(default_factory=dict)

    def codes_of(self, feature: int) -> Codes:
        """Each row's group. They are kept, since the same few picks are asked for at each step."""
        if feature not in self._unpacked:
            self._unpacked[feature] = self.unpack(feature)
        return self._unpacked[feature]

    def unpack(self, feature: int) -> Codes:
        """The same, without keeping them."""
        place, last = int(self.places[feature]), int(self.group_counts[feature]) - 1
        for tile in self.tiles:
            if place < len(tile.features):
                break
            place -= len(tile.features)
        by_byte, codes = tile.bits.view(np.uint8).T, np.full(len(tile.bits), last, np.uint8)
        for group in range(last):
            bit, byte = divmod(int(tile.widths[:group].sum()) + place, len(by_byte))
            codes -= (by_byte[byte] >> bit & 1) * np.uint8(last - group)
        return codes

    def gains(self, cells: Cells) -> Floats:
        """By run and feature."""
        by_tile = [tile_gains(tile.bits, tile.widths, cells, self.k_ln_k) for tile in self.tiles]
        gains = np.concatenate(by_tile, axis=1) if len(by_tile) > 1 else by_tile[0]
        return gains if self._is_in_order else gains.take(self.places, axis=1)

    def observed_gains(self, joint: Integers, target: Codes | Integers) -> Floats:
        """By feature, with no row moved."""
        gains: Floats = self.gains(Cells.of(joint, target))[0]
        return gains

    def counts(self, groups: Codes) -> Rows:
        """The rows in each of these groups, by group, feature and the feature's own group."""
        cells = Cells.of(np.zeros(len(groups), np.int64), groups)
        most_groups = len(self.tiles[0].widths) + 1
        counts = np.zeros((cells.width, len(self.places), most_groups), np.uint32)
        for tile in self.tiles:
            tile_counts(tile.bits, tile.widths, tile.features, cells, counts)
        return counts

    def chi_squares(self, target: Codes) -> Floats:
        """Each feature's χ² against the target, without continuity correction."""
        cells = Cells.of(np.zeros(len(target), np.int64), target)

        def of_tile(tile: _Tile) -> Floats:
            counts = np.zeros((cells.width, len(tile.features), len(tile.widths) + 1), np.uint32)
            tile_counts(tile.bits, tile.widths, np.arange(len(tile.features)), cells, counts)
            return _chi_squares(counts)

        return np.concatenate(list(map(of_tile, self.tiles)))[self.places]

    @cached_property
    def _is_in_order(self) -> bool:
        return bool((self.places == np.arange(len(self.places))).all())

    @cached_property
    def lanes(self) -> int:
        return sum(int(tile.widths.sum()) for tile in self.tiles)

    @cached_property
    def k_ln_k(self) -> Floats:
        rows = len(self.tiles[0].bits)
        k = np.arange(rows + 1, dtype=np.float64)
        table: Floats = k * np.log(np.maximum(k, 1)) / rows
        return table


def pack_features(codes: Codes, runtime: Runtime | None = None) -> PackedFeatures:
    """Pack a (features, rows) array of group numbers."""
    lanes = np.maximum(codes.max(axis=1), 1).astype(np.int64)
    order = waiting = np.argsort(-lanes, kind="stable")
    features_by_tile = []
    # Two narrow tiles take half the memory of a wide one, but for a short table twice the time.
    is_narrow = codes.shape[1] > _MANY_ROWS and lanes.sum() <= 2 * _LANES_OF_A_NARROW_TILE
    most_lanes = _LANES_OF_A_NARROW_TILE if is_narrow else MOST_LANES
    while len(waiting):
        fitting = np.searchsorted(np.cumsum(lanes[waiting]), most_lanes, side="right") or 1
        features_by_tile.append(waiting[:fitting])
        waiting = waiting[fitting:]

    def pack_tile(features: Integers) -> _Tile:
        widths = (lanes[features] > np.arange(lanes[features[0]])[:, None]).sum(axis=1)
        word = np.uint16 if widths.sum() <= _LANES_OF_A_NARROW_TILE else np.uint64
        bits = aligned_zeros((codes.shape[1], WORDS_PER_ROW), word)
        _pack(codes, features, widths, bits.view(np.uint8))
        return _Tile(bits, widths, features)

    tiles = (runtime or Runtime()).map("Packing", pack_tile, features_by_tile)
    return PackedFeatures(tiles, np.argsort(order), lanes + 1)


@kernel
def _pack(codes: Codes, features: Integers, widths: Integers, bits: Codes) -> None:
    # Bytes are built along the rows, where the loop is a vector one, and then transposed.
    size = bits.shape[1]
    block = np.empty((size, _ROWS_PER_PACK), np.uint8)
    for start in range(0, len(bits), _ROWS_PER_PACK):
        block[:] = 0
        lane = 0
        for group, width in enumerate(widths):
            for feature in features[:width]:
                column = codes[feature, start : start + _ROWS_PER_PACK]
                lane_bytes, bit = block[lane % size], np.uint8(1 << (lane // size))
                for row in range(len(column)):
                    lane_bytes[row] |= bit * (column[row] == np.uint8(group))
                lane += 1
        packed = bits[start : start + _ROWS_PER_PACK]
        for row in range(len(packed)):
            for byte in range(size):
                packed[row, byte] = block[byte, row]


@kernel
def _chi_squares(counts: Rows) -> Floats:
    """counts[outcome, feature, group]"""
    outcomes, features, groups = counts.shape
    found, by_outcome = np.zeros(features), np.zeros(outcomes)
    for outcome, group in np.ndindex(outcomes, groups):
        by_outcome[outcome] += counts[outcome, 0, group]
    rows = by_outcome.sum()
    for feature, group in np.ndindex(features, groups):
        in_group = 0.0
        for outcome in range(outcomes):
            in_group += counts[outcome, feature, group]
        for outcome in range(outcomes):
            expected = in_group * by_outcome[outcome] / rows
            if expected:
                found[feature] += (counts[outcome, feature, group] - expected) ** 2 / expected
    return found
