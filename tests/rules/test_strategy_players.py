"""The rules that compete with strategies, against slow transcriptions and their published values."""

import itertools
import math

import numpy as np
import pytest
from harness import assert_matches, losses_seen, random_game
from scipy.special import gammaln
from scipy.stats import binom

import gamedyn as gd
from gamedyn.engine.streams import keys, uniform
from gamedyn.rules.playout import count_heads, stays_within, walk_stays_within

UNEVEN = gd.Game([[[3, -1], [0, 5]], [[0, 1], [2, 0]]])
THREE = random_game(2, 2, 3, low=-3, high=5)


def played(rule, game, rounds, **options):
    """The first player's losses, the others' joint actions, and the history, against uniform opponents."""
    history = gd.simulate(
        game, [rule] + ["fixed"] * (len(game.shape) - 1), rounds, seed=1, **options
    ).history()
    outcomes = np.ravel_multi_index(tuple(history.actions[:, 1:].T), game.shape[1:])
    return losses_seen(game, history, 0), outcomes, history


def signed(game, losses):
    return (
        (losses[:, 0] - losses[:, 1])
        * np.ptp(game.payoffs[0])
        / np.abs(np.diff(game.payoffs[0], axis=0)).max()
    )


def decisions(history):
    return 2 * history.strategies[0][:, 0] - 1


def contexts(symbols, recall):
    """Each round's last symbols, latest first."""
    padded = [0] * recall + list(symbols)
    return [tuple(padded[t : t + recall][::-1]) for t in range(len(symbols))]


def draws():
    """The first player's private draws in `played`."""
    key = keys(1, ("player", 0)).fill(np.array([0]))[0]
    for number in itertools.count(1):
        with np.errstate(over="ignore"):
            drawn = float(uniform(key, number))
        yield drawn


