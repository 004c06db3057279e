import io
import json
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamedyn import Game, GamedynError, game_names, load_game
from gamedyn.games import read_game, write_game
from gamedyn.games.formats import toml_bulk

NAMES = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r"), min_size=1, max_size=4)
TRICKY = [
    "a",
    "A",
    "1",
    "-1",
    "1/2",
    "=1+1",
    "'=",
    'x"y',
    "C:\\",
    '\\"',
    "a,b",
    "a;b",
    "{",
    "cost",
    "payoff a",
]
NAMES = (NAMES | st.sampled_from([*TRICKY, "u1", "title", "(1, 2)", "zero-sum"])).map(str.strip).filter(bool)
NUMBERS = [st.integers(-9, 9), st.floats(-1e300, 1e300), st.fractions(-9, 9), st.integers(-(10**30), 10**30)]


@st.composite
def games(draw):
    def names(count):
        return draw(st.lists(NAMES, min_size=count, max_size=count, unique=True))

    shape = draw(
        st.lists(st.integers(1, 3), min_size=2, max_size=2)
        | st.lists(st.integers(1, 2), min_size=1, max_size=3)
    )
    size, numbers = len(shape) * int(np.prod(shape)), draw(st.sampled_from([*NUMBERS, st.one_of(NUMBERS)]))
    payoffs = np.array(draw(st.lists(numbers, min_size=size, max_size=size)), dtype=object)
    return Game(
        payoffs.reshape(-1, *shape),
        names(len(shape)),
        map(names, shape),
        draw(NAMES),
        description=draw(NAMES),
    )


def again(game, name, **options):
    return read_game(write_game(game, name, **options), name)


@given(games())
@settings(max_examples=120)
def test_every_format_round_trips_what_it_can_hold(game):
    for name in ("g.toml", "g.nfg", "g.npz"):
        copy = again(game, name)
        assert (copy, copy.title, copy.description) == (game, game.title, game.description)
    assert again(game, "g.csv") == again(game, "g.csv", layout="profiles") == game
    assert np.array_equal(again(game, "g.gam").payoffs, game.payoffs)
    assert np.array_equal(again(game, "g.nfg", plain=True).payoffs, game.payoffs)


@pytest.mark.parametrize("name", ["g.toml", "g.nfg", "g.gam", "g.csv", "g.npz"])
@pytest.mark.parametrize("actions", ["[210, 7]", "[8, 9, 10]"])
def test_larger_games_round_trip(tmp_path, name, actions):
    game = load_game(f"correlated(actions={actions})")
    game.save(tmp_path / name)
    assert load_game(tmp_path / name) == game


@pytest.mark.parametrize("name", ["g.toml", "g.npz"])
def test_notes_and_claims_round_trip(name):
    for game in map(load_game, game_names()):
        copy = again(game, name)
        assert (copy, copy.claims, copy.tags, copy.source) == (game, game.claims, game.tags, game.source)


def test_the_corpus_loads_with_the_expected_payoffs(corpus):
    expected = json.loads((corpus / "expected.json").read_text())
    games = {path.name: load_game(path) for path in (corpus / "files").iterdir()}
    assert set(games) - set(expected) == {"gameanalysis_ugly.nfg"}
    for name, answer in expected.items():
        payoffs = games[name].payoffs
        assert list(games[name].shape) == answer["shape"]
        if "payoffs" in answer:
            assert payoffs.tolist() == answer["payoffs"], name
        else:
            assert payoffs.reshape(len(payoffs), -1).sum(axis=1) == pytest.approx(answer["payoff_sums"])
            assert all(payoffs[:, *c["profile"]].tolist() == c["payoffs"] for c in answer["sampled_cells"])
    assert games["gameanalysis_ugly.nfg"].payoffs[:, 1, 1, 0].tolist() == [-90, 0.08, 0.2]


