"""Minimax regret and sequential Rademacher complexity."""

import itertools
import math

import numpy as np
import pytest

import gamedyn as gd
from gamedyn.strategies import (
    Markov,
    Switches,
    Trees,
    minimax_forecaster,
    minimax_regret,
    minimax_regret_of_experts,
    rademacher_complexity,
    sequences,
)
from gamedyn.strategies.linear import FullHistory, expected_widest


@pytest.fixture(autouse=True)
def narrow_lanes(monkeypatch):
    """The widest lanes would be compiled for these tests alone."""
    monkeypatch.setattr("gamedyn.engine.widths.WIDTHS", (1, 16))


@pytest.mark.parametrize(
    ("recall", "rounds", "on_coins", "minimax", "rademacher"),
    [
        (0, 4, 0.75, 0.75, 0.75),
        (0, 8, 1.09375, 1.09375, 1.09375),
        (1, 4, 1.0625, 1.0625, 1.25),
        (1, 8, 1.55859375, 1.5703125, 1.734375),
        (1, 12, 1.922607, 1.932373, 2.145508),
        (2, 8, 2.06640625, 2.08203125, 2.5625),
        (2, 12, 2.627930, 2.645264, 3.152344),
    ],
)
def test_markov_strategies(recall, rounds, on_coins, minimax, rademacher):
    losses = sequences.least_losses(
        Markov(recall), rounds, 2**rounds, sequences.Counting(), sequences.as_played
    )
    assert rounds / 2 - losses.mean() == pytest.approx(on_coins, abs=1e-6)
    assert minimax_regret(Markov(recall), rounds).value == pytest.approx(minimax, abs=1e-6)
    assert rademacher_complexity(Markov(recall), rounds).value == pytest.approx(rademacher, abs=1e-6)
    if rounds <= 8:  # the same class, by listing every path
        assert rademacher_complexity(Trees(recall), rounds).value == rademacher


def test_the_full_history_class(monkeypatch):
    known = {0: 0, 1: 1, 2: 1.5, 3: 1.75, 4: 2.125, 9: 3.33203125, 255: 19.5269, 1023: 39.5930, 4095: 79.7056}
    assert {n: expected_widest(n) for n in known} == pytest.approx(known, abs=5e-5)
    assert minimax_regret("full-history", 5, loss="linear").value == pytest.approx(2.125)
    monkeypatch.setattr(FullHistory, "known_minimax", lambda self, rounds: None)
    monkeypatch.setattr(FullHistory, "known_rademacher", lambda self, rounds: None)
    assert minimax_regret("full-history", 10, loss="linear").value == known[9]
    assert rademacher_complexity("full-history", 5, loss="linear").value == 2.125


def test_static_experts_meet_theorem_7_1():
    assert minimax_regret(Switches(1), 7).value == rademacher_complexity(Switches(1), 7).value
    # Section 7.1's two experts, who differ only in the last round.
    assert minimax_regret([lambda past: 0, lambda past: len(past) == 5], 6).value == 0.5


def test_one_strategy_that_randomises_is_still_one_strategy():
    assert minimax_regret(["perturbed-leader"], 3).value == pytest.approx(0)


def test_the_minimax_forecaster_achieves_the_minimax_regret():
    forecaster, regrets = minimax_forecaster("markov", 8), []
    for y in itertools.product((0, 1), repeat=8):
        pairs = list(zip((0, *y), y, strict=False))
        best = sum(min(pairs.count((x, 0)), pairs.count((x, 1))) for x in (0, 1))
        regrets.append(sum(abs(forecaster[t][y[:t]] - y[t]) for t in range(8)) - best)
    assert max(regrets) == 1.5703125


@pytest.mark.parametrize("strategies", ["markov", "trees(leaves=3)", "switches", "look-back(recall=2)"])
@pytest.mark.parametrize("measure", [minimax_regret, rademacher_complexity])
def test_a_bracket_encloses_the_exact_value(measure, strategies, monkeypatch):
    exact = measure(strategies, 7).value
    monkeypatch.setattr(sequences, "MAX_BITS", 0)
    monkeypatch.setattr(Markov, "known_rademacher", lambda self, rounds: None)
    found = measure(strategies, 7, samples=1024)
    assert 0.6 * exact < found.lower < exact < found.upper and found.standard_error > 0
    with pytest.raises(gd.GamedynError, match="only known to lie between"):
        _ = found.value


def test_a_grid_of_priors_gives_only_a_bracket():
    found = minimax_regret("beta-prior", 6)
    assert 0 < found.lower < found.upper and found.standard_error == 0


def test_the_worst_class_of_experts():
    for rounds in (1, 4, 8):  # no pair is harder than the two constants
        assert minimax_regret_of_experts(2, rounds).value == minimax_regret(Markov(0), rounds).value
    assert minimax_regret_of_experts(1, 9).value == 0
    assert minimax_regret_of_experts(8, 3).value == 1.5  # one of them is always right
    assert minimax_regret_of_experts(4, 8).value >= 1.5703125
    many = minimax_regret_of_experts(10**6, 10**4)
    assert 0.9 * many.upper < many.lower < many.upper == math.sqrt(5000 * np.log(10**6))


def test_refusals():
    with pytest.raises(gd.GamedynError, match="watches=others"):
        minimax_regret("markov(watches=everyone)", 4)
    with pytest.raises(gd.GamedynError, match="too many"):
        minimax_forecaster("markov", 30)


def test_the_default_sample_of_a_python_function_is_small(monkeypatch):
    monkeypatch.setattr(gd.strategies.sequences, "SAMPLED_CALLS", 3000)
    calls = []
    found = gd.strategies.minimax_regret([lambda past: calls.append(1) or 0, "fixed(action=1)"], 30)
    assert len(calls) == 3000 and 0 < found.lower < found.upper
