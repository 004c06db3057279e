"""GameTracer's .gam format: K, the numbers of actions, then each player's payoffs, first action fastest."""

import re

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.formats.source import Source, at
from gamedyn.games.game import Game
from gamedyn.games.numerals import blocks_of, narrowed
from gamedyn.games.tables import check_players, check_size

_WORD = re.compile(r"\s*(\S*)")


def read(data: bytes, name: str) -> Game:
    source, end = Source(data, name), 0

    def count(what: str) -> int:
        nonlocal end
        word = _WORD.match(source.text, end)
        assert word
        end = word.end()
        if not re.fullmatch(r"[0-9]{1,30}", word[1]):
            found = brief(word[1]) if word[1] else "the end of the file"
            raise GamedynError(
                f"{source.place(end)}: expected {what} but found {found}. A .gam file holds only numbers: "
                "the players, their actions, then the payoffs."
            )
        return int(word[1])

    players = count("the number of players")
    with at(source.place(end)):
        check_players(players)
    shape = [count(f"the number of actions of player {k + 1}") for k in range(players)]
    with at(source.place(end)):
        size = check_size(shape)
    table = source.numbers(end, size, "payoffs").reshape((*shape, players), order="F")
    with at(name):
        return Game(np.moveaxis(table, -1, 0))


def write(game: Game) -> str:
    """The format has no names and no fractions: each payoff is written as its float."""
    tables = (blocks_of(own.ravel(order="F")) for own in narrowed(game.payoffs))
    blocks = "\n\n".join(" ".join(" ".join(map(repr, part.tolist())) for part in own) for own in tables)
    if "e" in blocks:  # QuantEcon reads a number as a float only if it has a decimal point.
        blocks = re.sub(r"(?<![\d.])(\d)e", r"\1.0e", blocks)
    return f"{len(game.shape)}\n{' '.join(map(str, game.shape))}\n\n{blocks}\n"
