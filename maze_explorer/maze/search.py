"""Breadth-first search, on a maze or on rooms that are still being joined."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple, Protocol

from maze_explorer.maze.grid import Maze

UNREACHABLE = -1


class Neighbours(Protocol):
    def __getitem__(self, cell: int, /) -> Iterable[int]: ...


class Found(NamedTuple):
    order: list[int]
    """The cells that were reached, nearest first."""
    steps: list[int]
    """For every cell, the steps to it or UNREACHABLE."""


def search(neighbours: Neighbours, size: int, source: int, limit: int | None = None) -> Found:
    """Among cells numbered below `size`, to at most `limit` steps from `source`."""
    order, steps = [source], [UNREACHABLE] * size
    steps[source] = 0
    for cell in order if limit is None else takewhile(lambda cell: steps[cell] < limit, order):
        further = steps[cell] + 1
        for other in neighbours[cell]:
            if steps[other] < 0:
                steps[other] = further
                order.append(other)
    return Found(order, steps)


def explore(maze: Maze, source: int) -> Found:
    """A wall reaches nothing, not even itself."""
    if not maze.is_free(source):
        return Found([], [UNREACHABLE] * maze.size)
    return search(maze.neighbours, maze.size, source)


def distances(maze: Maze, source: int) -> list[int]:
    """Moves from `source` to every cell. Walls and cut-off cells get UNREACHABLE."""
    return explore(maze, source).steps


def shortest_path(maze: Maze, start: int, end: int) -> list[int] | None:
    """A shortest path with both ends, or None. Ties go up, down, left, right."""
    to_end = distances(maze, end)
    if not maze.is_free(start) or to_end[start] == UNREACHABLE:
        return None
    return descend(maze, start, to_end.__getitem__)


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


def count_cycles(maze: Maze) -> int:
    """Independent loops: moves minus cells plus connected parts."""
    unseen = set(maze.free_cells)
    parts = 0
    while unseen:
        parts += 1
        unseen.difference_update(explore(maze, unseen.pop()).order)
    return sum(map(len, maze.neighbours)) // 2 - len(maze.free_cells) + parts
