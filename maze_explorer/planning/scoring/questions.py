"""The rows that a run's walks may answer, and how well a walk fits one."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.ids import Id
from maze_explorer.outputs.matching.questions import NO_ROW, Questions, Rows, within
from maze_explorer.planning.dataset.targets import Targets
from maze_explorer.planning.judge.ragged import Integers
from maze_explorer.planning.parse.moves import is_move, shift_of
from maze_explorer.planning.scoring.entries import Entries

_NO_CELL = -(2**40)


class WalkQuestions(Questions):
    content_name = "subgoals"
    least_fit = 0.3
    """A model that has learnt anything starts or ends on its subgoals more often than this."""
    least_lead = 1

    def __init__(
        self, entries: Entries, targets: Targets, maze: Maze, numbers: list[Id] | None = None
    ) -> None:
        self.entries, self.targets, self._maze, self._numbers = entries, targets, maze, numbers

    @property
    def sizes(self) -> Mapping[str, int]:
        return {self.targets.split: self.targets.size} if self.targets.split else {}

    def ids_in_answers(self) -> list[Id] | None:
        return self._numbers

    def by_content(self, *, insist: bool) -> Rows | None:
        entries = self.entries
        if entries.has_subgoals.sum() < (1 if insist else max(1, entries.readable.sum() / 2)):
            return None
        known = self.targets.rows
        return np.array([known.get(own, NO_ROW) for own in entries.subgoals.tuples()])

    def fit(self, split: str, rows: Rows) -> NDArray[np.float64]:
        """The share of a walk's two ends that are its row's first and last subgoal."""
        firsts, lasts = (np.append(ends, _NO_CELL - 1)[within(rows, len(ends))] for ends in self.targets.ends)
        starts, ends, shifts = self._ends
        met = np.where(
            is_move(starts),
            (lasts - firsts == shifts) & (rows != NO_ROW),
            ((starts == firsts) * 1 + (ends == lasts)) / 2,
        )
        return np.where(self.entries.paths.lengths > 0, met, np.nan)

    @cached_property
    def _ends(self) -> tuple[Integers, Integers, Integers]:
        """Each walk's first and last token and, for one that is given as moves, how far it leads."""
        paths = self.entries.paths
        starts, shifts = paths.at(paths.starts, _NO_CELL), np.zeros(len(paths), np.int64)
        for row in np.flatnonzero(is_move(starts)).tolist():
            shifts[row] = shift_of(paths[row], self._maze)
        return starts, paths.at(paths.ends - 1, _NO_CELL), shifts
