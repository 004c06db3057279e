"""Kernels for tableaux in floats that carry bounds on their errors, so that a sign is proved or in doubt.

A tableau has shape (2, rows, columns + 1): the entries of a `Tableau` divided by its scale, then their
errors. Errors count double where they are used, which covers the rounding of the bounds themselves.

If the first tableau is whole, every minor of a later one is a multiple of 1 / scale, so one that is smaller
than that is 0. This is how floats prove ties. A scale that is not known exactly is infinite.
"""

import numpy as np

from gamedyn.equilibria.nash.payoffs import ROUNDING
from gamedyn.games.exact import MAX_DECIMAL_DIGITS

VALUE, ERROR = 0, 1
DOUBT = 2  # in place of a sign
UNDERFLOW = 1e-150
ACCURACY = 1e-10  # of a strategy that stands in for fractions
MAX_DECIMAL_UNIT = 1e6
_LEAST_LONG_DECIMAL = 10.0**MAX_DECIMAL_DIGITS


def sign(value: float, error: float, scale: float) -> int:
    """The sign of a minor."""
    if abs(value) > 2 * error:
        return 1 if value > 0 else -1
    return 0 if 4 * (error + UNDERFLOW) * scale < 1 else DOUBT


def make_first(tableau: np.ndarray) -> float:
    """Turn payoffs in the place of a tableau's entries into the tableau of their `best_response_polytope`,
    and return its scale. The payoffs are floats that round the exact ones."""
    rows, columns, unit = tableau.shape[1], tableau.shape[2] - 1, decimal_unit(tableau)
    low = high = tableau[VALUE, 0, 0]
    for i in range(rows):
        for j in range(columns):
            low, high = min(low, tableau[VALUE, i, j]), max(high, tableau[VALUE, i, j])
    spread = high - low if high > low else 1.0
    error = 0.0 if unit else ROUNDING * (3 + (max(high, -low) + 1e-300) / spread)
    lift = max(np.rint(spread * unit), 1.0) - np.rint(low * unit)
    for i in range(rows):
        for j in range(columns):
            payoff = tableau[VALUE, i, j]
            tableau[VALUE, i, j] = np.rint(payoff * unit) + lift if unit else (payoff - low) / spread + 1
            tableau[ERROR, i, j] = error
        tableau[VALUE, i, columns], tableau[ERROR, i, columns] = 1.0, 0.0
    return 1.0 if unit else np.inf


def decimal_unit(tableau: np.ndarray) -> float:
    """A power of ten that makes whole the short decimals which all the payoffs stand for, or 0."""
    unit, largest = 1.0, 0.0
    for i in range(tableau.shape[1]):
        for j in range(tableau.shape[2] - 1):
            payoff = tableau[VALUE, i, j]
            largest = max(largest, abs(payoff))
            while np.rint(payoff * unit) / unit != payoff:
                unit *= 10
                if unit > MAX_DECIMAL_UNIT:
                    return 0.0
    return unit if largest * unit < _LEAST_LONG_DECIMAL else 0.0


def pivot(old: np.ndarray, scale: float, r: int, c: int, new: np.ndarray) -> float:
    """Write the tableau in which row r and column c have changed places, which may overwrite the old
    one, and return its scale."""
    _, rows, width = old.shape
    p, p_error = old[VALUE, r, c], old[ERROR, r, c]
    inverse, most = 1 / p, 1 / (abs(p) - 2 * p_error) if abs(p) > 2 * p_error else np.inf
    for j in range(width):
        lead = (1.0 if j == c else old[VALUE, r, j]) * inverse
        error = (0.0 if j == c else old[ERROR, r, j]) + abs(lead) * p_error
        new[VALUE, r, j], new[ERROR, r, j] = lead, error * most + 2 * ROUNDING * abs(lead) + UNDERFLOW
    for i in range(rows):
        if i != r:
            factor, doubt = old[VALUE, i, c], old[ERROR, i, c]
            size = abs(factor) + doubt
            for j in range(width):
                lead = new[VALUE, r, j]
                value = old[VALUE, i, j] - factor * lead
                error = size * new[ERROR, r, j] + doubt * abs(lead) + ROUNDING * abs(value)
                new[VALUE, i, j], new[ERROR, i, j] = value, old[ERROR, i, j] + error
            new[VALUE, i, c] = -factor * inverse
            new[ERROR, i, c] = size * new[ERROR, r, c] + doubt * abs(inverse) + UNDERFLOW
    if not scale * (p_error + ROUNDING * abs(p)) < 0.1:
        return np.inf
    scale = np.rint(scale * abs(p))
    grain = 1 / scale
    for i in range(rows):
        for j in range(width):
            if new[ERROR, i, j] * scale < 0.1:  # then only one multiple of the grain is in reach
                value = np.rint(new[VALUE, i, j] * scale) * grain
                new[VALUE, i, j], new[ERROR, i, j] = value, 2 * ROUNDING * abs(value) + UNDERFLOW
    return scale


