import itertools
import json
import subprocess
import sys
from fractions import Fraction
from functools import reduce

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

from gamedyn import Distance, Game, GamedynError, distance, gap, load_game, nash_equilibria
from gamedyn.equilibria import absolute, branching, incentives, nash_sets, projections
from gamedyn.equilibria.joints import SETS, marginals_of
from gamedyn.equilibria.nash import NashEquilibria

NORMS = {"l1": 1, "l2": 2, "linf": np.inf}
NESTED = ["hannan", "correlated", "nash-hull", "nash"]
exact = np.frompyfunc(Fraction, 1, 1)


def tied_game(shape, seed=0):
    return Game(np.random.default_rng(seed).integers(0, 3, (len(shape), *shape)))


def play(game, count, spread=0.6):
    joints = np.random.default_rng(1).dirichlet(np.full(np.prod(game.shape), spread), count)
    return joints.reshape(count, *game.shape)


def outer(strategies):
    return reduce(np.multiply.outer, strategies)


def inequalities(game, name):
    rows = []
    for k, size in enumerate(game.shape):
        for played, instead in itertools.product([None] if name == "hannan" else range(size), range(size)):
            u = game.payoffs[k]
            rows.append(
                [
                    u[(*s[:k], instead, *s[k + 1 :])] - u[s] if played in (None, s[k]) else 0
                    for s in np.ndindex(game.shape)
                ]
            )
    return np.array(rows)


def by_linprog(image, rows, point, norm):
    slack = np.eye(len(point)) if norm == "l1" else np.ones((len(point), 1))
    return linprog(
        np.r_[np.zeros(image.shape[1]), np.ones(slack.shape[1])],
        np.block([[image, -slack], [-image, -slack], [rows, np.zeros((len(rows), slack.shape[1]))]]),
        np.r_[point, -point, np.zeros(len(rows))],
        [np.r_[np.ones(image.shape[1]), np.zeros(slack.shape[1])]],
        [1],
    ).fun


def by_slsqp(image, rows, point, norm):
    constraints = [
        {"type": "eq", "fun": lambda x: x.sum() - 1},
        {"type": "ineq", "fun": lambda x: 1e-10 - rows @ x},
    ]
    start = np.full(image.shape[1], 1 / image.shape[1])
    squares = lambda x: ((image @ x - point) ** 2).sum()  # noqa: E731
    return (
        minimize(squares, start, bounds=[(0, 1)] * len(start), constraints=constraints, tol=1e-13).fun ** 0.5
    )


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("name", ["hannan", "correlated", "nash-hull"])
@pytest.mark.parametrize("shape", [(3, 3), (4, 3), (2, 3, 4)])
def test_convex_sets_match_a_plain_formulation(shape, name, norm):
    game = Game(np.random.default_rng(2).normal(size=(3, *shape))) if len(shape) == 3 else tied_game(shape)
    joints = play(game, 4)
    if name == "nash-hull":
        image = np.array([outer(profile).ravel() for profile in nash_equilibria(game).extreme]).T
        rows = np.zeros((1, image.shape[1]))
    else:
        image, rows = np.eye(joints[0].size), inequalities(game, name)
    solve = by_slsqp if norm == "l2" else by_linprog
    expected = [solve(image, rows, joint.ravel(), norm) for joint in joints]
    assert distance(game, joints, name, norm).value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("shape", [(2, 2), (3, 3), (3, 4), (3, 1), (3,), (2, 2, 2), (2, 3, 2)])