CLEAN = Game([[[3, 0.5], [5, 1]], [[3, 5], [0.5, -1]]], ["Ann", "Bob"], [["C", "D"], ["L", "R"]])
TOML = """players = ["Ann", "Bob"]
actions = [["C", "D"], ["L", "R"]]
[payoffs]
Ann = [[3, 0.5],
       [5, 1]]
Bob = [[3, 5],
       ["1/2", -1]]
"""
BLOCKS = TOML[: TOML.index("Ann = ")] + "bob = '''\n 3   5\n\n1/2 -1\n'''\nann = '''3 .5\n5 1'''\n"
DOTTED = TOML[: TOML.index("Ann = ")] + "D.R = [1, -1]\nC.L = [3, 3]\nC.R = [0.5, 5]\nD.L = [5, 0.5]\n"
NFG = 'NFG 1 R "" { "Ann" "Bob" }\n{ { "C" "D" } { "L" "R" } }\n'
PAYOFF_NFG = NFG + "3 3\n5 1/2\n.5 5\n1 -1\n"
OUTCOME_NFG = NFG + '""\n{\n{ "" 1, -1 }\n{ "}" 3 3, }\n{"" 5,.5}\n{ "" 0.5 +5 }\n}\n2 3\n4 1\n'
TABLE = 'Ann \\ Bob,L,R\nC,"3, 3","0.5, 5"\nD,"5, 0.5","1, -1"\n'
PROFILES = "Ann,Bob,payoff Ann,payoff Bob\nC,L,3,3\nC,R,0.5,5\nD,L,5,0.5\nD,R,1,-1\n"


def semicolons(text):
    return text.replace(",", ";").replace("; ", ", ").replace('"', "").replace(".", ",")


SAME = {
    "toml": [TOML, BLOCKS, DOTTED, TOML.replace("players", "Players").replace("payoffs", "PAYOFFS")],
    "nfg": [PAYOFF_NFG, OUTCOME_NFG, PAYOFF_NFG.replace("NFG 1 R", "\n nfg 1 d")],
    "csv": [
        TABLE,
        PROFILES,
        semicolons(TABLE),
        semicolons(PROFILES),
        "sep=|\n" + PROFILES.replace(",", "|"),
        PROFILES.replace(",", "\t"),
        PROFILES.replace(",", " , "),
        TABLE.replace('","', '" , "'),
        "A game, with commas;;;\n;;;\n" + semicolons(PROFILES).replace("\n", ";\n\n"),
        "Title\nExported,today\n\n" + TABLE,
        "".join(f",{row}\n" for row in TABLE.splitlines()),
        PROFILES.replace("payoff Ann", "PAYOFF_ANN").replace("D,R", "d,r"),
        "Ann,Bob,Bob's loss,Ann utility\nC,L,-3,3\nD,R,1,1\nC,R,-5,0.5\nD,L,-1/2,5\n",
        PROFILES.replace("payoff Bob", "payoff Bob,Remark").replace("3,3", "3,3,best"),
        PROFILES.replace(",", ",,"),
        "A dilemma, payoffs\n" + PROFILES,
        "Ann,u1,Bob,u2\nC,3,L,3\nC,0.5,R,5\nD,5,L,0.5\nD,1,R,-1\n",
        "Ann \\ Bob (losses),L,R\nC,(-3; -3),-0.5 -5\nD,-5|-1/2,\u22121;1\n",
        "Ann,L,R\nC,3,0.5\nD,5,1\n\nBob,L,R\nC,3,5\nD,0.5,-1\n",
        "Payoffs of Ann\n,L,R\nC,3,0.5\nD,5,1\n\nBob's payoffs\n,L,R\nC,3,5\nD,0.5,-1\n",
        "Bob\nAnn \\ Bob,L,R\nC,3,5\nD,0.5,-1\nAnn\nAnn \\ Bob,L,R\nC,3,0.5\nD,5,1\n",
        "Ann,L,R,,Bob,L,R\nC,3,0.5,,C,3,5\nD,5,1,,D,0.5,\u20131\n",
        ',,Bob,\n,,L,R\nAnn,C,"3, 3","0.5, 5"\n,D,"5, 0.5","1, -1"\n',
        ";L;;R;\n;Ann;Bob;Ann;Bob\nC;3;3;0,5;5\nD;5;0,5;1;-1\n",
        ",,Bob,,,\n,,L,,R,\nAnn,C,3,3,0.5,5\n,D,5,0.5,1,-1\n",
        TABLE.replace("\\", "/"),
        "".join(f"{i or ''},{row}\n" for i, row in enumerate(PROFILES.splitlines())),
        PROFILES.replace("payoff ", ""),
        PROFILES.replace("payoff", "Reward"),
    ],
}


