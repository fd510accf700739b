"""From a statistic in each run to p-values that are corrected for the number of candidates."""

import numpy as np

from mifs.base.arrays import Floats

_ROUNDING = 1e-9


def standardise(gains: Floats, is_panel: bool) -> Floats:
    """T[r, j]: each gain against the candidate's own runs, or -inf if there is no scale.

    Slow features have large gains by chance, and would otherwise drown a real fast one. In a panel,
    part of a gain comes from fixed differences between symbols, and no run changes it. A ratio to
    the mean would be diluted by that part; a z-score is not. The cube root makes χ² near normal.
    """
    if is_panel:
        roots = np.cbrt(gains)
        excess, scale = roots - roots.mean(axis=0), roots.std(axis=0)
    else:
        excess, scale = gains, gains.mean(axis=0)
    scores: Floats = excess / np.maximum(scale, _ROUNDING)
    scores[:, scale <= _ROUNDING] = -np.inf
    return scores


def share_at_least(by_run: Floats, observed: Floats) -> Floats:
    """For each observed figure, the share of the runs that reach it."""
    return (len(by_run) - np.sort(by_run).searchsorted(observed - _ROUNDING)) / len(by_run)


def corrected_p_values(gains: Floats, is_panel: bool) -> Floats:
    """The maximum over the candidates pays for having searched them all."""
    scores = standardise(gains, is_panel)
    return share_at_least(scores.max(axis=1), scores[0])


def as_t_values(z_values: Floats, terms: int) -> Floats:
    """A sum of so many terms, over the root of their squares, is under √terms. A t-value is not."""
    return np.asarray(z_values / np.sqrt(1 - z_values**2 / (terms + 1)))


def as_normal_squares(t_squares: Floats, degrees: Floats | int) -> Floats:
    """By Wallace's approximation, the squares of the normal numbers that are as rare."""
    return np.asarray((degrees - 0.5) * np.log1p(t_squares / degrees))
