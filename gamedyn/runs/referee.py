"""The referee, the only party that sees every player's payoffs, and the one for a payoff table."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from gamedyn.engine import sampling, tables, tallies
from gamedyn.engine.loop import Clock
from gamedyn.engine.memory import Counter, State, Step, step
from gamedyn.engine.primitives import PICK_RANGE
from gamedyn.engine.seats import Monitoring, Roads, Scale, Signals
from gamedyn.games.game import Game

MAX_PAGES = 8  # past this many shuffles for one loss, loading it is faster


class Referee:
    """Makes the steps through which a game is played. A round has them in this order:

    `draw` and `note_action` for each player, or in expected play `note_strategy`; `next_round`;
    `survey_actions` or `survey_strategies`; and each player's `sampled_losses` or `expected_losses`.
    """

    by_table = False  # whether play is summed up by counting profiles, which also allows leaps
    across_lanes = True

    def __init__(self, game: Game, scales: list[Scale]) -> None:
        self.game, self.shape, self.scales = game, game.shape, scales
        self.others = [State() for _ in game.shape]

    def sampled_losses(self, player: int, actions: State, losses: State, width: int) -> list[Step]:
        """Steps that give the player the loss of each of its actions against those that the others drew."""
        raise NotImplementedError

    def expected_losses(self, player: int, strategies: list[State], losses: State) -> list[Step]:
        """Steps that give the player each action's expected loss against the others' strategies."""
        raise NotImplementedError

    def draw(self, player: int, **wiring: Any) -> Step:
        return step(sampling.draw_action, **wiring)

    def note_action(self, player: int, actions: State) -> list[Step]:
        return []

    def note_strategy(self, player: int, strategy: State) -> list[Step]:
        return []

    def next_round(self, round: Counter) -> list[Step]:
        return []

    def survey_actions(self) -> list[Step]:
        """Work that every player's losses share."""
        return []

    def survey_strategies(self) -> list[Step]:
        return []

    def every_expected_loss(self, strategies: list[State], losses: list[State]) -> list[Step]:
        """All the steps from some strategies to each player's expected losses against them."""
        notes = (each for k, own in enumerate(strategies) for each in self.note_strategy(k, own))
        found = (each for k, own in enumerate(losses) for each in self.expected_losses(k, strategies, own))
        return [*notes, *self.survey_strategies(), *found]

    def monitoring(self, player: int) -> Monitoring | None:
        """What standard monitoring shows the player, if this game allows it."""
        return None

    def signals(self, player: int) -> Signals | None:
        """What partial monitoring shows. With no feedback matrix, the signal is the player's own loss."""
        view, given = self.monitoring(player), self.game.feedback.get(self.game.players[player])
        if view is None:
            return None
        matrix = view.table if given is None else np.moveaxis(np.array(given), player, -1)
        values, positions = np.unique(matrix.ravel(), return_inverse=True)
        return Signals(view.table, positions.reshape(view.table.shape), values, State())

    def roads(self, player: int) -> Roads | None:
        return None

    def edge_losses(self, player: int, losses: State) -> State:
        """Where the steps that write these `losses` also put the losses that a rule on `roads` sees."""
        return losses

    def drawn(self, player: int, action: State) -> tuple[list[Step], State]:
        """Steps that write the drawn action as a pure strategy, and that strategy."""
        marks = State(self.shape[player], scratch=True)
        return [step(tallies.mark_action, action=action, marks=marks)], marks

    def alike(self) -> list[list[int]]:
        """The players, in classes that have the same actions and the same scale."""
        return [[k] for k in range(len(self.shape))]

    def probability(self, player: int, strategies: np.ndarray) -> np.ndarray:
        """The total probability in each of the player's strategies, which should be 1."""
        return strategies @ np.ones(strategies.shape[-1])

    def least(self, player: int, losses: np.ndarray) -> np.ndarray:
        """The loss of the player's best action, from losses laid out as its steps write them."""
        return losses.min(axis=-1)

    @cached_property
    def joint(self) -> State:
        """How much play each profile has had."""
        return State(*self.shape)

    def sampled_tally(self, actions: State, clock: Clock, width: int) -> list[Step]:
        counts = self.joint.reshape(self.joint.size)
        common = {"counts": counts, "actions": actions, "strides": strides_of(self.shape)}
        if width == 1 or counts.size > tallies.MAX_DIGITS or not tables.can_shuffle():
            return [step(tallies.count_profile, span=clock.span, **common)]
        # The digits are back at 0 at every checkpoint, so nothing in them needs keeping.
        digits = {"digits": State(scratch=True), "places": float(tallies.BASE) ** np.arange(PICK_RANGE)}
        return [
            step(tallies.count_profile_in_digits, round=clock.round, until=clock.until, **digits, **common)
        ]

    def expected_tally(self, strategies: list[State], span: Counter) -> list[Step]:
        first = strategies[0]
        steps, second = product_steps(strategies[1:])
        sums = self.joint.reshape(first.size, second.size)
        return [*steps, step(tallies.add_outer_product, sums=sums, first=first, second=second, span=span)]


