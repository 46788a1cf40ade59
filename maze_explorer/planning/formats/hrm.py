"""Maze-Hard, as HRM's build script writes it and as CSV. A row is a square grid of ids, or of characters."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.text import MAX_FILE_BYTES, all_lines, open_binary, too_large
from maze_explorer.errors import DataError
from maze_explorer.maze.text import MAX_SIDE, too_wide
from maze_explorer.planning import marks
from maze_explorer.planning.example import Example
from maze_explorer.planning.formats.foreign import (
    Format,
    Rows,
    Solved,
    files_by_split,
    read_array,
    reading,
    unfit,
)

_INPUTS, _LABELS, _IDENTIFIERS = "all__inputs.npy", "all__labels.npy", "identifiers.json"
_INDEXES = ("all__puzzle_indices.npy", "all__group_indices.npy", "all__puzzle_identifiers.npy")
_FOREIGN = re.compile(f"[^{marks.MARK_CLASS}]")


def _files(path: Path) -> dict[str, Path]:
    if (path / _INPUTS).is_file():
        return {path.name if path.name in SPLITS else "test": path / _INPUTS}
    arrays = {split: path / split / _INPUTS for split in SPLITS if (path / split / _INPUTS).is_file()}
    return arrays or files_by_split(path, [".csv"])


def _read(path: Path) -> Rows:
    lines: Sequence[int] = ()
    if path.name == _INPUTS:
        questions, answers = _array(path), _array(path.with_name(_LABELS))
        if questions.shape != answers.shape:
            raise DataError(path, f"has the shape {questions.shape}, and {_LABELS} has {answers.shape}")
    else:
        questions, answers, lines = _table(path)
    side = _side(questions.shape[1], path)

    def solved(row: int) -> Solved:
        question, answer = questions[row].tobytes(), answers[row].tobytes()
        maze = marks.maze_in(question, side)
        if not (ends := marks.ends_in(question)) or marks.drawn(maze, ends) != question:
            problem = "its question needs one S and one G, among walls and free cells"
        elif (walk := marks.path_in(answer, maze)) and answer.replace(b"\5", b"\2") == question:
            return Solved(maze, walk)
        else:
            problem = "its answer is not its question with one line of marks from S to G"
        raise DataError(path, problem, lines[row]) if lines else DataError(path, f"row {row:,}: {problem}")

    longest = int((answers == marks.MARK).sum(axis=1).max()) + 2
    return Rows(
        path,
        len(questions),
        side,
        side,
        longest,
        lambda row: marks.maze_in(questions[row].tobytes(), side),
        solved,
    )


def _side(cells: int, path: Path, line: int | None = None) -> int:
    if (side := math.isqrt(cells)) > MAX_SIDE:
        raise too_wide(path)
    if side < 2 or side * side != cells:
        raise DataError(path, f"a grid of {cells:,} cells is not square", line)
    return side


def _array(path: Path) -> marks.Codes:
    with open_binary(path) as file, reading(path, "NumPy file"):
        array = read_array(file, path)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "iu":
        raise DataError(
            path, f"expected ids as (rows, cells), not {array.dtype} with the shape {array.shape}"
        )
    if array.min() < 0 or array.max() > marks.MARK:
        row, cell = np.argwhere((array < 0) | (array > marks.MARK))[0]
        raise DataError(
            path, f"row {row:,}, cell {cell:,}: {array[row, cell]} is none of Maze-Hard's ids, 0 to 5"
        )
    return array.astype(np.uint8, copy=False)


def _table(path: Path) -> tuple[marks.Codes, marks.Codes, list[int]]:
    """The questions, the answers, and each row's line."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_SIDE**2))
    header = next(all_lines(path), "")
    reader = csv.reader(all_lines(path), delimiter=max(",;\t", key=header.count))
    codes, lines, cells = bytearray(), [], 0
    with reading(path, "CSV file"):
        names = [name.strip(" \ufeff").lower() for name in next(reader, [])]
        if not {"question", "answer"} <= set(names):
            raise DataError(path, "Maze-Hard's CSV needs the columns question and answer", 1)
        for row in (dict(zip(names, row, strict=False)) for row in reader if "".join(row).strip(" \x1a")):
            lines.append(reader.line_num)
            for name in ("question", "answer"):
                text = row.get(name, "")
                cells = cells or _side(len(text), path, lines[-1]) ** 2
                if odd := _FOREIGN.search(text):
                    raise DataError(path, f"character {odd.end()} of its {name} is {odd[0]!r}", lines[-1])
                if len(text) != cells:
                    raise DataError(path, f"its {name} has {len(text):,} cells, and not {cells:,}", lines[-1])
                codes += marks.codes_of(text)
            if len(codes) > MAX_FILE_BYTES:
                raise too_large(path, MAX_FILE_BYTES)
    if not lines:
        raise DataError(path, "has no rows")
    pairs = np.frombuffer(codes, np.uint8).reshape(-1, 2, cells)
    return pairs[:, 0], pairs[:, 1], lines


def _write(split: str, rows: Iterable[Example], folder: Path) -> Path:
    codes, count = bytearray(), 0
    for count, row in enumerate(rows, 1):
        answer = marks.drawn(row.maze, row.subgoals, row.path)
        if len(row.subgoals) != 2:
            raise unfit("hrm", split, count - 1, f"has {len(row.subgoals)} subgoals, and not two")
        if not row.maze.height == row.maze.width == row.board.height == row.board.width:
            raise unfit("hrm", split, count - 1, "is not square, or not of the others' size")
        if marks.path_in(answer, row.maze) != list(row.path):
            raise unfit("hrm", split, count - 1, "has a path that touches itself, and cannot be drawn")
        codes += answer
    labels, place = np.frombuffer(codes, np.uint8).reshape(count, -1), folder / split
    place.mkdir()
    np.save(place / _LABELS, labels)
    np.save(place / _INPUTS, np.where(labels == marks.MARK, np.uint8(marks.FREE), labels))
    for name, index in zip(_INDEXES, (range(count + 1), range(count + 1), [0] * count), strict=True):
        np.save(place / name, np.array(index, np.int32))
    about = dict.fromkeys(("pad_id", "ignore_label_id", "blank_identifier_id"), marks.PADDING)
    about |= {"vocab_size": len(marks.CHARACTERS), "seq_len": labels.shape[1], "num_puzzle_identifiers": 1}
    sizes = {"total_groups": count, "mean_puzzle_examples": 1.0, "total_puzzles": count, "sets": ["all"]}
    (place / "dataset.json").write_text(json.dumps(about | sizes))
    (folder / _IDENTIFIERS).write_text('["<blank>"]')
    return place


_NAMES = [f"{split}/{name}" for split in SPLITS for name in (_INPUTS, _LABELS, *_INDEXES, "dataset.json")]
FORMAT = Format("Maze-Hard's format", _files, _read, [_IDENTIFIERS, *_NAMES], _write)
