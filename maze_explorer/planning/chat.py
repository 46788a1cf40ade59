"""A planning row's ground truth for a trainer, and what a logged one or a logged prompt says."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import orjson

from maze_explorer.maze.grid import Maze, blank
from maze_explorer.maze.text import MAX_SIDE
from maze_explorer.outputs.reading import CELLS
from maze_explorer.planning.example import Example
from maze_explorer.validation import whole_number

_IN_PROMPT = re.compile(r"Subgoal \d+ is \((\d{1,4}), (\d{1,4})\)")
_IN_TRUTH = re.compile(r"""planning\\*+", ?\\*+"subgoals\\*+": ?\[(\d{1,9}(?:, ?\d{1,9})*)\]""")
_FORM_IN_TRUTH = re.compile(r"""answer_form\\*+"++: ?\\*+"++(moves|grid)""")
_OF_A_LIST = re.compile(r"Here is a maze of (\d{1,3}) rows and (\d{1,3}) columns\. Each line")


def ground_truth(row: Example, answer_form: str) -> str:
    fields: dict[str, Any] = {
        "subgoals": row.subgoals,
        "maze": row.maze.rows,
        "length_limit": row.length_limit,
    }
    fields |= {"frame": [row.frame.height, row.frame.width]} if row.frame else {}
    fields |= {} if answer_form == CELLS else {"answer_form": answer_form}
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
    elif size := _OF_A_LIST.match(text, prompt):
        free = set(re.findall(r"\((\d++), (\d++)\):", text[prompt:].partition("A cell is")[0]))
        down, across = ([*map(str, range(int(side)))] for side in size.groups())
        rows = ["".join("#."[(row, column) in free] for column in across) for row in down]
    else:
        rows = [
            row.replace(" ", "")
            for row in re.findall(r"Row ++\d++: ([#. ]++)", text[prompt:].partition("A cell is")[0])
        ]
    try:
        return Maze.from_rows(rows)
    except ValueError:
        return None


def answer_form_asked(text: str) -> str | None:
    """That of a ground truth in the text, unless it is the usual one."""
    return found[1] if (found := _FORM_IN_TRUTH.search(text)) else None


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
