"""A game under its dynamics, checked and laid out for the kernels."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np

from gamedyn.equilibria.joints import check_game, checked_marginal
from gamedyn.errors import GamedynError, brief
from gamedyn.flows.dynamics import Dynamics, Equation, parse_dynamics
from gamedyn.flows.kernels import ABSENT, Tables
from gamedyn.games.game import Game

_MUTATING = (Equation.MUTATION, Equation.MUTATOR)


class System:
    """One population for each player, or with `symmetric` one from which all the players are drawn."""

    def __init__(self, game: Game, dynamics: str | Sequence[str], symmetric: bool) -> None:
        check_game(game)
        if symmetric:
            _require_symmetry(game)
        self.game, self.symmetric = game, symmetric
        self.sizes = game.shape[:1] if symmetric else game.shape
        self.spellings = _one_each(dynamics, len(self.sizes))
        self.dynamics = [parse_dynamics(spelling) for spelling in self.spellings]
        self.smooth = all(each.equation != Equation.BEST_RESPONSE for each in self.dynamics)
        self.parts = [slice(end - n, end) for n, end in zip(self.sizes, accumulate(self.sizes), strict=True)]
        self.length = sum(self.sizes)
        self.dimension = self.length - len(self.sizes)
        self.logarithmic = np.repeat([each.equation == Equation.GROWTH for each in self.dynamics], self.sizes)

    @cached_property
    def tables(self) -> Tables:
        payoffs = np.empty((len(self.sizes), math.prod(self.game.shape)))
        numbers = np.zeros((len(self.sizes), 1 + max(len(each.matrix) for each in self.dynamics) ** 2))
        players = []
        for player, (each, part) in enumerate(zip(self.dynamics, self.parts, strict=True)):
            own = np.moveaxis(self.game.payoffs[player], player, -1)
            np.subtract(
                own, baseline(each, own, self.game.players[player]), payoffs[player].reshape(own.shape)
            )
            if each.payoff_weight != 1:
                payoffs[player] *= each.payoff_weight
            numbers[player, : 1 + len(each.matrix) ** 2] = np.append(each.number, each.matrix)
            players.append((part.start, part.stop, each.equation))
        return Tables(payoffs, numbers, np.array(players * (len(self.game.shape) // len(players)), np.int64))

    @property
    def fastest_rate(self) -> float:
        """Roughly the most by which the flow can stretch in unit time, as a logarithm."""
        return (1 + abs(self.tables.payoffs).max()) * (1 + self.tables.numbers[:, 0].max())

    @property
    def rarest_share(self) -> float:
        """Roughly the least share whose digits matter: that at which mutation holds up a dying action."""
        rates = self.tables.numbers[[each.equation in _MUTATING for each in self.dynamics]]
        return max(rates[rates > 0].min(initial=1e-2), 1e-100)

    def scratch(self, kind: type = float) -> np.ndarray:
        return np.empty(5 * self.length + math.prod(self.game.shape) // min(self.sizes), kind)

    def shares(self, given: Any, name: str = "start") -> np.ndarray:
        """A user's strategies as an array of shape (..., length); leading axes list several of them."""
        if self.symmetric or given is None:
            given = [given] * len(self.sizes)
        if not (np.iterable(given) and isinstance(given, Sequence | np.ndarray)) or len(given) != len(
            self.sizes
        ):
            raise GamedynError(
                f"{name} is {brief(given)}. Give a mixed strategy for each of the {len(self.sizes)} players, "
                "or pass symmetric=True for one population."
            )
        try:
            strategies = [
                np.full(size, 1 / size) if own is None else checked_marginal(self.game, player, own)
                for player, (own, size) in enumerate(zip(given, self.sizes, strict=True))
            ]
        except GamedynError as error:
            raise GamedynError(f"{name}: {error}") from None
        try:
            shares = np.empty((*np.broadcast_shapes(*(x.shape[:-1] for x in strategies)), self.length))
        except ValueError:
            raise GamedynError(
                f"{name} has shapes {[x.shape for x in strategies]}. Give each player as many strategies."
            ) from None
        if not shares.size:
            raise GamedynError(f"{name} has no rows. Give at least one strategy.")
        for part, strategy in zip(self.parts, strategies, strict=True):
            shares[..., part] = strategy
        return shares

    def state(self, shares: np.ndarray) -> np.ndarray:
        """What the integrator follows: the shares, or under the replicator equation their logarithms."""
        logs = np.log(shares, out=np.full_like(shares, ABSENT), where=shares > 0)
        return np.where(self.logarithmic, logs, shares)

    def as_shares(self, states: np.ndarray) -> np.ndarray:
        """Turn states into shares, in place."""
        if self.logarithmic.all():
            np.exp(states, out=states)
        else:
            np.maximum(np.exp(states, out=states, where=self.logarithmic), 0, out=states)
        for shares in self.split(states):
            shares *= 1 / np.einsum("...i->...", shares)[..., None]
        return states

    def split(self, table: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each population's part of the last axis."""
        return tuple(table[..., part] for part in self.parts)


def _one_each(dynamics: str | Sequence[str], populations: int) -> tuple[str, ...]:
    listed = tuple(dynamics) if isinstance(dynamics, list | tuple) else (dynamics,)
    if len(listed) not in (1, populations):
        raise GamedynError(f"There are {len(listed)} dynamics. Give one, or one for each of {populations}.")
    return listed * (populations // len(listed))


def baseline(dynamics: Dynamics, payoffs: np.ndarray, player: str) -> float:
    """What to subtract from a player's payoffs so that their differences keep their accuracy."""
    lowest = payoffs.min()
    if dynamics.equation == Equation.BEST_RESPONSE:
        return lowest  # Sums without cancellation have small relative errors, which the test for ties needs.
    if dynamics.equation != Equation.MUTATOR:
        return min(max(0.0, lowest), payoffs.max())
    if len(dynamics.matrix) != payoffs.shape[-1]:
        raise GamedynError(
            f"mutation_matrix has {len(dynamics.matrix)} rows but {player} has {payoffs.shape[-1]} actions. "
            "Give a row for each action, and a list of dynamics if the players differ."
        )
    if lowest < 0:
        raise GamedynError(
            f"With a mutation_matrix, payoffs are birth rates, and {player} has the payoff {lowest:g}. "
            "Add a constant to the payoffs, or use replicator(mutation=...)."
        )
    return 0.0


def _require_symmetry(game: Game) -> None:
    first, players = game.payoffs[0], range(len(game.shape))
    alike = all(np.array_equal(first.swapaxes(0, k), game.payoffs[k]) for k in players[1:])
    if not (alike and all(np.array_equal(first.swapaxes(1, k), first) for k in players[2:])):
        raise GamedynError(
            "One population needs a symmetric game, and this one is not. Leave out symmetric=True, "
            "or build the game as gd.Game([A, A.T])."
        )
