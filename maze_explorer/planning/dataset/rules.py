"""What makes a dataset's row right. A prediction needs far less: see the verdicts."""

from functools import lru_cache
from itertools import pairwise

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import ways_from
from maze_explorer.planning.example import Example
from maze_explorer.planning.rule import illegal_steps
from maze_explorer.planning.settings import PlanningSettings

_KEPT_DISTANCES = 40_000_000


class RowRules:
    """With `settings`, a row must also keep to their limits and their strategy."""

    def __init__(self, board: Maze, settings: PlanningSettings | None, *, is_probe: bool = False) -> None:
        self._config = settings.tier_config if settings else None
        self._strategy = settings.effective_strategy if settings else None
        self._least = (settings and not is_probe and settings.min_path_length) or 0
        if is_probe and self._strategy == "path_first":
            self._strategy = None  # Most reordered walks have to visit a cell twice.
        self._is_tree = bool(
            settings and settings.is_carved and settings.family == "perfect" and settings.board == board
        )
        kept = 64 if settings and settings.has_many_mazes else _KEPT_DISTANCES // board.size
        self._ways = lru_cache(kept)(_ways_from)

    def fault(self, example: Example) -> str | None:
        """The first thing wrong with the row."""
        return _bad_step(example) or self._bad_extent(example) or self._off_strategy(example)

    def has_one_solution(self, example: Example) -> bool:
        """Whether a single walk through its subgoals is the shortest."""
        legs = pairwise(example.subgoals)
        return self._is_tree or all(self._ways(example.maze, a)[1][b] == 1 for a, b in legs)

    def _bad_extent(self, example: Example) -> str | None:
        count, length, config = len(example.subgoals), len(example.path), self._config
        if (example.subgoal_pos[0], example.subgoal_pos[-1]) != (0, length - 1):
            return "the first and the last subgoal must be the ends of the path"
        if len(set(example.subgoals)) < count:
            return "a cell occurs twice among the subgoals"
        if config and not config.min_subgoals <= count <= config.max_subgoals:
            return f"{count} subgoals, outside the recorded {config.min_subgoals} to {config.max_subgoals}"
        if config and length > (cap := example.length_limit or config.max_path_length):
            return f"the path has {length} cells, above the recorded cap of {cap}"
        if length < self._least:
            return f"the path has {length} cells, below the recorded least of {self._least}"
        return None

    def _off_strategy(self, example: Example) -> str | None:
        path = example.path
        if self._strategy == "path_first" and len(set(path)) < len(path):
            return "the path visits a cell twice, which no path_first row does"
        if self._strategy == "subgoals_first":
            for number, (begin, end) in enumerate(pairwise(example.subgoal_pos), 1):
                if not self._is_shortest(example.maze, path[begin : end + 1]):
                    return f"the walk from subgoal {number} to {number + 1} is not a shortest path"
        return None

    def _is_shortest(self, maze: Maze, leg: tuple[int, ...]) -> bool:
        if self._is_tree:
            return len(set(leg)) == len(leg)
        return bool(self._ways(maze, leg[0])[0][leg[-1]] == len(leg) - 1)


def _ways_from(maze: Maze, cell: int) -> tuple[np.ndarray, bytearray]:
    steps, ways = ways_from(maze, cell)
    return np.array(steps, np.int32), ways


def _bad_step(example: Example) -> str | None:
    maze, path = example.maze, example.path
    if not (steps := illegal_steps(maze, path)):
        return None
    step = steps[0]
    fault = f"not a neighbour of cell {path[step - 1]} before it" if maze.is_free(path[step]) else "a wall"
    return f"path[{step}] is cell {path[step]}, {fault}"
