"""The engine beside QuantEcon and NumPy, and beside itself: threads, leaps and growth."""

import os

import numpy as np
import quantecon.game_theory as qe
from threadpoolctl import threadpool_limits
from timing import best_seconds, random_losses, seconds_per_round

import gamedyn as gd


def seconds(*arguments, **options):
    return best_seconds(lambda: gd.simulate(*arguments, seed=0, **{"threads": 1} | options))


def fictitious_play(game):
    peer = qe.FictitiousPlay(qe.NormalFormGame(game.payoffs.transpose(1, 2, 0)))
    theirs = best_seconds(lambda: peer.play(actions=(0, 0), num_reps=5000)) / 5000
    ours = seconds_per_round(game, "fictitious-play", 1, leap=False)
    print(f"One run of fictitious play, without leaps: {theirs / ours:.0f}x QuantEcon")


def threads(game):
    for replicates in (200, 256):
        one, two = (seconds(game, "internal-regret", 500_000, replicates, threads=n) for n in (1, 2))
        print(f"Two threads on {replicates} replicates: {one / two:.2f}x one")


def leaps():
    stepped = seconds("shapley", "hedge", 1e7) * 10
    for rule, rounds in [("fictitious-play", 1e12), ("experimental-regret-testing(period=1e4)", 1e10)]:
        print(
            f"{rounds:.0e} rounds of {rule}: {seconds('shapley', rule, rounds) / stepped:.2g}x 1e8 of hedge"
        )


def large_expected_play():
    game = gd.load_game("zero-sum(actions=1000)")
    table, p = game.payoffs[0], random_losses((1000,))[0]
    ours = seconds_per_round(game, "regret-matching-plus", 1, seconds=1, play="expected")
    for cores in (1, 2):
        with threadpool_limits(cores):
            products = best_seconds(lambda: [(table @ p, p @ table) for _ in range(200)]) / 200
        print(f"Expected regret matching+ on 1000x1000: {ours / products:.2f}x two products on {cores} cores")


def growth(game):
    """A virtual machine can take fifty times as long to map memory that it has lent back to its host, so the
    time outside the operating system is given too."""

    def costs(sizes):
        before, elapsed = os.times().user, seconds(game, "hedge", **sizes)
        return np.array([elapsed, os.times().user - before])

    small = {"rounds": 50_000, "replicates": 256, "checkpoints": 1000}
    for _ in range(5):  # long enough to be fused, so that every size is
        costs(small)
    for name, size in small.items():
        elapsed, user = costs(small | {name: 10 * size}) / costs(small)
        print(f"Ten times the {name}: {elapsed:.1f}x the time, {user:.1f}x outside the operating system")


if __name__ == "__main__":
    game = gd.Game.from_losses(random_losses((3, 3)))
    fictitious_play(game)
    threads(game)
    leaps()
    large_expected_play()
    growth(game)
