"""One line-up's live pictures. They are built once, and each frame changes only their data."""

import math
from typing import Any

import numpy as np
from bokeh import models as bk

from gamedyn.lab.charts import Chart
from gamedyn.lab.frames import View
from gamedyn.lab.widgets import Kit
from gamedyn.plots.data import palette
from gamedyn.plots.data.ticks import power_text

FONT, LETTERS = "system-ui, sans-serif", "14px"
TRAIL_POINTS = 2000  # of the mixed strategies; the path of the averages never has so many
TRAILS = {"strategies": (palette.ORANGE, 1.3), "averages": (palette.BLUE, 2.2)}


def _plot(kit: Kit, span: Any, **properties: Any) -> Any:
    properties |= {"x_range": span(syncable=False), "y_range": span(syncable=False), "syncable": False}
    properties |= {"width": None, "height": None}  # the style sheet sets them
    return kit.make(bk.Plot, "plot", toolbar_location=None, outline_line_color=None, **properties)


def _layer(plot: Any, glyph: Any, *columns: str) -> Any:
    """Add a glyph to a plot, and return its empty source of data."""
    source = bk.ColumnDataSource({name: [] for name in ("x", "y", *columns)}, syncable=False)
    plot.add_glyph(source, glyph)
    return source


def _places(points: Any) -> dict[str, Any]:
    """The columns for an array of points, or for a list of lines."""
    if isinstance(points, np.ndarray):
        return {"x": points[..., 0], "y": points[..., 1]}
    return {"x": [line[:, 0] for line in points], "y": [line[:, 1] for line in points]}


class Curves:
    """Logarithmic axes are linear ones over powers of ten, which leaves room for a row that stands for 0."""

    def __init__(self, kit: Kit, role: str, zero: str) -> None:
        self.wire, self.key, self.zero = kit.wire, kit.html(), zero
        plot = _plot(kit, bk.Range1d, min_border_left=52, min_border_right=22)
        self.spans, self.axes = (plot.x_range, plot.y_range), []
        self.scales: tuple[Any, ...] = ()
        for dimension, (side, label) in enumerate((("below", "Round"), ("left", None))):
            axis = bk.LinearAxis(
                ticker=bk.FixedTicker(),
                axis_line_color=None,
                major_tick_line_color=None,
                major_label_text_font=FONT,
                major_label_text_font_size=LETTERS,
                axis_label=label,
                axis_label_standoff=0,
                axis_label_text_font=FONT,
                axis_label_text_font_size=LETTERS,
                axis_label_text_font_style="normal",
            )
            plot.add_layout(axis, side)
            plot.add_layout(bk.Grid(dimension=dimension, axis=axis, grid_line_color=palette.FAINT))
            self.axes.append(axis)
        line = bk.MultiLine(
            xs="x", ys="y", line_color="colour", line_dash="dash", line_width="width", line_join="round"
        )
        self.lines = _layer(plot, line, "colour", "dash", "width")
        self.ends = _layer(plot, bk.Scatter(fill_color="colour", line_color="white", size=9), "colour")
        self.root = kit.box(f"card {role}", self.key, plot)

    def show(self, chart: Chart) -> None:
        wire, across = self.wire, (0, max(2, math.ceil(chart.times.max(initial=0) - 1e-9)))
        wire.set(self.key, text=chart.key)
        if self.scales != (scales := ((*across, False), (*chart.span, chart.zero))):
            self.scales = scales
            for axis, span, scale in zip(self.axes, self.spans, scales, strict=True):
                self._scale(axis, span, *scale)
        values, colours, dashes = ([line[i] for line in chart.lines] for i in range(3))
        # Curves often coincide, so each is thinner than the one beneath it.
        widths = [max(2, 5 - 1.5 * i) if dash == "solid" else 1.5 for i, dash in enumerate(dashes)]
        lines: dict[str, Any] = {"x": [chart.times] * len(values), "y": values}
        wire.set(self.lines, data=lines | {"colour": colours, "dash": dashes, "width": widths})
        solid = dashes.count("solid")
        ends = {axis: [float(line[-1]) for line in each[:solid]] for axis, each in lines.items()}
        wire.set(self.ends, data=ends | {"colour": colours[:solid]})

    def _scale(self, axis: Any, span: Any, low: int, high: float, zero: bool) -> None:
        labels = {power: power_text(10.0**power) for power in range(low, math.floor(high) + 1)}
        if zero:
            labels[low] = self.zero
        self.wire.set(span, start=low - 0.025 * (high - low), end=high + 0.025 * (high - low))
        self.wire.set(axis.ticker, ticks=list(labels))
        self.wire.set(axis, major_label_overrides=list(labels.items()))


