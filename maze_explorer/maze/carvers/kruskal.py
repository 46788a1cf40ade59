"""Kruskal's algorithm: take the walls in a random order, and open each that parts two regions."""

from random import Random

from maze_explorer.maze.carvers.rooms import rooms_of, solid


def carve(size: int, rng: Random) -> bytes:
    rooms, grid = rooms_of(size), solid(size)
    walls = [(room, other) for room in rooms for other in rooms[room] if room < other]
    region = {room: [room] for room in rooms}
    for room, other in rng.sample(walls, len(walls)):
        if region[room] is not region[other]:
            smaller, larger = sorted((region[room], region[other]), key=len)
            larger += smaller
            region.update(dict.fromkeys(smaller, larger))
            grid[room] = grid[other] = grid[(room + other) // 2] = 0
    return bytes(grid)