@pytest.mark.parametrize(("suffix", "text"), [(suffix, text) for suffix in SAME for text in SAME[suffix]])
def test_files_as_people_save_them(suffix, text):
    for saved in (text, "\ufeff" + text.replace("\n", "\r\n"), text.replace("\n", "\r"), text.rstrip()):
        assert read_game(saved.encode(), f"g.{suffix}") == CLEAN


@pytest.mark.parametrize(
    ("kind", "column"),
    [
        ("zero-sum", [[-1, -2], [-3, -4]]),
        ("symmetric", [[1, 3], [2, 4]]),
        ("Common interest", [[1, 2], [3, 4]]),
    ],
)
def test_shorthands(kind, column):
    payoffs = [[[1, 2], [3, 4]], column]
    assert read_game(f'kind = "{kind}"\npayoffs = [[1, 2], [3, 4]]'.encode(), "g.toml") == Game(payoffs)
    assert read_game(f"{kind} losses,1,2\n1,1,2\n2,3,4".encode(), "g.csv") == Game.from_losses(payoffs)


@pytest.mark.parametrize(
    "header",
    [
        "Ann,Bob,payoff B,payoff A",
        "Row,Column,col payoff,row payoff",
        "Row player,Column player,payoff column,payoff row",
        "Ann's move,Bob's move,Bob's payoff ,Ann's payoff",
        "Ann,Bob,payoff Bob ($),payoff Ann (EUR)",
        "Ann,Bob,u1,u0",
        "Ann,Bob,u(Bob),u(Ann)",
        "s2,s1,u1,u2",
        "x,y,payoff column,payoff row",
    ],
)
def test_payoffs_go_to_the_player_that_the_heading_names(header):
    assert read_game(f"{header}\nC,L,2,1".encode(), "g.csv").payoffs.ravel().tolist() == [1, 2]


def test_tables_that_could_pass_for_others():
    game = read_game(b"Player 2,L\nC,2\nPlayer 1,L\nC,1", "g.csv")
    assert (game.players, game.payoffs.ravel().tolist()) == (("Player 1", "Player 2"), [1, 2])
    assert read_game(b"zero-sum,Out,Low cost,High cost\nC,3,0,1", "g.csv").shape == (1, 3)
    assert read_game(b"zero-sum,L,R\nC,1 000,2 500", "g.csv").payoffs[0].tolist() == [[1000, 2500]]
    for players in (["Column", "Row"], ["a\\cost", "b"]):
        game = Game([[[1]], [[2]]], players)
        assert again(game, "g.csv") == game


@pytest.mark.parametrize("players", [("Row", "Column"), ("Player1", "Player2")])
def test_toml_tables_may_come_in_any_order_if_the_names_have_one(players):
    game = read_game(f"[payoffs]\n{players[1]} = [[3, 4]]\n{players[0]} = [[1, 2]]".encode(), "g.toml")
    assert game == Game([[[1, 2]], [[3, 4]]], players)


def test_a_table_shows_its_fractions():
    assert b'"(-1/3, -1/3)"' in write_game(load_game("prisoners-dilemma"), "g.csv")


def outcome(text, suffix):
    try:
        return read_game(text.encode(), f"g.{suffix}")
    except GamedynError as error:
        return str(error)


