"""Gambit's .nfg format, in its payoff and outcome versions.

In quoted text, backslashes are literal unless a quote follows them. There a pair stands for one backslash,
and an odd one out makes the quote part of the text. So Windows paths read as typed and any name round-trips.
"""

import math
import re
from collections import Counter
from collections.abc import Callable
from itertools import islice
from typing import Annotated

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.bulk import scan_rows
from gamedyn.games.formats.source import Source, at
from gamedyn.games.game import Game, default_actions
from gamedyn.games.numerals import parse_numbers, text_lines
from gamedyn.games.tables import check_size
from gamedyn.parameters import About

_QUOTED = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'\s*+({_QUOTED}|[{{}}"]|[^\s{{}}"]*)', re.DOTALL)
_OUTCOME = re.compile(rf'\{{\s*+{_QUOTED}([^{{}}"]*+)\}}\s*+', re.DOTALL)
_LINE_ENDS = bytes.maketrans(b"}", b"\n")
_BEFORE_QUOTE = re.compile(r'(?<!\\)(\\*+)("|\Z)')


class _Tokens:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.move(0)

    def move(self, offset: int) -> None:
        match = _TOKEN.match(self.source.text, offset)
        assert match
        self.next, (self.start, self.end) = match[1], match.span(1)

    def expected(self, what: str) -> GamedynError:
        found = {"": "the end of the file", '"': "a quote that is never closed"}.get(
            self.next, brief(self.next)
        )
        remedy = (
            "Is the file cut short?" if self.next in ("", '"') else "Correct it, or export the game again."
        )
        place = self.source.place(min(self.start, len(self.source.text.rstrip())))
        return GamedynError(f"{place}: expected {what} but found {found}. {remedy}")

    def take(self, pattern: str, what: str) -> str:
        token = self.next
        if not re.fullmatch(pattern, token, re.IGNORECASE | re.DOTALL):
            raise self.expected(what)
        self.move(self.end)
        return token

    def accept(self, token: str) -> bool:
        found = self.next == token
        if found:
            self.move(self.end)
        return found

    def text(self, what: str) -> str:
        quoted = self.take(_QUOTED, f"{what} in quotes")[1:-1]
        return _BEFORE_QUOTE.sub(lambda match: match[1][: len(match[1]) // 2] + match[2], quoted)

    def names(self, what: str) -> list[str]:
        self.take(r"\{", "'{'")
        names = []
        while not self.accept("}"):
            names.append(self.text(f"'}}' or {what}").strip())
        return told_apart(names)


def told_apart(names: list[str]) -> list[str]:
    """Empty and repeated names get the suffixes _1, _2, ..., as in Gambit."""
    counts, suffixes, result = Counter(names), Counter[str](), []
    for name in names:
        new = name
        while new in counts and (counts[name] > 1 or not name):
            suffixes[name] += 1
            new = f"{name}_{suffixes[name]}"
        result.append(new)
    return result


def read(data: bytes, name: str) -> Game:
    source = Source(data, name)
    tokens = _Tokens(source)
    for word in ("NFG", "1", "[RD]"):
        tokens.take(word, "the opening 'NFG 1 R'")
    title = tokens.text("the title")
    players = tokens.names("a player's name")

    tokens.take(r"\{", "'{' before the actions")
    actions = [tokens.names("an action's name") for _ in players] if tokens.next == "{" else None
    if actions:
        shape = [len(names) for names in actions]
    else:
        shape = [int(tokens.take("[0-9]{1,30}", f"the number of actions of {brief(p)}")) for p in players]
    with at(source.place(tokens.start)):
        size = check_size(shape)
    tokens.take(r"\}", f"'}}' after the actions of {len(players)} players")
    comment = tokens.text("a comment") if tokens.next.startswith('"') else ""

    if tokens.accept("{"):
        payoffs = _read_outcomes(tokens, len(players), math.prod(shape))
    else:
        payoffs = source.numbers(tokens.start, size, "payoffs").reshape(-1, len(players)).T
    with at(name):
        return Game(payoffs.reshape((-1, *shape), order="F"), players, actions, title, description=comment)


def _read_outcomes(tokens: _Tokens, players: int, profiles: int) -> np.ndarray:
    source, outcomes = tokens.source, _scan_outcomes(tokens, players)
    if outcomes is None:
        outcomes = _parse_outcomes(tokens, players)
    tokens.take(r"\}", """'}' or a whole outcome, such as { "name" 1, 2 },""")
    chosen = source.numbers(tokens.start, profiles, "outcome numbers")
    count = outcomes.shape[1]
    wrong = (chosen < 0) | (chosen > count)
    if wrong.any() or (wrong := (numbers := chosen.astype(np.intp)) != chosen).any():
        first = int(wrong.argmax())
        raise GamedynError(
            f"{source.word_place(tokens.start, first)}: there is no outcome {float(chosen[first]):g}. "
            f"Use a whole number from 0 to {count}."
        )
    return np.hstack([np.zeros((players, 1)), outcomes]).take(numbers, axis=1)  # Outcome 0 pays nothing.


def _scan_outcomes(tokens: _Tokens, players: int) -> np.ndarray | None:
    """Each player's payoffs by outcome, if the outcomes are many, unnamed and all written alike."""
    text = tokens.source.text
    first = _OUTCOME.match(text, tokens.start)
    second = first and _OUTCOME.match(text, first.end())
    last = _OUTCOME.match(text, text.rfind("{"))
    if not (first and second and last):
        return None
    between = text[first.end(1) : second.start(1)].encode()
    if between.translate(None, b" \t\n") != b'}{""':
        return None
    listed = text[first.start(1) : last.end(1)].encode()
    count, lines = listed.count(between), listed.translate(_LINE_ENDS, b'\n{"')
    alike = len(listed) - len(lines) == count * (between.count(b"\n") + 3)
    del listed
    outcomes = scan_rows(lines, players, count + 1) if alike else None
    if outcomes is not None:
        tokens.move(last.end())
    return outcomes


def _parse_outcomes(tokens: _Tokens, players: int) -> np.ndarray:
    source, start = tokens.source, tokens.start
    # Between outcomes that follow one another, the pieces are empty.
    pieces = _OUTCOME.split(source.text[start:])
    count = next((i for i, between in enumerate(pieces[::2]) if between), len(pieces) // 2)

    def offset(outcome: int) -> int:
        return next(islice(_OUTCOME.finditer(source.text, start), outcome, None)).end(1)

    rows = pieces[1 : 2 * count : 2]
    outcomes = _outcome_payoffs(rows, players, lambda outcome: source.place(offset(outcome)))
    if 2 * count + 1 == len(pieces):
        tokens.move(len(source.text) - len(pieces[-1]))
    elif count:
        tokens.move(offset(count - 1) + 1)
    return outcomes


def _outcome_payoffs(rows: list[str], players: int, place: Callable[[int], str]) -> np.ndarray:
    if (scanned := scan_rows("\n".join(rows).encode(), players, len(rows))) is not None:
        return scanned
    words: list[str] = []
    for i, row in enumerate(rows):
        payoffs = row.replace(",", " ").split()
        if len(payoffs) != players:
            raise GamedynError(
                f"{place(i)}: this outcome has {len(payoffs)} payoffs for {players} players. "
                "Give one each, with a point as the decimal mark."
            )
        words += payoffs
    return parse_numbers(words, lambda index: place(index // players)).reshape(-1, players).T


def _quote(text: str) -> str:
    return '"' + _BEFORE_QUOTE.sub(lambda match: 2 * match[1] + (match[2] and '\\"'), text) + '"'


def _braced(names: tuple[str, ...]) -> str:
    return f"{{ {' '.join(map(_quote, names))} }}"


def write(game: Game, plain: Annotated[bool, About("write only what OpenSpiel reads")] = False) -> str:
    """The payoff version. `plain` leaves out the actions' names and the description, and writes floats."""
    counts, title, players = f"{{ {' '.join(map(str, game.shape))} }}", game.title, game.players
    numbers = Game(game.payoffs) if plain else game
    body = text_lines(numbers.text_blocks(lambda table: table.T.reshape(-1, len(table)), fractions=not plain))
    if plain:
        # OpenSpiel knows no escapes.
        title, *names = (re.sub(r'["\\\s]+', " ", text) for text in (title, *players))
        players, actions = tuple(names), counts
    else:
        # OpenSpiel reads a long fraction as 0, but refuses a file that names its actions.
        long = re.search(r"/(?:\d{10}|(?<=[-\d]{10}/))", body)
        named = long or game.actions != tuple(map(default_actions, game.shape))
        actions = "{ " + "\n  ".join(map(_braced, game.actions)) + " }" if named else counts
        if game.description:
            actions += "\n" + _quote(game.description)
    return f"NFG 1 R {_quote(title)}\n{_braced(players)}\n{actions}\n\n{body}"
