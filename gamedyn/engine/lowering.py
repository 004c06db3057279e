"""Teaching numba the `Lanes` type: one SIMD value that holds a number for each replicate of a block.

Every operation is the IEEE one, lane by lane, so a replicate's bits do not depend on the width. At width 1
the same kernels compile against ordinary floats.
"""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from gamedyn.engine import primitives

FLOAT, BITS, TRUTH = types.float64, types.uint64, types.boolean
F64, I64, I32 = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
ELEMENTS = {FLOAT: F64, BITS: I64, TRUTH: ir.IntType(1)}
SCALARS = (types.Integer, types.Float, types.Boolean)
REGISTER = 8  # floats in an AVX-512 register


class LanesType(types.Type):
    def __init__(self, element: Any, width: int) -> None:
        self.element, self.width = element, width
        super().__init__(f"Lanes({element}, {width})")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        if isinstance(other, LanesType):
            return Conversion.safe if (other.element, self.element) == (TRUTH, FLOAT) else None
        allowed = {FLOAT: SCALARS, BITS: types.Integer, TRUTH: types.Boolean}[self.element]
        return Conversion.safe if isinstance(other, allowed) else None

    def unify(self, context: Any, other: Any) -> Any:
        if self.can_convert_from(context, other):
            return self
        return LanesType(FLOAT, self.width) if self.element == TRUTH and isinstance(other, SCALARS) else None


@register_model(LanesType)
class LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(ELEMENTS[kind.element], kind.width))


def lanes_of(element: Any, width: int) -> Any:
    return LanesType(element, width) if width > 1 else element


def width_of(*kinds: Any) -> int:
    return max(getattr(kind, "width", 1) for kind in kinds)


@lower_cast(types.Number, LanesType)
@lower_cast(types.Boolean, LanesType)
def broadcast(context: Any, builder: Any, source: Any, target: LanesType, value: Any) -> Any:
    empty = context.get_value_type(target)(None)
    first = builder.insert_element(empty, context.cast(builder, value, source, target.element), I32(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(I32, target.width)(None))


@lower_cast(LanesType, LanesType)
def truth_to_float(context: Any, builder: Any, source: LanesType, target: LanesType, value: Any) -> Any:
    floats = context.get_value_type(target)
    return builder.select(value, floats(1.0), floats(0.0))


def llvm(name: str) -> Callable[..., Any]:
    """An emitter for the LLVM intrinsic of that name on floats."""

    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        suffix = f"v{kind.count}f64" if isinstance(kind, ir.VectorType) else "f64"
        return call_llvm(builder, f"llvm.{name}.{suffix}", kind, values)

    return emit


def call_llvm(builder: Any, name: str, result: Any, values: Any) -> Any:
    signature = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def register(
    function: Any, arity: int, typer: Callable[..., Any], emit: Callable[..., Any], *on: Any
) -> None:
    """Give numba a function's signature for given argument types, and its code."""
    by_arity = [lambda x: typer(x), lambda x, y: typer(x, y), lambda x, y, z: typer(x, y, z)]
    type_callable(function)(lambda context: by_arity[arity - 1])
    lower_builtin(function, *(on or [types.Any] * arity))(emit)


def lanewise(functions: list[Any], arity: int, emitters: dict[Any, Any], result: Any = None) -> None:
    """Extend Python's own functions to lanes, with one emitter for each element type that they accept."""

    def typer(*kinds: Any) -> Any:
        if width_of(*kinds) == 1:
            return None
        for element in emitters:
            common = LanesType(element, width_of(*kinds))
            if all(kind == common or common.can_convert_from(None, kind) for kind in kinds):
                return LanesType(result or element, common.width)(*[common] * arity)
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emitters[signature.args[0].element](builder, *values)

    for function in functions:
        register(function, arity, typer, emit, *[LanesType] * arity)


def comparison(symbol: str) -> Callable[..., Any]:
    compare = ir.IRBuilder.fcmp_unordered if symbol == "!=" else ir.IRBuilder.fcmp_ordered
    return lambda builder, x, y: compare(builder, symbol, x, y)


Builder = ir.IRBuilder
lanewise([operator.add, operator.iadd], 2, {FLOAT: Builder.fadd, BITS: Builder.add})
lanewise([operator.sub, operator.isub], 2, {FLOAT: Builder.fsub, BITS: Builder.sub})
lanewise([operator.mul, operator.imul], 2, {FLOAT: Builder.fmul, BITS: Builder.mul})
lanewise([operator.truediv, operator.itruediv], 2, {FLOAT: Builder.fdiv})
lanewise([operator.and_, operator.iand], 2, {TRUTH: Builder.and_, BITS: Builder.and_})
lanewise([operator.or_, operator.ior], 2, {TRUTH: Builder.or_, BITS: Builder.or_})
lanewise([operator.xor, operator.ixor], 2, {TRUTH: Builder.xor, BITS: Builder.xor})
lanewise([operator.lshift], 2, {BITS: Builder.shl})
lanewise([operator.rshift], 2, {BITS: Builder.lshr})
lanewise([operator.invert, operator.not_], 1, {TRUTH: Builder.not_})
lanewise([operator.neg], 1, {FLOAT: Builder.fneg})
lanewise([max], 2, {FLOAT: lambda builder, x, y: builder.select(builder.fcmp_ordered(">", y, x), y, x)})
lanewise([min], 2, {FLOAT: lambda builder, x, y: builder.select(builder.fcmp_ordered("<", y, x), y, x)})
for _function, _name in {
    abs: "fabs",
    math.sqrt: "sqrt",
    math.floor: "floor",
    math.exp: "exp",
    math.log: "log",
}.items():
    lanewise([_function], 1, {FLOAT: llvm(_name)})
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}.items():
    lanewise([getattr(operator, _name)], 2, {FLOAT: comparison(_symbol)}, result=TRUTH)


