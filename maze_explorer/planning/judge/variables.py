"""What makes a row hard, from its subgoals alone."""

from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.distances import pair_distances
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.processes.workers import Progress

VARIABLES = {
    "forced_detour": "Forced detour",
    "subgoal_count": "Subgoal count",
    "optimal_length": "Optimal length",
    "longest_gap": "Longest gap between subgoals",
    "length": "Predicted length",
    "length_ratio": "Length ÷ optimum",
}
CONDITIONS = {
    "forced_detour": "a forced detour",
    "subgoal_count": "with {} subgoals",
    "optimal_length": "whose shortest solution has {} cells",
    "longest_gap": "whose longest gap between subgoals is {} moves",
}


def nullable(values: Integers, known: Flags) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(values.astype(np.int64), ~known)


def row_variables(
    maze: Maze, subgoals: Ragged, lengths: Integers, has_path: Flags, progress: Progress
) -> dict[str, Any]:
    """Lengths count cells, and gaps count moves."""
    subgoals = subgoals.compact()
    cells, given = subgoals.values, subgoals.lengths > 0
    firsts, lasts = subgoals.starts[given], subgoals.ends[given] - 1
    # Each subgoal is paired with the next, and the last with the first: that is the direct route.
    following = np.roll(cells, -1)
    following[lasts] = cells[firsts]
    gaps = pair_distances(maze, cells, following, progress)
    direct, total, longest, least = np.zeros((4, len(subgoals)), np.int64)
    direct[given] = gaps[lasts]
    least[given] = np.minimum.reduceat(gaps, firsts)
    gaps[gaps == 0] = 2  # A subgoal that repeats has to be left and entered again.
    gaps[lasts] = 0
    total[given] = np.add.reduceat(gaps, firsts)
    longest[given] = np.maximum.reduceat(gaps, firsts)
    solvable = given & (least >= 0)
    ratio = np.round(lengths / np.maximum(total + 1, 1), 2)
    return {
        "forced_detour": pd.arrays.BooleanArray(total > direct, ~solvable),
        "subgoal_count": nullable(subgoals.lengths, given),
        "optimal_length": nullable(total + 1, solvable),
        "longest_gap": nullable(longest, solvable),
        "length": nullable(lengths, has_path),
        "length_ratio": pd.arrays.FloatingArray(ratio, ~(solvable & has_path)),
    }
