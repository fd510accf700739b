"""Which parts of the combined test suit a target."""

from mifs.base.errors import InputError
from mifs.inference.parameters import Predict
from mifs.table.prepare.samples import Samples


def has_size(samples: Samples) -> bool:
    """Whether the target can lie far out on either side. Classes and flags cannot."""
    target = samples.target
    return not samples.has_classes and bool(
        ((target > target.min()) & (target < target.max())).any()
    )


def require_meaning(predict: Predict, samples: Samples) -> None:
    """Refuse to look for what the target does not have."""
    if predict == "size" and not has_size(samples):
        raise InputError("The target has only two values, and so no size. Leave `predict` out.")
    if predict == "direction" and not samples.has_order:
        raise InputError(
            "The target's classes are words, so none is higher than another. Write them as "
            "numbers, such as -1, 0 and 1, or leave `predict` out."
        )
