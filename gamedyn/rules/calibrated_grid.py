"""The book's forecasters: no internal regret for the squared loss, on a fixed grid of forecasts."""

import math
from itertools import combinations_with_replacement
from typing import Annotated, Any

import numpy as np

from gamedyn.engine.blocks import spanned
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, call, fill, fma, play, random, take, where
from gamedyn.engine.sampling import sample
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.contexts import next_context
from gamedyn.rules.forecasting import Forecaster, own_losses
from gamedyn.rules.internal import InternalRegret
from gamedyn.rules.rule import Rule, Seat, advisers
from gamedyn.rules.stationary import LEAK, stationary

DEFAULT_POINTS = 16
MAX_POINTS = 2000
MAX_RECALL = 20
MAX_LANE_PATTERNS = 16  # lanes go through every pattern in each round


class _OnGrid(Forecaster, abstract=True):
    plays = f"grids of at most {MAX_POINTS:,} forecasts"

    resolution: Annotated[
        int | None,
        About(
            f"r, for multiples of 1/r; by default the finest grid of up to {DEFAULT_POINTS} points",
            at_least=1,
        ),
    ] = None

    def grid_memory(self, seat: Seat) -> dict[str, Any]:
        """The grid by outcome and point, its points in descending lexicographic order."""
        table = own_losses(seat)
        counts = self._grid(len(table))
        points = counts / counts[0].sum()
        return {
            "forecast": State(len(table)),
            "grid": np.ascontiguousarray(points.T),
            "flat_grid": points.T.ravel(),
            # Half the squared distance from a point q to an outcome y is this, less q_y.
            "spread": ((points**2).sum(axis=1) + 1) / 2,
            "replies": (counts @ table).argmin(axis=1).astype(float),
        }

    def _grid(self, outcomes: int) -> np.ndarray:
        def size(r: int) -> int:
            return math.comb(r + outcomes - 1, outcomes - 1)

        r = self.resolution or max(r for r in range(1, DEFAULT_POINTS) if r == 1 or size(r) <= DEFAULT_POINTS)
        r = r if outcomes > 1 else 1
        if r > MAX_POINTS or size(r) > MAX_POINTS:
            raise GamedynError(
                f"{self.name}: a grid of step 1/{r} over {outcomes:,} joint actions has more than "
                f"{MAX_POINTS:,} forecasts. Lower the resolution, or use 'calibrated'."
            )
        shares = combinations_with_replacement(range(outcomes), r)
        return np.array([np.bincount(share, minlength=outcomes) for share in shares])


def _announce(me: Frame, chances: Vector, p: Vector) -> None:
    point = sample(chances, random(me))
    for y in range(len(me.forecast)):
        me.forecast[y] = take(me.grid[y], point)
    play(p, take(me.replies, point))


def _squared_losses(me: Frame, losses: Vector) -> None:
    row = me.others * len(losses)
    for g in range(len(losses)):
        losses[g] = me.spread[g] - take(me.flat_grid[g:], row)


