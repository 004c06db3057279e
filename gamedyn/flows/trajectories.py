"""Following a flow from its start."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gamedyn.equilibria.joints import product_of
from gamedyn.errors import GamedynError, brief
from gamedyn.flows.series import Series
from gamedyn.flows.solvers import TOLERANCE, Solver, best_response_states
from gamedyn.flows.system import System
from gamedyn.games.game import Game
from gamedyn.parameters import About, Parameter, whole_number

if TYPE_CHECKING:
    import pandas as pd

MAX_VALUES = 10**8

_UNTIL = Parameter("until", float, About(above=0))


@dataclass(frozen=True, repr=False)
class Trajectory:
    """The path of a flow. With several starts, the arrays of shares have a leading axis for them."""

    game: Game
    dynamics: tuple[str, ...]
    times: np.ndarray
    strategies: tuple[np.ndarray, ...]
    """For each population, an array of shape (times, actions)."""

    @property
    def final(self) -> tuple[np.ndarray, ...]:
        """Each population's shares at the last time."""
        return tuple(shares[..., -1, :] for shares in self.strategies)

    @property
    def joint(self) -> np.ndarray:
        """The chance of each profile of actions at each time, of shape (times, N1, ..., NK)."""
        leading = self.strategies[0].shape[:-1]
        require_room(self.game.payoffs[0].size * np.prod(leading), "Ask for fewer times, or use .strategies.")
        seats = self.strategies * (len(self.game.shape) // len(self.strategies))
        return product_of(seats).reshape(*leading, *self.game.shape)

    def to_frame(self) -> "pd.DataFrame":
        """One row for each start, time, population and action."""
        import pandas as pd

        labels = [
            (self.game.players[k], action)
            for k in range(len(self.strategies))
            for action in self.game.actions[k]
        ]
        shares = np.concatenate(self.strategies, axis=-1).reshape(-1, len(self.times), len(labels))
        start, time, label = np.indices(shares.shape).reshape(3, -1)
        player, action = np.array(labels, dtype=object)[label].T
        columns = {"start": start, "time": self.times[time], "player": player, "action": action}
        return pd.DataFrame(columns | {"share": shares.ravel()})

    def __repr__(self) -> str:
        shapes = ", ".join(str(shares.shape) for shares in self.strategies)
        return (
            f"<Trajectory of {', '.join(dict.fromkeys(self.dynamics))} to time {self.times[-1]:g}: {shapes}>"
        )


def integrate(
    game: Game,
    dynamics: str | Sequence[str] = "replicator",
    start: Any = None,
    until: float | None = None,
    times: int | ArrayLike = 1001,
    symmetric: bool = False,
    tolerance: float = TOLERANCE.default,
) -> Trajectory:
    """Follow the dynamics from `start` at time 0.

    `start` has a mixed strategy for each player (None is uniform), or with `symmetric` is the one
    population's. Rows of strategies are several starts, each followed on its own. `times` lists when to
    report, or counts evenly spaced times from 0 to `until`, which is 10 unless given.
    """
    system, tolerance = System(game, dynamics, symmetric), TOLERANCE.check(tolerance)
    starts = system.shares(start)
    if np.isscalar(times):
        count = whole_number("times", times, at_least=2)
        require_room(starts.size * count, "Ask for fewer times or starts.")
        times = np.linspace(0, _UNTIL.check(10 if until is None else until), count)
    else:
        times = increasing_times("times", times)
        require_room(starts.size * len(times), "Ask for fewer times or starts.")
        if until not in (None, times[-1]):
            raise GamedynError(f"until is {brief(until)} but the times end at {times[-1]:g}. Give only one.")

    series = Series(system, tolerance)

    def follow(start: np.ndarray) -> np.ndarray:
        if not system.smooth:
            return system.as_shares(best_response_states(system, start, times))
        state, shares = system.state(start), np.empty((len(times), len(start)))
        now, written = series.follow(state, times, shares)
        if written < len(times):
            rest = Solver(system, times[-1], tolerance).states(state, np.append(now, times[written:]))[1:]
            if not written:
                return system.as_shares(rest)
            shares[written:] = system.as_shares(rest)
        return shares

    shares = follow(starts) if starts.ndim == 1 else np.apply_along_axis(follow, -1, starts)
    return Trajectory(game, system.spellings, times, system.split(shares))


def increasing_times(name: str, given: ArrayLike) -> np.ndarray:
    try:
        times = np.array(given, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        times = np.empty(0)
    if times.ndim > 1 or not (
        times.size and times[0] >= 0 and times[-1] < np.inf and (np.diff(times) > 0).all()
    ):
        raise GamedynError(f"{name} is {brief(given)}. Give increasing, finite times, from 0 on.")
    return times


def require_room(values: int, remedy: str) -> None:
    if values > MAX_VALUES:
        raise GamedynError(
            f"The result would hold {values:,} numbers, and the limit is {MAX_VALUES:,}. {remedy}"
        )
