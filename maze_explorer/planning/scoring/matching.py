"""Which row of the dataset each prediction answers."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.matches import NO_ROW
from maze_explorer.planning.scoring.entries import NO_INDEX, Entries
from maze_explorer.planning.scoring.ragged import Flags, Integers
from maze_explorer.planning.scoring.targets import Targets

MATCHES = ("auto", "subgoals", "index", "line")
POOR_FIT = 0.3
"""A model that has learnt anything starts or ends on its subgoals more often than this."""

_NO_CELL = -(2**40)
_CLEAR_LEAD = 0.2
_MOST_REPEATS = 64


@dataclass(frozen=True)
class Matching:
    """For each entry: its row or NO_ROW, and whether it is a prediction, which a blank line need not be."""

    method: str
    how: str
    rows: Integers
    kept: Flags


def match_rows(entries: Entries, targets: Targets, match: str) -> Matching:
    most = max(1, entries.readable.sum() / 2)
    if match == "subgoals" or (match == "auto" and entries.has_subgoals.sum() >= most):
        if not entries.has_subgoals.any():
            raise SettingsError("match", "the predictions do not carry their subgoals; use index or line")
        return _by_subgoals(entries, targets)
    if not len(targets):
        if entries.has_subgoals.any() and match == "auto":
            return _by_subgoals(entries, targets)
        raise SettingsError(
            "dataset",
            "it has no rows to match the predictions to. Give the dataset's folder, "
            "or predictions that carry their subgoals",
        )
    has_index = (entries.indices != NO_INDEX).sum() >= (1 if match == "index" else most)
    if match == "index" and not has_index:
        raise SettingsError("match", "the predictions have no index; use line, or add a key called index")
    by_line = _best(_line_matchings(entries, len(targets)), entries, targets)
    if match == "line" or not has_index:
        return by_line
    by_index = _best(_index_matchings(entries, len(targets)), entries, targets)
    lead = fit(by_line.rows, entries, targets) - fit(by_index.rows, entries, targets)
    foreign = 2 * (by_index.rows != NO_ROW).sum() < entries.readable.sum()
    return by_line if match == "auto" and (lead > _CLEAR_LEAD or foreign) else by_index


def fit(rows: Integers, entries: Entries, targets: Targets) -> float:
    """The share of the paths' ends that are their row's first and last subgoal."""
    given = entries.paths.lengths > 0
    return float(_ends_met(rows, entries, targets)[given].mean() / 2) if given.any() else 0.0


def first_slip(rows: Integers, entries: Entries, targets: Targets) -> int | None:
    """Where paths start to fit a neighbouring row better than their own, as after a lost or an added line."""
    own = _ends_met(rows, entries, targets)
    for shift in (1, -1, 2, -2):
        moved = _within(np.where(rows == NO_ROW, NO_ROW, rows + shift), len(targets))
        gains = np.cumsum((_ends_met(moved, entries, targets) - own)[::-1])[::-1]
        if gains.max() >= 6:
            return int(len(gains) - 1 - gains[::-1].argmax())
    return None


def _ends_met(rows: Integers, entries: Entries, targets: Targets) -> Integers:
    paths = entries.paths
    firsts, lasts = (np.append(ends, _NO_CELL - 1)[rows] for ends in targets.ends)
    starts_there = paths.at(paths.starts, _NO_CELL) == firsts
    return starts_there.astype(np.int64) + (paths.at(paths.ends - 1, _NO_CELL) == lasts)


def _by_subgoals(entries: Entries, targets: Targets) -> Matching:
    rows = [targets.rows.get(tuple(entries.subgoals[entry]), NO_ROW) for entry in range(len(entries))]
    return Matching("subgoals", "by their subgoals", np.array(rows), ~entries.blank)


def _best(matchings: Iterator[Matching], entries: Entries, targets: Targets) -> Matching:
    """The one that the paths fit best. Where they do not tell, the first that leaves no row or entry over."""
    fitted = [(fit(matching.rows, entries, targets), matching) for matching in matchings]
    best = max(share for share, _ in fitted)
    # A few paths in a thousand end on another row's subgoal by chance.
    close = [matching for share, matching in fitted if best < POOR_FIT or share >= best - 0.005]

    def leftovers(matching: Matching) -> tuple[bool, bool]:
        rows = matching.rows[matching.kept]
        return bool((rows == NO_ROW).any()), (rows != NO_ROW).sum() != len(targets)

    plain = [matching for matching in close if not matching.how.endswith("each row")]
    return min(plain or close, key=leftovers)


def _within(rows: Integers, count: int) -> Integers:
    return np.where((rows >= 0) & (rows < count), rows, NO_ROW)


def _index_matchings(entries: Entries, count: int) -> Iterator[Matching]:
    yield Matching("index", "by their index", _within(entries.indices, count), ~entries.blank)
    if not (entries.indices == 0).any():
        rows = _within(entries.indices - 1, count)
        yield Matching("index", "by their index, counted from 1", rows, ~entries.blank)


def _line_matchings(entries: Entries, count: int) -> Iterator[Matching]:
    """The plain reading first, then what else a file's lines can mean."""

    def matching(how: str, placed: Flags, kept: Flags, rows: Integers | None = None) -> Matching:
        rows = np.cumsum(placed) - 1 if rows is None else rows
        return Matching("line", how, np.where(placed, _within(rows, count), NO_ROW), kept)

    written = ~entries.blank
    yield matching(
        "by line" + (", with blank lines skipped" if entries.blank.any() else ""), written, written
    )
    if entries.blank.any():
        places = np.arange(len(entries))
        # Blank lines after the split's last row are just blank lines.
        every = written | (places < count)
        inner = written | (places < np.flatnonzero(written)[-1])
        for kept in (inner, every) if len(entries) >= count else (inner,):
            yield matching("by line, with blank lines as empty predictions", kept, kept)
    if (written & ~entries.readable).any():
        yield matching("by line, with unreadable lines taking no row", entries.readable, written)
    order, total = np.cumsum(written) - 1, int(written.sum())
    repeats = [
        times for times in range(2, _MOST_REPEATS + 1) if total % times == 0 and 1 < total // times <= count
    ]
    for period in dict.fromkeys(
        [*([count] if total > count else []), *(total // times for times in repeats)]
    ):
        yield matching(
            f"by line, starting over after {period:,}, with several for each row",
            written,
            written,
            order % period,
        )
    for times in repeats:
        yield matching(f"by line, with {times} in a row for each row", written, written, order // times)
