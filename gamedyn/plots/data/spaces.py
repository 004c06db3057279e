"""Mixed strategies as points in the plane: a player's simplex, or two players' unit square."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from gamedyn.errors import GamedynError, brief
from gamedyn.games.game import Game
from gamedyn.plots.data.subjects import player_pair

MAX_COMPONENTS = 2000


@dataclass(frozen=True)
class Equilibria:
    """Nash subsets as convex outlines of shape (corners, 2): one corner for a point, two for a segment."""

    outlines: list[np.ndarray]
    complete: bool

    @property
    def label(self) -> str:
        return "Nash equilibria" if self.complete else "Nash equilibria found"


@dataclass(frozen=True)
class Space:
    """A linear map from some players' strategies to the plane. `labels` name its `corners`."""

    game: Game
    title: str
    corners: np.ndarray
    labels: tuple[str, ...]
    weights: dict[int, np.ndarray]
    """By player, each action's part of a point, of shape (actions, 2)."""

    @property
    def is_square(self) -> bool:
        return len(self.weights) == 2

    def place(self, strategies: Any) -> np.ndarray:
        """Points (..., 2) from every player's strategies (..., actions), listed or in a dict by position."""
        return np.sum([np.asarray(strategies[k]) @ own for k, own in self.weights.items()], axis=0)

    def equilibria(self, effort: float = 1) -> Equilibria:
        from gamedyn.equilibria.nash import nash_equilibria

        if not self.game.has_table:
            return Equilibria([], complete=False)
        found, outlines = nash_equilibria(self.game, effort), {}
        for component in found.components[:MAX_COMPONENTS]:
            parts = [component.vertices[k] @ own for k, own in self.weights.items()]
            outline = convex_outline(np.array(list(product(*parts))).sum(axis=1))
            outlines[outline.round(9).tobytes()] = outline
        return Equilibria(list(outlines.values()), found.complete and len(found.components) <= MAX_COMPONENTS)


def simplex_space(game: Game, player: int | str = 0) -> Space:
    """A regular polygon with a corner for each action. Past three actions, different strategies can meet."""
    k = game.player_index(player)
    count = game.shape[k]
    angles = (np.pi if count == 2 else np.pi / 2) + 2 * np.pi * np.arange(count) / count
    corners = np.column_stack([np.cos(angles), np.sin(angles)]).round(15)
    title = game.players[k] + " (a projection)" * (count > 3)
    return Space(game, title, corners, game.actions[k], {k: corners})


def square_space(game: Game, players: Sequence[int | str] = (0, 1)) -> Space:
    """The probability of the first player's first action across, and of the second player's up."""
    across, up = player_pair(game, players, "unit square")
    for k in (across, up):
        if game.shape[k] != 2:
            raise GamedynError(
                f"The unit square needs two actions each, but {brief(game.players[k])} has {game.shape[k]}. "
                "Draw the simplex instead."
            )
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    labels = tuple(f"{game.actions[across][1 - x]}, {game.actions[up][1 - y]}" for x, y in corners)
    weights = {across: np.array([[1.0, 0], [0, 0]]), up: np.array([[0, 1.0], [0, 0]])}
    return Space(game, f"{game.players[across]}, {game.players[up]}", corners.astype(float), labels, weights)


def spaces_for(game: Game, at_most: int = 6) -> list[Space]:
    """The spaces that suit a game: a square for each pair of players with two actions, else simplices."""
    binary = [k for k, count in enumerate(game.shape) if count == 2]
    if len(binary) < 2:
        binary = []
    pairs = [binary[i : i + 2] if i + 1 < len(binary) else binary[-2:] for i in range(0, len(binary), 2)]
    spaces = [square_space(game, pair) for pair in pairs[:at_most]]
    others = [k for k in range(len(game.shape)) if k not in binary]
    return spaces + [simplex_space(game, k) for k in others[: at_most - len(spaces)]]


def convex_outline(points: np.ndarray) -> np.ndarray:
    """The corners of the convex hull of points in the plane, anticlockwise, even if the hull is flat."""
    if len(points) == 1:
        return points
    spans = np.ptp(points, axis=0)
    scaled = (points - points.mean(axis=0)) / np.where(spans > 1e-12 * abs(points).max(), spans, np.inf)
    _, spreads, axes = np.linalg.svd(scaled, full_matrices=False)
    if spreads[1] <= 1e-9 * spreads[0]:
        along = scaled @ axes[0]
        return points[sorted({along.argmin(), along.argmax()})]

    from scipy.spatial import ConvexHull

    return points[ConvexHull(scaled).vertices]
