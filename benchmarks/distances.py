"""L1 distances along runs, on one core, against a `scipy.optimize.linprog` call per point."""

import os
import time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

import gamedyn as gd

CASES = [
    ((3, 3), 200, 15),
    ((8, 8), 20, 15),
    ((4, 4, 4), 20, 15),
    ((5, 5, 5), 10, None),
    ((15, 15), 4, None),
    ((30, 30), 2, 4),
]
SAMPLED = slice(2, None, 5)  # the checkpoints that linprog is timed on


def inequalities(game, name):
    """A row for each deviation, with its gain at each profile."""
    rows = []
    for k, table in enumerate(game.payoffs):
        played = np.indices(game.shape)[k].ravel()
        for j in range(game.shape[k]):
            gains = (np.take(table, [j], axis=k) - table).ravel()
            rows += (
                [gains]
                if name == "hannan"
                else [gains * (played == i) for i in range(game.shape[k]) if i != j]
            )
    return sparse.csr_array(np.array(rows))


def plain_solver(game, name):
    """Minimise sum(t) over q in the set and t >= |q - p|, with the matrices built once."""
    rows = inequalities(game, name)
    identity = sparse.eye_array(rows.shape[1])
    matrix = sparse.block_array([[identity, -identity], [-identity, -identity], [rows, None]], format="csr")
    cost, zeros = np.repeat([0.0, 1.0], rows.shape[1]), np.zeros(rows.shape[0])
    return lambda p: linprog(cost, matrix, np.concatenate([p, -p, zeros]), [1 - cost], [1]).fun


def timed(function, *arguments, **named):
    start = time.process_time()
    return function(*arguments, **named), time.process_time() - start


def main():
    print(
        f"{'game':8}{'set':12}{'gamedyn us':>12}{'linprog us':>12}{'ratio':>8}{'target':>8}{'difference':>12}"
    )
    for shape, replicates, target in CASES:
        game = gd.Game(np.random.default_rng(0).random((len(shape), *shape)))
        joint = gd.simulate(game, "regret-matching", rounds=10**5, replicates=replicates, seed=0).joint
        for name in ("hannan", "correlated"):
            gd.distance(game, joint[0, 0], name)
            found, ours = timed(gd.distance, game, joint, name, threads=1)
            points = joint[0, SAMPLED].reshape(-1, np.prod(shape))
            expected, theirs = timed(list, map(plain_solver(game, name), points))
            ours, theirs = ours / found.value.size, theirs / len(points)
            difference = np.abs(found.value[0, SAMPLED] - expected).max()
            print(
                f"{'x'.join(map(str, shape)):8}{name:12}{ours * 1e6:12,.1f}{theirs * 1e6:12,.0f}"
                f"{theirs / ours:8,.1f}{target or '':>8}{difference:12.0e}"
            )

    game = gd.load_game("shapley")
    joint = gd.simulate(game, "internal-regret", rounds=10**5, replicates=200, seed=0).joint
    seconds = sum(timed(gd.distance, game, joint, name)[1] for name in ("nash", "correlated", "hannan"))
    print(f"\nshapley, three sets at {joint[..., 0, 0].size:,} points: {seconds:.3f} s of CPU")


if __name__ == "__main__":
    main()
