"""Regret against each class of strategies, against a search through its members."""

import itertools

import numpy as np
import pytest
from harness import random_game

import gamedyn as gd
from gamedyn.strategies import BetaPrior, FullHistory, LookBack, Markov, Switches, Trees, regret

UNEVEN = gd.Game([[[3, -1], [0, 5]], [[0, 1], [2, 0]]])
THREE = random_game(2, 2, 3, low=-3, high=5)


def payoffs_seen(game, history, player):
    """(rounds, N): what each action would have paid."""
    table = np.moveaxis(game.payoffs[player], player, -1)
    if history.actions is None:
        return history.strategies[1 - player] @ table
    return table[tuple(np.delete(history.actions, player, axis=1).T)]


def assert_searched(run, against, search, player=0):
    """`search(payoffs, others' actions, own actions)` finds the most that a member earns on a prefix."""
    found = regret(run, against, player)
    for r in range(run.replicates):
        history = run.history(r)
        payoffs, actions = payoffs_seen(run.game, history, player), history.actions
        if actions is None:
            actions = np.zeros((run.rounds, 2))
        others = [tuple(row) for row in np.delete(actions, player, axis=1)]
        best = np.array([search(payoffs[:t], others[:t], actions[:t, player]) for t in run.times]) / run.times
        np.testing.assert_allclose(found.best_payoffs[r], best, atol=1e-10)
        np.testing.assert_allclose(found.per_round[r], best - run.average_payoffs[r, :, player], atol=1e-10)
    return found


def contexts(symbols, recall):
    padded = [(0,) * len(symbols[0])] * recall + symbols
    return [tuple(padded[t : t + recall][::-1]) for t in range(len(symbols))]


def best_by_key(payoffs, keys):
    return sum(payoffs[[key == each for key in keys]].sum(axis=0).max() for each in set(keys))


def simulate(game, rule="hedge", rounds=60, replicates=1, **options):
    return gd.simulate(game, rule, rounds, replicates, seed=2, checkpoints=5, threads=1, **options)


@pytest.mark.parametrize("options", [{}, {"order": "alternating"}, {"order": "random"}, {"noise": 1.0}])
def test_markov(options):
    def search(payoffs, others, own):
        return best_by_key(payoffs, contexts(others, 2))

    assert assert_searched(simulate(THREE, **options), "markov(recall=2)", search, player=2).exact


def test_markov_that_watches_everyone_in_a_run_that_leaps():
    def search(payoffs, others, own):
        return best_by_key(payoffs, contexts([(*y, i) for y, i in zip(others, own, strict=True)], 1))

    run = simulate("shapley", "regret-testing(period=25, tolerance=0.1)", 200)
    assert_searched(run, Markov(1, "everyone"), search)


@pytest.mark.parametrize("expected", [False, True])
def test_the_smallest_classes_give_external_regret(expected):
    run = simulate(THREE, replicates=13)
    for against in (Markov(0), Switches(0), Trees(3, leaves=1), ["fixed(action=0)", "fixed(action=1)"]):
        found = np.asarray(regret(run, against, expected=expected))
        np.testing.assert_allclose(found[..., :2], run.regret(expected=expected)[..., :2], atol=1e-12)


@pytest.mark.parametrize(("most", "play"), [(1, "sampled"), (3, "expected"), (10**9, "sampled")])
def test_switches(most, play):
    def search(payoffs, others, own):
        paths = np.array(list(itertools.product(range(3), repeat=len(payoffs))))
        allowed = paths[(np.diff(paths) != 0).sum(axis=1) <= most]
        return payoffs[np.arange(len(payoffs)), allowed].sum(axis=1).max()

    assert_searched(simulate(random_game(3, 4, seed=1), rounds=8, play=play), Switches(most), search)


def trees(depth, outcomes):
    """Each tree as its list of leaves."""
    below = itertools.product(trees(depth - 1, outcomes), repeat=outcomes) if depth else ()
    return [[()], *([((y,), *leaf) for y, tree in enumerate(each) for leaf in tree] for each in below)]


@pytest.mark.parametrize(
    ("outcomes", "depth", "leaves"), [(2, 3, 3), (2, 3, 6), (3, 2, 6), (3, 2, 99), (2, 3, 2), (3, 2, 2)]
)
def test_trees(outcomes, depth, leaves):
    def search(payoffs, others, own):
        seen = contexts(others, depth)
        return max(
            best_by_key(payoffs, [next(leaf for leaf in tree if x[: len(leaf)] == leaf) for x in seen])
            for tree in trees(depth, outcomes)
            if len(tree) <= leaves
        )

    game = gd.Game([np.eye(outcomes) + random_game(outcomes, outcomes).payoffs[0] / 2] * 2)
    assert_searched(simulate(game, "fixed", replicates=2), Trees(depth, leaves), search)


