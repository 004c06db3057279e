"""Optimal strategies of a matrix game in floating point, and a proof that they are the only ones.

A table holds the maximiser's payoffs, as floats from 0 to 1.
"""

from typing import NamedTuple

import numpy as np

from gamedyn.equilibria.nash.dense_simplex import NEGLIGIBLE, blank_simplex, normalise, optimise, plain_time
from gamedyn.equilibria.nash.payoffs import ROUNDING
from gamedyn.equilibria.nash.warming import Warming
from gamedyn.equilibria.programs import LinearProgram

MAX_GAP_UNREFINED = 1e-12

_optimise = Warming(optimise)


def minimax(table: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """A pair of optimal strategies, or None if the linear program does not converge.

    The program is to maximise sum(y) subject to (table + 1) @ y <= 1, and its duals give x.
    """
    if strategies := _by_dense_simplex(table):
        return strategies
    solution = LinearProgram(-np.ones(table.shape[1]), table + 1, at_most=1, presolve="off").solve()
    return (_strategy(-solution.duals), _strategy(solution.x)) if solution.optimal else None


def _strategy(weights: np.ndarray) -> np.ndarray:
    weights = np.array(weights)
    normalise(weights)
    return weights


def _by_dense_simplex(table: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """If the pivots have gathered rounding errors, the last basis is solved afresh."""

    def gap() -> float:
        return (table @ y).max() - (x @ table).min()

    m, n = table.shape
    simplex = blank_simplex(m, n)
    _optimise(plain_time(m, n), np.ascontiguousarray(table, float), simplex)
    x, y = simplex.strategies[:m], simplex.strategies[m:]
    if gap() < MAX_GAP_UNREFINED:
        return x, y
    nonbasic = simplex.variables[:n]
    rows, columns = nonbasic[nonbasic >= n] - n, np.setdiff1d(np.arange(n), nonbasic)
    square, x, y = table[np.ix_(rows, columns)] + 1, np.zeros(m), np.zeros(n)
    try:
        x[rows], y[columns] = (np.linalg.solve(side, np.ones(len(rows))) for side in (square.T, square))
    except np.linalg.LinAlgError:
        return None
    x, y = _strategy(x), _strategy(y)
    return (x, y) if gap() < NEGLIGIBLE else None


class _Margins(NamedTuple):
    """Bounds on the true solution of one player's square system."""

    weight: float  # at most its least probability
    slack: float  # at most the least loss from a reply outside the opponent's support
    sensitivity: float  # at least the 1-norm by which a unit of residual moves it


def is_only_solution(table: np.ndarray, error: float, x: np.ndarray, y: np.ndarray, mismatch: float) -> bool:
    """Whether it is proved, rounding included, that the only equilibrium is the one that x and y round.

    The table is within `error` of the truth, and the sum of the true payoffs varies by at most `mismatch`.
    If that is 0, it is enough that the supports give nonsingular square systems whose solutions are positive
    and make every other action strictly worse. If not, any equilibrium is within `mismatch` of optimal, and
    the margins must be wide enough to force it onto the same supports.
    """
    if np.count_nonzero(x) != np.count_nonzero(y):
        return False
    error = 2 * error + mismatch
    first, second = _margins(1 - table.T, error, y > 0, x), _margins(table, error, x > 0, y)
    if first is None or second is None:
        return False
    for own, other in (first, second), (second, first):
        outside = mismatch / other.slack  # the most probability that can lie off the support
        drift = own.sensitivity * (mismatch / other.weight + outside)
        if 2 * drift >= own.weight or 2 * (drift + outside + mismatch) >= own.slack:
            return False
    return True


def _margins(table: np.ndarray, error: float, rows: np.ndarray, y: np.ndarray) -> _Margins | None:
    """Those of the strategy near y that makes these rows tie; None unless they are proved positive."""
    columns = table[:, y > 0]
    size = columns.shape[1] + 1
    system = np.block([[columns[rows], -np.ones((size - 1, 1))], [np.ones((1, size - 1)), 0]])
    try:
        inverse = np.linalg.inv(system)
    except np.linalg.LinAlgError:
        return None
    solution, noise, identity = inverse[:, -1], error + size * ROUNDING, np.eye(size)
    # If |I - RM| < 1/2 in the 1-norm, then M is nonsingular and |z - true z| < 2 |R residual|.
    sensitivity = 2 * abs(inverse).sum()
    if not abs(identity - inverse @ system).sum(axis=0).max() + sensitivity * noise < 0.4:
        return None
    noise *= abs(solution).sum() + 1
    radius = sensitivity * (abs(system @ solution - identity[-1]).max() + noise)
    weights, value = solution[:-1], solution[-1]
    weight = weights.min() - radius
    slack = (value - columns[~rows] @ weights).min(initial=1) - radius - 2 * noise
    proved = weight > 0 and slack > 0 and abs(weights - y[y > 0]).max() < 1e-8
    return _Margins(weight, slack, sensitivity) if proved else None
