"""Writing gamedyn's own format."""

import json
import re
from typing import Any

import numpy as np

from gamedyn.games.formats.toml import TEXTS, VERSION
from gamedyn.games.game import Game, default_actions
from gamedyn.games.numerals import number_text, text_lines

# Larger tables are written as blocks of text, which are read many times faster than TOML's lists.
MAX_LISTED_PAYOFFS = 2000


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _key(name: str) -> str:
    return name if re.fullmatch("[A-Za-z0-9_-]+", name) else _string(name)


def _value(value: Any, numbers: bool = False) -> str:
    """A value on one line. With `numbers`, text that TOML can hold as a number goes without quotes."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _value(number_text(float(value), True), numbers=True)
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(key)} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, str):
        bare = numbers and re.fullmatch(r"-?(0|[1-9][0-9]{0,17})(\.[0-9]+)?(e-?[0-9]+)?", value)
        return value if bare else _string(value)
    return f"[{', '.join(_value(item, numbers) for item in value)}]"


def _rows(value: Any, numbers: bool = False) -> str:
    """A value with each of its inner lists on a line."""
    if not isinstance(value, list | tuple) or not value or not isinstance(value[0], list | tuple):
        return _value(value, numbers)
    return "[\n" + "".join(f"    {_value(row, numbers)},\n" for row in value) + "]"


def _structure_lines(structure: dict[str, Any]) -> list[str]:
    plain, tables = [], []
    for key, value in structure.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            for entry in value:
                tables += [f"\n[[{key}]]", *_structure_lines(entry)]
        else:
            plain.append(f"{key} = {_rows(value.tolist() if isinstance(value, np.ndarray) else value)}")
    return plain + tables


def _block(game: Game, player: int) -> str:
    return text_lines(game.text_blocks(lambda table: table[player].reshape(-1, game.shape[-1])))


def write(game: Game) -> str:
    game, lines = game.stored(), [f"format = {VERSION}"]
    lines += [f"{key} = {_value(getattr(game, key))}" for key in (*TEXTS, "tags") if getattr(game, key)]
    if structure := game.structure():
        return "\n".join([*lines, *_structure_lines({"kind": game.kind} | structure)]) + "\n"
    lines.append(f"players = {_value(game.players)}")
    if len(game.shape) != 2 or game.actions != tuple(map(default_actions, game.shape)):
        lines.append(f"actions = {_rows(game.actions)}")
    lines.append("\n[payoffs]")
    if game.payoffs.size <= MAX_LISTED_PAYOFFS:
        tables = zip(game.players, game.payoff_texts().tolist(), strict=True)
        lines += [f"{_key(player)} = {_rows(table, numbers=True)}" for player, table in tables]
    else:
        lines += [f"{_key(player)} = '''\n{_block(game, k)}'''" for k, player in enumerate(game.players)]
    if game.feedback:
        lines += ["\n[feedback]", *(f"{_key(name)} = {_rows(own)}" for name, own in game.feedback.items())]
    if game.claims:
        lines.append("\n[claims]")
        lines += [f"{key} = {_rows(claim, 'equilibria' not in key)}" for key, claim in game.claims.items()]
    return "\n".join(lines) + "\n"
