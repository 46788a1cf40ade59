"""Loops inside each region, for the imperfect and braided families.

Every door still counts as a wall here. Braiding with the doors open would leave tell-tale dead ends
at just those that are closed later.
"""

from collections.abc import Callable
from random import Random

from maze_explorer.exits.building.regions import Regions

KeepsDepth = Callable[[int], bool]
"""Whether a region's door is still deep enough."""


def open_walls(regions: Regions, fraction: float, keeps_depth: KeepsDepth, rng: Random) -> None:
    """Open a share of the walls that lie within a region."""
    walls = [(room, other) for room in regions.around for other in _walled_off(regions, room) if room < other]
    for room, other in rng.sample(walls, int(fraction * len(walls))):
        _try_opening(regions, room, other, keeps_depth)


def braid(regions: Regions, fraction: float, keeps_depth: KeepsDepth, rng: Random) -> None:
    """Give a share of the dead ends a second way out, where their region has one to offer."""
    dead_ends = [room for room in regions.around if len(regions.joined(room)) == 1]
    for room in rng.sample(dead_ends, int(fraction * len(dead_ends))):
        others = _walled_off(regions, room)
        rng.shuffle(others)
        for other in others:
            if _try_opening(regions, room, other, keeps_depth):
                break


def _walled_off(regions: Regions, room: int) -> list[int]:
    return [
        other
        for other in regions.around[room]
        if regions.owner[other] == regions.owner[room] and (room + other) // 2 not in regions.passages
    ]


def _try_opening(regions: Regions, room: int, other: int, keeps_depth: KeepsDepth) -> bool:
    regions.passages.add((room + other) // 2)
    if keeps_depth(regions.owner[room]):
        return True
    regions.passages.remove((room + other) // 2)
    return False
