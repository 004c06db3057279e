"""The Hannan and correlated sets as objects to test, optimise over and draw."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gamedyn.equilibria.absolute import most_pivots
from gamedyn.equilibria.distances import Distance, measure_joint, norm_name
from gamedyn.equilibria.gaps import gaps_by_player
from gamedyn.equilibria.incentives import EXACT_WORK, Incentives
from gamedyn.equilibria.joints import as_numbers, check_game, checked_joint, set_name
from gamedyn.equilibria.nash.budget import OutOfWork
from gamedyn.equilibria.programs import LinearProgram
from gamedyn.equilibria.projections import (
    AGREEMENT,
    MAX_LEAST_SQUARES,
    dense,
    length,
    nonnegative_fit,
    stacked,
)
from gamedyn.errors import GamedynError, brief
from gamedyn.games.game import Game
from gamedyn.parameters import About, Parameter

FLAT = 1e-8  # of the payoff ranges
MAX_FACETS = 10_000
NEWTON_STEPS = 100
BRAKE = 3e-7  # keeps the multipliers of inequalities that cancel each other from running away


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best `value` of an objective, a `joint` distribution that attains it, and its `payoffs`."""

    value: float
    joint: np.ndarray
    payoffs: np.ndarray


def polytope(game: Game, set: str = "correlated", epsilon: float = 0) -> "Polytope":
    """The distributions whose "correlated" or "hannan" gap is at most `epsilon`, in the game's units."""
    return Polytope(game, set, epsilon)