def elementwise(function: Any, result: Any, elements: list[Any], emit: Any = None) -> None:
    """Define a primitive that takes floats or lanes alike. With no emitter, it reinterprets the bits."""

    def typer(*kinds: Any) -> Any:
        width = width_of(*kinds)
        return lanes_of(result, width)(*(lanes_of(element, width) for element in elements))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return (
            emit(builder, *values)
            if emit
            else builder.bitcast(*values, context.get_value_type(signature.return_type))
        )

    register(function, len(elements), typer, lower)


elementwise(primitives.where, FLOAT, [TRUTH, FLOAT, FLOAT], Builder.select)
elementwise(primitives.fma, FLOAT, [FLOAT] * 3, llvm("fma"))
elementwise(primitives.as_bits, BITS, [FLOAT])
elementwise(primitives.from_bits, FLOAT, [BITS])


def is_scalar_zero(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.fcmp_ordered("==", values[0], F64(0.0)) if values[0].type == F64 else cgutils.false_bit


register(primitives.surely_zero, 1, lambda x: TRUTH(lanes_of(FLOAT, width_of(x))), is_scalar_zero)


def highest(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    [x], width = values, width_of(*signature.args)
    while width := width // 2:
        low, high = (shuffled(builder, x, x, range(k, k + width)) for k in (0, width))
        x = builder.select(builder.fcmp_ordered(">", high, low), high, low)
    return x if x.type == F64 else builder.extract_element(x, I32(0))


register(primitives.highest, 1, lambda x: FLOAT(lanes_of(FLOAT, width_of(x))), highest)


def addresses(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """For each lane, the address of `array[index]`."""
    array, index = signature.args[:2]
    data = builder.bitcast(context.make_array(array)(context, builder, values[0]).data, F64.as_pointer())
    width = width_of(index)
    if width == 1:
        return [builder.gep(data, [builder.fptosi(values[1], I64)])]
    offsets = builder.fptosi(values[1], ir.VectorType(I32, width))
    if isinstance(array.dtype, LanesType):
        offsets = builder.add(builder.mul(offsets, offsets.type(width)), offsets.type(list(range(width))))
    # Scalar loads from the stack cost less than extracting each lane from a register.
    spilled = cgutils.alloca_once(builder, offsets.type)
    builder.store(offsets, spilled)
    first = builder.bitcast(spilled, I32.as_pointer())
    loads = [builder.load_atomic(builder.gep(first, [I32(lane)]), "monotonic", 4) for lane in range(width)]
    return [builder.gep(data, [builder.zext(offset, I64)]) for offset in loads]


def take(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    loaded = [builder.load(address) for address in addresses(context, builder, signature, values)]
    if len(loaded) == 1:
        return loaded[0]
    result = values[1].type(None)
    for lane, value in enumerate(loaded):
        result = builder.insert_element(result, value, I32(lane))
    return result


def add_at(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    amounts = values[2]
    for lane, address in enumerate(addresses(context, builder, signature, values)):
        amount = builder.extract_element(amounts, I32(lane)) if amounts.type != F64 else amounts
        builder.store(builder.fadd(builder.load(address), amount), address)
    return context.get_dummy_value()


@cache
def has_avx512() -> bool:
    return "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def pick(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array, index = values
    width = width_of(signature.args[1])
    register = ir.VectorType(F64, REGISTER)
    data = builder.bitcast(
        context.make_array(signature.args[0])(context, builder, array).data, register.as_pointer()
    )
    low, high = (builder.load(builder.gep(data, [I32(half)]), align=8) for half in range(2))
    low_bits = builder.bitcast(builder.fadd(index, index.type(2.0**52)), ir.VectorType(I64, width))
    parts = []
    for start in range(0, width, REGISTER):
        chosen = [low, shuffled(builder, low_bits, low_bits, range(start, start + REGISTER)), high]
        parts.append(call_llvm(builder, "llvm.x86.avx512.vpermi2var.pd.512", register, chosen))
    while len(parts) > 1:
        parts = [
            shuffled(builder, x, y, range(2 * x.type.count))
            for x, y in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts[0]


def shuffled(builder: Any, first: Any, second: Any, lanes: range) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(I32, len(lanes))(list(lanes)))


def index_type(array: Any, *others: Any) -> Any:
    """The type of an index into a flat array of floats or lanes; None for any other array."""
    flat = isinstance(array, types.Array) and (array.ndim, array.layout) == (1, "C")
    if flat and getattr(array.dtype, "element", array.dtype) == FLOAT:
        return lanes_of(FLOAT, width_of(array.dtype, *others))
    return None


def reading(array: Any, index: Any) -> Any:
    kind = index_type(array, index)
    return None if kind is None else kind(array, kind)


def adding(array: Any, index: Any, amount: Any) -> Any:
    kind = index_type(array, index, amount)
    return None if kind is None or kind != array.dtype else types.void(array, kind, kind)


register(primitives.take, 2, reading, take)
register(primitives.pick, 2, reading, pick)
register(primitives.add_at, 3, adding, add_at)
