"""Whether one sequence solves its subgoals, and if not, why.

The primary kind of a failure is that of its first bad step. With no bad step it is `out_of_order`, else
`skipped_subgoal`, else `stopped_short`, else `too_long`.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from maze_explorer.drawing.plottable import Plottable
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.rule import illegal_steps, is_too_long, longest_allowed, shortest_length
from maze_explorer.planning.tokens import token_name
from maze_explorer.plurals import counted

KINDS = (
    "unparseable",
    "empty",
    "bad_token",
    "wall",
    "jump",
    "stay",
    "stopped_short",
    "skipped_subgoal",
    "out_of_order",
    "too_long",
    "broken",
    "stray_marks",
)

_STATUS_COLOURS = {"reached": "#007a5a", "out_of_order": "#a8568a", "missed": "#c24e00"}


class Drawn(NamedTuple):
    """What else there is to say of an answer that is drawn on the grid."""

    codes: bytes
    marks: tuple[int, ...]
    strays: tuple[int, ...]
    gaps: tuple[int, ...]
    """The fewest cells that would join the ends."""
    redrawn: tuple[int, ...]
    """Cells that are neither marked nor as in the question."""
    cell_accuracy: float | None


@dataclass(frozen=True)
class Verdict(Plottable):
    """Step N is `cells[N]`. `kinds` starts with the primary one, and is empty for a success."""

    maze: Maze = field(repr=False)
    cells: Sequence[int] = field(repr=False)
    subgoals: tuple[int, ...]
    kinds: tuple[str, ...]
    bad_steps: Mapping[int, str] = field(repr=False, hash=False)
    subgoal_status: tuple[str, ...]
    subgoal_steps: tuple[int | None, ...]
    """The visit that counts for a reached subgoal, and the first visit of one that is out of order."""
    sentence: str
    length_limit: int | None = field(default=None, repr=False)
    target: Sequence[int] | None = field(default=None, repr=False)
    """The dataset's own walk, if the row is known."""
    drawn: Drawn | None = field(default=None, repr=False)
    """For a drawing. `cells` is then the shortest route through its marks."""

    @property
    def success(self) -> bool:
        return not self.kinds

    @cached_property
    def optimal(self) -> bool:
        """Whether it is a success of the shortest possible length."""
        return self.success and len(self.cells) == shortest_length(self.maze, self.subgoals)

    @property
    def exact(self) -> bool:
        return self.success and (self.drawn.cell_accuracy == 1 if self.drawn else self.cells == self.target)

    @property
    def kind(self) -> str:
        return self.kinds[0] if self.kinds else "ok"

    @property
    def first_bad_step(self) -> int | None:
        return min(self.bad_steps, default=None)

    def _repr_png_(self) -> bytes:
        from maze_explorer.maze.picture import draw_maze, png_bytes

        drawn = [
            (cell, _STATUS_COLOURS[status])
            for cell, status in zip(self.subgoals, self.subgoal_status, strict=True)
            if 0 <= cell < self.maze.size
        ]
        # A bad token has no place in the grid, so the cell before it is marked.
        upto = () if self.first_bad_step is None else self.cells[: self.first_bad_step + 1]
        picture = draw_maze(
            self.maze.grid,
            self.cells,
            [cell for cell, _ in drawn],
            dots=self.drawn.marks if self.drawn else (),
            subgoal_colours=[colour for _, colour in drawn],
            bad_cell=next((cell for cell in reversed(upto) if 0 <= cell < self.maze.size), None),
        )
        return png_bytes(picture)


def judge(
    maze: Maze, cells: Sequence[int], subgoals: Sequence[int], length_limit: int | None = None
) -> Verdict:
    """`cells` is the path alone, without prompt, EOS or padding. A value outside the grid is a bad token."""
    cells, subgoals = tuple(map(int, cells)), tuple(map(int, subgoals))
    return explain(maze, cells, subgoals, illegal_steps(maze, cells), range(len(cells)), length_limit)


def explain(
    maze: Maze,
    cells: Sequence[int],
    subgoals: tuple[int, ...],
    suspect_steps: Iterable[int],
    visits: Iterable[int],
    length_limit: int | None,
) -> Verdict:
    """`judge` for a caller that knows which steps may be bad, and which may be on a subgoal."""
    if not cells or not subgoals:
        sentence = "There are no subgoals to visit." if cells else "The prediction is empty."
        return _failure(maze, cells, subgoals, "empty", sentence)
    bad_steps = {step: kind for step in suspect_steps if (kind := _step_fault(maze, cells, step))}
    status, steps = _visits(cells, subgoals, visits)
    unmet = _unmet(status)
    too_long = is_too_long(maze, len(cells), subgoals, length_limit)
    kinds = tuple(dict.fromkeys([*bad_steps.values(), *unmet, *["too_long"] * too_long]))
    if bad_steps:
        sentence = _step_sentence(cells, *next(iter(bad_steps.items())))
    elif unmet:
        sentence = _subgoal_sentence(cells, subgoals, steps, *next(iter(unmet.items())))
    elif too_long:
        most = longest_allowed(max(length_limit or 0, shortest_length(maze, subgoals)))
        sentence = f"The path reaches every subgoal, but has {len(cells):,} cells where {most:,} are allowed."
    else:
        sentence = success_sentence(len(cells), len(subgoals))
    return Verdict(maze, cells, subgoals, kinds, bad_steps, status, steps, sentence, length_limit)


