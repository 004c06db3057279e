"""Finding the columns of a log of play, in a CSV file, a DataFrame or rows."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.games.bulk import Names
from gamedyn.games.formats.sheets import Sheet
from gamedyn.games.game import Game

ROUND_TITLES = ("round", "period", "trial", "iteration", "step", "turn", "t")
GROUP_TITLES = ("treatment", "session", "group", "pair", "dyad", "team", "replicate", "run", "seed")
ROWS_SEARCHED_FOR_A_HEADER = 100


@dataclass
class Table:
    """The columns that matter. `place(i)` says where row i stands."""

    actions: list[Names]
    place: Callable[[int], str]
    titles: list[str] = field(default_factory=list)
    """The titles of the columns of actions."""
    groups: dict[str, Names] = field(default_factory=dict)
    rounds: Names | None = None
    numbers_may_be_names: bool = False


@dataclass
class _Layout:
    """The positions of the columns that matter."""

    header: list[str]
    seats: list[int]
    groups: list[int]
    rounds: list[int]
    """At most one."""

    def table(self, column: Callable[[int], Any], place: Callable[[int], str]) -> Table:
        actions, groups, rounds = (
            [Names.of(column(i)) for i in own] for own in (self.seats, self.groups, self.rounds)
        )
        labels = dict(zip([self.header[i] for i in self.groups], groups, strict=True))
        return Table(actions, place, [self.header[i] for i in self.seats], labels, next(iter(rounds), None))


def read_table(game: Game, plays: Any, columns: Sequence[str] | None, group: Sequence[str] | None) -> Table:
    if isinstance(plays, str | os.PathLike):
        return _from_sheet(game, Sheet.open(plays), columns, group)
    if hasattr(plays, "iloc") and plays.ndim == 2:
        return _from_frame(game, plays, columns, group)
    if columns is not None or group is not None:
        raise GamedynError("Rows have no titles for columns= or group= to name. Give a DataFrame or a file.")
    return _from_rows(game, plays)


def folded(text: Any) -> str:
    """The text without the differences that people do not mean: letter case, spacing and encoding."""
    plain = unicodedata.normalize("NFKC", str(text)).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(plain.casefold().split())


def _from_sheet(
    game: Game, sheet: Sheet, columns: Sequence[str] | None, group: Sequence[str] | None
) -> Table:
    rows = iter(sheet)
    sample = list(islice(rows, ROWS_SEARCHED_FOR_A_HEADER))
    if not sample:
        raise GamedynError(f"{sheet.name} is empty. Write a header, and then one row for each round.")
    top = _first_row(game, [cells for _, cells in sample], columns)
    header_line, header = sample[top]
    named = _names_players(game, header, columns)
    if named or not _any_action(game, header):
        top += 1
    elif len(header) == len(game.shape) and columns is None:
        header = list(game.players)
    else:
        raise sheet.error(header_line, "this is a round, with no header above it. Title the columns.")
    width = len(header)

    def layout_from(column: Callable[[int], Any]) -> _Layout:
        return _layout(game, header, column, sheet.place(header_line), columns, group)

    with suppress(GamedynError):  # Reading row by row finds the first thing that is wrong.
        layout = layout_from(lambda i: ["".join(row[i : i + 1]) for _, row in sample[top:]])
        if len(sample) > top and (scanned := _scanned(sheet, layout, sample[top][0])):
            return scanned
    lines, cells = [], []
    for line, row in chain(sample[top:], rows):
        if len(row) > width:
            raise sheet.error(
                line,
                f"this row has {len(row)} cells, but line {header_line} has {width}. "
                "Give every column a title, and put quotes around text with a separator in it.",
            )
        if row != header or not named or _is_round(game, row):  # Joined files repeat their header.
            lines.append(line)
            cells += row + [""] * (width - len(row))
    return layout_from(lambda i: cells[i::width]).table(
        lambda i: cells[i::width], lambda row: sheet.place(lines[row])
    )


def _scanned(sheet: Sheet, layout: _Layout, first_line: int) -> Table | None:
    """The table, if its rows are many and plain, and none may be its header again."""
    wanted = [*layout.seats, *layout.groups, *layout.rounds]
    found = sheet.columns(first_line - 1, len(layout.header), [], wanted)
    names = dict(zip(wanted, found.names, strict=True)) if found else {}
    if all(layout.header[i] in column.spellings for i, column in names.items()):
        return None
    return layout.table(names.__getitem__, lambda row: sheet.place(first_line + row))


def _first_row(game: Game, rows: list[list[str]], columns: Sequence[str] | None) -> int:
    """Where the table begins, below any title: at the players' names, or else at the first full row."""
    ((usual, _),) = Counter(map(len, reversed(rows))).most_common(1)
    named = (i for i, row in enumerate(rows) if _names_players(game, row, columns))
    first_full = next(i for i, row in enumerate(rows) if len(row) >= usual or _is_round(game, row))
    top = next(named, first_full)
    # A row of actions above the players' names is a round, and must not be dropped as a title.
    rounds = (i for i in range(top) if _is_round(game, rows[i]))
    return next(rounds, top)


def _names_players(game: Game, row: list[str], columns: Sequence[str] | None) -> bool:
    titles = set(map(_title, row))
    return all(_title(name) in titles for name in columns or game.players)


def _any_action(game: Game, row: list[str]) -> bool:
    return not set(map(folded, row)).isdisjoint(map(folded, chain(*game.actions)))


