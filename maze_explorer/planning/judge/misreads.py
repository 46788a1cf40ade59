"""Signs that a run was made on another dataset or with another vocabulary."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.match import BY_LINE, BY_QUESTION, NO_ROW, Flags, Matching
from maze_explorer.outputs.note import NO_CELLS, OTHER_MAZE, OTHER_ROWS, STRAY_ENDS, Note, warning
from maze_explorer.outputs.record import LABEL
from maze_explorer.planning.dataset.targets import Targets, path_digest
from maze_explorer.planning.judge.ragged import Integers, Ragged
from maze_explorer.planning.marks import ends_in
from maze_explorer.planning.rule import solves, visits_in_order
from maze_explorer.plurals import counted

_ENOUGH_ROWS = 5
_SAMPLE_ROWS = 1000
_SAMPLE_FAILURES = 100
_MOST_ALIKE = 200
_NEARLY_ALL = 0.9
_CLEAR = 3
"""Standard errors, in a sign test."""
_WALKING_SHARE = 0.7
_LEAST_FIT = 0.3
"""A model that has learnt to walk starts or ends on its subgoals more often than this."""
_ANOTHER_DATASET = (
    "The run may come from another dataset. A seed gives xlm-core's maze but not its rows, so use the folder "
    "that the model was evaluated on."
)


def dataset_warnings(
    walks: Ragged,
    subgoals: Ragged,
    success: Flags,
    matching: Matching,
    targets: Targets,
    maze: Maze,
    is_vouched: bool,
) -> Iterator[Note]:
    rows = np.where(matching.rows < len(targets), matching.rows, NO_ROW)[matching.kept]
    strangers = (matching.rows[matching.kept] == NO_ROW) & (subgoals.lengths > 0)
    sample = np.flatnonzero((walks.lengths > 0) & (subgoals.lengths > 0))[:_SAMPLE_ROWS]
    paths, goals, are_other_rows = walks.take(sample), subgoals.take(sample), False
    widths = len({row.maze.width for row in targets.held}) or 1
    if targets.held and matching.method == BY_QUESTION:
        if (rows == NO_ROW).all():
            yield warning(
                OTHER_MAZE,
                "No one row has the mazes that are logged with the outputs. Use the dataset that they answer "
                "or, where rows share a maze, also log their subgoals or index.",
            )
        return
    if matching.has_own_questions:
        if 2 * strangers.sum() <= (subgoals.lengths > 0).sum():
            return
        if are_other_rows := matching.split is not None:
            count = counted(int(strangers.sum()), "output has", "outputs have")
            text = f"{count} subgoals that no {matching.split} row has. Each is scored on its own subgoals."
            yield warning(OTHER_ROWS, f"{text} {_ANOTHER_DATASET}")
    elif is_vouched or not len(sample):
        return
    elif matching.reading.match in (BY_LINE, LABEL) and _are_swapped(walks, rows.tolist(), success, targets):
        text = f"Matched {matching.how}, most rows that fail are solved by another row's output."
        own = "grid" if targets.held else "subgoals"
        yield warning(STRAY_ENDS, f"{text} They may be out of order: give each its row's index or {own}.")
    elif success.mean() >= _LEAST_FIT:
        return
    elif (
        are_other_rows := _are_walks(paths, widths)
        and (fit := np.mean(_ends(paths) == _ends(goals))) < _LEAST_FIT
    ):
        text = f"Matched {matching.how}, only {fit:.0%} of the paths' ends are their row's own"
        yield warning(STRAY_ENDS, f"{text}, so these may be the wrong rows. {_ANOTHER_DATASET}")

    if targets.held:
        return
    blocked_goals, blocked_paths = _off_the_floor(goals, maze), _off_the_floor(paths, maze)
    if blocked_goals > max(1, len(sample) / 100):
        sign = f"{blocked_goals / len(sample):.0%} of the rows have a subgoal"
    elif (
        are_other_rows
        and _are_walks(paths, widths)
        and blocked_paths >= max(min(_ENOUGH_ROWS, len(sample)), len(sample) / 5, 2)
    ):
        sign = f"{blocked_paths / len(sample):.0%} of the paths have a cell"
    else:
        return
    yield warning(
        OTHER_MAZE,
        f"This run was made on another maze, or is misread: {sign} in a wall or outside the grid. Use the "
        "dataset that the model was tested on. If this is it, check that pairs are (row, col).",
    )


def drawing_warnings(
    drawings: Mapping[int, bytes], subgoals: Ragged, success: Flags, matching: Matching
) -> Iterator[Note]:
    """A model copies S and G from its question, so both elsewhere are another row's."""
    ends = ((ends_in(codes), subgoals[place]) for place, codes in drawings.items() if not success[place])
    moved = sum(bool(drawn) and drawn[0] != own[0] and drawn[1] != own[1] for drawn, own in ends)
    if moved > 1 and 2 * moved > (~success).sum():
        text = f"Matched {matching.how}, {moved:,} drawings have S and G in other places than their rows"
        yield warning(
            STRAY_ENDS, f"{text}, so these may be the wrong rows. Give each its row's index or its question."
        )
    by_row = pd.Series(success).groupby(matching.rows[matching.kept])
    gains = by_row.last().astype(int) - by_row.first() if drawings else pd.Series([0])
    if gains.sum() > _CLEAR * np.sqrt(gains.abs().sum()):
        yield warning(
            "steps_as_samples",
            "A row's last drawing succeeds far more often than its first, and all count as samples. "
            "If they are steps of a recursion, give the last as the output, and all as history.",
        )


