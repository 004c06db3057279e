"""Sweeps: an ensemble against replicates of one game, the cost of a sweep itself, and its use of cores."""

import tempfile
import time
from functools import partial
from pathlib import Path

import gamedyn as gd
from gamedyn.cores import thread_count

COUNT = 10_000


def seconds(work, clock=time.process_time, repeats=3):
    def once():
        start = clock()
        work()
        return clock() - start

    return min(once() for _ in range(repeats))


def simulated(*arguments, **options):
    return gd.simulate(*arguments, **options).to_frame([])


def ensembles():
    print(
        f"{COUNT:,} random games, generation included, over {COUNT:,} replicates of one (target: 2 or less)"
    )
    for family, rule, rounds, checkpoints in [
        ("random(actions=3", "hedge", 1000, 1),
        ("random(actions=3", "regret-matching", 1000, 1),
        ("potential(actions=3", "hedge", 1000, 1),
        ("potential(actions=3", "fictitious-play", 1000, 1),
        ("random(actions=3", "hedge", 1000, 50),
        ("random(actions=3", "hedge", 10_000, 1),
        ("random(actions=3", "regret-matching", 10_000, 50),
        ("random(actions=3", "fictitious-play", 10_000, 10),
        ("random(actions=2", "fictitious-play", 10_000, 10),
        ("correlated(actions=3", "internal-regret", 10_000, 10),
        ("random(actions=10", "hedge", 2000, 10),
    ]:
        options = {"rounds": rounds, "checkpoints": checkpoints, "seed": 0, "threads": 1}
        many = seconds(partial(gd.sweep, f"{family}, seed=1..{COUNT})", rule, **options), repeats=2)
        one = seconds(partial(simulated, f"{family})", rule, replicates=COUNT, **options), repeats=2)
        print(f"  {family}), {rule}, {rounds:,} rounds, {checkpoints} checkpoints: {many / one:.2f}")


def overheads():
    options = {"rounds": 10_000, "replicates": COUNT, "checkpoints": 10, "seed": 0, "threads": 1}
    plain = seconds(partial(simulated, "shapley", "hedge", **options))
    with tempfile.TemporaryDirectory() as folder:
        kept = seconds(partial(gd.sweep, "shapley", "hedge", folder=folder, fresh=True, **options))
        print(f"A sweep that keeps its pieces, over simulate and to_frame: {kept / plain:.2f}")
        run, path = gd.simulate("shapley", "hedge", **options), Path(folder, "saved.run")
        saving, loading = seconds(partial(run.save, path)), seconds(partial(gd.load_run, path))
        print(f"Saving and loading that run, over playing it: {saving / plain:.2f} and {loading / plain:.2f}")


def distances():
    sweep = partial(
        gd.sweep, "random(seed=1..4000)", "hedge", 1000, checkpoints=10, distances=["nash", "correlated"]
    )
    alone, together = (seconds(partial(sweep, threads=n), time.perf_counter, 1) for n in (1, None))
    print(
        f"Distances in 4,000 games on {thread_count()} cores: {alone / together:.2f} times as fast as on one"
    )


if __name__ == "__main__":
    ensembles()
    overheads()
    distances()
