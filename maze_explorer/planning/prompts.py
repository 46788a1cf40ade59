"""A planning row as a question for a chat model, in each form of maze and of answer."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze, blank
from maze_explorer.maze.picture import png_bytes
from maze_explorer.maze.search import shortest_path
from maze_explorer.outputs.reading import CELLS, GRID, MOVES, PICTURE
from maze_explorer.planning.chat import ground_truth
from maze_explorer.planning.example import Example
from maze_explorer.planning.marks import as_drawing, drawn
from maze_explorer.planning.picture import model_picture, require_size
from maze_explorer.planning.rule import longest_allowed
from maze_explorer.prompting.maze_text import COORDINATES, TEXT_FORMS, maze_fields
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.prompting.template import Template

_OF_A_PICTURE = (
    "The picture shows a maze of {{ height }} rows and {{ width }} columns, in which a dark cell is a wall "
    "and a white cell is free. Rows and columns are numbered at its edges. Each subgoal is a yellow disc "
    "with its number, on a free cell."
)
_QUESTION = """\
Find a walk that visits these subgoals in order:
{% for subgoal in subgoals %}
Subgoal {{ loop.index }} is {{ subgoal }}.
{% endfor %}

Each step goes one cell up, down, left or right, onto a free cell. """

# Cells are pairs, since a plain number may be a cell or a token id, and only a whole run shows which.
# Each form ends with a final answer that holds no walk, so that a copy of the prompt is never one.
_IN_CELLS = """\
The walk may use a cell more than once.
{% if max_length %}
It may be at most {{ max_length }} cells long.
{% endif %}
End your reply with one line that lists every cell of the walk, from its start to its end, in this form:
Final answer: (row, column), (row, column), (row, column)"""
_IN_MOVES = """\
The walk may use a cell more than once.
{% if max_length %}
It may have at most {{ max_length - 1 }} steps.
{% endif %}
The walk starts on subgoal 1. Up is towards row 0, and left is towards column 0.
End your reply with one line that has the word up, down, left or right for every single step, in this form:
Final answer: direction, direction, direction"""
_ON_THE_GRID = """\
The walk must hold no cell that it could do without.
End your reply with the whole maze, as {{ height }} lines of {{ width }} characters. Write # for a wall, \
S for subgoal 1, G for subgoal 2, o for every other cell of the walk, and . for every other free cell. \
Put the maze below this line:
Final answer:"""


class _AnswerForm(NamedTuple):
    request: str
    """How a built-in template ends."""
    write: Callable[[Example], str]


def _cells(row: Example) -> str:
    pairs = _pairs(blank(row.maze.height, row.maze.width))
    return "Final answer: " + ", ".join(map(pairs.__getitem__, row.path))


def _moves(row: Example) -> str:
    words = {-1: "left", 1: "right", -row.maze.width: "up", row.maze.width: "down"}
    steps = pairwise(row.path[row.subgoal_pos[0] :])
    return "Final answer: " + ", ".join(words.get(after - before, "?") for before, after in steps)


def _drawing(row: Example) -> str:
    """The row's own path may touch itself, and then has marks that a drawing could do without."""
    codes = drawn(row.maze, row.subgoals, shortest_path(row.maze, *row.subgoals) or ())
    return f"Final answer:\n{as_drawing(codes, row.maze.width)}"


@lru_cache(maxsize=8)
def _pairs(maze: Maze) -> list[str]:
    return [str(maze.position(cell)) for cell in range(maze.size)]


_ANSWER_FORMS: Mapping[str, _AnswerForm] = {
    CELLS: _AnswerForm(_IN_CELLS, _cells),
    MOVES: _AnswerForm(_IN_MOVES, _moves),
    GRID: _AnswerForm(_ON_THE_GRID, _drawing),
}


@lru_cache(maxsize=16)
def built_in_template(options: PromptOptions) -> Template:
    options.refuse("applies to exits datasets only", "prompt_variant")
    options.refuse("does not apply to planning datasets", "point_scale", "point_order")
    opening = _OF_A_PICTURE if options.show == PICTURE else TEXT_FORMS[options.show or GRID].opening
    request = _ANSWER_FORMS[options.answer or CELLS].request
    return Template(f"{opening}\n\n{COORDINATES}\n\n{_QUESTION}{request}")


def chat_prompt(row: Example, options: PromptOptions, index: int | None) -> ChatPrompt:
    show, answer, built_in = options.show or GRID, options.answer or CELLS, built_in_template(options)
    if answer == GRID and len(row.subgoals) != 2:
        which = "this row" if index is None else f"row {index:,}"
        problem = f"a drawing has no order, so it needs 2 subgoals, and {which} has {len(row.subgoals)}"
        raise SettingsError("answer", f"{problem}; use cells or moves")
    fields = {
        **maze_fields(row.maze, show),
        "subgoals": list(map(row.maze.position, row.subgoals)),
        "max_length": row.length_limit and longest_allowed(row.length_limit),
        "show": show,
        "answer": answer,
    }
    prompt = ChatPrompt(
        # The subgoals prove which row a reply is for, and the index tells rows apart that share them.
        id={**({} if index is None else {"index": index}), "subgoals": list(row.subgoals)},
        text=(options.template or built_in).render(fields),
        png=None,
        ground_truth=ground_truth(row, answer),
        right_reply=partial(_ANSWER_FORMS[answer].write, row),
        options={"shown_as": show, "answer_form": answer, "values": CELLS, "pairs": CELLS},
        earlier_text=None if options.template else lambda: built_in.render(fields | {"max_length": None}),
    )
    if show != PICTURE:
        return prompt
    require_size(row.maze)
    draw = partial(model_picture, row.maze, row.subgoals)
    return replace(prompt, picture=draw, png=lambda: png_bytes(draw()), drawn_from=row.maze.code)
