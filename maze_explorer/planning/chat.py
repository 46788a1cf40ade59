"""A planning row as a question in words, for a chat model."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import orjson

from maze_explorer.maze.grid import Maze, blank
from maze_explorer.maze.text import MAX_SIDE
from maze_explorer.planning.example import Example
from maze_explorer.planning.rule import longest_allowed
from maze_explorer.validation import whole_number

# Cells are pairs, since a plain number may be a cell or a token id, and only a whole run shows which.
# The last line gives a final answer without a cell, so that a copy of the prompt is never a walk.
_PROMPT = """\
Here is a maze of {height} rows and {width} columns, in which # is a wall and . is a free cell.

{drawing}

A cell is written as (row, column). Rows count from 0 at the top, and columns from 0 at the left.

Find a walk that visits these subgoals in order:
{subgoals}

Each step goes one cell up, down, left or right, onto a free cell. The walk may use a cell more than once.
{limit}\
End your reply with one line that lists every cell of the walk, from its start to its end, in this form:
Final answer: (row, column), (row, column), (row, column)"""
_IN_PROMPT = re.compile(r"Subgoal \d+ is \((\d{1,4}), (\d{1,4})\)")
_IN_TRUTH = re.compile(r"""planning\\*+", ?\\*+"subgoals\\*+": ?\[(\d{1,9}(?:, ?\d{1,9})*)\]""")


def prompt_text(row: Example) -> str:
    maze, limit = row.maze, row.length_limit
    listed = (f"Subgoal {number} is {maze.position(cell)}." for number, cell in enumerate(row.subgoals, 1))
    return _PROMPT.format(
        height=maze.height,
        width=maze.width,
        drawing=_drawing(maze),
        subgoals="\n".join(listed),
        limit=f"It may be at most {longest_allowed(limit)} cells long.\n" if limit else "",
    )


def reply_text(maze: Maze, path: Sequence[int]) -> str:
    return "Final answer: " + ", ".join(map(_pairs(blank(maze.height, maze.width)).__getitem__, path))


def ground_truth(row: Example) -> str:
    fields: dict[str, Any] = {
        "subgoals": row.subgoals,
        "maze": row.maze.rows,
        "length_limit": row.length_limit,
    }
    fields |= {"frame": [row.frame.height, row.frame.width]} if row.frame else {}
    return orjson.dumps({"task": "planning", **fields}).decode()


def read_ground_truth(fields: Mapping[str, Any]) -> Example:
    """A row without its target."""
    maze, subgoals = _maze(*fields["maze"]), fields["subgoals"]
    if not subgoals or not all(type(cell) is int and maze.is_free(cell) for cell in subgoals):
        raise ValueError("the subgoals must be free cells of the maze")
    limit = fields.get("length_limit")
    limit = limit and whole_number("length_limit", limit, 1, 2**31)
    sides = [whole_number("frame", side, 1, MAX_SIDE) for side in fields.get("frame", ())]
    return Example(maze, (), tuple(subgoals), (), limit, blank(*sides) if sides else None)


def maze_asked(text: str) -> Maze | None:
    """That of the last prompt or ground truth in the text."""
    truth, prompt = text.rfind("planning"), text.rfind("Here is a maze of")
    if _IN_TRUTH.match(text, truth):
        rows = re.findall("[#.]+", text[truth:].partition("maze")[2].partition("]")[0])
    else:
        rows = [
            row.replace(" ", "")
            for row in re.findall(r"Row ++\d++: ([#. ]++)", text[prompt:].partition("A cell is")[0])
        ]
    try:
        return Maze.from_rows(rows)
    except ValueError:
        return None


def subgoals_asked(text: str, maze: Maze) -> tuple[int, ...] | None:
    """Those of a prompt or a ground truth that a harness has logged. Worked examples come first."""
    if truths := _IN_TRUTH.findall(text):
        return tuple(map(int, truths[-1].split(",")))
    pairs = [tuple(map(int, pair)) for pair in _IN_PROMPT.findall(text, max(0, text.rfind("Subgoal 1 is (")))]
    cells = (maze.cell(row, column) if column < maze.width else maze.size for row, column in pairs)
    return tuple(cells) if pairs and "visits these subgoals in order" in text else None


@lru_cache(maxsize=64)
def _maze(*rows: str) -> Maze:
    return Maze.from_rows(list(rows))


@lru_cache(maxsize=8)
def _pairs(maze: Maze) -> list[str]:
    return [str(maze.position(cell)) for cell in range(maze.size)]


@lru_cache(maxsize=8)
def _drawing(maze: Maze) -> str:
    """With spaces, so that a tokeniser gives each cell a token of its own."""
    digits = len(str(maze.height - 1))
    return "\n".join(f"Row {number:>{digits}}: {' '.join(row)}" for number, row in enumerate(maze.rows))
