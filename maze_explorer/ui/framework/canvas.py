"""A scene on a Bokeh plot. The plot is built once and its sources are refilled, which is far quicker."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import panel as pn
from bokeh import models
from bokeh.core.property.vectorization import Field
from bokeh.models.glyph import Glyph
from bokeh.models.renderers import GlyphRenderer

from maze_explorer.drawing.scene import (
    AHEAD,
    BLACK,
    FONT,
    FOREVER,
    LABEL_SIZE,
    WHITE,
    Line,
    Mark,
    Scene,
    Stop,
    Stroke,
)
from maze_explorer.ui.framework.panel_fixes import served_document

# The browser keeps two numbers on the `stops` source: `scale`, in pixels per cell, and the slider's `step`.
# Zooming and playing the walk then need no trip to the server.
_SCALE = "(stops.scale ?? 15)"
_MARK_SCALE = f"Math.min(Math.max({_SCALE}, 14), 28)"
_NOW = f"(stops.step >= 0 ? stops.step : {FOREVER})"
_SHOWS = f"own.data.step[index] <= {_NOW} && {_NOW} <= own.data.until[index]"
_TRANSFORMS = {
    "width": f"Math.max(x * {_SCALE}, 1.2)",
    "mark": f"x * (x < 1 ? Math.max({_SCALE}, 10) : {_MARK_SCALE})",
    "placed": f"{_SHOWS} ? x : NaN",
    "walked": "x <= stops.step ? 1 : 0",
    "faded": f"{_SHOWS} ? (x == 'path' && stops.step >= 0 ? {AHEAD} : 1) : 0",
    "cap": "x == 'solid' ? 'round' : 'butt'",
    "cursor": f"x === stops.step ? 0.95 * {_MARK_SCALE} : 0",
}
_RESCALE = f"""
if (plot.properties.inner_width.is_unset) return
const scale = plot.inner_width / (plot.x_range.end - plot.x_range.start)
if (scale > 0 && !(Math.abs(scale / stops.scale - 1) < 0.01)) {{
  stops.scale = scale
  const size = Math.round({LABEL_SIZE} * {_MARK_SCALE})
  for (const text of labels) text.text_font_size = {{value: `${{size}}px`}}
  for (const source of sources) source.change.emit()
}}
"""
_FIT_NEW_MAZE = """
const shape = `${cb_obj.data.dw[0]} ${cb_obj.data.dh[0]}`
if (cb_obj.shape !== shape && plot.x_range.have_updated_interactively) plot.reset.emit()
cb_obj.shape = shape
"""
_DESCRIBE_CELL = """
const [column, row] = [Math.round(special_vars.x), Math.round(special_vars.y)]
const {dw: [dw], dh: [dh], x: [left], values: [values]} = cells.data
const margin = -left - 0.5, width = dw - 2 * margin, cell = row * width + column
if (Math.min(row, column) < 0 || column >= width || row >= dh - 2 * margin) return "outside"
if (format == "room") return row % 2 && column % 2 ? `[${column >> 1}, ${row >> 1}]` : "between rooms"
if (format.startsWith("id")) return String(row * format.slice(2) + column + 7)
if (format == "place") return `${row}, ${column}`
if (format == "value") return isNaN(values[cell]) ? "none" : String(values[cell])
if (format == "steps") {
  const steps = [...stops.data.step].filter((_, index) => stops.data.cell[index] == cell)
  return steps.slice(0, 12).join(", ") + (steps.length > 12 ? ", …" : "") || "none"
}
return String(cell + Number(format))
"""
_TEXT_COLUMNS = {"black_text": BLACK, "white_text": WHITE}
_NO_VALUES = np.zeros(0, np.float32)


class Canvas:
    """`holder` is empty until the first scene, since a plot adds much to a page's load."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.holder = pn.Column(sizing_mode="stretch_both", margin=0)
        self._scene: Scene | None = None
        self._plot: _Plot | None = None

    def show(self, scene: Scene) -> str:
        """Returns the id by which the browser finds the plot."""
        plot = self._plot = self._plot or _Plot(self.name)
        if scene is not self._scene:
            self._scene = scene
            plot.show(scene)
        if not self.holder.objects:
            self.holder.append(pn.pane.Bokeh(plot.plot, sizing_mode="stretch_both", margin=0))
        return plot.plot.id


