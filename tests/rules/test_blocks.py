"""Rules that skip or repeat work for a whole block must not let one replicate change another's play."""

import numpy as np
import pytest
from harness import random_game

import gamedyn as gd
from gamedyn.runs.stage import Stage

VECTORS = np.random.default_rng(0).normal(size=(3, 4, 2)).round(2).tolist()
TRIANGLE = "polytope(normals=[[1, 0.2], [-1, 0.3], [0, -1]], offsets=[0.1, 0.1, 0.3])"
CASES = [
    ((3, 4), "regret-testing(period=10, tolerance=0.05)"),
    ((3, 4), "perturbed-regret-testing(period=10, exploration=0.2)"),
    ((3, 4), "bandit-regret-testing(period=10)"),
    ((3, 4), "annealed-regret-testing(period=4, periods=3, growth=2)"),
    ((3, 4), "region-calibrated"),
    ((3, 4), "checked-calibrated(resolution=1, recall=2)"),
    ((3, 4), "blackwell(potential=exponential)"),
    (
        (3, 4),
        [f"{name}(losses={VECTORS}, target={TRIANGLE})" for name in ("blackwell", "blackwell-adversary")],
    ),
    ((3, 4), "tree-experts"),
    ((20, 6), "giga-wolf"),
    ((2, 2), ["coin-playout", "brownian-playout"]),
]


@pytest.mark.parametrize(("shape", "rules"), CASES, ids=lambda x: str(x)[:20])
def test_they_run_across_lanes_and_play_as_they_do_alone(shape, rules):
    run = gd.simulate(random_game(*shape), rules, 300, 16, seed=0, checkpoints=300, threads=1, leap=False)
    assert Stage(run.setup, range(16), threads=1).width > 1
    for replicate in range(16):
        for together, alone in zip(run.strategies, run.history(replicate).strategies, strict=True):
            np.testing.assert_array_equal(together[replicate], alone)


@pytest.mark.parametrize("parameters", ["tolerance=2", "tolerance=0.1, period=20"])
def test_each_game_of_an_ensemble_keeps_its_own_period_and_tolerance(parameters):
    rule, options = f"experimental-regret-testing({parameters})", {"seed": 0, "checkpoints": 1, "leap": False}
    table = gd.sweep(games=["random(actions=2, seed=1..16)"], rules=[rule], rounds=300, threads=1, **options)
    for row in table.itertuples():
        run = gd.simulate(row.game, rule, 300, row.replicate + 1, **options)
        assert run.gap("correlated")[-1, -1] == row.correlated_gap