class Paths:
    def __init__(self, kit: Kit) -> None:
        self.wire, self.key, nash = kit.wire, kit.html(), palette.SET_COLOURS["nash"]
        plot = _plot(kit, bk.DataRange1d, match_aspect=True, min_border=0)
        self.extent = _layer(plot, bk.Scatter(fill_alpha=0, line_alpha=0))
        self.extent.data = {"x": [0, 1], "y": [0, 1]}
        for span in (plot.x_range, plot.y_range):
            span.update(renderers=plot.renderers[:1], range_padding=0)
        self.frames = _layer(plot, bk.Patches(xs="x", ys="y", fill_color="#fafafa", line_color=palette.GREY))
        region = bk.Patches(xs="x", ys="y", fill_color=nash, fill_alpha=0.15, line_color=nash, line_width=3)
        self.regions, self.trails = _layer(plot, region), {}
        for name, (colour, width) in TRAILS.items():
            line = bk.MultiLine(xs="x", ys="y", line_color=colour, line_width=width, line_join="round")
            self.trails[name] = _layer(plot, line), plot.renderers[-1]
        self.stars = _layer(plot, bk.Scatter(marker="star", size=25, fill_color=nash, line_color="white"))
        self.latest = _layer(plot, bk.Scatter(size=10, fill_color="colour", line_color="white"), "colour")
        words = bk.Text(text_font_style="style", text_align="align", text_baseline="middle")
        words.update(
            text_font={"value": FONT}, text_font_size=LETTERS, text_line_height=1, text_color=palette.INK
        )
        self.labels = _layer(plot, words, "text", "style", "align")
        self.root = kit.box("card paths", self.key, plot)

    def show(self, view: View, wanted: str) -> None:
        wire, scene = self.wire, view.scene
        wire.set(self.key, text=view.paths_key)
        if scene:
            places, *columns = zip(*scene.labels, strict=True)
            words = dict(zip(("text", "style", "align"), columns, strict=True))
            wire.set(self.labels, data=_places(np.array(places)) | words)
            wire.set(self.extent, data=_places(scene.extent))
            wire.set(self.frames, data=_places(scene.frames))
            wire.set(self.regions, data=_places([each for each in scene.equilibria if len(each) > 1]))
            wire.set(self.stars, data=_places(np.concatenate([np.zeros((0, 2)), *scene.equilibria])))
        dots, colours = [np.zeros((0, 2))], []
        for name, (source, renderer) in self.trails.items():
            if scene or name in view.added:
                wire.call("lengthen", source.id, _places(view.added.get(name, [])), bool(scene), TRAIL_POINTS)
            wire.set(renderer, visible=(shown := wanted in (name, "both")))
            if shown and view.latest:
                dots.append(view.latest[name])
                colours += [TRAILS[name][0]] * len(dots[-1])
        wire.set(self.latest, data=_places(np.concatenate(dots)) | {"colour": colours})


class Pictures:
    def __init__(self, kit: Kit) -> None:
        self.wire, self.heading, self.tables = kit.wire, kit.html("whole"), kit.html("card joint")
        self.paths = Paths(kit)
        self.distances, self.regrets = Curves(kit, "distances", "0"), Curves(kit, "regrets", "≤ 0")
        cards = self.tables, self.paths.root, self.distances.root, self.regrets.root
        self.root = kit.box("line-up", self.heading, *cards)

    def show(self, view: View, paths: str) -> None:
        self.wire.set(self.heading, text=view.heading)
        self.wire.set(self.tables, text=view.tables)
        self.paths.show(view, paths)
        self.distances.show(view.distances)
        self.regrets.show(view.regrets)
