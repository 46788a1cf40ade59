"""Signs that a run's score is not the model's doing: another maze, other rows, a shifted file."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from maze_explorer.errors import MazeExplorerError
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.matching.questions import BY_CONTENT, BY_LINE, NO_ROW, Matching, Rows
from maze_explorer.outputs.note import OTHER_ROWS, Note, warning
from maze_explorer.planning.dataset.targets import Reference, Targets, load_targets, split_names
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.planning.scoring.entries import Entries
from maze_explorer.planning.scoring.questions import WalkQuestions
from maze_explorer.plurals import counted

OTHER_MAZE = "other_maze"

_ENOUGH_ROWS = 5
_WALKING_SHARE = 0.7
_OTHER_SPLIT_ROWS = 5000
_SAMPLE_ROWS = 1000
_SAMPLE_FAILURES = 100
_MENDED_SHARE = 0.8
_MOST_ALIKE = 100
_UNMET_KINDS = ("stopped_short", "skipped_subgoal", "out_of_order")


def are_the_targets(entries: Entries, rows: Rows, targets: Targets) -> bool:
    matched = np.flatnonzero(entries.readable & (rows != NO_ROW))[:_SAMPLE_ROWS].tolist()
    try:
        return bool(matched) and all(
            tuple(entries.paths[entry]) == targets.example(int(rows[entry])).path for entry in matched
        )
    except MazeExplorerError:
        return False  # Scoring needs only the subgoals, so a faulty target must not stop the run.


def maze_warnings(
    entries: Entries, rows: Rows, matching: Matching, maze: Maze, offset: int, are_other_rows: bool
) -> Iterator[Note]:
    """A trained model writes only cells that it has seen, so it seldom enters a wall.

    The note OTHER_MAZE leaves no doubt. A weak model can cause the others.
    """
    sample = entries.take(np.flatnonzero(entries.readable)[:_SAMPLE_ROWS])
    if (stop := _foreign_stop(sample.paths, maze)) is not None:
        yield warning(
            "foreign_stop",
            f"Most paths end in {stop + offset}, which is outside the grid and counts as a bad token. "
            "If it is your padding or end token, cut it off: only xlm-core's token ids are understood.",
        )
        return
    blocked_goals = _off_the_floor(sample.subgoals.take(sample.has_subgoals), maze)
    blocked_paths = _off_the_floor(sample.paths, maze)
    if matching.method == BY_CONTENT and np.mean(rows != NO_ROW) > 0.5:
        return
    if blocked_goals > len(sample) / 100:
        sign, is_sure = f"{blocked_goals / len(sample):.0%} of the rows have a subgoal", blocked_goals > 1
    elif blocked_paths >= max(min(_ENOUGH_ROWS, len(sample)), len(sample) / 5, 2):
        sign = f"{blocked_paths / len(sample):.0%} of the paths have a cell"
        is_sure = are_other_rows and _are_walks(sample.paths)
    else:
        return
    claim = "was made on another maze, or is misread" if is_sure else "may have been made on another maze"
    yield warning(
        OTHER_MAZE if is_sure else "in_walls",
        f"This run {claim}: {sign} in a wall or outside the grid. Use the dataset that the model was tested "
        "on. If this is it, check whether the numbers are cells or ids, and that pairs are (row, col).",
    )


def _are_walks(paths: Ragged) -> bool:
    """Whether most steps go to a neighbour in a grid of some width. An untrained model's do not."""
    strides = np.abs(np.diff(paths.compact().values))
    down = np.unique(strides[strides > 1], return_counts=True)[1].max(initial=0)
    return bool((strides == 1).sum() + down > _WALKING_SHARE * len(strides))


def _foreign_stop(paths: Ragged, maze: Maze) -> int | None:
    lasts = paths.at(paths.ends - 1, 0)
    values, counts = np.unique(lasts[lasts >= maze.size], return_counts=True)
    return int(values[counts.argmax()]) if counts.max(initial=0) > max(1, len(paths) / 2) else None


def _off_the_floor(rows: Ragged, maze: Maze) -> int:
    """Rows with a number that is no free cell. Special tokens say nothing about the maze."""
    blocked = np.append(maze.grid.ravel().astype(bool), True)
    return int((rows.find(lambda cells: (cells >= 0) & blocked[cells.clip(0, maze.size)]) < rows.ends).sum())


def row_warnings(
    entries: Entries, rows: Rows, matching: Matching, kinds: pd.Series, targets: Targets, reference: Reference
) -> Iterator[Note]:
    if targets.split is None:
        return
    if matching.method == BY_CONTENT:
        strangers = int((entries.has_subgoals & (rows == NO_ROW)).sum())
        if 2 * strangers > entries.has_subgoals.sum():
            text = (
                f"{counted(strangers, 'output has', 'outputs have')} subgoals that no {targets.split} "
                "row has. Each is scored on its own subgoals."
            )
            yield _wrong_rows(text, entries, None, targets, reference)
        return
    questions = WalkQuestions(entries, targets, reference.maze)
    share = _mean_fit(questions, rows)
    if share < questions.least_fit and entries.paths.lengths.any():
        text = (
            f"Matched {matching.how}, only {share:.0%} of the paths' ends are their row's "
            "first and last subgoal, so these may be the wrong rows."
        )
        yield _wrong_rows(text, entries, rows, targets, reference)
    elif matching.method == BY_LINE and (slip := _first_slip(questions, rows)) is not None:
        yield warning(
            "slipped_line",
            f"From about line {entries.lines[slip]:,} on, the paths fit a neighbouring row "
            "better than their own. A line may have been lost or added before it.",
        )
    elif _are_swapped(entries, rows, kinds, targets):
        yield warning(
            "swapped_rows",
            f"Matched {matching.how}, most failures would succeed with the paths in another order. "
            "Give each output its row's index or subgoals.",
        )
    carrying = np.flatnonzero(entries.has_subgoals & (rows != NO_ROW))
    own = zip(entries.subgoals.take(carrying).tuples(), rows[carrying].tolist(), strict=True)
    if differing := sum(subgoals != targets.subgoals[row] for subgoals, row in own):
        yield warning(
            "other_subgoals",
            f"{counted(differing, 'output carries', 'outputs carry')} other subgoals than the matched row. "
            "Each is scored on the row's.",
        )


