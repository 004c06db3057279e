"""Kernels that run as plain Python until they have enough work to repay loading numba.

The source is the same either way, and so is every bit of the answer. They may not allocate: counting
references to arrays would take longer than their arithmetic.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamedyn.compiling import dispatcher, switched_off

# Microseconds of plain Python: for one call, which may be the only one, and for all the calls before.
MAX_PLAIN_CALL = 1_000_000
MAX_PLAIN_TOTAL = 200_000


class Warming:
    """A kernel whose calls first say about how many microseconds they would take as plain Python.

    Every call must give arguments of the same types.
    """

    def __init__(self, kernel: Callable[..., Any]) -> None:
        self._plain, self._spent = kernel, 0.0
        self._compiled: Callable[..., Any] | None = None

    def __call__(self, microseconds: float, *arguments: Any) -> Any:
        if self._compiled is None:
            if microseconds < MAX_PLAIN_CALL and self._spent < MAX_PLAIN_TOTAL:
                self._spent += microseconds
                with np.errstate(all="ignore"):
                    return self._plain(*arguments)
            self._compiled = entry_point(self._plain, arguments, nogil=True)
        return self._compiled(*arguments)


def entry_point(kernel: Callable[..., Any], arguments: tuple[Any, ...], **options: Any) -> Callable[..., Any]:
    """The compiled kernel, to be called only with arguments of exactly these types.

    numba's dispatch on types would cost more than a small kernel does.
    """
    if switched_off():
        return kernel
    from numba import typeof

    return dispatcher(kernel, _nrt=False, **options).compile(tuple(map(typeof, arguments)))