def test_sets_are_nested_and_nearest_points_are_members_at_that_distance(shape, norm):
    for seed in range(3):
        game = tied_game(shape, seed)
        joints = np.concatenate([play(game, 3), play(game, 2, spread=0.02)])
        found = {name: distance(game, joints, name, norm) for name in SETS}
        for outer_set, inner_set in itertools.pairwise(NESTED):
            assert (found[outer_set].lower <= found[inner_set].upper + 1e-9).all()
        for name in NESTED:
            nearest = found[name].nearest
            moved = np.linalg.norm((nearest - joints).reshape(5, -1), NORMS[norm], axis=1)
            assert moved == pytest.approx(found[name].upper, abs=1e-9)
            assert gap(game, nearest, "hannan" if name == "hannan" else "correlated").max() < 1e-8
        for nearest in found["nash"].nearest:
            assert nearest == pytest.approx(outer(marginals_of(nearest, len(shape))), abs=1e-9)
        pairs = zip(found["nash-marginals"].nearest, marginals_of(joints, len(shape)), strict=True)
        moved = sum(np.linalg.norm(near - own, NORMS[norm], axis=1) for near, own in pairs)
        assert moved == pytest.approx(found["nash-marginals"].upper, abs=1e-9)
        assert gap(game, found["nash-marginals"].nearest, "nash-marginals").max() < 1e-8


@pytest.mark.parametrize("name", SETS)
def test_distances_follow_permutation_and_ignore_units(name):
    game = tied_game((3, 4), seed=3)
    joints = play(game, 5)
    expected = pytest.approx(distance(game, joints, name).value, abs=1e-6)
    row, column = game.exact_payoffs
    for changed in [(row / 10**9, column * 10**9), (row / 10**9 + 10**9, column / 7 - 10**9)]:
        assert distance(Game(changed), joints, name).value == expected
    assert distance(Game(game.payoffs * 1e-9), joints, name).value == expected
    assert (
        distance(Game([column.T[::-1], row.T[::-1]]), joints.transpose(0, 2, 1)[:, ::-1], name).value
        == expected
    )


def test_l2_projections_survive_exact_ties():
    random = np.random.default_rng(0)
    for _ in range(40):
        game = Game(random.integers(0, 2, (2, 4, 4)))
        joints = random.multinomial(7, np.ones(16) / 16, 200).reshape(-1, 4, 4) / 7
        assert distance(game, joints, "nash-hull", "l2").closed.all()


def test_payoffs_of_very_different_sizes_in_one_row():
    game = Game([[[1e9, 0, 0], [0, 1, 0]], [[0, 1, 1], [0, 1, 1]]])
    assert distance(game, [[0, 0.25, 0], [0, 0, 0.75]], "correlated").value == pytest.approx(0.5)


@pytest.mark.parametrize("norm", NORMS)
def test_branch_and_bound_agrees_with_a_fine_grid(norm):
    game = Game(np.zeros((2, 2, 2)))
    joints = play(game, 6)
    line = np.linspace([0, 1], [1, 0], 401)
    grid = np.einsum("ai,bj->abij", line, line).reshape(-1, 4)
    best = np.array([np.linalg.norm(grid - joint.ravel(), NORMS[norm], axis=1).min() for joint in joints])
    found = distance(game, joints, "nash", norm)
    assert (found.lower <= best + 1e-12).all()
    assert found.value == pytest.approx(best, abs=5e-3)
    assert (found.upper <= best + 1e-6).all()


def test_no_best_fit_to_a_fixed_column_strategy_beats_the_lower_bound():
    game = Game(np.zeros((2, 3, 4)))
    joints = np.concatenate([play(game, 3), play(game, 3, spread=50)])
    found = distance(game, joints, "nash")
    for joint, lower, nearest in zip(joints, found.lower, found.nearest, strict=True):
        for column in [nearest.sum(axis=0), joint.sum(axis=0), *joint / joint.sum(axis=1, keepdims=True)]:
            image = np.kron(np.eye(3), column[:, None])
            assert lower <= by_linprog(image, np.zeros((1, 3)), joint.ravel(), "l1") + 1e-9
    assert found.closed.all()


def test_a_whole_face_of_nearest_points_closes_whatever_else_is_in_the_batch():
    game = Game(np.zeros((2, 4, 4)))
    joints = np.random.default_rng(0).dirichlet(np.ones(16), 107)[[106, 103, 0]].reshape(3, 4, 4)
    found, alone = distance(game, joints, "nash"), distance(game, joints[1], "nash")
    assert (alone.lower, alone.value) == pytest.approx((found.lower[1], found.value[1]), abs=1e-12)
    assert found.nearest[0] == pytest.approx(outer(marginals_of(found.nearest[0], 2)))


