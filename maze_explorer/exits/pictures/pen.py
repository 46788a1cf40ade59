"""Lines that drift and swell a little, as a hand would draw them.

Drift and swell depend only on the place on the sheet, so two strokes meet without a knob or a gap.
"""

import numpy as np
from numpy.typing import NDArray

from maze_explorer.exits.pictures import palette


class Pen:
    def __init__(self, width: int, pitch: int, seed: int) -> None:
        self._width = width
        self._sway = min(0.022 * pitch, 0.3 * width)
        self._wavenumber = 2.2 / max(pitch, 70)
        self._phases: list[float] = (2 * np.pi * np.random.default_rng(seed).random(3)).tolist()

    def stroke(self, x: int, y: int, length: int, upright: bool) -> NDArray[np.uint8]:
        """A level line from (x, y) with round ends, as palette indices with an equal margin all round."""
        reach = int(0.6 * self._width + self._sway) + 1
        along = np.arange(x - reach, x + length + reach + 1, dtype=np.float32)
        first, last = (end + float(self._drift(y, end, not upright)) for end in (x, x + length))
        beyond = along - along.clip(first, last)
        aside = np.arange(-reach, reach + 1, dtype=np.float32)[:, None] - self._drift(along, y, upright)
        radius = self._width * (0.5 + 0.06 * np.sin(0.6 * self._wavenumber * (along + y) + self._phases[2]))
        cover = (radius + 0.5 - np.sqrt(aside * aside + beyond * beyond)).clip(0, 1)
        levels = (cover * (palette.LEVELS - 1) + 0.5).astype(np.uint8)
        return (levels + palette.WALL_RAMP) * (levels > 0)

    def _drift(self, along: NDArray[np.float32] | int, line: int, upright: bool) -> NDArray[np.floating]:
        """How far the line at `line` has strayed sideways. Each line has a pace and a phase of its own."""
        pace = 1 + 0.35 * float(np.sin(12.9 * line))
        return self._sway * np.sin(pace * self._wavenumber * along + 7.7 * line + self._phases[upright])
