"""The exits' markers and the START badge, as small patches of palette indices."""

import io
from functools import cache, lru_cache
from importlib import resources

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from maze_explorer.exits.pictures import palette

Patch = NDArray[np.uint8]

_FONT_FILES = {"sans": "Inter-Bold.otf", "slab": "RobotoSlab-Bold.otf", "rounded": "Quicksand-Bold.ttf"}
_MASTER_SIZE = 160
_TURNS = {"top": 0, "left": 1, "bottom": 2, "right": 3}


@lru_cache(maxsize=1024)
def exit_marker(label: str, side: str, shape: str, size: int, font: str) -> Patch:
    """Index 0 is see-through. A tab is round on the side that faces away from the maze."""
    outer, inner = {"circle": (0.5, 0.5), "square": (0.14, 0.14), "tab": (0.5, 0.06)}[shape]
    patch = np.rot90(_rounded_box(size, size, outer * size, inner * size), _TURNS[side])
    patch = _ramped(patch, palette.MARKER_RAMP)
    master = _lettering(label, font)
    shrink = min(0.48 * size / _lettering("E", font).height, 0.64 * size / master.width)
    _write(patch, master, master.width * shrink, master.height * shrink, palette.LABEL_RAMP)
    return patch


@lru_cache(maxsize=256)
def start_badge(room_width: int, room_height: int, font: str) -> Patch:
    """It stays clear of the room's walls. In a small room its letters narrow, and keep their height."""
    gap = max(1, (room_width - 24) // 14)
    width = room_width - 2 * gap
    height = min(room_height - 2 * gap, max(26, round(0.5 * width)))
    corner = 0.2 * height
    patch = _ramped(_rounded_box(width, height, corner, corner), palette.START_RAMP)
    master = _lettering("START", font)
    text_width = width - 2 * max(1, (width - 14) // 9)
    text_height = max(text_width * master.height / master.width, min(11, 0.6 * height))
    _write(patch, master, text_width, text_height, palette.START_TEXT_RAMP)
    return patch


def _rounded_box(width: int, height: int, top_radius: float, bottom_radius: float) -> NDArray[np.floating]:
    """How much of each pixel the shape covers."""
    x = np.arange(width) + (1 - width) / 2
    y = (np.arange(height) + (1 - height) / 2)[:, None]
    radius = np.where(y < 0, top_radius, bottom_radius)
    dx, dy = (abs(x) - width / 2 + radius).clip(0), (abs(y) - height / 2 + radius).clip(0)
    return (radius + 0.5 - np.hypot(dx, dy)).clip(0, 1)


def _ramped(cover: NDArray[np.floating], ramp: int) -> Patch:
    levels = np.rint(cover * (palette.LEVELS - 1)).astype(np.uint8)
    return (levels + ramp) * (levels > 0)


def _write(patch: Patch, master: Image.Image, width: float, height: float, ramp: int) -> None:
    # Even margins put the text exactly in the middle.
    left, top = round((patch.shape[1] - width) / 2), round((patch.shape[0] - height) / 2)
    under = patch[top : patch.shape[0] - top, left : patch.shape[1] - left]
    cover = np.asarray(master.resize((under.shape[1], under.shape[0]), Image.Resampling.LANCZOS)) / 255
    # The boost brings thin strokes up to the full text colour, and so to its contrast.
    np.maximum(under, _ramped((1.25 * cover).clip(0, 1), ramp), out=under)


@cache
def _lettering(text: str, font: str) -> Image.Image:
    """The text drawn once, large, and cropped to its ink."""
    file = resources.files(__package__) / "fonts" / _FONT_FILES[font]
    face = ImageFont.truetype(
        io.BytesIO(file.read_bytes()), _MASTER_SIZE, layout_engine=ImageFont.Layout.BASIC
    )
    image = Image.new("L", ((len(text) + 1) * _MASTER_SIZE, 2 * _MASTER_SIZE))
    ImageDraw.Draw(image).text((_MASTER_SIZE // 4, _MASTER_SIZE // 4), text, 255, face)
    return image.crop(image.getbbox())