def anchor_warnings(entries: Entries, rows: Rows, matching: Matching, has_ids: bool) -> Iterator[Note]:
    """For subgoals from a history's first frame, which holds something else unless the model is anchored."""
    if matching.method != BY_CONTENT or matching.split is None:
        return
    own = rows[entries.has_subgoals]
    # A model that starts from the two ends is matched to the rows with no other subgoal, many times each.
    are_ends = entries.subgoals.lengths.max() <= 2 and len(np.unique(own)) < len(own)
    if are_ends or (own == NO_ROW).any():
        yield warning(
            "unanchored",
            "The first frame of each history was taken for its subgoals, but these do not fit the "
            f"{matching.split} rows one to one.",
            "If the model does not start from its subgoals",
            match="id" if has_ids else "line",
        )


def _mean_fit(questions: WalkQuestions, rows: Rows) -> float:
    fit = questions.fit("", rows)
    return 0.0 if np.isnan(fit).all() else float(np.nanmean(fit))


def _first_slip(questions: WalkQuestions, rows: Rows) -> int | None:
    """Where paths start to fit a neighbouring row better than their own, as after a lost or an added line."""
    own = questions.fit("", rows)
    for shift in (1, -1, 2, -2):
        moved = questions.fit("", np.where(rows == NO_ROW, NO_ROW, rows + shift))
        gains = np.nancumsum((moved - own)[::-1])[::-1]
        if gains.max() >= 3:
            return int(len(gains) - 1 - gains[::-1].argmax())
    return None


def _are_swapped(entries: Entries, rows: Rows, kinds: pd.Series, targets: Targets) -> bool:
    """Whether the same walks in another order would mend most failures. The ends alone do not show it."""
    matched = np.flatnonzero(entries.readable & (rows != NO_ROW))
    failed = matched[(kinds != "ok").to_numpy()[matched]]
    legal = failed[kinds.isin(_UNMET_KINDS).to_numpy()[failed]][:_SAMPLE_FAILURES].tolist()
    needed = _MENDED_SHARE * min(len(failed), _SAMPLE_FAILURES)
    if not legal or kinds.iloc[failed].isin(_UNMET_KINDS).mean() < _MENDED_SHARE:
        return False
    places: dict[tuple[int, int], list[int]] = {}
    for place, row in zip(matched.tolist(), rows[matched].tolist(), strict=True):
        places.setdefault((targets.subgoals[row][0], targets.subgoals[row][-1]), []).append(place)
    solver = {place: place for place in np.setdiff1d(matched, failed).tolist()}

    @cache
    def solves(entry: int) -> list[int]:
        path = entries.paths[entry]
        alike = places.get((path[0], path[-1]), [])[:_MOST_ALIKE]
        return [place for place in alike if _visits(path, targets.subgoals[rows[place]])]

    def settle(entry: int, tried: set[int]) -> bool:
        """An augmenting path, as in bipartite matching."""
        for place in solves(entry):
            if place not in tried and len(tried) < _MOST_ALIKE:
                tried.add(place)
                if place not in solver or settle(solver[place], tried):
                    solver[place] = entry
                    return True
        return False

    return sum(settle(entry, set()) for entry in legal) >= needed


def _visits(path: list[int], subgoals: tuple[int, ...]) -> bool:
    rest = iter(path)
    return all(cell in rest for cell in subgoals)


def _wrong_rows(
    text: str, entries: Entries, rows: Rows | None, targets: Targets, reference: Reference
) -> Note:
    head = np.arange(min(len(entries), _SAMPLE_ROWS))
    for split in split_names(reference):
        if split != targets.split and _fits(
            entries.take(head), None if rows is None else rows[head], reference, split
        ):
            return warning("other_split", f"{text} They fit the {split} split.", "To score that", split=split)
    return warning(
        OTHER_ROWS,
        f"{text} The run may come from another dataset. A seed gives xlm-core's maze but not its rows, "
        "so use the folder that the model was evaluated on.",
    )


def _fits(entries: Entries, rows: Rows | None, reference: Reference, split: str) -> bool:
    """By their subgoals, or else at these rows of the other split."""
    try:
        questions = WalkQuestions(entries, load_targets(reference, split, _OTHER_SPLIT_ROWS), reference.maze)
    except MazeExplorerError:
        return False  # A fault in a split that was not asked for must not stop the run.
    if rows is None:
        return bool(np.mean(questions.by_content(insist=True) != NO_ROW) > 0.5)
    placed = rows != NO_ROW
    return (
        bool(placed.any())
        and _mean_fit(WalkQuestions(entries.take(placed), questions.targets, reference.maze), rows[placed])
        > 0.5
    )