def coins(stream, count):
    """Signs from the first 50 binary digits of each draw."""
    digits = "".join(f"{int(next(stream) * 2**50):050b}" for _ in range(-(-count // 50)))
    return [2 * int(digit) - 1 for digit in digits[:count]]


def softmax(x):
    return np.exp(x - x.max()) / np.exp(x - x.max()).sum()


@pytest.mark.parametrize(("recall", "watches"), [(0, "others"), (2, "others"), (1, "everyone")])
def test_markov(recall, watches):
    game = random_game(3, 2, 2)
    losses, outcomes, history = played(f"markov(recall={recall}, watches={watches})", game, 150)
    seen = contexts(outcomes + 4 * history.actions[:, 0] * (watches == "everyone"), recall)
    for t, p in enumerate(history.strategies[0]):
        alike = [s for s in range(t) if seen[s] == seen[t]]
        eta = 2 * math.sqrt(math.log(3) / (len(alike) + 1))
        np.testing.assert_allclose(p, softmax(-eta * losses[alike].sum(axis=0)), atol=1e-12)


def tree_experts(depth, outcomes, n):
    """Every tree expert, as its prior weight and a map from leaves to actions."""
    found = [(1 / n / (2 if depth else 1), {(): i}) for i in range(n)]
    for children in itertools.product(tree_experts(depth - 1, outcomes, n), repeat=outcomes) if depth else ():
        leaves = {(y, *leaf): i for y, (_, child) in enumerate(children) for leaf, i in child.items()}
        found.append((math.prod(weight for weight, _ in children) / 2, leaves))
    return found


@pytest.mark.parametrize(("depth", "shape", "eta"), [(2, (3, 2), 0.7), (1, (2, 3), None), (2, (2, 2), 50)])
def test_tree_experts_is_exponential_weights_over_every_tree(depth, shape, eta):
    game, rounds = random_game(*shape), 60
    losses, outcomes, history = played(gd.rules.TreeExperts(recall=depth, eta=eta), game, rounds)
    priors, trees = zip(*tree_experts(depth, shape[1], shape[0]), strict=True)
    assert sum(priors) == pytest.approx(1)
    step = eta * np.ptp(game.payoffs[0]) if eta else math.sqrt(-8 * math.log(min(priors)) / rounds)
    scores = np.log(priors)
    for context, loss, p in zip(contexts(outcomes, depth), losses, history.strategies[0], strict=True):
        advice = [next(i for leaf, i in tree.items() if context[: len(leaf)] == leaf) for tree in trees]
        np.testing.assert_allclose(p, np.bincount(advice, softmax(scores)), atol=1e-9)
        scores -= step * loss[advice]


@pytest.mark.parametrize(("rule", "imagined"), [("laplace", 1), ("krichevsky-trofimov", 0.5)])
def test_mixture_forecasts(rule, imagined):
    _, outcomes, history = played(f"{rule}(recall=1)", THREE, 120)
    seen = contexts(outcomes, 1)
    for t, forecast in enumerate(history.forecasts[0]):
        counts = np.bincount(outcomes[[s for s in range(t) if seen[s] == seen[t]]], minlength=6) + imagined
        np.testing.assert_allclose(forecast, counts / counts.sum())
        assert history.actions[t, 0] == (THREE.payoffs[0].reshape(2, 6) @ counts).argmax()


def test_mixtures_meet_theorems_8_3_and_8_4():
    def log_loss(rule):
        run = gd.simulate("matching-pennies", [f"{rule}(recall=0)", "fixed(action=1)"], 200, seed=0)
        return -np.log(run.history().forecasts[0][:, 1]).sum()

    assert log_loss("laplace") == pytest.approx(math.log(201))
    assert math.log(200) / 2 < log_loss("krichevsky-trofimov") <= math.log(200) / 2 + math.log(2)


def onto_simplex(x):
    ordered = np.sort(x)[::-1]
    return np.maximum(x - ((ordered.cumsum() - 1) / np.arange(1, len(x) + 1)).max(), 0)


@pytest.mark.parametrize(
    ("ball", "tuning"), [("l1", "time-varying"), ("l1", "fixed"), ("euclidean", "fixed")]
)
def test_look_back(ball, tuning):
    k, rounds, radius = 3, 90, 1 if ball == "l1" else 3**-0.5
    rules = [f"look-back(ball={ball}, tuning={tuning})", "scripted(actions=[0, 0, 1, 0, 1])"]
    history = gd.simulate(UNEVEN, rules, rounds, seed=1).history()
    z, theta, projected = signed(UNEVEN, losses_seen(UNEVEN, history, 0)), np.zeros(k), 0
    for t, recent in enumerate(np.array(contexts(z, k))):
        assert decisions(history)[t] == pytest.approx(theta @ recent, abs=1e-12)
        theta = theta - radius / math.sqrt(k * (rounds if tuning == "fixed" else t + 1)) * z[t] * recent
        if (size := np.linalg.norm(theta, 1 if ball == "l1" else 2)) > radius:
            theta = np.sign(theta) * onto_simplex(abs(theta)) if ball == "l1" else theta * radius / size
            projected += 1
    assert projected > 10


@pytest.mark.parametrize(
    ("form", "response"), [("shifted", "linear"), ("centred", "linear"), ("centred", "best")]
)
def test_least_squares(form, response):
    shift = np.array([0.5, -1, 0.25])
    rule = gd.rules.LeastSquares(penalty=0.3, shift=shift, form=form, response=response)
    losses, _, history = played(rule, THREE, 80)
    z = signed(THREE, losses)
    x = np.array([(1, *recent) for recent in contexts(z, 2)]) / math.sqrt(3)
    for t, decision in enumerate(decisions(history)):
        targets = z[:t] - x[:t] @ shift * (form == "centred")
        prediction = x[t] @ (shift + np.linalg.solve(x[:t].T @ x[:t] + 0.3 * np.eye(3), x[:t].T @ targets))
        assert -decision == pytest.approx(
            np.sign(prediction) if response == "best" else np.clip(prediction, -1, 1)
        )


@pytest.mark.parametrize(("regulariser", "growth"), [("euclidean", 0), ("euclidean", 0.5), ("entropic", 1)])
def test_scheduled_leader(regulariser, growth):
    game, centre = gd.Game([[[0, 4, 1], [3, 0, 2], [1, 2, 2]]] * 2), np.array([0.5, 0.3, 0.2])

    def transcription(losses, actions, strategies):
        pull = 4 * losses.sum(axis=0) / (3 * (len(losses) + 1) ** growth)
        return onto_simplex(centre - pull) if regulariser == "euclidean" else softmax(np.log(centre) - pull)

    rule = gd.rules.ScheduledLeader(regulariser=regulariser, centre=centre, penalty=3, growth=growth)
    assert_matches(transcription, rule, game)


@pytest.mark.parametrize(
    "grid",
    [
        gd.rules.FtrlGrid(),
        gd.rules.FtrlGrid(regulariser="entropic"),
        gd.rules.LeastSquaresGrid(recall=0),
        gd.rules.LeastSquaresGrid(form="centred", response="best"),
    ],
)
def test_a_grid_is_hedge_over_its_experts(grid):
    rounds, experts = 8, grid.experts(8, 2, 6)
    losses, _, history = played(grid, UNEVEN, rounds)
    advice = np.array([played(rule, UNEVEN, rounds)[2].strategies[0] for rule in experts])
    eta, charged = math.sqrt(8 * math.log(len(experts)) / rounds), (advice * losses).sum(axis=-1)
    for t, p in enumerate(history.strategies[0]):
        np.testing.assert_allclose(p, softmax(-eta * charged[:, :t].sum(axis=1)) @ advice[:, t])


def potential(past, future):
    """The largest size of a sum from some round to the last."""
    return np.abs(np.cumsum([0, *future[::-1], *(-past[:0:-1])])).max()


@pytest.mark.parametrize("scale", [0, 1, 1.5])
def test_coin_playout_plays_on_average_what_every_walk_would(scale):
    script, count = [0, 2, 2, 1, 0, 0, 1, 2, 1], 20_000
    game, rounds = random_game(2, 3, low=-3, high=5), len(script)
    rules = [f"coin-playout(scale={scale})", f"scripted(actions={script})"]
    run = gd.simulate(game, rules, rounds, count, seed=1, checkpoints=rounds)
    z, found = signed(game, losses_seen(game, run.history(), 0)), 2 * run.strategies[0][..., 0] - 1
    for t in range(rounds):
        walks = [scale * np.array(signs) for signs in itertools.product((-1, 1), repeat=rounds - t - 1)]
        low, high = (np.mean([potential(np.append(z[:t], y), walk) for walk in walks]) for y in (-1, 1))
        error = 4 * found[:, t].std() / count**0.5
        assert found[:, t].mean() == pytest.approx((low - high) / 2, abs=error + 1e-9)


def test_coin_playout_has_the_minimax_regret_on_every_sequence_of_five():
    for script in itertools.product((0, 1), repeat=5):
        rules = ["coin-playout", f"scripted(actions={list(script)})"]
        run = gd.simulate("matching-pennies", rules, 5, 20_000, seed=0, checkpoints=1)
        regrets = gd.strategies.regret(run, "full-history", 0, expected=True).total
        assert regrets.mean() == pytest.approx(2.125, abs=0.03)


@pytest.mark.parametrize("tosses", [0, 1, 2, 7, 400])
def test_the_law_of_a_walks_maximum_matches_a_count_of_paths(tosses):
    log_factorials = gammaln(np.arange(tosses + 1) + 1)
    for barrier in (1, 2, 3, 6, 15, 50):
        paths = np.eye(2 * barrier - 1)[barrier - 1]
        for _ in range(tosses):
            paths = np.convolve(paths, [1, 0, 1])[1:-1]
        for heads in range(tosses + 1):
            end = 2 * heads - tosses
            share = paths[barrier - 1 + end] / math.comb(tosses, heads) if abs(end) < barrier else 0
            with np.errstate(all="ignore"):
                found = walk_stays_within(log_factorials, float(barrier), float(heads), float(tosses))
            assert found == pytest.approx(share, abs=1e-7)


class Heads(gd.rules.CoinPlayout, abstract=True):
    reports = ("high",)

    def choose(me, p):
        me.high = count_heads(me, float(me.horizon - me.t))
        p[0], p[1] = 1.0, 0.0


@pytest.mark.parametrize("rounds", [5, 101])
def test_heads_are_binomial(rounds):
    times, count = np.arange(1, 6), 50_000
    run = gd.simulate("matching-pennies", [Heads(), "fixed"], rounds, count, seed=0, checkpoints=list(times))
    for tosses, heads in zip(rounds - times, run.reports[0]["high"].T, strict=False):
        seen = np.bincount(heads.astype(int), minlength=tosses + 1).cumsum() / count
        assert abs(seen - binom.cdf(np.arange(tosses + 1), tosses, 0.5)).max() < 2 / count**0.5


def stays_within_by_modes(level, end):
    """The heat equation's solution between two absorbing walls, over the free density."""
    odd = np.arange(1, 400, 2) * math.pi / (2 * level)
    density = (np.exp(-(odd**2) / 2) * np.cos(odd * end)).sum() / level
    return density * math.sqrt(2 * math.pi) * math.exp(end**2 / 2) if level > abs(end) else 0


def test_brownian_playout():
    rounds, stream = 80, draws()
    losses, _, history = played("brownian-playout", UNEVEN, rounds)
    z = signed(UNEVEN, losses)
    for t, decision in enumerate(decisions(history)[:-1], 1):
        end = math.sqrt(-2 * math.log(1 - next(stream))) * math.sin(math.pi * (next(stream) - 0.5))
        spread, share = math.sqrt(math.pi / 2 * (rounds - t)), next(stream)
        sums = [spread * end - np.cumsum(np.append(z[1 : t - 1], y)[::-1]) for y in (-1, 1)]
        low, high = (abs(each).max() for each in sums)
        within = stays_within_by_modes((high + share * (low - high)) / spread, end)
        assert decision == pytest.approx((t > 1) * (low - high) / 2 * within, abs=1e-6)


def test_the_law_of_a_brownian_maximum_has_its_known_mean():
    levels, ends = np.arange(0.05, 6, 0.1), np.arange(0.025, 5, 0.05)
    with np.errstate(over="ignore"):
        beyond = [(0.1 - 0.1 * np.array([stays_within(b + m, b) for m in levels])).sum() + b for b in ends]
    mean = 0.1 * np.exp(-(ends**2) / 2) @ beyond / math.sqrt(2 * math.pi)
    assert mean == pytest.approx(math.sqrt(math.pi / 2), abs=2e-3)


@pytest.mark.parametrize("game", [UNEVEN, gd.Game(-UNEVEN.payoffs)])
def test_beta_playout(game):
    rounds, stream = 60, draws()
    _, y, history = played("beta-playout", game, rounds)
    margins = abs(np.diff(game.payoffs[0], axis=0)[0])
    stakes, reply = margins / margins.max(), game.payoffs[0][:, 1].argmax()
    a, b = np.array(
        list(itertools.product([1e-6, *np.geomspace(0.1, 30 * rounds, 24), 1e12], [1e-6, 1, 4]))
    ).T
    loss = np.zeros(len(a))
    for t, p in enumerate(history.strategies[0], 1):
        later = zip(range(t + 1, rounds + 1), coins(stream, rounds - t), strict=True)
        lead = sum(sign * (s - 1) / (s - 1 + a + b) for s, sign in later) - loss
        estimate = (y[: t - 1].sum() + a) / (t - 1 + a + b)
        zero, one = ((lead - stakes[z] * abs(estimate - z)).max() for z in (0, 1))
        assert p[reply] == pytest.approx((stakes[1] + one - zero) / stakes.sum(), abs=1e-9)
        loss += stakes[y[t - 1]] * abs(estimate - y[t - 1])


@pytest.mark.parametrize(
    ("rule", "game", "rounds", "message"),
    [
        ("look-back", "shapley", 5, "look-back is for a player with two actions, and this one has 3"),
        ("least-squares-grid", "shapley", 5, "least-squares-grid is for a player with two actions"),
        ("brownian-playout", "shapley", 5, "two actions"),
        ("beta-playout", "jordan", 5, "2x2 games"),
        ("beta-playout", "prisoners-dilemma", 5, "no weakly dominant action"),
        ("beta-playout", "matching-pennies", 1e6, "at most 100,000"),
        ("coin-playout", "matching-pennies", 1e8, "Use brownian-playout"),
        ("markov(recall=40)", "matching-pennies", 5, "Lower recall"),
        ("tree-experts(eta=100)", "matching-pennies", 5, "at most 30"),
        ("least-squares(shift=[1])", "matching-pennies", 5, "Give 3"),
        ("scheduled-leader(centre=[1, 0])", "shapley", 5, "3 actions"),
    ],
)
def test_refusals(rule, game, rounds, message):
    with pytest.raises(gd.GamedynError, match=message):
        gd.simulate(game, rule, rounds)


def test_an_expert_that_reads_the_drawn_action_is_refused_in_expected_play():
    class Repeat(gd.Rule, abstract=True):
        def choose(me, p):
            gd.lanes.play(p, me.action)

    with pytest.raises(gd.GamedynError, match="sampled"):
        gd.simulate("shapley", gd.rules.Experts(rules=[Repeat(), "hedge"]), 5, play="expected")
