"""Games without a table, played by their own referees, against their expanded tables and closed forms."""

import json

import networkx as nx
import numpy as np
import pytest

import gamedyn as gd
from gamedyn.games import (
    ChangingGame,
    CongestionGame,
    FunctionGame,
    GraphicalGame,
    PolymatrixGame,
    RoutingGame,
)
from gamedyn.runs import referees
from gamedyn.runs.stage import Stage

RANDOM = np.random.default_rng(0)
SHAPE = (2, 3, 7, 2)
EDGES = [(0, 1), (1, 2), (2, 0), (2, 3)]
TABLE = RANDOM.integers(-9, 9, (4, *SHAPE))


def polymatrix():
    pairs = [(u, v, {"payoffs": 2 * RANDOM.integers(-9, 9, (2, SHAPE[u], SHAPE[v]))}) for u, v in EDGES]
    return PolymatrixGame(nx.DiGraph(pairs))


def graphical():
    graph = nx.Graph(EDGES)
    return GraphicalGame(
        graph, {k: RANDOM.integers(9, size=[SHAPE[j] for j in (k, *graph[k])]) for k in graph}
    )


GAMES = {
    "polymatrix": polymatrix(),
    "graphical": graphical(),
    "congestion": CongestionGame(
        {"a": [1, 2], "b": [0, 0, 1], "c": lambda load: 7 % (load + 1), "d": 4},
        [(3, [["a", "b"], ["c"], ["b", "d"]]), (2, {"Out": [], "In": ["a", "c"]})],
    ),
    "routing": gd.load_game("braess-network(players=4)"),
    "function": FunctionGame(lambda k, a: TABLE[k, a[0], a[1], a[2], a[3]], SHAPE),
}


@pytest.fixture
def own_referees(monkeypatch):
    """Small games are otherwise played through their tables."""
    monkeypatch.setattr(referees, "SMALL_TABLE", 0)


def assert_same_measures(run, other, tolerance=1e-11):
    for name in ("nash-marginals", "correlated", "hannan"):
        np.testing.assert_allclose(run.gap(name), other.gap(name), atol=tolerance)
    for kind in ("external", "internal", "swap"):
        np.testing.assert_allclose(run.regret(kind), other.regret(kind), atol=tolerance)
    np.testing.assert_allclose(run.average_payoffs, other.average_payoffs, atol=tolerance)
    np.testing.assert_allclose(np.dstack(run.marginals), np.dstack(other.marginals), atol=tolerance)


@pytest.mark.parametrize("kind", GAMES)
@pytest.mark.parametrize("order", ["simultaneous", "alternating", "fixed"])
def test_a_game_and_its_table_give_the_same_play_and_gaps(kind, order, own_referees):
    game, options = GAMES[kind], {"seed": 1, "order": order, "threads": 1, "checkpoints": 5}
    rules = ["hedge", "exp3", "regret-matching", *["hedge"] * (len(game.shape) - 3)]
    rules[-1] = "hedge" if kind == "function" else "fictitious-play"
    run, table = (gd.simulate(each, rules, 200, **options) for each in (game, game.expanded()))
    assert not Stage(run.setup, range(1), 1).referee.by_table
    np.testing.assert_array_equal(np.dstack(run.strategies), np.dstack(table.strategies))
    np.testing.assert_array_equal(run.joint, table.joint)
    assert_same_measures(run, table)
    np.testing.assert_allclose(
        run.regret("swap", expected=True), table.regret("swap", expected=True), atol=1e-11
    )
    np.testing.assert_array_equal(run.time_in_equilibrium(0.77), table.time_in_equilibrium(0.77))
    gains = [{each.player: each.gain for each in own.explain().deviations} for own in (run, table)]
    assert gains[0] == pytest.approx(gains[1])

    run, table = (
        gd.simulate(each, "hedge", 40, play="expected", **options) for each in (game, game.expanded())
    )
    assert_same_measures(run, table, 1e-8)


