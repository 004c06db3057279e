import gc
import json
import weakref
from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import gamedyn as gd
from gamedyn.equilibria.nash.bimatrix import enumerate_equilibria

seeds = st.integers(0, 2**32)


def tied_game(seed, most=4):
    random = np.random.default_rng(seed)
    return random.integers(0, random.integers(2, 5), (2, *random.integers(1, most + 1, 2)))


def listed(profiles):
    return sorted([[Fraction(p) for p in strategy] for strategy in profile] for profile in profiles)


def extreme(payoffs):
    found = gd.nash_equilibria(gd.Game(payoffs))
    assert found.complete
    return listed(found.exact)


def is_equilibrium(payoffs, x, y):
    rows, columns = payoffs[0] @ y, x @ payoffs[1]
    return x @ rows == max(rows) and columns @ y == max(columns)


def gain(game, profile):
    x, y = profile
    rows, columns = game.payoffs[0] @ y, x @ game.payoffs[1]
    return max(rows.max() - x @ rows, columns.max() - columns @ y)


def vertices_by_brute_force(replies):
    """Every strategy that some square set of ties among best replies pins down."""
    m, n = replies.shape
    found = set()
    for size in range(1, min(m, n) + 1):
        for rows, support in product(combinations(range(m), size), combinations(range(n), size)):
            square = sympy.Matrix(replies[np.ix_(rows, support)] + 1)
            if square.det():
                z = np.full(n, Fraction(0))
                z[list(support)] = [Fraction(w.p, w.q) for w in square.solve(sympy.ones(size, 1))]
                if min(z) >= 0 and max((replies + 1) @ z) == 1:
                    found.add(tuple(z / z.sum()))
    return [np.array(z) for z in found]


def test_corpus_files(corpus):
    answers = json.loads((corpus / "expected.json").read_text())
    solved = 0
    for name, answer in answers.items():
        game = gd.load_game(corpus / "files" / name)
        assert gd.pure_equilibria(game) == sorted(map(tuple, answer["pure_equilibria"])), name
        if "extreme_equilibria" in answer:
            found = gd.nash_equilibria(game)
            assert found.complete and listed(found.exact) == listed(answer["extreme_equilibria"]), name
            solved += 1
    assert solved > 70


def test_hard_games(corpus):
    for name, answer in json.loads((corpus / "hard-games.json").read_text()).items():
        assert extreme(answer["payoffs"]) == listed(answer["extreme_equilibria"]), name


@given(seeds)
def test_agrees_with_brute_force(seed):
    payoffs = tied_game(seed)
    pairs = product(vertices_by_brute_force(payoffs[1].T), vertices_by_brute_force(payoffs[0]))
    assert extreme(payoffs) == listed(pair for pair in pairs if is_equilibrium(payoffs, *pair))


@given(seeds)
def test_components_are_the_maximal_nash_subsets(seed):
    payoffs = tied_game(seed, most=5)
    found = gd.nash_equilibria(gd.Game(payoffs))
    xs, ys = ({tuple(profile[k]) for profile in found.exact} for k in range(2))
    edges = {(x, y) for x in xs for y in ys if is_equilibrium(payoffs, np.array(x), np.array(y))}
    subsets = [tuple(frozenset(map(tuple, own)) for own in c.exact) for c in found.components]
    closures = set()
    for size in range(1, min(len(xs), 4) + 1):
        for some in combinations(xs, size):
            if right := frozenset(y for y in ys if all((x, y) in edges for x in some)):
                closures.add((frozenset(x for x in xs if all((x, y) in edges for y in right)), right))
    assert len(subsets) == len(set(subsets))
    assert set(subsets) == closures


@given(seeds)
def test_follows_permutation(seed):
    payoffs, random = tied_game(seed, most=6), np.random.default_rng(seed)
    rows, columns = (random.permutation(n) for n in payoffs.shape[1:])
    expected = [(np.array(y)[columns], np.array(x)[rows]) for x, y in extreme(payoffs)]
    assert extreme(payoffs[::-1, rows][:, :, columns].transpose(0, 2, 1)) == listed(expected)


@given(seeds)
def test_follows_duplication(seed):
    payoffs = tied_game(seed, most=5)
    doubled = np.concatenate([payoffs, payoffs[:, :1]], axis=1)
    expected = [([*x, 0], y) for x, y in extreme(payoffs)]
    expected += [([0, *x[1:], x[0]], y) for x, y in extreme(payoffs) if x[0]]
    assert extreme(doubled) == listed(expected)
    unreduced = enumerate_equilibria(*doubled.astype(object), work=1e7)
    corners = {corner for piece in unreduced.pieces for corner in product(*piece)}
    assert listed(corners) == listed(expected)


