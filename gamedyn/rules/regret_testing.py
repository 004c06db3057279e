"""Regret testing: hold a random mixed strategy for a period, and keep it if it had little regret."""

import math
from typing import Annotated, Any

from gamedyn.engine.blocks import anywhere, copy_where, draw_of_round
from gamedyn.engine.lanes import (
    Counter,
    Frame,
    Lanes,
    State,
    Vector,
    add_to_entry,
    copy,
    dot,
    entry,
    fill,
    given,
    log,
    normalise,
    play,
    smallest,
    where,
)
from gamedyn.engine.primitives import as_bits, from_bits, highest
from gamedyn.engine.streams import fork, uniform
from gamedyn.parameters import About
from gamedyn.rules.choices import explore
from gamedyn.rules.rule import Feedback, Rule, Seat

DEFAULT_TOLERANCE = 0.1  # of the payoff range
MAX_PERIOD = 10**15


class _Testing(Rule, abstract=True):
    """What the family shares: periods, a candidate strategy, and the sums that its regret comes from."""

    family = "Reaching Nash"
    needs_actions = True
    takes_start = True
    leaps = "periods"
    reports = ("settled_at",)

    tolerance: Annotated[
        float | None, About("the regret rho that passes; by default range / 10", above=0)
    ] = None
    period: Annotated[
        int | None,
        About("the length T of a period; by default enough to measure rho", at_least=2, at_most=MAX_PERIOD),
    ] = None

    def fits_lanes(self, seat: Seat) -> bool:
        # Lanes share their periods, and in an ensemble this one would depend on each game's range.
        return not (self.tolerance and not self.period and callable(seat.scale.unit.fill))

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {
            "candidate": State(seat.n),
            "drawn": State(seat.n, scratch=True),
            "rho": State(),
            "length": Counter(),
            "tested_at": Counter(),  # the last round before this period
            "chosen_at": State(),
            "settled_at": State(fill=math.nan),
            "own_total": State(),
            "totals": State(seat.n),
        }

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        me.own_total += me.span * entry(loss, me.action)
        for i in range(me.n):
            me.totals[i] += me.span * loss[i]

    @staticmethod
    def hold(me: Frame, loss: Any) -> float:
        return me.tested_at + me.length + 1 - me.t


def begin(me: Frame, precision: float) -> None:
    """Set the parameters, a default period being precision / rho^2, and choose the first candidate."""
    me.rho = me.tolerance / me.unit if given(me.tolerance) else DEFAULT_TOLERANCE
    enough = highest(precision / (me.rho * me.rho))
    me.length = int(me.period) if given(me.period) else round(min(max(enough, 2), MAX_PERIOD))
    redraw(me, True)
    if me.has_start:
        copy(me.first_strategy, me.candidate)


def redraw(me: Frame, wanted: Lanes) -> None:
    """Where wanted, choose a candidate uniformly from the simplex."""
    if anywhere(wanted):
        for i in range(me.n):
            me.drawn[i] = -log(1 - draw_of_round(me, 1 + i))
        adopt(me, wanted)


def adopt(me: Frame, wanted: Lanes) -> None:
    """Where wanted, make the new candidate proportional to `drawn`."""
    normalise(me.drawn)
    copy_where(wanted, me.drawn, me.candidate)
    me.chosen_at = where(wanted, float(me.t), me.chosen_at)


def period_is_over(me: Frame) -> bool:
    return me.t > me.tested_at + me.length


def close_period(me: Frame, rounds: float) -> Lanes:
    """The regret per round since the last test."""
    regret = (me.own_total - smallest(me.totals)) / rounds
    me.own_total, me.tested_at = 0.0, me.t - 1
    fill(me.totals, 0.0)
    return regret


def keep_or_redraw(me: Frame, regret: Lanes, exploration: float) -> Lanes:
    """Returns where the candidate was given up."""
    given_up = (regret > me.rho) | (draw_of_round(me, 0) < exploration)
    me.settled_at = where(given_up, math.nan, me.chosen_at)
    redraw(me, given_up)
    return given_up


def is_searching(me: Frame) -> Lanes:
    return me.settled_at != me.settled_at  # it is NaN


class RegretTesting(_Testing):
    """Play a random mixed strategy for T - 1 rounds, then signal with the first action if its regret was at
    most rho, and with the second if not. Once everyone signals with the first, keep it forever.

    The default period is 20 (range / rho)^2, for which a false acceptance is very rare.
    """

    guarantee = "Settles; at a 2 rho-Nash equilibrium with high probability"
    source = "Section 6.9, Theorem 6.7"
    examples = ("regret-testing(period=10, tolerance=0.2)",)
    feedback = Feedback.STANDARD_MONITORING

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t == 1:
            begin(me, precision=20)
        elif period_is_over(me):
            close_period(me, me.length)
            unanimous = me.action + me.others == 0
            me.settled_at = where(is_searching(me) & unanimous, float(me.t), me.settled_at)
            redraw(me, is_searching(me))
        copy(me.candidate, p)
        if me.t == me.tested_at + me.length and me.n > 1:
            regret = (me.own_total - smallest(me.totals)) / (me.length - 1)
            play(me.drawn, where(regret <= me.rho, 0.0, 1.0))
            copy_where(is_searching(me), me.drawn, p)

    @staticmethod
    def hold(me: Frame, loss: Vector) -> float:
        return max(me.tested_at + me.length - me.t, 1.0) if is_searching(me) else math.inf


class _Experimenting(_Testing, abstract=True):
    exploration: Annotated[
        float, About("the chance lambda of giving up a strategy that passed", at_least=0, at_most=1)
    ] = 1e-4