def token_warnings(kinds: pd.Series) -> Iterator[Note]:
    if len(kinds) >= _ENOUGH_ROWS and kinds.isin(("empty", "bad_token")).mean() > _NEARLY_ALL:
        yield warning(
            NO_CELLS,
            "Nearly all walks are empty, or hold a token that is no cell. Check the field. For a vocabulary "
            "of your own, give token_offset, bos_id, eos_id and pad_id.",
        )


def _are_swapped(paths: Ragged, rows: list[int], success: Flags, targets: Targets) -> bool:
    """Whether the same walks in another order would mend most failures. Many rows share their ends."""
    failed = np.flatnonzero(~success & (paths.lengths > 0))[:_SAMPLE_FAILURES].tolist()
    if _are_others_targets([(paths[at], rows[at]) for at in failed], targets):
        return True
    # A place is an output's row, or a row without an output.
    places = [*rows, *set(range(len(targets))).difference(rows)]
    alike: dict[tuple[int, int], list[int]] = {(paths[at][0], paths[at][-1]): [] for at in failed}
    for place, row in enumerate(places):
        if row != NO_ROW and (ends := (targets.subgoals[row][0], targets.subgoals[row][-1])) in alike:
            alike[ends].append(place)
    holders = {place: place for each in alike.values() for place in each if success[place : place + 1].any()}

    @cache
    def solved_by(output: int) -> list[int]:
        path = paths[output]
        near = alike.get((path[0], path[-1]), [])[:_MOST_ALIKE]
        likely = (place for place in near if visits_in_order(path, targets.subgoals[places[place]]))
        return [at for at in likely if solves((row := targets.example(places[at])).maze, path, row.subgoals)]

    def settle(output: int, tried: set[int]) -> bool:
        """An augmenting path, as in bipartite matching."""
        for place in solved_by(output):
            if place not in tried and place != output:
                tried.add(place)
                if place not in holders or settle(holders[place], tried):
                    holders[place] = output
                    return True
        return False

    unmended = (output for output in failed if not settle(output, set()))
    return bool(failed) and not [*islice(unmended, len(failed) // 5, len(failed) // 5 + 1)]


def _are_others_targets(failures: Sequence[tuple[list[int], int]], targets: Targets) -> bool:
    """A model that ignores the inner subgoals can give targets too, but one for each pair of its own ends."""
    digests = {path_digest(path): (path[0], path[-1]) for path, _ in failures}
    ends = [(path, targets.subgoals[row]) for path, row in failures if row != NO_ROW]
    is_plain = all((path[0], path[-1]) == (own[0], own[-1]) for path, own in ends)
    is_plain &= len(set(digests.values())) == len(digests)
    return not is_plain and not digests.keys() - targets.path_digests


def _ends(rows: Ragged) -> Integers:
    return np.stack([rows.at(rows.starts, 0), rows.at(rows.ends - 1, 0)])


def _are_walks(paths: Ragged, widths: int) -> bool:
    """Whether most steps go to a neighbour in a grid of some width. An untrained model's do not."""
    strides = np.abs(np.diff(paths.compact().values))
    down = np.sort(np.unique(strides[strides > 1], return_counts=True)[1])[-widths:].sum()
    return bool((strides == 1).sum() + down > _WALKING_SHARE * len(strides))


def _off_the_floor(rows: Ragged, maze: Maze) -> int:
    """Rows with a number that is no free cell. Special tokens say nothing about the maze."""
    blocked = np.append(maze.grid.ravel().astype(bool), True)
    packed = rows.compact()
    return int(
        (packed.first((packed.values >= 0) & blocked[packed.values.clip(0, maze.size)]) < packed.ends).sum()
    )
