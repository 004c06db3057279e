"""Weighted average forecasters: play each action in proportion to a potential's slope at its regret."""

import math
from typing import Annotated, Any, Literal

import numpy as np

from gamedyn.engine.lanes import (
    LOG2_E,
    Frame,
    State,
    Vector,
    dot,
    exp2,
    fma,
    given,
    positive_shares,
    rescale,
    smallest,
    softmax,
)
from gamedyn.engine.memory import Step
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.exponential import TunedHedge, exponential_bound, log_prior
from gamedyn.rules.rule import Rule, Seat


class Hedge(Rule):
    """Exponential weights: p_i is proportional to exp(-eta L_i), where L_i is action i's loss so far.

    For losses in [0, 1], the tunings set eta as follows.

    - `time-varying`: sqrt(8 ln N / t) in round t.
    - `fixed`: sqrt(8 ln N / n) throughout a run of n rounds.
    - `doubling`: the same for periods of n = 1, 2, 4, ... rounds, each of which starts afresh.
    - `small-loss`: min(1, sqrt(2 ln N / L)), where L is the best action's loss so far.
    - `variance`: min(1, 1.07 sqrt(ln N / V)), where V adds up each round's variance of the loss under p.
      This is the variance-adaptive forecaster of Theorem 1.6.

    A start multiplies the weights, as a prior. Section 3.2 prints sums that include the current round; they
    stop at the one before.
    """

    family = "Hannan consistent"
    guarantee = "External regret O(sqrt(ln N / t))"
    source = "Sections 1.1 to 1.4, 1.8 and 3.2, Corollary 3.3"
    examples = (
        "hedge(eta=0.1)",
        "hedge(tuning=fixed)",
        "hedge(tuning=doubling)",
        "hedge(tuning=small-loss)",
        "hedge(tuning=variance)",
    )
    takes_start = True

    eta: Annotated[float | None, About("step size; by default sqrt(8 ln N / t) / range", above=0)] = None
    tuning: Annotated[
        Literal["time-varying", "fixed", "doubling", "small-loss", "variance"],
        About("how the step size is chosen when eta is not given"),
    ] = "time-varying"

    @property
    def needs_horizon(self) -> bool:
        return self.tuning == "fixed"

    def check(self) -> None:
        if self.eta is not None and self.tuning != "time-varying":
            raise GamedynError(f"hedge: tuning={self.tuning} chooses eta itself. Leave out eta or tuning.")

    def seated(self, seat: Seat) -> Step:
        if self.tuning == "time-varying":
            return super().seated(seat)
        return TunedHedge(tuning=self.tuning).seated(seat)

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"total": State(seat.n), "log_prior": log_prior(seat), "log_n": math.log(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        eta = me.eta * me.unit if given(me.eta) else math.sqrt(8 * me.log_n / me.t)
        if me.has_start:
            for i in range(me.n):
                p[i] = fma(-eta, me.total[i], me.log_prior[i])
            softmax(p)
            return
        best = smallest(me.total)
        for i in range(me.n):
            p[i] = exp2(eta * LOG2_E * (best - me.total[i]))
        rescale(p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        for i in range(me.n):
            me.total[i] += loss[i]

    def regret_bound(self, n: int, rounds: np.ndarray, unit: float) -> tuple[str, np.ndarray] | None:
        bound = exponential_bound(n, rounds, self.eta and self.eta * unit, self.tuning)
        return None if bound is None else ("external", unit * bound)


class RegretMatching(Rule):
    """The quadratic potential: p_i is proportional to the positive part of the regret for action i.

    When no regret is positive, which the book leaves open, p is uniform.
    """

    family = "Hannan consistent"
    guarantee = "External regret at most sqrt(N / t)"
    source = "Sections 3.2 and 6.7"
    takes_start = True

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"regret": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        positive_shares(me.regret, p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        expected = dot(me.strategy, loss)
        for i in range(me.n):
            me.regret[i] += expected - loss[i]

    def regret_bound(self, n: int, rounds: np.ndarray, unit: float) -> tuple[str, np.ndarray]:
        return "external", unit * np.sqrt(n / rounds)
