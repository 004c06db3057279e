"""Nash solvers against their fastest peers, on the same random games: python benchmarks/enumeration.py

Every time runs from an array of payoffs to the answer, so it includes making each library's game.
"""

import time
import warnings

import nashpy
import numpy as np
from quantecon import game_theory
from quantecon.optimize import minmax
from threadpoolctl import threadpool_limits

import gamedyn as gd
from gamedyn.equilibria.nash import warming


def seconds(solve, tables):
    """The least processor time for each game in a few passes, and the answers."""
    solve(tables[0])
    times = []
    while len(times) < 5 and sum(times) < 0.3:
        start = time.process_time()
        answers = [solve(table) for table in tables]
        times.append(time.process_time() - start)
    return min(times) / len(tables), np.array(answers)


def count(field):
    def solve(payoffs):
        found = gd.nash_equilibria(gd.Game(payoffs))
        assert found.complete
        return len(getattr(found, field))

    return solve


def quantecon(method):
    return lambda payoffs: len(method(game_theory.NormalFormGame(payoffs.transpose(1, 2, 0))))


# Each peer, and the most actions at which it is worth waiting for.
PEERS = {
    "QuantEcon's supports": (quantecon(game_theory.support_enumeration), 6),
    "QuantEcon's vertices": (quantecon(game_theory.vertex_enumeration), 14),
    "Nashpy": (lambda payoffs: len(list(nashpy.Game(*payoffs).support_enumeration())), 4),
}


def or_failure(solve):
    def attempt(payoffs):
        try:
            return solve(payoffs)
        except RuntimeError:  # Qhull refuses some games with ties
            return -1

    return attempt


def equilibria(random):
    print("Every equilibrium: our two times over each peer's (and the share of games that it miscounts)")
    for size, games in [(2, 200), (3, 200), (4, 100), (6, 100), (8, 50), (10, 30), (12, 15), (14, 3)]:
        shape = (games, 2, size, size)
        for kind, tables in [("floats", random.random(shape)), ("integers", random.integers(0, 10, shape))]:
            (ours, found), (exactly, _) = seconds(count("extreme"), tables), seconds(count("exact"), tables)
            line = (
                f"  {size}x{size} {kind}: {ours * 1e6:,.0f} µs, or {exactly * 1e6:,.0f} with fractions read"
            )
            for name, (solve, most) in PEERS.items():
                if size <= most:
                    theirs, expected = seconds(or_failure(solve), tables)
                    assert kind == "integers" or name == "Nashpy" or (found == expected).all()
                    wrong = (found != expected).mean()
                    line += f"; {name} {ours / theirs:.2f}, {exactly / theirs:.2f} ({wrong:.0%})"
            print(line)


def nashpy_value(table):
    x, y = nashpy.Game(table).linear_program()
    return x @ table @ y


def values(random):
    print("The value of a zero-sum game: our time over each peer's, and the same given a Game")
    for size, count in [(3, 100), (10, 100), (30, 50), (100, 10), (300, 2), (600, 1)]:
        tables = random.random((count, size, size))
        ours, found = seconds(lambda table: gd.solve_zero_sum(gd.Game([table, -table])).value, tables)
        games = [gd.Game([table, -table]) for table in tables]
        given, _ = seconds(lambda game: gd.solve_zero_sum(game).value, games)
        line = f"  {size}x{size}: {ours * 1e6:,.0f} µs, {given * 1e6:,.0f}"
        peers = {"QuantEcon": lambda table: minmax(table)[0]} | (
            {"Nashpy": nashpy_value} if size < 600 else {}
        )
        for name, solve in peers.items():
            theirs, expected = seconds(solve, tables)
            assert np.allclose(found, expected)
            line += f"; {name} {ours / theirs:.2f}, {given / theirs:.2f}"
        print(line)


if __name__ == "__main__":
    threadpool_limits(1)
    warnings.simplefilter("ignore")  # Nashpy's, about ties
    warming.MAX_PLAIN_TOTAL = 0  # compilation is left out for every library
    equilibria(np.random.default_rng(2))
    values(np.random.default_rng(2))
