"""What both CSV layouts of a game share: a header with its rows, and the words that headings use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.formats.profiles import name_words, usual_order
from gamedyn.games.formats.sheets import Sheet
from gamedyn.games.formats.shorthands import SHORTHANDS

_WORDS = {
    "payoffs": "pay-?offs?|utility|utilities|rewards?|profits?",
    "losses": "loss|losses|costs?",
    **{kind: kind.replace("-", "[-_ ]?") for kind in SHORTHANDS},
}
_KEYWORD = {
    word: re.compile(rf"(?<![a-z])(?<!non.)(?<!not )(?:{forms})(?![a-z])", re.I)
    for word, forms in _WORDS.items()
}
_FILLERS = {"action", "actions", "strategy", "strategies", "move", "choice", "player", "the"}
_LESS_IS_BETTER = re.compile(r"\b(?:prison|jail|(?:less|lower|smaller) is better)\b", re.I)
_UNIT = f"(?:{_WORDS['payoffs']}|{_WORDS['losses']})"
# "payoff of Ann", "Ann's loss", "utility_2" or "u2".
NUMBER_HEADING = re.compile(
    rf"(?P<first>{_UNIT}(?![a-z])|u(?=_?\d+$|[_(]))(?:[ _:-]+(?:of |to |for )?)?(?P<after>.*)"
    rf"|(?P<before>.*?)(?:['\u2019]s)?[ _]\(?(?P<last>{_UNIT})\)?",
    re.IGNORECASE | re.DOTALL,
)
LAYOUTS = (
    'Write a table with two numbers in each cell, such as "3, 0", or one row per profile under a header '
    "such as Ann, Bob, payoff Ann, payoff Bob."
)


@dataclass
class Block:
    """A header and the rows under it, with the line of each; the header's comes first."""

    sheet: Sheet
    lines: Sequence[int]
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numbers: np.ndarray | None = None
    """What `Sheet.table` found. The rows then hold only their first cells."""

    def error(self, row: int, message: str) -> GamedynError:
        """Row -1 is the header."""
        return self.sheet.error(self.lines[row + 1], message)

    def check_filled(self) -> None:
        if not self.rows:
            raise self.error(-1, f"there are no rows under this header. {LAYOUTS}")
        width = len(self.header) if self.numbers is None else 1
        for i, row in enumerate(self.rows):
            if len(row) != width:
                raise self.error(
                    i,
                    f"this row has {len(row)} cells, but the header on line {self.lines[0]} has {width}. "
                    "Fill in or remove cells, and put quotes around one that holds a comma.",
                )
            if "" in row:
                raise self.error(i, f"cell {row.index('') + 1} is empty. Fill it in.")


def is_corner(cell: str) -> bool:
    return not cell or "\\" in cell or bool(keywords(cell))


def keywords(text: str) -> list[str]:
    return [word for word, pattern in _KEYWORD.items() if pattern.search(text)]


def suggests_losses(text: str) -> bool:
    return "losses" in keywords(text) or bool(_LESS_IS_BETTER.search(text))


def label_of(heading: str) -> str:
    """The Ann of "payoff of Ann", or the whole of a heading that has no such form."""
    match = NUMBER_HEADING.fullmatch(heading)
    return (match["after"] or match["before"] or "") if match else heading


def players_order(labels: Sequence[str], players: Sequence[str]) -> list[int]:
    """The position of each player's label among these, found by name or by number, or else in order."""
    if sorted(labels) == sorted(players):
        return [labels.index(player) for player in players]
    for player in players:
        if list(labels).count(player) > 1:
            raise GamedynError(f"two headings name {brief(player)}. Give each player one.")
    known, given = _telling_words(players), _telling_words(labels)

    def shortens(word: str, other: str) -> bool:
        return word.isalpha() and other.startswith(word)

    named = [
        [k for k, own in enumerate(known) if words & own]
        or [
            k
            for k, own in enumerate(known)
            if any(shortens(a, b) or shortens(b, a) for a in words for b in own)
        ]
        for words in given
    ]
    if sorted(named) == [[k] for k in range(len(players))]:
        return [named.index([k]) for k in range(len(players))]
    order = usual_order(labels)
    for k, position in enumerate(order):
        if named[position] and k not in named[position]:
            raise GamedynError(
                f"the payoffs of {brief(labels[position])} are out of order, and not every heading names a "
                "player. Head each one 'payoff' and the player's name."
            )
    return order


def _telling_words(names: Sequence[str]) -> list[set[str]]:
    """The words of each name that not all of them share."""
    words = [set(name_words(name)) - _FILLERS for name in names]
    return [own - set.intersection(*words) for own in words]
