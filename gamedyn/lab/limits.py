"""What a visitor may ask for. Every game and rule that a visitor sends comes in through this module."""

from contextlib import suppress
from functools import cache
from pathlib import PurePath
from typing import Any

from gamedyn.equilibria.nash import nash_equilibria
from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.games.formats import read_game
from gamedyn.games.game import Game
from gamedyn.games.library import game_names, load_game
from gamedyn.games.tables import size_text
from gamedyn.rules.rule import Rule
from gamedyn.spelling import canonical

MAX_VISITORS = 100
MAX_FILE_BYTES = 100_000
MAX_PLAYERS, MAX_ACTIONS, MAX_PROFILES = 6, 16, 256
MAX_NAME, MAX_PAYOFF_TEXT = 100, 40
MAX_SPELLING = 400
MAX_ADVISERS = 8
MAX_RECALL = 4
MAX_STATE = 500_000  # floats that one line-up's rules may remember
MAX_ROUNDS = 10**10
MAX_MOVES = 1000
MAX_STRETCH_SECONDS = 3.0
EFFORTS = (0.001, 0.01, 0.1)  # at 1, a tied game's Nash set takes seconds to list, and again for each frame

# An .npz file is compressed, so its size says nothing of the memory that reading it takes.
UPLOADS = (".toml", ".nfg", ".gam", ".csv", ".tsv")
ELSEWHERE = "or run it from Python or with `gamedyn run`"


@cache
def library() -> dict[str, Game]:
    """The games on the menu. A visitor's text only ever picks from these, and is never taken as a path."""
    games = {}
    for name in game_names():
        with suppress(GamedynError):
            games[name] = checked_game(load_game(name))
    return games


def library_game(name: str) -> Game:
    for spelling in name, canonical(name):
        if spelling in library():
            return library()[spelling]
    raise unknown("game", name, library(), "Pick one from the menu.")


def uploaded_game(data: bytes, name: str) -> Game:
    """The game in a file that a visitor sent. The name only gives the format and a title."""
    path = PurePath(name[-MAX_NAME:])
    if len(data) > MAX_FILE_BYTES:
        raise GamedynError(
            f"{brief(path.name)} is larger than the lab's limit of {MAX_FILE_BYTES // 1000} kB. "
            f"Choose a smaller game, {ELSEWHERE}."
        )
    if path.suffix.lower() not in UPLOADS:
        raise GamedynError(f"The lab cannot read {brief(path.name)}. Save it as one of {', '.join(UPLOADS)}.")
    game = checked_game(read_game(data, path.name))
    title = game.title[:MAX_NAME] or path.stem
    return Game(game.payoff_texts(), game.players, game.actions, title, feedback=game.feedback)


def checked_game(game: Game) -> Game:
    shape = game.shape
    if len(shape) > MAX_PLAYERS or max(shape) > MAX_ACTIONS or game.payoffs[0].size > MAX_PROFILES:
        raise GamedynError(
            f"This game is {size_text(shape)}, and the lab takes at most {MAX_PLAYERS} players, "
            f"{MAX_ACTIONS} actions each and {MAX_PROFILES} cells. Choose a smaller game, {ELSEWHERE}."
        )
    if len(name := max((*game.players, *sum(game.actions, ())), key=len)) > MAX_NAME:
        raise GamedynError(f"The name {brief(name)} is longer than {MAX_NAME} characters. Shorten it.")
    if len(payoff := max(game.payoff_texts().flat, key=len)) > MAX_PAYOFF_TEXT:
        raise GamedynError(f"The payoff {brief(payoff)} is over {MAX_PAYOFF_TEXT} characters long. Round it.")
    return game


def effort(game: Game) -> float:
    """The least effort that finds every Nash equilibrium, or else the most that the lab allows."""
    return next((each for each in EFFORTS if nash_equilibria(game, each).complete), EFFORTS[-1])


def checked_spelling(text: str) -> str:
    if len(text) > MAX_SPELLING:
        raise GamedynError(f"{brief(text)} is over {MAX_SPELLING} characters long. Shorten it, {ELSEWHERE}.")
    return text


def visitors_rule(spelling: str) -> Rule:
    """The rule, unless merely seating it could take much time or memory."""
    rule = Rule.from_spelling(checked_spelling(spelling))
    checked_spelling(str(rule))  # which is how the address will hold it
    advisers = _advisers(rule)
    if len(advisers) > MAX_ADVISERS or any(map(_advisers, advisers)):
        raise GamedynError(
            f"In the lab, {rule.name} may hold at most {MAX_ADVISERS} other rules, which hold none "
            f"themselves. Simplify it, {ELSEWHERE}."
        )
    for each in (rule, *advisers):
        # The tables of these rules grow exponentially with their recall.
        if hasattr(each, "watches") and getattr(each, "recall", 0) > MAX_RECALL:
            raise GamedynError(
                f"In the lab, {each.name} may recall at most {MAX_RECALL} rounds. Lower it, {ELSEWHERE}."
            )
    return rule


def _advisers(rule: Rule) -> list[Rule]:
    values: list[Any] = [getattr(rule, name) for name in rule.parameters()]
    items = (item for value in values for item in (value if isinstance(value, tuple) else [value]))
    return [item for item in items if isinstance(item, Rule)]
