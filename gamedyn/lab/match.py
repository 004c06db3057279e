"""One line-up's play, a stretch of rounds at a time, in bounded time and memory."""

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gamedyn.engine.memory import floats_needed
from gamedyn.equilibria.distances import Distance, distance
from gamedyn.errors import GamedynError
from gamedyn.lab import limits
from gamedyn.lab.settings import LineUp, Settings
from gamedyn.rules.opponents import Scripted
from gamedyn.rules.rule import Rule
from gamedyn.rules.scripts import Script
from gamedyn.runs.play import MAIN_SETS, Play
from gamedyn.runs.recording import Recording, record
from gamedyn.runs.run import Run
from gamedyn.runs.setup import DEFAULT_CHECKPOINTS, Setup, checkpoint_times
from gamedyn.runs.stage import Stage

STRETCH_SECONDS = 0.04
FIRST_STRETCH = 16
EVEN_POINTS = 40  # in each stretch, for the path of the mixed strategies


def log_grid(per_decade: int) -> np.ndarray:
    decades = round(math.log10(limits.MAX_ROUNDS))
    return np.unique(np.logspace(0, decades, decades * per_decade + 1).round().astype(np.int64))


MEASURED, TRACED = log_grid(25), log_grid(150)  # the rounds of the curves, and of the path of the averages


def among(times: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Which rounds lie on a grid. Unlike `np.isin`, it does not sort the grid again."""
    return grid[grid.searchsorted(times)] == times


class Trace(Play):
    """Play at the measured rounds so far and at the latest, with distances that were each solved once."""

    def __init__(self, setup: Setup, times: np.ndarray, joint: np.ndarray, brackets: np.ndarray) -> None:
        super().__init__(setup.game, times, joint[None])
        self.setup, self.brackets = setup, brackets  # (times, MAIN_SETS, lower and upper)

    def _measure(self, set: str, norm: str) -> Distance:
        if set not in MAIN_SETS or norm != "l1":
            return super()._measure(set, norm)
        lower, upper = self.brackets[:, MAIN_SETS.index(set)].T
        return Distance(lower[None], upper[None], lambda: Play._measure(self, set, norm).nearest)


class Match:
    """`stretch` is the latest rounds in detail. The rounds before it survive only in `trace`."""

    def __init__(self, settings: Settings, line_up: LineUp) -> None:
        self.you = settings.you - 1 if settings.you else None
        self.moves: list[int] = []
        rules = [player.rule for player in line_up]
        starts = [
            None if k == self.you else player.first_strategy(settings.game.actions[k])
            for k, player in enumerate(line_up)
        ]
        self.setup = Setup.checked(
            settings.game,
            self._with_moves(rules, [0]),
            min(settings.rounds, limits.MAX_MOVES) if settings.you else settings.rounds,
            settings.seed,
            None if starts == [None] * len(starts) else starts,
            play=settings.play,
        )
        self.effort, stage = limits.effort(settings.game), self._seated()
        if (floats := floats_needed(stage.players)) > limits.MAX_STATE:
            raise GamedynError(
                f"These rules would remember {floats:,} numbers in this game, and the lab allows "
                f"{limits.MAX_STATE:,}. Choose simpler ones, {limits.ELSEWHERE}."
            )
        # A trial round compiles the rules and brings out their errors before the old set-up is given up.
        self._stage, self._recording = stage, self._record(stage, np.array([1]), None)
        self._recipes: dict[int, tuple[str, str]] = {}
        self.round, self.allowance = 0, FIRST_STRETCH
        self.stretch: Run | None = None
        self.trace: Trace | None = None
        self.last_actions: tuple[int, ...] = ()

    def advance(self, rounds: int) -> None:
        first, last = self.round, self.round + rounds
        even = np.linspace(first + 1, last, min(rounds, EVEN_POINTS)).round().astype(np.int64)
        times = np.unique(np.concatenate([even, *(g[(first < g) & (g <= last)] for g in (MEASURED, TRACED))]))
        began = time.monotonic()
        recording = self._record(self._stage, times, self._recording if first else None)
        self._allow(rounds, time.monotonic() - began)
        stretch = Run(self.setup, times, recording, threads=1)
        self.trace = self._traced(stretch)
        self._recording, self.stretch, self.round = recording, stretch, last

    def move(self, action: int) -> None:
        """Play one round in which the visitor takes this action."""
        before = self.trace.joint[0, -1] * self.round if self.trace else 0
        moves = [*self.moves, action]
        self.setup = replace(self.setup, rules=tuple(self._with_moves(list(self.setup.rules), moves)))
        self._stage, self._recipes = self._seated(), {}
        self.advance(1)
        assert self.trace
        added = self.trace.joint[0, -1] * self.round - before
        self.moves, self.last_actions = moves, tuple(map(int, np.unravel_index(added.argmax(), added.shape)))

    def recipes(self, rounds: int) -> tuple[str, str]:
        """The Python and the command that play this many rounds, or all of them for a rule tuned to that."""
        if any(rule.needs_horizon for rule in self.setup.rules):
            rounds = self.setup.horizon
        if rounds not in self._recipes:
            run = Run(self.setup, checkpoint_times(DEFAULT_CHECKPOINTS, rounds), self._recording, threads=1)
            self._recipes = {rounds: (run.recipe, run.command)}
        return self._recipes[rounds]

    @property
    def names(self) -> list[str]:
        return ["you" if k == self.you else str(rule) for k, rule in enumerate(self.setup.rules)]

    @property
    def heading(self) -> str:
        return " vs ".join(self.names) if len(set(self.names)) > 1 else self.names[0]

    def _with_moves(self, rules: list[Rule], moves: list[int]) -> list[Rule]:
        if self.you is not None:
            rules[self.you] = Scripted(actions=Script(moves))
        return rules

    def _seated(self) -> Stage:
        return Stage(self.setup, range(1), threads=1)

    @staticmethod
    def _record(stage: Stage, times: np.ndarray, earlier: Recording | None) -> Recording:
        return record(stage, times, True, _watchdog(), earlier.snapshot if earlier else None)

    def _allow(self, rounds: int, seconds: float) -> None:
        """A busy server makes every stretch look slow, so only a very slow one lowers the allowance."""
        fitting = max(1, int(rounds * STRETCH_SECONDS / max(seconds, STRETCH_SECONDS / 16)))
        self.allowance = fitting if seconds > 10 * STRETCH_SECONDS else max(self.allowance, fitting)

    def _traced(self, stretch: Run) -> Trace:
        chosen = among(stretch.times, MEASURED) | (stretch.times == stretch.rounds)
        joint = stretch.joint[0, chosen]
        found = [distance(stretch.game, joint, set, threads=1, effort=self.effort) for set in MAIN_SETS]
        parts = [stretch.times[chosen], joint, np.transpose([(d.lower, d.upper) for d in found], (2, 0, 1))]
        if old := self.trace:
            kept = among(old.times, MEASURED)
            pairs = zip((old.times, old.joint[0], old.brackets), parts, strict=True)
            parts = [np.concatenate([earlier[kept], later]) for earlier, later in pairs]
        return Trace(self.setup, *parts)


def _watchdog() -> Callable[[float], None]:
    """A progress hook that halts a slow stretch. It is first called once compiling is over."""
    calls: list[float] = []

    def watch(share: float) -> None:
        calls.append(time.monotonic())
        if share < 1 and calls[-1] - calls[0] > limits.MAX_STRETCH_SECONDS:
            raise GamedynError(f"These rules are too slow to watch. Choose simpler ones, {limits.ELSEWHERE}.")

    return watch