@pytest.mark.parametrize("kind", ["polymatrix", "graphical", "congestion"])
def test_lanes_play_as_the_table_does(kind, own_referees):
    game = GAMES[kind]
    run, table = (gd.simulate(each, "hedge", 60, 12, seed=1, threads=1) for each in (game, game.expanded()))
    np.testing.assert_array_equal(np.dstack(run.strategies), np.dstack(table.strategies))
    np.testing.assert_allclose(run.regret("swap"), table.regret("swap"), atol=1e-11)


def test_standard_monitoring_shows_the_neighbourhood(own_referees):
    game = PolymatrixGame(nx.complete_graph(3), [[3, 0], [1, 2]])
    rule = "regret-testing(period=20, tolerance=0.1)"
    run, table = (gd.simulate(each, rule, 200, seed=1, leap=False) for each in (game, game.expanded()))
    np.testing.assert_array_equal(run.joint, table.joint)
    run, table = (gd.simulate(each, "calibrated", 50, seed=1) for each in (game, game.expanded()))
    np.testing.assert_array_equal(run.calibration(1), table.calibration(1))
    seat = Stage(gd.simulate("ring(players=30)", rule, 1).setup, range(1), 1).seats[7]
    assert (seat.monitoring.player, seat.monitoring.shape) == (1, (2, 2, 2))
    for game, cause in (
        (PolymatrixGame(nx.star_graph(30), np.eye(2)), "too large"),
        ("switching", "changes"),
    ):
        with pytest.raises(gd.GamedynError, match=cause):
            gd.simulate(game, rule, 1)


def test_a_thousand_players_have_the_regrets_of_their_history():
    run = gd.simulate("ring(players=1000, game=shapley)", "hedge", 50, seed=2, checkpoints=2)
    played, (row, column) = run.history().actions, gd.load_game("shapley").payoffs
    payoffs = row.T[np.roll(played, -1, axis=1)] + column[np.roll(played, 1, axis=1)]
    earned = np.take_along_axis(payoffs, played[..., None], axis=2).mean(axis=0)[:, 0]
    np.testing.assert_allclose(run.regret()[0, -1], payoffs.mean(axis=0).max(axis=1) - earned, atol=1e-12)
    assert run.welfare[0, -1] == pytest.approx(earned.sum())
    assert run.to_frame().filter(like="distance").empty
    game = run.game
    for needs_table in (
        lambda: run.joint,
        lambda: run.distance("nash"),
        game.expanded,
        lambda: gd.nash_equilibria(game),
    ):
        with pytest.raises(gd.GamedynError, match=r"whole payoff table.*about 1e477 profiles"):
            needs_table()


@pytest.mark.parametrize(("shortcut", "cost"), [(True, 80), (False, 65)])
def test_braess_drivers_reach_the_equilibrium_cost(shortcut, cost):
    run = gd.simulate(f"braess-network(players=200, shortcut={shortcut})", "hedge", 10_000, seed=1)
    assert -run.welfare[0, -1] / 200 == pytest.approx(cost, abs=0.25)
    assert run.gap("hannan")[0, -1] < 0.15


def test_a_large_function_game_plays_as_its_graph_does():
    game = FunctionGame(lambda k, a: 1 * (a[k] == a[k - 1]), [2] * 40, payoff_range=(0, 1))
    graph = nx.cycle_graph(40, nx.DiGraph).reverse()
    run, other = (gd.simulate(each, "hedge", 80, seed=1) for each in (game, PolymatrixGame(graph, np.eye(2))))
    np.testing.assert_array_equal(run.regret(), other.regret())
    with pytest.raises(gd.GamedynError, match="every profile"):
        gd.simulate(game, "hedge", 5, play="expected")
    with pytest.raises(gd.GamedynError, match="outside payoff_range"):
        gd.simulate(FunctionGame(lambda k, a: 2.0 * (a.sum() == 0), [2] * 14, (0, 1)), "fixed(action=0)", 5)


def test_a_function_that_does_not_compile_runs_in_python():
    prizes = {0: 0.0, 1: 1.0}
    with pytest.warns(UserWarning, match="slowly"):
        run = gd.simulate(FunctionGame(lambda k, a: prizes[a[k]], [2] * 14, (0, 1)), "hedge", 30, seed=1)
    np.testing.assert_allclose(run.average_payoffs[0, -1], [own[0, -1, 1] for own in run.marginals])


