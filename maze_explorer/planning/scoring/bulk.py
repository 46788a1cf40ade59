"""The primary kind and first bad step of many paths at once. It agrees with `judge`, row for row."""

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.scoring.ragged import Integers, Ragged
from maze_explorer.planning.verdict import KINDS
from maze_explorer.processes.workers import Progress, no_progress

OUTCOMES = ("ok", *KINDS)
CODES = {kind: code for code, kind in enumerate(OUTCOMES)}
NO_STEP = -1
_TABLE_BYTES = 2**22


def judge_all(
    maze: Maze, paths: Ragged, subgoals: Ragged, progress: Progress = no_progress
) -> tuple[Integers, Integers]:
    """Each row's place in OUTCOMES, and its first bad step or NO_STEP."""
    kinds, steps = np.empty(len(paths), np.int8), np.empty(len(paths), np.int64)
    for rows, part in paths.parts(max(1, _TABLE_BYTES // maze.size)):
        goals = subgoals.take(rows).compact()
        bad_kinds, bad_steps = _first_bad_steps(maze, part)
        empty = (part.lengths == 0) | (goals.lengths == 0)
        unmet = _unmet_subgoals(maze, part, goals)
        kinds[rows] = np.select([empty, bad_steps != NO_STEP], [CODES["empty"], bad_kinds], unmet)
        steps[rows] = np.where(empty, NO_STEP, bad_steps)
        progress(rows.stop, len(paths))
    return kinds, steps


def _in_grid(maze: Maze, cells: Integers) -> Integers:
    """A value outside the grid becomes `maze.size`. As unsigned numbers, negative ones are too large."""
    return np.minimum(cells.view(np.uint32), maze.size).astype(np.intp)


def _first_bad_steps(maze: Maze, paths: Ragged) -> tuple[Integers, Integers]:
    cells = _in_grid(maze, paths.values)
    # With a spare column, the end of a row is no neighbour of the next row's start.
    spaced = np.arange(maze.size + 1, dtype=np.int32)
    spaced += spaced // maze.width
    blocked = np.append(maze.grid.ravel().astype(bool), True)
    strides = np.abs(np.diff(spaced[cells], prepend=np.int32(0)))
    strides[paths.starts[paths.lengths > 0]] = 1
    places = paths.first(blocked[cells] | ((strides != 1) & (strides != maze.width + 1)))
    cell, stride = (Ragged(values, paths.starts, paths.ends).at(places, 0) for values in (cells, strides))
    faults = [cell == maze.size, blocked[cell], stride == 0]
    kinds = np.select(faults, [CODES["bad_token"], CODES["wall"], CODES["stay"]], CODES["jump"])
    return kinds, np.where(places < paths.ends, places - paths.starts, NO_STEP)


def _unmet_subgoals(maze: Maze, paths: Ragged, goals: Ragged) -> Integers:
    """Takes every row's first subgoal, then every second one, and looks up the next visit to each."""
    span, count = len(paths.values) + 1, len(paths)
    bases = np.arange(count) * (maze.size + 1)
    goal_keys = np.repeat(bases, goals.lengths) + _in_grid(maze, goals.values)
    keys = np.repeat(bases, paths.lengths) + _in_grid(maze, paths.values)
    wanted = np.zeros(count * (maze.size + 1), bool)
    wanted[goal_keys] = True
    places = np.flatnonzero(wanted[keys])
    visits = np.append(np.sort(keys[places] * span + places), np.iinfo(np.int64).max)

    after = np.zeros(count, np.int64)
    disordered, skipped, missed = np.zeros((3, count), bool)
    for turn in range(goals.lengths.max(initial=0)):
        rows = np.flatnonzero(goals.lengths > turn)
        base = goal_keys[goals.starts[rows] + turn] * span
        visited = visits[np.searchsorted(visits, base)] - base < span
        visit = visits[np.searchsorted(visits, base + after[rows])] - base
        in_turn = visit < span
        after[rows[in_turn]] = visit[in_turn] + 1
        disordered[rows] |= visited & ~in_turn
        skipped[rows] |= visited & missed[rows]
        missed[rows] |= ~visited
    kinds = [CODES["out_of_order"], CODES["skipped_subgoal"], CODES["stopped_short"]]
    return np.select([disordered, skipped, missed], kinds, CODES["ok"])
