"""Which permutation scheme suits a table."""

from mifs.base.arrays import Codes
from mifs.base.errors import InputError
from mifs.fitting.independence import rows_look_independent
from mifs.inference.parameters import PermutationParameters, Scheme
from mifs.table.prepare.samples import Samples


def choose_scheme(
    samples: Samples, target: Codes, parameters: PermutationParameters, is_tested: bool
) -> Scheme:
    """`within` is exact and has more power, but only where the rows are independent."""
    scheme = parameters.permutation
    if scheme == "auto":
        scheme = "within" if rows_look_independent(samples, target, parameters) else "segments"
    if scheme == "segments" and is_tested and samples.timeline.date_count == 1:
        raise InputError(
            "All usable rows have the same date, so the test has no dates to move. If the rows "
            "are independent, set `permutation=within`."
        )
    return scheme


def has_time_order(samples: Samples, scheme: Scheme) -> bool:
    """Whether the test should mind features that trend."""
    return scheme == "segments" or (scheme == "within" and bool(samples.roles.time))
