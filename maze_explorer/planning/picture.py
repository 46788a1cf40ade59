"""The picture that a model gets: the grid with numbered rows, columns and subgoals."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze

MAX_SIDE = 160
_WIDTH, _SMALLEST_CELL, _LARGEST_CELL = 960, 24, 48
_PAPER, _INK = "#ffffff", "#1c2330"
_DISC, _RIM = "#ffd84d", "#c77700"
"""Light, since a dark disc in a doorway looks like a piece of the wall."""
_CELLS = np.array([[(255, 255, 255), (200, 205, 213)], [(38, 45, 58), (84, 93, 108)]], np.uint8)
"""A free cell and a wall, each with the colour of its edge, by which cells can be counted."""
_MARGIN, _PAD = 60, 16
_OVERSAMPLING = 4


def require_size(maze: Maze) -> None:
    if max(maze.height, maze.width) > MAX_SIDE:
        raise SettingsError("show", f"a picture is legible up to {MAX_SIDE} cells a side; use grid")


def model_picture(maze: Maze, subgoals: Sequence[int]) -> Image.Image:
    image, unit = _board(maze).copy(), _unit(maze)
    for cell in set(subgoals):
        label = ",".join(str(number) for number, each in enumerate(subgoals, 1) if each == cell)
        (row, column), disc = maze.position(cell), _disc(label, unit - 1)
        image.paste(disc, (_MARGIN + column * unit + 1, _MARGIN + row * unit + 1))
    return image


def _unit(maze: Maze) -> int:
    return max(_SMALLEST_CELL, min(_LARGEST_CELL, _WIDTH // max(maze.height, maze.width)))


@lru_cache(maxsize=2)
def _board(maze: Maze) -> Image.Image:
    unit = _unit(maze)
    walls = np.pad(maze.grid.repeat(unit, 0).repeat(unit, 1), (0, 1), "edge")
    edges = np.zeros_like(walls)
    edges[::unit] = edges[:, ::unit] = 1
    cells = Image.fromarray(2 * walls + edges)
    cells.putpalette(_CELLS.tobytes())
    image = Image.new("RGB", (_MARGIN + cells.width + _PAD, _MARGIN + cells.height + _PAD), _PAPER)
    image.paste(cells, (_MARGIN, _MARGIN))
    pen, digits = ImageDraw.Draw(image), len(str(max(maze.height, maze.width) - 1))
    font, title = ImageFont.load_default(min(18, 1.2 * unit / max(2, digits))), ImageFont.load_default(18)
    for column in range(maze.width):
        pen.text((_MARGIN + (column + 0.5) * unit, _MARGIN - 7), str(column), _INK, font, "ms")
    for row in range(maze.height):
        pen.text((_MARGIN - 7, _MARGIN + (row + 0.5) * unit), str(row), _INK, font, "rm")
    pen.text((_MARGIN + cells.width / 2, _PAD), "column", _INK, title, "mm")
    upright = Image.new("RGB", (_MARGIN, 20), _PAPER)
    ImageDraw.Draw(upright).text((_MARGIN / 2, 8), "row", _INK, title, "mm")
    image.paste(upright.rotate(90, expand=True), (6, (_MARGIN + cells.height) // 2))
    return image


@lru_cache(maxsize=256)
def _disc(label: str, size: int) -> Image.Image:
    """It stays within its cell, so that it hides no wall."""
    side = size * _OVERSAMPLING
    image = Image.new("RGB", (side, side), _PAPER)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(side * min(0.68, 1.1 / len(label)))
    pen.ellipse((0, 0, side - 1, side - 1), _DISC, _RIM, side // 20)
    pen.text((side / 2, side / 2), label, _INK, font, "mm", stroke_width=side // 60)
    return image.reduce(_OVERSAMPLING)
