"""Giving steps their memory: one machine holds one block of replicates and belongs to one thread."""

import copy
import ctypes
import math
import numbers
import struct
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from gamedyn.compiling import switched_off
from gamedyn.engine.memory import (
    Counter,
    Flag,
    State,
    Step,
    all_steps,
    fields_of,
    floats_needed,
    is_step_list,
)
from gamedyn.reachable import fingerprint

CACHE_LINE = 8  # floats
KERNEL_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 4)
KINDS = {
    Flag: "flag",
    Counter: "counter",
    Step: "step",
    bool: "bool",
    np.bool_: "bool",
    numbers.Integral: "int",
    numbers.Real: "float",
}


class Code(NamedTuple):
    """The frames of a step and of all below it. Equal ones can share machine code."""

    words: tuple[int, ...]
    frames: tuple[int, ...]  # where each frame starts, the step's own being the last
    floats: int  # of state, over all lanes


def field_kind(value: Any) -> tuple[str, int] | None:
    """How a field is passed to compiled code, and its number of axes. None if only Python can hold it."""
    if isinstance(value, State):
        return "state", len(value.shape)
    if kind := _single_kind(value.__class__):
        return kind, 0
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim:
        return "floats" if value.dtype.kind == "f" else "ints", value.ndim
    if type(value) is tuple and all(type(item) is float for item in value):
        return "tuple", 0
    return ("steps", 0) if is_step_list(value) else None


@lru_cache(maxsize=256)
def _single_kind(holder: type) -> str:
    return next((kind for base, kind in KINDS.items() if issubclass(holder, base)), "")


def compile_step(step: Step, width: int) -> int:
    """The address of the step's machine code."""
    return address_of(*identity(step, width))


def identity(step: Step, width: int) -> tuple[Callable[..., None], Any, int, str]:
    """All that the step's machine code depends on."""
    layout = tuple((name, *(field_kind(value) or ("", 0))) for name, value in step.fields.items())
    # A user's code can change while the process runs, so it is looked at afresh.
    return step.kernel, layout, width, "" if step.is_ours else fingerprint(step.kernel)


@lru_cache(maxsize=4096)
def address_of(kernel: Callable[..., None], layout: Any, width: int, version: str) -> int:
    from gamedyn.engine.frames import kernel_address

    return kernel_address(kernel, layout, width)


