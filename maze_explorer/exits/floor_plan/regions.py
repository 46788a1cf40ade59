"""Dividing a frame's rooms into one corridor system for START and one for each exit.

1. Each exit grows a winding stem of at least the door depth.
2. A corridor of START's system is led to each stem's end, so that every exit can have a deep door.
3. All systems grow side by side, depth first, until no room is left.

Every corridor is a random depth-first walk, so the whole has the grain of one backtracker maze.
Rooms are grid cells, and the wall between rooms a and b is the grid cell (a + b) // 2.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import pairwise
from random import Random

from maze_explorer.exits.floor_plan.frame import Frame
from maze_explorer.maze.search import search

START_REGION = -1
"""An exit's region is its index among the exits."""

_TRIES_PER_EXIT = 4

Adjacency = Mapping[int, tuple[int, ...]]
Door = tuple[int, int]
"""A room of an exit's region, and one of START's beside it."""


@dataclass
class Regions:
    """A maze under construction. `owner` maps each carved room to its region, and no passage joins two."""

    around: Adjacency
    owner: dict[int, int]
    passages: set[int] = field(default_factory=set)

    def joined(self, room: int) -> list[int]:
        return [other for other in self.around[room] if (room + other) // 2 in self.passages]

    __getitem__ = joined  # The form in which `search` asks for neighbours.

    @cached_property
    def size(self) -> int:
        """Above every room's number."""
        return max(self.around) + 1

    def deep_walls(self, cell: int, depth: int) -> list[Door]:
        """Where an exit's region touches START's, at `depth` steps or more from the exit's room."""
        found = search(self, self.size, cell)
        return [
            (room, other)
            for room in found.order
            if found.steps[room] >= depth
            for other in self.around[room]
            if self.owner[other] == START_REGION
        ]


def decoy_regions(frame: Frame, door_depth: int, rng: Random, *, thrifty: bool) -> Regions | None:
    """Each exit's region touches START's at `door_depth` steps or more. None if they blocked each other.

    `thrifty` spends as few rooms on stems and trunk as it can, which lets more exits fit.
    """
    regions = seeded(frame)
    # The labels' order must not decide who gets the first pick of the rooms.
    stems = [[opening.cell] for opening in rng.sample(frame.openings, len(frame.openings))]
    # Long stems carry the doors away from their exits. Longer ones than this would hem each other in.
    rooms_each = frame.rows * frame.columns / len(stems)
    longest = max(door_depth, min(5 * door_depth // 2 + 2, int(0.9 * rooms_each)))
    for stem in stems:
        _grow_stem(regions, stem, door_depth if thrifty else rng.randint(door_depth, longest), rng)
    trunk = [frame.start]
    if not _connect(regions, stems, trunk, door_depth, thrifty, rng):
        return None
    for stem in stems:
        regions.passages.update((a + b) // 2 for a, b in pairwise(stem))
    fill(regions, [*stems, trunk], rng)
    return regions


def sealed_regions(frame: Frame, rng: Random) -> Regions:
    """Each exit's region is its own room, and START's is all the rest."""
    regions = seeded(frame)
    fill(regions, [[frame.start]], rng)
    return regions


def one_tree(frame: Frame, steps: int, rng: Random) -> tuple[Regions, list[list[int]]] | None:
    """A tree through all rooms, which each exit joins at the end of a stem. None if a stem was shut in."""
    regions = seeded(frame)
    stems = [[opening.cell] for opening in rng.sample(frame.openings, len(frame.openings))]
    for stem in stems:
        _grow_stem(regions, stem, steps, rng)
    fill(regions, [[frame.start]], rng)
    for stem in stems:
        beside = [room for room in regions.around[stem[-1]] if regions.owner.get(room) == START_REGION]
        if not beside:
            return None
        regions.passages.update((a + b) // 2 for a, b in pairwise([*stem, rng.choice(beside)]))
    fill(regions, [list(stem) for stem in stems], rng)
    return regions, stems


def seeded(frame: Frame) -> Regions:
    owner = {opening.cell: region for region, opening in enumerate(frame.openings)}
    return Regions(_adjacency(frame.rows, frame.columns), owner | {frame.start: START_REGION})


def _grow_stem(regions: Regions, stem: list[int], steps: int, rng: Random) -> None:
    """A stem that finds no space stays at its exit, and grows when it looks for the trunk."""
    _wander(regions, stem, lambda: len(stem) > steps, rng)


def _connect(
    regions: Regions, stems: list[list[int]], trunk: list[int], door_depth: int, thrifty: bool, rng: Random
) -> bool:
    """Lead the trunk to every stem. A stem that is shut in uproots one in its way, which then starts over."""
    waiting = list(stems)
    for _ in range(_TRIES_PER_EXIT * len(stems)):
        stem = waiting[-1]
        if _meet_trunk(regions, stem, trunk, door_depth, thrifty, rng):
            waiting.pop()
            if not waiting:
                return True
            continue
        fence = _fence(regions, stem[0])
        blockers = [other for other in stems if not fence.isdisjoint(other[1:])]
        if not blockers:
            return False
        uprooted = rng.choice(blockers)
        while len(uprooted) > 1:
            del regions.owner[uprooted.pop()]
        if uprooted not in waiting:
            waiting.insert(0, uprooted)
    return False


def _fence(regions: Regions, source: int) -> set[int]:
    """The taken rooms that enclose the free ones around `source`."""
    seen, queue = {source}, [source]
    for room in queue:
        fresh = [other for other in regions.around[room] if other not in seen]
        seen.update(fresh)
        queue += [other for other in fresh if other not in regions.owner]
    return seen.difference(queue)


def _meet_trunk(
    regions: Regions, stem: list[int], trunk: list[int], door_depth: int, thrifty: bool, rng: Random
) -> bool:
    """Walk on from the stem until START's region is next door, and hand the added rooms to that region."""
    owner, length = regions.owner, max(len(stem), door_depth + 1)

    def trunk_rooms_beside_tip() -> list[int]:
        return [room for room in regions.around[stem[-1]] if owner.get(room) == START_REGION]

    if not _wander(regions, stem, lambda: len(stem) > door_depth and bool(trunk_rooms_beside_tip()), rng):
        return False
    if thrifty:
        _cut_corners(regions, stem, length - 1)
    branch = [rng.choice(trunk_rooms_beside_tip()), *reversed(stem[length:])]
    del stem[length:]
    regions.passages.update((a + b) // 2 for a, b in pairwise(branch))
    owner.update(dict.fromkeys(branch, START_REGION))
    trunk += branch[1:]
    return True


def _cut_corners(regions: Regions, path: list[int], first: int) -> None:
    """From position `first` on, skip and free each stretch that comes back alongside the path."""
    while first < len(path) - 2:
        last = max(at for at in range(first + 1, len(path)) if path[at] in regions.around[path[first]])
        for room in path[first + 1 : last]:
            del regions.owner[room]
        del path[first + 1 : last]
        first += 1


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


def fill(regions: Regions, stacks: list[list[int]], rng: Random) -> None:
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
