"""A game's simplices or squares, laid out in a row so that one plot holds them all."""

from collections.abc import Sequence

import numpy as np

from gamedyn.games.game import Game
from gamedyn.plots.data.spaces import Space, spaces_for

MAX_SPACES = 3
SQUARE, TRIANGLE, POLYGON = 2.1, 2.05, 3.2  # the width of each, with its labels

Label = tuple[np.ndarray, str, str, str]  # place, words, font style and alignment


class Scene:
    def __init__(self, game: Game, effort: float) -> None:
        self.spaces = spaces_for(game, MAX_SPACES)
        self.equilibria: list[np.ndarray] = []
        self.labels: list[Label] = []
        self.frames, self.shifts, left = [], [], 0.0
        for space in self.spaces:
            width = SQUARE if space.is_square else TRIANGLE if len(space.corners) == 3 else POLYGON
            middle = (space.corners.min(axis=0) + space.corners.max(axis=0)) / 2
            centre, found = np.array([left + width / 2, 0]), space.equilibria(effort)
            self.shifts.append(shift := centre - middle)
            self.frames.append(space.corners + shift)
            self.equilibria += [outline + shift for outline in found.outlines]
            self.labels += _labels(space, space.corners - middle, centre)
            self.equilibria_label, left = found.label, left + width
        heights = [label[0][1] for label in self.labels]
        self.extent = np.array([[0, min(heights) - 0.15], [left, max(heights) + 0.12]])

    def place(self, shares: Sequence[np.ndarray]) -> np.ndarray:
        """Points of shape (spaces, times, 2), from each player's shares of shape (1, times, actions)."""
        return np.array(
            [space.place(shares)[0] + shift for space, shift in zip(self.spaces, self.shifts, strict=True)]
        )


def _labels(space: Space, corners: np.ndarray, centre: np.ndarray) -> list[Label]:
    """Labels lean inwards or wrap, so that they fit on a phone."""
    above = corners[:, 1].max() + (0.2 if space.is_square else 0.42)
    labels = [(centre + np.array([0, above]), _short(space.title, 24), "bold", "center")]
    for corner, text in zip(corners, space.labels, strict=True):
        across, up = np.sign(corner.round(9)).astype(int)
        if space.is_square:
            words = ",\n".join(map(_short, text.split(", ", 1))) if len(text) > 6 else text
            gap, align = (0.06 * across, -0.05 * up), "left" if across > 0 else "right"
        elif len(corners) == 3:
            words, gap, align = (
                _short(text),
                (0.05 * across, 0.18 * up),
                ("left", "center", "right")[across + 1],
            )
        else:
            words, gap, align = (
                _short(text, 10),
                0.2 * corner if across and up else (0, 0.17 * (up or -1)),
                "center",
            )
        labels.append((centre + corner + gap, words, "normal", align))
    return labels


def _short(text: str, limit: int = 12) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"
