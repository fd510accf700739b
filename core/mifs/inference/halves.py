"""The rows in two halves by the target's direction, and in two by its size."""

import numpy as np

from mifs.base.arrays import Codes, Floats
from mifs.information.grouping import HALVES, assign_groups


def up_and_large(target: Floats, about_zero: bool) -> tuple[Codes, Codes]:
    """Two halvings of the rows: by the side of the centre, and by the distance from it.

    The centre is the median, since about zero a drift would make calm days look like up days. Flat
    days go to each side in turn, so that knowing of them tells nothing of direction.
    """
    is_flat = (target == 0) & (target.min() < 0 < target.max())
    values = np.nan_to_num(target) / 2  # Halved, so that no difference overflows.
    moves = values[~is_flat]
    lowest_up = np.zeros(1) if about_zero else HALVES.edges(moves)
    is_up = assign_groups(values, lowest_up)
    is_up[is_flat] = np.arange(is_flat.sum()) % 2
    around_cut = [*lowest_up, *np.sort(moves[moves < lowest_up.max(initial=-np.inf)])[-1:]]
    centre = 0 if about_zero or not around_cut else sum(around_cut) / 2
    distance = np.abs(values - centre)
    return is_up, assign_groups(distance, HALVES.edges(distance))
