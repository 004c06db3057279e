"""The Hannan and correlated sets in whole numbers, for payoffs that tie too closely for floats."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from gamedyn.equilibria.nash.budget import Budget, OutOfWork
from gamedyn.equilibria.projections import Projection, length, onto_hull
from gamedyn.equilibria.whole_simplex import NUDGE, WholeSimplex

CLOSE_ENOUGH = 1e-7
SLACK = 3 * NUDGE  # by which an optimum of the nudged program may miss the true one


class ExactSet:
    """The distributions q with `rows @ q <= 0`, for rows of whole numbers."""

    def __init__(self, rows: np.ndarray, work: float) -> None:
        self.budget, self.size = Budget(work), rows.shape[1]
        self._matrix = np.vstack([rows, np.ones(self.size, object)])
        self._knots = np.vstack([np.tile([-2.0, 0, 0], (len(rows), 1)), [1, 1, 1]])
        self._plain = WholeSimplex(self._matrix, self.budget)

    @cached_property
    def _with_radius(self) -> WholeSimplex:
        """A last column, the radius r, and first rows q - r and -q - r."""
        identity = np.eye(self.size, dtype=object)
        radius = np.repeat(np.array([-1, 0], object), [2 * self.size, len(self._matrix)])
        matrix = np.column_stack([np.vstack([identity, -identity, self._matrix]), radius])
        return WholeSimplex(matrix, self.budget)

    def furthest(self, direction: np.ndarray) -> np.ndarray:
        """The member furthest in this direction, rounded."""
        costs = (direction.max() - direction) / (np.ptp(direction) or 1)
        return self._plain.minimise(costs, np.vstack([_knots(0, np.zeros(self.size), 2), self._knots]))

    def nearest(self, point: np.ndarray, norm: str) -> np.ndarray:
        """The member nearest in L1 or L-infinity, rounded."""
        if norm == "l1":
            return self._plain.minimise(np.ones(self.size), np.vstack([_knots(0, point, 2), self._knots]))
        both = np.append(point, -point)
        knots = np.vstack([_knots(0, np.zeros(self.size + 1), 2), _knots(-5, both, both), self._knots])
        return self._with_radius.minimise(np.append(np.zeros(self.size), 1), knots)[:-1]

    def improve(self, found: Projection, points: np.ndarray, norm: str, which: np.ndarray) -> None:
        """Close these points' brackets in turn. If the work runs out, the rest get mixtures of members."""
        members: list[np.ndarray] = []
        with suppress(OutOfWork):
            for i in which:
                if norm == "l2":
                    self._in_l2(found, points, i, members)
                    continue
                members.append(self.nearest(points[i], norm))
                distance = length(members[-1] - points[i], norm)
                found.offer(np.array([i]), distance[None], members[-1][None])
                found.lower[i] = max(found.lower[i], distance - SLACK)
        if members and len(which := which[found.upper[which] - found.lower[which] > CLOSE_ENOUGH]):
            found.offer(which, *onto_hull(np.array(members), points[which], norm)[1:])

    def _in_l2(self, found: Projection, points: np.ndarray, i: int, members: list[np.ndarray]) -> None:
        """Add to the members the one that is furthest from their hull towards the point, until none is."""
        if not members:
            members.append(self.nearest(points[i], "l1"))
        while True:
            self.budget.spend(300 + 0.01 * self.size * len(members) * min(self.size, len(members)))
            _, upper, nearest = onto_hull(np.array(members), points[[i]], "l2")
            found.offer(np.array([i]), upper, nearest)
            if found.upper[i] - found.lower[i] <= CLOSE_ENOUGH:
                return
            direction = (points[i] - nearest[0]) / upper
            vertex = self.furthest(direction)
            np.maximum(found.lower, (points - vertex) @ direction - SLACK, out=found.lower)
            if (vertex - nearest[0]) @ direction <= CLOSE_ENOUGH:
                return
            members.append(vertex)


def _knots(low: float, centre: np.ndarray, high: float | np.ndarray) -> np.ndarray:
    return np.column_stack(np.broadcast_arrays(low, centre, high))
