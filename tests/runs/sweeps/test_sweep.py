import numpy as np
import pandas as pd
import pytest

import gamedyn as gd
from gamedyn.games.formats.sheets import Sheet
from gamedyn.plots.comparison import comparison
from gamedyn.rules import registry
from gamedyn.runs import recording
from gamedyn.runs.referee import scaled_losses
from gamedyn.runs.sweeps import pieces, save_table
from gamedyn.runs.sweeps.ensembles import Ensemble, EnsembleReferee


def assert_rows_are_simulated(table, sets=(), **options):
    """Each replicate's rows, made again from nothing but the names in them."""
    for (game, rules, seed, replicate), rows in table.groupby(["game", "rules", "seed", "replicate"]):
        run = gd.simulate(
            game, rules.split(" vs "), replicates=replicate + 1, seed=seed, threads=1, **options
        )
        again = run.to_frame(sets).query("replicate == @replicate").head(len(rows))
        for name in again:
            np.testing.assert_allclose(rows[name], again[name], 0, 1e-9 * ("distance" in name), err_msg=name)


def test_every_combination_is_a_simulation():
    table = gd.sweep(
        ["chicken", "jordan"],
        ["hedge", gd.rules.Hedge(eta=2)],
        rounds=30,
        replicates=2,
        grid={"eta": np.array([0.1, 1]), "noise": [0, 0.5]},
        checkpoints=[10],
        distances="coarse-correlated",
    )
    assert list(table["rules"].unique()) == ["hedge(eta=0.1)", "hedge(eta=1.0)", "hedge(eta=2.0)"]
    assert len(table) == 2 * 3 * 2 * 2 * 2
    assert table["eta"].isna().equals(table["rules"] == "hedge(eta=2.0)")
    assert table["payoff_2"].isna().equals(table["game"] == "chicken")
    for noise, rows in table.groupby("noise"):
        assert_rows_are_simulated(rows, ["hannan"], rounds=30, checkpoints=[10], noise=noise)
    assert eval(table.attrs["recipe"]).equals(table)


def test_games_without_a_table():
    games = ["ring(players=30)", "grid-network(side=2, period=5, seed=0..1)"]
    table = gd.sweep(games, "hedge", 40, checkpoints=[5, 20], stop={"hannan": 0.2})
    assert_rows_are_simulated(table, rounds=40, checkpoints=[5, 20])
    with pytest.raises(gd.GamedynError, match="needs one whole payoff table"):
        gd.sweep(games, "hedge", 40, distances="nash")


def test_placeholders_labels_and_parameters_of_families():
    games = {"square": "random(actions={n}, seed=1..2)", "plain": "zero-sum"}
    table = gd.sweep(games, {"H": "hedge(eta={step})"}, 1, grid={"n": [2, 4], "step": "1/2", "actions": [5]})
    assert table[["case", "line_up", "game", "rules"]].to_numpy().tolist() == [
        *(
            ["square", "H", f"random(actions={n}, seed={s})", "hedge(eta=0.5)"]
            for n in (2, 4)
            for s in (1, 2)
        ),
        ["plain", "H", "zero-sum(actions=5)", "hedge(eta=0.5)"],
    ]


@pytest.mark.parametrize(
    ("games", "rules", "options"),
    [
        ("random(seed=5..13)", "hedge", {"noise": 0.1}),
        ("zero-sum(actions=[2, 17], seed=0 .. 7)", "hedge", {"start": "random"}),
        ("correlated(actions=[2, 3, 2], seed=0..7)", "hedge", {"play": "expected", "order": "alternating"}),
        ("random(seed=0..2)", "fictitious-play", {}),
        ("harmonic(seed=0..2)", "fictitious-play", {}),
        ("random(actions=2, seed=0..1)", "calibrated", {}),  # it reads its table, so games take turns
    ],
)
def test_each_row_of_an_ensemble_is_a_simulation_of_its_own_game(monkeypatch, games, rules, options):
    stages = []
    monkeypatch.setattr(
        pieces, "record", lambda stage, *rest: stages.append(stage) or recording.record(stage, *rest)
    )
    options |= {"rounds": 60, "checkpoints": 3}
    table = gd.sweep(games, rules, replicates=2, seed=3, distances=["correlated"], threads=1, **options)
    assert len(stages) == (2 if rules == "calibrated" else table.attrs["pieces"])
    assert table["replicate"].unique().tolist() == list(range(2 * table["game"].nunique()))
    assert_rows_are_simulated(table, ["correlated"], **options)


