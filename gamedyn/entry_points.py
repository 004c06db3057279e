"""Calling small kernels at the least cost."""

from collections.abc import Callable
from typing import Any

from gamedyn.compiling import dispatcher, switched_off

_entry_points: dict[Callable[..., Any], Callable[..., Any]] = {}


def machine_code(kernel: Callable[..., Any], *arguments: Any, **options: Any) -> Callable[..., Any]:
    """The compiled kernel, to be called only with arguments of exactly these types. It may not allocate.

    numba's dispatch on types, and its counting of references to arrays, would cost more than the kernel.
    """
    if switched_off():
        return kernel
    if kernel not in _entry_points:
        from numba import typeof

        signature = tuple(map(typeof, arguments))
        _entry_points[kernel] = dispatcher(kernel, _nrt=False, **options).compile(signature)
    return _entry_points[kernel]
