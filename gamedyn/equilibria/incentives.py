"""The inequalities that cut the Hannan and correlated sets out of the distributions on profiles."""

import math
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gamedyn.equilibria.faces import Face, central
from gamedyn.equilibria.joints import product_of
from gamedyn.equilibria.nash import nash_equilibria
from gamedyn.equilibria.nash.payoffs import by_action
from gamedyn.equilibria.projections import (
    AGREEMENT,
    MAX_DENSE,
    Projection,
    from_l1,
    length,
    onto_hull,
    onto_inequalities,
)
from gamedyn.equilibria.regrets import conditional_payoffs, regrets
from gamedyn.errors import GamedynError
from gamedyn.games.exact import as_fraction
from gamedyn.games.game import Game

if TYPE_CHECKING:
    from gamedyn.equilibria.near_ties import ExactSet

MAX_ENTRIES = 3_000_000
MAX_EXACT = 400_000  # inequalities times profiles
MAX_EXACT_SQUARE = 225  # the fewer of the two
EXACT_WORK = 1.5e7  # for one block of points
EXACT_WORK_PER_POINT = 5e3
MAX_EQUILIBRIA = 100
INSIDE = 1e-13
CLOSE_ENOUGH = 2e-7
NEGLIGIBLE = 1e-10  # a step that a proof needs and a bound leaves out
MAX_ROW_ENTRY = 1e3


class Deviations(NamedTuple):
    """One player's: for each, a row of profiles, the profiles that it turns them into, and the gains."""

    player: int
    profiles: np.ndarray
    instead: np.ndarray
    gains: np.ndarray


