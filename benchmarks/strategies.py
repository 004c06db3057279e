"""The cost of regret against each class of strategies, as a multiple of the run's, in matching pennies."""

import time
from collections.abc import Callable
from functools import partial

import gamedyn as gd

CLASSES = ["markov(recall=3)", "trees(recall=8, leaves=9)", "switches(most=10)", "look-back", "full-history"]
CASES = [(64, 50_000), (1, 1_000_000)]  # replicates, rounds


def seconds(job: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        job()
        return time.process_time() - start

    return min(once(), once())


def simulate(replicates: int, rounds: int) -> gd.Run:
    return gd.simulate("matching-pennies", "hedge", rounds, replicates, seed=0, threads=1)


if __name__ == "__main__":
    hedge = [seconds(partial(simulate, *case)) for case in CASES]
    print(" " * 42, *(f"{f'{replicates} x {rounds:,}':>14}" for replicates, rounds in CASES))
    print(f"{'hedge, seconds':42}", *(f"{cost:14.3f}" for cost in hedge))
    runs = [simulate(*case) for case in CASES]
    for against in [*CLASSES, "beta-prior"]:
        costs = [seconds(partial(gd.strategies.regret, run, against, 0)) for run in runs]
        print(
            f"{'regret against ' + against:42}",
            *(f"{x / y:14.1f}" for x, y in zip(costs, hedge, strict=True)),
        )
