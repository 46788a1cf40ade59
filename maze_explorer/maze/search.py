"""Breadth-first search on a maze."""

from collections.abc import Sequence

from maze_explorer.maze.grid import Maze

UNREACHABLE = -1


def distances(maze: Maze, source: int) -> list[int]:
    """Moves from `source` to every cell. Walls and cut-off cells get UNREACHABLE."""
    distance = [UNREACHABLE] * maze.size
    if not maze.is_free(source):
        return distance
    distance[source] = 0
    neighbours = maze.neighbours
    queue = [source]
    for cell in queue:
        further = distance[cell] + 1
        for other in neighbours[cell]:
            if distance[other] == UNREACHABLE:
                distance[other] = further
                queue.append(other)
    return distance


def shortest_path(maze: Maze, start: int, end: int) -> list[int] | None:
    """A shortest path with both ends, or None. Ties go up, down, left, right."""
    to_end = distances(maze, end)
    if not maze.is_free(start) or to_end[start] == UNREACHABLE:
        return None
    path = [start]
    while path[-1] != end:
        path.append(min(maze.neighbours[path[-1]], key=to_end.__getitem__))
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
        queue = [unseen.pop()]
        for cell in queue:
            fresh = unseen.intersection(maze.neighbours[cell])
            unseen -= fresh
            queue.extend(fresh)
    return sum(map(len, maze.neighbours)) // 2 - len(maze.free_cells) + parts
