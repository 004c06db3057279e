"""Kernels that run as plain Python until they have enough work to repay loading numba.

The source is the same either way, and so is every bit of the answer.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamedyn.entry_points import machine_code

# Microseconds of plain Python: for one call, which may be the only one, and for all the calls before.
MAX_PLAIN_CALL = 1_000_000
MAX_PLAIN_TOTAL = 200_000


class Warming:
    """A kernel whose calls first say about how many microseconds they would take as plain Python.

    It may not allocate, and every call must give arguments of the same types.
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
            self._compiled = machine_code(self._plain, *arguments, nogil=True)
        return self._compiled(*arguments)
