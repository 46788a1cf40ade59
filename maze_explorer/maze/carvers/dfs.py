"""Depth-first search: go on to a random closed room, and back up where there is none. Corridors are long."""

from functools import lru_cache
from itertools import permutations
from random import Random

from maze_explorer.maze.carvers.rooms import rooms_of, solid


def carve(size: int, rng: Random) -> bytes:
    orders, grid, random = _orders(size), solid(size), rng.random
    waiting = [(rng.choice(list(orders)), 0)]
    while waiting:
        room, step = waiting.pop()
        if grid[room]:
            grid[room] = grid[room - step // 2] = 0
            for step in orders[room][int(random() * len(orders[room]))]:
                if grid[room + step]:
                    waiting.append((room + step, step))
    return bytes(grid)


@lru_cache(maxsize=16)
def _orders(size: int) -> dict[int, list[tuple[int, ...]]]:
    """For each room, every order of the steps to its neighbours. One draw among them is the quickest."""
    steps = {room: tuple(other - room for other in others) for room, others in rooms_of(size).items()}
    shared = {each: list(permutations(each)) for each in set(steps.values())}
    return {room: shared[each] for room, each in steps.items()}
