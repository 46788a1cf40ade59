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
from maze_explorer.outputs.reading import CELLS, GRID, IDS, NONE, ROOMS, WIDEST, Reading
from maze_explorer.outputs.record import Fields
from maze_explorer.planning.example import TOKEN_OFFSET, Example
from maze_explorer.planning.formats.maze_dataset import LINKS_START, PATH_START
from maze_explorer.planning.parse.drawings import Drawing, drawn_lists, drawn_numbers, fitted, last_drawing
from maze_explorer.planning.parse.moves import MOVES, walked
from maze_explorer.planning.parse.prose import FINAL
from maze_explorer.planning.parse.sequences import sequence_of
from maze_explorer.planning.parse.written_tokens import LARGEST, SETTLED, UnreadableError, are_neighbours
from maze_explorer.planning.tokens import BOS, EOS, PAD, SPECIAL_TOKENS, UNK

Tokens = NDArray[np.int32]

_NOTHING = np.empty(0, np.int32)
_PADDING = " [PAD]"
BOARD = "board"
_PATH_END = "<PATH_END>"
_NEXT_MAZE = re.compile(rf"(?<={_PATH_END})[^<]*+(?:<(?!PATH_)[^<]*+){{0,9}}?{LINKS_START}")
STEP_COLUMN = re.compile(r"(?:[a-z]+_?)?\d+")
_ONLY_DRAWN = "a drawing answers only a row with two subgoals"
# A row of tokens is spelt with a letter for each: the initial of a special token, x for a cell, o for others.
_LETTERS = np.frombuffer(f"o{''.join(name[1] for name in SPECIAL_TOKENS)}x".encode(), np.uint8)
# BART starts with its end token, and GPT pads with it.
_AFTER_START = re.compile(rb"(?:E++(?=.*B))?[PCB]*+(?:U?(?P<prompt>[xU]++)[PS]*+B)?(?P<walk>[^PE]*+)")
_AFTER_ECHO = re.compile(rb"[PS]*+([^PE]++)")
_FROM_START = re.compile(rb"(?P<prompt>)(?P<walk>[^PE]*+)")
_LOGGED = re.compile(r"(?>\[(?:PAD|CLS)\] )*+((?>[0-9]{1,8} )++)\[BOS\]((?> [0-9]{1,8})++)( \[EOS\])?")
_TAILS = {
    (ends, is_padded): np.array([EOS] * ends + [PAD] * is_padded, np.int32)
    for ends in (False, True)
    for is_padded in (False, True)
}


class Walk(NamedTuple):
    """Cells and moves, with any special token as its id minus 7."""

    tokens: Tokens
    prompt: Tokens = _NOTHING
    """What stood before [BOS]."""
    tail: Tokens = _NOTHING
    """From the token that stopped it."""
    problem: str | None = None
    has_moves: bool = False
    drawing: Drawing | None = None
    """It counts in place of the tokens, if the row has two subgoals."""
    numbering: str = ""
    """Empty where cells are numbered as in their own maze. Otherwise BOARD or ROOMS."""


def as_written(reply: Reply, board: Maze, answer_form: str | None = None) -> Walk:
    """Its tokens before the rest of a reading applies."""
    try:
        return _written(reply, board, answer_form)
    except UnreadableError as error:
        return Walk(_NOTHING, problem=str(error))


def _written(reply: Reply, board: Maze, answer_form: str | None) -> Walk:
    value = reply.answer
    if reply.problem:
        raise UnreadableError(f"it {reply.problem}")
    if type(value) is list and value and type(value[0]) is not int:
        if drawing := drawn_lists(value, board):
            return Walk(_NOTHING, problem=_ONLY_DRAWN, drawing=drawing)
        if isinstance(value[0], str) and ("#" in (text := "\n".join(map(str, value))) or "<PATH_" in text):
            value = text
    if isinstance(value, str):
        if value is not reply.whole and not value.strip():
            raise UnreadableError("it ends before it gives an answer")
        if "<PATH_" in value or LINKS_START in value:
            # A model that is not stopped goes on to make up another maze.
            own = _NEXT_MAZE.split(value, 1)[0]
            rooms = own.rsplit(_PATH_END, 1)[0].rpartition(PATH_START)[2].partition(_PATH_END)[0]
            return Walk(tokens_in(rooms.replace("\n", " "), board, prose=False), numbering=ROOMS)
        if found := last_drawing(value):
            if answer_form == GRID and found[0].marks:
                return Walk(_NOTHING, problem=_ONLY_DRAWN, drawing=found[0])
            return _beside_a_drawing(*found, board)
    elif isinstance(value, dict) and len(steps := list(filter(STEP_COLUMN.fullmatch, map(str, value)))) > 2:
        value = [value.get(step) for step in steps]
    tokens = tokens_in(value, board)
    return Walk(tokens, drawing=drawn_numbers(tokens))