@given(seeds, st.sampled_from([Fraction(1, 10**9), Fraction(10**9)]))
def test_follows_rescaling(seed, factor):
    payoffs = tied_game(seed, most=6).astype(object)
    assert extreme([payoffs[0] * factor + 7, payoffs[1] / factor]) == extreme(payoffs)


def test_payoffs_finer_than_floats():
    game = gd.Game([[[10**20 + 1, 10**20], [10**20, 10**20 + 2]], [[1, 0], [0, 1]]])
    assert gd.pure_equilibria(game) == [(0, 0), (1, 1)]
    assert list(gd.nash_equilibria(game).exact[-1][1]) == [Fraction(2, 3), Fraction(1, 3)]


def test_coordination_has_every_support():
    assert len(extreme([np.eye(8)] * 2)) == 255


def test_random_games_have_an_odd_number():
    for payoffs in np.random.default_rng(0).random((4, 2, 11, 11)):
        game = gd.Game(payoffs)
        found = gd.nash_equilibria(game)
        assert found.complete and len(found.extreme) % 2
        assert all(is_equilibrium(game.exact_payoffs, *profile) for profile in found.exact)


def test_more_actions_than_bits_in_a_word():
    share = np.arange(70)
    payoffs = np.array([[share % 2, 1 - share % 2], [-(share**2), -((69 - share) ** 2)]])
    found = extreme(payoffs)
    assert len(found) == 69  # one for each pair of neighbouring columns
    assert all(is_equilibrium(payoffs, np.array(x), np.array(y)) for x, y in found)


@pytest.mark.parametrize(
    ("payoffs", "counts"),
    [
        ([[1, 3, 3]], [2]),
        ([[[5]], [[2]]], [1, 1]),
        ([[[0, 0, 0]], [[1, 2, 2]]], [1, 2]),
        (np.ones((2, 40, 50)), [40, 50]),
    ],
)
def test_trivial_games(payoffs, counts):
    found = gd.nash_equilibria(gd.Game(payoffs))
    (component,) = found.components
    assert found.complete and list(map(len, component.vertices)) == counts


def test_a_large_game_that_dominance_solves():
    quantity = np.arange(200)
    profit = quantity[:, None] * (300 - quantity[:, None] - quantity)
    found = gd.nash_equilibria(gd.Game([profit, profit.T]))
    assert found.complete
    assert {tuple(own.argmax() for own in profile) for profile in found.extreme} >= {(100, 100), (99, 101)}


@pytest.mark.parametrize(("size", "effort"), [(12, 0.001), (40, 0.2), (200, 0.2)])
def test_past_the_cap_it_says_so_and_finds_true_equilibria(size, effort):
    payoffs = np.random.default_rng(3).random((2, size, size))
    payoffs[1] -= payoffs[0] * (size < 100)
    game = gd.Game(payoffs)
    found = gd.nash_equilibria(game, effort)
    assert not found.complete and "too" in found.status
    assert found.extreme and all(gain(game, profile) < 1e-11 for profile in found.extreme)


def test_too_many_corners_are_refused():
    found = gd.nash_equilibria(gd.Game(np.zeros((3, 110, 110, 110))))
    assert found.complete
    with pytest.raises(gd.GamedynError, match="1,331,000 corners"):
        _ = found.extreme


def test_the_result_is_shared_read_only_and_lets_the_game_go():
    game = gd.Game([np.eye(2), 17 * np.eye(2)])
    found, watch = gd.nash_equilibria(game), weakref.ref(game)
    assert gd.nash_equilibria(game) is found
    assert not found.extreme[0][0].flags.writeable
    del game
    gc.collect()
    assert watch() is None


@pytest.mark.parametrize("solve", [gd.nash_equilibria, gd.pure_equilibria, gd.solve_zero_sum])
def test_what_is_not_a_game(solve):
    with pytest.raises(gd.GamedynError, match="not a game"):
        solve([[1, 2], [3, 4]])


def test_the_travellers_dilemma_needs_dominance_by_mixtures():
    found = gd.nash_equilibria(gd.load_game("travellers-dilemma"))
    assert found.complete and [[own.argmax() for own in profile] for profile in found.extreme] == [[0, 0]]
