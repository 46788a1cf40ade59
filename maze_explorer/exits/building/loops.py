"""Where a family may add loops: inside each region, as long as its door stays deep enough.

Every door still counts as a wall here. Braiding with the doors open would leave tell-tale dead ends
at just those that are closed later.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from maze_explorer.exits.floor_plan.regions import Regions


@dataclass(frozen=True)
class RegionRooms:
    """The regions as `maze.loops.Rooms`."""

    regions: Regions
    keeps_depth: Callable[[int], bool]
    """Whether a region's door is still deep enough."""

    def __iter__(self) -> Iterator[int]:
        return iter(self.regions.around)

    def is_dead_end(self, room: int) -> bool:
        return len(self.regions.joined(room)) == 1

    def walled_off(self, room: int) -> list[int]:
        regions = self.regions
        return [
            other
            for other in regions.around[room]
            if regions.owner[other] == regions.owner[room] and (room + other) // 2 not in regions.passages
        ]

    def try_opening(self, room: int, other: int) -> bool:
        self.regions.passages.add((room + other) // 2)
        if self.keeps_depth(self.regions.owner[room]):
            return True
        self.regions.passages.remove((room + other) // 2)
        return False