class _Plot:
    def __init__(self, name: str) -> None:
        self._cells_shown: object = None
        columns = {
            "lines": Line._fields,
            "strokes": Stroke._fields,
            "marks": (*Mark._fields, *_TEXT_COLUMNS),
            "stops": Stop._fields,
        }
        self.sources = {
            kind: models.ColumnDataSource(
                {column: [] for column in names}, name=f"{name}-{kind}", syncable=False
            )
            for kind, names in {**columns, "cells": ()}.items()
        }
        self.sources["cells"].data = _image(np.zeros((1, 1), np.uint32), 0, _NO_VALUES)
        self._cursor = models.Scatter(x="x", y="y", size=self._by("step", "cursor"), line_width=2)
        cells = self._renderer("cells", models.ImageRGBA(image="image", x="x", y="y", dw="dw", dh="dh"))
        self.plot = models.Plot(
            name=f"{name}-canvas",
            renderers=[cells, *self._shape_renderers()],
            # Only data ranges keep cells square at every size.
            x_range=models.DataRange1d(renderers=[cells], range_padding=0.015, syncable=False),
            y_range=models.DataRange1d(renderers=[cells], range_padding=0.015, flipped=True, syncable=False),
            match_aspect=True,
            sizing_mode="stretch_both",
            # Bokeh does not clear the outermost pixels, so nothing may be drawn there.
            min_border=1,
            background_fill_color=None,
            border_fill_color=None,
            outline_line_color=None,
            toolbar=self._toolbar(cells),
            # Bokeh's toolbar would take the clicks under it, so the page has zoom buttons of its own.
            toolbar_location=None,
            syncable=False,
        )
        self._connect()

    def show(self, scene: Scene) -> None:
        self._cursor.update(fill_color=scene.palette.ink, line_color=scene.palette.floor)
        self._hover.tooltips = _tooltip(scene.tooltips) if scene.tooltips else None
        self._show_cells(scene)
        self.sources["lines"].data = _columns(scene.lines, Line._fields)
        self.sources["strokes"].data = _columns(scene.strokes, Stroke._fields)
        self.sources["marks"].data = _columns(scene.marks, Mark._fields) | {
            column: [mark.text if mark.text and mark.text_colour == colour else None for mark in scene.marks]
            for column, colour in _TEXT_COLUMNS.items()
        }
        self.sources["stops"].data = _columns(scene.stops, Stop._fields)

    def _show_cells(self, scene: Scene) -> None:
        values = _NO_VALUES if scene.values is None else scene.values
        shown = scene.maze, scene.colours.tobytes(), values.tobytes()
        if shown == self._cells_shown:
            return
        self._cells_shown = shown
        opaque = np.pad(scene.colours, ((0, 0), (0, 1)), constant_values=255)
        self.sources["cells"].data = _image(
            opaque.view(np.uint32).reshape(scene.maze.grid.shape), scene.margin, values
        )

    def _by(self, column: str, transform: str, own: str = "stops") -> Field:
        code = f"return Array.from(xs, (x, index) => {_TRANSFORMS[transform]})"
        args = {"stops": self.sources["stops"], "own": self.sources[own]}
        return Field(column, models.CustomJSTransform(args=args, v_func=code))

    def _renderer(self, kind: str, glyph: Glyph) -> GlyphRenderer:
        return GlyphRenderer(
            data_source=self.sources[kind], glyph=glyph, selection_glyph=None, nonselection_glyph=None
        )

    def _shape_renderers(self) -> list[GlyphRenderer]:
        pen: dict[str, Any] = {"line_color": "colour", "line_width": self._by("width", "width")}
        line = models.MultiLine(
            xs="xs",
            ys="ys",
            line_alpha=self._by("layer", "faded", "lines"),
            line_dash=Field("dash"),
            line_join="round",
            line_cap=self._by("dash", "cap"),
            **pen,
        )
        stroke = models.Segment(
            x0="x0", y0="y0", x1="x1", y1="y1", line_alpha=self._by("step", "walked"), line_cap="round", **pen
        )
        placed = self._by("x", "placed", "marks")
        mark = models.Scatter(
            x=placed,
            y="y",
            marker="shape",
            size=self._by("size", "mark"),
            angle="angle",
            fill_color="fill",
            line_color="outline",
            line_width="outline_width",
        )
        # One glyph for each colour: Bokeh's text fails if a column of styles shrinks during a resize.
        self._labels = [
            models.Text(
                x=placed,
                y="y",
                text=column,
                text_color=colour,
                text_font_size="11px",
                text_font={"value": FONT},
                text_font_style="bold",
                text_align="center",
                text_baseline="middle",
                syncable=False,
            )
            for column, colour in _TEXT_COLUMNS.items()
        ]
        glyphs = [
            ("lines", line),
            ("strokes", stroke),
            ("marks", mark),
            *(("marks", text) for text in self._labels),
            ("stops", self._cursor),
        ]
        return [self._renderer(kind, glyph) for kind, glyph in glyphs]

    def _toolbar(self, cells: GlyphRenderer) -> models.Toolbar:
        describe = models.CustomJSHover(
            args={"cells": self.sources["cells"], "stops": self.sources["stops"]}, code=_DESCRIBE_CELL
        )
        hover = self._hover = models.HoverTool(
            renderers=[cells],
            formatters={"$x": describe},
            visible=False,
        )
        # In a notebook the wheel must go on scrolling the page.
        served = served_document() is not None
        wheel = models.WheelZoomTool(
            visible=False, speed=1 / 1000, modifiers={} if served else {"ctrl": True}
        )
        tools: list[Any] = [
            hover,
            wheel,
            models.PanTool(visible=False),
            models.ZoomInTool(factor=0.3),
            models.ZoomOutTool(factor=0.3),
            models.ResetTool(),
        ]
        return models.Toolbar(tools=tools, active_scroll=wheel)

    def _connect(self) -> None:
        shapes = [source for kind, source in self.sources.items() if kind != "cells"]
        args = {"plot": self.plot, "stops": self.sources["stops"], "sources": shapes, "labels": self._labels}
        rescale = models.CustomJS(args=args, code=_RESCALE)
        self.plot.js_on_change("inner_width", rescale)
        self.plot.x_range.js_on_change("end", rescale)
        self.sources["cells"].js_on_change(
            "data", models.CustomJS(args={"plot": self.plot}, code=_FIT_NEW_MAZE)
        )


