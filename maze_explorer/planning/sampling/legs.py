"""Drawing one row on any maze, with a search for each leg. Those for one carved maze are far quicker."""

from collections.abc import Callable, Collection
from dataclasses import replace
from random import Random
from typing import NamedTuple

from maze_explorer.maze.carvers.rooms import rooms_of
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import explore, regions, shortest_path, way_back
from maze_explorer.planning.example import Example
from maze_explorer.planning.rule import shortest_length
from maze_explorer.planning.settings import PlanningSettings

_DETOUR_TRIES = 10
Ends = Callable[[int, list[int]], list[int]]
"""Of some cells, those on which a row from this start may end."""


class Floor(NamedTuple):
    """A maze, the cells that may be subgoals, and the most that a row may have."""

    maze: Maze
    cells: Collection[int]
    limit: int

    @classmethod
    def of(cls, maze: Maze, settings: PlanningSettings, size: int) -> "Floor":
        """In a carved maze they are rooms, as in maze-dataset. In another, its largest region."""
        if settings.is_carved:
            return cls(maze, rooms_of(size), settings.limit_at(size))
        return cls(maze, dict.fromkeys(sorted([[], *regions(maze)], key=len)[-1]), settings.limit_at(size))


def subgoal_count(settings: PlanningSettings, rng: Random) -> int:
    """It is drawn once for a row, so that the counts that seldom fit are as frequent as the others."""
    return rng.randint(settings.tier_config.min_subgoals, settings.tier_config.max_subgoals)


def draw_row(
    floor: Floor, count: int, settings: PlanningSettings, rng: Random, ends: Ends | None = None
) -> Example | None:
    """None if this try does not fit the lengths."""
    least = settings.min_path_length or 0
    if len(floor.cells) < count:
        return None
    if settings.effective_strategy == "subgoals_first":
        return _leg_by_leg(floor, count, least, rng, ends)
    if (direct := _leg_by_leg(floor, 2, max(least, count), rng, ends)) is None:
        return None
    has_detour = count > 2 and rng.randrange(settings.paths_per_pair) > 0
    path = _with_detour(floor, direct.path, rng) if has_detour else direct.path
    places = (0, *sorted(rng.sample(range(1, len(path) - 1), count - 2)), len(path) - 1)
    row = replace(direct, path=path, subgoals=tuple(path[at] for at in places), subgoal_pos=places)
    return row if not least or shortest_length(floor.maze, row.subgoals) >= least else None


def _leg_by_leg(floor: Floor, count: int, least: int, rng: Random, ends: Ends | None) -> Example | None:
    """Each subgoal is uniform among the cells within its leg's share of the length that is left."""
    path, places = [rng.choice([*floor.cells])], [0]
    for legs in range(count - 1, 0, -1):
        spare, taken = floor.limit - len(path), {path[place] for place in places}
        nearest = (least - len(path) + legs - 1) // legs
        order, steps = explore(floor.maze, path[-1], max(nearest + 1, 2 * spare // (legs + 1), 2))
        cells = [
            cell
            for cell in filter(floor.cells.__contains__, order)
            if nearest <= steps[cell] <= spare and cell not in taken
        ]
        if not (cells := ends(path[0], cells) if ends and legs == 1 and cells else cells):
            return None
        path += way_back(floor.maze, rng.choice(cells), steps)[-2::-1]
        places.append(len(path) - 1)
    return Example(floor.maze, tuple(path), tuple(path[at] for at in places), tuple(places), floor.limit)


def _with_detour(floor: Floor, path: tuple[int, ...], rng: Random) -> tuple[int, ...]:
    """A stretch gives way to another route, with the rest of the path as walls."""
    for _ in range(_DETOUR_TRIES):
        first = rng.randrange(len(path) - 2)
        last, walls = rng.randrange(first + 2, len(path)), bytearray(floor.maze.walls)
        for cell in {*path} - {path[first], path[last]}:
            walls[cell] = 1
        route = shortest_path(replace(floor.maze, walls=bytes(walls)), path[first], path[last])
        if route and len(longer := (*path[:first], *route, *path[last + 1 :])) <= floor.limit:
            return longer
    return path
