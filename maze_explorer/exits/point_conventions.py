"""The units and the order of axes that a model writes its points in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.exits.geometry import Point
from maze_explorer.validation import one_of

PIXELS = "pixels"
_FULL_SCALES = {"0-1": 1, "0-100": 100, "0-1000": 1000}
POINT_SCALES = (PIXELS, *_FULL_SCALES)
POINT_ORDERS = ("xy", "yx")
_SIZE = re.compile(r"([1-9][0-9]{0,4}) ?[xX×] ?([1-9][0-9]{0,4})")


@dataclass(frozen=True)
class Convention:
    """`scale` is one of POINT_SCALES, or the size of the picture that the model saw, such as 1148x840."""

    scale: str = PIXELS
    order: str = "xy"

    def __post_init__(self) -> None:
        if not isinstance(self.scale, str) or not (self.scale in POINT_SCALES or _SIZE.fullmatch(self.scale)):
            problem = f"use one of {', '.join(POINT_SCALES)}, or a size such as 1148x840, not {self.scale!r}"
            raise SettingsError("point_scale", problem)
        one_of("point_order", self.order, POINT_ORDERS)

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
        return cls(options.get("point_scale", PIXELS), options.get("point_order", "xy"))


USUAL_CONVENTIONS = tuple(Convention(scale, order) for order in POINT_ORDERS for scale in POINT_SCALES)
