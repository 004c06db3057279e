import csv

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gamedyn import GamedynError
from gamedyn.games.formats import spreadsheet
from gamedyn.games.formats.sheets import Sheet, sheet_bytes

TEXT = st.text("ab1.,;\t\n \"'=-é|", min_size=1, max_size=5).map(str.strip).filter(bool)


@given(st.lists(st.lists(TEXT, min_size=1, max_size=3), max_size=4))
@settings(max_examples=200)
def test_text_reads_back_the_same(rows):
    assert [cells for _, cells in Sheet(sheet_bytes(rows), "s")] == rows


def test_a_spreadsheet_is_left_nothing_to_run_or_convert():
    risky = ["=1+1", "+x", "-x", "@x", "\t=x", "1/2", "007", "1e5", "3-0-1", "TRUE", "Mar 1", "50%", "sep=;"]
    risky += ["3 PM", "Jan 5, 2020", "1 January 2020", "5 %", "\u20ac5"]
    safe = ["Rock", "12", "0.5", "hedge(eta=0.1)", "(3, 0)"]
    written = list(csv.reader(sheet_bytes([risky, safe, [-1.5, None, 2]]).decode("utf-8-sig").splitlines()))
    assert written == [["'" + text.strip() for text in risky], safe, ["-1.5", "", "2"]]


def test_lines_count_blank_rows_and_breaks_inside_cells():
    sheet = Sheet(b'sep=;\r\n\r\n"a\r\nb"; c ;;\r\n;;\r\nd;e', "s")
    assert list(sheet) == [(3, ["a\r\nb", "c"]), (6, ["d", "e"])]


def test_columns_are_given_only_for_a_regular_body(monkeypatch):
    monkeypatch.setattr("gamedyn.games.bulk.MIN_BYTES", 0)
    (numbers,), (names,) = Sheet(b"t\r\na,b\r\nx , 2\r\ny,4\r\nx ,5\r\n\r\n", "s").columns(2, 2, [1], [0])
    assert (names.spellings, names.codes.tolist(), numbers.tolist()) == (["x", "y"], [0, 1, 0], [2, 4, 5])
    for body in (b"1,2,3\n4", b"1,2\n\n3,4", b"1,\n3,4", b'"1\n2",2', b""):
        assert Sheet(b"a,b\n" + body, "s").columns(1, 2, [1], [0]) is None


@pytest.mark.parametrize(
    ("delimiter", "cells", "numbers"),
    [
        (";", ["1,125", "2"], [1.125, 2]),
        (";", ["1.234", "0,5", "1.000.000,5", "1,5E-3"], [1234, 0.5, 1000000.5, 0.0015]),
        (";", ["1.234", "0.5"], [1.234, 0.5]),
        (",", ["1,234", "0.5", "1 000"], [1234, 0.5, 1000]),
        ("\t", ["1,234", "0,5"], [1.234, 0.5]),
        (",", ["1.234"], [1.234]),
    ],
)
def test_the_decimal_mark_comes_from_all_the_numbers(delimiter, cells, numbers):
    assert Sheet(f"a{delimiter}b".encode(), "s").numbers(cells, lambda i: i).tolist() == numbers


def test_a_lone_comma_before_three_digits_is_ambiguous():
    with pytest.raises(GamedynError, match=r"s, line 8: '1,234' could be"):
        Sheet(b"a,b", "s").numbers(["5", "1,234"], lambda i: 7 + i)


@pytest.mark.parametrize(
    ("text", "payoffs"),
    [
        ("zero-sum;L;R\nU;30,;1,5\n", [30, 1.5]),
        ("id,A,B,payoff A,payoff B\n1.,x,u,1,2\n2.0,x,v,3,4\n", [1, 3]),
        (",L,R\nU,(1, 2),(3, 4)\n", None),
        ("zero-sum,L,R\nU,\ufeff1,2\n", None),
    ],
)
@pytest.mark.parametrize("long_from", [0, 1000])
def test_a_long_file_reads_as_a_short_one(monkeypatch, text, payoffs, long_from):
    monkeypatch.setattr("gamedyn.games.bulk.MIN_BYTES", long_from)
    if payoffs:
        assert spreadsheet.read(text.encode(), "s").payoffs[0].ravel().tolist() == payoffs
    else:
        with pytest.raises(GamedynError, match="line 2"):
            spreadsheet.read(text.encode(), "s")
