"""What the engine's benchmarks share."""

import math
import time
from unittest import mock

import numpy as np

import gamedyn as gd
from gamedyn.engine import fusing


def best_seconds(function, repeats=3):
    """The shortest of a few timings, after one call that pays for imports and compilation."""
    function()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def random_losses(shape):
    return np.random.default_rng(0).random((len(shape), *shape))


def seconds_per_round(game, rule, replicates, threads=1, seconds=0.3, fused=False, **options):
    """The cost of one replicate's round through `gd.simulate`, set-up and recording included, in a run
    that lasts about that long: in the first second of play, or once the round has been `fused`."""

    def timed(rounds, repeats):
        return best_seconds(
            lambda: gd.simulate(game, rule, rounds, replicates, seed=0, threads=threads, **options), repeats
        )

    fusing.fusion_of.cache_clear()
    with mock.patch.multiple(fusing, LEAST_SECONDS=0 if fused else math.inf, SECONDS_PER_LINE=0):
        rounds, set_up = 250, timed(1, 3)
        while (taken := timed(rounds, 2) - set_up) < seconds / 4:
            rounds *= 4
        rounds = round(rounds * max(seconds, 4 * set_up) / taken)
        return timed(rounds, 5) / rounds / replicates
