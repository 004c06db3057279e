"""`simulate` and `Run`, against plain NumPy."""

import tracemalloc
from functools import reduce

import numpy as np
import pytest
from harness import losses_seen, random_game
from scipy.special import softmax

import gamedyn as gd
from gamedyn.engine import tables
from gamedyn.runs import stage

GAME = random_game(2, 3, 4, low=-3, high=5)
MIXED = ["hedge", "regret-matching", "internal-regret"]


def assert_same(run, other, rows=slice(None), columns=slice(None)):
    def arrays(x):
        return [x.joint, *x.strategies, *x.marginals, x.average_payoffs, x.regret("swap"), x.gap("hannan")]

    for whole, part in zip(arrays(run), arrays(other), strict=True):
        np.testing.assert_array_equal(whole[rows][:, columns], part)


def expected_payoffs(game, strategies, k):
    table = np.moveaxis(game.payoffs[k], k, 0)
    return reduce(np.dot, [own for j, own in enumerate(strategies) if j != k][::-1], table)


@pytest.mark.parametrize(
    "options", [{}, {"play": "expected", "start": "random"}, {"noise": 0.5, "order": "fixed"}]
)
def test_a_replicate_depends_on_its_index_and_on_nothing_else(options, monkeypatch):
    def simulate(width, replicates, **more):
        monkeypatch.setattr(stage, "best_width", lambda *_: width)
        return gd.simulate(GAME, MIXED, 500, replicates, seed=0, **{"checkpoints": [7, 99]} | options | more)

    run = simulate(16, 70, threads=1)
    assert_same(run, simulate(1, 3, threads=3), rows=slice(3))
    assert_same(run, simulate(16 if options else 64, 69, threads=2, checkpoints=[99]), slice(69), slice(1, 3))
    assert len(np.unique(run.joint, axis=0)) > 60


@pytest.mark.parametrize(
    "shape, shuffles", [((17, 40), True), ((2, 130), True), ((2, 5), True), ((2, 3, 4), False)]
)
def test_every_way_of_looking_up_losses_agrees(shape, shuffles, monkeypatch):
    if not shuffles:
        monkeypatch.setattr(tables, "can_shuffle", lambda: False)
    game = random_game(*shape)
    wide, single = (gd.simulate(game, "hedge", 200, count, seed=1, threads=1) for count in (16, 1))
    assert_same(wide, single, rows=slice(1))


def test_a_seed_is_drawn_and_recorded_and_zero_is_a_seed():
    run = gd.simulate(GAME, "hedge", 100)
    assert_same(run, gd.simulate(GAME, "hedge", 100, seed=run.seed))
    assert run.seed != gd.simulate(GAME, "hedge", 1).seed and gd.simulate(GAME, "hedge", 1, seed=0).seed == 0


@pytest.mark.parametrize("rule", [*MIXED, "fictitious-play", "regret-testing(period=10)"])
def test_a_path_does_not_change_with_the_others_payoffs(rule):
    changed = gd.Game([GAME.payoffs[0], *random_game(2, 3, 4, seed=9).payoffs[1:] * 100])
    line_up = [rule, "fixed(strategy=[0.5, 0.2, 0.3])", "fixed(strategy=[0.7, 0.1, 0.1, 0.1])"]
    one, other = (gd.simulate(game, line_up, 300, seed=4).history() for game in (GAME, changed))
    np.testing.assert_array_equal(one.actions, other.actions)
    np.testing.assert_array_equal(one.strategies[0], other.strategies[0])


