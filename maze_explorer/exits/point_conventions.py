"""The units and the order of axes that a model writes its points in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.exits.geometry import Point
from maze_explorer.outputs.reading import POINT_ORDERS, Reading

PIXELS = "pixels"
_FULL_SCALES = {"0-1": 1, "0-100": 100, "0-1000": 1000}
POINT_SCALES = (PIXELS, *_FULL_SCALES)
_SIZE = re.compile(r"(\d+) ?[xX×] ?(\d+)")


@dataclass(frozen=True)
class Convention:
    """`scale` is one of POINT_SCALES, or the size of the picture that the model saw, such as 1148x840."""

    scale: str = PIXELS
    order: str = "xy"

    @property
    def title(self) -> str:
        unit = f"{self.scale} coordinates" if self.is_relative else f"pixels of a {self.scale} picture"
        return (PIXELS if self.scale == PIXELS else unit) + (", with y first" if self.order == "yx" else "")

    def in_pixels(self, point: Point, size: tuple[int, int] | None) -> Point:
        x, y = point if self.order == "xy" else point[::-1]
        if self.scale == PIXELS or size is None:
            return x, y
        width, height = self.extent(size)
        return x * size[0] / width, y * size[1] / height

    def written(self, point: Point, size: tuple[int, int] | None) -> Point:
        """The inverse of `in_pixels`."""
        x, y = point
        if self.scale != PIXELS and size:
            width, height = self.extent(size)
            x, y = round(x * width / size[0], 5), round(y * height / size[1], 5)
        return (x, y) if self.order == "xy" else (y, x)

    def extent(self, size: tuple[int, int]) -> tuple[int, int]:
        """The x and y of the picture's bottom right corner."""
        if given := _SIZE.fullmatch(self.scale):
            return int(given[1]), int(given[2])
        return size if self.scale == PIXELS else (_FULL_SCALES[self.scale],) * 2

    def require_size(self, size: tuple[int, int] | None) -> None:
        if self.scale != PIXELS and size is None:
            raise SettingsError("point_scale", "this dataset does not give its pictures' sizes; use pixels")

    @property
    def is_relative(self) -> bool:
        return self.scale in _FULL_SCALES

    @property
    def options(self) -> dict[str, str]:
        """Those that differ from the default, by the names that `score` and `of` take."""
        named = {"point_scale": self.scale, "point_order": self.order}
        return {name: value for name, value in named.items() if value not in (PIXELS, "xy")}

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Convention":
        given = Reading(point_scale=options.get("point_scale"), point_order=options.get("point_order"))
        return cls(given.point_scale or PIXELS, given.point_order or "xy")


USUAL_CONVENTIONS = tuple(Convention(scale, order) for order in POINT_ORDERS for scale in POINT_SCALES)
