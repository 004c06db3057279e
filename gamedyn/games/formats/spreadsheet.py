"""Games in CSV: a two-player table, or one row per profile. `docs/games.md` shows both."""

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice, product
from typing import Annotated, Any, Literal

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.formats.profiles import assemble
from gamedyn.games.formats.sheet_blocks import (
    LAYOUTS,
    NUMBER_HEADING,
    Block,
    is_corner,
    keywords,
    label_of,
    players_order,
    suggests_losses,
)
from gamedyn.games.formats.sheet_layouts import arrange, has_merged_cells
from gamedyn.games.formats.sheet_table import names_both, read_table, scan_table
from gamedyn.games.formats.sheets import Sheet, cell_text, lines_bytes, sheet_bytes, sheet_line
from gamedyn.games.formats.shorthands import SHORTHANDS
from gamedyn.games.formats.source import at
from gamedyn.games.game import Game
from gamedyn.games.numerals import blocks_of, narrowed
from gamedyn.games.tables import as_names, check_players
from gamedyn.parameters import About

HEAD_ROWS, HEAD_CELLS = 200, 10_000  # to look for the header in


def read(data: bytes, name: str) -> Game:
    sheet = Sheet(data, name)
    remaining = iter(sheet)
    head, seen = [], 0
    for numbered in islice(remaining, HEAD_ROWS):
        head.append(numbered)
        if (seen := seen + len(numbered[1])) > HEAD_CELLS and len(head) > 5:
            break
    widths = Counter(len(row) for _, row in head if len(row) > 1)
    if not widths:
        raise GamedynError(f"{name} holds no table. {LAYOUTS}")
    width = max(widths, key=lambda width: (widths[width], width))
    start = next(i for i, (_, row) in enumerate(head) if len(row) == width or _is_header(row))
    notes = [" ".join(filter(None, row)) for _, row in head[:start]]

    line, header = head[start]
    if scanned := _scan_profiles(sheet, line, header):
        payoffs, players, actions = _read_profiles(*scanned, notes)
    elif (
        not _number_columns(header) and not _marked(header[1:]) and (table := scan_table(sheet, line, header))
    ):
        payoffs, players, actions = read_table([table], None, notes)
    elif numeric := _number_columns((block := _gather(sheet, chain(head[start:], remaining))).header):
        block.check_filled()
        columns = [[row[i] for row in block.rows] for i in range(len(block.header))]
        cells, count = list(chain.from_iterable(columns[i] for i in numeric)), len(block.rows)
        numbers = sheet.numbers(cells, lambda i: block.lines[1 + i % count]).reshape(-1, count)
        names = [column for i, column in enumerate(columns) if i not in numeric]
        payoffs, players, actions = _read_profiles(block, names, numbers, notes)
    else:
        payoffs, players, actions = read_table(*arrange(block, notes), notes)
    with at(sheet.place(line)):
        return Game(payoffs, players, actions, "".join(notes[:1]), description="\n".join(notes[1:]))


def _scan_profiles(sheet: Sheet, line: int, header: list[str]) -> tuple[Block, list[Any], np.ndarray] | None:
    """The columns of actions and of numbers, if there are many plain rows of profiles."""
    first = int(_may_number_rows(header))
    numeric = [first + i for i in _number_columns(header[first:])]
    named = [i for i in range(first, len(header)) if i not in numeric]
    columns = (
        numeric and all(header[first:]) and sheet.columns(line, len(header), [0] * first + numeric, named)
    )
    if not columns or (first and not _are_row_numbers(columns.numbers[0])):
        return None
    block = Block(sheet, range(line, line + 1 + len(columns.names[0])), header[first:], ())
    return block, columns.names, columns.numbers[first:]


def _may_number_rows(header: Sequence[str]) -> bool:
    """Whether the first column is headed as pandas and R head their row numbers."""
    rest = header[1:]
    profiles = bool(_number_columns(rest) or _before_remarks(rest))
    return len(header) > 3 and header[0].casefold() in ("", "id", "#") and profiles


def _before_remarks(header: Sequence[str]) -> int:
    """How many columns hold actions and payoffs, if others follow them. Otherwise 0."""
    marked = _marked(header)
    count = len(marked)
    followed = 1 < count < len(header) / 2 and marked == list(range(count, 2 * count))
    return 2 * count if followed and not is_corner(header[0]) else 0


def _are_row_numbers(numbers: np.ndarray) -> bool:
    return bool((np.abs(np.rint(numbers)) == numbers).all())