class Machine:
    """The memory and frames of `root` and the steps below it, for `width` replicates at a time."""

    def __init__(self, root: Step, width: int) -> None:
        self.root, self.width = root, width
        # Tapes come last, so that the other states' places do not depend on what is recorded.
        steps = all_steps([*root.children()[:1], root])
        self.states: list[State] = sorted(fields_of(steps, State), key=lambda state: state.scratch)
        ends = list(accumulate((state.size for state in self.states), initial=0))
        self._rows = dict(zip(self.states, ends, strict=False))
        self.counters = {counter: position for position, counter in enumerate(fields_of(steps, Counter))}
        arrays = sum(isinstance(value, np.ndarray) for each in steps for value in each.fields.values())
        # The memory holds the counters, then the address of each constant array, then the states.
        self._first_float = math.ceil((len(self.counters) + arrays) / CACHE_LINE) * CACHE_LINE
        self._memory = _aligned(self._first_float + ends[-1] * width)
        self.counts = self._memory[: len(self.counters)]
        self.floats = self._memory[self._first_float :].view(np.float64).reshape(-1, width)
        common = [state for state in self.states if not state.scratch]
        self._first_values = np.zeros((ends[len(common)], 1))
        self._own_fills = []
        for state in common:
            if callable(state.fill):
                self._own_fills.append((state.fill, self.by_lane(state)))
            else:
                self._first_values[self._rows[state] :][: state.size].reshape(state.shape)[...] = state.fill
        self.halt: Callable[[], None] = lambda: None
        self._failure: BaseException | None = None
        self._words: list[int] = []
        self._frames: dict[Step, range] = {}
        self._python_frames: dict[Step, PythonFrame] = {}
        self._arrays: list[np.ndarray] = []
        self._callbacks: list[Any] = []
        if root.mode == "python" or switched_off():
            self._run: Callable[[], None] = self._python_frame(root)
        else:
            from gamedyn.engine.frames import entry_point

            start = self._frame(root)
            self._program = np.array(self._words, np.int64)
            self._run = partial(entry_point(), self._memory.ctypes.data, self._program[start:].ctypes.data)

    def code(self, step: Step, most_steps: int) -> Code | None:
        """What runs when the step is called, unless it is too many steps or some of it runs in Python."""
        if self._python_frames:
            return None
        end = self._frames[step].stop
        frames = tuple(frame.start for frame in self._frames.values() if frame.start < end)
        if len(frames) > most_steps:
            return None
        return Code(tuple(self._words[:end]), frames, self.width * floats_needed([step]))

    def replace_kernel(self, step: Step, address: int) -> None:
        """Run other machine code for the step from its next call on. Any thread may do so, at any time."""
        self._program[self._frames[step].start] = address

    def view(self, state: State) -> np.ndarray:
        """The state's values, with the lanes on the last axis."""
        first = self._rows[state.root] + state.offset
        return self.floats[first : first + state.size].reshape(*state.shape, self.width)

    def by_lane(self, state: State) -> np.ndarray:
        """The same with the lanes on the first axis."""
        return self.view(state).transpose(-1, *range(len(state.shape)))

    def rows(self, states: list[State]) -> np.ndarray:
        """The rows of `floats` that hold these whole states."""
        spans = [np.arange(self._rows[state], self._rows[state] + state.size) for state in states]
        return np.concatenate([np.arange(0), *spans])

    def counter(self, counter: Counter) -> np.ndarray:
        """The counter's value, as an array of one element."""
        position = self.counters[counter]
        return self.counts[position : position + 1]

    def reset(self, replicates: np.ndarray) -> None:
        """Put these replicates, one to a lane, in their first state."""
        self.counts[:] = [counter.start for counter in self.counters]
        self.floats[: len(self._first_values)] = self._first_values
        for fill, lanes_first in self._own_fills:
            lanes_first[...] = fill(replicates)
        for step in self._python_frames:
            self._furnish(step)

    def run(self) -> None:
        with np.errstate(all="ignore"):
            self._run()
        if self._failure:
            raise self._failure

    def _frame(self, step: Step) -> int:
        """Write the frames below a step and then its own, and return where that starts."""
        if step not in self._frames:
            if step.mode == "python":
                start = len(self._words)
                self._words.append(self._callback(self._python_frame(step)))
            else:
                links = {name: self._link(value) for name, value in step.fields.items()}
                start = len(self._words)
                self._words.append(compile_step(step, self.width))
                for name, value in step.fields.items():
                    link = links[name]
                    self._words += self._field(value) if link is None else [link - len(self._words)]
            self._frames[step] = range(start, len(self._words))
        return self._frames[step].start

    def _link(self, value: Any) -> int | None:
        """Write a step, a list of steps or a tuple, and return where it starts."""
        if isinstance(value, Step):
            return self._frame(value)
        if isinstance(value, list):
            frames = [self._frame(step) for step in value]
            items = [frame - word for word, frame in enumerate(frames, len(self._words) + 1)]
        elif isinstance(value, tuple):
            items = list(map(_bits, value))
        else:
            return None
        self._words += [len(items), *items]
        return len(self._words) - len(items) - 1

    def _field(self, value: Any) -> list[int]:
        if isinstance(value, State):
            return [self._first_float + self.width * (self._rows[value.root] + value.offset), *value.shape]
        if isinstance(value, Counter):
            return [self.counters[value]]
        if isinstance(value, np.ndarray):
            array = np.ascontiguousarray(value, np.float64 if value.dtype.kind == "f" else np.int64)
            place = len(self.counters) + len(self._arrays)
            self._memory[place] = array.ctypes.data
            self._arrays.append(array)
            return [place, *array.shape]
        return [_bits(value) if _single_kind(value.__class__) == "float" else int(value)]

    def _callback(self, frame: "PythonFrame") -> int:
        def run(*_: Any) -> int:
            try:
                if not self._failure:
                    frame()
            except BaseException as error:  # it cannot unwind through machine code, so `run` raises it
                self._failure = error
                self.halt()
            return 0

        self._callbacks.append(KERNEL_SIGNATURE(run))
        return ctypes.cast(self._callbacks[-1], ctypes.c_void_p).value or 0

    def _python_frame(self, step: Step) -> "PythonFrame":
        if step not in self._python_frames:
            self._python_frames[step] = PythonFrame()
            for child in step.children():
                self._python_frame(child)
        return self._python_frames[step]

    def _furnish(self, step: Step) -> None:
        """Give an uncompiled frame its fields, and make it forget the last replicate."""
        fields: dict[str, Any] = {}
        cells: dict[str, np.ndarray] = {}
        for name, value in step.fields.items():
            if isinstance(value, Counter):
                cells[name] = self.counter(value)
            elif isinstance(value, State) and not value.shape:
                cells[name] = self.view(value)
            elif isinstance(value, State):
                fields[name] = self.view(value)[..., 0]
            elif isinstance(value, Step):
                fields[name] = self._python_frames[value]
            elif is_step_list(value):
                fields[name] = [self._python_frames[child] for child in value]
            elif isinstance(value, np.ndarray) and step.is_ours:
                fields[name] = np.broadcast_to(value, value.shape)  # a read-only view
            else:
                fields[name] = copy.deepcopy(value)
        frame = vars(self._python_frames[step])
        frame.clear()
        frame.update(fields, _cells=cells, _kernel=step.kernel, _owner=step.owner)


class PythonFrame:
    """The frame of a kernel that runs uncompiled. It may take new attributes, as any object does."""

    def __call__(self) -> None:
        self._kernel(self)

    def __getattr__(self, name: str) -> Any:
        if name in self._cells:
            value = self._cells[name][0]
            return int(value) if isinstance(value, np.integer) else value
        if not hasattr(self._owner, name):
            raise AttributeError(f"me.{name} does not exist: it is not in memory(), or the feedback hides it")
        value = getattr(self._owner, name)
        return value.__func__.__get__(self) if getattr(value, "__self__", None) is self._owner else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self._cells:
            self._cells[name][0] = value
        else:
            vars(self)[name] = value


def _bits(value: float) -> int:
    return int(struct.unpack("q", struct.pack("d", value))[0])


def _aligned(size: int) -> np.ndarray:
    """Zeros that start on a cache line and share none with another thread's memory."""
    padded: np.ndarray = np.zeros(size + 4 * CACHE_LINE, np.int64)
    start = CACHE_LINE + -padded.ctypes.data // 8 % CACHE_LINE
    return padded[start : start + size]
