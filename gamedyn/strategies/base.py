"""What every class of strategies is: parameters, and steps that follow its least loss through a replay."""

import math
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast, dataclass_transform

import numpy as np

from gamedyn.engine.lanes import Frame
from gamedyn.engine.memory import State, Step, floats_needed, step
from gamedyn.engine.modes import workable_width
from gamedyn.engine.seats import Monitoring, Seat
from gamedyn.engine.tables import joint_index
from gamedyn.engine.widths import best_width
from gamedyn.errors import GamedynError, brief, unknown
from gamedyn.parameters import check_arguments, parameters_of
from gamedyn.rules.contexts import MAX_TABLE
from gamedyn.runs.budget import require_memory
from gamedyn.runs.referee import others_strides
from gamedyn.runs.stage import Stage
from gamedyn.spelling import Call, canonical, parse

_classes: dict[str, type["StrategyClass"]] = {}


@dataclass(frozen=True)
class Feed:
    """What a class is shown of one player's rounds. Its strategies read the history that the stage plays, and
    pay `charged`: the player's own losses, except where a Rademacher average puts coins in their place."""

    stage: Stage
    player: int
    charged: State
    times: np.ndarray  # when the least loss is wanted

    @property
    def seat(self) -> Seat:
        """The player's seat with all that the game can show, whatever its rule saw."""
        referee, k = self.stage.referee, self.player
        view = referee.monitoring(k) if referee.by_table else None
        return replace(self.stage.seats[k], losses=self.losses, monitoring=view, signals=None, roads=None)

    @property
    def losses(self) -> State:
        return self.stage.losses[self.player]

    @property
    def is_sampled(self) -> bool:
        return self.stage.setup.play == "sampled"

    def outcomes(self, name: str) -> tuple[Monitoring, list[Step]]:
        """A view of the others' joint action in the round just played, and the steps that keep it so."""
        if not self.is_sampled:
            raise GamedynError(
                f"{name} strategies read the actions that the others drew, and expected play draws none. "
                "Use sampled play, or a class that reads losses, such as switches."
            )
        if view := self.seat.monitoring:
            return view, []
        shape, others = self.stage.setup.game.shape, State()
        if (count := math.prod(shape) // shape[self.player]) > MAX_TABLE:
            raise GamedynError(
                f"{name} strategies tell the others' joint actions apart, and there are over {MAX_TABLE:,}. "
                "Use a class that reads losses, such as switches."
            )
        wiring = {"actions": self.stage.actions, "strides": others_strides(shape, self.player)}
        no_losses = np.empty((count, 0))
        return Monitoring(self.player, shape, no_losses, others), [step(_number, others=others, **wiring)]


def _number(me: Frame) -> None:
    me.others = joint_index(me.actions, me.strides)


@dataclass(frozen=True)
class Tally:
    """Steps to run after each round, and how to `read` a total loss from the last axis of `state`."""

    steps: list[Step]
    state: State
    read: Callable[[np.ndarray], np.ndarray] = lambda values: values


@dataclass_transform(frozen_default=True)
class StrategyClass:
    """A set of strategies, each a map from the history of play to a mixed action."""

    name: ClassVar[str]
    exact: ClassVar[bool] = True  # whether the least loss is over the whole class, not a grid in it

    def tally(self, feed: Feed) -> Tally:
        """What follows the least loss of any member."""
        raise NotImplementedError

    def log_size(self, rounds: int) -> float:
        """The logarithm of the number of members, or of their extreme points, in binary prediction."""
        return math.inf

    def minimax_bound(self, rounds: int) -> float:
        """An upper bound on minimax regret under absolute loss: exponential weights achieve it."""
        return math.sqrt(rounds * self.log_size(rounds) / 2)

    def rademacher_bound(self, rounds: int) -> float:
        return self.minimax_bound(rounds)

    def known_minimax(self, rounds: int) -> float | None:
        """The minimax regret, where there is a quicker way to it than listing every sequence."""
        return None

    def known_rademacher(self, rounds: int) -> float | None:
        return None

    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True, repr=False)
        cls.name = canonical(re.sub(r"(?<=[a-z])(?=[A-Z])", "-", cls.__name__))
        initialise, declared = cls.__init__, parameters_of(cast(Any, cls))

        def initialise_checked(self: StrategyClass, *unnamed: Any, **given: Any) -> None:
            if len(unnamed) > len(declared):
                raise GamedynError(f"Too many arguments: {cls.name} takes {', '.join(declared) or 'none'}.")
            for name in given.keys() & list(declared)[: len(unnamed)]:
                raise GamedynError(f"{cls.name} was given {name} twice, by position and by name. Keep one.")
            given = dict(zip(declared, unnamed, strict=False)) | given
            initialise(self, **check_arguments(cls.name, declared, given))

        vars(initialise_checked)["__wrapped__"] = initialise
        cls.__init__ = initialise_checked  # type: ignore[method-assign, assignment]
        _classes[cls.name] = cls

    @staticmethod
    def from_spelling(given: Any) -> "StrategyClass":
        """A class from its spelling, from a list of its members, or from itself."""
        if isinstance(given, StrategyClass):
            return given
        if isinstance(given, type) and issubclass(given, StrategyClass):
            return given()
        if isinstance(given, list | tuple):
            given = Call("listed", {"members": given})
        call = parse(given) if isinstance(given, str) else given
        if not isinstance(call, Call):
            raise GamedynError(
                f"{brief(given)} is not a class of strategies. Give a spelling such as 'markov(recall=2)', "
                "or a list of rules and functions."
            )
        if canonical(call.name) not in _classes:
            raise unknown("class of strategies", call.name, sorted(_classes))
        return _classes[canonical(call.name)](**call.arguments)

    def __str__(self) -> str:
        return str(Call(self.name, {name: x for name, x in vars(self).items() if x is not None}))

    def __repr__(self) -> str:
        return f"<strategies {self}>"


