"""Turning a log's cells into each group's actions, in the order of its rounds."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.games.bulk import Names
from gamedyn.games.game import Game
from gamedyn.games.numerals import parse_number
from gamedyn.runs.log_tables import Table, folded


@dataclass(frozen=True)
class Log:
    """Rounds of play, group after group."""

    actions: np.ndarray
    """(rows, K) indices."""
    groups: list[str]
    lengths: np.ndarray
    notes: list[str]
    """What was assumed or noticed in reading it."""


def read_log(game: Game, table: Table, numbered_from: int | None) -> Log:
    if not len(table.actions[0]):
        raise GamedynError("The log has no rounds. Write one row for each, below the header.")
    actions, (names, owners) = _actions(game, table, numbered_from), _groups(table)
    pairs = zip(game.players, table.titles, strict=False)
    notes = [
        f"{who} is read from the column {brief(title)}."
        for who, title in pairs
        if folded(who) != folded(title)
    ]
    if table.titles and len(names) > 1:
        notes.append(f"Groups are told apart by {' and '.join(map(brief, table.groups))}.")
    if table.rounds is None:
        order = np.argsort(owners, kind="stable")
    else:
        order, remarks = _order_of_rounds(table, _converted(table.rounds, _round, table.place), owners)
        notes += remarks
    return Log(actions[order], names, np.bincount(owners), notes)


def _converted(cells: Names, convert: Callable[[Any], Any], place: Callable[[int], str]) -> np.ndarray:
    """Each cell's meaning, worked out once for each spelling."""
    meanings = np.empty(len(cells.spellings), np.int64)
    for code, cell in enumerate(cells.spellings):
        try:
            meanings[code] = convert(cell)
        except GamedynError as error:
            raise GamedynError(f"{place(int(np.argmax(cells.codes == code)))}: {error}") from None
    return meanings[cells.codes]


def _actions(game: Game, table: Table, numbered_from: int | None) -> np.ndarray:
    def read(numbers_are_names: bool) -> np.ndarray:
        columns = []
        for cells, player, names in zip(table.actions, game.players, game.actions, strict=True):
            lookup = _Actions(player, names, numbered_from)
            columns.append(
                _converted(cells, lookup.by_name if numbers_are_names else lookup.find, table.place)
            )
        return np.column_stack(columns)

    numerals = any(_number(name) is not None for names in game.actions for name in names)
    if not (table.numbers_may_be_names and numerals and numbered_from is None):
        return read(numbers_are_names=False)
    try:
        as_indices = read(numbers_are_names=False)
    except GamedynError:
        return read(numbers_are_names=True)
    try:
        as_names = read(numbers_are_names=True)
    except GamedynError:
        return as_indices
    if (as_names != as_indices).any():
        raise GamedynError(
            "The DataFrame's numbers could be the actions' names or their indices. "
            "For names give frame.astype(str); for indices add numbered_from=0."
        )
    return as_names


class _Actions:
    """One player's actions, as people write them."""

    def __init__(self, player: str, names: Sequence[str], numbered_from: int | None) -> None:
        self.player, self.names, self.numbered_from = player, names, numbered_from
        self.spellings: dict[Any, set[int]] = {}
        for index, name in enumerate(names):
            for spelling in {(name,), folded(name), _number(name)} - {None}:
                self.spellings.setdefault(spelling, set()).add(index)

    def find(self, cell: Any) -> int:
        number = _number(cell)
        if number is None or (isinstance(cell, str) and self.numbered_from is None):
            return self.by_name(cell)
        first = self.numbered_from or 0
        if number % 1 or not first <= number < first + len(self.names):
            raise GamedynError(
                f"{self.player} has no action number {number:g}. "
                f"Its actions are numbered from {first} to {first + len(self.names) - 1}."
            )
        return int(number) - first

    def by_name(self, cell: Any) -> int:
        for spelling in ((str(cell).strip(),), folded(cell), _number(cell)):
            if len(found := self.spellings.get(spelling, ())) == 1:
                return min(found)
        if cell is None or not folded(cell):
            raise GamedynError(f"{self.player} has no action in this row. Fill it in, or delete the row.")
        hint = " If the log numbers the actions, add numbered_from=0 or 1 (--numbered-from)."
        error = unknown(f"action of {self.player}:", cell, self.names)
        raise GamedynError(f"{error}{hint * (_number(cell) is not None)}")


def _number(cell: Any) -> float | None:
    """The number in a cell. A comma is a decimal mark unless it could separate thousands."""
    with suppress(GamedynError, OverflowError):
        if isinstance(cell, str):
            return float(parse_number(re.sub(r",(?!\d{3}$)", ".", cell)))
        if isinstance(cell, Real) and cell == cell:
            return float(cell)
    return None


def _groups(table: Table) -> tuple[list[str], np.ndarray]:
    """The groups' names, in order of appearance, and each row's group."""
    names, owners = [""], np.zeros(len(table.actions[0]), np.int64)
    for title, cells in table.groups.items():
        seen: dict[Any, int] = {}
        labels = _converted(cells, partial(_label, title, seen), table.place)
        _, firsts, owners = np.unique(owners * len(seen) + labels, return_index=True, return_inverse=True)
        owners = np.argsort(np.argsort(firsts))[owners]
        names = ["/".join(str(each[row]) for each in table.groups.values()) for row in np.sort(firsts)]
    return names, owners


def _label(title: str, seen: dict[Any, int], cell: Any) -> int:
    if not folded(cell):
        raise GamedynError(f"the column {brief(title)} is empty here. Fill it in for every row.")
    return seen.setdefault(folded(cell), len(seen))


def _order_of_rounds(table: Table, rounds: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """The rows sorted by group and round, and a note if some rounds are missing."""
    order = np.lexsort((rounds, owners))
    # steps[i] leads to the row order[i + 1]. A group's first round counts as following on.
    steps = np.where(np.diff(owners[order]), 1, np.diff(rounds[order]))
    if (steps == 0).any():
        first, second = order[steps.argmin() :][:2]
        raise GamedynError(
            f"{table.place(second)}: round {rounds[second]} is repeated from {table.place(first)}. "
            "Keep one or, if they are different groups' rounds, name that column with group= (--group)."
        )
    skips = order[1:][steps > 1]
    notes = [
        f"{table.place(row)}: rounds are missing before round {rounds[row]} ({(steps - 1).sum():,} in "
        "all). Times count only the rounds that are there."
        for row in skips[:1]
    ]
    return order, notes


_ROUND = re.compile(r"(?:[^\W\d]+ ?)?(\d{1,15}|[1-9]\d{0,2}(?:[,.' ]\d{3}){1,4})(?:[.,]0{0,2})?")


def _round(cell: Any) -> int:
    """A round written as 7, 7.0, 1,007 or Round 7."""
    if isinstance(cell, str) and cell.isdecimal() and len(cell) < 16:
        return int(cell)
    if isinstance(cell, str) and (written := _ROUND.fullmatch(folded(cell))):
        return int(re.sub(r"\D", "", written[1]))
    number = _number(cell)
    if number is None or number % 1 or abs(number) > 1e15:
        raise GamedynError(f"the round is {brief(cell)}. Write a whole number, or rename that column.")
    return int(number)