def test_an_open_bracket_is_the_same_alone_and_in_a_batch(monkeypatch):
    monkeypatch.setattr(nash_sets, "SEARCHES_AT_ONCE", 7)
    game = Game(np.zeros((2, 3, 3)))
    joints = play(game, 20)
    found = distance(game, joints, "nash", effort=0.002)
    assert not found.closed.all()
    for joint, lower, upper in zip(joints, found.lower, found.upper, strict=True):
        alone = distance(game, joint, "nash", effort=0.002)
        assert (alone.lower, alone.upper) == pytest.approx((lower, upper), abs=1e-12)


def test_a_cell_that_has_become_a_sliver_is_not_split_into_itself():
    game = Game([[[0, 0, 0, 0], [0, 0, 0, 0], [0, 0, 0, 2]], np.zeros((3, 4))])
    counts = [[209098, 48710, 157367, 26915], [63693, 12489, 42863, 135697], [96771, 120173, 3984, 82240]]
    assert distance(game, np.array(counts) / 10**6, "nash", effort=0.02).closed


def test_a_cell_whose_mixture_uses_no_long_edge_is_split_along_a_short_one():
    joints = np.random.default_rng(2).dirichlet(np.full(16, 0.2), 300)[[113, 280]].reshape(2, 4, 4)
    assert distance(Game(np.zeros((2, 4, 4))), joints, "nash").closed.all()


def test_merging_actions_proves_no_more_than_is_true(monkeypatch):
    game = Game(np.zeros((2, 3, 3)))
    joints = play(game, 12)
    truth = distance(game, joints, "nash").value
    monkeypatch.setattr(branching, "CELLS_BEFORE_MERGING", 20)
    assert distance(game, joints, "nash").value == pytest.approx(truth, abs=1e-6)


def test_distance_is_to_the_whole_of_a_square_component():
    # Row is indifferent, and the first two columns are best while x1 and x2 are 1/3 at most.
    game = Game([np.zeros((3, 4)), [[0, 0, 2, -1], [0, 0, -1, 2], [0, 0, -1, -1]]])
    assert any(
        len(part.vertices[0]) == 4 and len(part.vertices[1]) == 2 for part in nash_equilibria(game).components
    )
    for part in nash_equilibria(game).components:
        member = outer([np.random.default_rng(0).dirichlet(np.ones(len(own))) @ own for own in part.vertices])
        assert distance(game, member, "nash").value < 1e-9
        joint = 0.9 * member + 0.1 * play(game, 1)[0]
        assert distance(game, joint, "nash").value <= np.abs(joint - member).sum()


def test_a_work_cap_leaves_a_true_bracket():
    game = Game(np.zeros((2, 3, 3)))
    joints = play(game, 4)
    truth = distance(game, joints, "nash").value
    capped = distance(game, joints, "nash", effort=1e-5)
    assert (capped.lower <= truth).all()
    assert (truth <= capped.upper + 1e-6).all()
    with pytest.raises(GamedynError, match=r"between .* open brackets.* Use \.lower and \.upper"):
        _ = capped.value


@pytest.mark.parametrize("name", ["nash", "nash-marginals", "nash-hull"])
@pytest.mark.parametrize("norm", NORMS)
def test_an_incomplete_list_of_equilibria_leaves_a_true_bracket(monkeypatch, name, norm):
    game = Game([np.diag([1, 2, 3]), np.diag([3, 2, 1])])
    equilibria = nash_equilibria(game)
    members = np.array([outer(profile) for profile in equilibria.extreme])
    joints = np.concatenate([play(game, 30), 0.99 * members + 0.01 * play(game, 7), members])
    truth = distance(game, joints, name, norm).value
    monkeypatch.setattr(
        nash_sets, "nash_equilibria", lambda *_: NashEquilibria(equilibria.components[:1], False, "")
    )
    found = distance(game, joints, name, norm)
    assert (found.lower <= truth + 1e-9).all()
    assert (truth <= found.upper + 1e-9).all()
    assert found.lower[:30].mean() > 0.1 * truth[:30].mean()
    assert found.upper[30:].max() < 0.05
    assert found.upper[37:].max() < 1e-9


