"""The value of a constant-sum game, and an optimal strategy for each player."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from threading import get_ident
from typing import Any

import numpy as np

from gamedyn.equilibria.nash.bimatrix import best_response_polytope, exact_strategy
from gamedyn.equilibria.nash.bounded import ACCURACY, VALUE, decimal_unit, make_first, strategy_at
from gamedyn.equilibria.nash.budget import Budget, OutOfWork
from gamedyn.equilibria.nash.dense_simplex import Simplex, blank_simplex, guarantees, optimise, plain_time
from gamedyn.equilibria.nash.minimax import MAX_GAP_UNREFINED, minimax
from gamedyn.equilibria.nash.payoffs import ROUNDING, check_game, least_whole, unit_range
from gamedyn.equilibria.nash.result import normalised
from gamedyn.equilibria.nash.warming import Warming
from gamedyn.errors import GamedynError
from gamedyn.games.exact import as_fraction
from gamedyn.games.game import Game

MAX_PROFILES_SOLVED_EXACTLY = 400
MAX_PROFILES_IN_ONE_CALL = 100_000
EXACT_WORK = 1e6
LOOSE_ACCURACY = 1e-6


@dataclass(frozen=True, eq=False)
class ZeroSumSolution:
    """The first player's `value`, and an optimal strategy for each player.

    The first strategy earns at least `lower` and the second concedes at most `upper`. Small games also
    have `exact_value` and `exact_strategies`, in fractions.
    """

    value: float
    strategies: tuple[np.ndarray, np.ndarray]
    lower: float
    upper: float
    _fractions: Callable[[], tuple[Any, ...]] | None = field(default=None, repr=False)

    @cached_property
    def _exact(self) -> tuple[Any, ...]:
        return self._fractions() if self._fractions else (None, None)

    @property
    def exact_value(self) -> Fraction | None:
        return self._exact[0]

    @property
    def exact_strategies(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self._exact[1]


def is_constant_sum(game: Game) -> bool:
    """Whether there are two players, and their payoffs have one sum throughout, up to rounding."""
    check_game(game)
    if len(game.shape) != 2:
        return False
    means = game.payoffs[0] / 2 + game.payoffs[1] / 2
    return bool(means.max() <= means.min() + 4 * ROUNDING * abs(game.payoffs).max())


def solve_zero_sum(game: Game) -> ZeroSumSolution:
    """The value and optimal strategies of a zero-sum or constant-sum game, by linear programming."""
    check_game(game)
    found, sum_is_fixed = _by_kernel(game) if len(game.shape) == 2 else (None, False)
    if not (sum_is_fixed or is_constant_sum(game)):
        raise GamedynError(f"{_why_not_constant_sum(game)} Use nash_equilibria for such a game.")
    if found:
        return found
    table = game.payoffs[0]
    if table.size <= MAX_PROFILES_SOLVED_EXACTLY:
        try:
            return _solve_exactly(game.exact_payoffs[0])
        except OutOfWork:
            pass
    strategies = minimax(unit_range(table)[0])
    if strategies is None:
        raise GamedynError("The linear program did not converge. Round the payoffs or remove extreme ones.")
    x, y = strategies
    lower, upper = sorted([float((x @ table).min()), float((table @ y).max())])
    return ZeroSumSolution(lower / 2 + upper / 2, strategies, lower, upper)


def _why_not_constant_sum(game: Game) -> str:
    if len(game.shape) != 2:
        return f"A zero-sum game needs two players, and this one has {len(game.shape)}."
    sums = game.payoffs.sum(axis=0)
    ends = [np.unravel_index(at, sums.shape) for at in (sums.argmin(), sums.argmax())]
    low, high = (f"{sums[i, j]:.15g} at ({game.actions[0][i]}, {game.actions[1][j]})" for i, j in ends)
    return f"The game is not constant-sum: its payoffs add up to {low} but to {high}."


def _solve_exactly(table: np.ndarray) -> ZeroSumSolution:
    optimum = best_response_polytope(least_whole(table), Budget(EXACT_WORK)).with_largest_sum()
    m, n = table.shape
    prices = dict(zip(optimum.nonbasic, optimum.rows[-1], strict=False))
    x = np.array(normalised([prices.get(n + i, 0) for i in range(m)]))
    y = np.array(normalised(optimum.point()))
    value = table[x.argmax()] @ y
    rounded, exact = float(value), partial(tuple, (value, (x, y)))
    return ZeroSumSolution(rounded, (x.astype(float), y.astype(float)), rounded, rounded, exact)


def _by_kernel(game: Game) -> tuple[ZeroSumSolution | None, bool]:
    """The solution if floats settle it, and whether the payoffs' sums are all the same float."""
    m, n = game.shape
    payoffs, small = np.ascontiguousarray(game.payoffs), m * n <= MAX_PROFILES_SOLVED_EXACTLY
    if m * n > MAX_PROFILES_IN_ONE_CALL or (small and game.unrounded):
        return None, False
    time, simplex, *room = _memory(m, n, get_ident())
    lower, upper, sum_is_fixed = _solve(time, payoffs, simplex, *room)
    if not lower <= upper:
        return None, sum_is_fixed
    both = simplex.strategies.copy()
    exact = partial(_exact_at, payoffs, simplex.variables.tolist()) if small else None
    lower, upper = float(lower), float(upper)
    value = lower if lower == upper else lower / 2 + upper / 2
    return ZeroSumSolution(value, (both[:m], both[m:]), lower, upper, exact), sum_is_fixed


