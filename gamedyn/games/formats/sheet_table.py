"""A two-player game as a table in a spreadsheet, with an action at the head of each row and column."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.bulk import scan_rows
from gamedyn.games.formats.profiles import usual_order
from gamedyn.games.formats.sheet_blocks import (
    LAYOUTS,
    Block,
    is_corner,
    keywords,
    label_of,
    players_order,
    suggests_losses,
)
from gamedyn.games.formats.sheets import Sheet
from gamedyn.games.formats.shorthands import SHORTHANDS, check_actions, expand
from gamedyn.games.formats.source import at
from gamedyn.games.tables import as_names

_SEPARATOR = re.compile(r"\s*[;|]\s*|\s*,\s+|\s+,?")
_TIGHT = re.compile(r"-?\d+,\d+")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[, ]\d{3}")
_PADDED = re.compile(r",0\d")
_PAIR_LIKE = re.compile(r"\(?[-+]?[\d./]+[,;| ]+[-+]?[\d.,/ ]+\)?")
_SUMMARY = re.compile(r"totals?|sum|maximin|minimax|(?:row|col|column) ?(?:min|max)\w*", re.I)


def scan_table(sheet: Sheet, line: int, header: list[str]) -> Block | None:
    """The one table under a header, if it is large and plain."""
    try:
        singles = any(word in SHORTHANDS for word in read_corner(header[0])[1])
    except GamedynError:
        return None
    actions = header[1:]
    found = (
        all(actions) and len(set(actions)) == len(actions) and sheet.table(line, len(actions), not singles)
    )
    if not found or len(set(found[0])) < len(found[0]):  # Repeated names may be those of two tables.
        return None
    names, numbers = found
    return Block(sheet, range(line, line + 1 + len(names)), header, list(zip(names)), numbers)


def read_table(blocks: list[Block], named: Any, notes: Sequence[str]) -> tuple[np.ndarray, Any, Any]:
    """The payoffs, players and actions in one table, or in one for each player.

    `named` are the players' names if they stand around the table, and `notes` are the rows above it.
    """
    block = blocks[0]
    corner = block.header[0]
    with at(block.sheet.place(block.lines[0])):
        players, words = read_corner(corner)
    players = players or named
    if not {"payoffs", "losses"} & set(words) and any(map(suggests_losses, [corner, *notes])):
        raise block.error(
            -1,
            "the title or first cell speaks of losses. Write 'losses' or 'payoffs' in the first cell.",
        )
    if players and usual_order(players) != [0, 1]:
        raise block.error(
            -1, f"{brief(players[0])} picks the row here. Give the first player the rows, or rename them."
        )
    for part in blocks:
        part.check_filled()
    _check_names(block)
    kind = next((word for word in words if word in SHORTHANDS), None)
    if len(blocks) == 2:
        table, players = _read_two(blocks, players, "losses" in words)
    else:
        table = _read_one(block, kind, players, notes)
    return -table if "losses" in words else table, players, _actions(block)


def _actions(block: Block) -> list[Sequence[str]]:
    return [[row[0] for row in block.rows], block.header[1:]]


def _cells(block: Block) -> list[str]:
    return list(chain.from_iterable(row[1:] for row in block.rows))


def _read_one(block: Block, kind: str | None, players: Any, notes: Sequence[str]) -> np.ndarray:
    cells = _cells(block)
    # Semicolons suggest decimal commas, and so does a shorthand. One without the other is too little.
    if cells and (block.sheet.delimiter == ";") != bool(kind) and all(map(_TIGHT.fullmatch, cells)):
        raise block.error(
            0,
            f"{brief(cells[0])} could be one decimal or two payoffs. For a pair, put a space after ','. "
            f"For a decimal, use a point and write one of {', '.join(SHORTHANDS)} in the first cell.",
        )
    if not kind:
        return _read_pairs(block, cells)
    paired = bool(cells) and all(_SEPARATOR.search(cell) and not _THOUSANDS.fullmatch(cell) for cell in cells)
    table = _read_pairs(block, cells) if paired else _read_singles([block])
    with at(block.sheet.place(block.lines[0])):
        check_actions(kind, _actions(block))
        both = expand(kind, table[0])
    if paired and (both != table).any():
        i, j = np.argwhere(both[1] != table[1])[0]
        raise block.error(
            i, f"{brief(block.rows[i][j + 1])} does not fit a {kind} game. Correct it, or the first cell."
        )
    second = rf"(?:col|column|player (?:2|two|ii)|second player|{re.escape(players[1] if players else 'p2')})"
    owned = (
        rf"\b(?:payoffs?|loss(?:es)?) (?:to|of|for) (?:the )?{second}\b|\b{second}(?: player)?['\u2019]s\b"
    )
    for text in () if paired or kind == "common-interest" else (block.header[0], *notes):
        if found := re.search(owned, text, re.I):
            raise block.error(
                -1,
                f"single numbers are the row player's, against {brief(found[0])}. Change one or the other.",
            )
    return both


def _read_singles(blocks: list[Block]) -> np.ndarray:
    block, width = blocks[0], len(blocks[0].header) - 1
    for row, name in ((len(block.rows) - 1, block.rows[-1][0]), (-1, block.header[-1])):
        if _SUMMARY.fullmatch(name):
            raise block.error(row, f"{brief(name)} looks like totals and not an action. Remove or rename it.")
    if block.numbers is not None:
        return block.numbers
    lines = [line for part in blocks for line in part.lines[1:]]
    cells = list(chain.from_iterable(map(_cells, blocks)))
    return block.sheet.numbers(cells, lambda i: lines[i // width]).reshape(len(blocks), -1, width)


def names_both(corner: str, players: Sequence[str]) -> bool:
    """Whether a table with this first cell would be read as these players'."""
    try:
        return read_corner(corner)[0] == list(players) and usual_order(players) == [0, 1]
    except GamedynError:
        return False


