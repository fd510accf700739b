"""A row of bits as one value for numba, so that one instruction works on up to 512 of them.

A row is eight words of an array, and so as wide as that array's type makes it. LLVM maps it to
whatever vector registers the processor has. In a row of B bytes, bit b of byte k is lane B·b + k:
one shift and one mask then turn B neighbouring lanes into B bytes.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

from mifs.base.vectors import Intrinsic, data_as, repeated

WORDS_PER_ROW = 8


class Lanes(types.Type):  # type: ignore[misc]
    """A row of bits in vector registers. It exists only inside kernels."""

    def __init__(self, word_bits: int) -> None:
        super().__init__(f"Lanes({word_bits})")
        self.word_bits = word_bits

    @property
    def vector(self) -> Any:
        return ir.VectorType(ir.IntType(self.word_bits), WORDS_PER_ROW)


register_model(Lanes)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, lanes.vector))


@intrinsic
def no_lanes(typing: Any, bits: Any) -> Intrinsic:
    """A row of zeros, as wide as those of `bits`."""
    lanes = Lanes(bits.dtype.bitwidth)
    return lanes(bits), lambda *_: lanes.vector(None)


@intrinsic
def load_lanes(typing: Any, bits: Any, row: Any) -> Intrinsic:
    """One row of a contiguous (rows, 8) array."""
    lanes = Lanes(bits.dtype.bitwidth)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rows = data_as(lanes.vector, context, builder, bits, values[0])
        index = context.cast(builder, values[1], row, types.intp)
        return builder.load(builder.gep(rows, [index]), align=1)

    return lanes(bits, row), emit


@intrinsic
def add_lanes(typing: Any, first: Any, second: Any, third: Any) -> Intrinsic:
    """A full adder in each lane: the sum's low bit, and the carry. `third` may arrive last."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b, c = values
        odd = builder.xor(a, b)
        carry = builder.or_(builder.and_(a, b), builder.and_(odd, c))
        return context.make_tuple(builder, signature.return_type, [builder.xor(odd, c), carry])

    return types.UniTuple(first, 2)(first, second, third), emit


@intrinsic
def add_digits(typing: Any, counts: Any, digits: Any, bit: Any) -> Intrinsic:
    """Add to counts[B·bit : B·bit + B] the numbers whose binary digits those lanes hold.

    `counts` is an array of uint32, and `digits` a tuple of at most 8 rows, lowest digit first.
    """
    words, size = digits.dtype.vector, digits.dtype.word_bits * WORDS_PER_ROW // 8
    as_bytes, as_counts = (ir.VectorType(ir.IntType(width), size) for width in (8, 32))

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        shift = context.cast(
            builder, values[2], bit, types.Integer.from_bitwidth(words.element.width)
        )
        shifts = repeated(shift, WORDS_PER_ROW, builder)
        low_bits = builder.bitcast(as_bytes(1), words)
        numbers = words(None)
        for place in range(digits.count):
            digit = builder.lshr(builder.extract_value(values[1], place), shifts)
            numbers = builder.or_(numbers, builder.shl(builder.and_(digit, low_bits), words(place)))
        widened = builder.zext(builder.bitcast(numbers, as_bytes), as_counts)
        target = builder.gep(data_as(as_counts, context, builder, counts, values[0]), [shift])
        builder.store(builder.add(builder.load(target, align=4), widened), target, align=4)
        return context.get_dummy_value()

    return types.none(counts, digits, bit), emit
