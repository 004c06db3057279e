"""`gd.simulate` beside JAX on one core.

    python benchmarks/against_jax.py [FOLDER]

FOLDER holds jax_baseline.py, the tuned two-player loop behind the six headline cases.
"""

import os
import sys
from itertools import product
from pathlib import Path
from statistics import geometric_mean

from timing import random_losses, seconds_per_round

import gamedyn as gd

SHAPES = [(2, 2), (3, 3), (5, 7), (100, 100), (3, 3, 3, 3, 3)]
OTHER_CASES = [
    *((shape, rule, 256, "sampled") for shape in SHAPES for rule in ("regret-matching", "hedge", "exp3")),
    *((shape, "hedge", 256, "expected") for shape in SHAPES),
    *(((n, n), "hedge", replicates, "sampled") for n in (3, 10) for replicates in (8, 20, 100)),
    *((shape, rule, 1, "sampled") for shape in SHAPES for rule in ("regret-matching", "hedge", "exp3")),
    *((shape, "hedge", 1, "expected") for shape in SHAPES),
]


def compare(shape, rule, replicates, play, jax_seconds, **options):
    """How many times as fast as JAX gamedyn is: in its first second, and from then on."""
    game = gd.Game.from_losses(random_losses(shape))
    options |= {"play": play, "start": "random" if play == "expected" else None}
    ours = [seconds_per_round(game, rule, replicates, fused=fused, **options) for fused in (False, True)]
    ratios = [jax_seconds / seconds for seconds in ours]
    case = f"{'x'.join(map(str, shape))} {rule}, {replicates} {play}"
    times = "".join(f"{seconds * 1e9:>10.1f}" for seconds in (jax_seconds, *ours))
    print(f"{case:<42}{times}{ratios[0]:>8.1f}x{ratios[1]:>7.1f}x", flush=True)
    return ratios


def headline():
    import jax_baseline

    ratios = []
    for shape, rule in product([(3, 3), (10, 10)], jax_baseline.RULES):
        theirs = jax_baseline.seconds_per_round(rule, random_losses(shape), 256, 1000)
        ratios.append(compare(shape, rule, 256, "sampled", theirs, checkpoints=50))
    for label, own in zip(("In steps", "Fused"), zip(*ratios, strict=True), strict=True):
        print(f"{label}: geometric mean {geometric_mean(own):.1f}x, lowest {min(own):.1f}x")


def others():
    import jax_loop

    for shape, rule, replicates, play in OTHER_CASES:
        rounds = max(100, 100_000 // replicates // max(1, shape[0] // 10))
        theirs = jax_loop.seconds_per_round(rule, random_losses(shape), replicates, rounds, play == "sampled")
        compare(shape, rule, replicates, play, theirs, seconds=0.15, checkpoints=1)  # as JAX records


if __name__ == "__main__":
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
    folder = Path(sys.argv[1] if sys.argv[1:] else Path(__file__).resolve().parents[2] / "shared" / "bench")
    columns = f"{'JAX':>10}{'in steps':>10}{'fused':>10}{'ratios':>17}"
    print(f"{'nanoseconds per round of one replicate':<42}{columns}")
    if (folder / "jax_baseline.py").exists():
        sys.path.append(str(folder))
        headline()
    others()