def test_a_point_on_a_curve_of_equilibria_is_at_distance_zero():
    # Only the third player cares, and it is indifferent where x * y = 1/4.
    payoffs = np.zeros((3, 2, 2, 2))
    payoffs[2, 0, 0, 0], payoffs[2, :, :, 1] = 4, 1
    rounded = outer([[0.7, 0.3], [0.35714286, 0.64285714], [0.4, 0.6]])
    assert distance(Game(payoffs), rounded, "nash").value < 1e-7


def test_examples_from_the_book():
    chicken = load_game("chicken")
    assert distance(chicken, [[1 / 3, 1 / 3], [1 / 3, 0]], "correlated").value == 0
    assert distance(chicken, [[1 / 3, 1 / 3], [1 / 3, 0]], "nash-hull").value > 0.1
    losses = np.array([[0, 0, -1], [0, 0, 1], [1, -1, 0]])
    forges, joint = Game.from_losses([losses, -losses]), np.array([[1, 1, 0], [1, 0, 0], [0, 0, 0]]) / 3
    assert distance(forges, joint, "correlated").value == 0
    assert distance(forges, joint, "nash").value > 0.1
    rps = load_game("rock-paper-scissors")
    assert distance(rps, np.eye(3) / 3, "hannan").value == 0
    assert distance(rps, np.eye(3) / 3, "nash-marginals").value == pytest.approx(0)
    for name in NESTED[1:]:
        assert distance(rps, np.eye(3) / 3, name).value == pytest.approx(4 / 3)
    off_diagonal = (1 - np.eye(3)) / 6
    assert distance(load_game("shapley"), off_diagonal, "nash").value == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    "name", ["shapley", "chicken", "jordan", "matching-pennies", "prisoners-dilemma", "rock-paper-scissors"]
)
def test_brackets_close_on_the_books_games(name):
    game = load_game(name)
    for target, norm in itertools.product(SETS, NORMS):
        assert distance(game, play(game, 20), target, norm).closed.all()


def test_the_corpus_closes_up_to_four_by_four_and_its_equilibria_are_at_distance_zero(corpus):
    expected = json.loads((corpus / "expected.json").read_text())
    cases = [(load_game(corpus / "files" / name), entry) for name, entry in expected.items()]
    hard = json.loads((corpus / "hard-games.json").read_text())
    cases += [(Game(entry["payoffs"]), entry) for entry in hard.values()]
    for game, entry in cases:
        if len(game.shape) == 2 and max(game.shape) <= 4:
            assert all(distance(game, play(game, 3), name).closed.all() for name in SETS)
        if known := entry.get("known_equilibria") or entry.get("extreme_equilibria"):
            joints = [outer([exact(np.array(own, object)).astype(float) for own in each]) for each in known]
            assert max(distance(game, np.array(joints), name).upper.max() for name in SETS) < 1e-6


def test_batches_threads_and_repeats_agree_with_single_points():
    game = tied_game((4, 4))
    joints = play(game, 2400).reshape(60, 40, 4, 4)
    joints[7] = joints[3]
    found = distance(game, joints, "correlated", threads=3)
    assert np.array_equal(found.value, distance(game, joints, "correlated", threads=1).value)
    for index in [(0, 0), (7, 5), (59, 39)]:
        single = distance(game, joints[index], "correlated").value
        assert isinstance(single, float)
        assert found.value[index] == pytest.approx(single, abs=1e-9)
        assert np.abs(found.nearest[index] - joints[index]).sum() == pytest.approx(single, abs=1e-9)
    for name in SETS:
        assert distance(game, joints[:0], name).value.shape == (0, 40)


