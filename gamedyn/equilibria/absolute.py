"""Programs whose cost is a weighted sum of absolute deviations, solved in batches and certified.

The variables are z = (x, matrix @ x), and `knots[program, variable]` is (low, centre, high). Minimise
sum(weights * |z - centre|) with low <= z <= high, where the last row holds a distribution's total at 1.
Since every variable is boxed, any prices for the rows prove a lower bound, whichever solver found them and
whether or not it finished.
"""

from typing import Any, NamedTuple

import numpy as np

from gamedyn.equilibria.programs import LinearProgram
from gamedyn.equilibria.simplex import MAX_SQUARE, dual_simplex

FEASIBLE = 1e-10
ROUGHLY_FEASIBLE = 1e-8
OPTIMAL = 1e-7
ROUNDING = 1e-15
NUDGE = 5e-10
GOLDEN_RATIO = (1 + 5**0.5) / 2
MAX_WORK = 4e9  # pivots times matrix entries, for one program in HiGHS


class Minima(NamedTuple):
    """For each program, a solution (NaN if none was found) and a proved lower bound on the least cost."""

    x: np.ndarray
    lower: np.ndarray


def minimise(matrix: Any, weights: np.ndarray, knots: np.ndarray) -> Minima:
    """`matrix` is shared, dense or sparse, or has a leading axis with one for each program."""
    width = matrix.shape[-1]
    x, lower = np.full((len(knots), width), np.nan), np.zeros(len(knots))
    todo = np.arange(len(knots))
    # A second try starts afresh. A large program would only run out of work again, and branch and bound,
    # whose programs each have a matrix, does better to split a cell than to wait for it.
    once = matrix.ndim == 3 or min(matrix.shape[-2:]) > MAX_SQUARE
    for solver in [_by_simplex] if once else [_by_simplex, _by_simplex, _by_highs]:
        if not len(todo):
            break
        found, prices = solver(matrix, weights, knots[todo])
        cost, violation, bound = _certify(matrix, weights, knots[todo], found, prices)
        usable = violation <= ROUGHLY_FEASIBLE
        x[todo[usable]] = found[usable]
        lower[todo] = np.fmax(lower[todo], bound)
        todo = todo[~((violation <= FEASIBLE) & (cost - bound <= OPTIMAL))]
    return Minima(x, lower)


def _certify(
    matrix: Any, weights: np.ndarray, knots: np.ndarray, x: np.ndarray, prices: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cost of x, how far it breaks its bounds, and the Lagrangian bound that the rows' prices prove."""
    if matrix.ndim == 3:
        rows, column_prices = np.einsum("bij,bj->bi", matrix, x), -np.einsum("bij,bi->bj", matrix, prices)
    else:
        rows, column_prices = x @ matrix.T, -prices @ matrix
    z, prices = np.hstack([x, rows]), np.hstack([column_prices, prices])
    low, centre, high = np.moveaxis(knots, -1, 0)
    best = np.where(prices < -weights, low, np.where(prices > weights, high, centre))
    terms = weights * np.abs(best - centre) - prices * best
    bound = terms.sum(axis=1) - ROUNDING * (np.abs(terms) + np.abs(prices * low)).sum(axis=1)
    return np.abs(z - centre) @ weights, np.maximum(low - z, z - high).max(axis=1), bound


def _by_simplex(matrix: np.ndarray, weights: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns that cost nothing would tie in every ratio test, so each gets a tiny cost of its own."""
    width = matrix.shape[-1]
    free, nudged = np.flatnonzero(weights[:width] == 0), weights.copy()
    nudged[free] = NUDGE * (1 + free * GOLDEN_RATIO % 1)
    values, prices = dual_simplex(matrix, nudged, knots)
    prices[:, -1] += nudged[free].max(initial=0)  # pays for the nudges once, not once for each column
    return values[:, :width], prices[:, width:]


def most_pivots(matrix: Any) -> int:
    """The cap on one program in HiGHS."""
    return min(int(MAX_WORK // matrix.size), 100 + 5 * sum(matrix.shape))


def _by_highs(matrix: Any, weights: np.ndarray, knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each costly variable is the sum of its part up to the centre and its part beyond it."""
    height, width = matrix.shape
    costly = np.flatnonzero(weights[width:])
    if isinstance(matrix, np.ndarray):
        half = np.hstack([matrix, -1.0 * (np.arange(height)[:, None] == costly)])
        whole = np.hstack([half, half])
    else:
        from scipy import sparse

        whole = sparse.hstack([matrix, -sparse.eye_array(height, format="csc")[:, costly]] * 2)
    split = np.concatenate([np.arange(width), width + costly])
    cost = np.concatenate([-weights[split], weights[split]])
    program = LinearProgram(cost, whole, presolve="off", simplex_iteration_limit=most_pivots(whole))
    x, prices = np.empty((len(knots), width)), np.empty((len(knots), height))
    for i, (low, centre, high) in enumerate(np.swapaxes(knots, 1, 2)):
        program.set_bounds(
            np.concatenate([low[split], np.zeros(len(split))]),
            np.concatenate([centre[split], (high - centre)[split]]),
        )
        program.set_row_bounds(*np.where(weights[width:] > 0, 0.0, [low[width:], high[width:]]))
        solution = program.solve()
        x[i], prices[i] = solution.x.reshape(2, -1).sum(axis=0)[:width], -solution.duals
    return x, prices
