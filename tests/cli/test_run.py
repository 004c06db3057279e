import json
import shlex

import numpy as np
import pandas as pd
import pytest

import gamedyn as gd

QUICK = ("--rounds", "1e3", "--replicates", "3", "--seed", "0")


def test_the_main_job_prints_a_table_and_draws_it(command, tmp_path):
    outcome = command("run", "shapley", "--rule", "internal-regret", *QUICK, "--plot", tmp_path / "run.png")
    run = gd.simulate("shapley", "internal-regret", 1000, 3, 0)
    last_row = next(line for line in outcome.out.splitlines() if line.strip().startswith("1,000  "))
    for name in ("nash", "correlated", "hannan"):
        assert f"{np.median(run.distance(name).value[:, -1]):.4f}" in last_row
    assert outcome.status == 0 and "Internal regret" in outcome.out
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")


def test_a_runs_command_makes_it_again(command):
    options = {"checkpoints": [9], "start": [[0.2, 0.3, 0.5], "2"], "order": "alternating", "noise": 0.1}
    run = gd.simulate("shapley", ["hedge(eta=0.5)", "fictitious-play"], 70, leap=False, **options)
    data = json.loads(command(*shlex.split(run.command)[1:], "--json").out)
    assert data["recipe"] == run.recipe and data["times"] == [9, 70]
    assert data["gaps"]["correlated"]["median"] == run.gap("correlated")[0].tolist()


def test_a_gambit_file_of_three_players(command, corpus):
    data = json.loads(command("run", corpus / "files/gambit_contrib_3x3x3.nfg", *QUICK, "--json").out)
    lower, upper = (data["distances"]["nash"][end]["median"] for end in ("lower", "upper"))
    assert len(data["players"]) == 3 and np.allclose(lower, upper, atol=1e-6)


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("shapely", "Did you mean 'shapley'"),
        ("shapley --rule hegde", "Did you mean 'hedge'"),
        ("shapley --rule hedge(etta=1)", "Did you mean 'eta'"),
        ("shapley --rule hedge --rule hedge --rule hedge", "3 rules"),
        ("shapley --rounds 0", "rounds must be"),
        ("shapley --rounds many", "rounds must be"),
        ("shapley --rounds 1,00", "--rounds '1,00'. Write a number"),
        ("shapley --checkpoints 10,100", "--checkpoints '10,100'. Write a list"),
        ("shapley --start 0.6,0.3,0.1", "an entry for each player"),
        ("shapley --rule hedge,exp3", "--rule hedge --rule exp3"),
        ("shapley --replicates 1e9", "GB of memory"),
        ("shapley --rouds 5", "--rounds"),
        ("shapley --rounds 1e12 --plot missing/x.png", "does not exist"),
        ("shapley --rounds 1e12 --plot x.bmpp", "png"),
        ("ring(players=100) --rounds 1e12 --report x.html", "payoff table"),
        ("cut.nfg", "cut.nfg"),
        ("nan.nfg", "nan"),
    ],
)
def test_bad_input_gets_one_message_at_once(command, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    header = 'NFG 1 R "" { "A" "B" } { 2 1 }\n'
    (tmp_path / "cut.nfg").write_text(header + "1 2 3")
    (tmp_path / "nan.nfg").write_text(header + "1 2 nan 4")
    outcome = command("run", *arguments.split())
    assert (outcome.status, outcome.out, outcome.err.count("Error")) == (2, "", 1) and message in outcome.err


def test_rules_lists_every_rule_and_describes_one(command):
    listed = json.loads(command("rules", "--json").out)
    assert sorted(rule["name"] for rule in listed) == gd.rule_names()
    assert "Section 3.4" in command("rules").out
    assert "step size" in command("rules", "hedge").out


def test_rules_looks_for_a_word(command):
    found = {rule["name"] for rule in json.loads(command("rules", "Bandit", "--json").out)}
    assert {"exp3", "ucb"} <= found and "hedge" not in found
    assert command("rules", "list").out == command("rules").out
    assert "Did you mean 'hedge'" in command("rules", "hegde").err


def test_a_run_saved_as_csv_is_its_table(command, tmp_path):
    outcome = command("run", "chicken", "--rounds", "1,000", "--seed", 0, "--save", tmp_path / "run.csv")
    expected = gd.simulate("chicken", "hedge", 1000, seed=0).to_frame()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "run.csv"), expected, check_dtype=False)
    assert "Wrote" in outcome.out


def test_a_large_table_gets_gaps_unless_distances_are_asked_for(command, tmp_path):
    large = "run", "random(actions=[72, 2])", "--rounds", 20, "--seed", 0, "--checkpoints", 1
    outcome = command(*large, "--plot", tmp_path / "gaps.png")
    assert "Correlated gap" in outcome.out and "--distances" in outcome.out and "L1" not in outcome.out
    assert "L1 distance" in command(*large, "--distances").out
    assert json.loads(command("run", "chicken", "--no-distances", "--json").out)["distances"] == {}
    run = gd.simulate(large[1], "hedge", 20, checkpoints=1)
    assert not run.to_frame().filter(like="distance").size
    assert run.to_frame(["hannan"]).filter(like="distance").size


def test_analyze_notices_swapped_arguments(command):
    assert "Give the game first" in command("analyze", "plays.csv", "shapley").err


def test_a_picture_may_not_overwrite_the_saved_run(command, tmp_path):
    outcome = command("run", "shapley", "--save", tmp_path / "a.png", "--plot", tmp_path / "a.png")
    assert outcome.status == 2 and "overwrite the run" in outcome.err and not list(tmp_path.iterdir())
