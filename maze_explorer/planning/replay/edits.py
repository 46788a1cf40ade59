"""A decode history as the edits from each frame to the next."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from maze_explorer.planning.judge.drawn import is_solution
from maze_explorer.planning.judge.verdict import Verdict
from maze_explorer.planning.replay.history import cells_of, path_text, valid_frames
from maze_explorer.planning.tokens import MASK

MOST_FRAMES = 5000


class Edit(NamedTuple):
    """A frame's edits apply in turn, from left to right, so `start` is also the place in the new frame."""

    start: int
    removed: int
    inserted: tuple[int, ...]


@dataclass(frozen=True)
class Replay:
    """Frame 0 is an edit of the empty sequence."""

    edits: Sequence[Sequence[Edit]]
    valid: Sequence[int]
    """The frames that solve the row."""
    births: Sequence[int]
    """For each step of the result, the frame that inserted it. One past the last, if none did."""

    @classmethod
    def of(cls, frames: Sequence[str], result: Verdict, offset: int) -> "Replay":
        frames = frames[:MOST_FRAMES]
        sequences = (path_text(frame).split() for frame in frames)
        edits, words, cells, births = [], list[str](), list[int](), list[int]()
        for frame, new in enumerate(sequences):
            changes = _changes(words, new)
            edits.append(
                [Edit(at, gone, tuple(cells_of(new[at : at + come], offset))) for at, gone, come in changes]
            )
            for start, removed, inserted in edits[-1]:
                cells[start : start + removed] = inserted
                births[start : start + removed] = [frame] * len(inserted)
            words = new
        # FlexMDM does not record its last step.
        for start, removed, added in _changes(cells, list(result.cells)):
            births[start : start + removed] = [len(frames)] * added
        valid = valid_frames(frames, result.maze, result.subgoals, offset, result.length_limit)
        return cls(edits, list(valid), births)

    @classmethod
    def of_marks(cls, frames: Sequence[list[int]], result: Verdict) -> "Replay":
        """For drawings, whose sequence is their marks in the order of the grid."""
        frames = frames[:MOST_FRAMES]
        edits = [
            [Edit(at, gone, tuple(new[at : at + come])) for at, gone, come in _changes(old, new)]
            for old, new in pairwise([[], *frames])
        ]
        marked = [{*frame, *result.subgoals} for frame in frames]
        births = [
            max((at + 1 for at, each in enumerate(marked) if cell not in each), default=0)
            for cell in result.cells
        ]
        valid = [at for at, frame in enumerate(frames) if is_solution(result.maze, result.subgoals, frame)]
        return cls(edits, valid, births)

    def __len__(self) -> int:
        return len(self.edits)

    @property
    def first_valid(self) -> int | None:
        return self.valid[0] if self.valid else None

    @cached_property
    def masks(self) -> list[int]:
        """In each frame. Those at an end have no place on the maze."""
        return [cells.count(MASK) for cells in self.sequences()]

    def sequences(self) -> Iterator[list[int]]:
        cells: list[int] = []
        for edits in self.edits:
            for start, removed, inserted in edits:
                cells = [*cells[:start], *inserted, *cells[start + removed :]]
            yield cells


def _changes(old: list, new: list) -> list[tuple[int, int, int]]:
    """Each as its start, and how many tokens go and come there."""
    shortest = min(len(old), len(new))
    head = bisect_left(range(1, shortest + 1), True, key=lambda size: old[:size] != new[:size])
    tail = bisect_left(range(1, shortest - head + 1), True, key=lambda size: old[-size:] != new[-size:])
    gone, come = old[head : len(old) - tail], new[head : len(new) - tail]
    if not gone or not come:
        return [(head, len(gone), len(come))] if gone or come else []
    blocks = SequenceMatcher(None, gone, come).get_opcodes()
    return [(head + c, b - a, d - c) for kind, a, b, c, d in blocks if kind != "equal"]
