"""A fused round must play exactly as its steps do, and be made only for long play."""

import ctypes
import signal
import threading
import time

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


@pytest.mark.parametrize("base, exponent", [(10, 0.5), (8, -1), (2, 2)])
def test_powers_of_parameters_round_alike(monkeypatch, fused, base, exponent):
    class Powers(gd.Rule, abstract=True):
        base: float = 1
        exponent: float = 1
        reports = ("powers",)

        def memory(self, seat):
            return {"powers": gd.lanes.State(2)}

        @staticmethod
        def choose(me, p):
            me.powers[0], me.powers[1] = (1.37 * me.t) ** me.exponent, me.base ** (me.t / 999)
            gd.lanes.fill(p, 1 / me.n)

    powers, rule = [], Powers(base=base, exponent=exponent)
    for seconds in (np.inf, 0):
        fuse_after(monkeypatch, seconds)
        powers.append(gd.simulate("chicken", rule, 9999, checkpoints=range(1, 10_000)).reports[0]["powers"])
    assert len(fused) == 1
    np.testing.assert_array_equal(*powers)


def test_short_runs_add_up_and_share_their_fused_round_with_other_games(monkeypatch, fused):
    def play(seed, **options):
        return gd.simulate(f"random(actions=3, seed={seed})", "hedge", 20_000, seed=0, **options)

    monkeypatch.setattr(
        "gamedyn.engine.loop.POLL_SECONDS", 60
    )  # however busy the machine, the runs are short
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


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs signals between threads")
def test_ctrl_c_is_not_lost_in_a_callback_from_llvm(monkeypatch, fused):
    @ctypes.CFUNCTYPE(None)
    def callback():
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        time.sleep(0.05)

    monkeypatch.setattr(fusing, "fuse", lambda code: callback() or 0)
    fuse_after(monkeypatch, 0)
    with pytest.raises(KeyboardInterrupt):
        gd.simulate("chicken", "hedge", 10)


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
