"""The `history` that ILM and FlexMDM log: the sequence after each decoding step.

A frame is `[text, number, step]` or its text alone, and the text is the whole sequence with its prompt. A
recurrent solver's frames are drawings.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import filterfalse, pairwise
from operator import itemgetter
from typing import Any

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.files.lines import parse_line
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.drawn import marks_in
from maze_explorer.planning.parse.drawings import drawing_of, fitted
from maze_explorer.planning.parse.walks import renumbered
from maze_explorer.planning.parse.written_tokens import SETTLED, TOKENS, UnreadableError
from maze_explorer.planning.rule import solves, visits_in_order
from maze_explorer.planning.tokens import UNK, token_name

HISTORY = "history"

_LEAD = re.compile(r"(?>\[(?:PAD|CLS|BOS)\] ?)*+(?:([\d ]++)(?>\[PAD\] )*+\[BOS\] ?)?", re.ASCII)
_TOKENS_ALONE = re.compile(r"[\d ]*+(?>\[[A-Z]++\][\d ]*+)*+", re.ASCII)


def frame_texts(history: Any) -> list[str] | None:
    """None for a history of another shape."""
    if not isinstance(history, list) or not history:
        return None
    try:
        texts = list(map(itemgetter(0), history)) if type(history[0]) is list else history
    except (TypeError, LookupError):
        return None
    if set(map(type, texts)) != {str} or not all(map(_TOKENS_ALONE.fullmatch, (texts[0], texts[-1]))):
        return None
    return texts


def history_in(raw: str) -> Any:
    row = parse_line(0, raw).value
    return row.get(HISTORY) if isinstance(row, dict) else None


def own_frames(history: Any, row: Example, offset: int) -> tuple[list[str], int]:
    """With what their numbers exceed the cells of the row's own maze by."""
    frames = frame_texts(history) or []
    if not offset or row.maze.width == row.board.width:
        return frames, offset
    cells = renumbered(np.arange(row.board.size, dtype=np.int32), row.board, row.maze).tolist()
    words = {str(token): token_name(cell) for token, cell in enumerate(cells, offset)}
    return [
        " ".join(words.get(word, word if word[0] == "[" else "[UNK]") for word in frame.split())
        for frame in frames
    ], 0


def marks_by_frame(history: Any, row: Example) -> list[list[int]]:
    """For a history of drawings. Empty for one of another shape."""
    frames = []
    with suppress(UnreadableError):
        for value in history if isinstance(history, list) else ():
            if not (codes := (drawing := drawing_of(value, row.board)) and fitted(drawing, row)):
                return []
            frames.append(marks_in(codes, row.subgoals))
        return frames
    return []


def path_text(frame: str) -> str:
    """After the prompt, and up to the token that stops it."""
    start = lead.end() if (lead := _LEAD.match(frame)) else 0
    # Most paths hold no special token, and a search for one character is the quickest.
    end = frame.find("[", start)
    if end >= 0 and not frame.startswith(("[PAD]", "[EOS]"), end):
        return frame[start:].partition("[PAD]")[0].partition("[EOS]")[0]
    return frame[start:] if end < 0 else frame[start:end]


def cells_of(words: Sequence[str], offset: int) -> list[int]:
    """Special tokens are below zero, as in a verdict."""
    return [_cell(word, offset) for word in words]


def _cell(word: str, offset: int) -> int:
    try:
        token = TOKENS[word]
    except UnreadableError:
        return UNK
    return token - offset if token >= 0 else token - SETTLED


def stated_subgoals(frames: Sequence[str]) -> tuple[int, ...]:
    """The prompt or else, as for an anchored model, the first frame."""
    lead = _LEAD.match(frames[0])
    return tuple(cells_of(((lead and lead[1]) or path_text(frames[0])).split(), 0))


def valid_frames(
    frames: Sequence[str], maze: Maze, subgoals: Sequence[int], offset: int = 0, limit: int | None = None
) -> Iterator[int]:
    """The index of each frame that solves the row.

    Tests on the text only rule frames out, so that few are read as cells. Most frames keep a fault of an
    earlier one, and a search for that fault's text spares splitting them.
    """
    (cells, moves), wanted = _spelling(maze, offset), [str(cell + offset) for cell in subgoals]
    # Where one [BOS] ends the prompt, this finds the cells after it several times quicker than `path_text`.
    is_plain = bool(frames) and frames[0].count("[BOS]") == 1
    fault, bad = "\n", list[tuple[str, str]]()
    for index, frame in enumerate(frames if subgoals else ()):
        text = frame.partition("[BOS]")[2].partition("[")[0] if is_plain else path_text(frame)
        while (is_mended := fault not in text) and bad:
            fault = " {} {} ".format(*bad.pop())
        if not is_mended:
            continue
        words = path_text(frame).split()
        bad = list(filterfalse(moves.__contains__, pairwise(words)))
        if (
            not bad
            and visits_in_order(words, wanted)
            and solves(maze, [cells.get(word, UNK) for word in words], subgoals, limit)
        ):
            yield index


@lru_cache(maxsize=4)
def _spelling(maze: Maze, offset: int) -> tuple[dict[str, int], set[tuple[str, str]]]:
    """The free cells by their words, and the moves in words."""
    moves = {(str(a + offset), str(b + offset)) for a in maze.free_cells for b in maze.neighbours[a]}
    return {str(cell + offset): cell for cell in maze.free_cells}, moves