def test_results_match_the_history():
    run = gd.simulate(GAME, MIXED, 300, 3, seed=0, checkpoints=[40], threads=1)
    history = run.history(2, rounds=40)
    counts = np.zeros(GAME.shape)
    np.add.at(counts, tuple(history.actions.T), 1)
    np.testing.assert_array_equal(run.joint[2, 0], counts / 40)
    np.testing.assert_allclose(run.average_payoffs[2, 0], GAME.payoffs[:, *history.actions.T].mean(axis=1))
    for k, n in enumerate(GAME.shape):
        losses, drawn = (
            losses_seen(GAME, history, k) * GAME.payoff_ranges[k],
            np.eye(n)[history.actions[:, k]],
        )
        np.testing.assert_allclose(run.marginals[k][2, 0], drawn.mean(axis=0))
        np.testing.assert_array_equal(run.strategies[k][2, 0], history.strategies[k][-1])
        for power, name in enumerate(["uniform", "linear", "quadratic"]):
            average = np.average(history.strategies[k], axis=0, weights=np.arange(1, 41) ** power)
            np.testing.assert_allclose(run.average_strategies(name)[k][2, 0], average)
        for expected, p in enumerate([drawn, history.strategies[k]]):
            swaps = np.mean(p[:, :, None] * (losses[:, :, None] - losses[:, None, :]), axis=0)
            by_kind = swaps.sum(axis=0).max(), swaps[~np.eye(n, dtype=bool)].max(), swaps.max(axis=1).sum()
            for kind, regret in zip(["external", "internal", "swap"], by_kind, strict=True):
                assert run.regret(kind, expected=expected)[2, 0, k] == pytest.approx(regret, abs=1e-12)
    gaps = [
        gd.gap(GAME, strategies, "nash-marginals") for strategies in zip(*history.strategies, strict=True)
    ]
    epsilon = np.median(gaps)
    assert run.time_in_equilibrium(epsilon)[2, 0] == 0.5


def test_actions_are_drawn_from_the_strategies_independently():
    strategies = [[0.3, 0.7], [0.5, 0.0, 0.5], [0.1, 0.2, 0.3, 0.4]]
    run = gd.simulate(GAME, [f"fixed(strategy={p})" for p in strategies], 20_000, 16, seed=0, threads=1)
    product = np.einsum("i,j,k", *strategies)
    assert (np.abs(run.joint[:, -1].mean(axis=0) - product) <= 4 * np.sqrt(product / 320_000)).all()


@pytest.mark.parametrize("order", ["simultaneous", "alternating", "fixed"])
@pytest.mark.parametrize("game", [GAME, random_game(70, 65)], ids=str)
def test_expected_play_matches_a_plain_loop(game, order):
    players = range(len(game.shape))
    start = [np.arange(1, n + 1) / (n * (n + 1) / 2) for n in game.shape]
    run = gd.simulate(game, "hedge(eta=0.4)", 30, play="expected", order=order, start=start)
    strategies, scores, joint = list(start), [np.log(p) for p in start], 0
    for t in range(30):
        last = strategies if order == "alternating" else list(strategies)
        for k in [] if t == 0 else [(t - 1) % len(players)] if order == "fixed" else players:
            scores[k] = scores[k] + 0.4 * expected_payoffs(game, last, k)
            strategies[k] = softmax(scores[k])
        joint = joint + reduce(np.multiply.outer, strategies) / 30
    np.testing.assert_allclose(run.strategies[-1][0, -1], strategies[-1], atol=1e-12)
    np.testing.assert_allclose(run.joint[0, -1], joint, atol=1e-12)
    np.testing.assert_allclose(
        run.average_payoffs[0, -1], (game.payoffs * joint).reshape(len(players), -1).sum(1)
    )
    for name in ("hannan", "correlated", "nash-marginals"):
        assert run.gap(name)[0, -1] == pytest.approx(gd.gap(game, joint, name), abs=1e-12)


def test_in_random_order_one_player_revises_each_round():
    history = gd.simulate(GAME, "hedge(eta=0.001)", 3001, seed=0, order="random").history()
    revised = np.array([(np.diff(own, axis=0) != 0).any(axis=1) for own in history.strategies])
    assert (revised.sum(axis=0) == 1).all() and (np.diff(history.actions, axis=0).T[~revised] == 0).all()
    np.testing.assert_allclose(revised.mean(axis=1), 1 / 3, atol=0.03)


def test_noise_is_in_the_games_units_and_leaves_the_true_payoffs_alone():
    run = gd.simulate(gd.Game([[7.0, 3.0]]), "hedge(eta=0.001)", 3000, seed=0, noise=2)
    p = run.history().strategies[0]
    seen_difference = np.diff(np.log(p[:, 0] / p[:, 1])) / 0.001
    assert (seen_difference.mean(), seen_difference.std()) == pytest.approx((4, 2 * 2**0.5), rel=0.05)
    assert run.average_payoffs[0, -1, 0] == pytest.approx(run.marginals[0][0, -1] @ [7, 3])


