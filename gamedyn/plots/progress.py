"""Distances and regrets over time."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamedyn.files import PathLike
from gamedyn.plots.canvas import LARGE, LEGEND, SMALL, drawing, figure
from gamedyn.plots.curves import bound, draw_curve, scale_axis
from gamedyn.plots.data.palette import GREY, INK, player_colour
from gamedyn.plots.data.series import (
    MAX_PLAYER_CURVES,
    Curve,
    LogRange,
    distance_curve,
    regret_bounds,
    regret_curves,
    sample_caption,
)
from gamedyn.plots.data.subjects import checked_play
from gamedyn.plots.lettering import plain
from gamedyn.plots.saving import check_path, save
from gamedyn.runs.play import MAIN_SETS

if TYPE_CHECKING:
    from gamedyn.runs.play import Play

AT_MOST_ZERO = "≤ 0"
OVERVIEW_REGRETS = ("external", "internal")


def overview(play: "Play", path: PathLike | None = None) -> Figure:
    """The distances to the Nash, correlated and Hannan sets, and the regrets. Saved if given a path."""
    checked_play(play)
    if path is not None:
        check_path(path)
    # Every label here has a bounded length, so fixed margins do, and spare a pass of drawing.
    margins = {"left": 0.06, "right": 0.985, "bottom": 0.23, "top": 0.81, "wspace": 0.24}
    picture, (left, *right) = figure(3, size=(3.8, 4.7), width_ratios=(1.35, 1, 1), gridspec_kw=margins)
    picture.set_layout_engine("none")
    picture.text(0.012, 0.945, plain(play.description or "Play", 105), size=LARGE, color=INK)
    picture.text(0.012, 0.9, sample_caption(play), size=SMALL, color=GREY)

    distances(play, ax=left)
    curves = {kind: regret_curves(play, kind) for kind in OVERVIEW_REGRETS}
    bounds = {kind: regret_bounds(play, kind) for kind in OVERVIEW_REGRETS}
    span = LogRange.of(
        (curve for each in curves.values() for curve in each),
        (line for each in bounds.values() for line in each.values()),
    )
    for ax, kind in zip(right, OVERVIEW_REGRETS, strict=True):
        _draw_regrets(ax, play, kind, curves[kind], bounds[kind], span)
    left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.17), ncols=3, columnspacing=1.2)
    keys = {line.get_label(): line for ax in right for line in ax.get_legend_handles_labels()[0]}
    picture.legend(
        handles=keys.values(), loc="upper center", bbox_to_anchor=(0.715, 0.131), ncols=3, **LEGEND
    )
    if path is None:
        picture.offer_to_pyplot()
    else:
        save(picture, path)
    return picture


def distances(play: "Play", sets: Sequence[str] = MAIN_SETS, *, ax: Axes | None = None) -> Axes:
    """The L1 distance from joint play to each set over time. Open brackets are hatched."""
    checked_play(play)
    curves = [distance_curve(play, set) for set in ([sets] if isinstance(sets, str) else sets)]
    with drawing(ax, play) as ax:
        _draw_over_time(ax, play.times, curves)
        scale_axis(ax, "y", LogRange.of(curves))
        ax.set(title="Distance from joint play to each set", ylabel="L1 distance")
        ax.legend(loc="best")
    return ax


def regrets(play: "Play", kind: str = "external", *, bounds: bool = True, ax: Axes | None = None) -> Axes:
    """Each player's regret per round, under any bound that its rule promises on the mean."""
    checked_play(play)
    curves, promised = regret_curves(play, kind), regret_bounds(play, kind) if bounds else {}
    with drawing(ax, play) as ax:
        _draw_regrets(ax, play, kind, curves, promised, LogRange.of(curves, promised.values()))
        ax.legend(loc="best")
    return ax


def _draw_regrets(
    ax: Axes, play: "Play", kind: str, curves: list[Curve], bounds: dict[int, np.ndarray], span: LogRange
) -> None:
    _draw_over_time(ax, play.times, curves)
    players = len(play.game.shape)
    distinct = {line.tobytes(): line for line in bounds.values()}
    if (len(distinct) == 1 and len(bounds) == players) or players > MAX_PLAYER_CURVES:
        if len(bounds) == players:
            bound(ax, play.times, np.max(list(distinct.values()), axis=0), "Bound on the mean")
    elif bounds:
        for player, line in bounds.items():
            bound(ax, play.times, line, None, color=player_colour(player))
        bound(ax, [], [], "Bound on the mean")
    scale_axis(ax, "y", span, AT_MOST_ZERO)
    ax.set(title=f"{kind.capitalize()} regret", ylabel="Regret per round")


def _draw_over_time(ax: Axes, times: np.ndarray, curves: list[Curve]) -> None:
    # Curves often coincide, so each is thinner than the one beneath it.
    for curve, width in zip(
        curves, np.linspace(1.0 + 0.5 * min(len(curves), 3), 1.2, len(curves)), strict=True
    ):
        label = plain(curve.label, 22) + (" (bracket)" if curve.floor is not None else "")
        draw_curve(ax, times, curve, label=label, color=curve.colour, linewidth=width)
    scale_axis(ax, "x", LogRange.around(times))
    ax.set_xlabel("Round")