def invert_bounds(tableau: np.ndarray, inverses: np.ndarray) -> bool:
    """Whether every bound is proved positive. If so, write what `clear_leaving_row` needs of each."""
    for i in range(tableau.shape[1]):
        bound, error = tableau[VALUE, i, -1], 2 * tableau[ERROR, i, -1]
        if not bound > error:
            return False
        most = 1 / (bound - error)
        inverses[i, 0], inverses[i, 1], inverses[i, 2] = most, 2 * error * most + 4 * ROUNDING, 2 * most
    return True


def clear_leaving_row(tableau: np.ndarray, inverses: np.ndarray, c: int) -> int:
    """The row that column c uses up at a rate clearly above all the others', or -1."""
    r, top, second, floor, noise = -1, 0.0, 0.0, 0.0, 0.0
    for i in range(tableau.shape[1]):
        rate = tableau[VALUE, i, c] * inverses[i, 0]
        error = abs(rate) * inverses[i, 1] + tableau[ERROR, i, c] * inverses[i, 2]
        low, high = rate - error, rate + error
        r = i if high > top else r
        loser = high if high < top else top
        top = high if high > top else top
        second = loser if loser > second else second
        floor = low if low > floor else floor
        noise += error  # comparisons pass over NaN, and this does not
    return r if floor > second + UNDERFLOW and noise < np.inf else -1


def close_leaving_row(tableau: np.ndarray, scale: float, variables: np.ndarray, c: int) -> int:
    """The row that `Tableau.leaving_row` gives, or -1 if that is in doubt."""
    rows, columns, r = tableau.shape[1], tableau.shape[2] - 1, -1
    for i in range(rows):
        rate = sign(tableau[VALUE, i, c], tableau[ERROR, i, c], scale)
        if rate == DOUBT:
            return -1
        if rate == 1:
            later = _lateness(tableau, scale, i, r, columns, c) if r >= 0 else -1
            slack = columns
            while later == 0:
                place = 0
                while variables[place] != slack:
                    place += 1
                if place < columns:
                    later = _lateness(tableau, scale, i, r, place, c)
                else:
                    later = int(place - columns == i) - int(place - columns == r)
                slack += 1
            if later == DOUBT:
                return -1
            if later == -1:
                r = i
    return r


def _lateness(tableau: np.ndarray, scale: float, i: int, r: int, top: int, bottom: int) -> int:
    """The sign of row i's ratio of two columns less row r's."""
    a, b = tableau[VALUE, i, top], tableau[VALUE, i, bottom]
    c, d = tableau[VALUE, r, top], tableau[VALUE, r, bottom]
    error = ROUNDING * (abs(a * d) + abs(b * c)) + UNDERFLOW
    error += tableau[ERROR, i, top] * abs(d) + (abs(a) + tableau[ERROR, i, top]) * tableau[ERROR, r, bottom]
    error += tableau[ERROR, r, top] * abs(b) + (abs(c) + tableau[ERROR, r, top]) * tableau[ERROR, i, bottom]
    return sign(a * d - b * c, error, scale)


def strategy_at(
    tableau: np.ndarray, scale: float, nonbasic: np.ndarray, accuracy: float, out: np.ndarray
) -> float:
    """Write the mixed strategy at a basis, given a first tableau and a 1 for each variable left out of the
    basis. Both are used up.

    Returns a common denominator if one is known, and then the strategy is correctly rounded; else
    infinity; or 0 if it is not proved to be feasible and within `accuracy`.
    """
    rows, columns = tableau.shape[1], tableau.shape[2] - 1
    for c in range(columns):
        out[c] = 0.0
        if not nonbasic[c]:
            r, largest = -1, 0.0
            for i in range(rows):
                if nonbasic[columns + i] == 1 and abs(tableau[VALUE, i, c]) > largest:
                    r, largest = i, abs(tableau[VALUE, i, c])
            if r < 0:
                return 0.0
            scale, nonbasic[columns + r] = pivot(tableau, scale, r, c, tableau), ~c  # the row now holds c
    total = error = 0.0
    for i in range(rows):
        level = sign(tableau[VALUE, i, columns], tableau[ERROR, i, columns], scale)
        if level < 0 or level == DOUBT:
            return 0.0
        if level and nonbasic[columns + i] < 0:
            total, error = total + tableau[VALUE, i, columns], error + tableau[ERROR, i, columns]
            out[~nonbasic[columns + i]] = tableau[VALUE, i, columns]
    if not 4 * error < accuracy * total:
        return 0.0
    whole = error * scale < 0.1
    if whole:
        total = 0.0
        for c in range(columns):
            out[c] = np.rint(out[c] * scale)
            total += out[c]
    for c in range(columns):
        out[c] /= total
    return total if whole else np.inf
