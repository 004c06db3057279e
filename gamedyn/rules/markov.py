"""Rules that condition on the last few rounds: Markov strategies, context trees and mixture forecasts."""

import math
from typing import Annotated, Any, ClassVar

import numpy as np

from gamedyn.engine.lanes import (
    Frame,
    State,
    Vector,
    add_at,
    argmin,
    copy,
    dot,
    exp,
    fma,
    given,
    log,
    normalise,
    play,
    smallest,
)
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.contexts import Watches, add_to_row, context_memory, next_context, read_row
from gamedyn.rules.exponential import exponential_weights
from gamedyn.rules.forecasting import Forecaster, own_losses
from gamedyn.rules.rule import Feedback, Rule, Seat
from gamedyn.rules.two_actions import FAMILY, PAPER

Recall = Annotated[int, About("how many of the last rounds it conditions on", at_least=0, at_most=64)]

MAX_LOG_ODDS = 100.0  # keeps products of weights out of the slow subnormals
MAX_TREE_STEP = 60.0  # so that one round cannot make odds beyond MAX_LOG_ODDS matter


class Markov(Rule):
    """Run Hedge separately in each context, the last `recall` rounds: p_i is proportional to exp(-eta L_i),
    where L_i is action i's loss in the m earlier rounds with this context, and eta = 2 sqrt(ln N / (m + 1)).

    It competes with every strategy that depends only on the context. Rounds before the first count as
    action 0.
    """

    family = FAMILY
    guarantee = "Regret against Markov strategies over C contexts at most sqrt(C ln N / t)"
    source = PAPER
    examples = ("markov(recall=2, watches=everyone, eta=0.5)",)
    feedback = Feedback.STANDARD_MONITORING
    takes_start = True

    recall: Recall = 1
    watches: Watches = "others"
    eta: Annotated[float | None, About("a constant step size; by default it falls", above=0)] = None

    def memory(self, seat: Seat) -> dict[str, Any]:
        fields = context_memory(self.name, seat, self.recall, self.watches)
        contexts = fields["contexts"]
        return fields | {
            "total": State(contexts * seat.n),
            "visits": State(contexts, fill=1.0),  # counting the next one
            "visit": State(1, scratch=True),
            "once": np.ones(1),
            "log_n": math.log(seat.n),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        read_row(me.visits, me.context, me.visit)
        read_row(me.total, me.context, p)
        eta = me.eta * me.unit if given(me.eta) else 2 * math.sqrt(me.log_n / me.visit[0])
        exponential_weights(p, -eta, p)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        add_to_row(me.visits, me.context, me.once)
        add_to_row(me.total, me.context, loss)
        me.context = next_context(me, me.others)


def tree_description(n: int, digits: int, depth: int, leaves: int | None) -> float:
    """The most that -ln(prior weight) can be, for a tree expert with at most this many leaves."""
    full = digits**depth
    leaves = min(leaves or full, full)
    if digits == 1:
        return math.log(n)
    splits = (leaves - 1) // (digits - 1)
    return min(splits + leaves, (full - 1) // (digits - 1)) * math.log(2) + leaves * math.log(n)


class TreeExperts(Rule):
    """Exponential weights over every context tree of depth at most `recall`, with an action at each leaf.

    A tree reads the last rounds, latest first, until it reaches a leaf. Its prior weight is
    2^-(nodes above the full depth) N^-leaves, so small trees are learnt sooner. With d = -ln of
    that weight for the costliest tree of `leaves` leaves, eta = sqrt(8 d / n) in a run of n rounds.

    A round visits one path. Each node on it mixes Hedge on its own losses with its child's mixture, at the
    odds of its own weight against the product of its children's. Section 4.3's box prints a sum for that
    product. A node has a child for each outcome, not only two.
    """

    family = "Tracking and paths"
    guarantee = "Regret against a tree of prior weight w at most ln(1 / w) / (eta t) + eta / 8"
    source = "Section 4.3, Theorems 4.4 and 4.5"
    examples = ("tree-experts(recall=3, leaves=4)", "tree-experts(watches=everyone, recall=1)")
    feedback = Feedback.STANDARD_MONITORING

    recall: Recall = 2
    watches: Watches = "others"
    leaves: Annotated[int | None, About("the size of tree to tune for; by default all", at_least=1)] = None
    eta: Annotated[float | None, About(f"step size, at most {MAX_TREE_STEP:g} / range", above=0)] = None

    @property
    def needs_horizon(self) -> bool:
        return self.eta is None

    def check(self) -> None:
        if None not in (self.eta, self.leaves):
            raise GamedynError("tree-experts: leaves only serves to choose eta. Leave one of them out.")

    def memory(self, seat: Seat) -> dict[str, Any]:
        fields = context_memory(self.name, seat, self.recall, self.watches)
        depth, unit = self.recall if fields["digits"] > 1 else 0, float(np.max(seat.scale.unit.fill))  # type: ignore[arg-type]
        if self.eta and self.eta * unit > MAX_TREE_STEP:
            raise GamedynError(
                f"tree-experts: eta={self.eta:g} is too large for payoffs that range over {unit:g}. "
                f"Give at most {MAX_TREE_STEP / unit:g}."
            )
        description = tree_description(seat.n, fields["digits"], depth, self.leaves)
        tuned = min(math.sqrt(8 * description / (seat.horizon or 1)), MAX_TREE_STEP)
        widths = float(fields["digits"]) ** np.arange(depth + 1)
        return fields | {
            "step": self.eta * unit if self.eta else tuned,
            "widths": widths,  # how many nodes each level has
            "total": State(widths.sum() * seat.n),
            "log_odds": State(widths.sum()),
            "path": State(depth + 1),
            "own": State(depth + 1, seat.n),
            "below": State(depth + 1, seat.n),
            "kept": State(seat.n, scratch=True),
            "node": State(1, scratch=True),  # one node's log odds, or their change
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        depth, first = len(me.path) - 1, 0.0
        for d in range(depth + 1):
            me.path[d] = first + me.context - math.floor(me.context / me.widths[d]) * me.widths[d]
            first += me.widths[d]
            read_row(me.total, me.path[d], me.own[d])
            exponential_weights(me.own[d], -me.step, me.own[d])
        copy(me.own[depth], p)
        for d in range(depth - 1, -1, -1):
            copy(p, me.below[d])
            read_row(me.log_odds, me.path[d], me.node)
            odds = exp(min(max(me.node[0], -MAX_LOG_ODDS), MAX_LOG_ODDS))
            share = 1 / (1 + odds)
            for i in range(me.n):
                p[i] = fma(odds * share, me.own[d, i], share * p[i])

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        least = smallest(loss)
        for i in range(me.n):
            me.kept[i] = exp(me.step * (least - loss[i]))
        for d in range(len(me.path)):
            add_to_row(me.total, me.path[d], loss)
        for d in range(len(me.path) - 1):
            me.node[0] = log(dot(me.own[d], me.kept) / dot(me.below[d], me.kept))
            add_to_row(me.log_odds, me.path[d], me.node)
        me.context = next_context(me, me.others)


class _Mixture(Forecaster, abstract=True):
    """A forecaster that adds `imagined` rounds of each outcome to those that followed the present context."""

    family = "Best response"
    imagined: ClassVar[float]

    recall: Recall = 1
    watches: Watches = "others"

    def memory(self, seat: Seat) -> dict[str, Any]:
        table, fields = own_losses(seat), context_memory(self.name, seat, self.recall, self.watches)
        return fields | {
            "forecast": State(len(table)),
            "counts": State(fields["contexts"] * len(table), fill=self.imagined),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        read_row(me.counts, me.context, me.forecast)
        for i in range(me.n):  # counts, unlike probabilities, keep ties exact
            p[i] = me.forecast[0] * me.table[0, i]
            for y in range(1, len(me.forecast)):
                p[i] = fma(me.forecast[y], me.table[y, i], p[i])
        play(p, argmin(p))
        normalise(me.forecast)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        add_at(me.counts, fma(me.context, len(me.forecast), me.others), 1.0)
        me.context = next_context(me, me.others)


class Laplace(_Mixture):
    """Forecast outcome y with probability (m_y + 1) / (m + M), and best-respond. Of the m earlier rounds that
    followed the same last `recall` rounds, m_y had the outcome y, one of the others' M joint actions."""

    guarantee = (
        "Its forecasts' log loss is within (M - 1) ln(t + 1) a context of the best Markov forecaster's"
    )
    source = "Section 8.6, Theorem 8.3"
    examples = ("laplace(recall=2, watches=everyone)",)
    imagined = 1.0


class KrichevskyTrofimov(_Mixture):
    """Forecast outcome y with probability (m_y + 1/2) / (m + M/2), and best-respond. Of the m earlier rounds
    that followed the same last `recall` rounds, m_y had the outcome y, one of the others' M joint actions."""

    guarantee = (
        "Its forecasts' log loss is within (M - 1) ln(t) / 2 + O(1) a context of the best Markov one's"
    )
    source = "Section 8.7, Theorem 8.4"
    examples = ("krichevsky-trofimov(recall=0)",)
    imagined = 0.5
