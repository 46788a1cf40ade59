"""Dividing a frame's rooms into one corridor system for START and one for each exit.

1. Each exit grows a winding stem that is longer than the door depth.
2. A corridor of START's system is led to each stem's end, so that every exit can have a deep door.
3. All systems grow side by side, depth first, until no room is left.

Every corridor is a random depth-first walk, so the whole has the grain of one backtracker maze.
Rooms are grid cells, and the wall between rooms a and b is the grid cell (a + b) // 2.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from random import Random

from maze_explorer.exits.frame import Frame

START_REGION = -1
"""An exit's region is its index among the exits."""

_LONGEST_STEM = 0.45
"""As a share of the rooms per exit. Longer stems hem each other in."""

Adjacency = Mapping[int, tuple[int, ...]]


@dataclass
class Regions:
    """A maze under construction. `owner` maps each carved room to its region, and no passage joins two."""

    around: Adjacency
    owner: dict[int, int]
    passages: set[int] = field(default_factory=set)

    def joined(self, room: int) -> list[int]:
        return [other for other in self.around[room] if (room + other) // 2 in self.passages]

    def steps_from(self, source: int, limit: int) -> dict[int, int]:
        """The rooms that are at most `limit` steps from `source`, with their steps."""
        steps = {source: 0}
        queue = [source]
        for room in queue:
            if steps[room] == limit:
                break
            for other in self.joined(room):
                if other not in steps:
                    steps[other] = steps[room] + 1
                    queue.append(other)
        return steps


def decoy_regions(frame: Frame, door_depth: int, rng: Random) -> Regions | None:
    """Each exit's region touches START's at `door_depth` steps or more. None if they blocked each other."""
    regions = _seeded(frame)
    stems = [[opening.cell] for opening in frame.openings]
    longest = max(door_depth, int(_LONGEST_STEM * frame.rows * frame.columns / len(stems)))
    # The labels' order must not decide who gets the first pick of the rooms.
    order = rng.sample(range(len(stems)), len(stems))
    lengths = [rng.randint(door_depth, longest) + 1 for _ in stems]
    for region in order:
        if not _grow_stem(regions, stems[region], lengths[region], rng):
            return None
    trunk = [frame.start]
    for region in order:
        if not _meet_trunk(regions, stems[region], trunk, door_depth, rng):
            return None
    for stem in stems:
        regions.passages.update((a + b) // 2 for a, b in pairwise(stem))
    _fill(regions, [*(stems[region] for region in order), trunk], rng)
    return regions


def sealed_regions(frame: Frame, rng: Random) -> Regions:
    """Each exit's region is its own room, and START's is all the rest."""
    regions = _seeded(frame)
    _fill(regions, [[frame.start]], rng)
    return regions


def _seeded(frame: Frame) -> Regions:
    owner = {opening.cell: region for region, opening in enumerate(frame.openings)}
    return Regions(_adjacency(frame.rows, frame.columns), owner | {frame.start: START_REGION})


def _grow_stem(regions: Regions, stem: list[int], length: int, rng: Random) -> bool:
    return _wander(regions, stem, lambda: len(stem) >= length, rng)


def _meet_trunk(regions: Regions, stem: list[int], trunk: list[int], door_depth: int, rng: Random) -> bool:
    """Walk on from the stem until START's region is next door, and hand the added rooms to that region."""
    owner, length = regions.owner, len(stem)

    def trunk_rooms_beside_tip() -> list[int]:
        return [room for room in regions.around[stem[-1]] if owner.get(room) == START_REGION]

    if not _wander(regions, stem, lambda: len(stem) > door_depth and bool(trunk_rooms_beside_tip()), rng):
        return False
    branch = [rng.choice(trunk_rooms_beside_tip()), *reversed(stem[length:])]
    del stem[length:]
    regions.passages.update((a + b) // 2 for a, b in pairwise(branch))
    owner.update(dict.fromkeys(branch, START_REGION))
    trunk += branch[1:]
    return True


def _wander(regions: Regions, path: list[int], arrived: Callable[[], bool], rng: Random) -> bool:
    """Extend `path` through free rooms until `arrived()`, backing out of dead ends. Its first room stays."""
    around, owner = regions.around, regions.owner
    given_up = set()
    while not arrived():
        free = [room for room in around[path[-1]] if room not in owner and room not in given_up]
        if free:
            path.append(rng.choice(free))
            owner[path[-1]] = owner[path[0]]
        elif len(path) == 1:
            return False
        else:
            given_up.add(path[-1])
            del owner[path.pop()]
    return True


def _fill(regions: Regions, stacks: list[list[int]], rng: Random) -> None:
    """Let each region in turn carve one more room, backtracking through its stack."""
    around, owner = regions.around, regions.owner
    while stacks := [stack for stack in stacks if stack]:
        for stack in stacks:
            while stack:
                room = stack[-1]
                if free := [other for other in around[room] if other not in owner]:
                    chosen = rng.choice(free)
                    owner[chosen] = owner[room]
                    regions.passages.add((room + chosen) // 2)
                    stack.append(chosen)
                    break
                stack.pop()


@lru_cache(maxsize=64)
def _adjacency(rows: int, columns: int) -> Adjacency:
    width = 2 * columns + 1
    rooms = dict.fromkeys(row * width + col for row in range(1, 2 * rows, 2) for col in range(1, width, 2))
    # The width is odd, so a step off either side lands on a cell that is no room.
    steps = (-2 * width, 2 * width, -2, 2)
    return {room: tuple(room + step for step in steps if room + step in rooms) for room in rooms}