def test_long_files_are_read_as_short_ones_are(monkeypatch):
    files = [(text, suffix) for suffix in SAME for text in SAME[suffix]]
    files += [(text, suffix) for suffix, text, _ in WRONG] + [("1\n2\n1 9007199254740993", "gam")]
    files += [(PROFILES.replace("D", name), "csv") for name in ("'=D", ' "D"', '"D" ', '"D\nE"', "NA", " ")]
    files += [(PROFILES.replace("0.5", text), "csv") for text in ("inf", "nan", "1e-400", "0x1", '"1,234"')]
    files += [(OUTCOME_NFG.replace("3 3,", "3, 3").replace("5 +5", "5, +5"), "nfg")]
    short = [outcome(*file) for file in files]
    monkeypatch.setattr("gamedyn.games.bulk.MIN_BYTES", 0)
    assert [outcome(*file) for file in files] == short


def test_latex_needs_no_package_for_greek_and_makes_no_ligatures():
    game = Game([[[1]], [[2]]], actions=[["\u03bb \u2264 e\u0301"], ["a--b!`"]])
    lines = write_game(game, "tex").decode().splitlines()
    assert lines[1].endswith(r"a-{}-b!\textasciigrave{} \\")
    assert lines[3].startswith("$\\lambda$ $\\le$ \u00e9 &")


def test_symmetric_shorthand_for_three():
    text = b'kind = "symmetric"\npayoffs = [[[3, 3], [3, 3]], [[4, 4], [4, 0]]]'
    assert (read_game(text, "g.toml").payoffs == load_game("volunteers-dilemma").payoffs).all()


def test_nfg_names_and_outcome_zero():
    game = read_game(
        b'NFG 1 R "C:\\x\\\\y \\"z\\"" { "" "" }{{ "a" "a" }{ "b" }}{{ "" 1/30011 2 }} 0 1', "g.game"
    )
    assert (game.title, game.players, game.actions[0]) == ('C:\\x\\\\y "z"', ("_1", "_2"), ("a_1", "a_2"))
    assert game.exact_payoffs[:, :, 0].tolist() == [[0, Fraction(1, 30011)], [0, 2]]