def _beside_a_drawing(drawing: Drawing, before: str, after: str, board: Maze) -> Walk:
    """A list counts instead if it is marked as final, or follows the drawing and is more than a fragment."""

    def listed(text: str) -> Tokens:
        with suppress(UnreadableError):
            return tokens_in(text, board)
        return _NOTHING

    if not len(rest := listed(f"{before}\n{after}")):
        return Walk(_NOTHING, problem=_ONLY_DRAWN, drawing=drawing)
    *unmarked, marked = FINAL.split(after if FINAL.search(after) else before)
    is_listed = len(listed(marked)) if unmarked else len(listed(after)) > max(drawing.marks, 2)
    return Walk(rest, drawing=drawing if drawing.marks and not is_listed else None)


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


def logged_walk(text: str, reading: Reading) -> Walk | None:
    """What `walk_of` gives on one maze, several times as fast. None but for a plain line of xlm-core's."""
    found = _LOGGED.match(text)
    if not found or not _reads_plain_cells(reading):
        return None
    padding = len(text) - found.end()
    if text.count(_PADDING, found.end()) * len(_PADDING) != padding:
        return None
    prompt, cells = (np.fromstring(each, np.int32, sep=" ") for each in found.group(1, 2))
    return Walk(cells, prompt, _TAILS[bool(found[3]), padding > 0])


def _reads_plain_cells(reading: Reading) -> bool:
    is_plain = reading.values == CELLS and reading.mask == reading.padding == NONE and reading.pairs != ROOMS
    return is_plain and bool(reading.skip_start) and not has_own_vocabulary(reading)


def walk_of(written: Walk, fields: Fields, reading: Reading, *, has_many_mazes: bool = False) -> Walk:
    if written.problem:
        return written
    walk, in_rooms = _walk(written.tokens, fields, reading), (reading.pairs or written.numbering) == ROOMS
    if not (has_many_mazes or in_rooms or written.drawing):
        return walk
    has_pairs = ((written.tokens >= SETTLED) & (written.tokens < -LARGEST)).any()
    numbering = (
        ROOMS
        if in_rooms and (has_pairs or walk.has_moves)
        else BOARD * bool(has_pairs or counts_by_widest(reading.values == IDS, reading.numbered_by))
    )
    return walk._replace(drawing=written.drawing, numbering=numbering)


def _walk(written: Tokens, fields: Fields, reading: Reading) -> Walk:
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


def counts_by_widest(are_ids: bool, numbered_by: str | None) -> bool:
    return numbered_by == WIDEST if numbered_by else are_ids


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


def renumbered(cells: Tokens, old: Maze, new: Maze, *, from_rooms: bool = False) -> Tokens:
    """The same places, as `new` numbers them. Special tokens and moves stay."""
    if old.width == new.width and not from_rooms:
        return cells
    rows, columns = (2 * each + 1 if from_rooms else each for each in np.divmod(cells, old.width))
    inside = (rows < new.height) & (columns < new.width)
    return np.where(cells < 0, cells, np.where(inside, rows * new.width + columns, UNK)).astype(np.int32)


def _through_doors(rooms: Tokens, maze: Maze) -> Tokens:
    """With the cell between each two rooms that are neighbours, and each move twice."""
    cells: list[int] = []
    for before, room in pairwise([UNK, *rooms.tolist()]):
        is_step = min(before, room) >= 0 and abs(room - before) in (2, 2 * maze.width)
        cells += [(before + room) // 2, room] if is_step else [room] * (1 + (room in MOVES))
    return np.array(cells, np.int32)


def answer_for(walk: Walk, row: Example) -> tuple[Tokens, bytes | None, str | None]:
    """Its cells on this row, or else its drawing, or else why it has neither."""
    if walk.drawing and len(row.subgoals) == 2:
        try:
            if codes := fitted(walk.drawing, row):
                return _NOTHING, codes, None
        except UnreadableError as error:
            return _NOTHING, None, str(error)
    elif (
        walk.drawing
        and walk.drawing.is_sure
        and len(walk.drawing.lines[0]) == len(walk.tokens) == row.board.size
    ):
        return _NOTHING, None, _ONLY_DRAWN
    if walk.numbering:
        walk = walk._replace(tail=renumbered(walk.tail, row.board, row.maze))
        cells = renumbered(walk.tokens, row.board, row.maze, from_rooms=walk.numbering == ROOMS)
        walk = walk._replace(tokens=_through_doors(cells, row.maze) if walk.numbering == ROOMS else cells)
    return cells_for(walk, row.subgoals, row.maze), None, walk.problem


def cells_for(walk: Walk, subgoals: Sequence[int], maze: Maze) -> Tokens:
    """The cells that it visits on this row: after an echo of the subgoals, and with its moves made."""
    tokens, count = walk.tokens, len(subgoals)
    if walk.has_moves:
        return np.array(walked(tokens.tolist(), subgoals[0] if subgoals else UNK, maze), np.int32)
    if not (
        1 < count <= len(tokens) and tokens[1] == subgoals[1] and tokens[:count].tolist() == list(subgoals)
    ):
        return tokens
    rest = np.append(tokens[count:], walk.tail)
    after = _AFTER_ECHO.match(spelt(rest))
    if after and rest[after.start(1)] == subgoals[0] and not is_walk([*subgoals, int(rest[0])], maze):
        return rest[slice(*after.span(1))]
    return tokens


def is_walk(cells: Sequence[int], maze: Maze) -> bool:
    return all(are_neighbours(a, b, maze) for a, b in pairwise(cells))
