"""Win or learn fast: climb slowly while ahead of a benchmark strategy, and quickly while behind it."""

import math
from typing import Annotated, Any

import numpy as np

from gamedyn.engine.lanes import (
    Frame,
    Lanes,
    State,
    Vector,
    add_to_entry,
    argmin,
    copy,
    entry,
    fma,
    given,
    where,
)
from gamedyn.parameters import About
from gamedyn.rules.choices import TIE, explore, flushed
from gamedyn.rules.regularisers import project
from gamedyn.rules.rule import Feedback, Rule, Seat


class Wolf(Rule):
    """WoLF policy hill-climbing. Learn each action's value Q at the rate `alpha`, and move the probability
    delta towards the greedy action, evenly from the others as far as they have it. The step is `delta` while
    the policy is worth more under Q than the average policy so far, and `ratio` times that otherwise.

    It has one state, and no discount. Q starts at the best payoff, and ties go to the first action. It plays
    uniformly with probability `epsilon`, and reports the `policy` that it follows otherwise. The default
    rates are ours.
    """

    family = "Reinforcement"
    guarantee = "None proved; in self-play its policy settles near the equilibrium of small zero-sum games"
    source = "Bowling and Veloso, Multiagent learning using a variable learning rate, 2002"
    examples = ("wolf(alpha=0.2, delta=0.01, ratio=4)",)
    feedback = Feedback.BANDIT
    takes_start = True
    whole_losses = True
    reports = ("policy",)

    alpha: Annotated[
        float | None, About("learning rate; by default 1 / (10 + t / 10,000)", above=0, at_most=1)
    ] = None
    delta: Annotated[
        float | None, About("step while winning; by default 1 / (1,000 + t)", above=0, at_most=1)
    ] = None
    ratio: Annotated[float, About("how much faster it learns while losing", at_least=1)] = 2.0
    epsilon: Annotated[float, About("probability of exploring", at_least=0, at_most=1)] = 0.05

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"cost": State(seat.n), "policy": seat.prior.map(np.copy), "average": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        copy(me.policy, p)
        explore(p, me.epsilon)

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        alpha = me.alpha if given(me.alpha) else 1 / (10 + me.t / 10_000)
        delta = me.delta if given(me.delta) else 1 / (1_000 + me.t)
        add_to_entry(me.cost, me.action, flushed(alpha * (loss - entry(me.cost, me.action))))
        lead = 0.0
        for i in range(me.n):
            me.average[i] = fma(me.policy[i] - me.average[i], 1 / me.t, me.average[i])
            lead = fma(me.average[i] - me.policy[i], me.cost[i], lead)
        each = where(lead > TIE * me.worst_loss, delta, me.ratio * delta) * (1 / max(me.n - 1, 1))
        greedy, rest = argmin(me.cost), 0.0
        for i in range(me.n):
            me.policy[i] = where(greedy == i, 0.0, max(me.policy[i] - each, 0.0))
            rest += me.policy[i]
        for i in range(me.n):
            me.policy[i] = where(greedy == i, max(1 - rest, 0.0), me.policy[i])


class GigaWolf(Rule):
    """Projected gradient descent that is pulled towards a slower copy of itself.

    With P the projection on the simplex and l the losses, y = P(p - eta l) and z' = P(z - eta l / 3). The
    next strategy is y + d (z' - y), where d = min(1, |z' - z| / |z' - y|).
    """

    family = "Reinforcement"
    guarantee = "External regret O(sqrt(N / t))"
    source = "Bowling, Convergence and no-regret in multiagent learning, 2004"
    examples = ("giga-wolf(eta=0.1)",)
    takes_start = True

    eta: Annotated[float | None, About("step size; by default 1 / (range sqrt t)", above=0)] = None

    def memory(self, seat: Seat) -> dict[str, Any]:
        fast, slow = seat.prior.map(np.copy), seat.prior.map(np.copy)
        return {"fast": fast, "slow": slow, "before": State(seat.n, scratch=True)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        copy(me.fast, p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        eta = me.eta * me.unit if given(me.eta) else 1 / math.sqrt(me.t)
        copy(me.slow, me.before)
        for i in range(me.n):
            me.fast[i] = fma(-eta, loss[i], me.fast[i])
            me.slow[i] = fma(-eta / 3, loss[i], me.slow[i])
        project(me.fast)
        project(me.slow)
        moved, apart = _squared_distance(me.slow, me.before), _squared_distance(me.slow, me.fast)
        pull = where(moved < apart, math.sqrt(moved / apart), 1.0)
        for i in range(me.n):
            me.fast[i] = fma(pull, me.slow[i] - me.fast[i], me.fast[i])


def _squared_distance(x: Vector, y: Vector) -> Lanes:
    value = 0.0
    for i in range(len(x)):
        value = fma(x[i] - y[i], x[i] - y[i], value)
    return value