LONG_BLOCK = "kind = 'zero-sum'\npayoffs = '''\n" + "1 2\n" * 1000 + "'''"
WRONG = [
    ("toml", TOML.replace("[5, 1]", "[5]"), r"line [45]: found a list of"),
    ("toml", TOML.replace('"1/2"', '"half"'), "line 7: 'half' is not"),
    ("toml", TOML.replace('"1/2"', "1/2"), "line 7: .* quotes"),
    ("toml", TOML.replace("-1", "1e999999999"), "line 7: '1e999999999' is out of range"),
    ("toml", TOML.replace("-1", "nan"), "line 7: 'nan'"),
    ("toml", TOML.replace("-1", "true"), "line 7: 'True'"),
    ("toml", TOML.replace("-1", "9" * 5000), "too long"),
    ("toml", TOML.replace("actions", "action"), "line 2: .*Did you mean 'actions'"),
    ("toml", TOML.replace('"R"', '"R", "S"'), "line 2: .* 2x3 game"),
    ("toml", TOML.replace("Bob =", "Bobb ="), "line 6: Unknown player"),
    ("toml", TOML + 'title = "x"', "line 8: title has come under"),
    ("toml", TOML + "[claims]\nvalue = 0\ncorrelated = [1]", "line 10: In the claim correlated"),
    ("toml", "format = 2\n" + TOML, "line 1: this gamedyn reads format 1"),
    ("toml", "losses = [[1]]\n" + TOML, "either payoffs or losses"),
    ("toml", "payoffs = [[1]]", "line 1: .* with a kind"),
    ("toml", 'kind = "symmetric"\npayoffs = [[1, 2]]', "line 1: .* square"),
    ("toml", BLOCKS.replace("1/2 -1", "1"), "line 7: this row has 1 numbers"),
    ("toml", LONG_BLOCK.replace("1 2\n'''", "1\n'''"), "line 1002: this row has 1 numbers"),
    ("toml", LONG_BLOCK + "\n?", "line 1004: invalid statement"),
    ("toml", DOTTED.replace("C.R", "C.L"), "line 6: this key is repeated"),
    ("toml", DOTTED.replace("C.R", "#"), r"line \d: the profile \('C', 'R'\) is missing"),
    ("toml", DOTTED.replace("C.R", "C.X"), "line 6: Unknown action 'X'"),
    ("nfg", PAYOFF_NFG[:-5], "line 5: the game needs 8 payoffs, but the file has 6"),
    ("nfg", PAYOFF_NFG + "\n7", "line 8: the game needs 8"),
    ("nfg", PAYOFF_NFG.replace("1/2", "1/0"), "line 4: '1/0'"),
    ("nfg", OUTCOME_NFG.replace("4 1", "4 1.9"), "line 11: there is no outcome 1.9"),
    ("nfg", OUTCOME_NFG.replace("0.5", "0,5"), "line 8: this outcome has 3 payoffs"),
    ("nfg", 'NFG 1 R "" { "a" "b" } { 999999999 999999999 } { } 0', "line 1: .* limit"),
    ("nfg", 'EFG 2 R "" { "a" }', "line 1: expected the opening"),
    ("gam", "2\n99999999 99999999\n1", "line 2: .* limit"),
    ("gam", "999999999999 2", "line 1: .* 1 to 24 players"),
    ("gam", "1\n2\n1 1e-999999999", "line 3: .* out of range"),
    ("gam", "1\n2\n1 1_0", "line 3: '1_0'"),
    ("csv", PROFILES.replace("D,L", "C,L"), r"line 4: the profile \('C', 'L'\) is repeated.* line 2"),
    ("csv", PROFILES.replace("C,R,0.5,5\n", ""), r"line 3: the profile \('C', 'R'\) is missing"),
    ("csv", PROFILES.replace("0.5,5", "0,5,5"), "line 3: this row has 5 cells"),
    ("csv", PROFILES.replace("0.5,5", ",5"), "line 3: cell 3 is empty"),
    ("csv", PROFILES.replace("-1", "#DIV/0!"), "line 5: '#DIV/0!' is not"),
    ("csv", semicolons(PROFILES).replace("-1", "1.5"), "line 5: '1.5' has another decimal mark"),
    ("csv", "A;payoff A\nx;1.234\n", "line 2: '1.234' could be a decimal or thousands"),
    ("csv", ";L;R\nC;0,5;1,5\n", "line 2: '0,5' could be one decimal or two payoffs"),
    ("csv", ",L,R\nC,1,2\n", "line 2: '1' is not a pair"),
    ("csv", TABLE.partition("\n")[2], "line 1: payoffs stand where actions should"),
    ("csv", 'L,R\n"3, 3","0, 5"\n', "line 1: payoffs stand where actions should"),
    ("csv", TABLE.replace("Ann", "Low cost"), "line 1: .* may name the players"),
    ("csv", 'symmetric,L\nC,"3,3"', "line 2: '3,3' could be one decimal"),
    ("csv", "zero-sum,L\nC,1\nD,2\nTotal,3", "line 4: .* totals"),
    ("csv", TABLE.replace(",R", ""), "line [12]"),
    ("csv", TABLE.replace("D,", "C,"), "line 3: the action 'C' is repeated"),
    ("csv", "Losses of both\n" + TABLE, "line 2: the title .* speaks of losses"),
    ("csv", TABLE[:-2], "line 3: .* quotes"),
    ("csv", ',L,R\nC,"1,500","2,500"', "line 2: '1,500' looks like one number"),
    ("csv", ',L,R\nC,"1,5","2,05"', "line 2: '2,05' looks like one number"),
    ("csv", "Non-zero-sum,L,R\nC,1,2", "line 2: '1' is not a pair"),
    ("csv", "zero-sum,L,R\nC,1 1/2,2 1/3", "line 2: '1 1/2' does not fit a zero-sum game"),
    ("csv", "zero-sum payoffs to Column,L,R\nC,1,2", "line 1: single numbers are the row player's"),
    ("csv", "Bob's gains\nAnn \\ Bob (zero-sum),L,R\nC,1,2", "line 2: single numbers are the row"),
    ("csv", "zero-sum,L,R,Row min\nC,1,2,1", "line 1: 'Row min' looks like totals"),
    ("csv", "symmetric,D,C\nC,0,3\nD,1,5", "line 1: .* same order"),
    ("csv", "Ann,C,D\nC,3,0\nD,5,1\nBob,C,D\nC,3,0\nD,5,1", "line 4: this table repeats the first"),
    ("csv", "A \\ B,C,D\nC,3,0\nD,5,1\nB \\ A,C,D\nC,4,0\nD,5,1", "line 4: .* disagrees"),
    ("csv", TABLE.replace("Ann \\ Bob", "Player 2 \\ Player 1"), "line 1: 'Player 2' picks the row"),
    ("csv", TABLE.replace("Ann \\ Bob", "Years in prison"), "line 1: .* speaks of losses"),
    ("csv", 'Losses\n,,L\nAnn,C,"1, 2"', "line 2: .* speaks of losses"),
    ("csv", "Losses\nA,B,u1,u2\nC,L,1,2", "line 2: 'u1' may hold payoffs or losses"),
    ("csv", PROFILES.replace("payoff Ann", "payoff Ann (cost)"), "line 1: .* may hold payoffs or losses"),
    ("csv", PROFILES.replace("payoff Bob", "cost Ann"), "line 1: two headings name 'Ann'"),
    ("csv", PROFILES.replace("payoff Ann,payoff Bob", "payoff Bob,payoff X"), "line 1: .* out of order"),
    ("toml", 'kind = "common-interest"\npayoffs = [[[2, 2], [0, 0]], [[0, 0], [1, 1]]]', "could be pairs"),
    (
        "toml",
        'actions = ["C", "D"]\n[payoffs]\nC = [[3, 3], [0, 5]]\nD = [[5, 0], [1, 1]]',
        "are the actions",
    ),
    ("toml", '[payoffs]\nRow = [[1]]\nkind = "zero-sum"', "line 3: kind has come under"),
    (
        "toml",
        'kind = "symmetric"\nactions = [[1, 2], [2, 1]]\npayoffs = [[1, 2], [3, 4]]',
        "line 2: .* order",
    ),
    ("toml", TOML.replace('"C"', r'"\theta"'), "line 2: .* single quotes"),
    ("toml", TOML.replace('"C"', r'"$\alpha$"'), "line 2: .* single quotes"),
    ("nfg", OUTCOME_NFG.replace('{"" 5', "{ 5"), "line 7: expected '}' or a whole outcome"),
    ("nfg", OUTCOME_NFG.replace('{ "" 1', "{ 1"), "line 5: expected '}' or a whole outcome"),
    ("csv", TABLE.replace("1, -1", "1, (1)"), r"line 3: '\(1' is not"),
    ("toml", TOML.replace("actions = ", "actions =\xa0"), "line 2: .* non-breaking"),
    ("npz", "not an archive", "Cannot read g.npz"),
    ("xlsx", "PK", "Save it as one of"),
    ("gam", " \n", "is empty"),
]