class Polytope:
    """See `polytope`."""

    def __init__(self, game: Game, set: str = "correlated", epsilon: float = 0) -> None:
        check_game(game)
        self.game, self.set, self.epsilon = game, set_name(set), _at_least_zero("epsilon", epsilon)
        if self.set not in ("hannan", "correlated"):
            raise GamedynError(
                f"The set {self.set!r} is not given by linear inequalities. "
                "Choose 'correlated' or 'hannan', or use nash_equilibria."
            )
        self._incentives = Incentives(game, self.set, self.epsilon)

    def __repr__(self) -> str:
        slack = f", epsilon={self.epsilon:g}" if self.epsilon else ""
        return f"<Polytope: the {self.set} set of {self.game!r}{slack}>"

    def contains(self, joint: ArrayLike, tolerance: float = 1e-9) -> Any:
        """Whether no player's gain exceeds epsilon by more than `tolerance` times its payoff range."""
        allowed = self.epsilon + _at_least_zero("tolerance", tolerance) * self.game.payoff_ranges
        inside = (gaps_by_player(self.game, checked_joint(self.game, joint), self.set) <= allowed).all(
            axis=-1
        )
        return inside if inside.ndim else bool(inside)

    def __contains__(self, joint: ArrayLike) -> bool:
        return bool(np.all(self.contains(joint)))

    def distance(self, joint: ArrayLike, norm: str = "l1", *, threads: int | None = None) -> Distance:
        """As `gamedyn.distance`, to this set."""
        joint = checked_joint(self.game, joint)
        return measure_joint(self._incentives.project, self.game, joint, norm_name(norm), threads)

    def maximise(self, objective: ArrayLike) -> Optimum:
        """The member with the highest mean of `objective`, which has a number for each profile."""
        table = _finite(objective, "The objective", self.game.shape, "one for each profile")
        joint = self._maximiser()(table.ravel())
        return self._optimum(joint @ table.ravel(), joint)

    def best_welfare(self, weights: ArrayLike | None = None) -> Optimum:
        """The member with the highest sum of payoffs, or weighted sum."""
        return self.maximise(self._welfare(weights))

    def worst_welfare(self, weights: ArrayLike | None = None) -> Optimum:
        """The member with the lowest sum of payoffs, or weighted sum."""
        best = self.maximise(-self._welfare(weights))
        return Optimum(0 - best.value, best.joint, best.payoffs)

    def max_entropy(self) -> Optimum:
        """The one member of highest entropy; `value` is in nats."""
        rows, limits = self._incentives.inequalities
        if rows.shape[0] * sum(rows.shape) > MAX_LEAST_SQUARES:
            raise GamedynError(
                f"Maximum entropy needs a table of {rows.shape[0]:,} by {sum(rows.shape):,} "
                f"numbers, and the limit is {MAX_LEAST_SQUARES:,}. Use a game with fewer actions."
            )
        joint = _max_entropy(dense(rows) - limits[:, None])
        if not self.contains(joint.reshape(self.game.shape), tolerance=1e-8):
            raise self._unsolved("no convergence")
        played = joint[joint > 0]
        return self._optimum(0 - played @ np.log(played), joint)

    def attainable_payoffs(
        self, players: Sequence[int | str] | None = None, tolerance: float = 1e-6
    ) -> np.ndarray:
        """The vertices (count, players) of the set of payoffs that members give all or some players.

        For two players they run anticlockwise, ready to draw; one player's are its lowest and highest.
        Vertices that stick out by less than `tolerance` times the payoff ranges may be left out.
        """
        chosen, tolerance = self._players(players), max(_at_least_zero("tolerance", tolerance), FLAT)
        tables = self.game.payoffs[chosen].reshape(len(chosen), -1)
        lowest, ranges = tables.min(axis=1), self.game.payoff_ranges[chosen]
        scaled, maximiser = (tables - lowest[:, None]) / ranges[:, None], self._maximiser()
        vertices = _vertices(lambda direction: scaled @ maximiser(direction @ scaled), len(chosen), tolerance)
        if len(chosen) == 2 and len(vertices) > 2:
            across, up = (vertices - vertices.mean(axis=0)).T
            return lowest + ranges * vertices[np.argsort(np.arctan2(up, across))]
        return lowest + ranges * vertices[np.lexsort(vertices.T[::-1])]

    def _players(self, players: Sequence[int | str] | None) -> list[int]:
        names = self.game.players
        listed: Any = names if players is None else [players] if np.ndim(players) == 0 else list(players)
        if not listed:
            raise GamedynError(f"players is {brief(players)}. Name at least one.")
        return list(map(self.game.player_index, listed))

    def _welfare(self, weights: ArrayLike | None) -> np.ndarray:
        if weights is None:
            return self.game.payoffs.sum(axis=0)
        weights = _finite(weights, "weights", (len(self.game.shape),), "one for each player")
        return np.tensordot(weights, self.game.payoffs, axes=1)

    def _maximiser(self) -> Callable[[np.ndarray], np.ndarray]:
        """From an objective to a member that maximises it. Each call starts from the last one's basis."""
        rows, limits = self._incentives.inequalities
        matrix = stacked([rows, np.ones((1, rows.shape[1]))])
        at_least, at_most = np.append(np.full(len(limits), -np.inf), 1), np.append(limits, 1)
        program = LinearProgram(0, matrix, at_least, at_most, simplex_iteration_limit=most_pivots(matrix))
        exact = cache(partial(self._incentives.exact, work=0))

        def maximiser(objective: np.ndarray) -> np.ndarray:
            cost = (objective.max() - objective) / (np.ptp(objective) or 1)
            program.set_cost(cost)
            solution = program.solve()
            if not solution.optimal:  # the simplex method can stall: most inequalities are tight at a vertex
                interior = LinearProgram(
                    cost, matrix, at_least, at_most, solver="ipm", ipm_iteration_limit=100
                )
                solution = interior.solve()
            if solution.optimal:
                joint = np.maximum(solution.x, 0) / np.maximum(solution.x, 0).sum()
                if length(self._incentives.proved(joint[None])[0][0] - joint, "l1") <= AGREEMENT:
                    return joint
            with suppress(OutOfWork):
                if whole := exact():
                    whole.budget.left = EXACT_WORK
                    return whole.furthest(objective)
            raise self._unsolved("payoffs almost tie" if solution.optimal else solution.status.lower())

        return maximiser

    def _optimum(self, value: Any, joint: np.ndarray) -> Optimum:
        payoffs = self.game.payoffs.reshape(len(self.game.shape), -1) @ joint
        return Optimum(float(value), joint.reshape(self.game.shape), payoffs)

    def _unsolved(self, status: str) -> GamedynError:
        return GamedynError(
            f"The solver stopped short of the optimum over the {self.set} set ({status}). "
            "Try a larger epsilon, or a game with fewer actions."
        )


