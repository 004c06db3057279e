"""Whole families of learning rules as experts: grids over their parameters, for `experts` to weigh."""

import math
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, Literal

import numpy as np

from gamedyn.engine.lanes import Frame, State, Vector, exp, fma, log, softmax
from gamedyn.errors import GamedynError, brief
from gamedyn.parameters import About, whole_number
from gamedyn.rules.autoregressive import NEVER_LEARNS, LeastSquares, ridge_memory
from gamedyn.rules.experts import Weighing, weighing_memory
from gamedyn.rules.regularisers import project
from gamedyn.rules.rule import Feedback, Rule, Seat
from gamedyn.rules.two_actions import FAMILY, PAPER, stake
from gamedyn.rules.weighted_average import Hedge

GROWTHS = (0, 0.5, 1)

RegulariserName = Annotated[Literal["euclidean", "entropic"], About("the regulariser")]


class ScheduledLeader(Rule):
    """Follow the regularised leader from a given centre, with lambda = penalty t^growth in round t.

    With L the losses so far, the Euclidean form plays the strategy nearest centre - L / lambda, and the
    entropic form plays in proportion to centre exp(-L / lambda).
    """

    family = FAMILY
    guarantee = "With growth 1/2 and a centre that has every action, external regret O(1 / sqrt t)"
    source = PAPER
    examples = ("scheduled-leader(regulariser=entropic, centre=[0.25, 0.75], penalty=4, growth=0)",)
    plays = "games with as many actions as its centre has, if given one"

    regulariser: RegulariserName = "euclidean"
    centre: Annotated[tuple[float, ...] | None, About("first strategy; by default uniform", at_least=0)] = (
        None
    )
    penalty: Annotated[float | None, About("the first round's; by default the range", above=0)] = None
    growth: Annotated[float, About("the power of t in the penalty", at_least=0, at_most=1)] = 0.5

    def check(self) -> None:
        if self.centre is not None and abs(sum(self.centre) - 1) > 1e-6:
            raise GamedynError(f"scheduled-leader: centre is {brief(self.centre)}. Make it sum to 1.")

    def memory(self, seat: Seat) -> dict[str, Any]:
        centre = self.centre or (1 / seat.n,) * seat.n
        if len(centre) != seat.n:
            raise GamedynError(
                f"scheduled-leader: centre has {len(centre)} probabilities, but the player has {seat.n} "
                "actions. Give one for each."
            )
        return leaders_memory(self.regulariser, np.ones(1), [self.growth], np.array([centre], float)) | {
            "first_step": seat.scale.unit.map(lambda unit: unit / (self.penalty or unit)),
            "entropic": self.regulariser == "entropic",
            "total": State(seat.n),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        n, log_t, growths, centres = me.n, log(float(me.t)), len(me.growths), len(me.scores)
        for g in range(growths):
            decayed = me.first_step * exp(-me.growths[g] * log_t)
            for m in range(len(me.multiples)):
                step = decayed / me.multiples[m]
                for c in range(centres):
                    own = p[((m * growths + g) * centres + c) * n :][:n]
                    for i in range(n):
                        own[i] = fma(-step, me.total[i], me.scores[c, i])
                    if me.entropic:
                        softmax(own)
                    else:
                        project(own)

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        for i in range(me.n):
            me.total[i] += loss[i]


def leaders_memory(
    regulariser: str, multiples: np.ndarray, growths: Any, centres: np.ndarray
) -> dict[str, Any]:
    """The fields with which `scheduled-leader` writes a strategy for each multiple of its penalty, growth and
    centre, end to end."""
    with np.errstate(divide="ignore"):
        scores = np.log(centres) if regulariser == "entropic" else centres
    return {"multiples": multiples, "growths": np.array(growths, float), "scores": scores}


class _Grid(Weighing, abstract=True):
    """`experts` over a list of rules that depends on the player and the length of the run. They share their
    sums, so one rule's kernel plays them all."""

    guarantee = "Regret against the best of its G experts at most sqrt(ln G / (2 t))"
    source = PAPER
    needs_horizon = True

    master: Annotated[Rule, About("the external-regret rule that weighs them")] = Hedge(tuning="fixed")

    def experts(self, rounds: int, actions: int = 2, payoff_range: float = 1.0) -> list[Rule]:
        """The grid, for a player with that many actions in a run of that length."""
        raise NotImplementedError

    def team_memory(self, seat: Seat, rule: Rule, size: int, fields: dict[str, Any]) -> dict[str, Any]:
        """For a rule that these fields turn into that many experts."""
        proposals = State(size, seat.n)
        team = rule.seated(seat.for_adviser(1, proposals.reshape(proposals.size), actions=seat.actions))
        return weighing_memory(self.master, seat, [replace(team, fields=team.fields | fields)], proposals)


class LeastSquaresGrid(_Grid):
    """`experts` over `least-squares` strategies. In a run of n rounds, the penalties are 2^j / n up to n^2,
    and infinity. The shifts are 0, and plus and minus each unit vector."""

    examples = ("least-squares-grid(recall=0, form=centred, response=best)",)
    feedback = Feedback.STANDARD_MONITORING
    plays = "two actions"

    recall: Annotated[int, About("how many of the last outcomes they weigh", at_least=0, at_most=50)] = 1
    form: Annotated[Literal["shifted", "centred"], About("whether the fit allows for the shift")] = "shifted"
    response: Annotated[Literal["linear", "best"], About("how they act on their predictions")] = "linear"

    def experts(self, rounds: int, actions: int = 2, payoff_range: float = 1.0) -> list[Rule]:
        return [self._member(penalty=x, shift=shift) for x, shift in product(*self._axes(rounds))]

    def memory(self, seat: Seat) -> dict[str, Any]:
        stake(self.name, seat)  # so that a refusal bears this rule's name
        penalties, shifts = self._axes(seat.horizon)
        size = len(penalties) * len(shifts)
        return self.team_memory(seat, self._member(), size, ridge_memory(penalties, shifts))

    def _member(self, **parameters: Any) -> Rule:
        return LeastSquares(recall=self.recall, form=self.form, response=self.response, **parameters)

    def _axes(self, rounds: Any) -> tuple[list[float], np.ndarray]:
        rounds, units = whole_number("rounds", rounds, 1), np.eye(self.recall + 1)
        penalties = [max(2**j / rounds, 1e-9) for j in range(int(3 * math.log2(rounds)) + 1)]
        return [*penalties, NEVER_LEARNS], np.vstack([0 * units[0], units, 0 - units])


class FtrlGrid(_Grid):
    """`experts` over `scheduled-leader` strategies. In a run of n rounds, the penalties are the payoff range
    times 2^j t^growth, for j from -4 to log2 n and a growth of 0, 1/2 or 1. The centres are the uniform
    strategy, each action, and the points half way between them."""

    examples = ("ftrl-grid(regulariser=entropic, master=hedge)",)

    regulariser: RegulariserName = "euclidean"

    def experts(self, rounds: int, actions: int = 2, payoff_range: float = 1.0) -> list[Rule]:
        multiples, centres = self._axes(rounds, whole_number("actions", actions, 1))
        return [
            ScheduledLeader(regulariser=self.regulariser, centre=centre, penalty=penalty, growth=growth)
            for penalty, growth, centre in product(payoff_range * multiples, GROWTHS, centres)
        ]

    def memory(self, seat: Seat) -> dict[str, Any]:
        multiples, centres = self._axes(seat.horizon, seat.n)
        fields = leaders_memory(self.regulariser, multiples, GROWTHS, centres)
        size = len(multiples) * len(GROWTHS) * len(centres)
        return self.team_memory(seat, ScheduledLeader(regulariser=self.regulariser), size, fields)

    @staticmethod
    def _axes(rounds: Any, actions: int) -> tuple[np.ndarray, np.ndarray]:
        pure, uniform = np.eye(actions), np.full(actions, 1 / actions)
        multiples = 2.0 ** np.arange(-4, int(math.log2(whole_number("rounds", rounds, 1))) + 1)
        return multiples, np.vstack([uniform, pure, (pure + uniform) / 2])