class ExperimentalRegretTesting(_Experimenting):
    """Play a mixed strategy for T rounds. Draw a new one if its regret was above rho, and otherwise with
    probability lambda. No signal is needed.

    All T rounds are played before the test; the draft leaves the last one undefined. The default period is
    100 (range / rho)^2.
    """

    guarantee = "In generic games, near a Nash equilibrium most of the time"
    source = "Section 6.10, Theorems 6.8 and 6.9"
    examples = ("experimental-regret-testing(period=10, exploration=0.2)",)

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t == 1:
            begin(me, precision=100)
        elif period_is_over(me):
            keep_or_redraw(me, close_period(me, me.length), me.exploration)
        copy(me.candidate, p)


class PerturbedRegretTesting(ExperimentalRegretTesting):
    """Experimental regret testing on the player's own losses plus noise, drawn once for each profile and
    uniform on [-epsilon, epsilon], which makes any game generic."""

    guarantee = "In any game, near a Nash equilibrium most of the time, with 2 epsilon more slack"
    source = "Remark 6.14"
    examples = ("perturbed-regret-testing(period=10, perturbation=0.05)",)
    feedback = Feedback.STANDARD_MONITORING

    perturbation: Annotated[float | None, About("epsilon; by default rho / 10", at_least=0)] = None

    def memory(self, seat: Seat) -> dict[str, Any]:
        return super().memory(seat) | {"noise_key": seat.for_adviser(0, seat.strategy).key}

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        epsilon = me.perturbation / me.unit if given(me.perturbation) else me.rho / 10
        outcome_key = from_bits(as_bits(me.noise_key) ^ as_bits(fork(me.others, 0)))
        for i in range(me.n):
            perturbed = me.span * (loss[i] + epsilon * (2 * uniform(outcome_key, i) - 1))
            me.totals[i] += perturbed
            me.own_total += where(me.action == i, perturbed, 0.0)


class BanditRegretTesting(_Experimenting):
    """Experimental regret testing in an unknown game. A share of the rounds go to uniformly random actions,
    and each action's loss is estimated by its mean over the rounds of the period in which it was played.

    This is the draft's first description, with a coin tossed each round, rather than its fixed number of
    trials for each action. The default period is 1000 (range / rho)^2.
    """

    guarantee = "In generic games, near a Nash equilibrium most of the time"
    source = "Section 6.10, Lemma 6.6"
    examples = ("bandit-regret-testing(period=20, experiments=0.3)",)
    feedback = Feedback.BANDIT
    takes_start = False

    experiments: Annotated[
        float | None,
        About("the share of rounds spent on random actions; by default rho / (2 range)", above=0, at_most=1),
    ] = None

    def memory(self, seat: Seat) -> dict[str, Any]:
        return super().memory(seat) | {"plays": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t == 1:
            begin(me, precision=1000)
        elif period_is_over(me):
            for i in range(me.n):  # an action that was never tried gives no cause for regret
                me.totals[i] = where(me.plays[i] > 0, me.totals[i] / me.plays[i], me.worst_loss)
            me.own_total = dot(me.candidate, me.totals)
            fill(me.plays, 0.0)
            keep_or_redraw(me, close_period(me, 1.0), me.exploration)
        share = me.experiments if given(me.experiments) else min(me.rho / 2, 1.0)
        copy(me.candidate, p)
        explore(p, share)

    @staticmethod
    def learn(me: Frame, loss: Lanes) -> None:
        add_to_entry(me.totals, me.action, me.span * loss)
        add_to_entry(me.plays, me.action, float(me.span))


class AnnealedRegretTesting(_Experimenting):
    """Experimental regret testing in stages. Each stage halves rho, quadruples T, and has `growth` times the
    periods and 1 / `growth` of the exploration of the last. It searches near the strategy that the last stage
    ended with, until a regret of more than 4 rho sends it back to the whole simplex.

    The draft leaves the schedule as an exercise, so this one is ours. The neighbourhood moves each
    probability by up to 4 rho / range.
    """

    guarantee = "In generic games, the mixed strategies approach a Nash equilibrium"
    source = "Remark 6.13; Germano and Lugosi (2007)"
    examples = ("annealed-regret-testing(period=4, periods=3, growth=2)",)

    periods: Annotated[int, About("the number of periods in the first stage", at_least=1)] = 1000
    growth: Annotated[float, About("how many times more periods each stage has", at_least=1)] = 4.0

    def memory(self, seat: Seat) -> dict[str, Any]:
        stages = {"stage": Counter(), "periods_played": Counter(), "is_local": State()}
        return super().memory(seat) | stages | {"anchor": State(seat.n)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t == 1:
            begin(me, precision=100)
        elif period_is_over(me):
            regret, patience = close_period(me, me.length), me.growth**me.stage
            me.is_local = where(regret > 4 * me.rho, 0.0, me.is_local)
            nearby = keep_or_redraw(me, regret, me.exploration / patience) & (me.is_local > 0)
            if anywhere(nearby):
                for i in range(me.n):
                    me.drawn[i] = me.anchor[i] + 4 * me.rho * (2 * draw_of_round(me, 1 + me.n + i) - 1)
                adopt(me, nearby)
            me.periods_played += 1
            if me.periods_played >= me.periods * patience:
                me.stage, me.periods_played, me.is_local = me.stage + 1, 0, 1.0
                me.rho, me.length = me.rho / 2, 4 * me.length
                copy(me.candidate, me.anchor)
        copy(me.candidate, p)
