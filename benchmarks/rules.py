"""Every rule whose round costs more than three times one of `hedge`, in self-play without leaps.

The times are CPU time on one thread, less a run's set-up. Give spellings as arguments to time only those.
Rounds are not fused, as in a short run. With --fused they all are, which takes seconds for each rule.
"""

import argparse
import math
import time

import numpy as np
from timing import random_losses

import gamedyn as gd
from gamedyn.engine import fusing

LIMIT = 3
SIZES, REPLICATES = (2, 3, 10), (64, 1)
FIRST_ROUNDS = 1000  # the length at which the costliest rules are timed, whose rounds depend on it
SECONDS = 0.008


def game(n):
    """A random game in which every action is a best response to some other."""
    return gd.Game.from_losses(random_losses((n, n)) + 1 - np.array([np.eye(n), np.roll(np.eye(n), 1, 0)]))


def seconds(rule, game, replicates, rounds, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        gd.simulate(game, rule, rounds, replicates, seed=0, threads=1, leap=False, checkpoints=1)
        times.append(time.process_time() - start)
    return min(times)


def nanoseconds(rule, game, replicates, least=SECONDS):
    """For a round of one replicate. It is 0 if the rule needs another kind of game."""
    try:
        rounds, set_up = FIRST_ROUNDS, seconds(rule, game, replicates, 1, repeats=3)
    except gd.GamedynError:
        return 0
    while (taken := seconds(rule, game, replicates, rounds, repeats=2) - set_up) < max(least, 2 * set_up):
        rounds *= 4
    taken = min(taken, seconds(rule, game, replicates, rounds, repeats=1) - set_up)
    return taken * 1e9 / (rounds * replicates)


def usual_spellings():
    """Each rule's name or, where it has required parameters, its first example."""
    for name in gd.rule_names():
        try:
            yield str(gd.Rule.from_spelling(name))
        except gd.GamedynError:
            yield gd.rules.registry.find_rule(name).examples[0]


def show(label, figures):
    print(f"{label[:34]:<34}", *(f"{x:7.1f}" if x else "      -" for x in figures), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rules", nargs="*")
    parser.add_argument("--fused", action="store_true")
    options = parser.parse_args()
    fusing.LEAST_SECONDS, fusing.SECONDS_PER_LINE = 0 if options.fused else math.inf, 0
    named, cases = options.rules, [(game(n), count) for count in REPLICATES for n in SIZES]
    hedge = np.array([nanoseconds("hedge", *case, least=8 * SECONDS) for case in cases])
    print(" " * 34, *(f"{f'Replicates: {count}':>23}" for count in REPLICATES))
    print(" " * 34, *(f"{f'{n}x{n}':>7}" for _ in REPLICATES for n in SIZES))
    show("hedge, nanoseconds", hedge)
    for rule in named or usual_spellings():
        ratios = [nanoseconds(rule, *case) for case in cases] / hedge
        if named or ratios.max() > LIMIT:
            show(rule if named else rule.partition("(")[0], ratios)
