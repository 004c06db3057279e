"""Advancing a system in time."""

import math
import warnings
from collections.abc import Callable

import numpy as np

from gamedyn.entry_points import machine_code
from gamedyn.errors import GamedynError
from gamedyn.flows import kernels
from gamedyn.flows.system import System
from gamedyn.parameters import About, Parameter

MAX_EVALUATIONS = 2 * 10**8
TOLERANCE = Parameter("tolerance", float, About(at_least=1e-13, at_most=1e-3), 1e-8)

_EVALUATIONS_BETWEEN_CHECKS = 2**18
_PAYOFFS_BETWEEN_INTERRUPTS = 10**7


class Solver:
    """SciPy's LSODA on a system's state, which `vectors` tangent vectors may follow, for one trajectory."""

    def __init__(self, system: System, until: float, tolerance: float, vectors: int = 0) -> None:
        # Tiny shares may grow again, so they must keep their digits, as logarithms or by a tighter bound.
        absolute = tolerance * np.where(system.logarithmic, 1, system.rarest_share)
        relative = np.where(system.logarithmic, 0, tolerance)
        # Exponents need fewer digits than the path does.
        tangent = np.full(vectors * system.dimension, 1e4 * tolerance * system.rarest_share)
        self._absolute = np.append(absolute, tangent)
        self._relative = np.maximum(np.append(relative, tangent), 1e-13)
        self._velocity = _velocity(system, until, len(self._absolute))

    def states(self, state: np.ndarray, times: np.ndarray) -> np.ndarray:
        """The state at each of the times, given the one at the first."""
        from scipy.integrate import ODEintWarning, odeint

        try:
            with warnings.catch_warnings(action="error", category=ODEintWarning):
                states = odeint(
                    self._velocity,
                    state,
                    times,
                    rtol=self._relative,
                    atol=self._absolute,
                    mxstep=MAX_EVALUATIONS,
                )
            if np.isfinite(states).all():
                return states
            cause = "the state overflowed"
        except ODEintWarning as warning:
            cause = str(warning).partition(" (")[0].partition(".")[0].lower()
        raise GamedynError(
            f"The integrator stopped before time {times[-1]:g}: {cause}. Scale the payoffs or the precision "
            "down, or loosen the tolerance."
        )


def _velocity(system: System, until: float, length: int) -> Callable[[np.ndarray, float], np.ndarray]:
    """The right-hand side, which also refuses a job that is on course to pass the limit on its calls."""
    tangents, tables, out = length > system.length, system.tables, np.empty(length)
    calls, last_checked = 0, 0.0
    scratch = system.scratch(complex if tangents else float)
    kernel = kernels.tangent_velocity if tangents else kernels.state_velocity
    evaluate = machine_code(kernel, out, tables, scratch, out)

    def velocity(state: np.ndarray, time: float) -> np.ndarray:
        nonlocal calls, last_checked
        calls += 1
        if not calls % _EVALUATIONS_BETWEEN_CHECKS:
            pace, last_checked = (time - last_checked) / _EVALUATIONS_BETWEEN_CHECKS, time
            if time + pace * (MAX_EVALUATIONS - calls) < until:
                raise GamedynError(
                    f"At time {time:.3g} of {until:g} the flow needs very short steps, and the limit is "
                    f"{MAX_EVALUATIONS:,} evaluations. Shorten the time, or lower the payoffs or precision."
                )
        evaluate(state, tables, scratch, out)
        return out

    return velocity


def best_response_states(system: System, start: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The shares at these times, on straight lines whose turns are found by bisection.

    The field jumps, and a path may slide along a jump or cross endlessly many in a finite time, which stalls
    adaptive integrators. Allowing one turn in a step keeps the path within about a step of the true one.
    """
    if len(set(system.dynamics)) > 1:
        raise GamedynError(
            f"Cannot combine {' with '.join(system.spellings)}: best-response must serve every population. "
            "For a mixture, use logit with a high precision."
        )
    step = system.dynamics[0].number
    if times[-1] > step * MAX_EVALUATIONS:
        raise GamedynError(
            f"Reaching time {times[-1]:g} in steps of {step:g} takes more than {MAX_EVALUATIONS:,} of them. "
            "Shorten the time, or write best-response(step=...) with a longer step."
        )
    x, tables, scratch = start.copy(), system.tables, system.scratch()
    follow = machine_code(kernels.follow_best_replies, x, 0, step, tables, scratch)
    block = 1 + _PAYOFFS_BETWEEN_INTERRUPTS // tables.payoffs.size
    states, taken = np.empty((len(times), len(x))), 0
    for state, time in zip(states, times.tolist(), strict=True):
        while steps := min(block, math.floor(time / step) - taken):
            follow(x, steps, step, tables, scratch)
            taken += steps
        state[:] = x
        follow(state, 1, time - taken * step, tables, scratch)
    return states
