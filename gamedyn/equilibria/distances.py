"""Distances from play to the equilibrium sets, as brackets that enclose the truth."""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike

from gamedyn.cores import thread_count
from gamedyn.equilibria.incentives import Incentives
from gamedyn.equilibria.interrupts import in_threads
from gamedyn.equilibria.joints import checked_joint, checked_marginals, set_name
from gamedyn.equilibria.nash.solver import EFFORT
from gamedyn.equilibria.nash_sets import NashSets
from gamedyn.equilibria.projections import AGREEMENT, ORDERS, Projection
from gamedyn.errors import GamedynError, unknown
from gamedyn.games.game import Game

BLOCK_ENTRIES = 2**15
MAX_BLOCK = 1024

Projector = Callable[[np.ndarray, str], Projection]

# Open Nash brackets lean on the correlated set, so each game keeps the bounds of its latest batch.
_latest_correlated: WeakKeyDictionary[Game, tuple[Any, np.ndarray, np.ndarray]] = WeakKeyDictionary()


class Distance:
    """`lower` and `upper` enclose the distance: floats for one distribution, arrays for a batch."""

    def __init__(self, lower: ArrayLike, upper: ArrayLike, nearest: Callable[[], Any]) -> None:
        self.lower: Any = np.asarray(lower) if np.ndim(lower) else np.asarray(lower, dtype=float).item()
        self.upper: Any = np.asarray(upper) if np.ndim(upper) else np.asarray(upper, dtype=float).item()
        self._find_nearest = nearest

    @property
    def closed(self) -> Any:
        """Where the bounds agree to 1e-6."""
        return self.upper - self.lower <= AGREEMENT

    @property
    def value(self) -> Any:
        """The distance. It is an error to ask for it where the bounds disagree."""
        if np.all(self.closed):
            return self.upper
        widest = np.unravel_index(np.argmax(self.upper - self.lower), np.shape(self.upper))
        lower, upper = np.asarray(self.lower)[widest], np.asarray(self.upper)[widest]
        where = ""
        if widest:
            count = np.count_nonzero(~self.closed)
            where = f" at {list(map(int, widest))}, the widest of {count:,} open brackets"
        raise GamedynError(
            f"The distance is only known to lie between {lower:.7g} and {upper:.7g}{where}. The equilibria "
            "found may not be all, or a solver reached its limit. "
            "Use .lower and .upper, or raise effort= in gamedyn.distance."
        )

    @cached_property
    def nearest(self) -> Any:
        """A member of the set at distance `upper`, in the shape of the play; K arrays for marginals."""
        return self._find_nearest()

    def __float__(self) -> float:
        return float(self.value)

    def __repr__(self) -> str:
        if np.ndim(self.upper):
            return f"<Distance: shape {self.upper.shape}, {np.count_nonzero(~self.closed):,} open brackets>"
        bracket = f"{self.upper:.6g}" if self.closed else f"between {self.lower:.6g} and {self.upper:.6g}"
        return f"<Distance: {bracket}>"


def norm_name(norm: Any) -> str:
    """The norm as "l1", "l2" or "linf". NumPy's 1, 2 and inf are accepted too."""
    spelt = str(norm).lower().replace("-", "").replace("_", "").replace("infinity", "inf").removeprefix("l")
    if f"l{spelt}" not in ORDERS:
        raise unknown("norm", norm, ORDERS)
    return f"l{spelt}"