def success_sentence(cells: int, subgoals: int) -> str:
    goals = {1: "the subgoal", 2: "both subgoals in order"}.get(
        subgoals
    ) or f"all {subgoals} subgoals in order"
    return f"The path reaches {goals}, in {counted(cells, 'cell')}."


def unparseable(maze: Maze, subgoals: Sequence[int], reason: str) -> Verdict:
    return _failure(maze, (), tuple(subgoals), "unparseable", f"This row cannot be scored: {reason}.")


def _failure(maze: Maze, cells: Sequence[int], goals: tuple[int, ...], kind: str, sentence: str) -> Verdict:
    return Verdict(maze, cells, goals, (kind,), {}, ("missed",) * len(goals), (None,) * len(goals), sentence)


def _step_fault(maze: Maze, cells: Sequence[int], step: int) -> str | None:
    cell = cells[step]
    if not 0 <= cell < maze.size:
        return "bad_token"
    if maze.walls[cell]:
        return "wall"
    if step == 0 or not 0 <= cells[step - 1] < maze.size:
        return None
    (row, column), (last_row, last_column) = maze.position(cell), maze.position(cells[step - 1])
    return {0: "stay", 1: None}.get(abs(row - last_row) + abs(column - last_column), "jump")


def _visits(
    cells: Sequence[int], subgoals: Sequence[int], steps: Iterable[int]
) -> tuple[tuple[str, ...], tuple[int | None, ...]]:
    """The reached subgoals are the most that the path visits in order, so one slip marks one subgoal."""
    visits: dict[int, list[int]] = {cell: [] for cell in subgoals}
    for step in steps:
        if (cell := cells[step]) in visits:
            visits[cell].append(step)
    visited = [index for index, cell in enumerate(subgoals) if visits[cell]]
    reached = _earliest_in_order(visits, subgoals, visited)
    if len(reached) < len(visited):
        reached = _earliest_in_order(visits, subgoals, _longest_chain(visits, subgoals))
    status = tuple(
        "reached" if index in reached else "out_of_order" if visits[cell] else "missed"
        for index, cell in enumerate(subgoals)
    )
    counted = tuple(reached.get(index, next(iter(visits[cell]), None)) for index, cell in enumerate(subgoals))
    return status, counted


def _earliest_in_order(
    visits: Mapping[int, list[int]], subgoals: Sequence[int], chain: Iterable[int]
) -> dict[int, int]:
    """The step for each subgoal of `chain`, up to the first that has no visit in its turn."""
    steps, last = {}, -1
    for index in chain:
        own = visits[subgoals[index]]
        if own[-1] <= last:
            break
        last = steps[index] = own[bisect_right(own, last)]
    return steps


def _longest_chain(visits: Mapping[int, list[int]], subgoals: Sequence[int]) -> tuple[int, ...]:
    """Built from the end, so that of two subgoals that swapped places, the one visited early is left out."""
    # chains[n] is the latest step at which n subgoals in order can start, and those subgoals.
    chains: list[tuple[float, tuple[int, ...]]] = [(math.inf, ())]
    for index in reversed(range(len(subgoals))):
        own = visits[subgoals[index]]
        for start, chain in chains[::-1]:
            if earlier := bisect_left(own, start):
                longer = (own[earlier - 1], (index, *chain))
                if len(chain) + 1 == len(chains):
                    chains.append(longer)
                elif longer[0] >= chains[len(chain) + 1][0]:
                    chains[len(chain) + 1] = longer
    return chains[-1][1]


def _unmet(status: Sequence[str]) -> dict[str, int]:
    """Each kind of unmet subgoal with the first subgoal that shows it, the primary kind first."""
    after_last_visited = max((index + 1 for index, one in enumerate(status) if one != "missed"), default=0)
    unmet = {}
    if "out_of_order" in status:
        unmet["out_of_order"] = status.index("out_of_order")
    if "missed" in status[:after_last_visited]:
        unmet["skipped_subgoal"] = status.index("missed")
    if after_last_visited < len(status):
        unmet["stopped_short"] = after_last_visited
    return unmet


def _step_sentence(cells: Sequence[int], step: int, kind: str) -> str:
    cell = cells[step]
    if kind == "bad_token":
        return f"Step {step} is {token_name(cell)}, which is not a cell of this maze."
    if kind == "wall":
        return f"Step {step} enters the wall at cell {cell}."
    if kind == "stay":
        return f"Step {step} stays on cell {cell}."
    return f"Step {step} jumps from cell {cells[step - 1]} to cell {cell}."


def _subgoal_sentence(
    cells: Sequence[int], subgoals: Sequence[int], steps: Sequence[int | None], kind: str, index: int
) -> str:
    subgoal = f"subgoal {index + 1} (cell {token_name(subgoals[index])})"
    if kind == "out_of_order":
        return f"The path visits {subgoal} at step {steps[index]}, but never in its turn."
    if kind == "skipped_subgoal":
        return f"The path skips {subgoal} and goes on to a later one."
    return f"The path stops at cell {cells[-1]} without reaching {subgoal}."