def fitted(stage: Stage, build: Callable[[], list[Tally]]) -> list[Tally]:
    """Build tallies, and narrow the stage until they can run at its width. Their steps may depend on it."""
    while True:
        tallies = build()
        steps = [each for tally in tallies for each in tally.steps]
        floats = floats_needed([*stage.players, *steps])
        width = min(stage.width, best_width(len(stage.replicates), stage.threads, 0, 2 * floats))
        width = workable_width(steps, width, stage.setup.horizon)
        if width == stage.width:
            machines = min(stage.threads, len(stage.replicates))
            require_memory(2 * floats * width * machines, "These strategies", "Choose a smaller class.")
            return tallies
        stage.width = width


def totals(
    stage: Stage, times: np.ndarray, tallies: Sequence[Tally], first: Sequence[Step] = ()
) -> np.ndarray:
    """(tallies, replicates, times): each tally's total loss. The steps `first` run before theirs."""
    found = np.empty((len(tallies), len(stage.replicates), len(times)))
    stops = times
    if stage.leaps:  # a leap puts its rounds in order only at checkpoints
        require_memory(int(times[-1]), f"Ordering {times[-1]:,} rounds", "Measure a shorter run.")
        stops = np.arange(1, times[-1] + 1)

    def sink(rows: slice, columns: slice, values: Mapping[Hashable, np.ndarray]) -> None:
        wanted = slice(*np.searchsorted(times, [stops[columns.start], stops[columns.stop - 1] + 1]))
        places = times[wanted] - stops[columns.start] if stage.leaps else slice(None)
        for k, tally in enumerate(tallies if wanted.stop > wanted.start else ()):
            found[k, rows, wanted] = tally.read(values[k][:, places])

    steps = [*stage.current_losses(), *first, *(each for tally in tallies for each in tally.steps)]
    stage.play(stops, {k: tally.state for k, tally in enumerate(tallies)}, sink, steps)
    return found
