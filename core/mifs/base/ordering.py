"""Features by their scores, in an order that rounding errors do not change."""

import numpy as np

from mifs.base.arrays import Flags, Floats

GAIN_TOLERANCE = 1e-12
"""Gains closer than this are equal: the rest is rounding."""


def highest(gains: Floats, among: Flags) -> int:
    """Of equal gains the first, which is the first by name."""
    return int(np.argmax(among & (gains >= gains[among].max() - GAIN_TOLERANCE)))


def best_first(scores: Floats) -> list[int]:
    """The features by falling score, and equals by name."""
    order: list[int] = np.argsort(-scores.round(12), kind="stable").tolist()
    return order
