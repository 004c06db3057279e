"""Reading gamedyn's own format, which is meant to be written by hand. `docs/games.md` describes it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.games.claims import read_claims
from gamedyn.games.feedback import read_feedback
from gamedyn.games.formats.profiles import assemble, find_name, usual_order
from gamedyn.games.formats.shorthands import SHORTHANDS, check_actions, expand
from gamedyn.games.formats.source import Source, at
from gamedyn.games.formats.toml_document import BACKSLASH_REMEDY, Document
from gamedyn.games.formats.toml_places import Entry
from gamedyn.games.game import Game
from gamedyn.games.numerals import number_text, parse_number, parse_numbers, scan_numbers
from gamedyn.games.structured.kinds import KINDS, STRUCTURE_KEYS, from_structure
from gamedyn.games.tables import MAX_PLAYERS, as_names, as_table, check_players, check_size, size_text
from gamedyn.spelling import canonical, parse_value

VERSION = 1
TEXTS = ("title", "description", "source")
KEYS = ("format", *TEXTS, "tags", "players", "actions", "kind", "payoffs", "losses", "feedback", "claims")
# What is left of LaTeX's \beta, \theta and the like once TOML has read an escape at their start.
_EATEN_COMMAND = re.compile("(?:^|[$])(?:\beta|\theta|\tau|\rho|\nu|\frac)(?![a-z])")

Names = Sequence[Sequence[str]]


def read(data: bytes, name: str) -> Game:
    source = Source(data, name)
    document = Document.read(source, VERSION, tables=("payoffs", "losses"))
    values, places = document.values, document.places
    texts = {key: document.get(key, str, "text in quotes") for key in TEXTS}
    texts["tags"] = document.get("tags", list, "a list of words in quotes")
    kind = canonical(document.get("kind", str, "one of " + ", ".join([*SHORTHANDS, *KINDS])))
    if kind in KINDS:
        structure = {key: _plain(key, x) for key, x in values.items() if key not in (*texts, "kind")}
        with at(name):
            return from_structure(kind, structure, **texts)
    if kind and kind not in SHORTHANDS:
        raise GamedynError(f"{places['kind']}: {unknown('kind', kind, [*SHORTHANDS, *KINDS])}")
    for key in values:
        if key in STRUCTURE_KEYS:
            raise GamedynError(
                f"{places[key]}: {key} needs another kind. Set kind to one of {', '.join(KINDS)}."
            )
        if key not in KEYS:
            raise GamedynError(f"{places[key]}: {unknown('key', key, KEYS)}")
    if ("payoffs" in values) == ("losses" in values):
        raise GamedynError(f"{name}: a game has either payoffs or losses. Give exactly one of the two keys.")

    losses = "losses" in values
    table, players, actions = _read_table(document, "losses" if losses else "payoffs")
    with at(name):
        game = Game(-table if losses else table, players, actions, **texts)
    if "feedback" in values:
        with at(places["feedback"]):
            game.feedback = read_feedback(values["feedback"], game.players, game.shape)
    claims = Document(
        document.get("claims", dict, "a table, under [claims]"), places.get("claims", Entry(source))
    )
    for key, claim in claims.values.items():
        with at(claims.places[key]):
            game.claims |= read_claims({key: claim}, game.actions)
    if losses and "value" in game.claims:
        game.claims["value"] = number_text(-parse_number(game.claims["value"]))
    return game


def _plain(key: str, value: Any) -> Any:
    """Part of a structure, with the keys of its tables in the usual spelling and its counts as numbers."""
    if isinstance(value, list) and all(isinstance(entry, dict) for entry in value):
        return [{canonical(k): _plain(canonical(k), item) for k, item in entry.items()} for entry in value]
    if key == "durations" and isinstance(value, list):
        return [_plain(key, item) for item in value]
    if key in ("count", "players", "durations") and isinstance(value, str):
        with suppress(GamedynError):  # `Document` leaves 1e3 as text
            return parse_value(value)
    return value


def _read_table(document: Document, key: str) -> tuple[np.ndarray, Sequence[str] | None, Names | None]:
    given, place = document.values[key], document.places[key]
    players = document.get("players", list, "a list of names") or None
    if players:
        with at(document.places["players"]):
            players = as_names(players, len(players), "players")
    kind = canonical(document.get("kind", str, "one of " + ", ".join(SHORTHANDS)))
    empty = not isinstance(given, np.ndarray) and not given
    if isinstance(given, dict) == bool(kind) or empty:
        raise GamedynError(
            f"{place}: give either a table for each player under [{key}], or the first player's table as "
            f"{key} = [...] with a kind: {', '.join(SHORTHANDS)}. A table holds one number for each profile."
        )

    if kind:
        count = len(players) if players else 2
        table = _numbers(given, place, _actions(document, count) if isinstance(given, str) else None)
        with at(place):
            check_players(table.ndim)
            check_size(table.shape)
        with at(document.places["kind"]):
            tables = expand(kind, table)
    elif all(isinstance(entry, dict) for entry in given.values()):
        return _read_profiles(document, key, players)
    else:
        tables, players = _read_by_player(document, key, players)

    actions = _actions(document, len(tables))
    if actions and tuple(map(len, actions)) != tables.shape[1:]:
        raise GamedynError(
            f"{document.places['actions']}: these actions make a {size_text(list(map(len, actions)))} game, "
            f"but the {key} are {size_text(tables.shape[1:])}. Make them agree."
        )
    if actions:
        with at(document.places["actions"]):
            check_actions(kind, actions)
    return tables, players, actions


def _actions(document: Document, players: int) -> Names | None:
    """A list of names for each player, or one list for all."""
    given = document.get("actions", list, "a list of names, or one such list per player")
    if not given:
        return None
    with at(document.places["actions"]):
        if not any(isinstance(each, list) for each in given):
            given = [given] * players
        check_size([len(each) if isinstance(each, list) else 0 for each in given])
        if eaten := [name for each in given for name in each if _EATEN_COMMAND.search(str(name))]:
            raise GamedynError(
                f"TOML reads the backslash in {brief(eaten[0])} as an escape. {BACKSLASH_REMEDY}."
            )
        return [as_names(each, len(each), "actions") for each in given]


def _read_by_player(
    document: Document, key: str, players: Sequence[str] | None
) -> tuple[np.ndarray, Sequence[str]]:
    given, place = document.values[key], document.places[key]
    for name in given:
        if canonical(name) in KEYS and name not in (players or ()):
            raise GamedynError(
                f"{place.under(name)}: {name} has come under [{key}]. Move it above that line."
            )
    keys = [name.strip() for name in given]
    actions = _actions(document, len(players or keys))
    if not players and actions and set(keys) == set(actions[0]):
        raise GamedynError(
            f"{place}: the keys here must be players, each with its own table, but they are the actions. "
            "Rename them, or list them as players."
        )
    players = players or [keys[k] for k in usual_order(keys)]
    tables: dict[int, np.ndarray] = {}
    for name, numbers in given.items():
        with at(place.under(name)):
            player = find_name(name, players, "player")
        table = _numbers(numbers, place.under(name), actions)
        first = next(iter(tables.values()), table)
        if player in tables or table.ndim != len(players) or table.shape != first.shape:
            raise GamedynError(
                f"{place.under(name)}: the table of {brief(name)} has shape {table.shape}. Give each of the "
                f"{len(players)} players one table, all of one shape, with a level of lists per player."
            )
        tables[player] = table
    for player, name in enumerate(players):
        if player not in tables:
            raise GamedynError(f"{place}: the table of {brief(name)} is missing. Add it.")
    return np.stack([tables[player] for player in range(len(players))]), players


def _read_profiles(
    document: Document, key: str, players: Sequence[str] | None
) -> tuple[np.ndarray, Sequence[str] | None, Names]:
    place = document.places[key]
    entries: list[tuple[tuple[str, ...], Any]] = [((), document.values[key])]
    while isinstance(entries[0][1], dict) and entries[0][1] and len(entries[0][0]) < MAX_PLAYERS:
        entries = [
            deeper
            for profile, entry in entries
            for deeper in (
                [((*profile, action), rest) for action, rest in entry.items()]
                if isinstance(entry, dict)
                else [(profile, entry)]
            )
        ]
    count = len(players or entries[0][0])
    for profile, entry in entries:
        if len(profile) != count or not isinstance(entry, list) or len(entry) != count:
            raise GamedynError(
                f"{place.under(*profile)}: write {count} actions joined by dots, and a list of {count} {key}."
            )

    def row_place(row: int) -> str:
        return str(place.under(*entries[row][0]))

    numbers = parse_numbers([str(x) for _, entry in entries for x in entry], lambda i: row_place(i // count))
    columns = list(zip(*(profile for profile, _ in entries), strict=True))
    actions = _actions(document, count)
    if actions and len(actions) != count:
        raise GamedynError(
            f"{document.places['actions']}: give a list of actions for each of {count} players."
        )
    table, actions = assemble(columns, numbers.reshape(-1, count).T, row_place, actions)
    return table, players, actions


def _numbers(given: Any, place: Entry, actions: Names | None) -> np.ndarray:
    """A table from nested lists, or from text with one line for each profile of all but the last player."""
    if not isinstance(given, str):
        return as_table(given, place.item)
    table = _scan_rows(given)
    if table is None:
        table = _parse_rows(given, place)
    shape = [len(names) for names in actions or ()]
    return (
        table.reshape(shape)
        if shape and (np.prod(shape), shape[-1]) == (table.size, table.shape[1])
        else table
    )


def _scan_rows(text: str) -> np.ndarray | None:
    """The rows, if they are equally long and hold many plain numbers."""
    data = f" {text}".encode(errors="replace")
    numbers = scan_numbers(data)
    if numbers is None:
        return None
    codes = np.frombuffer(data, np.uint8)
    filled = codes > ord(" ")
    starts = filled[1:] > filled[:-1]
    widths = set(map(np.count_nonzero, np.split(starts, np.flatnonzero(codes == ord("\n"))))) - {0}
    return numbers.reshape(-1, *widths) if len(widths) == 1 else None


def _parse_rows(text: str, place: Entry) -> np.ndarray:
    rows = {line: row for line, row in enumerate(map(str.split, text.split("\n"))) if row}
    lines, width = list(rows), len(next(iter(rows.values()), ()))
    for line, row in rows.items():
        if len(row) != width:
            raise GamedynError(
                f"{place.row(line, text)}: this row has {len(row)} numbers, but the first has {width}. "
                "Make the table rectangular."
            )
    words = [word for row in rows.values() for word in row]
    return parse_numbers(words, lambda i: place.row(lines[i // width], text)).reshape(len(rows), width)
