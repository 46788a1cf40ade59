"""Breadth-first search, on a maze or on rooms that are still being joined."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from maze_explorer.maze.grid import Maze, blank

UNREACHABLE = -1


class Neighbours(Protocol):
    def __getitem__(self, cell: int, /) -> Iterable[int]: ...


class Found(NamedTuple):
    order: list[int]
    """The cells that were reached, nearest first."""
    steps: list[int]
    """For every cell, the steps to it or UNREACHABLE."""


def search(
    neighbours: Neighbours, size: int, source: int, limit: int | None = None, walls: bytes = b""
) -> Found:
    """Among cells numbered below `size`, to at most `limit` steps from `source`."""
    order, steps, closed = [source], [UNREACHABLE] * size, bytearray(walls or size)
    steps[source], closed[source] = 0, 1
    most = size if limit is None else limit
    for cell in order:
        if (further := steps[cell] + 1) > most:
            break
        for other in neighbours[cell]:
            if not closed[other]:
                steps[other], closed[other] = further, 1
                order.append(other)
    return Found(order, steps)


def explore(maze: Maze, source: int, limit: int | None = None) -> Found:
    """A wall reaches nothing, not even itself."""
    if not maze.is_free(source):
        return Found([], [UNREACHABLE] * maze.size)
    # Most mazes are searched only a few times, which is quicker than listing their own neighbours.
    return search(around(maze), maze.size, source, limit, maze.walls)


def around(maze: Maze) -> Sequence[tuple[int, ...]]:
    """For each cell, those beside it (up, down, left, right), walls included."""
    return blank(maze.height, maze.width).neighbours


def distances(maze: Maze, source: int) -> list[int]:
    """Moves from `source` to every cell. Walls and cut-off cells get UNREACHABLE."""
    return explore(maze, source).steps


def shortest_path(maze: Maze, start: int, end: int) -> list[int] | None:
    """A shortest path with both ends, or None. Ties go up, down, left, right."""
    to_end = distances(maze, end)
    if not maze.is_free(start) or to_end[start] == UNREACHABLE:
        return None
    return way_back(maze, start, to_end)


def way_back(maze: Maze, cell: int, steps: Sequence[int]) -> list[int]:
    """From a cell that a search has reached to its source."""
    path, beside = [cell], around(maze)
    for step in range(steps[cell] - 1, -1, -1):
        for other in beside[path[-1]]:
            if steps[other] == step:
                path.append(other)
                break
    return path


def descend(maze: Maze, start: int, height: Callable[[int], int]) -> list[int]:
    """The path that always moves to the lowest neighbour, until it is at height 0."""
    path = [start]
    while height(path[-1]):
        path.append(min(maze.neighbours[path[-1]], key=height))
    return path


def route_through(maze: Maze, stops: Sequence[int]) -> tuple[list[int], list[int]] | None:
    """A shortest walk that visits `stops` in order and each stop's position in it, or None."""
    walk = list(stops[:1])
    positions = [0] * len(walk)
    for stop in stops[1:]:
        leg = shortest_path(maze, walk[-1], stop)
        if leg is None:
            return None
        walk += leg[1:]
        positions.append(len(walk) - 1)
    return walk, positions


def regions(maze: Maze) -> list[list[int]]:
    """The cells of each connected part."""
    unseen, found = set(maze.free_cells), []
    for cell in maze.free_cells:
        if cell in unseen:
            found.append(explore(maze, cell).order)
            unseen.difference_update(found[-1])
    return found


def count_cycles(maze: Maze) -> int:
    """Independent loops: moves minus cells plus connected parts."""
    return sum(map(len, maze.neighbours)) // 2 - len(maze.free_cells) + len(regions(maze))


def ways_from(maze: Maze, source: int) -> tuple[list[int], bytearray]:
    """For every cell, the moves to it, and its number of shortest paths, counted up to 2."""
    (order, steps), ways, beside = explore(maze, source), bytearray(maze.size), around(maze)
    ways[source] = 1
    for cell in order:
        for other in beside[cell]:
            if steps[other] > steps[cell]:
                ways[other] = 2 if ways[other] else ways[cell]
    return steps, ways
