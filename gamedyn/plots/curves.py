"""Building blocks for curves over time."""

import math
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import normalize_kwargs
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator
from numpy.typing import ArrayLike

from gamedyn.errors import GamedynError
from gamedyn.plots.data.palette import GREY
from gamedyn.plots.data.series import Curve, LogRange
from gamedyn.plots.data.ticks import power_text

MAX_TICKS = 8
FEW_TICKS = 30  # an axis that spans a smaller ratio has ticks between the powers of ten


def band(ax: Axes, times: ArrayLike, values: Any, label: str | None = None, **line: Any) -> Line2D:
    """Draw the median of `values`, of shape (replicates, times), in its 10-90% band. `line` is for `ax.plot`.

    `values` may be a `Distance`, whose open brackets are hatched between their two ends.
    """
    lower = None
    if hasattr(values, "upper"):
        values, lower = values.upper, None if np.all(values.closed) else values.lower
    if np.ndim(values) not in (1, 2) or np.shape(values)[-1:] != np.shape(times):
        raise GamedynError(
            f"Values of shape {np.shape(values)} do not fit times of shape {np.shape(times)}. Give a row for "
            "each replicate and a column for each time; for one player's regret, that is regret[..., k]."
        )
    return draw_curve(ax, times, Curve.of(values, lower=lower), label=label, **line)


def draw_curve(ax: Axes, times: ArrayLike, curve: Curve, **line: Any) -> Line2D:
    if np.size(times) == 1:
        line.setdefault("marker", "o")
    (median,) = ax.plot(times, curve.median, **line)
    colour = median.get_color()
    if (curve.low < curve.high).any():
        ax.fill_between(times, curve.low, curve.high, color=colour, alpha=0.16, linewidth=0)
    if curve.floor is not None:
        ax.plot(times, curve.floor, color=colour, linewidth=0.8, marker=median.get_marker())
        hatching: dict[str, Any] = {"facecolor": "none", "edgecolor": colour, "hatch": "|||", "linewidth": 0}
        ax.fill_between(times, curve.floor, curve.median, alpha=0.6, **hatching)
    return median


def bound(ax: Axes, times: ArrayLike, values: ArrayLike, label: str | None = "Bound", **line: Any) -> Line2D:
    """Draw what a theorem promises, a curve or one level, as a thin dashed line."""
    style: dict[str, Any] = {"color": GREY, "linestyle": (0, (4, 2)), "linewidth": 1.1} | normalize_kwargs(
        line, Line2D
    )
    return ax.plot(times, np.broadcast_to(values, np.shape(times)), label=label, **style)[0]


def log_axis(ax: Axes, which: Literal["x", "y", "xy"] = "y", zero: str = "0") -> None:
    """Make axes logarithmic, to fit the lines drawn so far. Zeros get a place of their own, named `zero`."""
    for name in which:
        drawn = [np.asarray(line.get_xydata())[:, "xy".index(name)] for line in ax.lines]
        scale_axis(ax, name, LogRange.around(np.concatenate([[], *drawn])), zero)


def scale_axis(ax: Axes, name: str, span: LogRange, zero: str = "0") -> None:
    most = max(span.largest, 2 * span.least)
    first, last = round(math.log10(span.least)), math.log10(most)
    step, margin = math.ceil((last - first + 1) / MAX_TICKS), 10 ** (0.04 * (last - first))
    ticks = [10.0**power for power in range(first, math.floor(last + 1e-9) + 1) if power % step == 0]
    if most < FEW_TICKS * span.least:
        ticks = [k * span.least for k in (1, 2, 3, 5, 10, 20) if k * span.least <= most * margin]
    set_scale, axis = (ax.set_xscale, ax.xaxis) if name == "x" else (ax.set_yscale, ax.yaxis)
    if span.zero:
        set_scale("symlog", linthresh=span.least, linscale=0.1 * (last - first) + 0.1)
        ticks, limits = [0.0, *ticks], (-0.25 * span.least, most * margin)
    else:
        set_scale("log")
        limits = span.least, most * margin
    axis.set_ticks(ticks)
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: power_text(value) if value else zero))
    ax.set(**{f"{name}lim": limits})
