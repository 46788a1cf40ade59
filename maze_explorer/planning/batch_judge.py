"""Arrays of tokens, judged against rows that were prepared once. It agrees with the scorer, row for row."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from maze_explorer.outputs.reading import NONE, Reading
from maze_explorer.planning.dataset.targets import Targets, path_digest
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.bulk import CODES, judge_all
from maze_explorer.planning.judge.ragged import Integers, Ragged
from maze_explorer.planning.judge.variables import row_variables
from maze_explorer.planning.parse.drawings import drawn_numbers
from maze_explorer.planning.parse.walks import Walk, answer_for, walk_of
from maze_explorer.planning.parse.written_tokens import LARGEST
from maze_explorer.planning.rule import SLACK
from maze_explorer.planning.stack import stacks
from maze_explorer.processes.workers import no_progress


class BatchJudge:
    def __init__(self, targets: Targets, bare: Example, reading: Reading) -> None:
        count = len(targets)
        self._rows = targets.held or [
            Example(bare.maze, (), each, (), bare.length_limit) for each in targets.subgoals
        ]
        self._targets, self._reading, self._subgoals = targets, reading, Ragged.of(targets.subgoals)
        which = np.arange(count) * bool(targets.held)
        self._stacks = list(stacks([row.maze for row in targets.held or [bare]], which))
        self._shortest = np.zeros(count, int)
        for rows, stack in self._stacks:
            none = np.zeros(len(rows), bool)
            variables = row_variables(stack, self._subgoals.take(rows), none, none, no_progress)
            self._shortest[rows] = variables["optimal_length"].to_numpy(int, na_value=0)
        self._allowed = SLACK * np.maximum([row.length_limit or np.inf for row in self._rows], self._shortest)

    def __call__(self, array: np.ndarray, rows: Integers) -> Mapping[str, np.ndarray] | None:
        """None for what only the scorer can read."""
        if array.shape[1] < 3 or np.abs(array).max() >= LARGEST:
            return None
        walks, has_many = [], bool(self._targets.held)
        is_padded = self._reading.padding != NONE and int(self._reading.padding or 0) in array
        reading = self._reading if is_padded else replace(self._reading, padding=NONE)
        for tokens, row in zip(array.astype(np.int32), rows.tolist(), strict=True):
            written = Walk(tokens, drawing=drawn_numbers(tokens))
            walk = walk_of(written, {}, reading, has_many_mazes=has_many)
            cells, drawing, problem = answer_for(walk, self._rows[row])
            if drawing or problem:
                return None
            walks.append(cells)
        paths, kinds = Ragged.joined(walks), np.empty(len(rows), np.int8)
        for own, stack in self._stacks:
            if len(at := np.flatnonzero(np.isin(rows, own))):
                asked, mazes = rows[at], stack.take(np.searchsorted(own, rows[at]))
                kinds[at], _ = judge_all(
                    mazes, paths.take(at), self._subgoals.take(asked), self._allowed[asked]
                )
        success, digests = kinds == CODES["ok"], self._targets.path_digests
        exact = success.copy()
        exact[success] = [
            path_digest(walks[at]) == digests[rows[at]] for at in np.flatnonzero(success).tolist()
        ]
        optimal = success & (paths.lengths == self._shortest[rows])
        return {"success": success, "optimal": optimal, "exact": exact, "kind": kinds}