class GridCalibrated(_OnGrid):
    """The book's forecaster: draw a forecast q from a grid on the simplex, by a rule with no internal regret
    for the loss |q - outcome|^2 / 2, and best-respond to it.

    An outcome is a joint action of all the others. A round costs the cube of the grid's size. As the grid is
    fixed, play may stall at a distance of order 1/r from the correlated equilibria; `calibrated` does not.
    """

    guarantee = "Calibration score at most M / (4 r^2) in the limit, for M joint actions of the others"
    source = "Sections 3.5 and 6.6, Lemma 3.4"
    examples = ("grid-calibrated(resolution=2)",)

    learner: Annotated[Rule, About("the rule that chooses among the forecasts")] = InternalRegret()

    def memory(self, seat: Seat) -> dict[str, Any]:
        grid = self.grid_memory(seat)
        return grid | advisers([self.learner], seat, len(grid["spread"]))

    @property
    def needs_horizon(self) -> bool:
        return self.learner.needs_horizon

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        call(me.advisers[0])
        _announce(me, me.advice[0], p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        _squared_losses(me, me.briefing[0])


class CheckedCalibrated(_OnGrid):
    """The grid forecaster, calibrated also within the rounds that each of a family of checking rules selects.

    There is a checking rule for each remainder of t by each of `periods`, and one for each pattern of the
    last `recall` outcomes, those before the first round counting as outcome 0. Each keeps its own internal
    regrets over the rounds in which it is active. The forecast is drawn from the stationary distribution of
    the rates sum over active k of max(R^k_ij, 0), so every rule is met on every set of grid points.

    The draft's Theorem 3.4 has a limit of exactly 0, but a fixed grid leaves an error of order 1/r.
    """

    guarantee = "Calibrated to O(1/r) under every checking rule that is active in a positive share of rounds"
    source = "Section 3.7, Theorems 3.3 and 3.4"
    examples = ("checked-calibrated(periods=[2, 3], recall=0)",)

    periods: Annotated[tuple[int, ...], About("check each phase of these", at_least=1, at_most=10**6)] = (2,)
    recall: Annotated[
        int, About("check each pattern of so many outcomes", at_least=0, at_most=MAX_RECALL)
    ] = 1

    def fits_lanes(self, seat: Seat) -> bool:
        return len(own_losses(seat)) ** self.recall <= MAX_LANE_PATTERNS

    def memory(self, seat: Seat) -> dict[str, Any]:
        grid = self.grid_memory(seat)
        outcomes, points = grid["grid"].shape
        patterns = outcomes**self.recall
        # The patterns come first. With recall=0 there is one, which is always active.
        firsts = [patterns + sum(self.periods[:k]) for k in range(len(self.periods) + 1)]
        if firsts[-1] * points**2 > 10**9:
            raise GamedynError(
                f"{self.name}: {firsts[-1]:,} checking rules on {points:,} forecasts need over 1e9 regrets. "
                "Lower recall, periods or resolution."
            )
        return grid | {
            "lengths": np.array(self.periods, int),
            "firsts": np.array(firsts),
            "context": State(),  # the present pattern
            "contexts": patterns,
            "digits": outcomes,
            "own_place": 0,
            "regret": State(firsts[-1], points, points),
            "rate": State(points, points, scratch=True),
            "chances": State(points),
            "squared": State(points, scratch=True),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        for i in range(len(me.rate)):
            fill(me.rate[i], LEAK)
        for k in spanned(me.context):
            _add_rates(me.regret[k], where(me.context == k, 1.0, 0.0), me.rate)
        for k in range(len(me.lengths)):
            _add_rates(me.regret[_phase(me, k)], 1.0, me.rate)
        stationary(me.rate, me.chances)
        _announce(me, me.chances, p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        _squared_losses(me, me.squared)
        for k in spanned(me.context):
            _add_regrets(me, where(me.context == k, 1.0, 0.0), me.regret[k])
        for k in range(len(me.lengths)):
            _add_regrets(me, 1.0, me.regret[_phase(me, k)])
        me.context = next_context(me, me.others)


def _phase(me: Frame, period: int) -> int:
    """The number of that period's checking rule that is active in this round."""
    return me.firsts[period] + me.t % me.lengths[period]


def _add_rates(regret: Vector, active: Lanes, rate: Vector) -> None:
    for i in range(len(rate)):
        for j in range(len(rate)):
            rate[i, j] = fma(active, max(regret[i, j], 0.0), rate[i, j])


def _add_regrets(me: Frame, active: Lanes, regret: Vector) -> None:
    for i in range(len(regret)):
        chance, own = active * me.chances[i], me.squared[i]
        for j in range(len(regret)):
            regret[i, j] = fma(chance, own - me.squared[j], regret[i, j])
