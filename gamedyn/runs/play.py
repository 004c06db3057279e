"""Play at checkpoints, simulated or recorded, and the analyzers that measure it."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gamedyn.equilibria.gaps import Explanation, explain, gap_set
from gamedyn.equilibria.joints import set_name
from gamedyn.equilibria.regrets import KINDS, marginal_gap
from gamedyn.errors import unknown
from gamedyn.games.game import Game
from gamedyn.runs.summary import Summary

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from gamedyn.equilibria.distances import Distance

MAIN_SETS = ("nash", "correlated", "hannan")
GAP_SETS = ("nash-marginals", "correlated", "hannan")
TINY_TABLE = 100  # profiles
MAX_SWAPS = 5000  # inequalities of the correlated set, as at 50x50. With more, a distance takes seconds.


class Play:
    """Joint empirical play of shape (replicates, checkpoints, N1, ..., NK), up to each of `times`.

    Every result has the replicates and the checkpoints as its first two axes.
    """

    threads: int | None = None

    def __init__(self, game: Game, times: np.ndarray, joint: np.ndarray) -> None:
        self.game, self.times, self.replicates = game, times, len(joint)
        self._joint = joint
        self._distances: dict[tuple[str, str], Distance] = {}

    @property
    def rounds(self) -> int:
        return int(self.times[-1])

    @property
    def description(self) -> str:
        """What was played, in a few words for a heading."""
        return self.game.title

    @property
    def recipe(self) -> str:
        """How to make this play again, which saved figures record."""
        return ""

    @property
    def joint(self) -> np.ndarray:
        return read_only(self._joint)

    @property
    def marginals(self) -> list[np.ndarray]:
        """How often each player has played each of its actions."""
        return [read_only(marginal) for marginal in self._summary.marginals]

    @property
    def average_payoffs(self) -> np.ndarray:
        return read_only(self._summary.average_payoffs)

    @property
    def welfare(self) -> np.ndarray:
        """The sum of the players' average payoffs."""
        return self.average_payoffs.sum(axis=-1)

    @property
    def sets(self) -> tuple[str, ...]:
        """The sets whose distances summaries show: none in a huge table, or a large game that has none."""
        tiny = self.game.has_table and self.game.profiles <= TINY_TABLE
        quick = self.game.kind == "table" and sum(n * (n - 1) for n in self.game.shape) <= MAX_SWAPS
        return MAIN_SETS if tiny or quick else ()

    @property
    def gap_sets(self) -> tuple[str, ...]:
        """The sets whose gaps exist for this play."""
        return GAP_SETS

    @property
    def regret_kinds(self) -> tuple[str, ...]:
        """The kinds of regret that exist for this play."""
        return KINDS

    def regret(self, kind: str = "external") -> np.ndarray:
        """Each player's "external", "internal" or "swap" regret per round, in the game's units."""
        return self._summary.regrets[regret_kind(kind)].copy()

    def gap(self, set: str) -> np.ndarray:
        """The most that any one player gains by the deviations that define the set."""
        set = gap_set(set)
        if set == "nash-marginals":
            return self._marginal_gap()
        return np.maximum(self.regret("external" if set == "hannan" else "internal").max(axis=-1), 0.0)

    def distance(self, set: str, norm: str = "l1") -> "Distance":
        """The distance from play to an equilibrium set."""
        key = set_name(set), norm
        self.game.require_table()
        if key not in self._distances:
            self._distances[key] = self._measure(*key)
        return self._distances[key]

    def distance_bounds(self, set: str, checkpoints: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The L1 distance's `lower` and `upper` at a few checkpoints, without measuring at the others."""
        from gamedyn.equilibria.distances import distance

        if (set_name(set), "l1") in self._distances or not self._has_joint:
            return self.distance(set).lower[:, checkpoints], self.distance(set).upper[:, checkpoints]
        found = distance(self.game, self.joint[:, checkpoints], set, threads=self.threads)
        return found.lower, found.upper

    def explain(self, set: str = "correlated", replicate: int = 0) -> Explanation:
        """Why one replicate's play up to the last round is not in the set, by name."""
        return explain(self.game, self.joint[replicate, -1], set)

    def to_frame(self, distances: Sequence[str] = MAIN_SETS) -> "pd.DataFrame":
        """A row for each replicate and checkpoint, with distances, gaps, payoffs and regrets."""
        import pandas as pd

        columns: dict[str, Any] = {"replicate": np.arange(self.replicates)[:, None], "round": self.times}
        distances = self.sets if distances is MAIN_SETS else distances
        for name in [distances] if isinstance(distances, str) else distances:
            found, label = self.distance(name), set_name(name).replace("-", "_")
            columns |= {f"{label}_distance_lower": found.lower, f"{label}_distance_upper": found.upper}
        columns |= {f"{name.replace('-', '_')}_gap": self.gap(name) for name in self.gap_sets}
        by_player = {"payoff": self.average_payoffs}
        by_player |= {f"{kind}_regret": self.regret(kind) for kind in self.regret_kinds}
        for label, values in by_player.items():
            columns |= {f"{label}_{k}": own for k, own in enumerate(np.moveaxis(values, -1, 0))}
        shape = self.replicates, len(self.times)
        return pd.DataFrame({name: np.broadcast_to(x, shape).ravel() for name, x in columns.items()})

    def plot(self, path: Any = None) -> "Figure":
        """Draw the distances, or else the gaps, and the regrets over time. Saved if given a path."""
        from gamedyn import plots

        return (plots.overview if self.sets else plots.gap_overview)(self, path)

    @property
    def _has_joint(self) -> bool:
        return True

    @cached_property
    def _summary(self) -> Summary:
        summary = Summary.empty(self.game.shape, self.replicates, len(self.times))
        summary.fill(self.game, self.joint)
        return summary

    def _marginal_gap(self) -> np.ndarray:
        return marginal_gap(self.game, self.marginals)

    def _measure(self, set: str, norm: str) -> "Distance":
        from gamedyn.equilibria.distances import distance

        return distance(
            self.game,
            self.marginals if set == "nash-marginals" else self.joint,
            set,
            norm,
            threads=self.threads,
        )


def regret_kind(kind: str) -> str:
    if kind not in KINDS:
        raise unknown("kind of regret", kind, KINDS)
    return kind


def read_only(array: np.ndarray) -> np.ndarray:
    view = array.view()
    view.flags.writeable = False
    return view