def test_without_the_joint_tables_every_measure_is_the_same():
    kept, dropped = (gd.simulate(GAME, MIXED, 300, 3, 0, checkpoints=4, keep_joint=x) for x in (True, False))
    assert dropped.to_frame(["correlated"]).equals(kept.to_frame(["correlated"]))
    np.testing.assert_array_equal(dropped.distance("hannan").nearest, kept.distance("hannan").nearest)
    assert str(dropped.explain(replicate=1)) == str(kept.explain(replicate=1))
    np.testing.assert_array_equal(dropped.extend(50).regret("swap"), kept.extend(50).regret("swap"))
    with pytest.raises(gd.GamedynError, match="keep_joint=True"):
        _ = dropped.joint


def test_an_extended_run_is_one_that_never_stopped():
    extended = gd.simulate(GAME, MIXED, 123, 20, seed=0, noise=0.1, threads=1).extend(77).extend(300)
    assert_same(
        extended, gd.simulate(GAME, MIXED, 500, 20, seed=0, noise=0.1, checkpoints=extended.times, threads=1)
    )


def test_the_recipe_makes_the_run_again():
    run = gd.simulate(GAME, MIXED, 60, 2, checkpoints=[9], start=[None, "2", "random"], order="alternating")
    assert_same(run, eval(run.recipe, {"gd": gd}))


@pytest.mark.parametrize("checkpoints", [np.geomspace(1, 256, 9), {2**k for k in range(9)}, []])
def test_checkpoints_as_people_make_them(checkpoints):
    times = gd.simulate(GAME, "hedge", 256, checkpoints=checkpoints).times
    assert times.tolist() == ([2**k for k in range(9)] if len(checkpoints) else [256])


def test_memory_does_not_grow_with_the_rounds(monkeypatch):
    monkeypatch.setattr("gamedyn.engine.fusing.LEAST_SECONDS", np.inf)  # compiling takes memory, once

    def peak(rounds):
        tracemalloc.start()
        gd.simulate(GAME, "hedge", rounds, seed=0)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(100)
    assert peak(1_000_000) < peak(1000) + 50_000


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"game": "shapely"}, "Did you mean 'shapley'"),
        ({"rules": "hegde"}, "Did you mean 'hedge'"),
        ({"rules": "hedge(etta=1)"}, "Did you mean 'eta'"),
        ({"rules": "hedge(eta=-1)"}, "eta must be a number above 0, not -1"),
        ({"rules": "hedge(eta=__import__('os'))"}, "Cannot read"),
        ({"rules": ["hedge"] * 3}, "2 players, but 3 rules"),
        ({"rounds": 0}, "rounds must be a whole number at least 1"),
        ({"rounds": 10.5}, "whole number"),
        ({"replicates": 1e9}, "1,000,000,000 replicates .* GB"),
        ({"rounds": 1e9, "replicates": 1e6, "checkpoints": 1e8}, "at 100,000,000 checkpoints .* GB"),
        ({"seed": -1}, "seed must be"),
        ({"checkpoints": [5, 11]}, "at most 10, not 11"),
        ({"checkpoints": [[1], [2, 3]]}, "Give a count, or a list"),
        ({"checkpoints": [2.5]}, "not 2.5"),
        ({"progress": True}, "Give a function"),
        ({"play": "exact"}, "one of sampled, expected"),
        ({"play": "expected", "rules": "regret-testing"}, "drawn actions"),
        ({"start": [[0.5, 0.6, 0], None]}, "sums to 1.1"),
        ({"start": [0.5, 0.5]}, "a probability for each of its 3 actions"),
        ({"start": "random", "rules": "bandit-regret-testing"}, "cannot take a first strategy"),
    ],
)
def test_bad_input_gets_one_clear_error(changes, message):
    with pytest.raises(gd.GamedynError, match=message):
        gd.simulate(**{"game": "shapley", "rules": "hedge", "rounds": 10} | changes)


@pytest.mark.parametrize("game", [random_game(3, 3), GAME], ids=str)
def test_a_run_extends_at_another_width(game, monkeypatch):
    run = gd.simulate(game, "exp3", 100, 16, seed=0, threads=1)
    monkeypatch.setattr(stage, "best_width", lambda *_: 1)
    extended = run.extend(100)
    assert_same(extended, gd.simulate(game, "exp3", 200, 16, seed=0, checkpoints=extended.times))
