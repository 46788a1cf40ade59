"""Charts as plain values, and as elements for the page and the report alike. charts.css styles them.

Colours are named as the palette's CSS variables are.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from maze_explorer.drawing.elements import Action, Node, tag

STYLE = Path(__file__).with_name("charts.css")
SERIES_COLOURS = 12

_MOST_TICKS = 5
_CROWDED = 20


class Bar(NamedTuple):
    """`value` is what the bar stands for, and `share` its length from 0 to 1."""

    value: str
    label: str
    share: float
    colour: str
    figure: str


class Point(NamedTuple):
    """`value` is what it stands for. One that `has_warning` is hollow, and one with no title has no dot."""

    value: Any
    step: int
    share: float
    title: str
    band: tuple[float, float] | None = None
    has_warning: bool = False


class Curve(NamedTuple):
    label: str
    colour: str
    points: Sequence[Point]
    line: str = "solid"
    """Or thin, dashed or dotted."""


def series_colour(number: int) -> str:
    return f"series-{number % SERIES_COLOURS}"


def bar_element(bar: Bar, action: Action = (), pressed: bool | None = None) -> Node:
    track = tag("span.track", tag("i", style=f"width: {bar.share:.1%}; background: var(--mx-{bar.colour})"))
    parts = tag("span", bar.label), track, tag("span", bar.figure)
    if not action:
        return tag("div.bar", *parts)
    return tag(
        "button.bar", *parts, action=action, aria_pressed=pressed, aria_label=f"{bar.label}: {bar.figure}"
    )


def curve_key(curves: Sequence[Curve]) -> Node:
    return tag(
        "div.curve-key", *(tag("span", line_swatch(each.colour, each.line), each.label) for each in curves)
    )


def line_swatch(colour: str, line: str = "solid") -> Node:
    return tag(f"span.curve-swatch.{line}", style=f"background: var(--mx-{colour})")


def curve_element(
    curves: Sequence[Curve], title: str, chosen: Any = None, action_of: Callable[[Any], Action] | None = None
) -> Node:
    """Shares by step. Only the lines stretch with the chart, so its text keeps its size."""
    points = [point for curve in curves for point in curve.points]
    last = max(1, *(point.step for point in points))
    first = min(point.step for point in points)
    # The axis starts at 0, unless that would squeeze the checkpoints into a corner.
    first = first if last > first > last / 2 else 0
    highest = max(point.band[1] if point.band else point.share for point in points)
    top = next(share for share in (0.04, 0.1, 0.2, 0.4, 0.6, 0.8, 1) if share >= highest)
    levels = [top * part / 4 for part in range(5)] if top != 0.1 and top != 0.6 else [0, top / 2, top]

    def x_of(step: float) -> float:
        return round(100 * (step - first) / (last - first), 2)

    def y_of(share: float) -> float:
        return round(100 - 100 * share / top, 2)

    def path(name: str, corners: Sequence[tuple[float, float]], colour: str) -> Node:
        line = "L".join(f"{x_of(step)} {y_of(share)}" for step, share in corners)
        return tag(f"path.{name}", d=f"M{line}", style=f"color: var(--mx-{colour})")

    def band(curve: Curve) -> Node:
        edges = [[(each.step, each.band[side]) for each in curve.points if each.band] for side in (0, 1)]
        return (
            path("band" if len(edges[0]) > 1 else "whisker", [*edges[0], *edges[1][::-1]], curve.colour)
            if edges[0]
            else None
        )

    def dot(point: Point, colour: str) -> Node:
        look = ".hollow" * point.has_warning + ".chosen" * (chosen is not None and point.value is chosen)
        style = f"left: {x_of(point.step)}%; top: {y_of(point.share)}%; color: var(--mx-{colour})"
        if action_of is None:
            return tag(f"span.point{look}", style=style, title=point.title)
        named = {"title": point.title, "aria_label": point.title, "tabindex": -1}
        return tag(f"button.point{look}", action=action_of(point.value), style=style, **named)

    drawing = tag(
        "svg",
        *(path("grid", [(first, level), (last, level)], "line") for level in levels),
        *map(band, curves),
        *(
            path(
                f"stroke.{curve.line}",
                [(each.step, each.share) for each in curve.points],
                curve.colour,
            )
            for curve in curves
        ),
        viewBox="0 0 100 100",
        preserveAspectRatio="none",
        aria_hidden=True,
    )
    return tag(
        "div.curve.crowded" if max(len(curve.points) for curve in curves) > _CROWDED else "div.curve",
        drawing,
        tag("div", *(tag("span.level", f"{level:.0%}", style=f"top: {y_of(level)}%") for level in levels)),
        tag(
            "div",
            *(tag("span.step", short(step), style=f"left: {x_of(step)}%") for step in _ticks(first, last)),
        ),
        tag("span.axis-title", "step"),
        tag("div", *(dot(point, curve.colour) for curve in curves for point in curve.points if point.title)),
        role="group",
        aria_label=title,
    )


def _ticks(first: int, last: int) -> Iterator[int]:
    gaps = (digit * 10**power for power in range(15) for digit in (1, 2, 5))
    gap = next(gap for gap in gaps if (last - first) / gap <= _MOST_TICKS)
    yield from range(math.ceil(first / gap) * gap, last + 1, gap)


def short(number: int) -> str:
    """1500 as 1.5k, where no digit is lost."""
    for size, mark in ((10**6, "M"), (10**3, "k")):
        if number >= size and number % (size // 10) == 0:
            return f"{number / size:g}{mark}"
    return str(number)
