import itertools
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq

from gamedyn import Game, GamedynError, distance, polytope
from gamedyn.equilibria import faces, incentives


def barely_dominated(margin):
    """Row's third action is just worse than an even mixture of the others, which play matching pennies."""
    rows = np.array([[2, 0], [0, 2], [1 - margin, 1 - margin]], object)
    return Game([rows, [[0, 1], [1, 0], [0, 0]]])


@pytest.mark.parametrize("digits", [5, 9, 13, 30])
@pytest.mark.parametrize(("norm", "expected"), [("l1", 2), ("l2", 0.75**0.5), ("linf", 0.5)])
def test_an_action_that_loses_less_than_rounding_is_never_played(digits, norm, expected):
    game = barely_dominated(Fraction(1, 10**digits))
    found = distance(game, [[0, 0], [0, 0], [0.5, 0.5]], "correlated", norm)
    assert found.value == pytest.approx(expected)
    assert found.nearest == pytest.approx(np.array([[1, 1], [1, 1], [0, 0]]) / 4)
    assert polytope(game).maximise([[0, 0], [0, 0], [1, 1]]).value == 0


@pytest.mark.parametrize("norm", ["l1", "l2", "linf"])
@pytest.mark.parametrize(("name", "epsilon"), [("hannan", 0), ("correlated", 0), ("correlated", 0.1)])
def test_whole_numbers_agree_with_floats_where_those_are_safe(monkeypatch, name, epsilon, norm):
    random = np.random.default_rng(0)
    for shape in [(3, 3), (2, 4), (2, 2, 2), (3,)]:
        game = Game(random.integers(0, 4, (len(shape), *shape)))
        joints = random.dirichlet(np.ones(np.prod(shape)), 6).reshape(6, *shape)
        expected = polytope(game, name, epsilon).distance(joints, norm).value
        with monkeypatch.context() as patch:
            patch.setattr(incentives.Incentives, "proved", lambda _, rough: (rough * np.nan, rough[:, 0]))
            assert polytope(game, name, epsilon).distance(joints, norm).value == pytest.approx(
                expected, abs=1e-6
            )


def exact_distance(game, joint):
    """The L1 distance to the correlated set, by the textbook simplex method in fractions.

    By duality it is twice the most of joint @ u - t, for u <= 1, u <= t + y @ gains, and u, y, t >= 0.
    """
    profiles, gains = list(np.ndindex(game.shape)), []
    for k, u in enumerate(game.exact_payoffs):
        for i, j in itertools.permutations(range(game.shape[k]), 2):
            gains.append([(u[(*s[:k], j, *s[k + 1 :])] - u[s]) * (s[k] == i) for s in profiles])
    identity, ones = np.eye(joint.size, dtype=object), np.ones((joint.size, 1), object)
    gains = np.array(gains, object).T
    table = np.block(
        [
            [identity, -gains, -ones, 0 * ones],
            [identity, 0 * gains, 0 * ones, ones],
            [-joint.ravel(), 0 * gains[0], 1, 0],
        ]
    )
    table = np.frompyfunc(mpq, 1, 1)(table)
    table[:-1, -1] += [
        mpq(n, 2**200) for n in np.random.default_rng(0).integers(1, 999, len(table) - 1).tolist()
    ]
    while table[-1, c := table[-1, :-1].argmin()] < 0:
        r = min(np.flatnonzero(table[:-1, c] > 0), key=lambda r: table[r, -1] / table[r, c])
        pivot, column = table[r, c], table[:, c].copy()
        row, moved = table[r] / pivot, np.flatnonzero(column)
        table[moved] -= np.outer(column[moved], row)
        table[r], table[:, c], table[r, c] = row, -column / pivot, 1 / pivot
    return 2 * float(table[-1, -1])


