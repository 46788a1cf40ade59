"""How an instance looks, drawn from a random stream that the topology never sees."""

from dataclasses import dataclass
from random import Random

from maze_explorer.exits.geometry import Geometry, fit
from maze_explorer.exits.settings import FONTS, MARKER_SHAPES, THEMES, VARIANTS, ExitSettings
from maze_explorer.randomness import derive_seed

_WALL_SHARES = {
    "classic_wall_maze": (0.06, 0.1),
    "paper_labyrinth_maze": (0.08, 0.115),
    "block_wall_maze": (0.29, 0.35),
}
"""A wall's width as a share of the distance between walls."""
_THINNEST_WALL = 3
_ROOM_FOR_START = 40
"""Blocks shrink, down to a quarter of the pitch, to leave rooms this many pixels wide."""
_SMALLEST_SCALE = 0.92
_ROOMY_PITCH = 56
"""A drawn scale never shrinks rooms below this many pixels."""


@dataclass(frozen=True)
class Style:
    width: int
    height: int
    variant: str
    theme: str
    font: str
    marker_shape: str
    wall_width: int
    scale: float
    noise: bool
    texture_seed: int
    geometry: Geometry


def draw_style(instance_seed: int, rows: int, columns: int, settings: ExitSettings) -> Style:
    rng = Random(derive_seed(instance_seed, "exits/look"))
    # Everything is drawn even if it is overridden, so that fixing one choice leaves the others alone.
    variant, theme, font, shape = (rng.choice(each) for each in (VARIANTS, THEMES, FONTS, MARKER_SHAPES))
    shrinkage, heaviness = rng.random(), rng.random()
    variant = settings.variant or variant

    full_pitch = fit(rows, columns, settings.width, settings.height, 1.0).pitch
    roomy = max(_ROOMY_PITCH, 3 * (settings.wall_width or 0))
    smallest = min(1.0, max(_SMALLEST_SCALE, roomy / full_pitch))
    scale = settings.scale or round(1 - shrinkage * (1 - smallest), 3)
    geometry = fit(rows, columns, settings.width, settings.height, scale)
    low, high = _WALL_SHARES[variant]
    wall_width = max(_THINNEST_WALL, round(geometry.pitch * (low + heaviness * (high - low))))
    if variant == "block_wall_maze":
        wall_width = min(wall_width, max(geometry.pitch // 4, geometry.pitch_x - _ROOM_FOR_START))
    return Style(
        width=settings.width,
        height=settings.height,
        variant=variant,
        theme=settings.theme or theme,
        font=settings.font or font,
        marker_shape=settings.marker_shape or shape,
        wall_width=settings.wall_width or wall_width,
        scale=scale,
        noise=settings.noise,
        texture_seed=rng.getrandbits(32),
        geometry=geometry,
    )
