"""Where a maze and its markers lie on the canvas. Plain arithmetic, so a record needs no drawing."""

from dataclasses import dataclass

Point = tuple[float, float]
Box = tuple[float, float, float, float]

MIN_PITCH = 30
"""Pixels from wall to wall below which START can no longer be read."""
MAX_WALL_SHARE = 0.4
_MAX_STRETCH = 1.25


@dataclass(frozen=True)
class Geometry:
    """Wall line i runs down x = left + i * pitch_x, and likewise across. Pixel n spans n to n + 1."""

    rows: int
    columns: int
    left: int
    top: int
    pitch_x: int
    pitch_y: int
    marker_size: int

    @property
    def pitch(self) -> int:
        return min(self.pitch_x, self.pitch_y)

    def centre(self, cell: int) -> tuple[int, int]:
        """The middle of a cell of the (2R+1) x (2C+1) grid."""
        row, column = divmod(cell, 2 * self.columns + 1)
        return self.left + column * self.pitch_x // 2, self.top + row * self.pitch_y // 2

    def marker_box(self, gate: int, side: str, wall_width: int) -> tuple[int, int, int, int]:
        x, y = self.centre(gate)
        half = self.marker_size // 2
        reach = wall_width // 2 + _marker_gap(self.marker_size) + half
        x += reach * ((side == "right") - (side == "left"))
        y += reach * ((side == "bottom") - (side == "top"))
        return x - half, y - half, x + half, y + half

    def wall_box(self, wall_width: int) -> tuple[int, int, int, int]:
        """The outer edge of the outer wall."""
        x, y = self.left - wall_width // 2, self.top - wall_width // 2
        return x, y, x + self.columns * self.pitch_x + wall_width, y + self.rows * self.pitch_y + wall_width


def fit(rows: int, columns: int, width: int, height: int, scale: float) -> Geometry:
    """Centre the maze with a lane for markers around it. Rooms stretch a little to fill the canvas."""
    short_side = min(width, height)
    rough_pitch = min(width / (columns + 2), height / (rows + 2))
    marker = min(max(0.62 * rough_pitch, 0.042 * short_side), 0.07 * short_side, 1.2 * scale * rough_pitch)
    marker_size = max(26, int(marker) // 2 * 2)
    margin = marker_size + _marker_gap(marker_size) + 2 * page_margin(width, height)
    across = scale * (width - 2 * margin) / (columns + MAX_WALL_SHARE)
    down = scale * (height - 2 * margin) / (rows + MAX_WALL_SHARE)
    pitch_x, pitch_y = int(min(across, _MAX_STRETCH * down)), int(min(down, _MAX_STRETCH * across))
    left, top = (width - columns * pitch_x) // 2, (height - rows * pitch_y) // 2
    return Geometry(rows, columns, left, top, pitch_x, pitch_y, marker_size)


def page_margin(width: int, height: int) -> int:
    return min(width, height) // 70


def _marker_gap(marker_size: int) -> int:
    return marker_size // 8