@pytest.mark.parametrize(("suffix", "text", "message"), WRONG, ids=range(len(WRONG)))
def test_wrong_files_name_the_line_and_the_cause(suffix, text, message):
    with pytest.raises(GamedynError, match=message):
        read_game(text.encode(), f"g.{suffix}")


def test_a_description_may_quote_a_block_of_numbers():
    assert (
        read_game(f'description = """{LONG_BLOCK}"""\n{LONG_BLOCK}'.encode(), "g.toml").description
        == LONG_BLOCK
    )


def test_other_encodings_are_refused():
    for encoding in ("cp1252", "utf-16", "utf-16-le"):
        with pytest.raises(GamedynError, match="UTF-8"):
            read_game(PROFILES.replace("Bob", "Zoé").encode(encoding), "g.csv")


@pytest.mark.parametrize("name", ["g.toml", "g.nfg", "g.gam", "g.csv", "g.npz"])
def test_damage_gives_a_game_or_a_message(name):
    data, generator, refused = write_game(load_game("chicken"), name), np.random.default_rng(0), 0
    for _ in range(200):
        start = generator.integers(len(data))
        insert = bytes(generator.choice(list(b'",[]{}\n =.x1'), generator.integers(2)).tolist())
        try:
            read_game(data[:start] + insert + data[start + generator.choice([1, 5, 9999]) :], name)
        except GamedynError as error:
            assert name in str(error)
            refused += 1
    assert refused > 50