def _gather(sheet: Sheet, numbered: Iterable[tuple[int, list[str]]]) -> Block:
    """The first row as a header and the rest under it, less empty columns, row numbers and remarks."""
    lines, rows = [], []
    for line, cells in numbered:
        lines.append(line)
        rows.append(tuple(cells))  # The garbage collector soon stops visiting tuples of text.
    empty = {i for i, name in enumerate(rows[0]) if not name and not any(any(row[i : i + 1]) for row in rows)}
    if _may_number_rows(rows[0]):
        with suppress(GamedynError):
            if _are_row_numbers(sheet.numbers([row[0] for row in rows[1:]], lambda _: 0).astype(float)):
                empty.add(0)
    if empty:
        rows = [tuple(cell for i, cell in enumerate(row) if i not in empty) for row in rows]
    if width := _before_remarks(rows[0]):
        rows = [row[:width] if len(row) <= len(rows[0]) else row for row in rows]
    return Block(sheet, lines, rows[0], rows[1:])


def _is_header(row: Sequence[str]) -> bool:
    """Whether the row is plainly a header, whatever its width."""
    if len(row) < 3:
        return False
    merged = has_merged_cells(row) or has_merged_cells(row[1:])
    return len(_marked(row)) > 1 or merged or ((not row[0] or "\\" in row[0]) and all(row[1:]))


def _marked(header: Sequence[str]) -> list[int]:
    return [i for i, cell in enumerate(header) if NUMBER_HEADING.fullmatch(cell)]


def _number_columns(header: Sequence[str]) -> list[int]:
    """The columns of payoffs, if this is the header of one row per profile."""
    marked = _marked(header)
    last_half = list(range(len(header) // 2, len(header)))
    if len(header) % 2 or not header[0]:
        return []
    if list(map(label_of, header[len(last_half) :])) == list(header[: len(last_half)]):
        return last_half
    if "\\" in header[0] or set(keywords(header[0])) & set(SHORTHANDS):
        return []
    if set(last_half) <= set(marked):
        return last_half
    return marked if 2 * len(marked) == len(header) > 2 else []


def _read_profiles(
    block: Block, names: list[Any], numbers: np.ndarray, notes: Sequence[str]
) -> tuple[np.ndarray, Any, Any]:
    numeric, sheet = _number_columns(block.header), block.sheet
    headings = [block.header[i] for i in numeric]
    with at(sheet.place(block.lines[0])):
        check_players(len(names))
        players = as_names([n for i, n in enumerate(block.header) if i not in numeric], len(names), "players")
        order = players_order(list(map(label_of, headings)), players)
        losses = [_holds_losses(heading, players, notes) for heading in headings]
    numbers[losses] *= -1
    table, actions = assemble(names, numbers, lambda i: sheet.place(block.lines[1 + i]))
    return table if order == sorted(order) else table[order], players, actions


def _holds_losses(heading: str, players: Sequence[str], notes: Sequence[str]) -> bool:
    match = NUMBER_HEADING.fullmatch(heading)
    said = keywords(match["first"] or match["last"]) if match else []
    around = ([] if label_of(heading) in players else [heading]) + ([] if said else list(notes))
    if "losses" not in said and any(map(suggests_losses, around)):
        raise GamedynError(
            f"{brief(heading)} may hold payoffs or losses. Head it 'payoff' or 'loss' and the player's name."
        )
    return "losses" in said


def write(
    game: Game,
    layout: Annotated[Literal["table", "profiles"] | None, About("the default fits the game")] = None,
) -> bytes:
    """Outside a pair, the float 1/3 is written as a decimal: a spreadsheet would take 1/3 for a date."""
    if layout == "table" and len(game.shape) != 2:
        raise GamedynError(f"A table holds two players, not {len(game.shape)}. Use the layout 'profiles'.")
    if layout != "profiles" and len(game.shape) == 2:
        header = [" \\ ".join(game.players) + " (payoffs)", *game.actions[1]]
        # Unusual names can make a table read differently, and then rows of profiles are the way to keep them.
        if names_both(header[0], game.players) and not _number_columns(header):
            blocks = game.text_blocks(lambda table: np.moveaxis(table, 0, -1))
            # No spreadsheet converts a pair in brackets.
            line = "%s" + ',"(%s, %s)"' * game.shape[1] + "\n"
            rows = zip(map(cell_text, game.actions[0]), chain.from_iterable(blocks), strict=True)
            top = map(sheet_line, [[game.title], header] if game.title else [header])
            return lines_bytes(chain(top, (line % (action, *row.flat) for action, row in rows)))
        if layout:
            raise GamedynError("These names would be misread in a table. Use the layout 'profiles'.")
    header = [*game.players, *(f"payoff of {player}" for player in game.players)]
    numbers = narrowed(game.payoffs)
    numbers = numbers.astype(object) if game.unrounded else numbers
    for position, number in game.unrounded.items():
        numbers.flat[position] = str(number)  # As text, which a spreadsheet does not round.
    blocks = blocks_of(numbers.reshape(len(game.shape), -1).T)
    payoffs = chain.from_iterable(zip(*block.T.tolist(), strict=True) for block in blocks)
    return sheet_bytes(chain([header], map(operator.add, product(*game.actions), payoffs)))
