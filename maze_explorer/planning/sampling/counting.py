"""A quick upper bound on the subgoal sequences that simple paths can give."""

from math import comb, perm

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.settings import TierConfig


def most_sequences(maze: Maze, config: TierConfig, enough: float) -> float:
    """Over all splits. Counting stops once it passes `enough`.

    It counts walks that never turn straight back. In a tree those are the simple paths, and the bound is
    exact. With loops it is close under a short cap.
    """
    counts = range(config.min_subgoals, config.max_subgoals + 1)
    cells = len(maze.free_cells)
    free = (maze.grid.ravel() == 0).astype(float)
    # Opposite steps lie at opposite ends. The outer wall stops a roll from wrapping round.
    steps = (-maze.width, -1, 1, maze.width)
    ending, by_step, total = free, np.zeros((4, maze.size)), 0.0
    for length in range(2, min(config.max_path_length, cells) + 1):
        by_step = free * [np.roll(ending - by_step[-1 - way], step) for way, step in enumerate(steps)]
        ending = by_step.sum(0)
        total += ending.sum() * sum(comb(length - 2, count - 2) for count in counts)
        if total > enough or not ending.any():
            break
    return min(total, sum(perm(cells, count) for count in counts))
