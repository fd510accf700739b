"""A 512-bit value for numba, so that one instruction works on 512 yes-or-no columns.

LLVM maps it to one AVX-512 register, two AVX2 ones or four NEON ones. Bit b of byte k is lane
64·b + k: one shift and one mask then turn 64 neighbouring lanes into 64 bytes.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

LANES = 512
LANE_BYTES = LANES // 8

_WORDS = ir.VectorType(ir.IntType(64), LANES // 64)
_BYTES = ir.VectorType(ir.IntType(8), LANE_BYTES)
_COUNTS = ir.VectorType(ir.IntType(32), LANE_BYTES)
_LOW_BIT_OF_EACH_BYTE = 0x0101010101010101

Intrinsic = tuple[Any, Callable[..., Any]]
"""A signature, and a function that emits the instructions."""


class Lanes(types.Type):  # type: ignore[misc]
    """512 bits in vector registers. It exists only inside kernels."""


_lanes = Lanes("Lanes")
register_model(Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))


@intrinsic
def no_lanes(typing: Any) -> Intrinsic:
    """All lanes zero."""
    return _lanes(), lambda *_: _WORDS(None)


@intrinsic
def load_lanes(typing: Any, bits: Any, row: Any) -> Intrinsic:
    """One row of a contiguous (rows, LANE_BYTES) array of bytes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = _data_as(_WORDS, context, builder, bits, values[0])
        index = context.cast(builder, values[1], row, types.intp)
        return builder.load(builder.gep(rows, [index]), align=1)

    return _lanes(bits, row), emit


@intrinsic
def add_lanes(typing: Any, first: Any, second: Any, third: Any) -> Intrinsic:
    """A full adder in each lane: the low bit of the sum, and the carry."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, c = values
        odd = builder.xor(a, b)
        carry = builder.or_(builder.and_(a, b), builder.and_(odd, c))
        return context.make_tuple(builder, signature.return_type, [builder.xor(odd, c), carry])

    return types.UniTuple(_lanes, 2)(first, second, third), emit


@intrinsic
def add_digits(typing: Any, counts: Any, digits: Any, bit: Any) -> Intrinsic:
    """Add to counts[64·bit : 64·bit + 64] the numbers whose binary digits those lanes hold.

    `counts` is an array of uint32, and `digits` a tuple of at most 8 lanes, lowest digit first.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shift = context.cast(builder, values[2], bit, types.int64)
        shifts = builder.insert_element(_WORDS(None), shift, ir.IntType(32)(0))
        shifts = builder.shuffle_vector(shifts, shifts, ir.VectorType(ir.IntType(32), 8)(None))
        numbers = _WORDS(None)
        for place in range(digits.count):
            digit = builder.lshr(builder.extract_value(values[1], place), shifts)
            digit = builder.and_(digit, _WORDS(_LOW_BIT_OF_EACH_BYTE))
            numbers = builder.or_(numbers, builder.shl(digit, _WORDS(place)))
        widened = builder.zext(builder.bitcast(numbers, _BYTES), _COUNTS)
        target = builder.gep(_data_as(_COUNTS, context, builder, counts, values[0]), [shift])
        builder.store(builder.add(builder.load(target, align=4), widened), target, align=4)
        return context.get_dummy_value()

    return types.none(counts, digits, bit), emit


def _data_as(vector: Any, context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(data, vector.as_pointer())
