"""One visitor's state, and all that a visitor can do to it. Nothing here knows of the page."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

from gamedyn.errors import GamedynError
from gamedyn.games.game import Game
from gamedyn.lab.address import read_address
from gamedyn.lab.demos import DEMOS
from gamedyn.lab.match import Match
from gamedyn.lab.settings import DEFAULT_RULE, Settings, everyone
from gamedyn.parameters import whole_number

GROWTH = 0.7  # accelerating play multiplies the round by e to this power each second
LONGEST_GAP = 1.0  # seconds; a hidden page does not catch up when it is shown again


class Visit:
    """A method that raises `GamedynError` leaves the set-up as it was. One may return a note to show."""

    settings: Settings

    def __init__(self) -> None:
        self.matches: list[Match] = []
        self.playing = False
        self._clock = self._owed = 0.0

    @property
    def round(self) -> int:
        return self.matches[0].round

    @property
    def remaining(self) -> int:
        return self.matches[0].setup.horizon - self.round

    def open(self, query: str) -> str:
        """Start from an address, or from the first demo if the address is empty or wrong."""
        try:
            self.begin(read_address(query) if query else DEMOS[0].settings)
        except GamedynError as error:
            self.begin(DEMOS[0].settings)
            return f"This link did not open, so here is the first demo. {error}"
        return ""

    def begin(self, settings: Settings) -> None:
        self._restart(settings)
        self.set_playing(True)

    def change(self, how: Callable[[Settings], Settings]) -> None:
        settings = how(self.settings)
        if settings.experiment == self.settings.experiment:
            self.settings = settings
        else:
            finished = not self.remaining
            self._restart(settings)
            self.set_playing(self.playing or finished)

    def change_game(self, game: Game) -> str:
        try:
            self.change(lambda settings: settings.with_game(game))
        except GamedynError as error:
            plain = (everyone(game, DEFAULT_RULE),)
            self.change(lambda settings: replace(settings.with_game(game), line_ups=plain))
            return f"The rules did not fit this game, so everyone now uses {DEFAULT_RULE}. {error}"
        return ""

    def reset(self) -> None:
        self._restart(self.settings)
        self.playing = False

    def set_playing(self, playing: bool) -> None:
        if playing and not self.remaining and self.round > 1:
            self._restart(self.settings)
        self.playing = playing and not self.settings.you and self.remaining > 0
        self._clock, self._owed = time.monotonic(), 0.0

    def step(self) -> None:
        self.playing = False
        if not self.settings.you:
            self._advance(1)

    def move(self, action: int) -> None:
        if not self.settings.you:
            return
        action = whole_number("action", action, 0, self.settings.game.shape[self.settings.you - 1] - 1)
        if not self.remaining:
            raise GamedynError(f"The game ended after {self.round:,} rounds. Press Reset to play again.")
        for match in self.matches:
            match.move(action)

    def tick(self, share: float = 1) -> None:
        """Play the rounds that have fallen due, or as many as fit in this share of a full turn."""
        now = time.monotonic()
        seconds, self._clock = min(now - self._clock, LONGEST_GAP), now
        accelerating = (self.round + 2) * math.expm1(GROWTH * seconds)
        due, self._owed = divmod(self._owed + (self.settings.speed * seconds or accelerating), 1)
        self._advance(min(int(due), *(math.ceil(share * match.allowance) for match in self.matches)))

    def _advance(self, rounds: int) -> None:
        rounds = min(rounds, self.remaining)
        try:
            for match in self.matches if rounds else ():
                match.advance(rounds)
        except GamedynError:
            self.playing = False
            if self.matches[-1].round != self.round:  # line-ups are only ever shown at the same round
                self.reset()
            raise
        self.playing &= self.remaining > 0

    def _restart(self, settings: Settings) -> None:
        matches = [Match(settings, line_up) for line_up in settings.line_ups]
        if not settings.you:
            for match in matches:
                match.advance(1)
        self.settings, self.matches = settings, matches
