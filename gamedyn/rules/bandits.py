"""Rules for unknown games, which see only their own loss (section 6.5).

Most are a full-information rule that learns from estimates, with some uniform exploration mixed in.
"""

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
    fill,
    fma,
    given,
    log,
    play,
    where,
)
from gamedyn.parameters import About
from gamedyn.rules.choices import explore
from gamedyn.rules.exponential import exponential_weights
from gamedyn.rules.polynomial import polynomial_weights
from gamedyn.rules.reductions import balance_pairs, count_pairs, shift_pairs
from gamedyn.rules.rule import Feedback, Rule, Seat
from gamedyn.rules.schedules import (
    TUNING,
    Scheduled,
    Tuning,
    bound_over_periods,
    restarts,
    schedule,
    tuned_rounds,
)

FEW_ACTIONS = 3


def add_estimate(me: Frame, value: Lanes, sums: Vector) -> None:
    """Add value / p_i to the sum of the action i that was drawn: in expectation, its value to every sum."""
    if me.n <= FEW_ACTIONS:  # a division for each costs less than one that must wait for the draw
        for i in range(me.n):
            sums[i] += where(me.action == i, value * (1 / me.strategy[i]), 0.0)
    else:
        add_to_entry(sums, me.action, value / entry(me.strategy, me.action))


def add_optimistic_gains(me: Frame, loss: Lanes, beta: float, sums: Vector) -> None:
    """Add section 5.8's estimates of the gains 1 - loss, which exceed the unbiased ones by beta / p_i."""
    for i in range(me.n):
        sums[i] += where(me.action == i, 1 - loss + beta, beta) / me.strategy[i]


class Bandit(Rule, abstract=True):
    """A rule that sees only its own loss."""

    family = "Unknown games"
    feedback = Feedback.BANDIT


class Exp3(Bandit, Scheduled):
    """Exponential weights on estimated losses: p_i = (1 - gamma) w_i / W + gamma / N with
    w_i = exp(-eta L_i), where L_i adds up loss / p_i over the rounds in which i was drawn.

    Section 5.7 holds eta and gamma constant, which is not Hannan consistent. By default they fall, as
    eta = sqrt(ln N / (N t)) and gamma = min(1/2, sqrt(N ln N / t)) for losses in [0, 1].
    """

    guarantee = "Hannan consistent; expected regret for each action O(sqrt(N ln N / t))"
    source = "Sections 5.7 and 6.5"
    examples = ("exp3(eta=0.05, gamma=0.1)", "exp3(gamma=0)", "exp3(tuning=fixed)", "exp3(tuning=doubling)")
    takes_start = True

    eta: Annotated[float | None, About("step size", above=0)] = None
    gamma: Annotated[float | None, About("share of uniform exploration", at_least=0, at_most=1)] = None
    tuning: Annotated[Tuning, About(TUNING)] = "time-varying"

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"total": State(seat.n), "log_n": math.log(seat.n)} | schedule(self.tuning, seat)

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if restarts(me):
            fill(me.total, 0.0)
        step = math.sqrt(me.log_n / (me.n * tuned_rounds(me)))
        exponential_weights(me.total, -(me.eta * me.unit if given(me.eta) else step), p)
        explore(p, me.gamma if given(me.gamma) else min(0.5, me.n * step))

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        add_estimate(me, loss, me.total)


class PotentialBandit(Bandit):
    """Polynomial weights on estimated regrets: p_i = (1 - gamma) w_i / W + gamma / N with
    w_i = max(R_i, 0) ** (p - 1) and gamma = t ** -decay. Each round adds the loss to every R_i, and takes
    loss / p_i from that of the action drawn.

    The weights are uniform while no estimate is positive. With the exponential potential, this is `exp3`.
    """

    guarantee = "Hannan consistent"
    source = "Section 5.7, Theorem 5.9"
    examples = ("potential-bandit(p=4, decay=0.25)",)
    takes_start = True

    p: Annotated[float, About("the potential's exponent", at_least=2)] = 2
    decay: Annotated[float, About("power at which exploration falls", above=0, below=0.5)] = 1 / 3

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"regret": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        polynomial_weights(me.regret, me.p, p)
        explore(p, me.t**-me.decay)

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        for i in range(me.n):
            me.regret[i] += loss
        add_estimate(me, -loss, me.regret)


def confident_rates(n: int, rounds: float, log_risk: float, beta: float, gamma: float) -> tuple[float, float]:
    """Theorem 5.10's beta and gamma where they are not given, kept within the range that it allows."""
    beta = beta if given(beta) else min(1.0, math.sqrt(log_risk / (n * rounds)))
    return beta, gamma if given(gamma) else min(0.5, 4 * n * beta / (3 + beta))


def rates_now(me: Frame) -> tuple[Lanes, float, float]:
    """This round's eta, gamma and beta."""
    beta, gamma = confident_rates(me.n, tuned_rounds(me), me.log_risk, me.beta, me.gamma)
    return me.eta * me.unit if given(me.eta) else gamma / (2 * me.n), gamma, beta