class TableReferee(Referee):
    by_table = True

    def __init__(self, game: Game, whole_losses: list[bool]) -> None:
        scaled = [scaled_losses(game, k, whole) for k, whole in enumerate(whole_losses)]
        super().__init__(game, [scale for _, scale in scaled])
        self.tables = [table for table, _ in scaled]

    def monitoring(self, player: int) -> Monitoring | None:
        return Monitoring(player, self.shape, self.tables[player], self.others[player])

    def sampled_losses(self, player: int, actions: State, losses: State, width: int) -> list[Step]:
        table, strides = self.tables[player], others_strides(self.shape, player)
        common = {"actions": actions, "strides": strides, "others": self.others[player], "losses": losses}
        if width == 1:
            return [step(tables.look_up_row, table=table, **common)]
        if len(table) > MAX_PAGES * PICK_RANGE or not tables.can_shuffle():
            return [step(tables.look_up_by_loads, table=table.ravel(), **common)]
        padded = np.concatenate([table, np.zeros((-len(table) % PICK_RANGE, table.shape[1]))])
        pages = padded.reshape(-1, PICK_RANGE, table.shape[1]).transpose(0, 2, 1)
        return [step(tables.look_up_by_shuffles, pages=np.ascontiguousarray(pages), **common)]

    def expected_losses(self, player: int, strategies: list[State], losses: State) -> list[Step]:
        """Average the table over each other player's actions in turn."""
        steps: list[Step] = []
        table: np.ndarray | State = self.tables[player]
        others = strategies[:player] + strategies[player + 1 :] or [State(1, fill=1.0)]
        for turn, weights in enumerate(others, 1):
            size = table.size // weights.size
            rest = losses if turn == len(others) else State(size, scratch=True)
            rows = table.reshape(weights.size, size)
            steps.append(step(tables.average_rows, table=rows, weights=weights, losses=rest))
            table = rest
        return steps


def scaled_losses(game: Game, player: int, whole: bool) -> tuple[np.ndarray, Scale]:
    """The player's losses, by the others' joint action and its own, and how they relate to its payoffs."""
    payoffs, unit = game.payoffs[player], game.payoff_ranges[player]
    losses, unit = (whole and game.whole_losses(player)) or ((payoffs.max() - payoffs) / unit, unit)
    table = np.ascontiguousarray(np.moveaxis(losses, player, -1)).reshape(-1, game.shape[player])
    return table, Scale.of(payoffs.max(), unit, losses.max())


def strides_of(shape: Sequence[int]) -> tuple[float, ...]:
    return tuple(float(math.prod(shape[k + 1 :])) for k in range(len(shape)))


def others_strides(shape: tuple[int, ...], player: int) -> tuple[float, ...]:
    """The weights of all players' actions in the number of the others' joint action."""
    strides = strides_of(shape[:player] + shape[player + 1 :])
    return (*strides[:player], 0.0, *strides[player:])


def product_steps(strategies: list[State]) -> tuple[list[Step], State]:
    """Steps that multiply independent strategies into one distribution, and that distribution."""
    steps, second = [], strategies[-1] if strategies else State(1, fill=1.0)
    for first in reversed(strategies[:-1]):  # from the right, which makes the inner loops the long ones
        product = State(first.size, second.size, scratch=True)
        steps.append(step(tables.multiply_strategies, first=first, second=second, product=product))
        second = product.reshape(product.size)
    return steps, second
