"""One reply as a walk, under a reading."""

import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.reading import IDS, NONE, Reading
from maze_explorer.outputs.record import Fields
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.parse.moves import MOVES, walked
from maze_explorer.planning.parse.sequences import sequence_of
from maze_explorer.planning.parse.shape import STEP_COLUMN
from maze_explorer.planning.parse.written_tokens import LARGEST, SETTLED, UnreadableError, are_neighbours
from maze_explorer.planning.tokens import BOS, EOS, PAD, SPECIAL_TOKENS, UNK

Tokens = NDArray[np.int32]

_NOTHING = np.empty(0, np.int32)
_PADDING = " [PAD]"
# A row of tokens is spelt with a letter for each: the initial of a special token, x for a cell, o for others.
_LETTERS = np.frombuffer(f"o{''.join(name[1] for name in SPECIAL_TOKENS)}x".encode(), np.uint8)
# BART starts with its end token, and GPT pads with it.
_AFTER_START = re.compile(rb"(?:E++(?=.*B))?[PCB]*+(?:U?(?P<prompt>[xU]++)P*+B)?(?P<walk>[^PE]*+)")
_FROM_START = re.compile(rb"(?P<prompt>)(?P<walk>[^PE]*+)")


class Walk(NamedTuple):
    """Cells and moves, with any special token as its id minus 7."""

    tokens: Tokens
    prompt: Tokens = _NOTHING
    """What stood before [BOS]."""
    tail: Tokens = _NOTHING
    """From the token that stopped it."""
    problem: str | None = None
    has_moves: bool = False


def parse_walk(reply: Reply, fields: Fields, maze: Maze, reading: Reading) -> Walk:
    try:
        written = written_tokens(reply, maze)
    except UnreadableError as error:
        return Walk(_NOTHING, problem=str(error))
    return walk_of(written, fields, reading)


def written_tokens(reply: Reply, maze: Maze) -> Tokens:
    """Raises UnreadableError where there are none."""
    value = reply.answer
    if reply.problem:
        raise UnreadableError(f"it {reply.problem}")
    if isinstance(value, str) and value is not reply.whole and not value.strip():
        raise UnreadableError("it ends before it gives an answer")
    if isinstance(value, dict) and len(steps := list(filter(STEP_COLUMN.fullmatch, map(str, value)))) > 2:
        value = [value.get(step) for step in steps]
    return tokens_in(value, maze)


def tokens_in(value: Any, maze: Maze, *, prose: bool = True) -> Tokens:
    # Most files hold lists of integers, which `pack` checks and copies at C speed.
    if type(value) is list and value and type(value[0]) is int and type(value[-1]) is int:
        with suppress(struct.error):
            return np.frombuffer(struct.pack(f"{len(value)}i", *value), np.int32)
    if type(value) is str and value.endswith(_PADDING + _PADDING):
        # Half of a log can be padding, and one [PAD] says as much.
        end = value.find(_PADDING, max(0, value.find("[BOS]")))
        if value.count(_PADDING, end) * len(_PADDING) == len(value) - end:
            value = value[: end + len(_PADDING)]
    try:
        numbers = sequence_of(value, maze, prose=prose)
    except RecursionError:
        raise UnreadableError("it is nested too deeply") from None
    return np.frombuffer(struct.pack(f"{len(numbers)}i", *numbers), np.int32)


def walk_of(written: Tokens, fields: Fields, reading: Reading) -> Walk:
    if reading.mask not in (None, NONE) and isinstance(mask := fields.get(reading.mask), list):
        if len(mask) != len(written):
            return Walk(_NOTHING, problem="its mask is not as long as its path")
        written = written[np.array([bool(each) for each in mask], bool)]
    tokens = as_cells(written, reading.values, reading)
    if reading.padding not in (None, NONE):
        end = np.flatnonzero(written != int(reading.padding or 0)).max(initial=-1) + 1
        tokens = np.append(tokens[:end], np.int32(PAD)) if end < len(tokens) else tokens
    # Most rows are cells up to an [EOS], if they have one.
    if (first := (tokens < 0).tobytes().find(1)) < 0:
        return Walk(tokens)
    if first and tokens[first] == EOS:
        return Walk(tokens[:first], _NOTHING, tokens[first:])
    letters = spelt(tokens)
    found = (_FROM_START if reading.skip_start is False else _AFTER_START).match(letters)
    assert found is not None
    start, end = found.span("walk")
    prompt = tokens[slice(*found.span("prompt"))] if found["prompt"] else _NOTHING
    has_moves = b"o" in letters and bool(np.isin(tokens, MOVES).any())
    return Walk(tokens[start:end], prompt, tokens[end:] if end < len(tokens) else _NOTHING, None, has_moves)


def spelt(tokens: Tokens) -> bytes:
    return _LETTERS.take(tokens - (PAD - 1), mode="clip").tobytes()


def offset_of(values: str | None, reading: Reading) -> int:
    return 0 if values != IDS else TOKEN_OFFSET if reading.token_offset is None else reading.token_offset


def has_own_vocabulary(reading: Reading) -> bool:
    return not (reading.token_offset is reading.pad_id is reading.bos_id is reading.eos_id is None)


def as_cells(written: Tokens, values: str | None, reading: Reading) -> Tokens:
    offset = offset_of(values, reading)
    tokens = written - offset if offset else written
    if has_own_vocabulary(reading):
        own = {PAD: reading.pad_id, BOS: reading.bos_id, EOS: reading.eos_id}
        tokens = np.where(tokens < 0, UNK, tokens)
        usual = {token: token + TOKEN_OFFSET for token in own if values == IDS}
        for token, number in (*usual.items(), *own.items()):
            if number is not None and (own[token] is None or number == own[token]):
                tokens[written == number] = token
    is_settled = written < -LARGEST
    return np.where(is_settled, written - SETTLED, tokens) if 1 in is_settled.tobytes() else tokens


def cells_for(walk: Walk, subgoals: Sequence[int], maze: Maze) -> Tokens:
    """The cells that it visits on this row: after an echo of the subgoals, and with its moves made."""
    tokens, count = walk.tokens, len(subgoals)
    if walk.has_moves:
        return np.array(walked(tokens.tolist(), subgoals[0] if subgoals else UNK, maze), np.int32)
    if 1 < count < len(tokens) and tokens[count] == subgoals[0]:
        start = tokens[: count + 1].tolist()
        if start[:count] == list(subgoals) and not is_walk(start, maze):
            return tokens[count:]
    return tokens


def is_walk(cells: Sequence[int], maze: Maze) -> bool:
    return all(are_neighbours(a, b, maze) for a, b in pairwise(cells))
