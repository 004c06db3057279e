import pickle
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamedyn import Game, GamedynError, load_game
from gamedyn.games.exact import as_fraction
from gamedyn.games.numerals import parse_number, scan_numbers

ZEROS = np.zeros((2, 2, 2))


def test_every_kind_of_number_is_kept_exactly():
    given = [
        1,
        0.1,
        "2/3",
        2 / 3,
        Fraction(1, 100_003),
        2**80 + 1,
        Decimal("0.12345678901234567891"),
        "\u22124",
    ]
    exact = [1, Fraction(1, 10), Fraction(2, 3), Fraction(2, 3), *given[4:6], Fraction(given[6]), -4]
    assert Game([given]).exact_payoffs.tolist() == [exact]
    assert Game.from_losses([given]).exact_payoffs.tolist() == [[-x for x in exact]]


@pytest.mark.parametrize("given", [[[2**60 + 1, 0.5]], np.array([[2**60 + 1, 0]]), [[str(2**60 + 1), 0.5]]])
def test_large_integers_are_not_rounded(given):
    assert Game(given).exact_payoffs[0, 0] == 2**60 + 1


def test_unsigned_losses_do_not_wrap():
    assert Game.from_losses(np.array([[3, 0]], dtype=np.uint8)).payoffs.tolist() == [[-3, 0]]


def test_the_game_does_not_share_its_input():
    table = np.ones((1, 2))
    game = Game(table)
    table[0, 0] = 5
    assert game.payoffs[0, 0] == 1 and not game.payoffs.flags.writeable


@pytest.mark.parametrize(
    ("payoffs", "details", "message"),
    [
        ([[[1, 2], [3, np.nan]], ZEROS[0]], {}, r"payoffs\[0\]\[1\]\[1\]: 'nan' is not a finite"),
        ([[[1, 2], [3, 4]], [[1, 2], [3]]], {}, r"payoffs\[1\]\[1\]: found a list of 1"),
        ([[1, None]], {}, r"payoffs\[0\]\[1\]: 'None'"),
        ([[1j]], {}, "not a finite number"),
        ([["1/0"]], {}, "divides by zero"),
        ([[10**5000]], {}, "out of range"),
        ([[Decimal("1e999999999")]], {}, "out of range"),
        ([["1e-999999999"]], {}, "out of range"),
        ([[1e308, -1e308]], {}, "overflows"),
        ([[1, 2], [3, 4]], {}, r"give \[A, B\]"),
        (np.zeros((2, 2, 0)), {}, "Player 2 has no actions"),
        (ZEROS, {"players": ["a"]}, "need 2 names"),
        (ZEROS, {"players": "ab"}, "must be a list"),
        (ZEROS, {"actions": [["a", "b"], ["c", "c "]]}, "'c' is repeated among the actions of 'Column'"),
        (ZEROS, {"actions": [["a", ""], ["c", "d"]]}, "Name 2 of the actions of 'Row' is empty"),
        (ZEROS, {"claims": {"zerosum": True}}, "Did you mean 'zero-sum'"),
    ],
)
def test_bad_input_is_named(payoffs, details, message):
    with pytest.raises(GamedynError, match=message):
        Game(payoffs, **details)


@given(st.lists(st.fractions(-50, 50, max_denominator=20_000) | st.integers(-9, 9), min_size=1, max_size=4))
@settings(max_examples=200)
def test_whole_losses_are_the_exact_shortfalls(numbers):
    shortfalls = [Fraction(max(numbers) - x) for x in numbers]
    denominator = np.lcm.reduce(np.array([x.denominator for x in shortfalls], dtype=object))
    whole = np.array([int(x * denominator) for x in shortfalls], dtype=object)
    divisor = np.gcd.reduce(whole) or 1
    found = Game([numbers]).whole_losses(0)
    if max(whole) // divisor > 2**42:
        assert found is None
    else:
        assert (found[0].tolist(), found[1]) == ((whole // divisor).tolist(), divisor / denominator)


def test_whole_losses_of_floats():
    whole = np.random.default_rng(0).integers(0, 10**6, (2, 200, 200))
    losses, step = Game(whole / 1000).whole_losses(1)
    assert step == 0.001 and (losses == whole[1].max() - whole[1]).all()
    assert load_game("random(actions=30)").whole_losses(0) is None
    assert Game([[2**80, 2**80 + 3]]).whole_losses(0)[0].tolist() == [1, 0]


def test_equality_is_exact_and_ignores_the_title():
    assert len({Game([["1/3", 0]], title="a"), Game([[1 / 3, -0.0]])}) == 1
    assert Game([[2**80]]) != Game([[2**80 + 1]])
    assert Game([[1]]) != Game([[1]], actions=[["a"]])
    game = load_game("chicken")
    assert pickle.loads(pickle.dumps(game)) == game
    assert repr(game) == "<Game 'Chicken' 2x2>"


def test_from_function():
    game = Game.from_function(lambda a, b, c: (a, Fraction(b, 7), len(c)), [2, [3, 4, 5], ["x", "yy"]])
    assert game.actions == (("0", "1"), ("3", "4", "5"), ("x", "yy"))
    assert game.exact_payoffs[:, 1, 2, 0].tolist() == [1, Fraction(5, 7), 1]
    with pytest.raises(GamedynError, match=r"at \(1, 0\)"):
        Game.from_function(lambda a, b: (0, np.nan if a else 0), [2, 2])
    with pytest.raises(GamedynError, match="Return 2 payoffs"):
        Game.from_function(lambda a, b: a, [2, 2])
    with pytest.raises(GamedynError, match="limit"):
        Game.from_function(lambda a, b: (a, b), [range(10**9)] * 2)


def test_bulk_reading_agrees_with_reading_one_by_one(monkeypatch):
    monkeypatch.setattr("gamedyn.games.bulk.MIN_BYTES", 0)
    generator, accepted = np.random.default_rng(0), 0
    pieces = ["1", "20", "0", "-", "+", ".", "e", " ", " ", "12345678901234567"]
    for _ in range(4000):
        text = "".join(generator.choice(pieces, generator.integers(7)))
        if (numbers := scan_numbers(text.encode())) is not None:
            assert numbers.tolist() == [parse_number(word) for word in text.split()], text
            accepted += 1
    assert accepted > 500


def test_bulk_reading_rounds_correctly():
    numbers = np.random.default_rng(1).normal(size=30_000)
    words = [f"{x:.15f}{i}" for i, x in enumerate(numbers)] + list(map(repr, numbers.tolist()))
    assert scan_numbers(" ".join(words).encode()).tolist() == list(map(float, words))


def test_every_simple_fraction_is_found_behind_its_float():
    generator = np.random.default_rng(2)
    for scale in (1, 10**3, 10**6, 10**7, 10**8, 10**12):
        for q in generator.integers(2, 10_001, 1500).tolist():
            number = int(generator.integers(-scale * q, scale * q)) / q
            simple = Fraction(number).limit_denominator(10_000)
            assert float(f"{number:.12g}") == number or as_fraction(number) == simple


def test_a_pair_for_each_cell_is_not_taken_for_two_tables():
    cells = [[(3, 3), (0, 5)], [(5, 0), (1, 1)]]
    with pytest.raises(GamedynError, match=r"tuple for each cell, such as \(3, 3\)"):
        Game(cells)
    assert Game(np.moveaxis(cells, -1, 0)).payoffs.tolist() == [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]
