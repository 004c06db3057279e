"""What the solvers prove in floats, against the same solvers with every step in whole numbers."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import gamedyn as gd
from gamedyn.equilibria.nash import small_games, value, vertices, warming
from gamedyn.equilibria.nash.bimatrix import best_response_polytope, enumerate_equilibria
from gamedyn.equilibria.nash.budget import Budget, OutOfWork
from gamedyn.equilibria.nash.payoffs import least_whole

KINDS = {
    "floats": lambda random, shape: random.normal(size=shape),
    "bits": lambda random, shape: random.integers(0, 2, shape),
    "digits": lambda random, shape: random.integers(-4, 5, shape),
    "cents": lambda random, shape: random.integers(-9, 9, shape) / 100,
    "thirds": lambda random, shape: random.integers(0, 7, shape) / 3,
    "sums of tenths": lambda random, shape: (random.integers(0, 4, (2, *shape)) / 10).sum(axis=0),
    "nearly tied floats": lambda random, shape: (
        random.integers(0, 3, shape) + random.normal(size=shape) * 10.0 ** -random.integers(3, 18)
    ),
    "nearly tied integers": lambda random, shape: (
        random.integers(0, 3, shape) * 10 ** random.integers(1, 14) + random.integers(0, 2, shape)
    ),
    "far from 0": lambda random, shape: random.random(shape) + 10.0 ** random.integers(3, 16),
    "of many sizes": lambda random, shape: random.normal(size=shape) * 10.0 ** random.integers(-9, 9, shape),
    "extreme": lambda random, shape: random.normal(size=shape) * random.choice([1e-320, 1e-305, 1e306]),
}
ORDINARY = ["floats", "bits", "digits", "cents"]


def tables(kind, count, most, seed=0):
    random = np.random.default_rng(seed)
    return [KINDS[kind](random, (2, *random.integers(1, most + 1, 2))) for _ in range(count)]


@pytest.fixture
def without_floats(monkeypatch):
    """Call a function with nothing certain in floats."""

    def unknown(tableau):
        return np.full((2, len(tableau.rows), len(tableau.rows[0])), np.nan), np.inf

    def call(function, *arguments):
        with monkeypatch.context() as patch:
            patch.setattr(vertices, "_rounded", unknown)
            return function(*arguments)

    return call


def subsets(pieces):
    return sorted([sorted(map(tuple, own)) for own in piece] for piece in pieces)


@pytest.mark.parametrize("kind", KINDS)
def test_equilibria_are_those_of_whole_numbers(kind, without_floats, count=40, most=6):
    settled = 0
    for game in map(gd.Game, tables(kind, count, most)):
        whole = [least_whole(own) for own in game.exact_payoffs]
        expected = subsets(without_floats(enumerate_equilibria, *whole, 1e9).pieces)
        assert subsets(enumerate_equilibria(*whole, 1e9).pieces) == expected
        if found := small_games.small_game_equilibria(game, 1e9):
            settled += 1
            assert subsets(each.exact for each in found.components) == expected
            corners = {corner for piece in expected for corner in product(*piece)}
            assert sorted(tuple(map(tuple, profile)) for profile in found.exact) == sorted(corners)
            pairs = [*zip(found.extreme, found.exact, strict=True)]
            for rounded, exact in pairs + [(each.vertices, each.exact) for each in found.components]:
                for floats, fractions in zip(rounded, exact, strict=True):
                    assert ((floats > 0) == (fractions > 0)).all()
                    assert abs(floats - fractions.astype(float)).max() <= 1e-10 * (kind not in ORDINARY[1:])
    assert settled == count if kind in ORDINARY else settled


@pytest.mark.parametrize(
    "nudge", [1, 10**3, 10**6, 10**8, 10**15, 10**17, 10**400], ids=lambda n: len(str(n))
)
def test_floats_never_decide_a_near_tie(nudge, without_floats):
    def bases(table):
        return sorted(vertices.Vertices(best_response_polytope(table, Budget(np.inf))))

    random = np.random.default_rng(1)
    for table in random.integers(0, 3, (6, 6, 7)).astype(object) * nudge + random.integers(0, 3, (6, 6, 7)):
        assert bases(table) == without_floats(bases, table)


@pytest.mark.parametrize("kind", KINDS)
def test_values_are_those_of_whole_numbers(kind, count=40, most=9):
    settled = 0
    for table, _ in tables(kind, count, most):
        game = gd.Game([table, -table])
        exact, solution = game.exact_payoffs[0], gd.solve_zero_sum(game)
        x, y = solution.exact_strategies
        assert min(x) >= 0 <= min(y) and sum(x) == 1 == sum(y)
        assert min(x @ exact) == solution.exact_value == max(exact @ y)
        assert abs(np.concatenate(solution.strategies) - np.append(x, y).astype(float)).max() <= 1e-10
        rounding = 0 if kind in ORDINARY[1:] else 1e-14 * abs(table).max() + 1e-322
        assert solution.lower - rounding <= float(solution.exact_value) <= solution.upper + rounding
        assert solution.upper - solution.lower <= 100 * rounding
        settled += value._by_kernel(game)[0] is not None
    assert settled == count if kind in ORDINARY else settled


@pytest.mark.parametrize("kind", KINDS)
def test_compiling_changes_no_bit(kind, monkeypatch):
    def answers(allowance):
        for name in "MAX_PLAIN_CALL", "MAX_PLAIN_TOTAL":
            monkeypatch.setattr(warming, name, allowance)
        for kernel in small_games._search, value._solve:
            monkeypatch.setattr(kernel, "_compiled", None)
        for payoffs in tables(kind, 8, 5, seed=1):
            found = small_games.small_game_equilibria(gd.Game(payoffs), 1e9)
            yield found and [np.concatenate(profile).tolist() for profile in found.extreme]
            solution = gd.solve_zero_sum(gd.Game([payoffs[0], -payoffs[0]]))
            yield solution.lower, solution.upper, np.concatenate(solution.strategies).tolist()

    assert list(answers(np.inf)) == list(answers(0))


def test_small_games_do_not_load_numba():
    script = (
        "import sys, numpy as np, gamedyn as gd; payoffs = np.random.default_rng(0).random((2, 8, 8));"
        "print(gd.nash_equilibria(gd.Game(payoffs)).complete, end=' ');"
        "print(gd.solve_zero_sum(gd.Game([payoffs[0], -payoffs[0]])).value > 0, 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [
        "True",
        "True",
        "False",
    ]


def test_results_outlive_later_calls_and_pickling():
    table = np.array([[3, -1], [-2, 1]])
    results = gd.nash_equilibria(gd.Game([table, -table])), gd.solve_zero_sum(gd.Game([table, -table]))
    gd.nash_equilibria(gd.Game([-table, table])), gd.solve_zero_sum(gd.Game([table.T, -table.T]))
    for found, solution in pickle.loads(pickle.dumps(results)), results:
        assert found.extreme[0][0].tolist() == solution.strategies[0].tolist() == [3 / 7, 4 / 7]
        assert found.components[0].exact[0][0, 0] == solution.exact_value * 3 == Fraction(3, 7)
        assert pickle.loads(pickle.dumps(found)).components[0].exact[1][0, 0] == Fraction(2, 7)


def test_threads_share_no_memory():
    def solve(payoffs):
        found = small_games.small_game_equilibria(gd.Game(payoffs), 1e9)
        return np.array(found.extreme).tolist(), gd.solve_zero_sum(gd.Game([payoffs[0], -payoffs[0]])).value

    games = np.random.default_rng(0).random((200, 2, 7, 7))
    expected = list(map(solve, games))
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(solve, games)) == expected


def test_a_walk_cut_short_gives_the_first_bases_and_says_so():
    table = np.random.default_rng(2).integers(0, 1000, (9, 9)).astype(object)
    whole, partial = list(vertices.Vertices(best_response_polytope(table, Budget(np.inf)))), []
    with pytest.raises(OutOfWork):
        partial.extend(vertices.Vertices(best_response_polytope(table, Budget(500))))
    assert 100 < len(partial) < len(whole) == len(set(whole)) and partial == whole[: len(partial)]