def _image(pixels: np.ndarray, margin: int, values: np.ndarray) -> dict[str, Any]:
    image, corner = np.pad(pixels, margin), -0.5 - margin
    height, width = image.shape
    return {"image": [image], "x": [corner], "y": [corner], "dw": [width], "dh": [height], "values": [values]}


def _tooltip(rows: Mapping[str, str]) -> str:
    lines = (f'<span style="opacity: 0.7">{title}</span><b>$x{{{what}}}</b>' for title, what in rows.items())
    style = "display: grid; grid-template-columns: auto auto; gap: 0 10px; font-size: 12px; line-height: 1.5"
    return f'<div style="{style}">{"".join(lines)}</div>'


def _columns(shapes: Sequence[tuple], names: Sequence[str]) -> dict[str, Any]:
    """Numbers go as arrays, which Bokeh sends as they are instead of one by one."""
    columns: dict[str, Any] = {name: [] for name in names}
    for name, values in zip(names, zip(*shapes, strict=True), strict=False):
        if name in ("xs", "ys"):
            # Each array would be two messages of its own.
            columns[name] = [list(value) for value in values]
        elif name in ("colour", "fill", "outline", "text_colour"):
            columns[name] = np.array([int(value[1:].ljust(8, "f"), 16) for value in values], np.uint32)
        else:
            columns[name] = list(values) if isinstance(values[0], str) else np.array(values, np.float32)
    return columns
