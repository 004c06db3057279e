"""The logit equilibrium of McKelvey and Palfrey (1995), followed along its principal branch."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gamedyn.cores import single_threaded_blas
from gamedyn.equilibria.joints import check_game
from gamedyn.equilibria.regrets import relative_payoffs
from gamedyn.equilibria.slopes import payoffs_and_slopes, player_parts
from gamedyn.errors import GamedynError
from gamedyn.games.game import Game
from gamedyn.parameters import About, Parameter

MAX_ACTIONS = 2_000
MAX_STEPS = 20_000
MAX_SCALED_PRECISION = 1e9

_PRECISION = Parameter("precision", float, About(at_least=0))
_MAX_CHANGE_IN_PROBABILITY = 0.1
# A fork that steps this short cannot resolve into two separate curves is taken to be a true one.
_STEP_ACROSS_A_FORK = 1e-6


@single_threaded_blas()
def logit_equilibrium(game: Game, precision: ArrayLike) -> tuple[np.ndarray, ...]:
    """Strategies that give each action a chance proportional to exp(precision * its expected payoff).

    Of the many there may be, this is the first with that precision on the curve that starts from uniform
    play at precision 0, traced by arc length (Turocy, 2005). Where the curve forks, as it can in a game with
    symmetries, it goes straight on. A list of precisions gives arrays of shape (precisions, Nk).
    """
    check_game(game)
    given = np.asarray(precision, dtype=object)
    precisions = np.array([_PRECISION.check(each) for each in given.flat])
    if sum(game.shape) > MAX_ACTIONS:
        raise GamedynError(
            f"The game has {sum(game.shape):,} actions in all, and the limit here is {MAX_ACTIONS:,}. "
            "Follow the logit dynamics of gd.flows instead."
        )
    tables = np.array([relative_payoffs(game, player) for player in range(len(game.shape))])
    unit = -tables.min() or 1.0
    if precisions.max(initial=0) * unit > MAX_SCALED_PRECISION:
        raise GamedynError(
            f"Precision {precisions.max():g} is beyond what floats resolve in this game. "
            f"Stay within {MAX_SCALED_PRECISION / unit:.3g}, or use nash_equilibria."
        )
    targets, positions = np.unique(precisions * unit, return_inverse=True)
    branch = Branch(list(tables / unit), prior=np.zeros(sum(game.shape)))
    reached = list(branch.follow(targets.tolist()))
    if len(reached) < len(targets):
        raise GamedynError(
            f"The principal branch could not be followed as far as precision "
            f"{targets[len(reached)] / unit:.6g}. Ask for a lower one."
        )
    found = np.array(reached)[positions]
    strategies = (found.reshape(*given.shape, sum(game.shape))[..., part] for part in branch.parts)
    return tuple(weights / weights.sum(axis=-1, keepdims=True) for weights in strategies)


class _Position(NamedTuple):
    point: np.ndarray
    """The logarithm of every action's probability, then the precision."""
    tangent: np.ndarray
    orientation: float
    """The sign of a determinant that is constant along one curve, so a change shows a jump or a fork."""