def _remark(corner: str) -> tuple[str, str]:
    names, bracket, remark = corner.rpartition("(")
    return (names, remark) if bracket and keywords(remark) else (corner, "")


def read_corner(corner: str) -> tuple[list[str] | None, list[str]]:
    """The players and the keywords in a first cell such as `Ann \\ Bob (losses)`."""
    names, remark = _remark(corner)
    players = [name.strip() for name in names.split("\\" if "\\" in names else "/")]
    named = len(players) == 2 and all(players)
    if named and not remark and keywords(names):
        raise GamedynError(
            f"{brief(corner)} may name the players or say what the cells hold. End it with that in brackets, "
            "such as (payoffs) or (losses)."
        )
    words = keywords(remark if named else corner)
    if sum(word in SHORTHANDS for word in words) > 1 or {"payoffs", "losses"} <= set(words):
        raise GamedynError(f"{brief(corner)} says {' and '.join(words)}. Keep the one that the cells hold.")
    return players if named else None, words


def _read_two(blocks: list[Block], players: Any, losses: bool) -> tuple[np.ndarray, Any]:
    """Two tables come in the players' order, unless their first cells say whose they are."""
    corners = [part.header[0] for part in blocks]
    with at(blocks[1].sheet.place(blocks[1].lines[0])):
        again, words = read_corner(corners[1])
        if again not in (None, players) or (words and ("losses" in words) != losses):
            raise GamedynError(
                f"{brief(corners[1])} disagrees with {brief(corners[0])}. Make both agree, with the first "
                "player's actions as the rows of both."
            )
        labels = [label_of(_remark(corner)[1].rstrip(")")) or label_of(corner) for corner in corners]
        order = players_order(labels, players) if players else usual_order(labels)
    table = _read_singles(blocks)[order]
    rows, columns = _actions(blocks[0])
    if list(rows) == list(columns) and (table[0] == table[1]).all() and (table[0] != table[0].T).any():
        raise blocks[1].error(
            -1,
            "this table repeats the first, so its rows may be either player's actions. Keep one, and write "
            "symmetric or common-interest in its first cell.",
        )
    return table, players or ([labels[k] for k in order] if all(labels) and labels[0] != labels[1] else None)


def _check_names(block: Block) -> None:
    with at(block.sheet.place(block.lines[0])):
        as_names(block.header[1:], len(block.header) - 1, "columns' actions")
    first: dict[str, int] = {}
    for i, row in enumerate(block.rows):
        if first.setdefault(row[0], i) != i:
            line = block.lines[1 + first[row[0]]]
            raise block.error(i, f"the action {brief(row[0])} is repeated from line {line}. {LAYOUTS}")


def _read_pairs(block: Block, cells: list[str]) -> np.ndarray:
    """Both players' tables, from two numbers in every cell."""
    width, text = len(block.header) - 1, "\n".join(cells)
    if not is_corner(block.header[0]) and any(all(map(_PAIR_LIKE.fullmatch, own)) for own in _actions(block)):
        raise block.error(-1, "payoffs stand where actions should. Head each row and column with one.")
    if block.numbers is not None:
        return block.numbers
    doubtful = (i for i, cell in enumerate(cells) if _TIGHT.fullmatch(cell) and _PADDED.search(cell))
    first = next(doubtful, None) if _PADDED.search(text) else None
    if all(map(_THOUSANDS.fullmatch, cells)):
        first = 0
    if first is not None:
        raise block.error(
            first // width,
            f"{brief(cells[first])} looks like one number. For a pair, put ', ' between the two. "
            f"For single numbers, write one of {', '.join(SHORTHANDS)} in the table's first cell.",
        )
    bare = text.strip("()").encode().replace(b")\n(", b"\n")
    if block.sheet.delimiter != ";" and (both := scan_rows(bare, 2, len(cells))) is not None:
        return both.reshape(2, -1, width)
    halves: list[str] = []
    for i, cell in enumerate(cells):
        inner = cell.strip("()[] ")
        pair = inner.split(", ")
        if len(pair) != 2:
            pair = _SEPARATOR.split(inner)
            pair = pair if len(pair) > 1 else inner.split(",")
        if len(pair) != 2:
            raise block.error(
                i // width,
                f"{brief(cell)} is not a pair of numbers. {LAYOUTS} For single numbers, write one of "
                f"{', '.join(SHORTHANDS)} in the table's first cell.",
            )
        halves += pair
    numbers = block.sheet.numbers(halves, lambda i: block.lines[1 + i // (2 * width)])
    return np.moveaxis(numbers.reshape(-1, width, 2), -1, 0)
