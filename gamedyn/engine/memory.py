"""Declaring kernels and their memory. Nothing is allocated until a `Machine` is built.

Two steps that name the same `State` or `Counter` share it. That is the only way in which they communicate.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gamedyn.engine.primitives import Frame

Mode = Literal["lanes", "scalar", "python"]


class State:
    """Floats of the given shape that each replicate has to itself.

    `fill` is their first value, or a function from an array of replicate numbers to one value for each.
    `scratch` marks working space whose contents do not outlive a round.
    """

    def __init__(
        self, *shape: int, fill: ArrayLike | Callable[[np.ndarray], np.ndarray] = 0.0, scratch: bool = False
    ) -> None:
        self.shape = tuple(map(int, shape))
        self.size = math.prod(self.shape)
        self.fill, self.scratch = fill, scratch
        self.root, self.offset = self, 0

    def __getitem__(self, index: int | slice) -> "State":
        """A view of one row, or of consecutive rows."""
        rows, row_shape = range(self.shape[0])[index], self.shape[1:]
        view = self.reshape(len(rows), *row_shape) if isinstance(rows, range) else self.reshape(*row_shape)
        view.offset += (rows.start if isinstance(rows, range) else rows) * math.prod(row_shape)
        return view

    def reshape(self, *shape: int) -> "State":
        view = State(*shape, fill=self.fill, scratch=self.scratch)
        view.root, view.offset = self.root, self.offset
        return view

    def map(self, function: Callable[[np.ndarray], np.ndarray]) -> "State":
        """New state that starts at an element-wise function of this one's first value."""
        first = self.fill
        if callable(first):
            return State(*self.shape, fill=lambda replicates: function(first(replicates)))
        return State(*self.shape, fill=function(np.asarray(first)))


@dataclass(eq=False)
class Counter:
    """A whole number that kernels may change, and that all replicates in a block share."""

    start: int = 0


class Flag(Counter):
    """One that another thread sets, and that kernels therefore read afresh each time."""


@dataclass(eq=False)
class Step:
    """A kernel and the fields of its frame: numbers and arrays (constant), `State`, `Counter`, and other
    steps, alone or in a list.

    `mode` is the fastest way in which it can run: across lanes, one replicate at a time, or uncompiled.
    """

    kernel: Callable[[Frame], None]
    fields: dict[str, Any]
    mode: Mode = "lanes"
    owner: Any = None  # lends its methods to an uncompiled frame

    @property
    def is_ours(self) -> bool:
        """Whether the kernel is gamedyn's own, not a user's."""
        author = self.kernel if self.owner is None else type(self.owner)
        return author.__module__.startswith("gamedyn.")

    def children(self) -> list["Step"]:
        found: list[Step] = []
        for value in self.fields.values():
            if isinstance(value, Step):
                found.append(value)
            elif isinstance(value, list) and is_step_list(value):
                found += value
        return found


def step(kernel: Callable[[Frame], None], **fields: Any) -> Step:
    return Step(kernel, fields)


def is_step_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Step) for item in value)


def all_steps(roots: list[Step]) -> list[Step]:
    """These steps and every one below them, each once."""
    below = (each for root in roots if (children := root.children()) for each in all_steps(children))
    return list(dict.fromkeys([*roots, *below]))


def fields_of(steps: list[Step], kind: type) -> list[Any]:
    """Each `State` (whole, not its views) or `Counter` that these steps name."""
    values: list[Any] = [value for each in steps for value in each.fields.values() if isinstance(value, kind)]
    return list(dict.fromkeys([value.root for value in values] if kind is State else values))


def declared(steps: list[Step], kind: type) -> list[Any]:
    """The same for these steps and all below them."""
    return fields_of(all_steps(steps), kind)


def floats_needed(steps: list[Step]) -> int:
    """How many floats one replicate holds."""
    return sum(state.size for state in declared(steps, State))
