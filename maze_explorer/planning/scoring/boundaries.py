"""Where the prompt ends and the path stops within a row of tokens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.ids import NO_NUMBER, Id
from maze_explorer.outputs.note import Note, warning
from maze_explorer.outputs.reading import Outputs
from maze_explorer.planning.dataset.targets import Targets
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.scoring.entries import Entries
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
    notes: tuple[Note, ...]


def find_layout(entries: Entries, values: str, maze: Maze, targets: Targets) -> Layout:
    """`entries` hold cells by now. A row is read as xlm-core's metric does, unless most share a layout."""
    notes = []
    paths, goals, has_subgoals = entries.paths, entries.subgoals, entries.has_subgoals
    if values == "cells" and (filler := _filler(entries, not maze.is_free(0))) is not None:
        _mark_padding(paths, filler)
        notes.append(Note("padding", f"Trailing {filler} is read as padding."))
    if _in_most(paths.at(paths.ends - 1, 0) == _IGNORE_INDEX, entries.readable):
        text = "Most rows end in -100, which is a bad token unless [EOS] or [PAD] comes before it."
        notes.append(warning("ignore_index", text))

    collated = goals.at(goals.ends - 1, 0) == BOS
    if has_subgoals.sum() > 1 and _in_most(collated, has_subgoals):
        goals = goals.between(goals.find(lambda tokens: ~_is_lead(tokens)), goals.ends - collated)
        goals = goals.between(np.minimum(goals.starts, goals.ends), goals.ends)
        text = (
            "The subgoals come with left padding and [BOS], which are left out here. "
            "xlm-core's metric would score such rows as failures."
        )
        notes.append(warning("collated_subgoals", text))
    goals = goals.between(goals.starts, goals.find(_is_stop))

    has_tokens = paths.values.min(initial=0) < 0
    prompts, starts, has_bos = (
        _prompts(paths) if has_tokens else (paths, paths.starts, np.zeros(len(paths), bool))
    )
    alone = values == "ids" and len(entries) == 1
    if _in_most(has_bos, entries.readable) and not alone:
        source = "before [BOS]"
    elif not has_subgoals.any() and (unmarked := _unmarked_prompts(entries, maze, targets)) is not None:
        prompts, starts, has_bos, source = (
            unmarked,
            unmarked.ends,
            entries.readable,
            "at the start of each output",
        )
    else:
        has_bos, source = has_bos & ~has_subgoals & (prompts.lengths > 0), "before [BOS]"
        if (
            has_tokens
            and not alone
            and _in_most(paths.at(paths.find(lambda tokens: tokens != PAD), 0) == CLS, entries.readable)
        ):
            paths = paths.between(paths.find(lambda tokens: ~_is_lead(tokens)), paths.ends)
    paths = paths.between(np.where(has_bos, starts, paths.starts), paths.ends)
    if (prompted := has_bos & (prompts.lengths > 0) & ~has_subgoals).any():
        notes.append(Note("prompt", f"The subgoals are read from the prompt {source}."))
        goals, has_subgoals = _with_prompts(goals, prompts, prompted), has_subgoals | prompted
    stops = paths.find(_is_stop) if has_tokens else paths.ends
    paths, tails = paths.between(paths.starts, stops), paths.between(stops, paths.ends)
    if _in_most(paths.lengths == 0, entries.readable) and _in_most(
        tails.find(lambda tokens: tokens >= 0) < tails.ends, entries.readable
    ):
        text = (
            "Most rows start with padding, and a path ends at its first [PAD]. Pad on the right. "
            "If a prompt comes first, put [BOS] after it, or score against the dataset that it is from."
        )
        notes.append(warning("left_padding", text))
    entries = replace(entries, paths=paths, subgoals=goals, has_subgoals=has_subgoals)
    return Layout(entries, tails, tuple(notes))


def without_row_numbers(entries: Entries, outputs: Outputs) -> tuple[Entries, list[Id] | None]:
    """A table saved without a header has its index before each path. No run starts on cells 0, 1, 2, ..."""
    paths = entries.paths
    firsts = paths.at(paths.starts, NO_NUMBER)
    given = firsts[paths.lengths > 0]
    if len(given) < _FEWEST_NUMBERED or given.min() not in (0, 1) or (np.diff(np.sort(given)) != 1).any():
        return entries, None
    paths = paths.between(np.minimum(paths.starts + 1, paths.ends), paths.ends)
    return replace(entries, paths=paths), firsts[np.unique(outputs.records, return_index=True)[1]].tolist()


def without_echo(paths: Ragged, subgoals: Ragged, maze: Maze) -> tuple[Ragged, tuple[Note, ...]]:
    """A decoder's output may start with its prompt, with no [BOS] to show where that ends."""

    def echoes(row: int) -> bool:
        path, goals = paths[row], subgoals[row]
        return len(path) > len(goals) > 0 and path[: len(goals)] == goals

    sample = np.flatnonzero((paths.lengths > 0) & (subgoals.lengths > 0))[:_SAMPLE_ROWS].tolist()
    if 2 * sum(echoes(row) and not _is_walk(subgoals[row], maze) for row in sample) <= len(sample):
        return paths, ()
    echoed = paths.lengths >= subgoals.lengths
    for turn in range(subgoals.lengths.max()):
        same = paths.at(paths.starts + turn, PAD) == subgoals.at(subgoals.starts + turn, PAD)
        echoed &= same | (turn >= subgoals.lengths)
    note = "Most outputs start with their subgoals. That is read as the prompt, and the rest as the path."
    return paths.between(paths.starts + echoed * subgoals.lengths, paths.ends), (Note("echo", note),)


def _is_walk(cells: Sequence[int], maze: Maze) -> bool:
    return all(abs(a - b) in (1, maze.width) for a, b in pairwise(cells))


def _unmarked_prompts(entries: Entries, maze: Maze, targets: Targets) -> Ragged | None:
    """Where most outputs start with a row's subgoals, and no [BOS] shows that those are the prompt."""
    rows = entries.paths
    sample = np.flatnonzero(entries.readable & (rows.lengths > 0))[:_SAMPLE_ROWS]
    starts = rows.take(sample).find(lambda tokens: ~_is_lead(tokens))
    counts = sorted(set(map(len, targets.subgoals)), reverse=True)

    def prompt_at(start: int, end: int) -> tuple[int, ...]:
        cells = tuple(rows.values[start : min(end, start + counts[0] + 1)].tolist())
        known = [count for count in counts if count < len(cells) and cells[:count] in targets.rows]
        # Of two rows whose subgoals start alike, it is the one after which the path sets out again.
        return cells[: max(known, key=lambda count: cells[count] == cells[0], default=0)]

    found = list(map(prompt_at, starts.tolist(), rows.ends[sample].tolist())) if counts else []
    if 2 * sum(not _is_walk(prompt, maze) for prompt in found) <= len(sample):
        return None
    starts = rows.find(lambda tokens: ~_is_lead(tokens))
    lengths = [len(prompt) for prompt in map(prompt_at, starts.tolist(), rows.ends.tolist())]
    return rows.between(starts, starts + np.array(lengths))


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
    goals, prompts = goals.compact(), prompts.compact()
    starts = np.where(prompted, prompts.starts + len(goals.values), goals.starts)
    lengths = np.where(prompted, prompts.lengths, goals.lengths)
    return Ragged(np.concatenate([goals.values, prompts.values]), starts, starts + lengths)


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
