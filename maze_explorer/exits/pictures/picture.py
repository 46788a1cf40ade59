"""The picture that a model gets."""

import io

import numpy as np
from PIL import Image

from maze_explorer.exits.pictures import palette
from maze_explorer.exits.pictures.markers import Patch, exit_marker, start_badge
from maze_explorer.exits.pictures.style import Style
from maze_explorer.exits.pictures.walls import PAINTERS, Canvas
from maze_explorer.exits.solved_maze import Layout

_COMPRESSION = 2


def render_png(layout: Layout, style: Style) -> bytes:
    canvas = np.empty((style.height, style.width), np.uint8)
    PAINTERS[style.variant](canvas, layout.maze.grid, style)
    _paint_markers(canvas, layout, style)
    if style.noise:
        banks = np.random.default_rng(style.texture_seed).integers(
            0, len(palette.GRAIN), canvas.shape, np.uint8
        )
        canvas += banks * palette.BANK_SIZE
    image = Image.fromarray(canvas)
    image.putpalette(palette.palette(style.theme, style.variant, style.noise))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=_COMPRESSION)
    return buffer.getvalue()


def _paint_markers(canvas: Canvas, layout: Layout, style: Style) -> None:
    geometry, wall = style.geometry, style.wall_width
    for each in layout.exits:
        x, y, _, _ = geometry.marker_box(each.gate, each.side, wall)
        _paste(
            canvas,
            exit_marker(each.label, each.side, style.marker_shape, geometry.marker_size, style.font),
            x,
            y,
        )
    room_width, room_height = geometry.pitch_x - wall, geometry.pitch_y - wall
    badge = start_badge(room_width, room_height, style.font)
    x, y = geometry.centre(layout.start - layout.maze.width - 1)
    x += (wall + 1) // 2 + (room_width - badge.shape[1]) // 2
    y += (wall + 1) // 2 + (room_height - badge.shape[0]) // 2
    _paste(canvas, badge, x, y)


def _paste(canvas: Canvas, patch: Patch, x: int, y: int) -> None:
    np.copyto(canvas[y : y + patch.shape[0], x : x + patch.shape[1]], patch, where=patch > 0)
