"""A user's own list of strategies: rules and functions, each replayed on the rounds that were played."""

import math
import numbers
from dataclasses import dataclass, replace
from typing import Annotated, Any

import numpy as np

from gamedyn.engine import sampling
from gamedyn.engine.lanes import Frame, State, Vector, copy, dot
from gamedyn.engine.memory import Step, step
from gamedyn.engine.seats import Feedback, Seat
from gamedyn.engine.streams import keys
from gamedyn.errors import GamedynError, brief
from gamedyn.parameters import About
from gamedyn.rules.rule import Rule
from gamedyn.runs.referee import TableReferee
from gamedyn.strategies.base import Feed, StrategyClass, Tally


class _Function(Rule, abstract=True):
    """Ask a function of the others' past joint actions what to play."""

    name = "a listed function"
    feedback = Feedback.STANDARD_MONITORING
    mode = "python"
    needs_horizon = True

    function: object

    def __str__(self) -> str:
        return getattr(self.function, "__name__", brief(self.function))

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"horizon": seat.horizon, "mixture": lambda choice: self._mixture(choice, seat)}

    def _mixture(self, choice: Any, seat: Seat) -> np.ndarray:
        if isinstance(choice, numbers.Integral | np.bool_ | str):
            return np.arange(seat.n) == seat.index(choice if isinstance(choice, str) else int(choice))
        try:
            p = np.asarray(choice, float)
        except (TypeError, ValueError):
            p = np.zeros(0)
        if p.shape != (seat.n,) or not (p.min() >= 0 and abs(p.sum() - 1) <= 1e-6):
            raise GamedynError(
                f"The strategy {self} returned {brief(choice)}. Return an action's index or name, or "
                f"{seat.n} probabilities that sum to 1."
            )
        return p

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        if me.t == 1:
            me.outcomes = np.zeros(me.horizon, np.int64)
            me.shown = np.broadcast_to(me.outcomes, me.horizon)  # a read-only view
        p[:] = me.mixture(me.function(me.shown[: me.t - 1]))

    @staticmethod
    def learn(me: Frame, loss: Vector) -> None:
        me.outcomes[me.t - 1] = me.others


class Member:
    """The kind of a listed strategy, as a parameter."""

    @staticmethod
    def from_spelling(given: Any) -> Rule:
        is_function = callable(given) and not isinstance(given, type)
        return _Function(function=given) if is_function else Rule.from_spelling(given)


class Listed(StrategyClass):
    """The rules and functions listed. A function is given the others' past joint actions, as an array of
    their numbers, and returns an action or a mixed strategy.

    Each member is charged the expected loss of its mixed strategy. One that learns from its own actions draws
    them for itself, and the others do not react to them. In any order of play, it sees only past rounds.
    """

    members: Annotated[tuple[Member, ...], About("rules, their spellings, or functions")]

    def __post_init__(self) -> None:
        if not self.members:
            raise GamedynError("The list of strategies is empty. List at least one rule or function.")

    def tally(self, feed: Feed) -> Tally:
        rules: tuple[Any, ...] = self.members
        views = {whole: _View.of(feed, whole) for whole in {rule.whole_losses for rule in rules}}
        strategies, sums = State(len(rules), feed.seat.n), State(len(rules))
        turns = [
            _turn(feed, rule, views[rule.whole_losses].seat, j, strategies[j]) for j, rule in enumerate(rules)
        ]
        steps = [each for turn in turns for each in turn]
        steps.append(step(_charge, strategies=strategies, charged=feed.charged, sums=sums))
        steps += [each for view in views.values() for each in view.steps]
        return Tally(steps, sums, lambda values: values.min(axis=-1))

    def log_size(self, rounds: int) -> float:
        return math.log(len(self.members))


@dataclass(frozen=True)
class _View:
    """The player's seat as its alternatives see it. Its `steps` show them a round after they have chosen."""

    seat: Seat
    steps: list[Step]

    @staticmethod
    def of(feed: Feed, whole: bool) -> "_View":
        stage, k, losses = feed.stage, feed.player, State(feed.seat.n)
        if not stage.referee.by_table:
            return _View(replace(feed.seat, losses=losses), [step(_show, source=feed.losses, seen=losses)])
        referee = TableReferee(stage.setup.game, [whole] * len(stage.seats))
        seat = replace(feed.seat, losses=losses, scale=referee.scales[k], monitoring=referee.monitoring(k))
        if not feed.is_sampled:
            return _View(seat, referee.expected_losses(k, stage.strategies, losses))
        return _View(seat, referee.sampled_losses(k, stage.actions, losses, stage.width))


def _show(me: Frame) -> None:
    copy(me.source, me.seen)


def _turn(feed: Feed, rule: Rule, seat: Seat, number: int, strategy: State) -> list[Step]:
    """The steps in which a member learns from the last round, chooses, and draws."""
    if rule.needs_drawn_actions and not feed.is_sampled:
        raise GamedynError(f"{rule} needs drawn actions, and expected play has none. Use sampled play.")
    seat = replace(seat, stream=("listed", feed.player))
    seat = seat.for_adviser(number, strategy, action=State(), loss=State())
    steps = [rule.seated(seat)]
    if rule.feedback == Feedback.BANDIT:
        steps.insert(0, step(sampling.reveal_loss, losses=seat.losses, action=seat.action, loss=seat.loss))
    if rule.needs_drawn_actions:
        key, clock = keys(seat.seed, (*seat.stream, "action")), feed.stage.clock
        steps.append(
            step(sampling.draw_action, key=key, strategy=strategy, action=seat.action, round=clock.round)
        )
    return steps


def _charge(me: Frame) -> None:
    for j in range(len(me.sums)):
        me.sums[j] += dot(me.strategies[j], me.charged)
