"""The dual simplex method of `simplex.py` in whole numbers, for the few programs that floats cannot settle.

Only the basis is kept from turn to turn. Prices follow from it, places from the prices and values from the
places, so the answer is exact although floats choose the pivots.
"""

import numpy as np
from gmpy2 import divexact, mpfr, mpz

from gamedyn.equilibria.interrupts import heed
from gamedyn.equilibria.nash.budget import Budget

UNIT = 2**60  # knots and weights are rounded to whole multiples of its inverse
NUDGE = 1e-11  # the most that is added to a column's weight, so that no two prices tie
WORK_PER_TURN = 150


class WholeSimplex:
    """Programs that share a matrix of whole numbers. Each starts from the last one's basis."""

    def __init__(self, matrix: np.ndarray, budget: Budget) -> None:
        matrix = np.frompyfunc(mpz, 1, 1)(matrix)
        self.matrix, self.width, self.budget = matrix, matrix.shape[1], budget
        self.sizes = np.append(np.ones(self.width, object), abs(matrix).max(axis=1))
        self.rounded = _ratios(matrix, self.sizes[self.width :, None])
        self.nudges = NUDGE * np.random.default_rng(0).random(self.width)
        self.columns: list[int] = []  # the basic ones
        self.rows: list[int] = []  # the tight ones
        self.inverse, self.scale = np.zeros((0, 0), object), 1  # of the square where they meet, times scale
        self.place = np.repeat([0, 1], [self.width, len(matrix)])

    def minimise(self, weights: np.ndarray, knots: np.ndarray) -> np.ndarray:
        """The best x, rounded. Only columns have weights, and a row's knots count in its largest entry."""
        weights = np.append(_whole(weights + self.nudges), np.zeros(len(self.matrix), object))
        knots = _whole(knots) * self.sizes[:, None]
        while True:
            heed()
            each = 0.04 + 0.07 * (self.scale.bit_length() / 1000) ** 1.5
            self.budget.spend(WORK_PER_TURN + len(self.rows) * (len(self.sizes) + 8 * len(self.rows)) * each)
            price = self._prices(weights)
            value = self._values(weights, knots, price)
            floor, ceiling = (self._at(knots, side) * self.scale for side in (0, 1))
            off = np.maximum(value - ceiling, 0) + np.minimum(value - floor, 0)
            if not off.any():
                return _ratios(value[: self.width], self.scale * UNIT)
            leaving = self._furthest_off(off)
            rate = self._rates(leaving)
            entering = self._ratio_test(weights, knots, price, rate, leaving, off[leaving])
            if entering != leaving:
                self._exchange(rate, leaving, entering)

    def _at(self, knots: np.ndarray, side: int) -> np.ndarray:
        return knots[np.arange(len(knots)), (self.place + side) >> 1]

    def _prices(self, weights: np.ndarray) -> np.ndarray:
        slopes = weights[self.columns] * (self.place[self.columns] - 2).astype(object)
        return self._spread(-slopes @ self.inverse)

    def _spread(self, by_row: np.ndarray) -> np.ndarray:
        """A number for each variable: these for the tight rows, and what balances them for the columns."""
        spread = np.zeros(len(self.sizes), object)
        spread[: self.width] = -by_row @ self.matrix[self.rows]
        spread[self.width :][self.rows] = by_row
        return spread

    def _values(self, weights: np.ndarray, knots: np.ndarray, price: np.ndarray) -> np.ndarray:
        """Put each nonbasic variable on the knot that its price asks for, and solve for the others."""
        slope = weights * self.scale
        asked = np.where(price < -slope, 0, np.where(price > slope, 4, 2))
        self.place = np.where(self.place & 1, self.place, asked)
        value = self._at(knots, 0)
        x, tight = value[: self.width], value[self.width :][self.rows]
        x[self.columns] = 0
        basic = self.inverse @ (tight - self.matrix[self.rows] @ x)
        moved = np.flatnonzero(x)
        rows = self.matrix[:, moved] @ x[moved] * self.scale + self.matrix[:, self.columns] @ basic
        x *= self.scale
        x[self.columns] = basic
        return np.append(x, rows)

    def _furthest_off(self, off: np.ndarray) -> int:
        """By steepest edge."""
        inverse = _ratios(self.inverse * self.sizes[self.width :][self.rows], self.scale)
        lengths = np.ones(len(off))
        with np.errstate(over="ignore", invalid="ignore"):
            lengths[self.columns] = (inverse**2).sum(axis=1)
            lengths[self.width :] += ((self.rounded[:, self.columns] @ inverse) ** 2).sum(axis=1)
        which = np.flatnonzero(off)
        distances = _ratios(abs(off[which]), self.sizes[which] * self.scale)
        return int(which[np.argmax(distances / np.sqrt(lengths[which]))])

    def _rates(self, leaving: int) -> np.ndarray:
        """How the leaving variable changes with each nonbasic one."""
        if leaving < self.width:
            return self._spread(self.inverse[self.columns.index(leaving)])
        row = self.matrix[leaving - self.width]
        rate = self._spread(row[self.columns] @ self.inverse)
        rate[: self.width] += row * self.scale
        rate[leaving] = -self.scale
        return rate

    def _ratio_test(
        self,
        weights: np.ndarray,
        knots: np.ndarray,
        price: np.ndarray,
        rate: np.ndarray,
        leaving: int,
        off: int,
    ) -> int:
        """Move the leaving variable's price until the others' moves from knot to knot make up for `off`."""
        sign = 1 if off > 0 else -1
        self.place[leaving] += sign
        crossings = []
        for v in np.flatnonzero(rate).tolist():
            speed, place = -sign * rate[v], int(self.place[v])
            way = 1 if speed > 0 else -1
            for segment in range(place + way, 2 + 2 * way, 2 * way):
                time = mpfr(weights[v] * self.scale * (segment - 2) - price[v], 53) / mpfr(speed, 53)
                crossings.append((time, way * segment, v, segment))
        remaining = abs(off)
        for _, _, v, segment in sorted(crossings):
            remaining -= abs(rate[v]) * (knots[v, segment // 2 + 1] - knots[v, segment // 2])
            if remaining <= 0:
                self.place[v] = segment
                return v
        raise AssertionError("Every game has a correlated equilibrium.")

    def _exchange(self, rate: np.ndarray, leaving: int, entering: int) -> None:
        """Pivot on the inverse, bordered by the leaving row and the entering column where it lacks them."""
        table, width = self.inverse, self.width
        basic, nonbasic = list(self.columns), [width + row for row in self.rows]
        if entering < width:
            table = np.column_stack([table, -table @ self.matrix[self.rows, entering]])
            nonbasic.append(entering)
        if leaving >= width:
            table = np.vstack([table, rate[nonbasic]])
            basic.append(leaving)
        a, b = basic.index(leaving), nonbasic.index(entering)
        sign = 1 if table[a, b] > 0 else -1
        row, column = sign * table[a], table[:, b]
        table = np.frompyfunc(divexact, 2, 1)(table * row[[b]] - np.outer(column, row), self.scale)
        table[a], table[:, b], table[a, b] = -row, sign * column, sign * self.scale
        basic[a], nonbasic[b], self.scale = entering, leaving, row[b]
        self.inverse = table[np.ix_(np.array(basic) < width, np.array(nonbasic) >= width)]
        self.columns = [v for v in basic if v < width]
        self.rows = [v - width for v in nonbasic if v >= width]


def _ratios(tops: np.ndarray, bottoms: np.ndarray | int) -> np.ndarray:
    rounded = np.frompyfunc(mpfr, 2, 1)
    return (rounded(tops, 53) / rounded(bottoms, 53)).astype(float)


def _whole(numbers: np.ndarray) -> np.ndarray:
    return np.frompyfunc(mpz, 1, 1)(numbers * UNIT)
