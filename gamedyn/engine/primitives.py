"""The operations that kernels have beyond Python's own.

Each is defined here for plain Python, and in `lowering` for compiled code, where a float may hold one
value for each of many replicates.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Lanes = Any  # a float, or a truth value, for each replicate
Vector = Any  # an array of Lanes
Frame = Any  # a kernel's named memory

PICK_RANGE = 16

F = TypeVar("F", bound=Callable[..., Any])


def primitive(function: F) -> F:
    vars(function)["primitive"] = True
    return function


@primitive
def where(condition: Lanes, if_true: Lanes, if_false: Lanes) -> Lanes:
    """`if_true if condition else if_false`, for each replicate."""
    return if_true if condition else if_false


@primitive
def fma(x: Lanes, y: Lanes, z: Lanes) -> Lanes:
    """`x * y + z`, which compiled code rounds once."""
    return x * y + z


@primitive
def surely_zero(x: Lanes) -> bool:
    """`x == 0` for one replicate, and False for many. It serves to skip work that would change nothing."""
    return bool(x == 0)


@primitive
def highest(x: Lanes) -> float:
    """The largest value that any replicate of the block has."""
    return float(x)


@primitive
def as_bits(x: Lanes) -> Lanes:
    return np.float64(x).view(np.uint64)


@primitive
def from_bits(bits: Lanes) -> Lanes:
    return np.uint64(bits).view(np.float64)


@primitive
def take(values: Vector, index: Lanes) -> Lanes:
    """`values[index]`, where each replicate has its own index."""
    return values[int(index)]


@primitive
def pick(values: np.ndarray, index: Lanes) -> Lanes:
    """`values[index % PICK_RANGE]` of a constant array at least that long. Compiled, it needs AVX-512."""
    return values[int(index) % PICK_RANGE]


@primitive
def add_at(values: Vector, index: Lanes, amount: Lanes) -> None:
    """`values[index] += amount`, where each replicate has its own index."""
    values[int(index)] += amount


@primitive
def call(step: Any) -> None:
    """Run another kernel on its own frame."""
    step()
