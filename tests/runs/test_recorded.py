import json

import numpy as np
import pandas as pd
import pytest

import gamedyn as gd

RPS = gd.load_game("rock-paper-scissors")
NUMERALS = gd.Game(RPS.payoffs)
ROUNDS = [[0, 1], [0, 1], [2, 0]]
NAMES = [["Rock", "Paper"], ["Rock", "Paper"], ["Scissors", "Rock"]]
GROUPS = "pair,round,Row,Column\nB,2,Paper,Rock\nA,1,Rock,Rock\nb,1,Rock,Paper\nB,3,Paper,Rock\n"


@pytest.fixture
def log(tmp_path):
    def write(text):
        (tmp_path / "plays.csv").write_bytes(text.encode())
        return tmp_path / "plays.csv"

    return write


def test_the_analyzers_see_the_counts_at_every_checkpoint():
    actions = np.random.default_rng(0).integers(0, [2, 3, 4], (200, 3))
    game = gd.Game(np.random.default_rng(1).normal(size=(3, 2, 3, 4)))
    play = gd.analyze(game, actions, checkpoints=[1, 17])
    assert play.times.tolist() == [1, 17, 200]
    for checkpoint, time in enumerate(play.times):
        counts = np.zeros(game.shape)
        for profile in actions[:time]:
            counts[*profile] += 1
        assert play.joint[0, checkpoint] == pytest.approx(counts / time)
    first, second, third = actions.T
    regret = (game.payoffs[1, first, :, third].T - game.payoffs[1, first, second, third]).mean(axis=1).max()
    assert play.regret()[0, -1, 1] == pytest.approx(regret)


@pytest.mark.parametrize(
    "text",
    [
        "Row,Column\nRock,Paper\nRock,Paper\nScissors,Rock\n",
        "\ufeffClass 2b, week 3\r\n\r\n COLUMN ; row ;payoff\r\n"
        "paper;ROCK;0,5\r\n;;\r\nPaper; Rock ;1\r\nRock;Scissors;1",
        "Rock,Paper\nRock,Paper\nScissors,Rock\n",
        "Period,Row's action,column_choice\n3,Scissors,Rock\n1.0,Rock,Paper\nRound 2,Rock,Paper\n",
        "Our game\nAlice,Bob,remark\nRock,Paper,\nRock,Paper,again\nScissors,Rock,\n",
        "player2,Player 1\nPaper,Rock\nPaper,Rock\nRock,Scissors\n",
        ",Row,Column\n0,Rock,Paper\n1,Rock,Paper\n,Row,Column\n0,Scissors,Rock\n",
    ],
)
def test_files_as_people_save_them(log, text):
    assert gd.analyze(RPS, log(text)).history().actions.tolist() == ROUNDS


@pytest.mark.parametrize(
    "plays",
    [
        ROUNDS,
        NAMES,
        np.array(NAMES),
        [[0, "paper"], ("Rock", 1.0), [2, 0]],
        pd.DataFrame(ROUNDS),
        pd.DataFrame(NAMES, columns=["ROW", "column"]).iloc[:, ::-1],
        pd.DataFrame(
            NAMES[::-1], columns=RPS.players, index=pd.Index([3, 2, 1], name="round"), dtype="category"
        ),
    ],
)
def test_rows_and_frames(plays):
    assert gd.analyze("rock-paper-scissors", plays).history().actions.tolist() == ROUNDS


def test_a_history_reads_back():
    frame = gd.analyze(NUMERALS, ROUNDS).history().to_frame()
    assert gd.analyze(NUMERALS, frame).history().actions.tolist() == ROUNDS


def test_numbers_are_never_guessed_to_be_names_or_indices(log):
    def actions(game, plays, **options):
        return gd.analyze(game, plays, **options).history().actions.tolist()

    path = log("Row;Column\n1;2\n1,0;2\n3;1\n")
    assert actions(NUMERALS, path) == actions(RPS, path, numbered_from=1) == ROUNDS
    assert actions(NUMERALS, pd.DataFrame(ROUNDS) + 1) == actions(NUMERALS, pd.DataFrame(ROUNDS)) == ROUNDS
    with pytest.raises(gd.GamedynError, match="names or their indices"):
        actions(NUMERALS, pd.DataFrame([[1, 2]]))
    with pytest.raises(gd.GamedynError, match=r"line 2: .*numbered_from"):
        actions(RPS, path)


def test_groups_of_unequal_length(log):
    play = gd.analyze(RPS, log(GROUPS))
    assert (play.groups, play.lengths.tolist()) == (["B", "A"], [3, 1])
    assert play.history("B").actions.tolist() == [[0, 1], [1, 0], [1, 0]]
    assert play.joint[1, :, 0, 0].tolist() == [1, 1, 1]
    assert play.pooled[:2, :2] == pytest.approx(np.array([[1, 1], [2, 0]]) / 4)
    rows = play.to_frame(distances=[])[["group", "round"]].to_numpy().tolist()
    assert rows == [["B", 1], ["B", 2], ["B", 3], ["A", 1]]
    for same in ([[[0, 1], [1, 0], [1, 0]], [[0, 0]]], {"x": play.history(0).actions, "y": [["Rock", 0]]}):
        assert (gd.analyze(RPS, same).joint == play.joint).all()