@pytest.mark.parametrize("digits", [4, 7, 9, 12, 20])
@pytest.mark.parametrize("shape", [(4, 4), (5, 5), (2, 3, 3)])
def test_brackets_hold_the_exact_distance_with_and_without_whole_numbers(monkeypatch, shape, digits):
    random = np.random.default_rng(digits)
    for _ in range(3):
        base, noise = (random.integers(0, most, (len(shape), *shape)).astype(object) for most in (2, 10))
        game = Game(base + noise * Fraction(1, 10**digits))
        joint = random.multinomial(64, np.full(base[0].size, 1 / base[0].size)).reshape(shape) / 64
        truth = exact_distance(game, joint)
        assert polytope(game).distance(joint).value == pytest.approx(truth, abs=1e-6)
        with monkeypatch.context() as patch:
            patch.setattr(incentives, "MAX_EXACT", 0)
            found = polytope(game).distance(joint)
        assert found.lower - 1e-9 <= truth <= found.upper + 1e-9


@pytest.mark.parametrize("size", [8, 25])
def test_an_action_that_a_mixture_barely_dominates_is_never_played_in_a_large_game(size):
    payoffs = np.random.default_rng(0).integers(0, 50, (2, size, size)).astype(object)
    payoffs[0, 2] = (payoffs[0, 0] + payoffs[0, 1]) * Fraction(1, 2) - Fraction(1, 10**14)
    joint = np.zeros((size, size))
    joint[2] = 1 / size
    assert distance(Game(payoffs), joint, "correlated").upper == pytest.approx(2)


@pytest.mark.parametrize("name", ["hannan", "correlated"])
@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (9, 9), (3, 3, 3)])
def test_ordinary_games_close_in_floats(monkeypatch, shape, name):
    monkeypatch.setattr(incentives, "MAX_EXACT", 0)
    random = np.random.default_rng(0)
    for _ in range(3):
        u = random.random((len(shape), *shape))
        joints = random.dirichlet(np.ones(u[0].size), 4).reshape(4, *shape)
        for payoffs in (u, u.round(1), (2 * u).round(), [u[0], -u[0], *u[2:]], [u[0]] * len(u)):
            assert distance(Game(payoffs), joints, name).closed.all()


def test_the_rank_of_whole_numbers_sees_what_floats_cannot():
    rows = np.array([[10**30, 2 * 10**30, 1], [3 * 10**30, 6 * 10**30, 3], [0, 0, 0]], object)
    assert faces._rank(rows) == 1
    rows[1, 0] += 1
    assert faces._rank(rows) == 2


def test_a_cap_on_work_leaves_a_true_bracket(monkeypatch):
    game, joint = barely_dominated(Fraction(1, 10**30)), [[0, 0], [0, 0], [0.5, 0.5]]
    found = distance(game, joint, "correlated", effort=1e-9)
    assert (found.closed, found.upper) == (False, 2)
    assert found.nearest == pytest.approx(np.array([[1, 1], [1, 1], [0, 0]]) / 4)
    monkeypatch.setattr(incentives, "MAX_EXACT", 0)
    with pytest.raises(GamedynError, match="almost tie"):
        polytope(game).maximise([[0, 0], [0, 0], [1, 1]])


def test_a_huge_penalty_hides_no_ordinary_gain(monkeypatch):
    monkeypatch.setattr(incentives, "MAX_EXACT", 0)
    game = Game([[[0, 0], [1, -(10**15)]], [[1, 0], [1, 0]]])
    assert distance(game, [[1, 0], [0, 0]], "correlated").value == 2


def test_two_random_payoffs_that_come_close_are_no_near_tie():
    payoffs = np.random.default_rng(0).random((4, 3, 3, 3, 3))
    payoffs[0, :, 0, 0, 0], payoffs[0, :, 1, 1, 1] = [0.9, 0.5, 0.123], [0.8, 0.4000004, 0.234]
    joints = np.random.default_rng(1).dirichlet(np.ones(81), 4).reshape(4, 3, 3, 3, 3)
    assert distance(Game(payoffs), joints, "correlated").closed.all()
