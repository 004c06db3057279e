"""One visitor's set-up, and the changes to it that the controls can ask for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.game import Game
from gamedyn.games.numerals import parse_number
from gamedyn.lab import limits
from gamedyn.parameters import About, parameters_of
from gamedyn.plots.data.tables import Layout
from gamedyn.rules.rule import Rule
from gamedyn.runs.setup import PlayKind
from gamedyn.spelling import parse_value
from gamedyn.typed import parse_typed

DEFAULT_RULE, RIVAL_RULE = "regret-matching", "internal-regret"
SPEEDS = (0, 1, 3, 10, 30, 100, 300, 10**3, 10**4, 10**5, 10**6, 10**7)  # rounds a second; 0 accelerates
EDITED = " (edited)"


@dataclass(frozen=True)
class Player:
    """A rule, and its first mixed strategy as the visitor typed it."""

    rule: Rule
    start: str = ""

    @classmethod
    def spelt(cls, rule: str, start: str = "") -> "Player":
        return cls(limits.visitors_rule(rule), limits.checked_spelling(start).strip())

    def first_strategy(self, actions: Sequence[str]) -> Any:
        if not self.start or self.start in actions:
            return self.start or None
        return parse_value(f"[{self.start.strip('[]')}]" if "," in self.start else self.start)


LineUp = tuple[Player, ...]


@dataclass(frozen=True)
class Settings:
    game: Game
    line_ups: tuple[LineUp, ...]
    you: Annotated[int, About(at_least=0)] = 0  # the visitor's own seat counted from 1, or 0 for none
    seed: Annotated[int, About(at_least=0, below=2**63)] = 1
    rounds: Annotated[int, About(at_least=1, at_most=limits.MAX_ROUNDS)] = 10**8
    play: PlayKind = "sampled"
    speed: Annotated[int, About(at_least=0, at_most=SPEEDS[-1])] = 0
    nearest: Literal["nash", "correlated", "hannan"] = "correlated"
    regret: Literal["external", "internal", "swap"] = "external"
    paths: Literal["averages", "strategies", "both"] = "averages"

    def __post_init__(self) -> None:
        if self.you > len(self.game.shape):
            raise GamedynError(f"There is no seat {self.you}. Take one from 1 to {len(self.game.shape)}.")
        if self.you and self.play == "expected":
            raise GamedynError("A person plays one action in each round. Choose sampled play, or no seat.")

    @property
    def experiment(self) -> tuple[Any, ...]:
        """What decides the path of play. A change to anything else lets play go on."""
        return self.game, self.game.title, self.line_ups, self.you, self.seed, self.rounds, self.play

    def with_options(self, texts: Mapping[str, str]) -> "Settings":
        values = {
            name: OPTIONS[name].check(parse_typed(limits.checked_spelling(text)))
            for name, text in texts.items()
        }
        return replace(self, **{"play": "sampled"} | values if values.get("you") else values)

    def with_player(self, line_up: int, seat: int, player: Player) -> "Settings":
        line_ups = tuple(
            tuple(player if (i, k) == (line_up, seat) else old for k, old in enumerate(players))
            for i, players in enumerate(self.line_ups)
        )
        return replace(self, line_ups=line_ups)

    def with_rival(self, wanted: bool) -> "Settings":
        """With or without a second line-up."""
        rule = RIVAL_RULE if self.line_ups[0][0].rule.name != RIVAL_RULE else DEFAULT_RULE
        return replace(self, line_ups=(*self.line_ups, everyone(self.game, rule))[: 1 + wanted])

    def with_game(self, game: Game) -> "Settings":
        """Players keep their rules, and newcomers take the last player's."""
        count, alike = len(game.shape), game.shape == self.game.shape
        line_ups = tuple(
            players
            if alike
            else tuple(Player(each.rule) for each in (*players, *players[-1:] * count)[:count])
            for players in self.line_ups
        )
        return replace(self, game=game, line_ups=line_ups, you=min(self.you, count))


OPTIONS = dict(list(parameters_of(Settings).items())[2:])


def everyone(game: Game, rule: str) -> LineUp:
    return (Player.spelt(rule),) * len(game.shape)


def cell_texts(game: Game) -> list[str]:
    """For each profile, every player's payoff."""
    return list(map(", ".join, game.payoff_texts().reshape(len(game.shape), -1).T))


def edited_game(game: Game, cells: Sequence[str]) -> Game:
    """The game with the payoffs that were typed in its grid."""
    layout, count, payoffs = Layout.of(game), len(game.shape), []
    if len(cells) != game.payoffs[0].size:
        raise GamedynError("The game changed while this payoff was typed. Type it again.")
    for (row, column), cell in zip(np.ndindex(layout.shape), cells, strict=True):
        try:
            text = limits.checked_spelling(cell).strip("() ")
            texts = re.split(r"[,;]", text) if re.search(r"[,;]", text) else text.split()
            if len(texts) != count:
                raise GamedynError(
                    f"{brief(cell)} is not {count} payoffs. Give one for each player, between commas, "
                    "and write decimals with a point."
                )
            payoffs.append([parse_number(each.strip()) for each in texts])
        except GamedynError as error:
            raise GamedynError(
                f"At {layout.rows.labels[row]}, {layout.columns.labels[column]}: {error}"
            ) from None
    table = np.array(payoffs, object).T.reshape(game.payoffs.shape)
    title = game.title.removesuffix(EDITED)[: limits.MAX_NAME - len(EDITED)] + EDITED
    edited = limits.checked_game(Game(table, game.players, game.actions, title, feedback=game.feedback))
    return game if edited == game else edited