@pytest.mark.parametrize(
    ("games", "rule", "options"),
    [
        ("random(seed=0..19)", "hedge", {}),
        ("generic-3x3", "hedge", {"replicates": 20, "keep_joint": False, "distances": "hannan"}),
        ("matching-pennies", "fictitious-play(ties=random)", {"replicates": 20}),
    ],
)
def test_stopping_cuts_each_replicate_at_its_own_first_small_gap(monkeypatch, games, rule, options):
    monkeypatch.setattr(pieces, "STRETCH_WORK", 500)
    options |= {"rounds": 3000, "checkpoints": [10, 30, 31, 100, 300, 1000], "seed": 0, "threads": 1}
    whole, cut = gd.sweep(games, rule, **options), gd.sweep(games, rule, stop={"hannan": 0.04}, **options)
    met = whole["hannan_gap"] <= 0.04
    expected = whole.assign(stopped=met)[met.groupby(whole["replicate"]).cumsum() - met == 0]
    pd.testing.assert_frame_equal(cut, expected.reset_index(drop=True), check_exact=True)
    assert cut.query("stopped")["round"].nunique() > 1


def test_stopping_can_wait_for_a_lucky_start_to_pass():
    settings = {"games": "prisoners-dilemma", "rules": "hedge", "rounds": 99, "checkpoints": [1, 10, 20]}
    assert gd.sweep(**settings, stop={"hannan": 9})["round"].max() == 1
    assert gd.sweep(**settings, stop={"hannan": 9, "after": 10})["round"].max() == 10


def test_stopping_saves_the_rounds():
    table = gd.sweep("prisoners-dilemma", "hedge", 1e14, checkpoints=[1e3, 1e7], stop={"hannan": 0.1}, seed=0)
    assert table[["round", "stopped"]].to_numpy().tolist() == [[1000, True]]


