"""Random games of one shape, played across lanes with a different game in each."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gamedyn.engine import tables
from gamedyn.engine.memory import State, Step, step
from gamedyn.engine.seats import Scale
from gamedyn.equilibria.joints import marginals_of
from gamedyn.equilibria.regrets import relative_payoffs
from gamedyn.errors import GamedynError, brief
from gamedyn.games.exact import MAX_DECIMAL_DIGITS
from gamedyn.games.families import FAMILIES, builder, make_game
from gamedyn.games.game import MAX_WHOLE_LOSS, Game
from gamedyn.runs.play import Play
from gamedyn.runs.referee import TableReferee, others_strides, scaled_losses
from gamedyn.runs.summary import Summary
from gamedyn.spelling import Call, canonical, parse

if TYPE_CHECKING:
    from gamedyn.equilibria.distances import Distance

MAX_BLENDS = 16  # past this many rows in a table, loading each lane's own is faster
CONTINUOUS = ("random", "zero-sum", "correlated")
DECIMALS = 9  # the most that the other families' payoffs have


@dataclass(frozen=True)
class Ensemble:
    """The members of a family over a range of seeds, spelt `random(actions=3, seed=1..1000)`."""

    call: Call
    seeds: range

    @classmethod
    def parse(cls, text: Any) -> "Ensemble | None":
        if not (isinstance(text, str) and ".." in text and canonical(text.partition("(")[0]) in FAMILIES):
            return None
        call = parse(text)
        ends = re.fullmatch(r"(\d{1,15})\.\.(\d{1,15})", str(call.arguments.get("seed")))
        if not ends or int(ends[1]) > int(ends[2]):
            raise GamedynError(
                f"{brief(text)} has no range of seeds. Write one in digits, lowest first, as in seed=1..1000."
            )
        return cls(replace(call, name=canonical(call.name)), range(int(ends[1]), int(ends[2]) + 1))

    def game(self, position: int) -> Game:
        return make_game(self._member(self.seeds[position]))

    def names(self, positions: range) -> list[str]:
        before, _, after = str(self._member("SEED")).partition("SEED")
        return [f"{before}{self.seeds[position]}{after}" for position in positions]

    def payoffs(self, positions: range) -> np.ndarray:
        """The tables of these members, (games, K, N1, ..., NK)."""
        build, seeds = builder(self._member(self.seeds[0])), self.seeds[positions.start : positions.stop]
        return np.add(np.asarray(build(seed=seeds)), 0.0, order="C")  # as `Game` does

    def may_be_whole(self, payoffs: np.ndarray) -> np.ndarray:
        """Whether to search each game, slowly, for a step that makes these payoffs' losses whole numbers.

        Draws from a continuous distribution have one only if their binary values do, and six or more have
        one with a chance below 1e-12.
        """
        own = payoffs.reshape(len(payoffs), -1)
        if self.call.name not in CONTINUOUS or own.shape[1] >= 6:
            return np.full(len(own), self.call.name not in CONTINUOUS)
        scaled = np.ldexp(own, 61 - np.frexp(np.abs(own).max(axis=1, keepdims=True))[1])
        whole = scaled.astype(np.int64)
        shortfalls = whole.max(axis=1, keepdims=True) - whole
        coarse = np.gcd.reduce(shortfalls, axis=1) >= shortfalls.max(axis=1) // MAX_WHOLE_LOSS
        return coarse | (whole != scaled).any(axis=1)

    def _member(self, seed: int | str) -> Call:
        return Call(self.call.name, self.call.arguments | {"seed": seed})


class EnsembleReferee(TableReferee):
    """Gives each replicate the game in `payoffs` that `game_of` numbers. No rule can see its table, which is
    no constant. `whole` says for each player in which games to look for whole losses."""

    def __init__(
        self, game: Game, payoffs: np.ndarray, whole: list[np.ndarray], game_of: Callable[[Any], np.ndarray]
    ) -> None:
        super().__init__(game, [False] * len(whole))

        def by_replicate(values: np.ndarray) -> State:
            return State(
                *values.shape[1:], fill=lambda numbers: values.take(game_of(numbers), 0, mode="clip")
            )

        games = cache(lambda i: Game(payoffs[i]))
        scaled = [_losses(payoffs, k, np.flatnonzero(wanted), games) for k, wanted in enumerate(whole)]
        self.tables = [by_replicate(losses) for losses, _ in scaled]  # type: ignore[misc]
        self.scales = [Scale(*map(by_replicate, scale)) for _, scale in scaled]

    def monitoring(self, player: int) -> None:
        return None

    def sampled_losses(self, player: int, actions: State, losses: State, width: int) -> list[Step]:
        table, strides = self.tables[player], others_strides(self.shape, player)
        common = {"actions": actions, "strides": strides, "others": self.others[player], "losses": losses}
        if width == 1:
            return [step(tables.look_up_row, table=table, **common)]
        if table.shape[0] > MAX_BLENDS:
            return [step(tables.look_up_by_loads, table=table.reshape(table.size), **common)]
        return [step(tables.look_up_by_blends, table=table, **common)]


def games_innermost(tables: np.ndarray) -> np.ndarray:
    """The same array, laid out so that NumPy finds the extremes of many small tables quickly."""
    return np.asfortranarray(tables)


def _losses(
    payoffs: np.ndarray, player: int, whole: np.ndarray, games: Callable[[Any], Game]
) -> tuple[np.ndarray, list[np.ndarray]]:
    """What `TableReferee` gives the player in each game: its loss table, and the three parts of its scale."""
    own = np.moveaxis(payoffs[:, player], 1 + player, -1)
    own = games_innermost(own.reshape(len(own), -1, own.shape[-1]))
    best, spread = own.max(axis=(1, 2)), np.ptp(own, axis=(1, 2))
    unit, worst = np.where(spread > 0, spread, 1.0), np.ones(len(own))
    losses = (best[:, None, None] - own) / unit[:, None, None]
    # Short decimals stand for themselves, so their whole losses need no search.
    digits = np.rint(own[whole] * 10**DECIMALS)
    short = (digits / 10**DECIMALS == own[whole]) & (np.abs(digits) < 10**MAX_DECIMAL_DIGITS)
    short = short.all(axis=(1, 2)) & (spread[whole] > 0)
    shortfalls = (digits.max(axis=(1, 2), keepdims=True) - digits)[short].astype(np.int64)
    easy, steps = whole[short], np.gcd.reduce(shortfalls, axis=(1, 2))
    losses[easy] = shortfalls / steps[:, None, None]
    unit[easy], worst[easy] = steps / 10**DECIMALS, shortfalls.max(axis=(1, 2)) / steps
    for i in whole[~short]:
        losses[i], scale = scaled_losses(games(i), player, whole=True)
        unit[i], worst[i] = np.array([scale.unit.fill, scale.worst_loss.fill])
    return np.ascontiguousarray(losses), [best, unit, worst]


class EnsemblePlay(Play):
    """Joint play in which replicate i played `payoffs[i]`. `game` gives only the shape.

    Each point has the matrix products that it would have in a `Run` of its own game, and so the same bits.
    """

    def __init__(self, game: Game, times: np.ndarray, joint: np.ndarray, payoffs: np.ndarray) -> None:
        super().__init__(game, times, joint)
        self._payoffs = payoffs

    def _marginal_gap(self) -> np.ndarray:
        gains, marginals = [], self.marginals
        for k, table in enumerate(self._relative):
            earned = np.ascontiguousarray(np.moveaxis(table, 1 + k, 1))[:, None]
            for other in reversed(marginals[:k] + marginals[k + 1 :]):
                earned = earned.reshape(*earned.shape[:2], -1, other.shape[-1]) @ other[..., None]
            earned = earned.reshape(*earned.shape[:2], -1)
            expected = np.cumsum(earned * marginals[k], axis=-1)[..., -1]
            gains.append(np.maximum.reduce(np.moveaxis(earned, -1, 0).copy()) - expected)
        return np.maximum(np.max(gains, axis=0), 0.0)

    @cached_property
    def _relative(self) -> list[np.ndarray]:
        """`relative_payoffs` of every game, for each player."""
        found, entries = [], tuple(range(1, self._payoffs.ndim - 1))
        for k, own in enumerate(map(games_innermost, np.moveaxis(self._payoffs, 1, 0))):
            relative = own - own.max(axis=1 + k, keepdims=True)
            for i in np.flatnonzero(np.abs(own).max(entries) > -100 * relative.min(entries)):
                relative[i] = relative_payoffs(Game(self._payoffs[i]), k)  # it may use exact numbers
            found.append(np.ascontiguousarray(relative))
        return found

    @cached_property
    def _summary(self) -> Summary:
        shape, joint, points = self.game.shape, self._joint, self._joint.shape[:2]
        by_profile = self._payoffs.reshape(len(joint), 1, len(shape), -1).swapaxes(2, 3)
        payoffs = joint.reshape(*points, 1, math.prod(shape)) @ by_profile
        conditional = [
            np.ascontiguousarray(np.moveaxis(joint, 2 + k, 2)).reshape(*points, n, -1)
            @ np.moveaxis(self._relative[k], 1 + k, -1).reshape(len(joint), 1, -1, n)
            for k, n in enumerate(shape)
        ]
        summary = Summary.empty(shape, *points)
        summary.put(marginals_of(joint, len(shape)), payoffs[:, :, 0], conditional)
        return summary

    def _measure(self, set: str, norm: str) -> "Distance":
        from gamedyn.equilibria.distances import Distance

        changes = (
            np.diff(self._payoffs, axis=0).reshape(self.replicates - 1, self._payoffs[0].size).any(axis=1)
        )
        starts = np.flatnonzero(changes) + 1
        found: Sequence[Distance] = [
            self._one_game(payoffs[0], joint).distance(set, norm)
            for payoffs, joint in zip(
                np.split(self._payoffs, starts), np.split(self._joint, starts), strict=True
            )
        ]
        lower, upper = (np.concatenate([getattr(each, end) for each in found]) for end in ("lower", "upper"))
        return Distance(lower, upper, lambda: [each.nearest for each in found])

    def _one_game(self, payoffs: np.ndarray, joint: np.ndarray) -> Play:
        play = Play(Game(payoffs), self.times, joint)
        play.threads = self.threads
        return play
