"""Regions whose doors lie far from their exits and from START, along the rows or along the columns.

1. Each exit in turn gets a shortest stem to a room that is far enough, and START's trunk a shortest branch
   to a far room beside it. Short ways leave the most space for the exits that follow.
2. Stems and branches are bent at random, so that they cannot be told from the corridors around them.
3. All systems grow side by side, as the decoys do.

The searches hold a set of rooms as the bits of one integer, which makes a failed attempt cheap.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache, reduce
from itertools import pairwise
from operator import or_
from random import Random

from maze_explorer.exits.floor_plan.demands import Demands
from maze_explorer.exits.floor_plan.frame import Frame
from maze_explorer.exits.floor_plan.regions import Door, Regions, fill, seeded

_ORDERS, _CHOOSY_ORDERS = 6, 2
"""How often the exits of one frame are tried in another order, and how often with doors out of sight."""
_TIPS = 3
"""How many lengths of stem are compared."""
_BENDS_PER_ROOM = 1.2
"""This gives about the decoys' shares of dead ends and of straight corridors."""
_ROOMS_TO_TRY = 400
"""A small maze has few places out of every exit's sight, so it is laid out several times."""
_UNSEEN_MARGIN = 2
"""A window this much smaller than the door distance should show no door at all, not even another exit's."""
_SHYNESS = 30.0
"""How many times less likely a door is for each exit whose window shows it."""

Path = list[int]


class _Sight:
    """Where in one frame each exit's door may lie, and which rooms the exits' windows show."""

    def __init__(self, frame: Frame, demands: Demands) -> None:
        board, distance = _board(frame.rows, frame.columns), demands.door_distance
        cells = [opening.cell for opening in frame.openings]
        away = board.rooms & ~board.window(frame.start, demands.start_distance - 1)
        self.far = {cell: away & ~board.window(cell, distance - 1) for cell in cells}
        self._windows = [board.window(cell, distance - _UNSEEN_MARGIN) for cell in cells]
        self.unseen = board.rooms & ~reduce(or_, self._windows)

    def sightings(self, door: Door) -> int:
        """How many exits have the door in their window. Each learns a little: that it is another's."""
        rooms = _bits(door)
        return sum(bool(window & rooms) for window in self._windows)


