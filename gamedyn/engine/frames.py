"""Compiling a kernel against its frame.

A frame is a block of 64-bit words: the kernel's address, then each field. Attribute names resolve to
positions at compile time, so a name that a kernel was not given does not exist for it. Values and sizes
are data, so new parameters and new games compile nothing.

A word locates a state, a counter or an array's address within a machine's memory, and another step relative
to itself. Machines that do the same thing therefore have the same words, which `fusing` relies on.
"""

import hashlib
import operator
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)
from numba.np.arrayobj import populate_array

from gamedyn import compiling
from gamedyn.engine import lowering, primitives
from gamedyn.engine.lowering import F64, FLOAT, I64, lanes_of

Layout = tuple[tuple[str, str, int], ...]  # each field's name, kind and number of axes

CONSTANTS = {"bool": types.boolean, "int": types.int64, "float": FLOAT}
CONSTANT_ARRAYS = {"floats": FLOAT, "ints": types.int64}
WORDS = I64.as_pointer()

compiled_kernels: dict[int, Any] = {}  # numba's results, by the address of their machine code


class FrameType(types.Type):
    def __init__(self, layout: Layout, width: int) -> None:
        self.layout, self.width = layout, width
        super().__init__(f"Frame({hashlib.sha256(repr(layout).encode()).hexdigest()[:16]}, {width})")

    def field(self, name: str) -> tuple[int, str, Any]:
        """A field's first word, its kind and its type."""
        word = 1
        for field, kind, axes in self.layout:
            if field == name:
                return word, kind, self._type(kind, axes)
            word += 1 + axes
        return 0, "", None

    def _type(self, kind: str, axes: int) -> Any:
        if kind in CONSTANT_ARRAYS:
            return types.Array(CONSTANT_ARRAYS[kind], axes, "C", readonly=True)
        if kind == "state":
            lanes = lanes_of(FLOAT, self.width)
            return types.Array(lanes, axes, "C", aligned=self.width == 1) if axes else lanes
        return (CONSTANTS | LINKED).get(kind, types.int64)


class StepsType(types.Type):
    """A list of steps. Its words are their number, and then where each one's frame is."""


STEP, STEPS = FrameType((), 1), StepsType("Steps")
LINKED = {"step": STEP, "steps": STEPS, "tuple": types.Array(FLOAT, 1, "C", readonly=True)}


@register_model(FrameType)
@register_model(StepsType)
class FrameModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        pointer = types.CPointer(types.int64)
        super().__init__(manager, kind, [("memory", pointer), ("words", pointer)])


@infer_getattr
class FrameAttributes(AttributeTemplate):
    key = FrameType

    def generic_resolve(self, frame: FrameType, name: str) -> Any:
        return frame.field(name)[2]


def constant(builder: Any, address: Any) -> Any:
    """The word at an address that does not change while kernels run."""
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def word_address(builder: Any, frame: Any, word: Any) -> Any:
    return builder.gep(builder.extract_value(frame, 1), [word], inbounds=True)


def read_word(builder: Any, frame: Any, word: int) -> Any:
    return constant(builder, word_address(builder, frame, I64(word)))


def place(context: Any, builder: Any, frame: Any, word: int, kind: Any) -> Any:
    """The place in memory that a word names."""
    address = builder.gep(builder.extract_value(frame, 0), [read_word(builder, frame, word)], inbounds=True)
    return builder.bitcast(address, context.get_data_type(kind).as_pointer())


def linked(builder: Any, frame: Any, word: Any) -> Any:
    """The step, list of steps or tuple to which a word leads."""
    link = word_address(builder, frame, word)
    return builder.insert_value(frame, builder.gep(link, [constant(builder, link)], inbounds=True), 1)


