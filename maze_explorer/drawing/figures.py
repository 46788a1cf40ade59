"""Scenes and charts on matplotlib's axes. Importing it needs the extra `plots`."""

import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from PIL.Image import Image

from maze_explorer.drawing.charts import Curve, short
from maze_explorer.drawing.palette import LIGHT
from maze_explorer.drawing.scene import CLEAR, LABEL_SIZE, Mark, Scene
from maze_explorer.drawing.view import View, corners, lines_at, marks_at
from maze_explorer.errors import SettingsError, require_extra

if not TYPE_CHECKING:
    require_extra("matplotlib", "plots", "A figure")

from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Affine2D

COLUMN = 3.3
"""In inches."""
_SMALLEST_LABEL = 5
"""In points."""
_MOST_MARKERS = 10
_DASHES: dict[str, Any] = {"solid": "-", "thin": "-", "dashed": "--", "dotted": ":"}
_MODEL_DASHES = ("-", (0, (5, 1.5)), (0, (4, 1, 1, 1)), (0, (1.5, 1)))


class _CellLine(Line2D):
    """Its width is in cells, whatever the figure's size comes to be."""

    cells = 1.0

    def draw(self, renderer: RendererBase) -> None:
        self.set_linewidth(self.cells * _points_per_cell(self.axes))
        super().draw(renderer)


def _points_per_cell(ax: Any) -> float:
    left, right = ax.get_xlim()
    return 72 * ax.get_position().width * ax.figure.get_figwidth() / (right - left)


def _axes(ax: Axes | None, height: float) -> Axes:
    if ax is None:
        ax = pyplot.subplots(figsize=(COLUMN, height), layout="constrained")[1]
        ax.tick_params(labelsize="small")
    if not isinstance(ax, Axes):
        raise SettingsError("ax", f"use matplotlib's axes, not {type(ax).__name__}")
    return ax


def draw_picture(picture: Image, ax: Axes | None) -> Axes:
    (ax := _axes(ax, COLUMN * picture.height / picture.width)).imshow(picture, interpolation="none")
    ax.set_axis_off()
    return ax


def draw_scene(scene: Scene, ax: Axes | None, window: Sequence[float] | None = None) -> Axes:
    left, top, width, height = View(scene, window=window).box
    ax = _axes(ax, COLUMN * height / width)
    # One path for each colour, since viewers draw seams between shapes, and blur pictures.
    for colour, stretches in scene.stretches().items():
        boxes = np.array(
            [[(x, y), (x + length, y), (x + length, y + 1), (x, y + 1)] for x, y, length in stretches]
        )
        ax.add_artist(PathPatch(Path.make_compound_path_from_polys(boxes), facecolor=colour, linewidth=0))
    ax.set(xlim=(left, left + width), ylim=(top + height, top), aspect="equal")
    ax.set_axis_off()
    for each in lines_at(scene, None):
        line = _CellLine(
            each.xs, each.ys, color=each.colour, linestyle=_DASHES[each.dash], solid_capstyle="round"
        )
        line.cells = each.width
        ax.add_line(line)
    zoom = max(1, _SMALLEST_LABEL / (LABEL_SIZE * _points_per_cell(ax)))
    for mark in marks_at(scene, None):
        is_grown = mark.text or mark.fill == CLEAR
        _draw_mark(ax, mark._replace(size=mark.size * zoom) if is_grown else mark, LABEL_SIZE * zoom)
    return ax


def _draw_mark(ax: Axes, mark: Mark, label_size: float) -> None:
    paint: dict[str, Any] = {
        "facecolor": mark.fill,
        "edgecolor": mark.outline,
        "linewidth": mark.outline_width / 3,
    }
    paint |= {"zorder": 3, "clip_on": False}
    is_round = mark.shape == "circle"
    ax.add_patch(
        Circle((mark.x, mark.y), mark.size / 2, **paint) if is_round else Polygon(corners(mark), **paint)
    )
    if mark.text:
        letters = TextPath((0, 0), mark.text, size=100, prop=FontProperties(weight="bold"))
        centre, scale = letters.get_extents().get_points().mean(axis=0), label_size / 100
        place = Affine2D().translate(*-centre).scale(scale, -scale).translate(mark.x, mark.y)
        ax.add_patch(
            PathPatch(letters.transformed(place), **paint | {"facecolor": mark.text_colour, "linewidth": 0})
        )


