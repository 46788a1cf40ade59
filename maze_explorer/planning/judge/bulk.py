"""The primary kind and first bad step of many paths at once. It agrees with `judge`, row for row."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.judge.verdict import KINDS, explain, success_sentence, unparseable
from maze_explorer.planning.rule import is_too_long
from maze_explorer.planning.stack import Stack
from maze_explorer.processes.workers import Progress, no_progress

OUTCOMES = ("ok", *KINDS)
CODES = {kind: code for code, kind in enumerate(OUTCOMES)}
NO_STEP = -1
_TABLE_BYTES = 2**22


def judge_all(
    stack: Stack,
    paths: Ragged,
    subgoals: Ragged,
    allowed: np.ndarray | None = None,
    progress: Progress = no_progress,
) -> tuple[Integers, Integers]:
    """Each row's place in OUTCOMES, and its first bad step or NO_STEP. `allowed` is in cells, by row."""
    kinds, steps = np.empty(len(paths), np.int8), np.empty(len(paths), np.int64)
    for rows, part in paths.parts(max(1, _TABLE_BYTES // stack.size)):
        goals = subgoals.take(rows).compact()
        bad_kinds, bad_steps = _first_bad_steps(stack.take(rows), part)
        empty = (part.lengths == 0) | (goals.lengths == 0)
        unmet = _unmet_subgoals(stack, part, goals)
        kinds[rows] = np.select([empty, bad_steps != NO_STEP], [CODES["empty"], bad_kinds], unmet)
        steps[rows] = np.where(empty, NO_STEP, bad_steps)
        progress(rows.stop, len(paths))
    if allowed is not None:
        kinds[(kinds == CODES["ok"]) & (paths.lengths > allowed)] = CODES["too_long"]
    return kinds, steps


def explain_all(
    maze: Maze, paths: Ragged, subgoals: Ragged, problems: np.ndarray, length_limit: int | None = None
) -> Iterator[dict[str, Any]]:
    """What `judge` says of each row, without a step through each cell in Python."""
    for rows, part in paths.parts(max(1, _TABLE_BYTES // maze.size)):
        stack = Stack.of(maze, len(part))
        goals = subgoals.take(rows).compact()
        cells = _in_grid(stack, part.values)
        suspect_steps = _places_by_row(part, _illegal_steps(stack, part, cells)[0])
        visits = _places_by_row(part, _on_subgoals(stack, part, goals)[0])
        spans = zip(part.starts.tolist(), part.ends.tolist(), strict=True)
        in_order = _unmet_subgoals(stack, part, goals) == CODES["ok"]
        is_solved = (in_order & (goals.lengths > 0) & (suspect_steps.lengths == 0)).tolist()
        for row, ((start, end), own, problem) in enumerate(
            zip(spans, goals.tuples(), problems[rows], strict=True)
        ):
            walk = part.values[start:end]
            if problem:
                verdict, walk = unparseable(maze, own, problem), walk[:0]
            elif is_solved[row] and not is_too_long(maze, end - start, own, length_limit):
                yield details_of(
                    success_sentence(end - start, len(own)), (), own, ("reached",) * len(own), walk
                )
                continue
            else:
                verdict = explain(maze, walk.data, own, suspect_steps[row], visits[row], length_limit)
            yield details_of(verdict.sentence, verdict.kinds, own, verdict.subgoal_status, walk)


def details_of(sentence: str, kinds: Any, subgoals: Any, status: Any, cells: Any) -> dict[str, Any]:
    return {
        "sentence": sentence,
        "kinds": kinds,
        "subgoals": subgoals,
        "subgoal_status": status,
        "cells": cells,
    }


def _places_by_row(paths: Ragged, flags: Flags) -> Ragged:
    """The steps of each path that are flagged."""
    places = np.flatnonzero(flags)
    starts, ends = np.searchsorted(places, paths.starts), np.searchsorted(places, paths.ends)
    return Ragged(places - np.repeat(paths.starts, ends - starts), starts, ends)


def _in_grid(stack: Stack, cells: Integers) -> Integers:
    """A value outside the grid becomes `stack.size`. As unsigned numbers, negative ones are too large."""
    return np.minimum(cells.view(np.uint32), stack.size).astype(np.intp)


def _illegal_steps(stack: Stack, paths: Ragged, cells: Integers) -> tuple[Flags, Integers]:
    """For each of the paths' values: whether it is no legal step, and how far it is from the one before."""
    # With a spare column, the end of a row is no neighbour of the next row's start.
    spaced = np.arange(stack.size + 1, dtype=np.int32)
    spaced += spaced // stack.width
    strides = np.abs(np.diff(spaced[cells], prepend=np.int32(0)))
    strides[paths.starts[paths.lengths > 0]] = 1
    return stack.blocked(cells, paths.lengths) | ((strides != 1) & (strides != stack.width + 1)), strides


def _first_bad_steps(stack: Stack, paths: Ragged) -> tuple[Integers, Integers]:
    cells = _in_grid(stack, paths.values)
    illegal, strides = _illegal_steps(stack, paths, cells)
    places = paths.first(illegal)
    cell, stride = (Ragged(values, paths.starts, paths.ends).at(places, 0) for values in (cells, strides))
    faults = [cell == stack.size, stack.blocked(cell, np.ones(len(paths), int)), stride == 0]
    kinds = np.select(faults, [CODES["bad_token"], CODES["wall"], CODES["stay"]], CODES["jump"])
    return kinds, np.where(places < paths.ends, places - paths.starts, NO_STEP)


def _on_subgoals(stack: Stack, paths: Ragged, goals: Ragged) -> tuple[Flags, Integers, Integers]:
    """Which values are a subgoal of their row. Also a key of row and cell for each value and each subgoal."""
    bases = np.arange(len(paths)) * (stack.size + 1)
    goal_keys = np.repeat(bases, goals.lengths) + _in_grid(stack, goals.values)
    keys = np.repeat(bases, paths.lengths) + _in_grid(stack, paths.values)
    wanted = np.zeros(len(paths) * (stack.size + 1), bool)
    wanted[goal_keys] = True
    return wanted[keys], keys, goal_keys


def _unmet_subgoals(stack: Stack, paths: Ragged, goals: Ragged) -> Integers:
    """Takes every row's first subgoal, then every second one, and looks up the next visit to each."""
    span, count = len(paths.values) + 1, len(paths)
    on_subgoal, keys, goal_keys = _on_subgoals(stack, paths, goals)
    places = np.flatnonzero(on_subgoal)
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
