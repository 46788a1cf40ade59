"""The picture that a model gets."""

import io

import numpy as np
from PIL import Image

from maze_explorer.exits import palette
from maze_explorer.exits.layout import Layout
from maze_explorer.exits.look import Look
from maze_explorer.exits.markers import Patch, exit_marker, start_badge
from maze_explorer.exits.walls import PAINTERS, Canvas

_COMPRESSION = 2


def render_png(layout: Layout, look: Look) -> bytes:
    canvas = np.empty((look.height, look.width), np.uint8)
    PAINTERS[look.variant](canvas, layout.maze.grid, look)
    _paint_markers(canvas, layout, look)
    if look.noise:
        banks = np.random.default_rng(look.texture_seed).integers(
            0, len(palette.GRAIN), canvas.shape, np.uint8
        )
        canvas += banks * palette.BANK_SIZE
    image = Image.fromarray(canvas)
    image.putpalette(palette.palette(look.theme, look.variant, look.noise))
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=_COMPRESSION)
    return buffer.getvalue()


def _paint_markers(canvas: Canvas, layout: Layout, look: Look) -> None:
    geometry, wall = look.geometry, look.wall_width
    for each in layout.exits:
        x, y, _, _ = geometry.marker_box(each.gate, each.side, wall)
        _paste(
            canvas,
            exit_marker(each.label, each.side, look.marker_shape, geometry.marker_size, look.font),
            x,
            y,
        )
    room_width, room_height = geometry.pitch_x - wall, geometry.pitch_y - wall
    badge = start_badge(room_width, room_height, look.font)
    x, y = geometry.centre(layout.start - layout.maze.width - 1)
    x += (wall + 1) // 2 + (room_width - badge.shape[1]) // 2
    y += (wall + 1) // 2 + (room_height - badge.shape[0]) // 2
    _paste(canvas, badge, x, y)


def _paste(canvas: Canvas, patch: Patch, x: int, y: int) -> None:
    np.copyto(canvas[y : y + patch.shape[0], x : x + patch.shape[1]], patch, where=patch > 0)
