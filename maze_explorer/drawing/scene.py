"""What the canvas shows, as plain shapes. Cell (r, c) is centred on x = c, y = r, and sizes are in cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from maze_explorer.drawing.palette import Palette
from maze_explorer.maze.grid import Maze

ALWAYS = -1
"""The `step` of a shape that shows wherever the step slider stands."""
FOREVER = 2**24
"""The `until` of a shape that stays. The whole scene is the one at this step."""
AHEAD = 0.25
"""The opacity of the walk beyond the slider's step."""
FONT = "Roboto, Helvetica, Arial, sans-serif"
LABEL_SIZE = 0.72
CLEAR, BLACK, WHITE = "#00000000", "#000000", "#ffffff"


class Line(NamedTuple):
    layer: str
    xs: Sequence[float]
    ys: Sequence[float]
    colour: str
    width: float
    dash: str = "solid"
    step: int = ALWAYS
    until: int = FOREVER


class Stroke(NamedTuple):
    """One move of the walk. Strokes are drawn only while the slider shows a part of it."""

    x0: float
    y0: float
    x1: float
    y1: float
    colour: str
    width: float
    step: int


class Mark(NamedTuple):
    """`shape` is circle, square, diamond or triangle. A triangle points up, turned left by `angle`."""

    layer: str
    x: float
    y: float
    shape: str
    size: float
    fill: str
    outline: str = CLEAR
    text: str = ""
    text_colour: str = WHITE
    """Black or white."""
    angle: float = 0.0
    step: int = ALWAYS
    outline_width: float = 1.5
    """In pixels on the screen."""
    until: int = FOREVER
    """A shape shows from its `step` to this one."""


class Stop(NamedTuple):
    """Where the walk is at one step."""

    cell: int
    x: float
    y: float
    step: int


@dataclass
class Scene:
    """Drawn from the back: cell colours, lines, strokes, marks. `margin` cells of room surround the maze."""

    maze: Maze
    palette: Palette
    margin: int = 0
    lines: list[Line] = field(default_factory=list)
    strokes: list[Stroke] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    stops: list[Stop] = field(default_factory=list)
    values: NDArray[np.float32] | None = None
    """A number per cell for the hover box, NaN where there is none."""
    tooltips: dict[str, str] = field(default_factory=dict)
    """What hovering shows, by title: place, room, steps, value, idWIDTH, or a number to add to the cell."""

    def __post_init__(self) -> None:
        shades = np.array([rgb(self.palette.floor), rgb(self.palette.wall)], np.uint8)
        self.colours: NDArray[np.uint8] = shades[self.maze.grid.ravel()]

    def centre(self, cell: int) -> tuple[int, int]:
        row, column = self.maze.position(cell)
        return column, row

    def stretches(self) -> dict[str, list[tuple[float, float, int]]]:
        """By colour, the top left corner and the length of each run of cells in a row."""
        found: dict[str, list[tuple[float, float, int]]] = {}
        for row, colours in enumerate(self.colours.reshape(*self.maze.grid.shape, 3).tolist()):
            column = 0
            for colour, run in groupby(colours):
                length = len(list(run))
                found.setdefault(f"#{bytes(colour).hex()}", []).append((column - 0.5, row - 0.5, length))
                column += length
        return found

    def tint(self, cells: Iterable[int], colour: str) -> None:
        self.colours[list(cells)] = rgb(colour)

    def shade(self, shares: NDArray[np.floating], colours: Sequence[str]) -> None:
        """Colour each cell by its share from 0 to 1. NaN leaves a cell as it is."""
        ramp = np.array([rgb(colour) for colour in colours])
        known = ~np.isnan(shares)
        for channel in range(3):
            self.colours[known, channel] = np.interp(
                shares[known], np.linspace(0, 1, len(ramp)), ramp[:, channel]
            )

    def trace(
        self, layer: str, cells: Sequence[int], colour: str, width: float, dash: str = "solid", **steps: int
    ) -> None:
        if len(cells) > 1:
            xs, ys = zip(*map(self.centre, cells), strict=True)
            self.lines.append(Line(layer, xs, ys, colour, width, dash, **steps))

    def badge(
        self,
        layer: str,
        at: tuple[float, float],
        text: str,
        fill: str,
        shape: str = "circle",
        size: float = 1.25,
        until: int = FOREVER,
    ) -> None:
        """A labelled marker, with black or white text, whichever stands out."""
        self.marks.append(
            Mark(layer, *at, shape, size, fill, self.palette.floor, text, text_on(fill), until=until)
        )


def rgb(colour: str) -> tuple[int, ...]:
    return ImageColor.getrgb(colour)[:3]


def blend(colour: str, onto: str, share: float) -> str:
    mixed = (round(share * a + (1 - share) * b) for a, b in zip(rgb(colour), rgb(onto), strict=True))
    return "#" + bytes(mixed).hex()


def text_on(fill: str) -> str:
    red, green, blue = ((channel / 255) ** 2.2 for channel in rgb(fill))
    return BLACK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179 else WHITE
