"""Proofs that a distribution found in floats is beside a true member of a set `rows @ q <= limits`.

Breaking no inequality by more than rounding proves nothing: where payoffs almost tie, such a point can be far
from every member. A proof needs a centre that meets each inequality either with room to spare, or as one of
a system of equations whose rank is known. A step towards the centre then repairs the former, and the
equations' least singular value bounds the step that would repair the latter.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from gamedyn.equilibria.absolute import minimise
from gamedyn.equilibria.interrupts import heed
from gamedyn.equilibria.nash.payoffs import ROUNDING
from gamedyn.equilibria.projections import MAX_LEAST_SQUARES, dense, stacked

PRIME = 2_147_483_629  # products of two residues fit in 64 bits
ROOM = 1e-11  # a probability or a relative slack below this counts as none
WANTED_ROOM = 0.01  # of a row's mean size
MAX_SEARCHES = 4


class Face:
    """The members that play only profiles that `centre` plays, and are tight wherever it is.

    The rows must be exact to a few roundings in each entry, up to a factor for each row. `whole` gives some
    of them, less their limits, in whole numbers.
    """

    def __init__(
        self, rows: Any, limits: np.ndarray, centre: np.ndarray, whole: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.played = centre > ROOM
        self.centre = _distributions(centre[self.played])
        rows = rows[:, self.played]
        sizes = abs(rows) @ self.centre
        binding = (rows > 0) @ np.ones(len(self.centre)) > 0
        room = limits - rows @ self.centre
        tight = binding & (room <= ROOM * sizes - 100 * room.min(initial=0))
        self.rows, self.limits = rows[binding & ~tight], limits[binding & ~tight]
        self.sizes = abs(self.rows)
        self.error = (4 + ((rows != 0) @ np.ones(len(self.centre))).max(initial=0) / 2) * ROUNDING  # relative
        self.equations = self.terms = np.empty((0, len(self.centre)))
        self.least = 1.0 * (tight.sum() * len(self.centre) <= MAX_LEAST_SQUARES)
        if self.least and tight.any():
            rows, limits = dense(rows[tight]), limits[tight, None]
            largest = abs(rows).max(axis=1, keepdims=True) + limits
            self.equations, self.terms = (rows - limits) / largest, (abs(rows) + limits) / largest
            values = np.linalg.svd(self.equations, compute_uv=False) - self.error * np.linalg.norm(self.terms)
            rank = len(values) if values[-1] > 0 else _rank(whole(np.flatnonzero(tight))[:, self.played])
            self.least = values[rank - 1]  # of the singular values that are not exactly 0

    def pull(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point, moved towards the centre, and a bound on the L1 distance from there to a member."""
        pulled = np.zeros(points.shape)
        if not self.least > 0:
            return pulled, np.full(len(points), np.inf)
        both = np.vstack([self.centre, _distributions(points[:, self.played])])
        residuals = abs(both @ self.equations.T) + self.error * (both @ self.terms.T)
        drift = np.linalg.norm(residuals, axis=1, keepdims=True) / self.least  # to a solution, in L2
        excess = both @ self.rows.T + (self.error * both + drift) @ self.sizes.T
        excess -= (1 - self.error - len(self.centre) * drift) * self.limits
        if self.equations.shape[0]:
            excess = np.hstack([excess, drift - both])
        room, excess = -excess[0], excess[1:]
        if not (room > 0).all():
            return pulled, np.full(len(points), np.inf)
        odds = (excess / room).max(axis=1, keepdims=True, initial=0)
        pulled[:, self.played] = (both[1:] + odds * self.centre) / (1 + odds)
        return pulled, 2 * len(self.centre) ** 0.5 * ((drift[1:] + odds * drift[0]) / (1 + odds))[:, 0]


def central(rows: Any, limits: np.ndarray) -> np.ndarray:
    """A distribution that leaves room in every inequality where some member does, or else the uniform one.

    Each program pays for the room that is lacking, in the inequalities where earlier ones found none.
    """
    height, width = rows.shape
    wanted = WANTED_ROOM * abs(rows) @ np.full(width, 1 / width)
    lowest = -2 * abs(rows).max() if height else 0
    knots = np.empty((1, width + height + 2, 3))
    knots[0, :width], knots[0, -1] = [0, 0.1 / width, 1], 1
    knots[0, width:-2] = np.column_stack([np.full(height, lowest), limits - wanted, limits])
    knots[0, -2] = np.array([-1, -1, 1]) * (1 - lowest) * (height + width)
    cramped = np.ones(width + height)
    found: list[np.ndarray] = []
    for _ in range(MAX_SEARCHES):
        # |z - centre| + z charges one side only, and the sum of the z is one more row.
        total = cramped[width:] @ rows - cramped[:width]
        matrix = stacked([rows, total[None], np.ones((1, width))])
        x = minimise(matrix, np.append(cramped, [1, 0]), knots).x[0]
        if np.isnan(x).any():
            break
        roomy = np.append(x, limits - rows @ x) > 100 * ROOM
        if found and not cramped[roomy].any():
            break
        found.append(x)
        cramped[roomy] = 0
        if not cramped.any():
            break
    return np.mean(found, axis=0) if found else np.full(width, 1 / width)


def _distributions(weights: np.ndarray) -> np.ndarray:
    weights = np.maximum(weights, 0)
    with np.errstate(invalid="ignore"):
        return weights / weights.sum(axis=-1, keepdims=True)


def _rank(whole: np.ndarray) -> int:
    """The rank modulo a large prime. It is the true rank unless the prime divides every largest minor."""
    rest, rank = (whole % PRIME).astype(np.int64), 0
    while len(rest := rest[rest.any(axis=1)]):
        heed()
        column = rest[0].argmax()
        rest = (rest[1:] * rest[0, column] - rest[1:, column, None] * rest[0]) % PRIME
        rank += 1
    return rank
