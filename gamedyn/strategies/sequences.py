"""A class's least loss in binary prediction, on every sequence of outcomes or on random ones.

A sequence is a replicate, in which one player predicts and the other plays the outcomes.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gamedyn.cores import thread_count
from gamedyn.engine import sampling
from gamedyn.engine.lanes import Frame, Lanes, State, Vector, play
from gamedyn.engine.memory import Step, all_steps, floats_needed, step
from gamedyn.engine.seats import Seat
from gamedyn.engine.streams import keys
from gamedyn.games.game import Game
from gamedyn.rules.opponents import Fixed
from gamedyn.rules.rule import Rule
from gamedyn.runs.setup import Setup
from gamedyn.runs.stage import Stage
from gamedyn.strategies.base import Feed, StrategyClass, Tally, fitted, totals

MAX_BITS = 20  # of the number of sequences to list
MAX_SLOW_BITS = 14  # where they cannot run across lanes
SAMPLED_ROUNDS = 10**7  # in all the sequences of a default sample
SAMPLED_CALLS = 2 * 10**5  # the same, for calls of Python code
MAX_FLOATS = 2**28  # that they hold between them

# Given the stage: the outcome on which predictions are scored, and the steps that write it.
Scoring = Callable[[Stage], tuple[State, list[Step]]]


def _next_bit(me: Frame) -> Lanes:
    rest = math.floor(me.code / 2)
    bit, me.code = me.code - 2 * rest, rest
    return bit


class Counting(Rule, abstract=True):
    """Play the binary digits of the replicate's number, lowest first."""

    def memory(self, seat: Seat) -> dict[str, Any]:
        return {"code": State(fill=lambda replicates: replicates)}

    @staticmethod
    def choose(me: Frame, p: Vector) -> None:
        play(p, _next_bit(me))


def as_played(stage: Stage) -> tuple[State, list[Step]]:
    return stage.actions[1], []


def reversed_outcomes(stage: Stage) -> tuple[State, list[Step]]:
    return stage.losses[0][1], []  # predicting 1 loses 1 - outcome


def fresh_coins(stage: Stage) -> tuple[State, list[Step]]:
    coin, key = State(), keys(stage.setup.seed, ("coins",))
    wiring = {"strategy": State(2, fill=0.5), "action": coin, "round": stage.clock.round}
    return coin, [step(sampling.draw_action, key=key, **wiring)]


def higher_digits(stage: Stage) -> tuple[State, list[Step]]:
    """The digits of the replicate's number above those that `Counting` plays before the last round."""
    digit, code = State(), State(fill=lambda replicates: replicates >> (stage.setup.horizon - 1))
    return digit, [step(_read_digit, digit=digit, code=code)]


def _read_digit(me: Frame) -> None:
    me.digit = _next_bit(me)


def _score(me: Frame) -> None:
    me.charged[0], me.charged[1] = me.outcome, 1 - me.outcome


def _stage(outcomes: Rule, rounds: int, count: int, seed: int) -> Stage:
    game = Game.from_losses([[[0, 1], [1, 0]], [[0, 0], [0, 0]]])
    return Stage(Setup(game, (Fixed(), outcomes), seed, rounds), range(count), thread_count(None))


def _steps(strategies: StrategyClass, rounds: int) -> list[Step]:
    stage = _stage(Counting(), rounds, 1, 0)
    return all_steps(strategies.tally(Feed(stage, 0, State(2), np.array([rounds]))).steps)


def _most_sequences(steps: list[Step]) -> int:
    """How many short sequences take no more than a few seconds."""
    slow = any(each.mode != "lanes" or not each.is_ours for each in steps)
    return min(2 ** (MAX_SLOW_BITS if slow else MAX_BITS), MAX_FLOATS // floats_needed(steps))


def affordable_samples(strategies: StrategyClass, rounds: int) -> int:
    """The same for sequences of any length."""
    steps = _steps(strategies, rounds)
    calls = sum(each.mode == "python" for each in steps)
    return min((SAMPLED_CALLS // calls if calls else SAMPLED_ROUNDS) // rounds, _most_sequences(steps))


def can_list(strategies: StrategyClass, rounds: int, bits: int) -> bool:
    return bits <= MAX_BITS and 2**bits <= _most_sequences(_steps(strategies, rounds))


def least_losses(
    strategies: StrategyClass, rounds: int, count: int, outcomes: Rule, scoring: Scoring, seed: int = 0
) -> np.ndarray:
    """The least absolute loss on each of `count` sequences."""
    stage, times, charged = _stage(outcomes, rounds, count, seed), np.array([rounds]), State(2)

    def build() -> list[Tally]:
        tally = strategies.tally(Feed(stage, 0, charged, times))
        # A member that randomises draws the same numbers on every sequence, which makes it one strategy.
        for each in all_steps(tally.steps):
            if callable(fill := getattr(each.fields.get("key"), "fill", None)):
                each.fields["key"] = State(fill=fill(np.zeros(1, np.int64))[0])
        return [tally]

    tallies, (outcome, steps) = fitted(stage, build), scoring(stage)
    return totals(stage, times, tallies, [*steps, step(_score, outcome=outcome, charged=charged)])[0, :, 0]
