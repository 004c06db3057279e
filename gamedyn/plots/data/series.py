"""Curves over time: distances, regrets and their bounds, summarised over replicates."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gamedyn.equilibria.joints import set_name
from gamedyn.plots.data.palette import SET_COLOURS, SET_LABELS, player_colour

if TYPE_CHECKING:
    from gamedyn.runs.play import Play

BAND = (0.1, 0.9)
ROUNDING = 1e-14  # a smaller distance, or share of a payoff range, is a zero that sums of floats have missed
MAX_PLAYER_CURVES = 7


@dataclass(frozen=True)
class Curve:
    """The median over replicates at each checkpoint, in a band from `low` to `high`.

    For a quantity known only within a bracket, `median` is that of the upper ends and `floor` that of the
    lower ends. `floor` is None where the two agree throughout.
    """

    label: str
    colour: str
    median: np.ndarray
    low: np.ndarray
    high: np.ndarray
    floor: np.ndarray | None = None

    @classmethod
    def of(
        cls, values: ArrayLike, label: str = "", colour: str = "", lower: ArrayLike | None = None
    ) -> "Curve":
        """From values of shape (replicates, checkpoints), and the lower ends of their brackets if any."""
        low, median, high = _band(values)
        if lower is None:
            return cls(label, colour, median, low, high)
        low, floor, _ = _band(lower)
        return cls(label, colour, median, low, high, floor)


def _band(values: ArrayLike) -> np.ndarray:
    rows = np.atleast_2d(np.asarray(values, float))
    return rows[[0, 0, 0]] if len(rows) == 1 else np.quantile(rows, [BAND[0], 0.5, BAND[1]], axis=0)


def distance_curve(play: "Play", set: str) -> Curve:
    """The L1 distance from play to a set."""
    set = set_name(set)
    found = play.distance(set)
    lower, upper = (np.where(ends > ROUNDING, ends, 0.0) for ends in (found.lower, found.upper))
    return Curve.of(upper, SET_LABELS[set], SET_COLOURS[set], None if np.all(found.closed) else lower)


def regret_curves(play: "Play", kind: str = "external") -> list[Curve]:
    """Each player's regret per round, raised to 0 where negative. A crowd gets its worst and its median."""
    regret = play.regret(kind)
    regret = np.where(regret > ROUNDING * play.game.payoff_ranges, regret, 0.0)
    named = dict(enumerate(zip(play.game.players, np.moveaxis(regret, -1, 0), strict=True)))
    if len(named) > MAX_PLAYER_CURVES:
        worst, typical = regret.max(axis=-1), np.median(regret, axis=-1)
        named = {0: (f"Worst of {len(named):,} players", worst), 1: ("Median player", typical)}
    return [Curve.of(values, name, player_colour(k)) for k, (name, values) in named.items()]


def regret_bounds(play: "Play", kind: str = "external") -> dict[int, np.ndarray]:
    """By player, the bound at each checkpoint that its rule promises on the mean of this kind of regret."""
    bounds: dict[int, np.ndarray] = {}
    setup = getattr(play, "setup", None)
    if setup is None or setup.changed_options().keys() & {"noise", "order", "start"}:
        return bounds  # the theorems assume exact losses, simultaneous moves and the rule's own start
    for player, rule in enumerate(setup.rules):
        actions, unit = play.game.shape[player], float(play.game.payoff_ranges[player])
        promise = rule.regret_bound(actions, play.times.astype(float), unit)
        if promise is not None and promise[0] == kind:
            bounds[player] = np.broadcast_to(promise[1], play.times.shape)
    return bounds


@dataclass(frozen=True)
class LogRange:
    """A logarithmic axis from `least` to `most`, with a place for 0 beneath if `zero`.

    It spans at least a power of ten, even if the `largest` value does not.
    """

    least: float
    most: float
    zero: bool
    largest: float

    @classmethod
    def of(cls, curves: Iterable[Curve], others: Iterable[np.ndarray] = ()) -> "LogRange":
        """The range that holds the medians, the tops of the bands and any other lines."""
        lines = [line for curve in curves for line in (curve.median, curve.floor, curve.high)]
        return cls.around(np.concatenate([line for line in (*lines, *others) if line is not None]))

    @classmethod
    def around(cls, values: np.ndarray) -> "LogRange":
        positive = values[(values > 0) & np.isfinite(values)]
        if not positive.size:
            return cls(0.1, 1.0, zero=True, largest=1.0)
        least, largest = 10.0 ** math.floor(math.log10(positive.min())), float(positive.max())
        return cls(least, max(largest, 10 * least), bool((values <= 0).any()), largest)


def sample_caption(play: "Play") -> str:
    """What the lines and bands stand for."""
    if play.replicates == 1:
        return f"{play.rounds:,} rounds"
    low, high = (round(100 * share) for share in BAND)
    sample = f"{play.replicates:,} {'groups' if hasattr(play, 'groups') else 'replicates'}"
    return f"{play.rounds:,} rounds; median and {low}\N{EN DASH}{high}% band of {sample}"