class Confident(Bandit, Scheduled, abstract=True):
    """A rule with the estimates and the parameters of section 5.8."""

    eta: Annotated[float | None, About("step size; by default gamma / (2 N range)", above=0)] = None
    gamma: Annotated[
        float | None,
        About("share of exploration; by default min(1/2, 4 N beta / (3 + beta))", above=0, at_most=1),
    ] = None
    beta: Annotated[
        float | None,
        About("bias, as a share of the range; by default sqrt(ln(N / delta) / (N t))", above=0, at_most=1),
    ] = None
    delta: Annotated[float, About("chance that the guarantee fails", above=0, below=1)] = 0.05
    tuning: Annotated[Tuning, About(TUNING)] = "time-varying"

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"log_risk": math.log(seat.n / self.delta)} | schedule(self.tuning, seat)


class Exp3P(Confident):
    """Exponential weights on optimistic estimates of the gains: p_i = (1 - gamma) w_i / W + gamma / N with
    w_i = exp(eta G_i). Each round adds beta / p_i to every G_i, and gain / p_i to that of the action drawn.

    The gain is 1 minus the loss in [0, 1]. Section 5.8 assumes a known horizon, which is `tuning=fixed`.
    """

    name = "exp3p"
    guarantee = "External regret O(sqrt(N ln(N / delta) / t)) with probability 1 - delta"
    source = "Section 5.8, Theorem 5.10"
    examples = ("exp3p(tuning=fixed)", "exp3p(tuning=doubling)", "exp3p(eta=0.01, gamma=0.1, beta=0.02)")

    def memory(self, seat: Seat) -> dict[str, Any]:
        return super().memory(seat) | {"score": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if restarts(me):
            fill(me.score, 0.0)
        eta, gamma, _ = rates_now(me)
        exponential_weights(me.score, eta, p)
        explore(p, gamma)

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        add_optimistic_gains(me, loss, rates_now(me)[2], me.score)

    def regret_bound(self, n: int, rounds: np.ndarray, unit: float) -> tuple[str, np.ndarray] | None:
        def total(played: Any, period: float) -> Any:
            chosen = (self.beta or math.nan, self.gamma or math.nan)
            beta, gamma = confident_rates(n, period, math.log(n / self.delta), *chosen)
            eta = self.eta * unit if self.eta else gamma / (2 * n)
            if gamma > 0.5 or eta > gamma / (2 * n):
                return math.nan
            # Theorem 5.10 in expectation: by Lemma 5.7, the estimates fall short by at most ln N / beta.
            return played * (gamma + eta * (1 + beta) * n + beta * n) + math.log(n) * (1 / eta + 1 / beta)

        if self.tuning == "time-varying" and self.beta is None:
            return None
        bound = bound_over_periods(total, "doubling" if self.tuning == "doubling" else "fixed", rounds)
        return None if np.isnan(bound).any() else ("external", unit * bound)


class BanditInternalRegret(Confident):
    """Play (1 - gamma) q + gamma / N, where q is the stationary distribution of the chain that moves from i
    to j at the rate exp(eta R_ij). A round adds q_i (g_j - g_i) to R_ij, g being `exp3p`'s estimated gains.

    Exercise 5.15 gives no algorithm. This follows its hint: section 3.4's conversion, applied to section 5.8.
    """

    guarantee = "Internal regret O(sqrt(N ln(N / delta) / t)) with probability 1 - delta"
    source = "Exercise 5.15, section 6.5"
    examples = ("bandit-internal-regret(tuning=fixed)", "bandit-internal-regret(tuning=doubling)")

    def memory(self, seat: Seat) -> dict[str, Any]:
        n, pairs = seat.n, count_pairs(seat.n)
        scratch = {
            "gain": State(n, scratch=True),
            "weights": State(pairs, scratch=True),
            "rate": State(n, n, scratch=True),
        }
        return super().memory(seat) | {"regret": State(pairs), "balanced": State(n)} | scratch

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if restarts(me):
            fill(me.regret, 0.0)
        eta, gamma, _ = rates_now(me)
        exponential_weights(me.regret, eta, me.weights)
        balance_pairs(me.weights, me.rate, p)
        copy(p, me.balanced)
        explore(p, gamma)

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        fill(me.gain, 0.0)
        add_optimistic_gains(me, loss, rates_now(me)[2], me.gain)
        shift_pairs(me.balanced, me.gain, 0.0, me.weights)
        for pair in range(len(me.regret)):
            me.regret[pair] += me.weights[pair]


class UCB(Bandit):
    """Play each action once, and from then on the one with the least mean loss minus
    scale * sqrt(2 ln t / n_i), where n_i counts its plays. Ties go to the first action.

    Exercise 5.18 adds the second term where it should subtract it, and leaves out the opening plays.
    """

    guarantee = "Against a fixed mixed strategy, O(ln t) plays of each worse action; none against other play"
    source = "Exercise 5.18"
    examples = ("ucb(scale=0.25)",)
    whole_losses = True

    scale: Annotated[float | None, About("size of the bonus; by default the payoff range", at_least=0)] = None

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"total": State(seat.n), "plays": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t <= me.n:
            play(p, me.t - 1)
            return
        bonus = (me.scale / me.unit if given(me.scale) else me.worst_loss) * math.sqrt(2 * log(float(me.t)))
        for i in range(me.n):
            p[i] = fma(-bonus, math.sqrt(me.plays[i]), me.total[i]) / me.plays[i]
        play(p, argmin(p))

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        add_to_entry(me.total, me.action, loss)
        add_to_entry(me.plays, me.action, 1.0)