def test_few_leaves_make_any_depth_cheap():
    run = simulate(UNEVEN)
    np.testing.assert_array_equal(regret(run, Trees(60, 4)).total, regret(run, Trees(3, 4)).total)


def test_a_parameter_cannot_be_given_twice():
    with pytest.raises(gd.GamedynError, match="recall twice"):
        Markov(2, recall=3)


def signed(game, payoffs):
    return (payoffs[:, 1] - payoffs[:, 0]) / np.abs(np.diff(game.payoffs[0], axis=0)).max()


def earned(payoffs, decisions):
    return (1 + decisions) / 2 @ payoffs[:, 0] + (1 - decisions) / 2 @ payoffs[:, 1]


@pytest.mark.parametrize(("game", "play"), [(THREE, "sampled"), (UNEVEN, "expected")])
def test_linear_classes(game, play):
    def lagged(payoffs):
        return np.array([np.append(np.zeros(j), signed(game, payoffs))[: len(payoffs)] for j in (1, 2)])

    def corners(payoffs, others, own):
        return earned(payoffs, np.vstack([lagged(payoffs), -lagged(payoffs)])).max()

    def circle(payoffs, others, own):
        slope = lagged(payoffs) @ (payoffs[:, 0] - payoffs[:, 1])
        angle = np.arctan2(slope[1], slope[0]) + np.linspace(0, 2 * np.pi, 50)
        return earned(payoffs, np.c_[np.cos(angle), np.sin(angle)] @ lagged(payoffs) / 2**0.5).max()

    def any_round(payoffs, others, own):
        decisions = np.triu(np.tile(signed(game, payoffs)[:, None], len(payoffs)), 1)
        return earned(payoffs, np.vstack([decisions, -decisions])).max()

    run = simulate(game, play=play)
    assert_searched(run, LookBack(2), corners)
    assert_searched(run, LookBack(2, "euclidean"), circle)
    assert_searched(run, FullHistory(), any_round)


def test_beta_priors_are_a_grid_close_to_a_much_finer_one():
    run = simulate(UNEVEN, ["hedge", "fixed(strategy=[0.6, 0.4])"], 200)
    found, history = regret(run, BetaPrior(4), 0), run.history()
    y, before = history.actions[:, 1], np.arange(200)
    a, b = (x.reshape(-1, 1) for x in np.meshgrid(np.geomspace(1e-8, 1e14, 600), np.geomspace(1e-8, 4, 20)))
    best = earned(payoffs_seen(UNEVEN, history, 0), 1 - 2 * (y.cumsum() - y + a) / (before + a + b)).max()
    assert not found.exact and "at least" in repr(found)
    assert found.best_payoffs[0, -1] * 200 == pytest.approx(best, abs=0.5)


def test_listed_functions():
    def copy_last(outcomes):
        return outcomes[-1] if len(outcomes) else [0.5, 0.25, 0.25]

    def search(payoffs, others, own):
        copied = payoffs[np.arange(1, len(payoffs)), [y for (y,) in others[:-1]]].sum()
        return max(copied + payoffs[0] @ [0.5, 0.25, 0.25], payoffs[:, 2].sum())

    run = simulate(random_game(3, 3), "fixed", replicates=2)
    assert_searched(run, [copy_last, lambda outcomes: run.game.actions[0][2]], search)


@pytest.mark.parametrize("rule", ["hedge", "laplace", "fictitious-play", "ucb", "markov(recall=2)"])
def test_a_listed_rule_earns_what_it_would_against_a_script(rule):
    script, game = "scripted(actions=[0, 1, 1, 2, 0])", random_game(3, 3, seed=4)
    history = simulate(game, [rule, script]).history()
    found = regret(simulate(game, ["fixed", script]), [rule], 0).best_payoffs[0, -1]
    assert found == pytest.approx((history.strategies[0] * payoffs_seen(game, history, 0)).sum(axis=1).mean())


def test_recorded_groups_of_different_lengths():
    run = gd.simulate(UNEVEN, "hedge", 50, 2, seed=0, checkpoints=[10, 23, 30])
    log = gd.analyze(UNEVEN, [run.history(0).actions, run.history(1, 23).actions], checkpoints=[10, 30])
    for against in ("markov", "switches(most=2)", "full-history", "look-back", ["hedge"]):
        recorded, simulated = regret(log, against), regret(run, against)
        np.testing.assert_allclose(recorded.total[0], simulated.total[0, [0, 2, 3]], atol=1e-12)
        np.testing.assert_allclose(recorded.per_round[1], simulated.per_round[1, [0, 1, 1]], atol=1e-12)