class Branch:
    """The curve on which each player's x sums to 1, and log x - prior - precision * payoffs is level.

    Tables have a range of 1 at most. Points are found to within `accuracy`, and `on_work` is called before
    each linear system is set up.
    """

    def __init__(
        self,
        tables: Sequence[np.ndarray],
        prior: np.ndarray,
        accuracy: float = 1e-11,
        on_work: Callable[[], None] = lambda: None,
    ) -> None:
        self.tables, self.prior, self.accuracy, self.on_work = tables, prior, accuracy, on_work
        self.parts, owner = player_parts(tables[0].shape), np.repeat(range(len(tables)), tables[0].shape)
        self.teammates = owner[:, None] == owner
        self.firsts = np.array([part.start for part in self.parts])
        self.first_of, self.upwards = self.firsts[owner], np.append(np.zeros(len(prior)), 1)

    def follow(self, targets: Sequence[float], max_steps: int = MAX_STEPS) -> Iterator[np.ndarray]:
        """The probabilities where each of these increasing precisions is first reached, until it is lost."""
        start = np.append(self.prior - np.log(self.teammates @ np.exp(self.prior)), 0)
        here, step, steps = self._newton(start, self.upwards)[1], 0.1, 0
        for target in targets:
            while here.point[-1] < target:
                drift = abs(np.exp(here.point[:-1]) * here.tangent[:-1]).max()
                step = min(step, _MAX_CHANGE_IN_PROBABILITY / max(drift, 1e-300))
                reached = self._step(here, step, target)
                if reached is None:
                    step /= 2
                else:
                    here, step = reached, 1.5 * step
                steps += reached is None or here.point[-1] < target
                if steps > max_steps or step < 1e-13:
                    return
            yield np.exp(here.point[:-1])

    def _step(self, here: _Position, step: float, target: float) -> _Position | None:
        """The position about a step on, or at the target if that is nearer. None if the step is too long."""
        to_go, rise = target - here.point[-1], here.tangent[-1]
        if lands := step * rise >= to_go:
            step = to_go / rise
        there = self._corrected(
            here.point + step * here.tangent, self.upwards if lands else here.tangent, step
        )
        if there is None:
            return None
        point = there.point
        if lands:
            point[-1] = target
        jumped = there.orientation != here.orientation and step > _STEP_ACROSS_A_FORK * (1 + point[-1])
        # Across a fold, the precision may have passed the target and come back.
        skipped = rise > 0 > there.tangent[-1] and step * rise > to_go / 2 and step > _STEP_ACROSS_A_FORK
        if jumped or skipped or point[-1] > target or there.tangent @ here.tangent < 0.95:
            return None
        return there

    def _corrected(self, guess: np.ndarray, held: np.ndarray, step: float) -> _Position | None:
        """Newton's method at right angles to `held`. None unless it closes in quickly on a nearby point."""
        point, allowed = guess, 0.2 * step + 1e-9
        for _ in range(12):
            if point[:-1].max() > 1 or point[-1] < 0:
                return None
            size, position = self._newton(point, held)
            if not size <= allowed:
                return None
            if size < self.accuracy:
                return position
            point, allowed = position.point, size / 2
        return None

    def _newton(self, point: np.ndarray, held: np.ndarray) -> tuple[float, _Position]:
        """The length of one step of Newton's method, and where it leads."""
        self.on_work()
        logs, precision, x = point[:-1], point[-1], np.exp(point[:-1])
        payoffs, slopes = payoffs_and_slopes(self.tables, x)
        # Each row is an equation's derivatives and then its residual, scaled to stay near 1 at any precision.
        rows = np.column_stack(
            [np.eye(len(x)) - precision * slopes * x, -payoffs, logs - self.prior - precision * payoffs]
        )
        rows = (rows - rows[self.first_of]) / (1 + precision)
        totals = self.teammates[self.firsts] * x
        rows[self.firsts, :-2], rows[self.firsts, -1] = totals, totals.sum(axis=1) - 1
        matrix, residual = np.vstack([rows[:, :-1], held]), np.append(rows[:, -1], 0)
        change, tangent = _solve(matrix, np.column_stack([residual, self.upwards])).T
        change *= abs(residual).max() >= 1e-14  # beside a fork, rounding alone would ask for a long step
        position = _Position(
            point - change, tangent / np.linalg.norm(tangent), np.linalg.slogdet(matrix).sign
        )
        return float(np.linalg.norm(change)), position


def _solve(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    try:
        return np.linalg.solve(matrix, right)
    except np.linalg.LinAlgError:  # Exactly at a fork, where the shortest solution goes straight on.
        return np.linalg.lstsq(matrix, right)[0]
