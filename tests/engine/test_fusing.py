"""A fused round must play exactly as its steps do, and be made only for long play."""

import numpy as np
import pytest

import gamedyn as gd
from gamedyn.engine import fusing


@pytest.fixture
def fused(monkeypatch):
    """The code that has been fused since the test began."""
    made, fuse = [], fusing.fuse
    fusing.fusion_of.cache_clear()
    monkeypatch.setattr(fusing, "fuse", lambda code: made.append(code) or fuse(code))
    yield made
    fusing.fusion_of.cache_clear()


def fuse_after(monkeypatch, seconds):
    monkeypatch.setattr(fusing, "LEAST_SECONDS", seconds)
    monkeypatch.setattr(fusing, "SECONDS_PER_LINE", 0)


def assert_same(one, other):
    for ours, theirs in zip(
        [*one.marginals, *one.strategies], [*other.marginals, *other.strategies], strict=True
    ):
        np.testing.assert_array_equal(ours, theirs)
    np.testing.assert_array_equal(one.regret(), other.regret())


@pytest.mark.parametrize(
    "game, rules, replicates, options",
    [
        ("matching-pennies", ["exp3", "hedge"], 1, {}),
        ("shapley", ["internal-regret", "blum-mansour"], 40, {"noise": 0.1}),
        ("random(actions=12, seed=1)", "hedge(eta=0.3)", 40, {"order": "fixed"}),
        ("random(players=4, actions=3, seed=1)", "hedge", 1, {"play": "expected", "start": "random"}),
        ("shapley", "fictitious-play", 2, {}),
        ("braess", "hedge", 3, {}),
    ],
)
def test_fused_play_has_the_same_bits(monkeypatch, fused, game, rules, replicates, options):
    runs = []
    for seconds in (np.inf, 0):
        fuse_after(monkeypatch, seconds)
        runs.append(gd.simulate(game, rules, 700, replicates, seed=3, threads=1, **options))
    assert len(fused) == 1
    assert_same(*runs)


def test_short_runs_add_up_and_share_their_fused_round_with_other_games(monkeypatch, fused):
    def play(seed, **options):
        return gd.simulate(f"random(actions=3, seed={seed})", "hedge", 20_000, seed=0, **options)

    fuse_after(monkeypatch, 1e-9)
    play(1)
    assert not fused
    later = play(2, checkpoints=7)
    play(3)
    assert len(fused) == 1
    fuse_after(monkeypatch, np.inf)
    fusing.fusion_of.cache_clear()
    assert_same(later, play(2, checkpoints=7))


def test_a_long_run_switches_over_as_it_plays(monkeypatch, fused):
    def play():
        return gd.simulate("shapley", "hedge", 1e7, 2, seed=0, threads=2)

    fuse_after(monkeypatch, np.inf)
    stepped = play()
    fusing.fusion_of.cache_clear()
    fuse_after(monkeypatch, 1e-9)
    assert_same(stepped, play())
    assert len(fused) == 1


def test_an_error_comes_out_of_a_fused_round(monkeypatch, fused):
    class GivesUp(gd.Rule, abstract=True):
        @staticmethod
        def choose(me, p):
            if me.t == 100:
                raise ValueError("no more")
            p[0], p[1] = 0.5, 0.5

    fuse_after(monkeypatch, 0)
    with pytest.raises(ValueError, match="no more"):
        gd.simulate("chicken", GivesUp(), 1000)
    assert len(fused) == 1
