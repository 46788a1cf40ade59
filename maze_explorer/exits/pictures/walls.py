"""The three variants. Each paints its background and walls onto a canvas of palette indices."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from maze_explorer.exits.geometry import page_margin
from maze_explorer.exits.pictures import palette
from maze_explorer.exits.pictures.pen import Pen
from maze_explorer.exits.pictures.style import Style

Canvas = NDArray[np.uint8]
Grid = NDArray[np.uint8]


def paint_classic(canvas: Canvas, grid: Grid, style: Style) -> None:
    """Crisp thin lines on a plain floor."""
    canvas[:] = palette.PAGE
    x0, y0, x1, y1 = style.geometry.wall_box(style.wall_width)
    canvas[y0:y1, x0:x1] = palette.FLOOR
    for upright, x, y, length in _wall_runs(grid, style):
        view = canvas.T if upright else canvas
        x, y = x - style.wall_width // 2, y - style.wall_width // 2
        view[y : y + style.wall_width, x : x + length + style.wall_width] = palette.WALL


def paint_paper(canvas: Canvas, grid: Grid, style: Style) -> None:
    """Pen strokes on a dotted sheet that lies on a desk. Dots, unlike ruled lines, cannot pass for walls."""
    edge = page_margin(style.width, style.height)
    drop = edge // 3
    canvas[:] = palette.DESK
    canvas[edge + drop : drop - edge, edge + drop : drop - edge] = palette.DESK_SHADOW
    sheet = canvas[edge:-edge, edge:-edge]
    sheet[:] = palette.FLOOR
    spacing = 2 * max(edge, 8)
    down, across = (side % spacing // 2 + spacing // 2 for side in sheet.shape)
    for dy, dx in np.ndindex(2, 2):
        sheet[down + dy : -spacing // 2 + 2 : spacing, across + dx : -spacing // 2 + 2 : spacing] = (
            palette.TEXTURE
        )
    pen = Pen(style.wall_width, style.geometry.pitch, style.texture_seed)
    for upright, x, y, length in _wall_runs(grid, style):
        view = canvas.T if upright else canvas
        stroke = pen.stroke(x, y, length, upright)
        reach = len(stroke) // 2
        under = view[y - reach : y + reach + 1, x - reach : x + length + reach + 1]
        np.maximum(under, stroke, out=under)


def paint_blocks(canvas: Canvas, grid: Grid, style: Style) -> None:
    """Bevelled blocks that cast a shadow on the floor."""
    geometry, thickness = style.geometry, style.wall_width
    x0, y0, x1, y1 = geometry.wall_box(thickness)
    widths = [thickness, geometry.pitch_x - thickness] * geometry.columns + [thickness]
    heights = [thickness, geometry.pitch_y - thickness] * geometry.rows + [thickness]
    xs, ys = (np.cumsum([origin, *sizes]).tolist() for origin, sizes in ((x0, widths), (y0, heights)))
    canvas[:] = palette.PAGE
    canvas[y0:y1, x0:x1] = palette.FLOOR
    drop = max(1, thickness // 5)
    pieces = [(xs[c], ys[r], xs[c + 1], ys[r + 1]) for r, c in np.argwhere(grid).tolist()]
    floor = canvas[:y1, :x1]
    for left, top, right, bottom in pieces:
        floor[top + drop : bottom + drop, left + drop : right + drop] = palette.SHADOW
    for left, top, right, bottom in pieces:
        canvas[top:bottom, left:right] = _blocks(bottom - top, right - left)


PAINTERS = {
    "classic_wall_maze": paint_classic,
    "paper_labyrinth_maze": paint_paper,
    "block_wall_maze": paint_blocks,
}


def _wall_runs(grid: Grid, style: Style) -> Iterator[tuple[bool, int, int, int]]:
    """Each unbroken straight wall as (upright, x, y, length). For an upright one, x and y are swapped."""
    geometry = style.geometry
    for upright, walls, left, top, along, between in (
        (False, grid[::2, 1::2], geometry.left, geometry.top, geometry.pitch_x, geometry.pitch_y),
        (True, grid.T[::2, 1::2], geometry.top, geometry.left, geometry.pitch_y, geometry.pitch_x),
    ):
        ends = np.argwhere(np.diff(walls, axis=1, prepend=0, append=0)).reshape(-1, 4)
        for line, first, _, last in ends.tolist():
            yield upright, left + first * along, top + line * between, (last - first) * along


@lru_cache(maxsize=256)
def _blocks(height: int, width: int) -> Canvas:
    """A row or column of nearly square blocks, lit from the top left."""
    if height > width:
        return _blocks(width, height).T
    piece = np.full((height, width), palette.WALL, np.uint8)
    bevel = max(1, height // 11)
    piece[:bevel], piece[-bevel:] = palette.LIT, palette.SHADED
    count = round(width / height)
    for index in range(count):
        first, last = index * width // count, (index + 1) * width // count
        piece[:-bevel, first : first + bevel] = palette.LIT
        piece[:, last - bevel : last] = palette.SHADED
    return piece
