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
    normalised,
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
    pairs, profiles = np.empty((MAX_EQUILIBRIA, 2), np.int32), np.empty((MAX_EQUILIBRIA, m + n + 2))
    most_work = room * (work_per_basis(p) + work_per_basis(q))
    return 150 + 2 * usual * plain_time_per_basis(m, n), most_work, p, q, pairs, profiles


class _Fractions:
    """The exact strategy that a player has at a corner, worked out once for each vertex."""

    def __init__(self, payoffs: np.ndarray, profiles: np.ndarray, keys: list[list[int]]) -> None:
        self._payoffs, self._profiles, self._keys = payoffs, profiles.tolist(), keys
        self._known: dict[tuple[int, int], Strategy] = {}

    def strategy(self, player: int, corner: int) -> Strategy:
        vertex = player, self._keys[corner][player]
        if vertex not in self._known:
            self._known[vertex] = self._worked_out(*vertex, self._profiles[corner])
        return self._known[vertex]

    def _worked_out(self, player: int, key: int, profile: list[float]) -> Strategy:
        _, m, n = self._payoffs.shape
        if (denominator := profile[m + n + player]) < math.inf:
            return normalised(
                [round(p * denominator) for p in (profile[m : m + n] if player else profile[:m])]
            )
        own, other = (key >> m, key) if player else (key, key >> m)
        replies = self._payoffs[0] if player else self._payoffs[1].T
        support = [i for i in range(n if player else m) if not own >> i & 1]
        return exact_strategy(replies, support, [j for j in range(len(replies)) if other >> j & 1])

    def piece(self, corners: list[list[int]]) -> Piece:
        return tuple([self.strategy(player, corner) for corner in own] for player, own in enumerate(corners))


class _Corners(NashEquilibria):
    """Equilibria given by their corners, as `_search` writes them."""

    complete, status = True, PROVED
    _payoffs: np.ndarray
    _profiles: np.ndarray
    _keys: list[list[int]]

    def __init__(self, payoffs: np.ndarray, profiles: np.ndarray, keys: list[list[int]]) -> None:
        m = payoffs.shape[1]
        extreme = [(profiles[i, :m], profiles[i, m:-2]) for i in range(len(keys))]
        vars(self).update(_payoffs=payoffs, _profiles=profiles, _keys=keys, extreme=extreme)

    @cached_property
    def _fractions(self) -> _Fractions:
        return _Fractions(self._payoffs, self._profiles, self._keys)

    @cached_property
    def exact(self) -> list[Profile | None]:
        strategy = self._fractions.strategy
        return [
            (frozen(np.fromiter(strategy(0, i), object)), frozen(np.fromiter(strategy(1, i), object)))
            for i in range(len(self._keys))
        ]

    @cached_property
    def components(self) -> tuple[Component, ...]:
        corner_with = [{pair[player]: i for i, pair in enumerate(self._keys)} for player in (0, 1)]
        components = []
        for sides in maximal_bicliques(self._keys, Budget(math.inf)):
            vertices, corners = [], []
            for player, side in enumerate(sides):
                own = [corner_with[player][key] for key in side]
                order = vertex_order(rows := np.array([self.extreme[i][player] for i in own]))
                vertices.append(frozen(rows[order]))
                corners.append([own[i] for i in order])
            components.append(Component(tuple(vertices), partial(self._fractions.piece, corners)))
        return tuple(sorted(components, key=position))


@Warming
def _search(payoffs: np.ndarray, p: Walk, q: Walk, pairs: np.ndarray, profiles: np.ndarray) -> int:
    """Write each equilibrium's keys, and its probabilities followed by each player's denominator, which
    may be unknown and infinite. The smallest supports come first. Returns how many, or 0."""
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
            walk, out = (q, profiles[row, m:-2]) if player else (p, profiles[row, :m])
            basis, tableau, nonbasic = pairs[row, player], walk.tableaux[0], walk.variables[0]
            for variable in range(m + n):
                nonbasic[variable] = has(walk.keys, basis, walk.labels[variable])
            denominator = strategy_at(
                tableau, _first_tableau(payoffs, player, tableau), nonbasic, ACCURACY, out
            )
            if not denominator:
                return 0
            pairs[row, player], profiles[row, m + n + player] = walk.keys[basis, 0], denominator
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
        for action in range(profiles.shape[1] - 2):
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
