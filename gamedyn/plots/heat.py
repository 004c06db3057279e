"""Joint play as a heat map, beside the nearest equilibrium."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.image import AxesImage

from gamedyn.parameters import whole_number
from gamedyn.plots.canvas import NORMAL, SMALL, drawing
from gamedyn.plots.data.palette import GREY, HEAT, INK
from gamedyn.plots.data.subjects import checked_play, joint_path
from gamedyn.plots.data.tables import Layout, Side, distance_text, nearest_equilibrium
from gamedyn.plots.lettering import plain

if TYPE_CHECKING:
    from gamedyn.runs.play import Play

HEAT_MAP = LinearSegmentedColormap.from_list("heat", HEAT)
MAX_NUMBERED = 8  # rows or columns
MAX_LABELS = 16


def joint_play(
    play: "Play",
    set: str = "correlated",
    *,
    replicate: int = 0,
    checkpoint: int = -1,
    effort: float = 1,
    ax: Axes | None = None,
) -> Axes:
    """How often one replicate has played each profile, beside the nearest member of an equilibrium set."""
    game, count = checked_play(play).game, len(play.times)
    checkpoint = whole_number("checkpoint", checkpoint, -count, count - 1)
    joint, layout = joint_path(play, replicate)[checkpoint], Layout.of(game)
    nearest = nearest_equilibrium(game, joint, set, effort)
    tables = layout.flat(joint), layout.flat(nearest.joint)
    titles = (
        f"Joint play\nafter {play.times[checkpoint]:,} rounds",
        f"{nearest.title}\nat distance {distance_text(nearest.lower, nearest.upper)}",
    )
    with drawing(ax, play, (8.4, 4.4)) as ax:
        images = draw_tables(ax, layout, tables, titles)
        if max(layout.shape) <= MAX_NUMBERED:
            for image, table in zip(images, tables, strict=True):
                _number_cells(ax, image, table)
        else:
            scale = ax.figure.colorbar(images[0], ax=ax, shrink=0.7, label="Share of rounds")
            scale.ax.tick_params(labelsize=SMALL)
    return ax


def draw_tables(
    ax: Axes, layout: Layout, tables: Sequence[np.ndarray], titles: Sequence[str]
) -> list[AxesImage]:
    """Tables side by side, on one scale of colour."""
    rows, columns = layout.shape
    starts, shades = 1.12 * columns * np.arange(len(tables)), Normalize(0, max(map(np.max, tables)))
    images = []
    for start, table, title in zip(starts, tables, titles, strict=True):
        extent = (start, start + columns, rows, 0)
        images.append(ax.imshow(table, HEAT_MAP, shades, extent=extent, interpolation="antialiased"))
        ax.fill(np.repeat(extent[:2], 2), [0, rows, rows, 0], fc="none", ec=GREY, lw=0.8, clip_on=False)
        top = (start + columns / 2, 0)
        ax.annotate(title, top, (0, 6), textcoords="offset points", ha="center", va="bottom", size=NORMAL)
    ax.set(
        xlim=(0, starts[-1] + columns),
        ylim=(rows, 0),
        aspect=np.clip(1, 0.4 * columns / rows, columns / rows),
    )
    name_sides(ax, layout, starts)
    return images


def name_sides(ax: Axes, layout: Layout, starts: Sequence[float] | np.ndarray = (0,)) -> None:
    """Name the rows and columns of tables of unit cells, whose left edges are at `starts`."""
    (across, columns), (down, rows) = _labels(layout.columns), _labels(layout.rows)
    crowded = max(map(len, columns)) * len(columns) > 36
    slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(np.add.outer(starts, across).ravel(), columns * len(starts), **slant)
    ax.set_yticks(down, rows)
    ax.set(xlabel=plain(layout.columns.title, 50), ylabel=plain(layout.rows.title, 40))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.grid(False)


def _labels(side: Side) -> tuple[np.ndarray, list[str]]:
    shown = np.arange(0, len(side.labels), -(-len(side.labels) // MAX_LABELS))
    return shown + 0.5, [plain(side.labels[i], 20) for i in shown]


def _number_cells(ax: Axes, image: AxesImage, table: np.ndarray) -> None:
    left, digits = image.get_extent()[0], 3 if max(table.shape) <= 6 else 2
    for (row, column), share in np.ndenumerate(table):
        text = f"{share:.{digits}f}" if share > 1e-9 else "0"
        colour = "white" if share > image.get_clim()[1] / 2 else INK
        ax.text(left + column + 0.5, row + 0.5, text, ha="center", va="center", size=SMALL, color=colour)
