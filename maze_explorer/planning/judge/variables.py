"""What makes a row hard, from its subgoals alone."""

from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.planning.distances import pair_distances
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.stack import Stack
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
MAZE_VARIABLES = {"maze_size": "Maze size", "junctions": "Junctions on the target"}
MAZE_CONDITIONS = {"maze_size": "whose maze's size is {}", "junctions": "whose target has {} junctions"}
"""For rows with mazes of their own."""


def junctions(stack: Stack, targets: Ragged) -> Integers:
    """The cells of each target with more than one way on. Its end has none, and its start no way back."""
    free = np.pad(~stack.walls, ((0, 0), (1, 1), (1, 1))).astype(np.int8)
    ways = free[:, :-2, 1:-1] + free[:, 2:, 1:-1] + free[:, 1:-1, :-2] + free[:, 1:-1, 2:]
    onward = stack.look_up(ways.reshape(len(ways), -1), targets.values, targets.lengths) - 1
    given = targets.lengths > 0
    onward[targets.starts[given]] += 1
    onward[targets.ends[given] - 1] = 0
    totals = np.append(0, np.cumsum(onward > 1))
    return totals[targets.ends] - totals[targets.starts]


def nullable(values: Integers, known: Flags) -> pd.arrays.IntegerArray:
    return pd.arrays.IntegerArray(values.astype(np.int64), ~known)


def row_variables(
    stack: Stack, subgoals: Ragged, lengths: Integers, has_path: Flags, progress: Progress
) -> dict[str, Any]:
    """Lengths count cells, and gaps count moves."""
    subgoals = subgoals.compact()
    cells, given = subgoals.values, subgoals.lengths > 0
    firsts, lasts = subgoals.starts[given], subgoals.ends[given] - 1
    # Each subgoal is paired with the next, and the last with the first: that is the direct route.
    following = np.roll(cells, -1)
    following[lasts] = cells[firsts]
    gaps = pair_distances(
        Stack(stack.walls, np.repeat(stack.which, subgoals.lengths)), cells, following, progress
    )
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
