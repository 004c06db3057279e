"""Projections onto the three sets that Nash equilibria define.

Where the equilibria are known to be complete, the nearest component decides both bounds. Where they are
not, those found, and those that Newton's method reaches from the play itself, give the upper bound only.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gamedyn.equilibria.branching import CLOSE_ENOUGH, Search, corners_of
from gamedyn.equilibria.incentives import Incentives
from gamedyn.equilibria.joints import marginals_of, product_of
from gamedyn.equilibria.nash import nash_equilibria
from gamedyn.equilibria.polishing import polish
from gamedyn.equilibria.projections import MAX_DENSE, Projection, from_l1, length, nearest_image, onto_hull
from gamedyn.equilibria.regrets import marginal_gains, relative_payoffs
from gamedyn.games.game import Game

MAX_HULL_ENTRIES = 2_000_000  # corners times profiles
MAX_MARGINAL_PROGRAM = 25_000  # entries; larger ones take long and add little to the bound from the gap
ENTRIES_AT_ONCE = 2**18
FULL_EFFORT_FLOATS = 5000  # a larger batch shares that much effort, since some brackets never close
SEARCHES_AT_ONCE = 128  # points, whose cells must fit in memory together


class NashSets:
    """Each method projects a block of points. Marginals are concatenated, and joint play is flattened."""

    def __init__(self, game: Game, effort: float, floats: int = 0) -> None:
        """`floats` is the size of all the joint play that will be measured."""
        equilibria = nash_equilibria(game, effort)
        self.game, self.effort = game, effort / max(1, floats / FULL_EFFORT_FLOATS)
        self.profiles, self.cuts = math.prod(game.shape), np.cumsum(game.shape)[:-1]
        self.complete = equilibria.complete
        self.continua = [part.vertices for part in equilibria.components if not part.is_point]
        isolated = [np.hstack(part.vertices)[0] for part in equilibria.components if part.is_point]
        self.isolated = np.reshape(isolated, (-1, sum(game.shape)))
        self.correlated = Incentives(game, "correlated")

    def marginals(self, points: np.ndarray, norm: str) -> Projection:
        def total(differences: np.ndarray) -> np.ndarray:
            return np.sum([length(own, norm) for own in self._split(differences)], axis=0)

        found = _onto_points(self.isolated, points, total)
        everyone, lower = np.arange(len(points)), found.upper.copy()
        for vertices in self.continua:
            each = self._onto_each_hull(vertices, points, norm)
            upper = np.sum([own.upper for own in each], axis=0)
            found.offer(everyone, upper, np.hstack([own.nearest for own in each]))
            lower = np.minimum(lower, sum(own.lower for own in each))
        if not self.complete:
            which, equilibria = polish(self.game, points)
            found.offer(which, total(equilibria - points[which]), equilibria)
            lower = np.maximum(self._from_gap(points), self._from_correlated_marginals(points))
            lower = from_l1(lower, max(self.game.shape), norm)
        return found._replace(lower=lower)

    def nash(self, points: np.ndarray, norm: str) -> Projection:
        marginals = self._marginals_of(points)
        found = self._onto_isolated(points, norm)
        lower = np.minimum(found.upper, self._onto_continua(points, marginals, norm, found))
        if self.complete:
            return found._replace(lower=lower)
        self._offer_polished(points, marginals, norm, found)
        # If play is d from an equilibrium, then so is each marginal at most, and their product K * d.
        players, dependence = len(self.game.shape), length(points - self._product(marginals), "l1")
        lower = np.maximum(self._from_gap(marginals) / players, dependence / (players + 1))
        return found._replace(lower=from_l1(lower, self.profiles, norm))

    def hull(self, points: np.ndarray, norm: str) -> Projection:
        count = len(self.isolated) + sum(math.prod(map(len, vertices)) for vertices in self.continua)
        if not 0 < count * self.profiles <= max(MAX_HULL_ENTRIES, self.profiles):
            return self.nash(points, norm)._replace(lower=np.zeros(len(points)))
        corners = np.vstack([self._product(self.isolated), *map(corners_of, self.continua)])
        found = onto_hull(np.unique(corners, axis=0) if self.continua else corners, points, norm)
        if self.complete:
            return found
        self._offer_polished(points, self._marginals_of(points), norm, found)
        return found._replace(lower=np.zeros(len(points)))

    def _onto_isolated(self, points: np.ndarray, norm: str) -> Projection:
        pure = np.count_nonzero(self.isolated, axis=1) == len(self.game.shape)
        found = _onto_points(self.isolated[~pure], points, lambda step: length(step, norm), self._product)
        if pure.any():  # in every norm, the nearest of these is the one played most
            actions = [own.argmax(axis=1) for own in self._split(self.isolated[pure])]
            played = points[:, np.ravel_multi_index(actions, self.game.shape)]
            nearest = self._product(self.isolated[pure][played.argmax(axis=1)])
            found.offer(np.arange(len(points)), length(nearest - points, norm), nearest)
        return found

    def _onto_continua(
        self, points: np.ndarray, marginals: np.ndarray, norm: str, found: Projection
    ) -> np.ndarray:
        """Improve `found`, and return a lower bound on the distance to the continua."""
        bounds = [
            self._from_marginals(vertices, points, marginals, norm, found) for vertices in self.continua
        ]
        for vertices, lower in zip(self.continua, bounds, strict=True):
            which = np.flatnonzero(lower < found.upper - CLOSE_ENOUGH / 1000)
            if not len(which) or math.prod(own.size for own in vertices) > MAX_HULL_ENTRIES:
                continue
            if sum(len(own) > 1 for own in vertices) == 1:  # convex
                part = onto_hull(corners_of(vertices), points[which], norm)
                found.offer(which, part.upper, part.nearest)
                lower[which] = np.maximum(lower[which], part.lower)
            elif math.prod(own.size for own in vertices) <= MAX_DENSE:
                search = Search(vertices, points, norm, found)
                for few in np.split(which, range(SEARCHES_AT_ONCE, len(which), SEARCHES_AT_ONCE)):
                    lower[few] = np.maximum(lower[few], search.run(few, self.effort))
        return np.min(bounds, axis=0, initial=np.inf)

    def _from_marginals(
        self,
        vertices: Sequence[np.ndarray],
        points: np.ndarray,
        marginals: np.ndarray,
        norm: str,
        found: Projection,
    ) -> np.ndarray:
        """Offer the subset's member with the nearest marginals, and return a quick lower bound."""
        unused = product_of([np.sign(own.max(axis=0)) for own in vertices]) == 0
        lower = length(points[:, unused], norm) * (2 if norm == "l1" else 1)
        if len(which := np.flatnonzero(lower < found.upper)):
            each = self._onto_each_hull(vertices, marginals[which], "l1")
            member = product_of([own.nearest for own in each])
            found.offer(which, length(member - points[which], norm), member)
            furthest = from_l1(np.max([own.lower for own in each], axis=0), self.profiles, norm)
            lower[which] = np.maximum(lower[which], furthest)
        return lower

    def _onto_each_hull(
        self, vertices: Sequence[np.ndarray], marginals: np.ndarray, norm: str
    ) -> list[Projection]:
        return [onto_hull(*pair, norm) for pair in zip(vertices, self._split(marginals), strict=True)]

    def _offer_polished(
        self, points: np.ndarray, marginals: np.ndarray, norm: str, found: Projection
    ) -> None:
        which, equilibria = polish(self.game, marginals)
        members = self._product(equilibria)
        found.offer(which, length(members - points[which], norm), members)

    def _from_gap(self, marginals: np.ndarray) -> np.ndarray:
        """Moving the marginals a total of d in L1 changes a gain by at most d times the largest there is."""
        gains = marginal_gains(self.game, self._split(marginals))
        largest = [-relative_payoffs(self.game, k).min() or 1 for k in range(len(gains))]
        return np.max([own.max(axis=1) / most for own, most in zip(gains, largest, strict=True)], axis=0)

    def _from_correlated_marginals(self, marginals: np.ndarray) -> np.ndarray:
        """The L1 distance to the marginals of the correlated equilibria, among which are Nash's."""
        if self.profiles * marginals.shape[1] + self.correlated.entries > MAX_MARGINAL_PROGRAM:
            return np.zeros(len(marginals))
        actions = np.indices(self.game.shape).reshape(len(self.game.shape), -1)
        image = np.vstack([np.eye(size)[:, own] for size, own in zip(self.game.shape, actions, strict=True)])
        return nearest_image(image, marginals, "l1", *self.correlated.inequalities)[1]

    def _split(self, marginals: np.ndarray) -> list[np.ndarray]:
        return np.split(marginals, self.cuts, axis=-1)

    def _product(self, marginals: np.ndarray) -> np.ndarray:
        return product_of(self._split(marginals))

    def _marginals_of(self, points: np.ndarray) -> np.ndarray:
        return np.hstack(marginals_of(points.reshape(-1, *self.game.shape), len(self.game.shape)))


def _onto_points(
    members: np.ndarray,
    points: np.ndarray,
    measure: Callable[[np.ndarray], np.ndarray],
    expand: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Projection:
    """The nearest of finitely many members, which `expand` brings to the form of the points."""
    found, everyone = Projection.unknown(points), np.arange(len(points))
    step = max(1, ENTRIES_AT_ONCE // points.size)
    for start in range(0, len(members), step):
        some = expand(members[start : start + step])
        distances = measure(points[:, None] - some)
        found.offer(everyone, distances.min(axis=1), some[distances.argmin(axis=1)])
    return found