def test_several_columns_may_name_a_group_and_any_may_be_chosen(log):
    path = log(
        "session,pair,room,a,b,c\n" + "".join(f"{n // 2},{n % 2},x,Rock,Paper,Scissors\n" for n in range(4))
    )
    assert gd.analyze(RPS, path, columns=["c", "a"]).groups == ["0/0", "0/1", "1/0", "1/1"]
    assert (
        gd.analyze(RPS, path, columns=["c", "a"], group="room").history("x").actions.tolist() == [[2, 0]] * 4
    )


def test_what_was_assumed_is_noted(log):
    notes = gd.analyze(RPS, log("t,Ann,Column\n1,Rock,Rock\n4,Rock,Rock\n")).notes
    assert notes[0] == "Row is read from the column 'Ann'."
    assert "line 3: rounds are missing before round 4 (2 in" in notes[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Row,Column\nRock,Paper\n\nRock,Papre\n", r"line 4: .*Column: 'Papre'. Did you mean 'Paper'"),
        ("Rokc,Paper\nRock,Paper\n", "line 1: .*'Rokc'"),
        ("Rock,Paper\nRow,Column\nRock,Paper\n", "line 2: .*'Row'"),
        ("Row,Column\nRock\n", "line 2: Column has no action"),
        ("Row,Column\nRock,Paper,Rock\n", "line 2: this row has 3 cells"),
        ("Row,Column,Row\nRock,Paper,Rock\n", "line 1: several columns"),
        ("a,b,c\nRock,Paper,Rock\n", "line 1: there is no column for 'Row'"),
        ("1,Rock,Paper\n2,Rock,Paper\n", "line 1: .* no header"),
        (
            "room,round,Row,Column\nx,1,Rock,Rock\ny,1,Rock,Rock\n",
            "line 3: round 1 is repeated.*line 2.*--group",
        ),
        ("round,Row,Column\nlast,Rock,Rock\n", "line 2: the round is 'last'"),
        ("group,Row,Column\n1,Rock,Rock\n,Rock,Rock\n", "line 3: the column 'group' is empty"),
        ("Row,Column\n", "no rounds"),
        ("", "is empty"),
    ],
)
def test_a_wrong_file_is_named_by_line_and_cause(log, text, message):
    with pytest.raises(gd.GamedynError, match=message):
        gd.analyze(RPS, log(text))


@pytest.mark.parametrize(
    ("plays", "message"),
    [
        ([[0, 1], [0, 3]], r"plays\[1\]: Column has no action number 3"),
        ({"a": [[0, 1]], "b": [[-1, 0]]}, r"plays\['b'\]\[0\]: Row has no action number -1"),
        ([[0, 1], [0]], r"plays\[1\] is \[0\]"),
        (np.array([[0, np.nan]]), r"plays\[0\]"),
        (
            pd.DataFrame({"Row": ["Rock", None], "Column": "Rock"}),
            "Row 1 of the DataFrame: Row has no action",
        ),
        ([], "rows of actions"),
        (3, "rows of actions"),
    ],
)
def test_wrong_rows_are_named(plays, message):
    with pytest.raises(gd.GamedynError, match=message):
        gd.analyze(RPS, plays)


def test_the_command(command, log):
    path = log(GROUPS.replace("A,1", "[red]\x1b[2JA,1"))
    text = command("analyze", "rock-paper-scissors", path).out
    assert "2 groups of 1 to 3 rounds" in text
    assert "[red]\\x1b[2JA" in text
    group = json.loads(command("analyze", "rock-paper-scissors", path, "--json").out)["groups"][1]
    assert group["distances"]["nash"]["upper"] == pytest.approx(16 / 9)
    failure = command("analyze", "rock-paper-scissors", path, "--group", "piar")
    assert failure.status == 2
    assert "Did you mean 'pair'" in failure.err


def test_a_simulated_history_gives_the_run_back():
    run = gd.simulate(RPS, "regret-matching", rounds=300, replicates=1, seed=0)
    assert gd.analyze(RPS, run.history().to_frame()).joint == pytest.approx(run.joint)


def test_the_command_draws(command, log, tmp_path):
    assert command("analyze", "rock-paper-scissors", log(GROUPS), "--plot", tmp_path / "play.svg").status == 0
    assert "<svg" in (tmp_path / "play.svg").read_text()


def test_long_logs_are_read_as_short_ones_are(tmp_path, monkeypatch):
    def outcome(text):
        (path := tmp_path / "log.csv").write_bytes(text.encode())
        try:
            play = gd.analyze("prisoners-dilemma", path)
        except gd.GamedynError as error:
            return str(error)
        return play.groups, play.notes, [play.history(name).actions.tolist() for name in play.groups]

    c, d = gd.load_game("prisoners-dilemma").actions[0]
    players = ",".join(gd.load_game("prisoners-dilemma").players)
    rows = f'2,a,{c},{d},0.5\n1,a,{d}, {d.upper()},"x, y"\n1,b,{c},{c},\n3,b,{d},{c},1\n'
    log = f"Title\nround,group,{players},note\n{rows}"
    texts = [log, log.replace("\n", "\r\n"), log.replace(",", ";"), log + log[6:], log.replace("x, ", "x\n")]
    texts += [log.replace(old, new) for old, new in [("3,", "1,"), ("3,b", "3,"), ("\n1,b", "\n\n1,b")]]
    texts += [log[:i] + log[i + 1 :] for i in range(len(log))] + [f"{c},{d}\n{d},{d}\n"]
    short = list(map(outcome, texts))
    monkeypatch.setattr("gamedyn.games.bulk.MIN_BYTES", 0)
    assert list(map(outcome, texts)) == short
