"""Still pictures of a grid, for previews, thumbnails and notebooks."""

import io
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

WALL, FLOOR, WALK, BAD = "#2b3445", "#fbfaf7", "#0072b2", "#d55e00"
_OVERSAMPLING = 2


def draw_maze(
    grid: NDArray[np.uint8],
    walk: Sequence[int] = (),
    subgoals: Sequence[int] = (),
    *,
    dots: Sequence[int] = (),
    subgoal_colours: Sequence[str] = (),
    bad_cell: int | None = None,
    pixels: int = 480,
    wall: str = WALL,
    floor: str = FLOOR,
) -> Image.Image:
    """The grid, about `pixels` wide, with a walk and numbered subgoals. Jumps are dotted."""
    height, width = grid.shape
    unit = max(2, round(pixels / max(height, width))) * _OVERSAMPLING
    image = Image.new("RGB", (width * unit, height * unit), floor)
    image.paste(wall, mask=Image.fromarray(grid * np.uint8(255)).resize(image.size, Image.Resampling.NEAREST))
    pen = ImageDraw.Draw(image)

    def centre(cell: int) -> tuple[float, float]:
        return (cell % width + 0.5) * unit, (cell // width + 0.5) * unit

    for (x0, y0), (x1, y1) in pairwise(centre(cell) for cell in walk if 0 <= cell < grid.size):
        span = abs(x1 - x0) + abs(y1 - y0)
        if span <= unit:
            pen.line((x0, y0, x1, y1), WALK, max(2, unit * 2 // 5))
            pen.circle((x1, y1), unit / 5 - 0.5, WALK)
        else:
            for share in np.linspace(0, 1, int(2 * span / unit)):
                pen.circle((x0 + share * (x1 - x0), y0 + share * (y1 - y0)), unit / 6, BAD)
    for cell in set(dots) - set(walk):
        pen.circle(centre(cell), unit / 4, BAD if walk or grid.flat[cell] else WALK)
    radius = max(0.62 * unit, 7 * _OVERSAMPLING)
    font = ImageFont.load_default(radius * 1.3)
    for index, cell in enumerate(subgoals):
        pen.circle(centre(cell), radius, subgoal_colours[index] if subgoal_colours else WALK, "white", 2)
        pen.text(centre(cell), str(index + 1), "white", font, anchor="mm")
    if bad_cell is not None:
        pen.circle(centre(bad_cell), radius * 1.35, outline=BAD, width=max(3, unit // 5))
    return image.reduce(_OVERSAMPLING)


def png_bytes(image: Image.Image, compress_level: int = 6) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG", compress_level=compress_level)
    return buffer.getvalue()