class Incentives:
    """The distributions under which no deviation gains more than `epsilon`, as `rows @ q <= limits`."""

    def __init__(self, game: Game, set: str, epsilon: float = 0.0, effort: float = 1) -> None:
        self.game, self.set, self.epsilon, self.effort = game, set, epsilon, effort
        self.size = math.prod(game.shape)
        self.entries = self.size * sum(size - 1 for size in game.shape)
        self.fits = self.entries <= MAX_ENTRIES

    @cached_property
    def inequalities(self) -> tuple[Any, np.ndarray]:
        """`rows`, dense or sparse, and `limits`. Those that no distribution can break are left out."""
        if not self.fits:
            raise GamedynError(
                f"The {self.set} set of this game has {self.entries:,} coefficients, and the limit is "
                f"{MAX_ENTRIES:,}. Use gap, which has no such limit, or a game with fewer actions."
            )
        deviations, unplayed = self._deviations
        blocks = [(own.profiles, *_scaled(own.gains, self.epsilon)) for own in deviations]
        if unplayed.any():
            blocks.append((np.flatnonzero(unplayed)[None], np.ones((1, unplayed.sum())), np.zeros(1)))
        limits = np.concatenate([limits for _, _, limits in blocks])
        widths = np.concatenate([np.full(len(gains), gains.shape[1]) for _, gains, _ in blocks])
        row = np.repeat(np.arange(len(limits)), widths)
        column = np.concatenate([profiles.ravel() for profiles, _, _ in blocks])
        entry = np.concatenate([gains.ravel() for _, gains, _ in blocks])
        shape = (len(limits), self.size)
        if math.prod(shape) > MAX_DENSE:
            from scipy import sparse

            return sparse.csr_array((entry, (row, column)), shape=shape), limits
        rows = np.zeros(shape)
        rows[row, column] = entry
        return rows, limits

    def whole(self, which: np.ndarray) -> np.ndarray:
        """Some of the rows less their limits, exactly, each in its least whole numbers."""
        deviations, unplayed = self._deviations
        origins = [(own, i) for own in deviations for i in range(len(own.gains))]
        rows, epsilon = np.zeros((len(which), self.size), object), as_fraction(self.epsilon)
        for row, index in zip(rows, which, strict=True):
            if index == len(origins):
                row[unplayed] = 1
                continue
            own, i = origins[index]
            kept, table = own.gains[i] != 0, self.game.exact_payoffs[own.player].ravel()
            gains = table[own.instead[i, kept]] - table[own.profiles[i, kept]]
            unit = math.lcm(epsilon.denominator, *(gain.denominator for gain in gains))
            row[own.profiles[i, kept]] = [gain.numerator * (unit // gain.denominator) for gain in gains]
            row -= int(epsilon * unit)
            row //= math.gcd(*row) or 1
        return rows

    @cached_property
    def _deviations(self) -> tuple[list[Deviations], np.ndarray]:
        """The deviations that can pay, and the profiles that signs alone show no member to play.

        A deviation that never loses rules out the profiles where it gains, however little. Without them,
        the small gains that are left in a row are no longer lost beside large ones.
        """
        deviations = [self._of_player(k) for k in range(len(self.game.shape))]
        unplayed, known = np.zeros(self.size, bool), -1
        while not self.epsilon and known < (known := unplayed.sum()):
            for _, profiles, _, gains in deviations:
                gains[unplayed[profiles]] = 0
                unplayed[profiles[(gains > 0) & (gains >= 0).all(axis=1, keepdims=True)]] = True
        for k, own in enumerate(deviations):
            binding = own.gains.max(axis=1) > self.epsilon
            deviations[k] = Deviations(k, own.profiles[binding], own.instead[binding], own.gains[binding])
        return deviations, unplayed

    def _of_player(self, player: int) -> Deviations:
        """Each gain is the exact one to within a few roundings, however close the two payoffs are."""
        own = by_action(np.arange(self.size).reshape(self.game.shape), player)
        shape = (len(own) if self.set == "hannan" else len(own) ** 2, -1)
        profiles, instead = (each.reshape(shape) for each in np.broadcast_arrays(own, own[:, None]))
        exact, floats = self.game.exact_payoffs[player].ravel(), self.game.payoffs[player].ravel()
        if self.game.unrounded:
            gains = (exact[instead] - exact[profiles]).astype(float)
        else:
            rest = np.fromiter(map(_remainder, exact, floats.tolist()), float, self.size)
            gains = (floats[instead] - floats[profiles]) + (rest[instead] - rest[profiles])
        return Deviations(player, profiles, instead, gains)

    @cached_property
    def _interior(self) -> Face:
        return Face(*self.inequalities, central(*self.inequalities), self.whole)

    @cached_property
    def _all_whole(self) -> np.ndarray:
        rows = self.whole(np.arange(len(self.inequalities[1])))
        return rows[(rows > 0).any(axis=1)]

    def exact(self, work: float) -> "ExactSet | None":
        """The set in whole numbers, unless it is too large."""
        from gamedyn.equilibria.near_ties import ExactSet

        shape = self.inequalities[0].shape
        small = math.prod(shape) <= MAX_EXACT and min(shape) <= MAX_EXACT_SQUARE
        return ExactSet(self._all_whole, work) if small else None

    def project(self, points: np.ndarray, norm: str) -> Projection:
        """Project flattened joint distributions onto the set."""
        if not self.fits:
            return self._from_regrets(points, norm)
        rows, limits = self.inequalities
        lower, rough = np.zeros(len(points)), points.copy()
        outside = (points @ rows.T > limits + INSIDE).any(axis=1)
        if outside.any():
            lower[outside], _, rough[outside] = onto_inequalities(rows, limits, points[outside], norm)
        members, doubt = self.proved(rough)
        found = Projection(lower, np.nan_to_num(length(members - points, norm) + doubt, nan=np.inf), members)
        unsettled = np.flatnonzero(found.upper - found.lower > AGREEMENT)
        work = self.effort * (EXACT_WORK + EXACT_WORK_PER_POINT * len(unsettled))
        if len(unsettled) and (exact := self.exact(work)):
            exact.improve(found, points, norm, unsettled)
        if len(unsettled := np.flatnonzero(found.upper - found.lower > AGREEMENT)) and len(self._equilibria):
            found.offer(unsettled, *onto_hull(self._equilibria, points[unsettled], norm)[1:])
        return found

    @cached_property
    def _equilibria(self) -> np.ndarray:
        """Some Nash equilibria that are known in fractions, and so are surely members."""
        components = nash_equilibria(self.game).components[:MAX_EQUILIBRIA]
        return np.array([product_of([own[0] for own in part.vertices]) for part in components if part.exact])

    def proved(self, rough: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Distributions near these, or NaN, and the L1 distance within which each surely has a member."""
        members, (doubt, step) = np.full(rough.shape, np.nan), np.full((2, len(rough)), np.inf)

        def try_on(face: Face, which: np.ndarray) -> np.ndarray:
            pulled, left = face.pull(rough[which])
            steps = length(pulled - rough[which], "l1") + left
            better = (steps < step[which]) & (left <= CLOSE_ENOUGH)
            members[which[better]], doubt[which[better]] = pulled[better], left[better]
            step[which[better]] = steps[better]
            return which[step[which] > CLOSE_ENOUGH]

        todo = np.flatnonzero(~np.isnan(rough[:, 0]))
        if len(todo) and np.ptp(rough[todo], axis=0).max() > CLOSE_ENOUGH:
            todo = try_on(self._interior, todo)
        for first in todo:
            if first in todo:
                todo = try_on(Face(*self.inequalities, rough[first], self.whole), todo[todo >= first])
        if len(todo := np.flatnonzero(~np.isnan(rough[:, 0]) & (step > CLOSE_ENOUGH))):
            try_on(self._interior, todo)
        slight = step <= NEGLIGIBLE
        members[slight], doubt[slight] = rough[slight], 0
        return members, doubt

    def _from_regrets(self, points: np.ndarray, norm: str) -> Projection:
        """Moving a distance d in L1 changes a player's regret by at most d times its payoff range."""
        conditional = conditional_payoffs(self.game, points.reshape(-1, *self.game.shape), relative=True)
        excess = regrets(conditional, "external" if self.set == "hannan" else "swap") - self.epsilon
        lower = np.maximum((excess / self.game.payoff_ranges).max(axis=1), 0)
        inside = lower <= INSIDE
        return Projection(
            from_l1(lower, points.shape[1], norm),
            np.where(inside, 0, np.inf),
            np.where(inside[:, None], points, np.nan),
        )


def _remainder(exact: Fraction, rounded: float) -> float:
    top, bottom = rounded.as_integer_ratio()
    return (exact.numerator * bottom - top * exact.denominator) / (exact.denominator * bottom)


def _scaled(gains: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """Rows and limits. Tolerances are absolute, so the largest entry is 1, or more beside tiny ones."""
    largest = np.abs(gains).max(axis=1, keepdims=True)
    relative = np.abs(gains) / largest
    smallest = relative.min(axis=1, keepdims=True, where=relative > 1e-13, initial=1)
    scales = largest * np.clip(100 * np.sqrt(smallest), 1 / MAX_ROW_ENTRY, 1)
    return gains / scales, epsilon / scales[:, 0]
