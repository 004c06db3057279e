"""The simplex method for a matrix game. HiGHS is built for sparse programs, and a payoff table is dense.

With the table shifted and scaled to run from 1 to 2, the program is to maximise sum(y) subject to
table @ y <= 1. Its duals give x.
"""

from typing import NamedTuple

import numpy as np

PIVOTS_PER_ACTION = 20
NEGLIGIBLE = 1e-11
MIN_PROFILES_WORTH_COMPILED_CODE = 5_000
_LINE = 8  # floats in a line of the cache


class Simplex(NamedTuple):
    """The method's memory."""

    # A row for each of the table's, the costs, and two spare ones. A column for each of the table's, the
    # bounds, the bounds nudged apart to break ties, and padding.
    tableau: np.ndarray
    variables: np.ndarray  # the columns', then the rows'
    strategies: np.ndarray  # x, then y


def blank_simplex(m: int, n: int) -> Simplex:
    width = -(-(n + 2) // _LINE) * _LINE
    block = np.empty((m + 3) * width + _LINE)
    start = -block.ctypes.data // block.itemsize % _LINE
    tableau = block[start : start + (m + 3) * width].reshape(m + 3, width)
    return Simplex(tableau, np.empty(n + m, np.int32), np.empty(m + n))


def plain_time(m: int, n: int) -> float:
    if m * n >= MIN_PROFILES_WORTH_COMPILED_CODE:
        return np.inf
    return 30 + 0.6 * (1 + min(m, n)) * (m + 3) * (n + 6)


def optimise(table: np.ndarray, simplex: Simplex) -> float:
    """Write the last basis and its strategies, which the caller must check. Returns the table's range."""
    tableau, variables, strategies = simplex
    m, n = table.shape
    spread = _fill(table, tableau)
    for variable in range(n + m):
        variables[variable], strategies[variable] = variable, 0.0
    for _ in range(PIVOTS_PER_ACTION * (m + n)):
        r, c = _steepest_edge(tableau, m, n)
        if r < 0:
            break
        _pivot(tableau, m, r, c)
        variables[n + r], variables[c] = variables[c], variables[n + r]
    for c in range(n):
        if variables[c] >= n:
            strategies[variables[c] - n] = tableau[m, c]
    for r in range(m):
        if variables[n + r] < n:
            strategies[m + variables[n + r]] = tableau[r, n]
    normalise(strategies[:m])
    normalise(strategies[m:])
    return spread


def _fill(table: np.ndarray, tableau: np.ndarray) -> float:
    m, n = table.shape
    for j in range(n):
        tableau[0, j] = tableau[1, j] = table[0, j]
    for i in range(m):  # by columns first, which takes many at a time
        for j in range(n):
            tableau[0, j], tableau[1, j] = min(tableau[0, j], table[i, j]), max(tableau[1, j], table[i, j])
    low = high = table[0, 0]
    for j in range(n):
        low, high = min(low, tableau[0, j]), max(high, tableau[1, j])
    spread, random = high - low if high > low else 1.0, 1
    for i in range(m):
        for j in range(n):
            tableau[i, j] = (table[i, j] - low) / spread + 1
        for j in range(n, tableau.shape[1]):
            tableau[i, j] = 0.0
        random = random * 1540483477 % 2147483629
        tableau[i, n], tableau[i, n + 1] = 1.0, 1 + 5e-19 * random
    for j in range(tableau.shape[1]):
        tableau[m, j], tableau[m + 1, j] = -1.0 if j < n else 0.0, 1.0
    return spread


def _steepest_edge(tableau: np.ndarray, m: int, n: int) -> tuple[int, int]:
    """The row and column of the next pivot. The row is -1 if there is none."""
    r, c, steepest, shortest = -1, -1, 0.0, np.inf
    for j in range(n):
        cost, length = min(tableau[m, j] + 1e-12, 0.0), tableau[m + 1, j]
        if cost * cost > steepest * length:
            c, steepest = j, cost * cost / length
    for i in range(m if c >= 0 else 0):
        rate, bound = tableau[i, c], tableau[i, n + 1]
        if (rate > 1e-9) & (bound < shortest * rate):
            r, shortest = i, bound / rate
    return r, c


def _pivot(tableau: np.ndarray, m: int, r: int, c: int) -> None:
    """Pivot in place, and write the edges' squared lengths below the costs."""
    lengths, lead, inverse = tableau[m + 1], tableau[m + 2], 1 / tableau[r, c]
    tableau[r, c] = 1.0
    for j in range(len(lead)):
        lead[j], tableau[r, j], lengths[j] = tableau[r, j] * inverse, 0.0, 1.0
    tableau[r, c] = -1.0
    for i in range(m + 1):
        row = tableau[i]
        factor, row[c] = row[c], 0.0
        for j in range(len(lead)):
            entry = row[j] - factor * lead[j]
            row[j], lengths[j] = entry, lengths[j] + entry * entry


def normalise(weights: np.ndarray) -> None:
    total = 0.0
    for i in range(len(weights)):
        weights[i] = weights[i] if weights[i] > NEGLIGIBLE else 0.0
        total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total


def guarantees(table: np.ndarray, simplex: Simplex) -> tuple[float, float]:
    """The least that x earns, and the most that y concedes."""
    (m, n), strategies, earned = table.shape, simplex.strategies, simplex.tableau[-1]
    lower, upper = np.inf, -np.inf
    for j in range(n):
        earned[j] = 0.0
    for i in range(m):
        conceded = 0.0
        for j in range(n):
            earned[j] += strategies[i] * table[i, j]
            conceded += table[i, j] * strategies[m + j]
        upper = max(upper, conceded)
    for j in range(n):
        lower = min(lower, earned[j])
    return (-np.inf, np.inf) if np.isnan(earned[0]) or np.isnan(conceded) else (lower, upper)
