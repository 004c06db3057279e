"""A small two-player game's whole enumeration in one call of a kernel, with fractions left until read.

The kernel takes the steps of `bimatrix`, and gives up at the first that floats do not prove.
"""

import math
from functools import cached_property, lru_cache, partial
from threading import get_ident

import numpy as np

from gamedyn.equilibria.nash.bimatrix import exact_strategy, maximal_bicliques
from gamedyn.equilibria.nash.bounded import ACCURACY, VALUE, make_first, strategy_at
from gamedyn.equilibria.nash.budget import Budget
from gamedyn.equilibria.nash.masks import has
from gamedyn.equilibria.nash.result import (
    PROVED,
    Component,
    NashEquilibria,
    Piece,
    Profile,
    Strategy,
    frozen,
    position,
    vertex_order,
)
from gamedyn.equilibria.nash.walking import (
    PAUSED,
    Walk,
    advance,
    begin,
    blank_walk,
    pair_up,
    plain_time_per_basis,
    work_per_basis,
)
from gamedyn.equilibria.nash.warming import Warming
from gamedyn.games.game import Game

MAX_ACTIONS = 24  # of both players together
MAX_EQUILIBRIA = 500
MAX_WORK_OF_PAIRING = 1e5


def small_game_equilibria(game: Game, work: float) -> NashEquilibria | None:
    """All the equilibria, or None if this is not a game that floats settle quickly."""
    if len(game.shape) != 2 or sum(game.shape) > MAX_ACTIONS or game.unrounded:
        return None
    plain_time, most_work, p, q, pairs, profiles = _memory(game.shape, get_ident())
    payoffs = np.ascontiguousarray(game.payoffs)
    if most_work > work or not (count := _search(plain_time, payoffs, p, q, pairs, profiles)):
        return None
    return _Corners(payoffs, frozen(profiles[:count].copy()), pairs[:count].tolist())


@lru_cache(maxsize=16)
def _memory(shape: tuple[int, int], thread: int) -> tuple[float, float, Walk, Walk, np.ndarray, np.ndarray]:
    """The usual time and the most work for games of this shape, and a thread's room to solve them in."""
    m, n = shape
    usual = math.comb(m + n, m) ** 0.58  # the bases of one polytope of a random game
    room = 1 << int(2.5 * usual + 2 * (m + n)).bit_length()
    labels = np.arange(m + n)
    p, q = blank_walk(n, labels, 1, room, room // 4), blank_walk(m, np.roll(labels, -m), 1, room, room // 4)
    pairs, profiles = np.empty((MAX_EQUILIBRIA, 2), np.int32), np.empty((MAX_EQUILIBRIA, m + n))
    most_work = room * (work_per_basis(p) + work_per_basis(q))
    return 150 + 2 * usual * plain_time_per_basis(m, n), most_work, p, q, pairs, profiles


class _Fractions:
    """The exact strategy that a player's key stands for, worked out once."""

    def __init__(self, payoffs: np.ndarray) -> None:
        self._payoffs = payoffs
        self._known: dict[tuple[int, int], Strategy] = {}

    def strategy(self, player: int, key: int) -> Strategy:
        if (player, key) not in self._known:
            _, m, n = self._payoffs.shape
            own, other = (key >> m, key) if player else (key, key >> m)
            replies = self._payoffs[0] if player else self._payoffs[1].T
            support = [i for i in range(n if player else m) if not own >> i & 1]
            tied = [j for j in range(len(replies)) if other >> j & 1]
            self._known[player, key] = exact_strategy(replies, support, tied)
        return self._known[player, key]

    def piece(self, keys: list[list[int]]) -> Piece:
        return tuple([self.strategy(player, key) for key in own] for player, own in enumerate(keys))


class _Corners(NashEquilibria):
    """Equilibria given by their corners: a row of both players' probabilities, and of their keys, each."""

    complete, status = True, PROVED
    _payoffs: np.ndarray
    _keys: list[list[int]]

    def __init__(self, payoffs: np.ndarray, profiles: np.ndarray, keys: list[list[int]]) -> None:
        m = payoffs.shape[1]
        extreme = [(profiles[i, :m], profiles[i, m:]) for i in range(len(keys))]
        vars(self).update(_payoffs=payoffs, _keys=keys, extreme=extreme)

    @cached_property
    def _fractions(self) -> _Fractions:
        return _Fractions(self._payoffs)

    @cached_property
    def exact(self) -> list[Profile | None]:
        strategy = self._fractions.strategy
        return [
            tuple(frozen(np.fromiter(strategy(player, key), object)) for player, key in enumerate(pair))
            for pair in self._keys
        ]

    @cached_property
    def components(self) -> tuple[Component, ...]:
        pairs, components = self._keys, []
        floats = [
            {pair[k]: profile[k] for pair, profile in zip(pairs, self.extreme, strict=True)} for k in (0, 1)
        ]
        for sides in maximal_bicliques(pairs, Budget(math.inf)):
            vertices, keys = [], []
            for own, side in zip(floats, sides, strict=True):
                order = vertex_order(rows := np.array([own[key] for key in side]))
                vertices.append(frozen(rows[order]))
                keys.append([side[i] for i in order])
            components.append(Component(tuple(vertices), partial(self._fractions.piece, keys)))
        return tuple(sorted(components, key=position))


@Warming
def _search(payoffs: np.ndarray, p: Walk, q: Walk, pairs: np.ndarray, profiles: np.ndarray) -> int:
    """Write each equilibrium's keys and probabilities, smallest supports first. Returns how many, or 0."""
    _, m, n = payoffs.shape
    for player in range(2):
        walk = q if player else p
        walk.scales[0] = _first_tableau(payoffs, player, walk.tableaux[0])
        begin(walk)
        if advance(walk, len(walk.keys), False) != PAUSED:
            return 0
    count, _ = pair_up(p, q, m + n, MAX_WORK_OF_PAIRING, pairs)
    for row in range(count):
        for player in range(2):
            walk, out = (q, profiles[row, m:]) if player else (p, profiles[row, :m])
            basis, tableau, nonbasic = pairs[row, player], walk.tableaux[0], walk.variables[0]
            for variable in range(m + n):
                nonbasic[variable] = has(walk.keys, basis, walk.labels[variable])
            if not strategy_at(tableau, _first_tableau(payoffs, player, tableau), nonbasic, ACCURACY, out):
                return 0
            pairs[row, player] = walk.keys[basis, 0]
        _sort_in(profiles, pairs, row)
    return count


def _first_tableau(payoffs: np.ndarray, player: int, tableau: np.ndarray) -> float:
    for i in range(tableau.shape[1]):
        for j in range(tableau.shape[2] - 1):
            tableau[VALUE, i, j] = payoffs[0, i, j] if player else payoffs[1, j, i]
    return make_first(tableau)


def _sort_in(profiles: np.ndarray, keys: np.ndarray, row: int) -> None:
    """Move a row up past those with larger supports, or as large and less weight on the first actions."""
    while row:
        smaller, lead = 0, 0.0
        for action in range(profiles.shape[1]):
            own, other = profiles[row, action], profiles[row - 1, action]
            smaller += int(other > 0) - int(own > 0)
            lead = lead if lead else own - other
        if smaller < 0 or (smaller == 0 and lead <= 0):
            return
        for action in range(profiles.shape[1]):
            profiles[row, action], profiles[row - 1, action] = (
                profiles[row - 1, action],
                profiles[row, action],
            )
        for player in range(2):
            keys[row, player], keys[row - 1, player] = keys[row - 1, player], keys[row, player]
        row -= 1