def npz(**arrays):
    np.savez_compressed(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def test_npz_as_people_save_it():
    names = {"players": CLEAN.players, "Actions": CLEAN.actions, "seed": 3}
    assert read_game(npz(Payoffs=np.asfortranarray(CLEAN.payoffs, ">f4"), **names), "g.npz") == CLEAN
    assert read_game(npz(losses=(-CLEAN.payoffs).astype(str), **names), "g.npz") == CLEAN
    own = dict(np.load(io.BytesIO(write_game(CLEAN, "npz"))))
    for arrays, message in [
        ({"A": 1, "B": 2}, r"payoffs or losses, not \['A', 'B'\]"),
        (own | {"losses": CLEAN.payoffs}, "payoffs or losses"),
        ({"payoffs": CLEAN.exact_payoffs}, "pickled objects"),
        ({"header": 0, "times": 0}, "saved run"),
    ]:
        with pytest.raises(GamedynError, match=message):
            read_game(npz(**arrays), "g.npz")


def test_damage_to_the_end_of_an_npz_changes_nothing_silently():
    data = write_game(CLEAN, "npz")
    for position in range(data.index(b"PK\x01\x02"), len(data)):
        changed = bytearray(data)
        changed[position] ^= 64
        with suppress(GamedynError):
            assert read_game(bytes(changed), "g.npz") == CLEAN


def test_npz_that_declares_a_huge_table_is_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive, archive.open("payoffs.npy", "w") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (2, 10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(GamedynError, match="limit"):
        read_game(buffer.getvalue(), "g.npz")


def test_names_stay_text_in_tables():
    game = Game([[["1/3"]], [[1e-9]]], ["<b>", "a|b"], [["[x] $1 & 5%"], ["\\input{x}"]], "<script>")
    assert "<b>" not in game._repr_html_() and "&lt;script&gt;" in game._repr_html_()
    assert write_game(game, "tex").decode().splitlines()[1:4:2] == [
        r"\textless{}b\textgreater{} \textbackslash{} a\textbar{}b & \textbackslash{}input\{x\} \\",
        r"{[}x] \$1 \& 5\% & $\frac{1}{3},\ 1\cdot 10^{-9}$ \\[3pt]",
    ]
    markdown = pytest.importorskip("markdown_it").MarkdownIt().enable("table")
    page = markdown.render(write_game(game, "md").decode())
    assert "&lt;b&gt; \\ a|b</th>" in page and "[x] $1 &amp; 5%</td>" in page


def test_a_notebook_shows_the_corner_of_a_large_game():
    page = load_game("random(actions=200)")._repr_html_()
    assert "of 40,000 profiles" in page and len(page) < 20_000


def plain_files():
    """Small files of each kind that is scanned in bulk when it is long."""
    game = Game(
        [[[1, -2.5, 30], [4e-05, 0, 6]], [[7, 8, 90], [-1, 0.5, 3]]],
        ["A", "B"],
        [["C", "D"], ["L", "M", "R"]],
    )
    table, rows = (write_game(game, "csv", layout=layout).decode() for layout in ("table", "profiles"))
    singles = 'zero-sum,1,2,3\n"C",1,-2.5,30\n2,0.4,0,6\n'
    numbered = "".join(f"{i or ''},{row}\r\n" for i, row in enumerate(rows.splitlines()))
    sheets = [
        table,
        TABLE,
        TABLE.replace('","', "\t").replace(',"', "\t").replace('"', "").replace("b,L,", "b\tL\t"),
    ]
    outcomes = '{\n{ "" 1, -1 }\n{ "" 30, 3 }\n{ "" 5, 0.5 }\n{ "" 2, 5 }\n}\n2 3 4 1\n'
    lists = "[payoffs]\nA = [[1, -2.5, 30], [4e-05, 0, 6]]\n"
    lists += "B = [\n [\n7,\n8,\n90,\n],\n [-1, 0.5, 3],\n]\n[claims]"
    deep = 'actions = [[1, 2], [3], [4, 5]]\nkind = "common-interest"\nlosses = [[[1, 20]], [[3, 4.5]]]'
    return [
        *((text, "csv") for text in (*sheets, rows, numbered, singles, semicolons(singles))),
        (NFG + outcomes, "nfg"),
        *((text, "toml") for text in (lists, deep, BLOCKS.replace("1/2", "0.5"))),
    ]


@pytest.mark.parametrize(("text", "suffix"), plain_files(), ids=range(len(plain_files())))
def test_scanning_in_bulk_changes_no_game_and_no_message(monkeypatch, text, suffix):
    generator, texts = np.random.default_rng(0), [text]
    for _ in range(250):
        changed = list(text)
        for position in generator.integers(len(text), size=generator.integers(1, 3)):
            new = generator.choice([*"\",;[](){}#\n\r\t .-e01x'", ""])
            changed[position] = new + changed[position] * generator.integers(2)
        texts.append("".join(changed))
    # pyarrow also takes a decimal comma with no digit after it.
    texts = [each for each in texts if not (";3" in text and re.search(r",\D", each))]
    short = [outcome(each, suffix) for each in texts]
    monkeypatch.setattr(toml_bulk, "WINDOW", 5)
    monkeypatch.setattr("gamedyn.games.bulk.MIN_BYTES", 0)
    assert [each for each, same in zip(texts, short, strict=True) if outcome(each, suffix) != same] == []
    for slow in ("spreadsheet._gather", "nfg._parse_outcomes", "toml._parse_rows"):
        monkeypatch.setattr(f"gamedyn.games.formats.{slow}", None)
    assert read_game(text.encode(), f"g.{suffix}") == short[0]


def test_long_lists_in_toml_are_arrays_only_where_tables_are_wanted():
    rows = [[i, -i] for i in range(3000)]
    text = f"a = {rows}\nnote = '''a = 1'''\n[Payoffs]\nb = {rows}\n[[c]]\npayoffs = {rows}"
    document = toml_bulk.load(text, ["payoffs"])
    assert document["a"] == document["c"][0]["payoffs"] == document["Payoffs"]["b"].tolist() == rows
    assert toml_bulk.load(f"a = 'b = {rows}' # c = {rows}", ["a"]) == {"a": f"b = {rows}"}


def test_a_small_file_needs_no_heavy_import(tmp_path):
    paths = [str(tmp_path / f"g.{suffix}") for suffix in ("toml", "nfg", "gam", "csv", "npz")]
    for path in paths:
        CLEAN.save(path)
    script = f"import sys, gamedyn as gd; list(map(gd.load_game, {paths})); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numpy", "numpy.random", "pyarrow", "pandas", "scipy", "numba"} & set(modules) == {"numpy"}


@pytest.mark.parametrize("actions", [2, 60])
@pytest.mark.parametrize("index", [None, "id"])
def test_profiles_between_row_numbers_and_remarks(tmp_path, actions, index):
    game, path = load_game(f"random(actions={actions})"), tmp_path / "profiles.csv"
    game.save(path, layout="profiles")
    pd.read_csv(path, dtype=str).assign(note="checked").to_csv(path, index_label=index)
    assert load_game(path) == game
