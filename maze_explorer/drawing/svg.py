"""Scenes as SVG, zoomed and stepped as on the screen."""

import base64
import io
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from PIL import Image

from maze_explorer.drawing.scene import (
    ALWAYS,
    CLEAR,
    FONT,
    FOREVER,
    LABEL_SIZE,
    Line,
    Mark,
    Scene,
)
from maze_explorer.drawing.view import (
    CAPTION,
    DASH,
    GAP,
    Part,
    Point,
    View,
    caption_share,
    corners,
    cursors,
    lines_at,
    marks_at,
    outline_width,
    shows,
)

_SVG_HEIGHT = 800


def svg_file(*parts: Part) -> bytes:
    """The parts side by side, at one height."""
    drawn, x = [], 0.0
    for part in parts:
        width, height = part.box[2:] if isinstance(part, View) else Image.open(io.BytesIO(part)).size
        span = _SVG_HEIGHT * width / height
        place = f'x="{x:.1f}" width="{span:.1f}" height="{_SVG_HEIGHT}"'
        if isinstance(part, View):
            box = " ".join(f"{number:.3f}" for number in part.box)
            drawn.append(f'<svg {place} viewBox="{box}">\n{_svg_shapes(part)}\n</svg>')
        else:
            drawn.append(f'<image {place} href="data:image/png;base64,{base64.b64encode(part).decode()}"/>')
        if isinstance(part, View) and part.caption:
            drawn.append(_svg_caption(part, x, span))
        x += span + GAP * _SVG_HEIGHT
    total = f"{x - GAP * _SVG_HEIGHT:.1f}"
    tall = round(_SVG_HEIGHT * (1 + caption_share(parts)))
    size = f'viewBox="0 0 {total} {tall}" width="{total}" height="{tall}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="{FONT}" font-weight="bold">'
    return "\n".join([head, *drawn, "</svg>"]).encode()


def svg_element(view: View, *, timed: bool = False) -> str:
    """For a page. If `timed`, it holds the shapes of every step, each with its `data-steps`."""
    box = " ".join(f"{number:g}" for number in view.box)
    head = f'<svg viewBox="{box}" font-family="{FONT}" font-weight="bold" role="img" aria-label="The maze">'
    return f"{head}{_svg_shapes(view, timed)}</svg>"


def _svg_caption(view: View, x: float, span: float) -> str:
    strip, palette = CAPTION * _SVG_HEIGHT, view.scene.palette
    return (
        f'<rect x="{x:.1f}" y="{_SVG_HEIGHT}" width="{span:.1f}" height="{strip}" fill="{palette.floor}"/>'
        f'<text x="{x + span / 2:.1f}" y="{_SVG_HEIGHT + strip / 2}" dy="0.35em" font-size="{strip / 2}" '
        f'text-anchor="middle" fill="{palette.ink}">{escape(view.caption)}</text>'
    )


def _svg_shapes(view: View, timed: bool = False) -> str:
    (scene, step, *_), (left, top, width, height) = view, view.box

    def placed(shape: Line | Mark, text: str) -> str:
        if not timed or (shape.step, shape.until) == (ALWAYS, FOREVER):
            return text
        hidden = "" if shows(step, shape) else ' display="none"'
        return f'<g data-steps="{shape.step} {shape.until}"{hidden}>{text}</g>'

    lines = scene.lines if timed else lines_at(scene, step)
    marks = [*scene.marks, *cursors(scene)] if timed else marks_at(scene, step)
    parts = [
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{scene.palette.floor}"/>',
        '<g shape-rendering="crispEdges">',
        *_svg_cells(scene),
        '</g><g fill="none" stroke-linejoin="round">',
        *(placed(line, _svg_line(line)) for line in lines),
        "</g>",
        *(placed(mark, _svg_mark(mark)) for mark in marks),
    ]
    return "\n".join(parts)


def _svg_line(line: Line) -> str:
    ends = 'stroke-linecap="round"' if line.dash == "solid" else f'stroke-dasharray="{DASH}"'
    points = _svg_points(list(zip(line.xs, line.ys, strict=True)))
    return f'<polyline points="{points}" stroke="{line.colour}" stroke-width="{line.width:.3f}" {ends}/>'


def _svg_cells(scene: Scene) -> Iterator[str]:
    """One path for each colour."""
    for fill, stretches in scene.stretches().items():
        if fill != scene.palette.floor:
            outlines = "".join(f"M{x} {y}h{length}v1h-{length}z" for x, y, length in stretches)
            yield f'<path d="{outlines}" fill="{fill}"/>'


def _svg_points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _svg_mark(mark: Mark) -> str:
    fill, outline = ("none" if colour == CLEAR else colour for colour in (mark.fill, mark.outline))
    paint = f'fill="{fill}" stroke="{outline}" stroke-width="{outline_width(mark):.3f}"'
    if mark.shape == "circle":
        shape = f'<circle cx="{mark.x:.2f}" cy="{mark.y:.2f}" r="{mark.size / 2:.2f}" {paint}/>'
    else:
        shape = f'<polygon points="{_svg_points(corners(mark))}" {paint}/>'
    if not mark.text:
        return shape
    return (
        f'{shape}<text x="{mark.x:.2f}" y="{mark.y:.2f}" dy="0.35em" font-size="{LABEL_SIZE}" '
        f'text-anchor="middle" fill="{mark.text_colour}">{escape(mark.text)}</text>'
    )