@pytest.mark.parametrize("norm", ["l1", "linf"])
@pytest.mark.parametrize("name", ["correlated", "nash-hull"])
@pytest.mark.parametrize(("wrong", "sparse"), [(True, False), (True, True), (False, True)])
def test_sparse_matrices_and_highs_after_a_wrong_answer(monkeypatch, wrong, sparse, name, norm):
    game = tied_game((3, 4))
    joints = play(game, 2)
    expected = distance(game, joints, name, norm).value
    if wrong:
        monkeypatch.setattr(
            absolute, "dual_simplex", lambda _, __, knots: np.full((2, *knots.shape[:2]), 0.25)
        )
    if sparse:
        monkeypatch.setattr(projections, "MAX_DENSE", 0)
        monkeypatch.setattr(incentives, "MAX_DENSE", 0)
    assert distance(game, joints, name, norm).value == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["hannan", "correlated"])
def test_a_game_past_the_limit_gets_a_true_bracket(monkeypatch, name):
    game = load_game("shapley")
    joints = np.concatenate([play(game, 20), np.full((1, 3, 3), 1 / 9)])
    truth = distance(game, joints, name).value
    monkeypatch.setattr(incentives, "MAX_ENTRIES", 0)
    found = distance(game, joints, name)
    assert (0.1 * truth <= found.lower + 1e-9).all()
    assert (found.lower <= truth + 1e-9).all()
    assert (truth <= found.upper + 1e-9).all()
    assert found.upper[-1] == 0


def test_l1_distances_import_neither_scipy_solvers_nor_highs():
    script = (
        "import sys, numpy, gamedyn as gd; game = gd.load_game('shapley');"
        "[gd.distance(game, numpy.diag([.6, .3, .1]), name) for name in ('nash', 'correlated', 'hannan')];"
        "print([name for name in ('scipy.optimize', 'scipy.sparse', 'highspy') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_the_nash_sets_share_one_measurement_of_the_correlated_set(monkeypatch):
    game, calls, project = tied_game((3, 3)), [], incentives.Incentives.project
    monkeypatch.setattr(nash_sets, "nash_equilibria", lambda *_: NashEquilibria((), False, ""))
    monkeypatch.setattr(incentives.Incentives, "project", lambda *given: calls.append(1) or project(*given))
    nash, hull, correlated = (distance(game, play(game, 5), name) for name in NESTED[:0:-1])
    assert len(calls) == 1
    assert (np.minimum(nash.lower, hull.lower) >= correlated.lower - 1e-9).all()
    assert distance(game, play(game, 5)[::-1], "correlated").value == pytest.approx(correlated.value[::-1])


def test_a_distance_can_be_built_from_blocks_and_finds_nearest_points_once():
    calls = []
    found = Distance(np.zeros(2), np.array([0, 0.5]), lambda: calls.append(1) or "points")
    assert (found.closed.tolist(), calls) == ([True, False], [])
    assert (found.nearest, found.nearest, calls) == ("points", "points", [1])


def test_bad_arguments():
    game = load_game("chicken")
    with pytest.raises(GamedynError, match="Unknown norm 'l3'"):
        distance(game, np.eye(2) / 2, "nash", "l3")
    with pytest.raises(GamedynError, match="threads must be"):
        distance(game, np.eye(2) / 2, "nash", threads=0)
    with pytest.raises(GamedynError, match="load_game"):
        distance("chicken", np.eye(2) / 2, "nash")


def test_a_large_batch_shares_the_effort_of_brackets_that_do_not_close(monkeypatch):
    game = Game(np.zeros((2, 3, 3)))
    joints = play(game, 20)
    little = distance(game, joints, "nash", effort=1 / 512)
    monkeypatch.setattr(nash_sets, "FULL_EFFORT_FLOATS", joints.size / 512)
    shared = distance(game, joints, "nash")
    assert not shared.closed.all()
    np.testing.assert_allclose(shared.lower, little.lower, atol=1e-12)