@pytest.mark.parametrize("order", ["simultaneous", "alternating"])
def test_a_changing_game_pays_by_the_round(order):
    game = ChangingGame(RANDOM.integers(9, size=(3, 2, 2, 3)), durations=[5, 1, 3])
    run = gd.simulate(game, "hedge(eta=0.1)", 13, seed=1, order=order).extend(17)
    history = run.history()
    tables = np.array([game.at(t).payoffs for t in range(1, 31)])
    rounds, (first, second) = np.arange(30), history.actions.T
    payoffs = tables[rounds, 0, :, second]
    weights = np.exp(0.1 * (np.cumsum(payoffs, axis=0) - payoffs))
    np.testing.assert_allclose(history.strategies[0], weights / weights.sum(axis=1, keepdims=True))
    assert run.regret()[0, -1, 0] == pytest.approx(payoffs.mean(axis=0).max() - payoffs[rounds, first].mean())
    assert run.joint[0, -1, 0, 0] == pytest.approx(np.mean((first == 0) & (second == 0)))
    for needs_one_table in (run.gap, run.distance):
        with pytest.raises(gd.GamedynError, match="change over time"):
            needs_one_table("nash-marginals")


def test_follow_the_leader_loses_every_round_of_a_given_sequence():
    game = ChangingGame.from_losses([[0.5, 0], *[[0, 1], [1, 0]] * 50])
    assert gd.simulate(game, "fictitious-play", 101, seed=0).average_payoffs[0, -1, 0] <= -100 / 101


@pytest.mark.parametrize(
    ("game", "rule"),
    [
        ("ring(players=30)", "hedge"),
        ("switching(duration=7)", "hedge"),
        ("grid-network(side=8, period=9)", "path-hedge"),
    ],
)
def test_runs_are_saved_extended_and_printed(game, rule, tmp_path, command):
    gd.simulate(game, rule, 20, seed=1).save(tmp_path / "a.run")
    longer, whole = gd.load_run(tmp_path / "a.run").extend(30), gd.simulate(game, rule, 50, seed=1)
    assert longer.game == whole.game
    np.testing.assert_array_equal(longer.regret()[:, -1], whole.regret()[:, -1])
    arguments = "run", game, "--rule", rule, "--rounds", 50, "--seed", 1
    printed = command(*arguments)
    assert printed.status == 0 and "Hannan gap" in printed.out and printed.out.count("\n") < 50
    assert json.loads(command(*arguments, "--json").out)["welfare"]["median"] == whole.welfare[0].tolist()


def test_a_network_with_cycles_and_parallel_edges():
    network = nx.MultiGraph([("s", "t", {"cost": 9}), ("s", "t", {"cost": [0, 4]})])
    network.add_edges_from([("s", "m"), ("m", "t")], cost=[1, 1])
    game = RoutingGame(network, [("s", "t", 1), ("t", "s", 1)])
    assert game.actions == (("s>t", "s>t#2", "s>m>t"), ("t>s", "t>s#2", "t>m>s"))
    assert (-game.payoffs[0]).tolist() == [[9, 9, 9], [4, 8, 4], [4, 4, 6]]
    with pytest.raises(gd.GamedynError, match="without cycles"):
        gd.simulate(game, "path-hedge", 5)


def test_a_saved_game_adds_its_tables_in_the_same_order(tmp_path):
    graph = nx.complete_graph(14)
    nx.set_edge_attributes(graph, {edge: RANDOM.normal(size=(2, 2)) for edge in graph.edges}, "payoffs")
    game = PolymatrixGame(graph)
    game.save(tmp_path / "g.toml")
    run, again = (gd.simulate(each, "hedge", 30, seed=1) for each in (game, tmp_path / "g.toml"))
    np.testing.assert_array_equal(run.strategies, again.strategies)
    assert [ax.get_ylabel() for ax in run.plot().axes] == ["Payoff per round", "Gap", "Regret per round"]