def distance(
    game: Game,
    joint: ArrayLike | Sequence[ArrayLike],
    set: str,
    norm: str = "l1",
    *,
    threads: int | None = None,
    effort: float = 1,
) -> Distance:
    """The distance from joint play to "hannan", "correlated", "nash", "nash-hull" or "nash-marginals".

    `joint` has the game's shape, after any batch axes. "nash-marginals" also takes K marginals, and adds up
    the players' distances. `norm` is "l1", "l2" or "linf". The result does not depend on `threads`.
    `effort` multiplies the caps on work, and so may close a bracket.
    """
    set, norm, threads = set_name(set), norm_name(norm), thread_count(threads)
    effort = EFFORT.check(effort, "distance")
    if set == "nash-marginals":
        points = np.concatenate(checked_marginals(game, joint), axis=-1)
        sizes = game.shape

        def shaped(nearest: np.ndarray) -> Any:
            return tuple(np.split(nearest, np.cumsum(sizes)[:-1], axis=-1))

        nash = NashSets(game, effort)
        return measure(nash.marginals, points, norm, shaped, threads, parts=len(sizes))
    joint = checked_joint(game, joint)
    if set == "hannan":
        return measure_joint(Incentives(game, set, effort=effort).project, game, joint, norm, threads)
    if set == "correlated":
        return _to_correlated(game, joint, norm, threads, effort)
    nash = NashSets(game, effort, joint.size)
    found = measure_joint(nash.nash if set == "nash" else nash.hull, game, joint, norm, threads)
    if np.all(found.closed):
        return found
    lower = np.clip(_to_correlated(game, joint, norm, threads, effort).lower, found.lower, found.upper)
    return Distance(lower, found.upper, lambda: found.nearest)


def _to_correlated(game: Game, joint: np.ndarray, norm: str, threads: int | None, effort: float) -> Distance:
    project = Incentives(game, "correlated", effort=effort).project
    solve = partial(measure_joint, project, game, joint, norm, threads)
    asked = norm, effort, joint.shape, hashlib.sha256(joint.reshape(-1).data).digest()
    if (latest := _latest_correlated.get(game)) and latest[0] == asked:
        return Distance(latest[1].copy(), latest[2].copy(), lambda: solve().nearest)
    found = solve()
    _latest_correlated[game] = asked, np.array(found.lower), np.array(found.upper)
    return found


def measure_joint(
    project: Projector, game: Game, joint: np.ndarray, norm: str, threads: int | None = None
) -> Distance:
    """`measure` for checked joint distributions."""
    points = joint.reshape(*joint.shape[: -len(game.shape)], math.prod(game.shape))
    return measure(project, points, norm, partial(np.reshape, shape=joint.shape), threads)


def measure(
    project: Projector,
    points: np.ndarray,
    norm: str,
    shaped: Callable[[np.ndarray], Any],
    threads: int | None,
    parts: int = 1,
) -> Distance:
    """The distances of points (..., entries), each of which joins `parts` distributions."""
    threads, batch = thread_count(threads), points.shape[:-1]
    distinct, source = _distinct(points.reshape(-1, points.shape[-1]))
    solve = partial(_in_blocks, project, distinct, norm, threads)
    found = solve(keep_nearest=not batch)

    def nearest() -> Any:
        members = (solve(keep_nearest=True) if batch else found).nearest
        if np.isnan(members).any():
            raise GamedynError(
                "No member of the set was found within the solvers' limits, so there is no nearest point. "
                "Use .lower, or the gap."
            )
        return shaped(members[source].reshape(points.shape))

    diameter = parts * 2 ** (1 / ORDERS[norm])
    upper = np.minimum(found.upper, diameter)
    lower = np.clip(found.lower, 0, upper)
    return Distance(lower[source].reshape(batch), upper[source].reshape(batch), nearest)


def _distinct(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct points, in the order of play so that neighbours stay alike, and where each went."""
    if len(points) < 2:
        return points, np.arange(len(points))
    keys = np.ascontiguousarray(points).view(np.dtype((np.void, points[0].nbytes)))[:, 0]
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    kept = np.sort(first)
    return points if len(kept) == len(points) else points[kept], np.searchsorted(kept, first[group])


def _in_blocks(
    project: Projector, points: np.ndarray, norm: str, threads: int, keep_nearest: bool
) -> Projection:
    """Blocks depend on the size of a point alone, so the number of threads cannot change a result."""
    size = min(MAX_BLOCK, max(1, BLOCK_ENTRIES // points.shape[1]))
    found = Projection(
        np.empty(len(points)), np.empty(len(points)), np.empty(points.shape if keep_nearest else 0)
    )

    def solve(start: int) -> None:
        block = slice(start, start + size)
        found.lower[block], found.upper[block], nearest = project(points[block], norm)
        if keep_nearest:
            found.nearest[block] = nearest

    in_threads(solve, range(0, len(points), size), threads)
    return found
