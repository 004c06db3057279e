"""Taylor series for the replicator equation, against LSODA and closed forms."""

import numpy as np
import pytest

from gamedyn import Game
from gamedyn.flows import integrate, series
from gamedyn.flows.solvers import Solver
from gamedyn.flows.system import System

HAWK_DOVE = np.array([[-1, 2], [0, 0]])


def rows_by_series(game, start, times, symmetric=False):
    system = System(game, "replicator", symmetric)
    logs, out = system.state(system.shares(start)), np.empty((len(times), system.length))
    return series.Series(system, 1e-8).follow(logs, times, out)[1]


def by_lsoda(game, start, times, symmetric=False):
    system = System(game, "replicator", symmetric)
    states = Solver(system, times[-1], 1e-12).states(system.state(system.shares(start)), np.append(0, times))
    return system.as_shares(states[1:])


@pytest.mark.parametrize("seed", range(60))
def test_every_share_agrees_with_lsoda_in_its_own_digits(seed):
    random = np.random.default_rng(seed)
    m, n = random.integers(1, 12, 2)
    symmetric, scale = seed % 3 == 0, 10.0 ** random.integers(-30, 30)
    a, b = random.normal(size=(2, m, m if symmetric else n)) + random.choice([0, 3, 1e7])
    game = Game(np.array([a, [a.T, -a, b][seed % 3]]) * scale)
    start = [random.dirichlet(np.ones(size)) for size in game.shape]
    for own in start:
        own[1:] *= random.choice([1, 1, 1e-40, 0], len(own) - 1)
        own /= own.sum()
    start, times = start[0] if symmetric else start, np.sort(random.uniform(0, 8, 30)) / scale
    path = integrate(game, start=start, times=times, symmetric=symmetric)
    expected = by_lsoda(Game(game.payoffs * (1 / scale)), start, times * scale, symmetric)
    assert np.hstack(path.strategies) == pytest.approx(expected, rel=2e-6, abs=0)


@pytest.mark.parametrize("rare", [0.5, 1e-9, 1e-100])
@pytest.mark.parametrize("count", [2, 5000])
def test_a_rare_action_takes_over_on_time(rare, count):
    table = np.array([[1, 1], [0, 0]])
    path = integrate(Game([table, table.T]), start=[rare, 1 - rare], until=240, times=count, symmetric=True)
    odds = rare / (1 - rare) * np.exp(path.times)
    assert path.strategies[0] == pytest.approx(
        np.c_[odds, np.ones(count)] / (1 + odds[:, None]), rel=1e-6, abs=0
    )


def test_a_start_close_to_an_unstable_rest_point_leaves_it():
    game, times = Game([np.eye(2)] * 2), np.linspace(0, 50, 11)
    path = integrate(game, start=[0.5 + 1e-11, 0.5 - 1e-11], times=times, symmetric=True)
    gap = 2e-11 * np.exp(times / 2)
    assert 2 * path.strategies[0][:, 0] - 1 == pytest.approx(gap / np.hypot(1, gap), rel=1e-2)


@pytest.mark.parametrize(
    ("table", "until"), [(HAWK_DOVE * 1e6, 1e3), (np.eye(2), 1e9), (HAWK_DOVE * 1e40, 1e-10)]
)
def test_stiff_and_endless_paths_go_to_lsoda(table, until):
    game, times = Game([table, table.T]), np.linspace(0, until, 50)
    assert rows_by_series(game, [0.6, 0.4], times, symmetric=True) < 2


def test_lsoda_takes_over_in_the_middle_of_a_path():
    game, start, times = Game([np.eye(3)] * 2), [[0.4, 0.3, 0.3], [0.3, 0.35, 0.35]], np.linspace(0, 200, 400)
    assert 1 < rows_by_series(game, start, times) < 399
    path = integrate(game, start=start, times=times)
    assert np.hstack(path.strategies) == pytest.approx(by_lsoda(game, start, times), rel=1e-5, abs=0)


def test_series_follow_an_ordinary_path_to_its_end():
    game = Game(np.random.default_rng(0).normal(size=(2, 40, 50)))
    assert rows_by_series(game, None, np.linspace(0, 10, 99)) == 99
    assert integrate(game, times=[0]).final[0] == pytest.approx(1 / 40)
