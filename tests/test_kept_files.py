"""Files as version 1 of each format wrote them. Every release must open them. Never write them again."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import gamedyn as gd
from gamedyn.runs.sweeps import load_sweep

KEPT = Path(__file__).with_name("version-1")


@pytest.mark.parametrize("suffix", ["toml", "npz"])
@pytest.mark.parametrize(
    ("kind", "profile", "actions", "payoffs"),
    [
        ("table", (0, 1), ["Sell", "Good"], [1 / 3, -1 / 3]),
        ("polymatrix", (0, 0, 1), ["New", "New", "Old"], [2, 2, 0]),
        ("graphical", (1, 0, 1), ["2", "1", "2"], [5, 6, 3]),
        ("congestion", (0, 0, 1), ["Go", "Go", "Stay"], [-4, -4, -2.5]),
        ("routing", (0, 3), ["S>A>T", "S>B>A>T"], [-3, -6.5]),
        ("changing", (1,), ["Right"], [-0.5]),
    ],
)
def test_games(kind, profile, actions, payoffs, suffix):
    game = gd.load_game(KEPT / f"{kind}.{suffix}")
    table = game.at(3) if game.changes else game
    assert (game.kind, game.title) == (kind, "Kept")
    assert [own[i] for own, i in zip(game.actions, profile, strict=True)] == actions
    assert table.payoffs[:, *profile].tolist() == payoffs
    if kind == "table":
        assert game.exact_payoffs[0, 0, 0] == Fraction(1, 10**20 + 1)
        assert (game.feedback, game.claims) == ({"Row": [["a", "a"], ["b", "c"]]}, {"zero-sum": True})


def test_a_run_of_a_table():
    run = gd.load_run(KEPT / "table.run")
    assert [str(rule).partition("(")[0] for rule in run.rules] == ["hedge", "regret-testing"]
    assert (run.game.shape, run.replicates, run.seed, run.times.tolist()) == ((2, 2), 2, 7, [1, 10, 100])
    assert "start=((0.25, 0.75), None)" in run.recipe
    np.testing.assert_allclose(run.joint[0, -1] * 100, [[36, 56], [4, 4]])
    np.testing.assert_allclose(run.gap("correlated"), gd.gap(run.game, run.joint, "correlated"), atol=1e-12)
    assert run.reports[1]["settled_at"].shape == (2, 3)


def test_a_run_on_a_network_whose_actions_are_edges():
    run = gd.load_run(KEPT / "network.run")
    use = dict(zip(run.game.actions[0], run.marginals[0][0, -1], strict=True))
    for node in range(10):
        assert use[f"{node}>{node + 1}"] > 0.5 > use[f"{node}>{node + 1}#2"]
    assert run.average_payoffs[0, -1, 0] == pytest.approx(-sum(x for name, x in use.items() if "#" in name))
    assert run.gap("hannan")[0, -1] == pytest.approx(-run.welfare[0, -1])


def test_a_run_of_a_function():
    run = gd.load_run(KEPT / "function.run")
    assert run.game.shape == (8,) * 7
    np.testing.assert_allclose(
        run.average_payoffs[0, -1], [own[0, -1] @ np.arange(8) for own in run.marginals]
    )


def test_a_sweep_and_its_experiment(tmp_path):
    table, again = load_sweep(KEPT / "pieces"), gd.sweep(KEPT / "experiment.toml")
    labels = list(table.loc[:, :"round"])
    assert table[labels].equals(again[labels]) and table.attrs["missing"] == 0
    np.testing.assert_allclose(table["hannan_gap"], again["hannan_gap"], atol=1e-9)
    manifest = shutil.copytree(KEPT / "pieces", tmp_path / "pieces") / "sweep.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"version": 2}))
    with pytest.raises(gd.GamedynError, match=r"version 2.*Upgrade"):
        load_sweep(manifest.parent)
