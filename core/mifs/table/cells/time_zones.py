"""Time zones that are named after a time of day, such as EST and US/Eastern."""

from functools import cache
from zoneinfo import available_timezones

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mifs.table.cells.columns import to_flags

_HOURS_AHEAD = {
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
    **{"wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2},
    **{"eest": 3, "msk": 3, "sast": 2, "ist": 5.5, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9},
    **{"awst": 8, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13, "brt": -3, "": 0},
}
_REGIONS = {"et": "america/new_york", "ct": "america/chicago", "pt": "america/los_angeles"}
_OF_SEVERAL_PLACES = ("cst", "ist")
_NAMES = "|".join(filter(None, [*_HOURS_AHEAD, *_REGIONS, "japan", "hongkong", "singapore"]))
ZONE_NAME = rf"[a-z]+(?:/[a-z][a-z0-9_+-]*)+|{_NAMES}"
"""In lower case."""


def to_utc(
    local: NDArray[np.datetime64], zones: pa.Array, in_summer: bool
) -> NDArray[np.datetime64]:
    """NaT where a zone is unknown. A column's only zone need not be known: it orders nothing.

    `in_summer` settles the hour that comes twice when the clocks go back.
    """
    names = pc.unique(zones).to_pylist()
    instants = local.copy()
    for name in names:
        rows = to_flags(pc.equal(zones, name))
        if name in _HOURS_AHEAD:
            if len(names) > 1 or name not in _OF_SEVERAL_PLACES:
                instants[rows] -= np.timedelta64(int(60 * _HOURS_AHEAD[name]), "m")
        elif region := _regions().get(_REGIONS.get(name, name)):
            are_summer = np.full(rows.sum(), in_summer)
            zoned = pd.DatetimeIndex(local[rows]).tz_localize(region, are_summer, "shift_forward")
            instants[rows] = zoned.tz_convert(None).to_numpy()
        elif len(names) > 1:
            instants[rows] = np.datetime64("NaT", "us")
    return instants


@cache
def _regions() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones()}
