"""Files, arrays, tables and lists, all as records."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd

from maze_explorer.datasets.text import MAX_FILE_BYTES, Source, Upload, open_binary
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.outputs.record import Record, plain_name, with_plain_keys
from maze_explorer.outputs.records import JSON_ARRAY, MAX_ROWS, PLAIN, read_records
from maze_explorer.outputs.wrappers import with_index, wrapped_rows
from maze_explorer.planning.example import Example
from maze_explorer.planning.scoring.fields import INDEX_KEYS, PATH_KEYS, SUBGOAL_KEYS
from maze_explorer.planning.scoring.sequences import is_batch, is_sequence

_IN_MEMORY = "predictions"
_MOST_BLANK_LINES = 100_000
_OPEN_ARRAY = re.compile(r"\s*(?:array\(|tensor\()?\[+[-\d\s,.]+")
_MORE_NUMBERS = re.compile(r"\s*-?\d[-\d\s,.]*+(\].*)?")


@dataclass(frozen=True)
class Rows:
    """`records` can be iterated once. A blank line that may be an empty prediction has the value BLANK."""

    name: str
    form: str
    records: Iterable[Record]
    last_line: int


BLANK = object()


def open_rows(predictions: Any, form: str, field: str | None) -> Rows:
    if isinstance(predictions, PathLike | Upload):
        return _file_rows(
            Path(predictions) if isinstance(predictions, PathLike) else predictions, form, field
        )
    if isinstance(predictions, pd.DataFrame):
        rows: list[Any] = predictions.astype(object).where(predictions.notna(), None).to_dict("records")
        return _held_rows(_IN_MEMORY, "a DataFrame", _indexed(predictions.index, rows))
    if isinstance(predictions, Mapping):
        return _held_rows(_IN_MEMORY, "a dict", _mapping_rows(predictions) or [dict(predictions)])
    if isinstance(predictions, np.ndarray):
        return _array_rows(_IN_MEMORY, "an array", predictions)
    if hasattr(predictions, "detach"):
        return _array_rows(_IN_MEMORY, "a tensor", predictions.detach().cpu().numpy())
    if isinstance(predictions, Iterable) and not isinstance(predictions, str | bytes | set | io.IOBase):
        rows = list(islice(predictions, MAX_ROWS + 1))
        if _is_one_path(rows):
            rows = [rows]
        elif isinstance(predictions, pd.Series):
            return _held_rows(_IN_MEMORY, "a Series", _indexed(predictions.index, rows))
        elif all(map(is_batch, rows)):
            return _held_rows(_IN_MEMORY, "a list of batches", list(chain.from_iterable(rows)))
        return _held_rows(_IN_MEMORY, "a list", rows)
    kind = type(predictions).__name__
    raise SettingsError("predictions", f"use a file's path, a list, an array or a DataFrame, not {kind}")


def _indexed(index: pd.Index, rows: Sequence[Any]) -> Sequence[Any]:
    """After a shuffle or a slice, only the index says which row each one was."""
    if not pd.api.types.is_integer_dtype(index) or index.equals(pd.RangeIndex(len(index))):
        return rows
    return with_index(index.tolist(), map(_as_plain, rows))


def _file_rows(source: Source, form: str, field: str | None) -> Rows:
    with open_binary(source) as file:
        if file.read(6) == b"\x93NUMPY":
            file.seek(0)
            return _array_rows(str(source), "a NumPy array", _read_npy(source, file))
    records = read_records(source, form, columns=[*PATH_KEYS, *SUBGOAL_KEYS, plain_name(field or "path")])
    rows: Iterator[Record] = iter(records)
    if records.form == PLAIN:
        rows = _with_blank_lines(rows, 0, records.line_count)
        rows = _with_arrays_joined(record for record in rows if not record.raw.startswith("#"))
    elif records.header and len(records.header.names) == 1:
        rows = _with_blank_lines(rows, records.header.line, records.line_count)
    elif records.form == JSON_ARRAY:
        head = list(islice(rows, 2**16))
        if _is_one_path(values := [record.value for record in head]):
            return _held_rows(str(source), records.form, [values])
        rows = chain(head, rows)
    elif not records.header:
        head = list(islice(rows, 2))
        if len(head) == 1 and isinstance(head[0].value, dict) and (held := _mapping_rows(head[0].value)):
            return _held_rows(str(source), "one JSON object", held)
        rows = chain(head, rows)
    return Rows(str(source), records.form, rows, records.line_count)


def _with_blank_lines(records: Iterable[Record], line: int, last_line: int) -> Iterator[Record]:
    spare = _MOST_BLANK_LINES
    for record in chain(records, [Record(last_line + 1, None, "")]):
        blank = range(line + 1, record.line)[:spare]
        spare -= len(blank)
        yield from (Record(number, BLANK, "") for number in blank)
        if record.line <= last_line:
            yield record
        line = record.line + record.raw.count("\n")


def _with_arrays_joined(records: Iterable[Record]) -> Iterator[Record]:
    """NumPy wraps a printed array over several lines. Lines that no bracket closes stay apart."""
    held: list[Record] = []
    for record in records:
        more = _MORE_NUMBERS.fullmatch(record.raw) if held else None
        if not more:
            yield from held
            held = []
        if more and more[1]:
            text = " ".join(part.raw.strip() for part in (*held, record))
            yield Record(held[0].line, text, text)
            held = []
        elif more or ("]" not in record.raw and _OPEN_ARRAY.fullmatch(record.raw)):
            held.append(record)
        else:
            yield record
    yield from held


def _read_npy(source: Source, file: Any) -> np.ndarray:
    formats = np.lib.format
    try:
        old = formats.read_magic(file) == (1, 0)
        shape, _, dtype = (formats.read_array_header_1_0 if old else formats.read_array_header_2_0)(file)
    except Exception:  # NumPy parses the header as Python, which fails in many ways.
        raise DataError(str(source), "the header of this .npy file is damaged") from None
    if dtype.hasobject:
        problem = "holds Python objects, and unpickling them could run code. Save a padded matrix, or JSONL"
        raise DataError(str(source), problem)
    if np.prod(shape, dtype=float) * max(dtype.itemsize, 4) > MAX_FILE_BYTES:
        raise DataError(
            str(source), f"larger than the limit of {MAX_FILE_BYTES >> 20:,} MiB. Split it into parts"
        )
    file.seek(0)
    try:
        return formats.read_array(io.BytesIO(file.read(MAX_FILE_BYTES + 2**16)), allow_pickle=False)
    except ValueError:
        raise DataError(str(source), "this .npy file is damaged or cut short") from None


def _array_rows(name: str, form: str, array: np.ndarray) -> Rows:
    if array.ndim == 3 and array.shape[1] == 1:
        array = array[:, 0]
    if array.dtype.kind not in "iufUO" or not 0 < array.ndim <= 2 + (array.shape[-1:] == (2,)):
        problem = f"an array of {array.dtype} with shape {array.shape}. Use (rows, length) cells or token ids"
        raise DataError(name, problem + ("; take the argmax of logits first" if array.ndim == 3 else ""))
    return _held_rows(name, form, [array] if _is_one_path(array[: 2**16]) else array)


def _mapping_rows(mapping: Mapping[Any, Any]) -> Sequence[Any]:
    """Predictions by row number, or columns by name. There are none where the mapping is itself one row."""
    if wrapped := wrapped_rows(mapping, (*PATH_KEYS, *SUBGOAL_KEYS, *INDEX_KEYS)):
        return [wrapped] if _is_one_path(wrapped) else wrapped
    if _is_by_row(mapping):
        rows = mapping.items()
        return [
            {"index": key, **(row if isinstance(row, dict) else {"prediction": row})} for key, row in rows
        ]
    columns = {key: list(column.values()) for key, column in mapping.items() if _is_by_row(column)}
    columns |= {key: column for key, column in mapping.items() if is_sequence(column)}
    outputs = [column for key, column in columns.items() if plain_name(str(key)) in PATH_KEYS]
    if not outputs and any(plain_name(str(key)) in PATH_KEYS for key in mapping):
        return []
    if not any(any(map(_is_path, column)) for column in outputs or columns.values()):
        return []
    if len({len(column) for column in columns.values()}) > 1:
        raise SettingsError("predictions", "the dict's columns differ in length; give one value for each row")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _is_by_row(value: Any) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(str(key).isdecimal() for key in value)


def _is_path(value: Any) -> bool:
    """As opposed to one token or one pair."""
    return (is_sequence(value) and len(value) != 2) or (isinstance(value, str) and len(value) > 6)


def _is_one_path(items: Any) -> bool:
    """Whether these are the cells, or the (row, col) pairs, of a single path rather than several rows."""
    if not len(items) or all(isinstance(item, Real) for item in items):
        return len(items) > 0
    if not all(is_sequence(item) and len(item) == 2 for item in items):
        return False
    if len(items) < 2 or not all(isinstance(number, Real) for item in items for number in item):
        return False
    pairs = [[float(number) for number in item] for item in items]
    return 2 * sum(abs(a - c) + abs(b - d) == 1 for (a, b), (c, d) in pairwise(pairs)) >= len(pairs) - 1


def _held_rows(name: str, form: str, rows: Sequence[Any] | np.ndarray) -> Rows:
    if len(rows) > MAX_ROWS:
        raise DataError(name, f"has more than the limit of {MAX_ROWS:,} rows. Split it into parts")
    return Rows(name, form, (_record(line, _as_plain(row)) for line, row in enumerate(rows, 1)), len(rows))


def _record(line: int, value: Any) -> Record:
    value = with_plain_keys(value)
    if isinstance(value, str):
        return Record(line, value, value.encode(errors="replace").decode())
    try:
        return Record(line, value, orjson.dumps(value, default=_as_json).decode())
    except orjson.JSONEncodeError:
        return Record(line, value, ascii(value))


def _as_plain(value: Any) -> Any:
    if isinstance(value, Example):
        return value.to_dict()
    return value.tolist() if hasattr(value, "tolist") else value


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
