"""Where a walk leaves the shortest route between its ends. Derived from the row, so any dataset has them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import UNREACHABLE, distances


@dataclass(frozen=True)
class Detour:
    """Both stretches include the cells where they part and meet. A side trip replaces just one cell."""

    cells: tuple[int, ...]
    replaces: tuple[int, ...]


def closest_shortest_route(maze: Maze, walk: Sequence[int]) -> list[int]:
    """Of the shortest routes between the walk's ends, one that shares the most moves with it.

    Any other choice would show a mere tie as a detour. Empty if the ends are not connected.
    """
    to_end = distances(maze, walk[-1])
    if not maze.is_free(walk[0]) or to_end[walk[0]] == UNREACHABLE:
        return []
    moves = set(pairwise(walk))
    shared, came_from = {walk[0]: 0}, {}
    queue = [walk[0]]
    for cell in queue:
        for onward in maze.neighbours[cell]:
            if to_end[onward] < to_end[cell]:
                score = shared[cell] + ((cell, onward) in moves)
                if onward not in shared:
                    queue.append(onward)
                if score > shared.get(onward, -1):
                    shared[onward], came_from[onward] = score, cell
    route = [walk[-1]]
    while route[-1] != walk[0]:
        route.append(came_from[route[-1]])
    return route[::-1]


def find_detours(walk: Sequence[int], route: Sequence[int]) -> list[Detour]:
    """Each stretch of `walk` from leaving `route` to rejoining it no further back."""
    place = {cell: index for index, cell in enumerate(route)}
    detours = []
    left_at, reached = 0, 0
    for step, cell in enumerate(walk[1:], 1):
        if place.get(cell, -1) < reached:
            continue
        if step - left_at > 1:
            detours.append(Detour(tuple(walk[left_at : step + 1]), tuple(route[reached : place[cell] + 1])))
        left_at, reached = step, place[cell]
    return detours
