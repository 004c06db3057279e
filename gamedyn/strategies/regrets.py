"""Regret against a class of strategies, measured by playing a run or a log again."""

import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np

from gamedyn.cores import thread_count
from gamedyn.engine.lanes import Frame, State, Vector, dot, entry, play, take
from gamedyn.engine.memory import step
from gamedyn.engine.seats import Seat
from gamedyn.errors import GamedynError, brief
from gamedyn.parameters import Parameter
from gamedyn.rules.rule import Rule
from gamedyn.runs.recorded import RecordedPlay
from gamedyn.runs.run import Run
from gamedyn.runs.setup import Setup
from gamedyn.runs.stage import Stage
from gamedyn.strategies.base import Feed, StrategyClass, Tally, fitted, totals


@dataclass(frozen=True, eq=False)
class StrategyRegret:
    """Arrays by replicate and checkpoint, in the game's units, with a last axis of players unless one was
    chosen. The best strategy is found afresh for each checkpoint."""

    against: StrategyClass
    times: np.ndarray
    per_round: np.ndarray
    total: np.ndarray
    best_payoffs: np.ndarray
    """The best strategy's payoff per round."""

    @property
    def exact(self) -> bool:
        """Whether the whole class was searched. If not, the true regret is at least this one."""
        return self.against.exact

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.per_round, dtype, copy=copy)

    def __repr__(self) -> str:
        last = np.array2string(self.per_round[:, -1].mean(axis=0), precision=4)
        against = textwrap.shorten(str(self.against), 100, placeholder=" ...")
        return f"<regret against {against}: {'exactly' if self.exact else 'at least'} {last} per round>"


def regret(
    play: Run | RecordedPlay, against: Any, player: int | str | None = None, expected: bool = False
) -> StrategyRegret:
    """How much more a player would have earned by following the best strategy of a class.

    The strategies are replayed on the rounds that occurred, and the others do not react to them, so this is
    not policy regret. It may be negative.

    Args:
        play: A run, or recorded play.
        against: A class, its spelling such as "markov(recall=2)", or a list of rules and functions.
        player: One player, by name or counted from 0. By default all, along a last axis.
        expected: Whether to charge the player for its mixed strategies instead of its drawn actions.
    """
    against, expected = StrategyClass.from_spelling(against), Parameter("expected", bool).check(expected)
    stage, lengths = _replay(play, expected)
    players = range(len(stage.seats)) if player is None else [play.game.player_index(player)]
    times = np.union1d(play.times, lengths)

    def build() -> list[Tally]:
        best = [against.tally(Feed(stage, k, stage.losses[k], times)) for k in players]
        return best + [_paid(stage, k, expected) for k in players]

    played = np.minimum(play.times, lengths[:, None])
    sums = totals(stage, times, fitted(stage, build))
    sums = np.take_along_axis(sums, np.searchsorted(times, played)[None], axis=-1)
    best, paid = (np.moveaxis(part, 0, -1) for part in np.split(sums, 2))
    scales = [stage.seats[k].scale for k in players]
    top, unit = np.array([(scale.best.fill, scale.unit.fill) for scale in scales], float).T
    total, rounds = (paid - best) * unit, played[..., None]
    found = total / rounds, total, top - unit * best / rounds
    return StrategyRegret(against, play.times, *(x if player is None else x[..., 0] for x in found))


def _replay(play: Any, expected: bool) -> tuple[Stage, np.ndarray]:
    """A stage that plays the same rounds again, and each replicate's length."""
    if not isinstance(play, Run | RecordedPlay):
        raise GamedynError(f"{brief(play)} is not play. Give the result of gd.simulate or gd.analyze.")
    if not play.game.lists_actions:
        raise GamedynError("This game has too many routes to list as actions. Use run.regret() instead.")
    if isinstance(play, Run):
        return play.stage(), np.full(play.replicates, play.rounds)
    if expected:
        raise GamedynError("A log holds no mixed strategies. Leave out expected=True.")
    actions = np.concatenate([play.history(group).actions for group in range(play.replicates)])
    rules = tuple(_Logged(actions=own, lengths=play.lengths) for own in actions.T)
    setup = Setup(play.game, rules, 0, play.rounds)
    return Stage(setup, range(play.replicates), thread_count(None)), play.lengths


class _Logged(Rule, abstract=True):
    """Play each group's recorded actions, which lie end to end, and then hold its last."""

    actions: np.ndarray
    lengths: np.ndarray

    def memory(self, seat: Seat) -> dict[str, Any]:
        ends = np.cumsum(self.lengths)
        return {
            "script": self.actions.astype(float),
            "before": State(fill=lambda groups: (ends - self.lengths - 1)[groups]),
            "last": State(fill=lambda groups: ends[groups] - 1),
        }

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        play(p, take(me.script, min(me.before + me.t, me.last)))


def _paid(stage: Stage, player: int, expected: bool) -> Tally:
    seat, total = stage.seats[player], State()
    wiring = {
        "strategy": seat.strategy,
        "action": seat.action,
        "losses": stage.losses[player],
        "total": total,
    }
    return Tally([step(_pay, mixed=expected or stage.setup.play == "expected", **wiring)], total)


def _pay(me: Frame) -> None:
    me.total += dot(me.strategy, me.losses) if me.mixed else entry(me.losses, me.action)
