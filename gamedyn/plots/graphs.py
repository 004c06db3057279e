"""The response graph, laid out as the payoff table is."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection, PolyCollection
from matplotlib.colors import to_rgba_array

from gamedyn.equilibria import graphs
from gamedyn.errors import GamedynError
from gamedyn.plots.canvas import drawing
from gamedyn.plots.data.palette import COLOURS, GREY, INK, ORANGE, player_colour
from gamedyn.plots.data.subjects import game_of
from gamedyn.plots.data.tables import Layout
from gamedyn.plots.heat import name_sides
from gamedyn.plots.lettering import plain
from gamedyn.plots.marks import key_beneath

MAX_ARROWS = 2500
TABLE_POINTS = 300  # about how long the table's longer side is drawn


def response_graph(
    subject: Any, response: graphs.Response = "better", ties: bool = True, *, ax: Axes | None = None
) -> Axes:
    """An arrow for each "better" or "best" reply, in the mover's colour, with the sink equilibria filled."""
    game = game_of(subject)
    game.require_table()
    _require_few(math.prod(game.shape), "profiles", "Use gd.sink_equilibria.")
    graph, layout = graphs.response_graph(game, response, ties), Layout.of(game)
    _require_few(len(graph.edges), "arrows", "Use gd.sink_equilibria, or the 'best' responses without ties.")
    sinks = {profile for sink in graphs.sink_equilibria(game, response, ties) for profile in sink}
    rows, columns = layout.shape
    cells = (np.array([column, row]) + 0.5 for row, column in np.ndindex(layout.shape))
    places = dict(zip(np.ndindex(game.shape), cells, strict=True))
    node = float(np.clip(70 / max(layout.shape), 3, 16))  # points across
    point = max(layout.shape) / TABLE_POINTS  # in cells, so that nodes and arrows shrink with the axes

    with drawing(ax, None, (5.2, 5.4)) as ax:
        if moves := list(graph.edges(data="player")):
            starts, ends = (np.array([places[move[end]] for move in moves]) for end in (0, 1))
            tied = np.array([graph.has_edge(target, source) for source, target, _ in moves])
            bold = np.array([source in sinks for source, _, _ in moves])
            colours = to_rgba_array([player_colour(player) for *_, player in moves], np.where(bold, 1, 0.7))
            shafts, heads = _arrows(starts, ends, tied, (node / 2 + 2) * point, (2 + 0.4 * node) * point)
            widths = (0.4 + node / 16) * np.where(bold, 1.3, 0.7)
            ax.add_collection(LineCollection(list(shafts), colors=colours, linewidths=widths))
            ax.add_collection(PolyCollection(list(heads), facecolors=colours, linewidths=0))
        for player, name in enumerate(game.players[: len(COLOURS)]):
            ax.plot([], [], color=player_colour(player), label=f"{plain(name, 18)} moves")
        nodes = EllipseCollection(
            node * point,
            node * point,
            0,
            units="xy",
            offsets=list(places.values()),
            offset_transform=ax.transData,
        )
        nodes.set_facecolor([ORANGE if profile in sinks else "white" for profile in places])
        nodes.set_edgecolor([INK if profile in sinks else GREY for profile in places])
        nodes.set_zorder(3)
        ax.add_collection(nodes)
        ax.plot([], [], "o", color=INK, markerfacecolor=ORANGE, label="Sink equilibria")
        title = ": ".join(filter(None, [plain(game.title, 34), f"{response} replies"]))
        ax.set(xlim=(0, columns), ylim=(rows, 0), aspect="equal", title=title)
        name_sides(ax, layout)
        ax.xaxis.set(ticks_position="top", label_position="top")
        for label in ax.get_xticklabels():
            label.set_horizontalalignment("left" if label.get_rotation() else "center")
        key_beneath(ax, columns=3)
    return ax


def _arrows(
    starts: np.ndarray, ends: np.ndarray, tied: np.ndarray, gap: float, head: float
) -> tuple[np.ndarray, np.ndarray]:
    """Shafts and heads that stop `gap` short of their nodes. Matplotlib's own take a millisecond each."""
    start, end = starts @ [[1], [1j]], ends @ [[1], [1j]]  # as complex numbers, which 1j turns sideways
    length = abs(end - start)
    # Arrows bend to pass the nodes between their ends, and to keep clear of a tie's way back.
    bend = np.where(length > 1, 0.5 * length**-0.8, 0.12 * tied[:, None])

    def along(share: np.ndarray) -> np.ndarray:
        return start + (end - start) * (share + 2j * bend * share * (1 - share))

    speed = length * np.hypot(1, 2 * bend)  # at either end
    shafts = along(np.linspace(gap / speed, 1 - (gap + head) / speed, 20, axis=1)[..., 0])
    base, tip = shafts[:, -1:], along(1 - gap / speed)
    heads = base + (tip - base) * np.array([1, 0.5j, -0.5j])
    return np.dstack([shafts.real, shafts.imag]), np.dstack([heads.real, heads.imag])


def _require_few(count: int, what: str, remedy: str) -> None:
    if count > MAX_ARROWS:
        raise GamedynError(f"The picture would have {count:,} {what}; the limit is {MAX_ARROWS:,}. {remedy}")
