"""Continuous time: replicator dynamics beside Nashpy's, and the cost of a table of Lyapunov exponents."""

import time
import timeit
import warnings
from functools import partial
from itertools import product

import nashpy
import numpy as np
from scipy.integrate import solve_ivp
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from gamedyn import Game, flows


def seconds(function):
    function()
    return min(timeit.repeat(function, timer=time.process_time, number=1, repeat=3))


def compare(actions, until, symmetric, zero_sum):
    rng = np.random.default_rng(actions)
    a, b = rng.normal(size=(2, actions, actions))
    if zero_sum:
        a, b = a - a.T, a.T - a
    x, y = rng.dirichlet([5] * actions, size=2)
    times, peer = np.linspace(0, until, 1000), nashpy.Game(a, b)
    if symmetric:
        ours = partial(flows.integrate, Game([a, a.T]), start=x, times=times, symmetric=True)
        theirs = partial(peer.replicator_dynamics, x, times)
    else:
        ours = partial(flows.integrate, Game([a, b]), start=[x, y], times=times)
        theirs = partial(peer.asymmetric_replicator_dynamics, x, y, times)
    truth = reference(a, b, x, y, times, symmetric)
    with warnings.catch_warnings(action="ignore"):  # Nashpy's long paths can leave the simplex
        allowed = abs((theirs() if symmetric else theirs()[0]) - truth).max()
    line = f"{actions:7} {until:5} {1 if symmetric else 2:11} {'zero-sum' if zero_sum else 'general':>8}"
    if not allowed < 1e-3:
        print(f"{line} {seconds(ours) * 1e3:8.2f}  Nashpy is off by {allowed:.0e}")
        return
    for tolerance in 10.0 ** -np.arange(3, 14):
        if abs(ours(tolerance=tolerance).strategies[0] - truth).max() <= allowed:
            break
    peer_time, own, matched = map(seconds, (theirs, ours, partial(ours, tolerance=tolerance)))
    print(
        f"{line} {own * 1e3:8.2f} {peer_time / own:8.1f}x {abs(ours().strategies[0] - truth).max():9.0e}"
        f" {allowed:14.0e} {peer_time / matched:16.1f}x {tolerance:9.0e}"
    )


def reference(a, b, x, y, times, symmetric):
    """The first population's path, by another method at its tightest."""

    def growth(_, logs):
        x, y = (softmax(logs),) * 2 if symmetric else map(softmax, np.split(logs, 2))
        payoffs = [(a @ y, x)] if symmetric else [(a @ y, x), (x @ b, y)]
        return np.concatenate([u - u @ own for u, own in payoffs])

    start = np.log(x if symmetric else np.append(x, y))
    path = solve_ivp(growth, times[[0, -1]], start, "DOP853", times, rtol=1e-13, atol=1e-13)
    return softmax(path.y[: len(x)].T, axis=1)


def chaos_table():
    x = [[0.5, 0.01 * k, 0.5 - 0.01 * k] for k in range(1, 6)]
    for tie in (0, 0.25, 0.5):
        a = np.array([[tie, -1, 1], [1, tie, -1], [-1, 1, tie]])
        largest = flows.lyapunov_exponents(Game([a, -a]), start=[x, [0.5, 0.25, 0.25]], until=2e4, count=1)
        print(f"tie {tie:4}:", *(f"{1000 * value:5.1f}" for value in largest[:, 0]))


if __name__ == "__main__":
    threadpool_limits(1)
    print(
        "actions until populations     game       ms vs Nashpy our error Nashpy's error"
        " at equal accuracy tolerance"
    )
    for case in product((3, 30, 300, 1000), (10, 100), (True, False), (True, False)):
        compare(*case)
    print("\nLargest exponents times 1,000 in the games of Sato, Akiyama and Farmer (2002)")
    began = time.process_time()
    chaos_table()
    print(f"{time.process_time() - began:.1f} s")
