"""A scene as an SVG or PNG file, with the walk shown up to the slider's step."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from xml.sax.saxutils import escape

from PIL import Image, ImageDraw, ImageFont

from maze_explorer.maze.picture import png_bytes
from maze_explorer.ui.canvas.scene import AHEAD, CLEAR, FONT, LABEL_SIZE, Line, Mark, Scene, blend

_OVERSAMPLING = 2
_DASH = 0.35
_CORNERS = {
    "square": ((-1, -1), (1, -1), (1, 1), (-1, 1)),
    "diamond": ((0, -1), (2 / 3, 0), (0, 1), (-2 / 3, 0)),
    "triangle": ((0, -1.155), (1, 0.577), (-1, 0.577)),
}

Point = tuple[float, float]


def svg_file(scene: Scene, step: int | None = None) -> bytes:
    left, (width, height) = -0.5 - scene.margin, _extent(scene)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {left} {width} {height}" '
        f'width="{width * 20}" height="{height * 20}" font-family="{FONT}" font-weight="bold">',
        f'<rect x="{left}" y="{left}" width="{width}" height="{height}" fill="{scene.palette.floor}"/>',
        '<g shape-rendering="crispEdges">',
        *_svg_cells(scene),
        '</g><g fill="none" stroke-linejoin="round">',
    ]
    for line in _lines(scene, step):
        ends = 'stroke-linecap="round"' if line.dash == "solid" else f'stroke-dasharray="{_DASH}"'
        points = _svg_points(list(zip(line.xs, line.ys, strict=True)))
        parts.append(
            f'<polyline points="{points}" stroke="{line.colour}" stroke-width="{line.width:.3f}" {ends}/>'
        )
    parts += ["</g>", *map(_svg_mark, _marks(scene, step)), "</svg>"]
    return "\n".join(parts).encode()


def png_file(scene: Scene, step: int | None = None, pixels: int = 1600) -> bytes:
    width, height = _extent(scene)
    unit = max(2, pixels // max(width, height)) * _OVERSAMPLING
    image = Image.new("RGB", (width * unit, height * unit), scene.palette.floor)
    cells = Image.fromarray(scene.colours.reshape(*scene.maze.grid.shape, 3))
    cells = cells.resize((cells.width * unit, cells.height * unit), Image.Resampling.NEAREST)
    image.paste(cells, (scene.margin * unit,) * 2)
    pen = ImageDraw.Draw(image, "RGBA")

    def on_image(points: Sequence[Point]) -> list[Point]:
        return [((x + 0.5 + scene.margin) * unit, (y + 0.5 + scene.margin) * unit) for x, y in points]

    for line in _lines(scene, step):
        points = list(zip(line.xs, line.ys, strict=True))
        colour = line.colour
        for piece in [points] if line.dash == "solid" else _dashes(points):
            pen.line(on_image(piece), colour, round(line.width * unit))
        if line.dash == "solid":
            for point in on_image(points):
                pen.circle(point, line.width * unit / 2 - 0.5, colour)
    for mark in _marks(scene, step):
        (centre,), edge = on_image([(mark.x, mark.y)]), round(_outline_width(mark) * unit)
        if mark.shape == "circle":
            pen.circle(centre, mark.size * unit / 2, mark.fill, mark.outline, edge)
        else:
            pen.polygon(on_image(_corners(mark)), mark.fill)
        if mark.text:
            font = ImageFont.load_default(LABEL_SIZE * unit)
            # Pillow's own font has no ×.
            pen.text(
                centre,
                mark.text.replace("×", "X"),
                mark.text_colour,
                font,
                anchor="mm",
                stroke_width=unit / 70,
            )
    return png_bytes(image.reduce(_OVERSAMPLING))


def _extent(scene: Scene) -> tuple[int, int]:
    return scene.maze.width + 2 * scene.margin, scene.maze.height + 2 * scene.margin


def _lines(scene: Scene, step: int | None) -> Iterator[Line]:
    for line in scene.lines:
        faded = step is not None and line.layer == "path"
        yield line._replace(colour=blend(line.colour, scene.palette.floor, AHEAD)) if faded else line
    for stroke in scene.strokes:
        if step is not None and stroke.step <= step:
            yield Line("path", (stroke.x0, stroke.x1), (stroke.y0, stroke.y1), stroke.colour, stroke.width)


def _marks(scene: Scene, step: int | None) -> Iterator[Mark]:
    yield from (mark for mark in scene.marks if step is None or mark.step <= step)
    for stop in scene.stops:
        if stop.step == step:
            yield Mark("cursor", stop.x, stop.y, "circle", 0.8, scene.palette.ink, scene.palette.floor)


def _corners(mark: Mark) -> list[Point]:
    cos, sin = (part * mark.size / 2 for part in (math.cos(mark.angle), math.sin(mark.angle)))
    return [(mark.x + x * cos + y * sin, mark.y - x * sin + y * cos) for x, y in _CORNERS[mark.shape]]


def _outline_width(mark: Mark) -> float:
    return mark.outline_width / 20


def _dashes(points: Sequence[Point]) -> Iterator[list[Point]]:
    travelled = 0.0
    for (x0, y0), (x1, y1) in pairwise(points):
        length = math.hypot(x1 - x0, y1 - y0)
        parts = max(1, round(length * 12))
        for part in range(parts):
            if (travelled + length * part / parts) % (2 * _DASH) < _DASH:
                yield [(x0 + (x1 - x0) * at / parts, y0 + (y1 - y0) * at / parts) for at in (part, part + 1)]
        travelled += length


def _svg_cells(scene: Scene) -> Iterator[str]:
    for row, colours in enumerate(scene.colours.reshape(*scene.maze.grid.shape, 3).tolist()):
        column = 0
        for colour, run in groupby(colours):
            length, fill = len(list(run)), f"#{bytes(colour).hex()}"
            if fill != scene.palette.floor:
                yield f'<rect x="{column - 0.5}" y="{row - 0.5}" width="{length}" height="1" fill="{fill}"/>'
            column += length


def _svg_points(points: Sequence[Point]) -> str:
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in points)


def _svg_mark(mark: Mark) -> str:
    fill, outline = ("none" if colour == CLEAR else colour for colour in (mark.fill, mark.outline))
    paint = f'fill="{fill}" stroke="{outline}" stroke-width="{_outline_width(mark):.3f}"'
    if mark.shape == "circle":
        shape = f'<circle cx="{mark.x:.2f}" cy="{mark.y:.2f}" r="{mark.size / 2:.2f}" {paint}/>'
    else:
        shape = f'<polygon points="{_svg_points(_corners(mark))}" {paint}/>'
    if not mark.text:
        return shape
    return (
        f'{shape}<text x="{mark.x:.2f}" y="{mark.y:.2f}" dy="0.35em" font-size="{LABEL_SIZE}" '
        f'text-anchor="middle" fill="{mark.text_colour}">{escape(mark.text)}</text>'
    )
