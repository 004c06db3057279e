"""Joint play of any number of players as one flat table, beside the nearest equilibrium."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from gamedyn.equilibria.joints import product_of, set_name
from gamedyn.games.game import Game

NEAREST_TITLES = {
    "nash": "Nearest Nash equilibrium",
    "correlated": "Nearest correlated equilibrium",
    "hannan": "Nearest point of the Hannan set",
    "nash-marginals": "Nash equilibrium with the nearest marginals",
    "nash-hull": "Nearest mixture of Nash equilibria",
}


@dataclass(frozen=True)
class Side:
    """The players along one side of a table, and a label for each of their joint actions."""

    title: str
    labels: list[str]


@dataclass(frozen=True)
class Layout:
    """The first players choose a row and the rest a column, split so that the table is nearly square."""

    rows: Side
    columns: Side

    @classmethod
    def of(cls, game: Game) -> "Layout":
        def lopsidedness(split: int) -> float:
            return abs(math.log(math.prod(game.shape[:split]) / math.prod(game.shape[split:])))

        def side(part: slice) -> Side:
            return Side(", ".join(game.players[part]), list(map(", ".join, product(*game.actions[part]))))

        split = min(range(1, max(2, len(game.shape))), key=lopsidedness)
        return cls(side(slice(split)), side(slice(split, None)))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows.labels), len(self.columns.labels)

    def flat(self, joint: np.ndarray, leading: Sequence[int] = ()) -> np.ndarray:
        """Joint play with `leading` axes before the game's, as tables of this shape."""
        return np.reshape(joint, (*leading, *self.shape))


@dataclass(frozen=True)
class Nearest:
    """The nearest member of a set that was found, and the bracket on the set's distance."""

    title: str
    joint: np.ndarray
    lower: Any
    upper: Any


def nearest_equilibrium(game: Game, joint: np.ndarray, set: str = "correlated", effort: float = 1) -> Nearest:
    """For one joint distribution or a batch of them."""
    from gamedyn.equilibria.distances import distance

    set = set_name(set)
    found = distance(game, joint, set, effort=effort)
    member = product_of(found.nearest).reshape(np.shape(joint)) if set == "nash-marginals" else found.nearest
    title = NEAREST_TITLES[set] + ("" if np.all(found.closed) else " found")
    return Nearest(title, member, found.lower, found.upper)


def distance_text(lower: float, upper: float) -> str:
    """A distance, or its bracket where the ends print differently."""
    low, high = (f"{end:.3g}" if end > 1e-9 else "0" for end in (lower, upper))
    return high if low == high or upper - lower <= 1e-6 else f"{low} to {high}"
