"""A few single-precision numbers as one value for numba, with the arithmetic of a number.

numba turns a loop over columns into vector instructions, but keeps that loop's sums in memory. A
sum that is a `Vector` stays in registers, of whatever width the processor has.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

STRIP = 16
"""The numbers in one row of a strip, which is an array of that width."""

Intrinsic = tuple[Any, Callable[..., Any]]
"""A signature, and a function that emits the instructions."""

Vector = Any
"""For annotations. It exists only inside kernels."""

_INDEX = ir.IntType(32)
_MAY_FUSE = ("contract",)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__(f"Vector({width})")
        self.width = width

    @property
    def machine_type(self) -> Any:
        return ir.VectorType(ir.FloatType(), self.width)


register_model(_Vector)(lambda manager, of: models.PrimitiveModel(manager, of, of.machine_type))


@intrinsic
def zeros(typing: Any) -> Intrinsic:
    """As many as a row of a strip has."""
    vector = _Vector(STRIP)
    return vector(), lambda *_: vector.machine_type(None)


@intrinsic
def load(typing: Any, strip: Any, row: Any) -> Intrinsic:
    """A row of a contiguous strip of singles or signed bytes."""
    vector = _Vector(STRIP)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        numbers = builder.load(_address(STRIP, context, builder, signature, values), align=1)
        is_whole = isinstance(strip.dtype, types.Integer)
        return builder.sitofp(numbers, vector.machine_type) if is_whole else numbers

    return vector(strip, row), emit


@intrinsic
def load_like(typing: Any, singles: Any, row: Any, vector: Any) -> Intrinsic:
    """A row of a contiguous array that is as wide as this vector."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(vector.width, context, builder, signature, values), align=1)

    return vector(singles, row, vector), emit


@intrinsic
def add_to(typing: Any, singles: Any, row: Any, vector: Any) -> Intrinsic:
    """singles[row] += vector, for a contiguous array of its width."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(vector.width, context, builder, signature, values)
        total = builder.fadd(builder.load(address, align=1), values[2], flags=_MAY_FUSE)
        builder.store(total, address, align=1)
        return context.get_dummy_value()

    return types.none(singles, row, vector), emit


@intrinsic
def joined(typing: Any, first: Any, second: Any) -> Intrinsic:
    """Two vectors of one width, end to end."""
    both = _Vector(2 * first.width)
    places = ir.VectorType(_INDEX, both.width)(list(range(both.width)))
    return both(first, second), lambda _, builder, __, pair: builder.shuffle_vector(*pair, places)


def data_as(machine_type: Any, context: Any, builder: Any, array_type: Any, array: Any) -> Any:
    """For an intrinsic: the array's memory, as items of that type."""
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(data, machine_type.as_pointer())


def repeated(number: Any, width: int, builder: Any) -> Any:
    """For an intrinsic: a machine vector with this number in each of its places."""
    first = builder.insert_element(ir.VectorType(number.type, width)(None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None))


def _address(width: int, context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, row = signature.args[:2]
    assert (array.ndim, array.layout) == (2, "C"), "Its rows must follow each other in memory."
    of_row = ir.VectorType(context.get_data_type(array.dtype), width)
    rows = data_as(of_row, context, builder, array, values[0])
    return builder.gep(rows, [context.cast(builder, values[1], row, types.intp)])


def _define(operation: Callable[..., Any], instruction: Callable[[Any, Any, Any], Any]) -> None:
    """The vector stands on the left. A number on the right counts for each of its places."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        (vector, other), (left, right) = signature.args, values
        if other != vector:
            right = repeated(
                context.cast(builder, right, other, types.float32), vector.width, builder
            )
        return instruction(builder, left, right)

    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, _Vector) else None)
    lower_builtin(operation, _Vector, types.Any)(emit)


def _compare(relation: str, emit: Any, a: Any, b: Any) -> Any:
    return emit.select(emit.fcmp_ordered(relation, a, b), a.type(1), a.type(0))


for _adding in (operator.add, operator.iadd):
    _define(_adding, lambda emit, a, b: emit.fadd(a, b, flags=_MAY_FUSE))
for _subtracting in (operator.sub, operator.isub):
    _define(_subtracting, lambda emit, a, b: emit.fsub(a, b, flags=_MAY_FUSE))
_define(operator.mul, lambda emit, a, b: emit.fmul(a, b, flags=_MAY_FUSE))
_define(operator.gt, partial(_compare, ">"))
_define(operator.lt, partial(_compare, "<"))