def _at_least_zero(name: str, value: Any) -> float:
    return Parameter(name, float, About(at_least=0)).check(value)


def _finite(given: ArrayLike, subject: str, shape: tuple[int, ...], meaning: str) -> np.ndarray:
    numbers = as_numbers(given, subject)
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise GamedynError(
            f"{subject} must be finite numbers of shape {shape}, {meaning}, not {brief(given)}."
        )
    return numbers


def _max_entropy(rows: np.ndarray) -> np.ndarray:
    """The distribution q of highest entropy with `rows @ q <= 0`.

    It is proportional to exp(-u), where u = y @ rows for the y >= 0 that minimises sum(exp(-u)).
    A Newton step on that sum is a nonnegative least squares fit.
    """
    y, u, brake = np.zeros(len(rows)), np.zeros(rows.shape[1]), BRAKE * np.eye(len(rows))
    for _ in range(NEWTON_STEPS if len(rows) else 0):
        weights = np.exp(u.min() - u)
        roots = np.sqrt(weights)
        fit = np.vstack([roots[:, None] * rows.T, brake]), np.append(roots * (u + 1), BRAKE * y)
        step = nonnegative_fit(*fit) - y
        if weights @ np.abs(step @ rows) <= 1e-11:
            break
        with np.errstate(over="ignore"):
            while np.exp(u.min() - u - step @ rows).sum() > weights.sum() * (1 + 1e-12):
                step /= 2
        y += step
        u = y @ rows
    weights = np.exp(u.min() - u)
    return weights / weights.sum()


def _vertices(furthest: Callable[[np.ndarray], np.ndarray], dimension: int, tolerance: float) -> np.ndarray:
    """The vertices of a polytope, from the function that gives its furthest point in a direction."""
    origin = furthest(np.ones(dimension))
    points, spanned, flat = [origin], np.empty((0, dimension)), np.empty((0, dimension))
    for _ in range(dimension):  # each turn finds a direction in which the set extends, or one it is flat in
        direction = np.linalg.svd(np.vstack([spanned, flat, np.zeros(dimension)]))[2][-1]
        ends = [furthest(direction), furthest(-direction)]
        if (ends[0] - ends[1]) @ direction <= FLAT:
            flat = np.vstack([flat, direction])
            continue
        points += ends
        spanned = np.vstack([spanned, max(ends, key=lambda end: abs((end - origin) @ direction)) - origin])
    basis = np.linalg.qr(spanned.T)[0]
    if len(spanned) < 2:
        return np.array(points[1:] or points)

    from scipy.spatial import ConvexHull

    tried: set[bytes] = set()
    while len(tried) <= MAX_FACETS:  # push each facet of the hull outwards until none moves
        hull, known = ConvexHull(np.array(points) @ basis, qhull_options="Qt Q12 C-1e-11"), len(points)
        # In the order of their angles, each program starts near its answer.
        for facet in hull.equations[np.argsort(np.arctan2(*hull.equations[:, :2].T))]:
            if (key := facet.round(10).tobytes()) not in tried and len(tried) <= MAX_FACETS:
                tried.add(key)
                beyond = furthest(basis @ facet[:-1])
                if beyond @ basis @ facet[:-1] + facet[-1] > tolerance:
                    points.append(beyond)
        if len(points) == known and len(tried) <= MAX_FACETS:
            return np.array(points)[hull.vertices]
    raise GamedynError(
        f"Tracing these {dimension} players' payoffs takes more than {MAX_FACETS:,} linear programs. "
        "Ask for less, as in attainable_payoffs(players=[0, 1]) or attainable_payoffs(tolerance=0.01)."
    )