def distant_plan(frame: Frame, demands: Demands, rng: Random) -> tuple[Regions, tuple[Door, ...]] | None:
    """Of a few tries, the one whose doors are least in sight. None if the first fails."""
    tries, sight, depth = [], _Sight(frame, demands), demands.door_depth
    for _ in range(max(1, _ROOMS_TO_TRY // (frame.rows * frame.columns))):
        if regions := _regions(frame, depth, sight, rng):
            doors = tuple(_draw_door(regions, each.cell, depth, sight, rng) for each in frame.openings)
            tries.append((sum(map(sight.sightings, doors)), regions, doors))
        if not tries or not tries[-1][0]:
            break
    return min(tries, key=lambda each: each[0])[1:] if tries else None


def _regions(frame: Frame, depth: int, sight: _Sight, rng: Random) -> Regions | None:
    """None if the exits blocked each other, or a stem had no space to grow deep enough."""
    ways = _lay_ways(frame, sight, rng)
    if ways is None:
        return None
    regions = seeded(frame)
    stems, branches = ways
    for path in (*stems, *branches):
        regions.owner.update(dict.fromkeys(path, regions.owner[path[0]]))
    for stem in stems:
        while len(stem) <= depth:
            if not any(
                _bend(regions, stem, at, rng) for at in rng.sample(range(len(stem) - 1), len(stem) - 1)
            ):
                return None
    paths = [path for path in (*stems, *branches) if len(path) > 1]
    lengths = [len(path) - 1 for path in paths]
    for path in rng.choices(paths, lengths, k=int(_BENDS_PER_ROOM * sum(lengths))):
        _bend(regions, path, rng.randrange(len(path) - 1), rng)
    for path in paths:
        regions.passages.update((a + b) // 2 for a, b in pairwise(path))
    fill(regions, [*stems, [frame.start, *(room for branch in branches for room in branch[1:])]], rng)
    return regions


def _draw_door(regions: Regions, cell: int, depth: int, sight: _Sight, rng: Random) -> Door:
    far = [door for door in regions.deep_walls(cell, depth) if not _bits(door) & ~sight.far[cell]]
    return rng.choices(far, [_SHYNESS ** -sight.sightings(door) for door in far])[0]


def _lay_ways(frame: Frame, sight: _Sight, rng: Random) -> tuple[list[Path], list[Path]] | None:
    """The stems, each from its exit, and the branches, each from a room of the trunk."""
    board, far = _board(frame.rows, frame.columns), sight.far
    # The labels' order must not decide who gets the first pick of the rooms.
    cells = [opening.cell for opening in rng.sample(frame.openings, len(frame.openings))]
    for order in range(_ORDERS):
        trunk = 1 << frame.start
        free = board.rooms & ~trunk & ~_bits(cells)
        stems, branches = [], []
        for cell in cells:
            from_trunk = list(board.waves(trunk, free))
            wanted = far[cell] & sight.unseen if order < _CHOOSY_ORDERS else 0
            way = _stem_and_branch(board, cell, wanted, from_trunk, free, rng)
            way = way or _stem_and_branch(board, cell, far[cell], from_trunk, free, rng)
            if way is None:
                break
            stems.append(way[0])
            branches.append(way[1])
            trunk |= _bits(way[1])
            free &= ~(trunk | _bits(way[0]))
        else:
            return stems, branches
        if not stems:
            return None
        cells.remove(cell)
        cells.insert(0, cell)
    return None


def _stem_and_branch(
    board: "_Board", cell: int, far: int, from_trunk: list[int], free: int, rng: Random
) -> tuple[Path, Path] | None:
    """The stem ends at the far room that makes the whole way to the trunk shortest."""
    tips = far & free & board.beside(far & sum(from_trunk))
    if not tips:
        return None
    from_exit: list[int] = []
    options = []
    for steps, wave in enumerate(board.waves(1 << cell, free)):
        from_exit.append(wave)
        if found := wave & tips:
            for rest, each in enumerate(from_trunk):
                if found & each:
                    options.append((steps + rest, steps, found & each))
                    break
            if len(options) == _TIPS:
                break
    for _, steps, rooms in sorted(options):
        stem = board.path(from_exit[: steps + 1], rooms, rng)
        goals = far & board.beside(1 << stem[-1])
        waves = []
        for wave in board.waves(from_trunk[0], free & ~_bits(stem)):
            waves.append(wave)
            if wave & goals:
                return stem, board.path(waves, wave & goals, rng)
    return None


def _bend(regions: Regions, path: Path, at: int, rng: Random) -> bool:
    """Lead the step from `path[at]` round through two free rooms beside it, if there are any."""
    a, b, around, owner = path[at], path[at + 1], regions.around, regions.owner
    pairs = [
        (room, room + b - a)
        for room in around[a]
        if room not in owner and room + b - a in around[b] and room + b - a not in owner
    ]
    if pairs:
        path[at + 1 : at + 1] = pair = rng.choice(pairs)
        owner.update(dict.fromkeys(pair, owner[a]))
    return bool(pairs)


def _bits(cells: Iterable[int]) -> int:
    bits = 0
    for cell in cells:
        bits |= 1 << cell
    return bits


class _Board:
    """The searches spell out `beside`, because calling it would take most of their time."""

    def __init__(self, rows: int, columns: int) -> None:
        self._rows, self._columns, self._width = rows, columns, 2 * columns + 1
        self.window = lru_cache(maxsize=512)(self._window)
        self.rooms = self.window(0, max(rows, columns))

    def _window(self, cell: int, radius: int) -> int:
        row, column = (each // 2 for each in divmod(cell, self._width))
        across = range(max(0, column - radius), min(self._columns, column + radius + 1))
        down = range(max(0, row - radius), min(self._rows, row + radius + 1))
        line = _bits(2 * x + 1 for x in across)
        return sum(line << (2 * y + 1) * self._width for y in down)

    def beside(self, rooms: int) -> int:
        down = 2 * self._width
        return (rooms << 2 | rooms >> 2 | rooms << down | rooms >> down) & self.rooms

    def waves(self, wave: int, free: int) -> Iterator[int]:
        """The sources, and then the free rooms at each further step from them."""
        down, free = 2 * self._width, free & ~wave
        while wave:
            yield wave
            wave = (wave << 2 | wave >> 2 | wave << down | wave >> down) & free
            free ^= wave

    def path(self, waves: list[int], ends: int, rng: Random) -> Path:
        """A shortest way from the first wave to one of `ends`, which lie in the last."""
        path, down = [], 2 * self._width
        for wave in reversed(waves):
            rooms = ends & wave
            for _ in range(rng.randrange(rooms.bit_count())):
                rooms &= rooms - 1
            room = rooms & -rooms
            path.append(room.bit_length() - 1)
            ends = room << 2 | room >> 2 | room << down | room >> down
        return path[::-1]


_board = lru_cache(maxsize=64)(_Board)
