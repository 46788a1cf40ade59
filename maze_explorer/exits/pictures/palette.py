"""Themes, and the palette that pictures are drawn in.

A picture is an array of palette indices from the start, since that encodes several times quicker than RGB.
Smooth edges come from ramps: runs of LEVELS indices that blend one colour into another.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from PIL.ImageColor import getrgb

Colour = tuple[int, ...]

LEVELS = 10
FLOOR, PAGE, TEXTURE, SHADOW, DESK, DESK_SHADOW, LIT, SHADED = range(8)
WALL_RAMP, MARKER_RAMP, LABEL_RAMP, START_RAMP, START_TEXT_RAMP = range(8, 8 + 5 * LEVELS, LEVELS)
WALL = WALL_RAMP + LEVELS - 1

BANK_SIZE = 64
GRAIN = (0, -7, 7, -3)
"""The palette is repeated in four banks, each this much brighter. Noise picks a bank for each pixel."""


@dataclass(frozen=True)
class Theme:
    """`text` is written on both `marker` and `start`."""

    page: str
    floor: str
    wall: str
    paper: str
    ink: str
    desk: str
    block: str
    marker: str
    start: str
    text: str


_THEMES = {
    #         page    floor   wall    paper   ink     desk    block   marker  start   text
    "light": "#eef1f6 #ffffff #1e2838 #fbf8ef #1d3578 #aeb7c6 #4a5a75 #1559c0 #b93c0b #ffffff",
    "sand":  "#f3e9d8 #fffcf5 #3d2c1e #f7ecd2 #43291a #b08e66 #a04f30 #0f6470 #8a2a6b #ffffff",
    "mint":  "#e1f0e8 #fbfffc #15392f #f7f7e8 #1b332e #7fa594 #36705a #5b3fb5 #b3381f #ffffff",
    "dark":  "#101318 #1c212a #e4e9f1 #2b2d31 #f1ede2 #08090b #98a3b6 #7cc0ff #ffb454 #10131a",
    "ocean": "#071a2b #0d2a44 #c6ecff #17457a #f2f8ff #0a1422 #5fb0cc #ffd666 #ff9f8e #0a1a2a",
    "plum":  "#1a1124 #291c39 #eedfff #3d2843 #fdeadf #110a16 #b192d6 #7fe3c8 #ffc46b #1a1124",
}  # fmt: skip


@cache
def palette(theme_name: str, variant: str, noise: bool) -> bytes:
    colours = np.zeros((BANK_SIZE, 3), np.int16)
    bank = _bank(Theme(*_THEMES[theme_name].split()), variant)
    colours[: len(bank)] = bank
    banks = [colours + shift for shift in (GRAIN if noise else GRAIN[:1])]
    return np.concatenate(banks).clip(0, 255).astype(np.uint8).tobytes()


def _bank(theme: Theme, variant: str) -> list[Colour]:
    surfaces: list[Colour] = [getrgb(name) for name in _surfaces(theme, variant)]
    page, floor, wall = surfaces
    desk, marker, start, text = map(getrgb, (theme.desk, theme.marker, theme.start, theme.text))
    black, white = (0, 0, 0), (255, 255, 255)
    if variant == "block_wall_maze":
        page, floor = _mix(page, wall, 0.2), _mix(floor, wall, 0.04)
    is_dark = sum(floor) < sum(wall)
    flat = [
        floor,
        page,
        _mix(floor, wall, 0.2),
        _mix(floor, black, 0.4) if is_dark else _mix(floor, wall, 0.2),
        desk,
        _mix(desk, black, 0.25),
        _mix(wall, white, 0.3 if is_dark else 0.2),
        _mix(wall, black, 0.24),
    ]
    ramps = [(floor, wall), (page, marker), (marker, text), (floor, start), (start, text)]
    return flat + [_mix(*ramp, level / (LEVELS - 1)) for ramp in ramps for level in range(LEVELS)]


def _surfaces(theme: Theme, variant: str) -> tuple[str, str, str]:
    """What lies around the maze, its floor and its walls."""
    if variant == "paper_labyrinth_maze":
        return theme.paper, theme.paper, theme.ink
    return theme.page, theme.floor, theme.block if variant == "block_wall_maze" else theme.wall


def _mix(a: Colour, b: Colour, share: float) -> Colour:
    return tuple(round(x + share * (y - x)) for x, y in zip(a, b, strict=True))
