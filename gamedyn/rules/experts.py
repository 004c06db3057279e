"""A rule whose experts are other rules."""

from typing import Annotated, Any

import numpy as np

from gamedyn.engine.lanes import Frame, State, Vector, call, dot
from gamedyn.engine.loop import call_each
from gamedyn.engine.memory import Step
from gamedyn.errors import GamedynError
from gamedyn.parameters import About
from gamedyn.rules.reductions import external_bound
from gamedyn.rules.rule import Feedback, Rule, Seat, advisers
from gamedyn.rules.weighted_average import Hedge


class Weighing(Rule, abstract=True):
    """A rule that plays the mean of its experts' proposals, under the weights of a master rule."""

    family = "Competing with strategies"
    reports = ("weights",)

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        call(me.advisers[0])
        call_each(me.experts)
        for i in range(me.n):
            p[i] = dot(me.weights, me.proposals[:, i])

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        for j in range(len(me.proposals)):
            me.briefing[0, j] = dot(me.proposals[j], loss)


def weighing_memory(master: Rule, seat: Seat, experts: list[Step], proposals: State) -> dict[str, Any]:
    """For steps that write the rows of `proposals`. The master is adviser 0, so theirs count from 1."""
    fields = advisers([master], seat, proposals.shape[0])
    return fields | {"experts": experts, "proposals": proposals, "weights": fields["advice"][0]}


class Experts(Weighing):
    """Run several rules on the same play, let a master rule weigh them by the expected losses of their
    strategies, and play the weighted mean.

    A grid of one rule's parameters makes it compete with that whole family. With `fixed-share` as its master,
    it follows whichever rule is best at the time.
    """

    guarantee = "Regret against the best of G rules at most the master's external regret over G actions"
    source = "Section 1.2; Han, Rakhlin and Sridharan (2013), Competing with strategies"
    examples = (
        "experts(rules=[hedge(eta=0.01), hedge(eta=1), regret-matching])",
        "experts(rules=[fixed, internal-regret], master=fixed-share(switches=2))",
    )
    takes_start = True

    rules: Annotated[tuple[Rule, ...], About("the experts")]
    master: Annotated[Rule, About("the external-regret rule that weighs them")] = Hedge()

    @property
    def feedback(self) -> Feedback:
        return max(rule.feedback for rule in self.rules)

    @property
    def needs_actions(self) -> bool:
        return any(rule.needs_drawn_actions for rule in self.rules)

    @property
    def needs_horizon(self) -> bool:
        return any(rule.needs_horizon for rule in (self.master, *self.rules))

    def check(self) -> None:
        if not self.rules:
            raise GamedynError(
                "experts: rules is empty. List at least one, as in rules=[hedge, regret-matching]."
            )
        for rule in self.rules:
            if rule.needs_actions or rule.feedback <= Feedback.BANDIT:
                raise GamedynError(
                    f"{rule.name} learns from actions that it draws itself, and an expert draws none. "
                    "Give experts rules with full information."
                )

    def memory(self, seat: Seat) -> dict[str, Any]:
        proposals = State(len(self.rules), seat.n)
        experts = [rule.seated(seat.for_adviser(j + 1, proposals[j])) for j, rule in enumerate(self.rules)]
        return weighing_memory(self.master, seat, experts, proposals)

    def regret_bound(self, n: int, rounds: np.ndarray, unit: float) -> tuple[str, np.ndarray] | None:
        master = external_bound(self.master, len(self.rules), rounds, unit)
        found = [bound for rule in self.rules if (bound := external_bound(rule, n, rounds, unit)) is not None]
        return ("external", master + np.min(found, axis=0)) if found and master is not None else None
