"""Signs that a run's score is not the model's doing: another maze, other rows, a shifted file."""

from collections.abc import Iterator, Mapping

import numpy as np

from maze_explorer.errors import MazeExplorerError
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.matches import NO_ROW
from maze_explorer.planning.scoring.entries import Entries
from maze_explorer.planning.scoring.fields import Fields
from maze_explorer.planning.scoring.matching import (
    POOR_FIT,
    Matching,
    first_slip,
    fit,
    match_rows,
)
from maze_explorer.planning.scoring.ragged import Ragged
from maze_explorer.planning.scoring.targets import Reference, Targets, load_targets, split_names

_ENOUGH_ROWS = 5
_OTHER_SPLIT_ROWS = 5000
_SAMPLE_ROWS = 1000


def field_warnings(fields: Fields, entries: Entries, matching: Matching, targets: Targets) -> Iterator[str]:
    if fields.rivals:
        yield (
            f"The rows have {' and '.join(map(repr, fields.rivals))} beside {fields.paths[0]!r}, which was "
            f"scored. If {fields.paths[0]!r} is the target or another run's output, name the field that "
            "holds the prediction."
        )
    elif fields.spare and _are_the_targets(entries, matching, targets):
        yield (
            f"The paths under {fields.paths[0]!r} equal the dataset's targets. If the prediction is under "
            f"another key ({', '.join(fields.spare[:10])}), name that field."
        )


def _are_the_targets(entries: Entries, matching: Matching, targets: Targets) -> bool:
    matched = np.flatnonzero(entries.readable & (matching.rows != NO_ROW))[:_SAMPLE_ROWS].tolist()
    try:
        return bool(matched) and all(
            tuple(entries.paths[entry]) == targets.example(int(matching.rows[entry])).path
            for entry in matched
        )
    except MazeExplorerError:
        return False  # Scoring needs only the subgoals, so a faulty target must not stop the run.


def maze_warnings(entries: Entries, matching: Matching, maze: Maze, offset: int) -> Iterator[str]:
    """A trained model writes only cells that it has seen, so it seldom enters a wall."""
    sample = entries.take(np.flatnonzero(entries.readable)[:_SAMPLE_ROWS])
    if (stop := _foreign_stop(sample.paths, maze)) is not None:
        yield (
            f"Most paths end in {stop + offset}, which is outside the grid and counts as a bad token. "
            "If it is your padding or end token, cut it off: only xlm-core's token ids are understood."
        )
        return
    blocked_goals = _off_the_floor(sample.subgoals.take(sample.has_subgoals), maze)
    blocked_paths = _off_the_floor(sample.paths, maze)
    confirmed = matching.method == "subgoals" and np.mean(matching.rows != NO_ROW) > 0.5
    if confirmed:
        return
    if blocked_goals > len(sample) / 100:
        sign = f"{blocked_goals / len(sample):.0%} of the rows have a subgoal"
    elif blocked_paths >= max(_ENOUGH_ROWS, len(sample) / 5):
        sign = f"{blocked_paths / len(sample):.0%} of the paths have a cell"
    else:
        return
    yield (
        f"This run may have been made on another maze: {sign} in a wall or outside the grid. "
        "Check the family, tier and seed, whether the numbers are cells or ids, "
        "and that pairs are (row, col)."
    )


def _foreign_stop(paths: Ragged, maze: Maze) -> int | None:
    lasts = paths.at(paths.ends - 1, 0)
    values, counts = np.unique(lasts[lasts >= maze.size], return_counts=True)
    return int(values[counts.argmax()]) if counts.max(initial=0) > max(1, len(paths) / 2) else None


def _off_the_floor(rows: Ragged, maze: Maze) -> int:
    """Rows with a number that is no free cell. Special tokens say nothing about the maze."""
    blocked = np.append(maze.grid.ravel().astype(bool), True)
    return int((rows.find(lambda cells: (cells >= 0) & blocked[cells.clip(0, maze.size)]) < rows.ends).sum())


def row_warnings(
    entries: Entries, matching: Matching, counts: Mapping[str, int], targets: Targets, reference: Reference
) -> Iterator[str]:
    if targets.split is None:
        return
    if matching.method == "subgoals":
        strangers = int((entries.has_subgoals & (matching.rows == NO_ROW)).sum())
        if 2 * strangers > entries.has_subgoals.sum():
            yield (
                f"{_predictions(strangers, 'has', 'have')} subgoals that no {targets.split} row has. "
                "Each is scored on its own subgoals. "
                f"{_likely_cause(entries, matching, targets, reference)}"
            )
    else:
        yield from _order_warnings(entries, matching, counts, targets, reference)
    if counts["repeated"]:
        yield (
            f"{_predictions(counts['repeated'], 'repeats', 'repeat')} a row, as when a second evaluation "
            "is appended to a log. All of them count."
        )


def _order_warnings(
    entries: Entries, matching: Matching, counts: Mapping[str, int], targets: Targets, reference: Reference
) -> Iterator[str]:
    share = fit(matching.rows, entries, targets)
    if share < POOR_FIT and entries.paths.lengths.any():
        yield (
            f"Matched by {matching.method}, only {share:.0%} of the paths' ends are their row's "
            "first and last subgoal, so these may be the wrong rows. "
            f"{_likely_cause(entries, matching, targets, reference)}"
        )
    elif matching.method == "line" and (slip := first_slip(matching.rows, entries, targets)) is not None:
        yield (
            f"From about line {entries.lines[slip]:,} on, the paths fit a neighbouring row "
            "better than their own. A line may have been lost or added before it."
        )
    elif matching.method == "line" and counts["missing"]:
        yield (
            f"There are fewer predictions than {targets.split} rows. Matching by line takes the "
            f"{counts['missing']:,} without one to be the last."
        )
    if beyond := int((entries.readable & (matching.rows == NO_ROW)).sum()):
        yield (
            f"{_predictions(beyond, 'has', 'have')} no {targets.split} row to be scored on. "
            "Each counts as a failure."
        )
    differing = sum(
        tuple(entries.subgoals[entry]) != targets.subgoals[matching.rows[entry]]
        for entry in np.flatnonzero(entries.has_subgoals & (matching.rows != NO_ROW)).tolist()
    )
    if differing:
        yield (
            f"{_predictions(differing, 'carries', 'carry')} other subgoals than the matched row. "
            "Each is scored on the row's."
        )


def _predictions(count: int, singular_verb: str, plural_verb: str) -> str:
    return f"1 prediction {singular_verb}" if count == 1 else f"{count:,} predictions {plural_verb}"


def _likely_cause(entries: Entries, matching: Matching, targets: Targets, reference: Reference) -> str:
    head = entries.take(np.arange(min(len(entries), _SAMPLE_ROWS)))
    for split in split_names(reference):
        if split != targets.split and _fits(head, matching.method, reference, split):
            return f"They fit the {split} split: choose that one."
    return (
        "The run may come from another dataset. A seed gives xlm-core's maze but not its rows, "
        "so use the folder that the model was evaluated on."
    )


def _fits(entries: Entries, method: str, reference: Reference, split: str) -> bool:
    try:
        targets = load_targets(reference, split, _OTHER_SPLIT_ROWS)
        rows = match_rows(entries, targets, method).rows
    except MazeExplorerError:
        return False  # A fault in a split that was not asked for must not stop the run.
    return bool(np.mean(rows != NO_ROW) > 0.5) and (method == "subgoals" or fit(rows, entries, targets) > 0.5)
