"""Paths of play and of flows, on the simplex and in the unit square."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from gamedyn.plots.canvas import drawing, figure
from gamedyn.plots.data.palette import BLUE, GREY
from gamedyn.plots.data.spaces import Space, simplex_space, spaces_for, square_space
from gamedyn.plots.data.subjects import Of, Paths, game_of, paths_of, title_of
from gamedyn.plots.lettering import plain
from gamedyn.plots.marks import draw_equilibria, draw_paths, key_beneath, name_corners

SIZE = (4.4, 4.4)


def simplex(
    subject: Any,
    player: int | str = 0,
    *,
    of: Of = "marginals",
    replicates: int = 1,
    equilibria: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """One player's path on its simplex, with its Nash strategies. `subject` is play, a trajectory or a game.

    `of` is "marginals", the frequencies of play so far, or "strategies", the mixed strategy of each round.
    """
    space = simplex_space(game_of(subject), player)
    return _draw(ax, subject, space, paths_of(subject, of, replicates), equilibria)


def square(
    subject: Any,
    players: Sequence[int | str] = (0, 1),
    *,
    of: Of = "marginals",
    replicates: int = 1,
    equilibria: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """As `simplex`, for two players with two actions each: the first one across, the second one up."""
    space = square_space(game_of(subject), players)
    return _draw(ax, subject, space, paths_of(subject, of, replicates), equilibria)


def paths(subject: Any, *, of: Of = "marginals", replicates: int = 1, equilibria: bool = True) -> Figure:
    """The players' paths side by side, on whichever squares and simplices suit the game: six at most."""
    game = game_of(subject)
    spaces, drawn = spaces_for(game), paths_of(subject, of, replicates)
    rows = 1 + (len(spaces) > 3)
    columns = -(-len(spaces) // rows)
    title = plain(title_of(subject), 42 * columns)
    if (shown := len({k for space in spaces for k in space.weights})) < len(game.shape):
        title += f" ({shown} of {len(game.shape):,} players)"
    picture, axes = figure(columns, rows, title=title, size=SIZE, squeeze=False)
    for ax, space in zip(axes.flat, spaces, strict=False):
        _draw(ax, subject, space, drawn, equilibria)
    for spare in axes.flat[len(spaces) :]:
        spare.remove()
    picture.offer_to_pyplot()
    return picture


def _draw(ax: Axes | None, subject: Any, space: Space, drawn: Paths | None, equilibria: bool) -> Axes:
    with drawing(ax, subject, SIZE) as ax:
        if drawn is not None:
            draw_paths(ax, space.place(drawn.shares), BLUE, plain(drawn.meaning))
        frame_space(ax, space, equilibria)
    return ax


def frame_space(ax: Axes, space: Space, equilibria: bool = True) -> None:
    """The outline and names of a space, its equilibria, and a key to all that is drawn in it."""
    ax.fill(*space.corners.T, facecolor="none", edgecolor=GREY, linewidth=0.9, zorder=2)
    if equilibria:
        draw_equilibria(ax, space.equilibria())
    ax.set_aspect("equal")
    if space.is_square:
        across, up = (
            f"{plain(space.game.players[k], 20)} plays {plain(space.game.actions[k][0], 20)}"
            for k in space.weights
        )
        ticks = [0, 0.25, 0.5, 0.75, 1]
        ax.set(xticks=ticks, yticks=ticks, xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), xlabel=across, ylabel=up)
        for axis in (ax.xaxis, ax.yaxis):
            axis.set_major_formatter("{x:.0%}")
        ax.spines[:].set_visible(False)
        ax.tick_params(length=0)
        key_beneath(ax, drop=28)
    else:
        name_corners(ax, space.corners, space.labels)
        low, high = space.corners[:, 1].min(), space.corners[:, 1].max()
        ax.set(xlim=(-1.15, 1.15), ylim=(low - 0.22, high + 0.22))
        ax.set_title(plain(space.title, 40), pad=10)
        ax.set_axis_off()
        key_beneath(ax)