def curves_height(curves: Sequence[Curve]) -> float:
    return 2 + 0.16 * len(curves) / _legend_columns(curves)


def _legend_columns(curves: Sequence[Curve]) -> int:
    return 1 + all(len(curve.label) <= 22 for curve in curves)


def draw_curves(curves: Sequence[Curve], split: str | None, ax: Axes | None) -> Axes:
    """Models differ in their markers and dashes too, for print in grey."""
    ax, looks = _axes(ax, curves_height(curves)), zip(cycle("os^Dv"), cycle(_MODEL_DASHES))
    for curve in curves:
        colour = LIGHT.colours[curve.colour]
        steps, shares = [each.step for each in curve.points], [each.share for each in curve.points]
        look: dict[str, Any] = {"linestyle": _DASHES[curve.line], "linewidth": 0.8}
        if curve.line == "solid":
            marker, dashes = next(looks)
            look = {"marker": marker, "markersize": 3.5, "linestyle": dashes, "linewidth": 1.3}
            look["markevery"] = 1 + (len(steps) - 1) // _MOST_MARKERS
            lows, highs = zip(*(each.band or (each.share,) * 2 for each in curve.points), strict=True)
            ax.fill_between(steps, lows, highs, color=colour, alpha=0.16, linewidth=0)
            hollow = np.array([(each.step, each.share) for each in curve.points if each.has_warning]).reshape(
                -1, 2
            )
            ax.scatter(
                hollow[:, 0], hollow[:, 1], s=14, marker=marker, facecolor="white", edgecolor=colour, zorder=3
            )
        ax.plot(steps, shares, color=colour, label=plain(curve.label), **look)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter(lambda step, _: short(round(step)))
    _rate_axes(ax, "Step", f"Success on {split}" if split else "Success")
    ax.legend(
        loc="lower left",
        bbox_to_anchor=(-0.2, 1),
        ncols=_legend_columns(curves),
        frameon=False,
        fontsize="small",
        columnspacing=1,
    )
    return ax


def draw_slices(table: pd.DataFrame, title: str, ax: Axes | None, label: str) -> Axes:
    """`table` is that of `intervals_by`. Numbers stand on an axis, and anything else side by side."""
    ax, values, rates = _axes(ax, 2.2), table.iloc[:, 0], table["rate"].to_numpy()
    is_scale, turn = pd.api.types.is_numeric_dtype(values), len(ax.containers)
    places = values.to_numpy(float) if is_scale else np.arange(len(values))
    errors = np.abs([rates - table["low"], table["high"] - rates])
    look: dict[str, Any] = {
        "marker": "os^Dv"[turn % 5],
        "linestyle": _MODEL_DASHES[turn % 4] if is_scale else "none",
    }
    colour = LIGHT.legs[turn % len(LIGHT.legs)]
    ax.errorbar(
        places,
        rates,
        errors,
        color=colour,
        markersize=3.5,
        capsize=2,
        linewidth=1.1,
        label=plain(label),
        **look,
    )
    texts = [plain(textwrap.shorten(str(each), 20, placeholder="…")) for each in values]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if len(texts) * max(map(len, texts)) > 36 else {}
    if is_scale and len(texts) > 6:
        ax.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    else:
        ax.set_xticks(places, texts, **slant)
    ax.margins(x=0.05 if is_scale else 0.5 / len(texts))
    _rate_axes(ax, plain(title), "Success")
    return ax


def _rate_axes(ax: Axes, across: str, up: str) -> None:
    ax.set(xlabel=across, ylabel=up, ylim=(-0.03, 1.03), axisbelow=True)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.grid(axis="y", color=LIGHT.line, linewidth=0.6)
    ax.spines[["top", "right"]].set_visible(False)


def plain(text: str) -> str:
    """Dollars would start mathematics, and a leading underscore would drop a legend's entry."""
    return " " * text.startswith("_") + text.replace("$", r"\$")
