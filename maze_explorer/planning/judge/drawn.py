"""The verdict on a path that is drawn on the grid, for one row and for many at once.

A drawing has no order. It succeeds if, on the true maze, its marks join the two ends and every one is needed.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import around, shortest_path
from maze_explorer.planning.distances import measure
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.bulk import CODES
from maze_explorer.planning.judge.ragged import Integers
from maze_explorer.planning.judge.verdict import Drawn, Verdict, success_sentence
from maze_explorer.planning.marks import MARK, Codes, drawn
from maze_explorer.planning.stack import Stack
from maze_explorer.plurals import counted


def marks_in(codes: bytes, ends: Sequence[int]) -> list[int]:
    return [
        cell for cell in np.flatnonzero(np.frombuffer(codes, np.uint8) == MARK).tolist() if cell not in ends
    ]


def route_in(maze: Maze, ends: Sequence[int], marks: Sequence[int]) -> list[int]:
    """The shortest through the marked free cells. Empty if there is none."""
    closed = bytearray([1]) * maze.size
    for cell in (*marks, *ends):
        closed[cell] = maze.walls[cell]
    return shortest_path(replace(maze, walls=bytes(closed)), *ends) or []


def is_solution(maze: Maze, ends: Sequence[int], marks: Sequence[int]) -> bool:
    return len(route_in(maze, ends, marks)) == len(marks) + 2


def judge_drawing(row: Example, codes: bytes) -> Verdict:
    """`row` has two subgoals, and no path if its target is unknown."""
    maze, ends, answer = row.maze, row.subgoals, np.frombuffer(codes, np.uint8)
    marks = marks_in(codes, ends)
    route, on_walls = route_in(maze, ends, marks), [cell for cell in marks if maze.walls[cell]]
    strays = sorted(set(marks).difference(route, on_walls)) if route else []
    gaps = [] if route or not marks else _gaps(maze, ends, set(marks))
    faults = {
        "empty": not (route or marks) and "The drawing has no marks.",
        "wall": on_walls and f"It marks {counted(len(on_walls), 'wall')}, the first at cell {on_walls[0]}.",
        "broken": marks
        and not route
        and "The marks do not join the ends"
        + (f": they lack {counted(len(gaps), 'cell')}, the first at {gaps[0]}." if gaps else "."),
        "stray_marks": strays
        and f"The marks join the ends, but {counted(len(strays), 'mark is', 'marks are')} not needed.",
    }
    kinds = tuple(kind for kind, sentence in faults.items() if sentence)
    question, label = (np.frombuffer(drawn(maze, ends, path), np.uint8) for path in ((), row.path))
    redrawn = tuple(sorted(set(np.flatnonzero(answer != question).tolist()).difference(marks)))
    accuracy = float((answer == label).mean()) if len(row.path) else None
    return Verdict(
        maze=maze,
        cells=tuple(route),
        subgoals=ends,
        kinds=kinds,
        bad_steps={},
        subgoal_status=("reached", "reached" if route else "missed"),
        subgoal_steps=(0, len(route) - 1) if route else (None, None),
        sentence=str(faults[kinds[0]]) if kinds else success_sentence(len(route), 2),
        drawn=Drawn(codes, tuple(marks), tuple(strays), tuple(gaps), redrawn, accuracy),
    )


def _gaps(maze: Maze, ends: Sequence[int], marks: set[int]) -> list[int]:
    """By a search in which a marked cell costs nothing."""
    came_from, queue, beside = {ends[0]: ends[0]}, deque(ends[:1]), around(maze)
    while queue and ends[1] not in came_from:
        for other in beside[cell := queue.popleft()]:
            if other not in came_from and not maze.walls[other]:
                came_from[other] = cell
                queue.appendleft(other) if other in marks else queue.append(other)
    path = [came_from.get(ends[1], ends[0])]
    while path[-1] != ends[0]:
        path.append(came_from[path[-1]])
    return [cell for cell in path[-2::-1] if cell not in marks]


def judge_drawings(
    stack: Stack, ends: Integers, answers: Codes, questions: Codes, labels: Codes
) -> dict[str, Any]:
    """It agrees with `judge_drawing`, row for row. Each array has a line for each row."""
    rows, walls = np.arange(len(answers)), stack.walls[stack.which].reshape(answers.shape)
    marked = answers == MARK
    marked[rows[:, None], ends] = False
    closed = ~marked
    closed[rows[:, None], ends] = False
    moves = measure(Stack((closed | walls).reshape(-1, *stack.walls.shape[1:]), rows), ends[:, 0], ends[:, 1])
    counts = marked.sum(axis=1)
    faults = {
        "empty": (moves < 0) & (counts == 0),
        "wall": (marked & walls).any(axis=1),
        "broken": moves < 0,
        "stray_marks": counts != moves - 1,
    }
    return {
        "kinds": np.select([*faults.values()], [CODES[kind] for kind in faults], CODES["ok"]),
        "lengths": counts + 2,
        "redrawn_cells": ((answers != questions) & ~marked).sum(axis=1),
        "cell_accuracy": (answers == labels).mean(axis=1),
        "copy_accuracy": (questions == labels).mean(axis=1),
    }
