"""The sampling rules written plainly: a search for every segment, and discarding what does not fit.

It is the baseline for speed, and the tests compare the real sampler's distributions with it.
"""

from collections import deque
from collections.abc import Collection, Iterator
from itertools import pairwise
from random import Random

from maze_explorer.planning.settings import PlanningSettings

Row = dict[str, list[int]]


class PlainSampler:
    """Rows in the natural mix, without regard to splits."""

    def __init__(self, settings: PlanningSettings, seed: int = 0) -> None:
        self.settings = settings
        self.config = settings.tier_config
        self.grid = settings.maze.grid.tolist()
        self.width = len(self.grid[0])
        self.free = [cell for cell, wall in enumerate(sum(self.grid, [])) if not wall]  # noqa: RUF017
        self.rng = Random(seed)

    def rows(self) -> Iterator[Row]:
        draw = getattr(self, self.settings.effective_strategy)
        seen = set()
        while True:
            for path, positions in draw():
                subgoals = [path[position] for position in positions]
                if len(path) <= self.config.max_path_length and tuple(subgoals) not in seen:
                    seen.add(tuple(subgoals))
                    yield {"path": path, "subgoals": subgoals, "subgoal_pos": positions}

    def subgoals_first(self) -> Iterator[tuple[list[int], list[int]]]:
        count = self.rng.randint(self.config.min_subgoals, self.config.max_subgoals)
        subgoals = self.rng.sample(self.free, count)
        path, positions = subgoals[:1], [0]
        for start, end in pairwise(subgoals):
            path += self.search(start, end)[1:]
            positions.append(len(path) - 1)
        yield path, positions

    def path_first(self) -> Iterator[tuple[list[int], list[int]]]:
        shortest = self.search(*self.rng.sample(self.free, 2))
        for path in [shortest, *self.detours(shortest)]:
            if len(path) >= self.config.min_subgoals:
                count = self.rng.randint(self.config.min_subgoals, min(self.config.max_subgoals, len(path)))
                inner = sorted(self.rng.sample(range(1, len(path) - 1), count - 2))
                yield path, [0, *inner, len(path) - 1]

    def detours(self, path: list[int]) -> list[list[int]]:
        found: list[list[int]] = []
        for _ in range(500 if len(path) > 2 else 0):
            if len(found) == self.settings.paths_per_pair - 1:
                break
            i = self.rng.randrange(len(path) - 2)
            j = self.rng.randrange(i + 2, len(path))
            route = self.search(path[i], path[j], blocked=set(path) - {path[j]})
            detour = path[:i] + route + path[j + 1 :]
            if len(route) > j - i + 1 and detour not in found:
                found.append(detour)
        return found

    def search(self, start: int, end: int, blocked: Collection[int] = ()) -> list[int]:
        """A shortest path with ties broken at random, or [] if there is none."""
        came_from = {start: start}
        queue = deque([start])
        while queue and end not in came_from:
            cell = queue.popleft()
            row, column = divmod(cell, self.width)
            around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
            self.rng.shuffle(around)
            for r, c in around:
                other = r * self.width + c
                if not self.grid[r][c] and other not in came_from and other not in blocked:
                    came_from[other] = cell
                    queue.append(other)
        if end not in came_from:
            return []
        path = [end]
        while path[-1] != start:
            path.append(came_from[path[-1]])
        return path[::-1]