@lru_cache(maxsize=16)
def _memory(m: int, n: int, thread: int) -> tuple[float, Simplex, np.ndarray, np.ndarray, np.ndarray]:
    """The time that games of this shape take uncompiled, and a thread's room to solve them in."""
    simplex, time = blank_simplex(m, n), plain_time(m, n)
    if m * n > MAX_PROFILES_SOLVED_EXACTLY:
        m = n = 0
    p, q = np.empty((2, n, m + 1)), np.empty((2, m, n + 1))
    return time + 2 * m * n * min(m, n), simplex, p, q, np.empty(m + n, np.int32)


def _exact_at(payoffs: np.ndarray, variables: list[int]) -> tuple[Fraction, tuple[np.ndarray, np.ndarray]]:
    """The value and strategies at a basis that is proved optimal."""
    table, n = payoffs[0], payoffs.shape[2]
    rows, columns = [v - n for v in variables[:n] if v >= n], [v for v in variables[n:] if v < n]
    x, y = exact_strategy(-table.T, rows, columns), exact_strategy(table, columns, rows)
    value = sum((as_fraction(float(table[rows[0], j])) * y[j] for j in columns), Fraction(0))
    return value, (np.array(x), np.array(y))


@Warming
def _solve(
    payoffs: np.ndarray, simplex: Simplex, p: np.ndarray, q: np.ndarray, nonbasic: np.ndarray
) -> tuple[float, float, bool]:
    """Bounds on the value, which are NaN on failure, and whether the payoffs have one sum.

    Given room for both players' polytopes, it proves the last basis optimal. The bounds must be close.
    """
    table, sums_that_differ = payoffs[0], 0
    for i in range(table.shape[0]):
        for j in range(table.shape[1]):
            sums_that_differ += table[i, j] + payoffs[1, i, j] != table[0, 0] + payoffs[1, 0, 0]
    sum_is_fixed = not sums_that_differ and np.isfinite(table[0, 0] + payoffs[1, 0, 0])
    spread = optimise(table, simplex)
    if len(nonbasic):
        proved, value = _prove(table, simplex, p, q, nonbasic)
        if not proved or np.isfinite(value):
            return value, value, sum_is_fixed
    lower, upper = guarantees(table, simplex)
    if abs(upper - lower) < MAX_GAP_UNREFINED * spread:
        return min(lower, upper), max(lower, upper), sum_is_fixed
    return np.nan, np.nan, sum_is_fixed


def _prove(
    table: np.ndarray, simplex: Simplex, p: np.ndarray, q: np.ndarray, nonbasic: np.ndarray
) -> tuple[bool, float]:
    """Whether both strategies of the last basis are proved feasible, which makes them optimal, and the value
    if it can be rounded correctly, or else NaN."""
    (m, n), x, y = table.shape, simplex.strategies[: len(table)], simplex.strategies[len(table) :]
    for i in range(m):
        for j in range(n):
            p[VALUE, j, i], q[VALUE, i, j] = -table[i, j], table[i, j]
    # Bounds on errors grow with each pivot far faster than errors do.
    accuracy = ACCURACY if min(m, n) <= 10 else LOOSE_ACCURACY
    unit, tight = decimal_unit(q), 0
    for place in range(n + m):  # a variable of one polytope is basic where its partner in the other is not
        nonbasic[(simplex.variables[place] + m) % (m + n)] = place >= n
    if not strategy_at(p, make_first(p), nonbasic, accuracy, x):
        return False, np.nan
    for place in range(n + m):
        nonbasic[simplex.variables[place]] = place < n
        if place < n:
            tight = max(tight, simplex.variables[place] - n)
    denominator = strategy_at(q, make_first(q), nonbasic, accuracy, y)
    numerator = size = 0.0
    for j in range(n):
        term = np.rint(table[tight, j] * unit) * np.rint(y[j] * denominator)
        numerator, size = numerator + term, size + abs(term)
    exact = size + denominator * unit < 2.0**50
    return denominator > 0, numerator / (denominator * unit) if exact else np.nan