def array_at(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    strides = [I64(8 * lowering.width_of(kind.dtype))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    return populate_array(array, data, shape, strides, itemsize=strides[-1], meminfo=None)._getvalue()


@lower_getattr_generic(FrameType)
def get_field(context: Any, builder: Any, frame_type: FrameType, frame: Any, name: str) -> Any:
    word, kind, result = frame_type.field(name)
    if kind == "tuple":
        items = linked(builder, frame, I64(word))
        data = builder.bitcast(word_address(builder, items, I64(1)), F64.as_pointer())
        return array_at(context, builder, result, data, [read_word(builder, items, 0)])
    if isinstance(result, types.Array):
        if kind == "state":
            data = place(context, builder, frame, word, result.dtype)
        else:
            data = constant(builder, place(context, builder, frame, word, types.CPointer(result.dtype)))
        shape = [read_word(builder, frame, word + 1 + axis) for axis in range(result.ndim)]
        return array_at(context, builder, result, data, shape)
    if kind in ("state", "counter"):
        return builder.load(place(context, builder, frame, word, result), align=8)
    if kind == "flag":
        return builder.load_atomic(place(context, builder, frame, word, result), "monotonic", 8)
    if kind in ("step", "steps"):
        return linked(builder, frame, I64(word))
    value = read_word(builder, frame, word)
    if kind == "bool":
        return builder.icmp_unsigned("!=", value, I64(0))
    return builder.bitcast(value, context.get_value_type(result))


@lower_setattr_generic(FrameType)
def set_field(context: Any, builder: Any, types_given: Any, values: Any, name: str) -> None:
    from numba.core.errors import TypingError

    word, kind, target = types_given.args[0].field(name)
    if kind not in ("state", "counter") or isinstance(target, types.Array):
        raise TypingError(f"{name} cannot be assigned: only a State without axes, or a Counter, can")
    value = context.cast(builder, values[1], types_given.args[1], target)
    builder.store(value, place(context, builder, values[0], word, target), align=8)


def count_steps(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return read_word(builder, values[0], 0)


def get_step(context: Any, builder: Any, _: Any, values: Any) -> Any:
    steps, index = values
    from_end = builder.add(index, read_word(builder, steps, 0))
    index = builder.select(cgutils.is_neg_int(builder, index), from_end, index)
    return linked(builder, steps, builder.add(index, I64(1)))


def kernel_type(context: Any) -> Any:
    return context.call_conv.get_function_type(types.none, [STEP])


def call_step(context: Any, builder: Any, _: Any, values: Any) -> Any:
    """Call the kernel whose address heads a frame, and pass on any exception that it raises."""
    # Another thread may put a fused kernel in its place.
    address = builder.load(builder.extract_value(values[0], 1))
    kernel = builder.inttoptr(address, kernel_type(context).as_pointer())
    status, _ = context.call_conv.call_function(builder, kernel, types.none, [STEP], values)
    with builder.if_then(status.is_error, likely=False):
        context.call_conv.return_status_propagate(builder, status)
    return context.get_dummy_value()


@primitives.primitive
def frame_at(memory: int, words: int) -> Any:
    """The step whose frame is at that address. It exists only in compiled code."""


def make_frame(context: Any, builder: Any, _: Any, values: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [builder.inttoptr(address, WORDS) for address in values])


lowering.register(primitives.call, 1, lambda x: types.void(STEP) if x == STEP else None, call_step)
lowering.register(len, 1, lambda x: types.int64(x) if x == STEPS else None, count_steps, StepsType)
lowering.register(
    operator.getitem,
    2,
    lambda x, _: STEP(x, types.int64) if x == STEPS else None,
    get_step,
    StepsType,
    types.int64,
)
lowering.register(frame_at, 2, lambda *_: STEP(types.int64, types.int64), make_frame)


@cache
def lowering_digest() -> str:
    sources = (Path(lowering.__file__), Path(__file__))
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()


def kernel_address(kernel: Callable[..., None], layout: Layout, width: int) -> int:
    """The address of the kernel's machine code for this layout, compiled if the cache lacks it."""
    # Kernels cannot allocate, which spares them reference counting.
    options = {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    dispatcher = compiling.dispatcher(kernel, lowering_digest(), **options)
    arguments = (FrameType(layout, width),)
    if arguments not in dispatcher.overloads:
        dispatcher.compile(types.none(*arguments))
    result = dispatcher.overloads[arguments]
    address: int = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)
    compiled_kernels[address] = result
    return address


def _enter(memory: int, words: int) -> None:
    primitives.call(frame_at(memory, words))


@cache
def entry_point() -> Callable[[int, int], None]:
    """The function through which Python runs a frame, without the GIL."""
    dispatcher = compiling.dispatcher(_enter, lowering_digest(), nogil=True, no_cfunc_wrapper=True)
    dispatcher.compile((types.int64, types.int64))
    return dispatcher