@pytest.mark.parametrize(
    ("against", "options", "message"),
    [
        ("markof", {}, "Did you mean 'markov'"),
        ("markov(order=2)", {}, "recall"),
        ("markov(recall=40)", {}, "Lower recall"),
        ("look-back", {}, "two actions"),
        ("beta-prior", {}, "2x2"),
        ("markov", {"player": "Nobody"}, "Unknown player"),
        ([], {}, "empty"),
        (3, {}, "not a class of strategies"),
        ([lambda outcomes: 0.5], {}, "3 probabilities"),
        ([lambda outcomes: 7], {}, "no action 7"),
    ],
)
def test_refusals(against, options, message):
    with pytest.raises(gd.GamedynError, match=message):
        regret(simulate("shapley"), against, **options)


def test_play_that_lacks_what_is_asked_for_is_refused():
    with pytest.raises(gd.GamedynError, match="sampled play"):
        regret(simulate(UNEVEN, play="expected"), "markov")
    with pytest.raises(gd.GamedynError, match="no mixed strategies"):
        regret(gd.analyze(UNEVEN, [[0, 1], [1, 1]]), "markov", expected=True)


@pytest.mark.parametrize(
    ("rule", "against", "script", "rounds", "ratio", "within"),
    [
        ("markov(recall=3)", "markov(recall=3)", [0, 1], 1024, 0.040 * 2 * (8 * np.log(2)) ** 0.5, 0.02),
        ("look-back(tuning=fixed)", "look-back", [0, 1], 16384, 0.17 * 3**0.5, 0.01),
        ("look-back(tuning=fixed)", "look-back", [0, 0, 1], 1024, 0.53 * 3**0.5, 0.01),
        ("look-back(tuning=fixed)", "look-back", [0, 0, 1], 16384, 0.51 * 3**0.5, 0.01),
        ("coin-playout", "full-history", [0, 1], 256, 1.220, 0.1),
        ("coin-playout", "full-history", [0, 0, 1], 4096, 1.245, 0.1),
        ("coin-playout(scale=2)", "full-history", [0, 0, 1], 256, 1.88, 0.1),
        ("coin-playout", "full-history", [0] * 512 + [1] * 512, 1024, 1.237, 0.1),
        ("brownian-playout", "full-history", [0] * 2048 + [1] * 2048, 4096, 1.56, 0.1),
        ("beta-playout", "beta-prior", [0] * 512 + [1] * 512, 1024, 2 * 0.42, 0.1),
        ("brownian-playout", "full-history", [0, 1], 256, 0.79, 0.1),
        ("brownian-playout", "full-history", [0, 1], 16384, 0.76, 0.1),
        ("brownian-playout", "full-history", [0, 0, 1], 16384, 1.53, 0.1),
        ("beta-playout", "beta-prior", [0, 0, 1], 256, 2 * 0.39, 0.1),
        ("beta-playout", "beta-prior", [0, 0, 1], 1024, 2 * 0.40, 0.1),
        ("beta-playout", "beta-prior", [0, 1], 1024, 2 * 0.07, 0.1),
    ],
)
def test_regret_grows_like_the_square_root_of_the_horizon(rule, against, script, rounds, ratio, within):
    """The ratios come from an independent implementation. The payoffs are -1 and 1."""
    run = simulate("matching-pennies", [rule, gd.rules.Scripted(actions=script)], rounds, 16)
    total = regret(run, against, 0, expected=True).total[:, -1] / rounds**0.5
    assert total.mean() == pytest.approx(ratio, abs=within + 2 * total.std() / 4)


def test_a_game_that_changes():
    game = gd.games.ChangingGame([random_game(2, 3), random_game(2, 3, seed=1)], durations=[7, 4])
    run = simulate(game)
    history = run.history()
    outcomes = [(y,) for y in history.actions[:, 1]]
    payoffs = np.array([game.at(t + 1).payoffs[0][:, y] for t, (y,) in enumerate(outcomes)])
    for against, best in [
        ("markov", best_by_key(payoffs, contexts(outcomes, 1))),
        ("switches(most=60)", payoffs.max(axis=1).sum()),
        (["hedge"], (history.strategies[0] * payoffs).sum()),
    ]:
        assert regret(run, against, 0).best_payoffs[0, -1] == pytest.approx(best / 60)


@pytest.mark.parametrize(
    ("rule", "against", "bound"),
    [
        ("markov(recall=3)", "markov(recall=3)", 2 * (8 * np.log(2)) ** 0.5),
        ("look-back(tuning=fixed)", "look-back", 3**0.5),
    ],
)
def test_an_adversary_forces_half_of_the_bound(rule, against, bound):
    for rounds in (1024, 16384):
        run = simulate("matching-pennies", [rule, f"adversary(victim={rule})"], rounds)
        total = regret(run, against, 0, expected=True).total[0, -1]
        assert total / rounds**0.5 / bound == pytest.approx(0.5, abs=0.03)
