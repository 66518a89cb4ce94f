"""Short float32 vectors for kernels whose sums must stay in registers.

Inside a kernel, vectors take `+ - *`, `min`, `max` and `abs`, and mix with numbers. LLVM maps them
to whichever registers the processor has. Nothing here checks bounds, and arrays must be float32
and contiguous along their last axis.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import config, types
from numba.core import cgutils, codegen
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_TARGET = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
# Six vectors of this width fill twelve registers, which keeps the multipliers busy.
WIDE_LANES = 32 if "+avx512f" in _TARGET else 16
_FAST = ("fast",)


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"float32x{width}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: _Vector) -> Any:
    if kind == vector:
        return value
    empty = context.get_value_type(vector)(ir.Undefined)
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(empty, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), vector.width)(None))


def _address(context: Any, builder: Any, kinds: Any, values: Any, vector: _Vector) -> Any:
    """The address of `array[index]`, for `values` that begin with an array and an index tuple."""
    array = context.make_array(kinds[0])(context, builder, values[0])
    parts = zip(cgutils.unpack_tuple(builder, values[1]), kinds[1], strict=True)
    index = [context.cast(builder, part, kind, types.intp) for part, kind in parts]
    first = cgutils.get_item_pointer(context, builder, kinds[0], array, index)
    return builder.bitcast(first, context.get_value_type(vector).as_pointer())


def _loader(width: int) -> Any:
    vector = _Vector(width)

    def load(typing: Any, array: Any, index: Any) -> Any:
        """The vector that starts at `array[index]`."""

        def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            address = _address(context, builder, signature.args, values, vector)
            return builder.load(address, align=4)

        return vector(array, index), build

    return intrinsic(load)


def _store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write `vector` from `array[index]` on."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = _address(context, builder, signature.args, values, vector)
        builder.store(values[2], address, align=4)

    return types.void(array, index, vector), build


def _full(typing: Any, number: Any) -> Any:
    """`LANES` copies of a number."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _broadcast(context, builder, values[0], number, signature.return_type)

    return _Vector(LANES)(number), build


def _log(typing: Any, vector: Any) -> Any:
    """The natural logarithm of positive lanes, to within 1e-5. Zero gives -88."""

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        real, whole = values[0].type, ir.VectorType(ir.IntType(32), vector.width)
        bits = builder.bitcast(values[0], whole)
        # Split off a power of 2 to leave m in [√½, √2), whose log is 2·atanh((m - 1) / (m + 1)).
        power = builder.ashr(builder.sub(bits, whole(0x3F3504F3)), whole(23))
        m = builder.bitcast(builder.sub(bits, builder.shl(power, whole(23))), real)
        ratio = builder.fdiv(builder.fsub(m, real(1.0)), builder.fadd(m, real(1.0)))
        series, square = real(2 / 5), builder.fmul(ratio, ratio)
        for term in 2 / 3, 2.0:
            series = builder.fadd(builder.fmul(series, square), real(term))
        octaves = builder.fmul(builder.sitofp(power, real), real(math.log(2)))
        return builder.fadd(octaves, builder.fmul(series, ratio))

    return vector(vector), build


def _define(function: Callable[..., Any], operation: Callable[[Any, Any, Any], Any]) -> None:
    """Let `function` take two vectors, or a vector and a number in either order."""

    def result_type(first: Any, second: Any) -> Any:
        return next((kind for kind in (first, second) if isinstance(kind, _Vector)), None)

    def build(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        vectors = [_broadcast(context, builder, *pair, signature.return_type) for pair in pairs]
        return operation(builder, *vectors)

    type_callable(function)(lambda context: result_type)
    for kinds in (_Vector, _Vector), (_Vector, types.Number), (types.Number, _Vector):
        lower_builtin(function, *kinds)(build)


def _pick(comparison: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


@type_callable(abs)  # type: ignore[untyped-decorator]
def _abs_type(context: Any) -> Any:
    return lambda vector: vector if isinstance(vector, _Vector) else None


@lower_builtin(abs, _Vector)  # type: ignore[untyped-decorator]
def _abs(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    whole = ir.VectorType(ir.IntType(32), signature.return_type.width)
    unsigned = builder.and_(builder.bitcast(values[0], whole), whole(0x7FFFFFFF))
    return builder.bitcast(unsigned, values[0].type)


load, load_wide = _loader(LANES), _loader(WIDE_LANES)
store, full, log = intrinsic(_store), intrinsic(_full), intrinsic(_log)
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FAST))
_define(operator.iadd, lambda builder, a, b: builder.fadd(a, b, flags=_FAST))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FAST))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FAST))
_define(min, _pick("<"))
_define(max, _pick(">"))
