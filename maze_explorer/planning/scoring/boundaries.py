"""Where the prompt ends and the path stops within a row of tokens."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.scoring.entries import NO_INDEX, Entries
from maze_explorer.planning.scoring.ragged import Flags, Integers, Ragged
from maze_explorer.planning.tokens import BOS, CLS, EOS, PAD, UNK

_FEWEST_NUMBERED = 5
_SAMPLE_ROWS = 200
_FILLERS = (-1, -100, 0)
_IGNORE_INDEX = -100 - TOKEN_OFFSET


@dataclass(frozen=True)
class Layout:
    """`entries` hold the bare paths and subgoals. `tails` start at the token that stopped each path."""

    entries: Entries
    tails: Ragged
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def find_layout(entries: Entries, values: str, first_is_wall: bool) -> Layout:
    """`entries` hold cells by now. A row is read as xlm-core's metric does, unless most share a layout."""
    notes, warnings = [], []
    paths, goals, has_subgoals = entries.paths, entries.subgoals, entries.has_subgoals
    if values == "cells" and (filler := _filler(entries, first_is_wall)) is not None:
        _mark_padding(paths, filler)
        notes.append(f"Trailing {filler} is read as padding.")
    if _in_most(paths.at(paths.ends - 1, 0) == _IGNORE_INDEX, entries.readable):
        warnings.append("Most rows end in -100, which is a bad token unless [EOS] or [PAD] comes before it.")

    collated = goals.at(goals.ends - 1, 0) == BOS
    if has_subgoals.sum() > 1 and _in_most(collated, has_subgoals):
        goals = goals.between(goals.find(lambda tokens: ~_is_lead(tokens)), goals.ends - collated)
        goals = goals.between(np.minimum(goals.starts, goals.ends), goals.ends)
        warnings.append(
            "The subgoals come with left padding and [BOS], which are left out here. "
            "xlm-core's metric would score such rows as failures."
        )
    goals = goals.between(goals.starts, goals.find(_is_stop))

    if paths.values.min(initial=0) >= 0:
        tails = paths.between(paths.ends, paths.ends)
    else:
        prompts, after_bos, has_bos = _prompts(paths)
        alone = values == "ids" and len(entries) == 1
        if not (_in_most(has_bos, entries.readable) and not alone):
            has_bos &= ~has_subgoals & (prompts.lengths > 0)
        paths = paths.between(np.where(has_bos, after_bos, paths.starts), paths.ends)
        prompted = has_bos & (prompts.lengths > 0) & ~has_subgoals
        if prompted.any():
            notes.append("The subgoals are read from the prompt before [BOS].")
            goals, has_subgoals = _with_prompts(goals, prompts, prompted), has_subgoals | prompted
        stops = paths.find(_is_stop)
        paths, tails = paths.between(paths.starts, stops), paths.between(stops, paths.ends)
        if _in_most((paths.lengths == 0) & (tails.at(tails.ends - 1, PAD) != PAD), entries.readable):
            warnings.append(
                "Most rows start with padding, and a path ends at its first [PAD]. Pad on the right."
            )
    entries = replace(entries, paths=paths, subgoals=goals, has_subgoals=has_subgoals)
    return Layout(entries, tails, tuple(notes), tuple(warnings))


def without_row_numbers(entries: Entries) -> tuple[Entries, tuple[str, ...]]:
    """A table saved without a header has its index before each path. No run starts on cells 0, 1, 2, ..."""
    paths = entries.paths
    firsts = paths.at(paths.starts, NO_INDEX)
    given = firsts[paths.lengths > 0]
    if len(given) < _FEWEST_NUMBERED or given.min() not in (0, 1) or (np.diff(np.sort(given)) != 1).any():
        return entries, ()
    paths = paths.between(np.minimum(paths.starts + 1, paths.ends), paths.ends)
    return replace(entries, paths=paths, indices=firsts), ("Each row's first number is read as its index.",)


def without_echo(paths: Ragged, subgoals: Ragged, maze: Maze) -> tuple[Ragged, tuple[str, ...]]:
    """A decoder's output may start with its prompt, with no [BOS] to show where that ends."""

    def echoes(row: int) -> bool:
        path, goals = paths[row], subgoals[row]
        return len(path) > len(goals) > 0 and path[: len(goals)] == goals

    def is_walk(cells: list[int]) -> bool:
        return all(abs(a - b) in (1, maze.width) for a, b in pairwise(cells))

    sample = np.flatnonzero((paths.lengths > 0) & (subgoals.lengths > 0))[:_SAMPLE_ROWS].tolist()
    if 2 * sum(echoes(row) and not is_walk(subgoals[row]) for row in sample) <= len(sample):
        return paths, ()
    echoed = paths.lengths >= subgoals.lengths
    for turn in range(subgoals.lengths.max()):
        same = paths.at(paths.starts + turn, PAD) == subgoals.at(subgoals.starts + turn, PAD)
        echoed &= same | (turn >= subgoals.lengths)
    note = "Most outputs start with their subgoals. That is read as the prompt, and the rest as the path."
    return paths.between(paths.starts + echoed * subgoals.lengths, paths.ends), (note,)


def _in_most(flags: Flags, among: Flags) -> bool:
    return bool(2 * (flags & among).sum() > among.sum())


def _is_stop(tokens: Integers) -> Flags:
    return (tokens == PAD) | (tokens == EOS)


def _is_lead(tokens: Integers) -> Flags:
    return (tokens == PAD) | (tokens == CLS) | (tokens == BOS)


def _prompts(rows: Ragged) -> tuple[Ragged, Integers, Flags]:
    """Each row's prompt, where its path starts, and whether a [BOS] says so. A prompt can be empty."""
    body = rows.between(rows.find(lambda tokens: ~_is_lead(tokens)), rows.ends)
    prompt_ends = body.find(lambda tokens: (tokens < 0) & (tokens != UNK))
    marks = rows.between(prompt_ends, rows.ends).find(lambda tokens: tokens != PAD)
    after_prompt = rows.at(marks, PAD) == BOS
    first_bos = rows.between(rows.starts, body.starts).find(lambda tokens: tokens == BOS)
    prompts = rows.between(body.starts, np.where(after_prompt, prompt_ends, body.starts))
    return prompts, np.where(after_prompt, marks, first_bos) + 1, after_prompt | (first_bos < body.starts)


def _with_prompts(goals: Ragged, prompts: Ragged, prompted: Flags) -> Ragged:
    return Ragged.of([(prompts if flag else goals)[row] for row, flag in enumerate(prompted)])


def _filler(entries: Entries, first_is_wall: bool) -> int | None:
    """The value that pads a matrix of cells. Rows of unequal length have none, and its like is a bad step."""
    paths = entries.paths.take(entries.readable)
    if len(paths) < 2 or np.ptp(paths.lengths):
        return None
    last, before = paths.at(paths.ends - 1, 1), paths.at(paths.ends - 2, 1)
    repeated = set(last[last == before].tolist())
    return next((filler for filler in _FILLERS if filler in repeated and (filler or first_is_wall)), None)


def _mark_padding(paths: Ragged, filler: int) -> None:
    places = paths.ends - 1
    while (padded := paths.at(places, 1) == filler).any():
        paths, places = paths.take(padded), places[padded]
        paths.values[places] = PAD
        places = places - 1