def _is_round(game: Game, row: list[str]) -> bool:
    return len(row) == len(game.shape) and all(_any_action(game, [cell]) for cell in row)


def _from_frame(game: Game, frame: Any, columns: Sequence[str] | None, group: Sequence[str] | None) -> Table:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    flat = frame.reset_index(levels) if levels else frame

    def column(position: int) -> Names:
        codes, spellings = flat.iloc[:, position].factorize(use_na_sentinel=False)
        return Names(spellings.to_numpy(dtype=object, na_value="").tolist(), codes)

    layout = _layout(game, list(map(str, flat.columns)), column, "The DataFrame", columns, group)
    table = layout.table(column, lambda row: f"Row {frame.index[row]} of the DataFrame")
    table.numbers_may_be_names = True
    return table


def _layout(
    game: Game,
    header: list[str],
    column: Callable[[int], Any],
    where: str,
    columns: Sequence[str] | None,
    group: Sequence[str] | None,
) -> _Layout:
    """The columns asked for, or else those that their titles suggest."""

    def find(name: str, required: bool = False) -> int | None:
        found = [i for i, title in enumerate(header) if title == name]
        found = found or [i for i, title in enumerate(header) if _title(title) == _title(name)]
        if len(found) > 1:
            raise GamedynError(f"{where}: several columns have the title {brief(name)}. Rename all but one.")
        if required and not found:
            raise GamedynError(f"{where}: {unknown('column', name, header)}")
        return found[0] if found else None

    if columns is not None and not len(columns) == len(set(columns)) == len(game.shape):
        raise GamedynError(f"columns is {brief(columns)}. Name one for each of {len(game.shape)} players.")
    seats = [find(name, required=columns is not None) for name in columns or game.players]
    groups = [find(name, required=group is not None) for name in (GROUP_TITLES if group is None else group)]
    rounds = [i for i in map(find, ROUND_TITLES) if i is not None and i not in seats + groups]
    if None in seats:
        seats = [find(f"player {k + 1}") if seat is None else seat for k, seat in enumerate(seats)]
        spare = [i for i, title in enumerate(header) if title and i not in seats + groups + rounds]
        if len(spare) > seats.count(None):
            spare = [i for i in spare if _holds_words_for_actions(game, column(i))]
        if len(spare) != seats.count(None):
            raise GamedynError(
                f"{where}: there is no column for {brief(game.players[seats.index(None)])} among "
                f"{brief(header)}. Title a column for each player, or name them with columns= (--column)."
            )
        seats = [spare.pop(0) if seat is None else seat for seat in seats]
    found = [seat for seat in seats if seat is not None]
    return _Layout(
        header, found, [i for i in range(len(header)) if i in groups and i not in seats], rounds[:1]
    )


def _title(text: str) -> str:
    """What a column's title names: "Row's action", "row_choice" and "ROW" are alike."""
    words = re.split(r"(?:'s\b|[\s_#.:()-])+", folded(text))
    kept = [word for word in words if word not in ("action", "choice", "move", "id", "no", "nr", "number")]
    return "".join(kept) or "".join(words)


def _holds_words_for_actions(game: Game, cells: Any) -> bool:
    """Whether most of the first cells are actions. Numbers are no evidence: they might be payoffs."""
    words = {folded(name) for names in game.actions for name in names if any(map(str.isalpha, name))}
    sample = [cells[i] for i in range(min(len(cells), ROWS_SEARCHED_FOR_A_HEADER))]
    return 2 * sum(folded(cell) in words for cell in sample) > len(sample)


def _from_rows(game: Game, plays: Any) -> Table:
    """From rows of actions, a list of groups of rows, or a mapping from each group's name to its rows."""
    if isinstance(plays, Mapping):
        groups = dict(plays)
    elif _is_list(plays) and len(plays) and _is_list(plays[0]) and len(plays[0]) and _is_list(plays[0][0]):
        groups = dict(enumerate(plays))
    else:
        groups = {None: plays}
    blocks = [
        _block(game, rows, "plays" if key is None else f"plays[{key!r}]") for key, rows in groups.items()
    ]
    keys, lengths = list(groups), [len(block) for block in blocks]
    owners, starts = np.repeat(np.arange(len(keys)), lengths), np.cumsum([0, *lengths])

    def place(row: int) -> str:
        key = keys[owners[row]]
        return f"plays{'' if key is None else [key]}[{row - starts[owners[row]]}]"

    # Arrays of different types are joined as objects, so that no number becomes text.
    alike = len({block.dtype for block in blocks}) == 1
    joined = np.concatenate(blocks or [np.empty((0, len(game.shape)))], dtype=None if alike else object)
    actions = [Names.of(column.tolist()) for column in joined.T]
    labels = {} if None in groups else {"group": Names(list(map(str, keys)), owners)}
    return Table(actions, place, groups=labels)


def _block(game: Game, rows: Any, name: str) -> np.ndarray:
    if not _is_list(rows) or not len(rows):
        raise GamedynError(
            f"{name} is {brief(rows)}. Give a CSV file's path, a DataFrame or rows of actions."
        )
    if isinstance(rows, np.ndarray) and rows.shape[1:] == (len(game.shape),):
        return rows
    block = np.empty((len(rows), len(game.shape)), object)
    for i, row in enumerate(rows):
        if not _is_list(row) or len(row) != len(game.shape) or any(map(_is_list, row)):
            raise GamedynError(
                f"{name}[{i}] is {brief(row)}. Give an action for each of {len(game.shape)} players."
            )
        block[i] = row
    return block


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)
