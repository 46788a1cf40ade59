"""Wilson's algorithm: from each closed room, walk at random to the tree, and add that walk without its loops.

Every tree is equally likely.
"""

from random import Random

from maze_explorer.maze.carvers.rooms import rooms_of, solid


def carve(size: int, rng: Random) -> bytes:
    rooms, grid, random = rooms_of(size), solid(size), rng.random
    grid[rng.choice(list(rooms))] = 0
    # To remember only the last way out of each room erases the loops.
    way_out: dict[int, int] = {}
    for start in rooms:
        room = start
        while grid[room]:
            way_out[room] = rooms[room][int(random() * len(rooms[room]))]
            room = way_out[room]
        room = start
        while grid[room]:
            grid[room] = grid[(room + way_out[room]) // 2] = 0
            room = way_out[room]
    return bytes(grid)