def test_a_users_uncompiled_rule_sweeps_and_stops(monkeypatch):
    monkeypatch.setattr(registry, "_rules", registry.all_rules())
    monkeypatch.setattr(pieces, "STRETCH_WORK", 1)

    class Greedy(gd.Rule):
        mode = "python"

        def memory(self, seat):
            return {"seen": [], "double": 2 * seat.scale.unit.fill}

        @staticmethod
        def choose(me, p):
            p[:] = np.arange(me.n) == (np.argmin(np.sum(me.seen, axis=0)) if me.seen else 0)

        @staticmethod
        def learn(me, loss):
            me.seen.append(loss.copy())

    table = gd.sweep("random(seed=0..3)", Greedy, 20, checkpoints=4, stop={"hannan": 0.05})
    assert_rows_are_simulated(table, rounds=20, checkpoints=4)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grid": {"etta": [1]}}, "Did you mean 'eta'"),
        ({"grid": {"eta": []}}, "no values for eta"),
        ({"grid": {"eta": [1, 1.0]}}, "repeats"),
        ({"grid": {"eta": [1, -1]}}, "eta must be"),
        ({"grid": {"rounds": [5]}}, "both set and in the grid"),
        ({"grid": {"seed": [5]}}, "Use replicates"),
        ({"grid": {"eta": range(1, 1000), "noise": range(1000)}}, "more than 100,000"),
        ({"rules": "hedge(eta={step})"}, "no values for {step}"),
        ({"rules": ["hedge", "hedge"]}, "twice"),
        ({"rules": [["hedge"] * 3]}, "chicken under hedge: The game has 2 players"),
        ({"rules": "exp3", "play": "expected"}, "drawn actions"),
        ({"games": "random(seed=9..1)"}, "lowest first"),
        ({"games": "random(seed=1..999999999999)"}, "GB of memory"),
        ({"games": []}, "empty"),
        ({"rounds": None}, "Add rounds"),
        ({"noize": 1}, "Did you mean 'noise'"),
        ({"stop": 0.1}, "Give a set and its gap"),
        ({"stop": {"nash": 0.1}}, "gap"),
        ({"output": "table.xlsx"}, "Use .csv or .parquet"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(tmp_path, settings, message):
    with pytest.raises(gd.GamedynError, match=message):
        gd.sweep(
            **{"games": "chicken", "rules": "hedge", "rounds": 10} | settings, folder=tmp_path / "pieces"
        )
    assert not list(tmp_path.iterdir())


def test_files_hold_the_table_exactly_and_names_stay_text(tmp_path):
    games = {"=1+1": "chicken", 'Zoë, "2"': "jordan"}
    table = gd.sweep(games, "hedge", 20, checkpoints=2, output=tmp_path / "table.csv")
    assert b"\n'=1+1," in (tmp_path / "table.csv").read_bytes()
    assert [cells[0] for _, cells in Sheet.open(tmp_path / "table.csv")][1::2] == list(games)
    read = pd.read_csv(tmp_path / "table.csv", engine="pyarrow")
    pd.testing.assert_frame_equal(read.loc[:, "seed":], table.loc[:, "seed":], check_exact=True)
    save_table(table, tmp_path / "table.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "table.parquet"), table, check_exact=True)


def test_comparisons_draw_medians_in_which_stopped_replicates_still_count(tmp_path):
    grid = {"eta": [0.1, 1], "actions": [2, 3]}
    table = gd.sweep(
        "random(seed=0..8)", "hedge", 300, seed=0, grid=grid, checkpoints=[30], stop={"hannan": 0.05}
    )
    last = table.query("actions == 3").groupby(["eta", "replicate"]).last().groupby("eta")
    assert 0 < table.query("round == 30 and actions == 3")["stopped"].mean() < 1
    picture = comparison(table, tmp_path / "time.svg", measure="payoff_0")
    assert picture.axes[1].get_title() == "random(seed=0..8), actions=3"
    assert [line.get_ydata()[-1] for line in picture.axes[1].lines] == last["payoff_0"].median().tolist()
    assert "gd.sweep(" in (tmp_path / "time.svg").read_text()
    (line,) = comparison(table, measure="hannan_gap", x="eta").axes[1].lines
    np.testing.assert_allclose(line.get_xydata(), last["hannan_gap"].median().reset_index())
    with pytest.raises(gd.GamedynError, match="Add its set"):
        comparison(table, measure="nash_distance")


def test_a_rule_checks_its_parameters_against_every_game_of_an_ensemble():
    lowest = [gd.load_game(f"correlated(seed={seed})").payoffs.min() for seed in range(16)]
    eta = -2 / (lowest[0] + min(lowest))
    with pytest.raises(gd.GamedynError, match=r"correlated\(seed=[1-9]\d?\): multilinear.*wipe out"):
        gd.sweep("correlated(seed=0..15)", f"multilinear(eta={eta})", 5)


def test_only_games_that_may_have_whole_losses_are_searched():
    generator = np.random.default_rng(0)
    drawn = generator.random((200, 2, 2))
    coarse = np.floor(drawn * 2.0 ** generator.integers(36, 50, (200, 1, 1))) / 2**50
    may_be_whole = Ensemble.parse("random(actions=2, seed=0..1)").may_be_whole
    whole = np.array([gd.Game([own, own]).whole_losses(0) is not None for own in coarse])
    assert whole.any() and may_be_whole(coarse)[whole].all() and not may_be_whole(drawn).any()


@pytest.mark.parametrize("key", ["welfare", "payoff_0", "hannan_gap"])
def test_a_grid_key_cannot_be_overwritten_by_a_measure(key):
    with pytest.raises(gd.GamedynError, match="names a column"):
        gd.sweep("chicken", f"hedge(eta={{{key}}})", 5, grid={key: [1, 2]})


def test_a_later_piece_replays_its_own_replicates(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_PIECE", 2)
    options = {"rounds": 200, "replicates": 5, "checkpoints": 1, "seed": 0}
    table = gd.sweep("shapley", "hedge", keep_joint=False, distances="correlated", **options)
    distances = gd.simulate("shapley", "hedge", **options).distance("correlated").value[:, 0]
    np.testing.assert_allclose(table["correlated_distance_upper"], distances, atol=1e-9)


@pytest.mark.parametrize("family", ["potential", "harmonic", "random"])
@pytest.mark.parametrize("actions", [[1, 1], [1, 2], [3, 3], [2, 3, 2]])
def test_an_ensemble_has_the_whole_losses_of_each_of_its_games(family, actions):
    ensemble, numbers = Ensemble.parse(f"{family}(actions={actions}, seed=0..39)"), np.arange(40)
    whole = [np.ones(40, bool)] * len(actions)
    mixed = EnsembleReferee(ensemble.game(0), ensemble.payoffs(range(40)), whole, lambda x: x)
    for i, k in np.ndindex(40, len(actions)):
        table, scale = scaled_losses(ensemble.game(i), k, whole=True)
        assert np.array_equal(mixed.tables[k].fill(numbers)[i], table)
        for part in ("best", "unit", "worst_loss"):
            assert getattr(mixed.scales[k], part).fill(numbers)[i] == getattr(scale, part).fill


def test_a_csv_table_holds_every_float_exactly(tmp_path):
    floats = np.random.default_rng(0).integers(2**64, size=25_000, dtype=np.uint64).view(float)
    floats[:6] = 0, -3, 1e22, np.inf, np.nan, 5e-324
    table = pd.DataFrame({"x": floats, "whole": -2.0, "count": 7, "stopped": True, "name": None})
    save_table(table, tmp_path / "table.csv")
    _, *rows = (cells for _, cells in Sheet.open(tmp_path / "table.csv"))
    np.testing.assert_array_equal([float(row[0] or "nan") for row in rows], floats)
    assert {tuple(row[1:]) for row in rows} == {("-2.0", "7", "True")}
