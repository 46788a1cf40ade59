"""Depth-first search: go on to a random closed room, and back up where there is none. Corridors are long."""

from random import Random

from maze_explorer.maze.carvers.rooms import rooms_of, solid


def carve(size: int, rng: Random) -> bytes:
    rooms, grid, random = rooms_of(size), solid(size), rng.random
    trail = [rng.choice(list(rooms))]
    grid[trail[0]] = 0
    while trail:
        room = trail[-1]
        if closed := [other for other in rooms[room] if grid[other]]:
            other = closed[int(random() * len(closed))]
            grid[other] = grid[(room + other) // 2] = 0
            trail.append(other)
        else:
            trail.pop()
    return bytes(grid)
