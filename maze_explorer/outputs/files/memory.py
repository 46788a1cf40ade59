"""Records from lists, dicts, arrays, tensors and pandas' objects."""

import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from os import PathLike
from typing import Any

import numpy as np
import orjson
import pandas as pd

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.outputs.answers import AnswerShape
from maze_explorer.outputs.files.lines import with_id
from maze_explorer.outputs.files.wrappers import rows_within, with_index
from maze_explorer.outputs.record import MAX_ROWS, Record, Records, as_json, as_plain, with_plain_keys

_FILE_NAME = re.compile(
    r"[^\n]{1,999}\.(?:jsonl?|ndjson|[ct]sv|txt|np[yz]|parquet|xlsx|pt|gz)", re.IGNORECASE
)
_LONGEST_ANSWER = 2**16
_EXACT_BELOW = {"bfloat16": 256, "float16": 2048}


def memory_records(name: str, predictions: Any, shape: AnswerShape) -> Records:
    if isinstance(predictions, Mapping):
        predictions = shape.from_arrays({key: on_host(value) for key, value in predictions.items()})
    elif isinstance(predictions := on_host(predictions), np.ndarray):
        predictions = shape.from_arrays(predictions)
    elif isinstance(predictions, list) and predictions and all(map(_is_batch, predictions)):
        # Each may be one drawing, which only the task can tell.
        arrays = [shape.from_arrays(on_host(each)) for each in predictions]
        predictions = arrays if all(np.ndim(each) == 1 for each in arrays) else predictions
    rows = _rows(name, predictions, shape)
    return Records.of(name, None, (held_record(line, row) for line, row in enumerate(rows, 1)), len(rows))


def on_host(value: Any) -> Any:
    """A tensor of torch or JAX as an array. NumPy has no bfloat16."""
    kind = str(getattr(value, "dtype", "")).removeprefix("torch.")
    if hasattr(value, "detach"):
        value = (value.float() if kind in _EXACT_BELOW else value).detach().cpu().numpy()
    elif hasattr(value, "devices"):
        value = np.asarray(value, np.float32 if kind in _EXACT_BELOW else None)
    if kind in _EXACT_BELOW and value.ndim < 3 and (value >= _EXACT_BELOW[kind]).any():
        problem = f"{kind} rounds whole numbers above {_EXACT_BELOW[kind]:,}. Keep them as integers"
        raise SettingsError("predictions", problem)
    return value


def _rows(name: str, predictions: Any, shape: AnswerShape) -> Sequence[Any] | np.ndarray:
    if isinstance(predictions, pd.DataFrame):
        cells = predictions.astype(object).where(predictions.notna(), None).to_numpy()
        return _indexed(
            predictions.index, [dict(zip(predictions.columns, row, strict=True)) for row in cells]
        )
    if isinstance(predictions, Mapping):
        return rows_within(predictions, shape) or [dict(predictions)]
    if isinstance(predictions, np.ndarray):
        return _array_rows(name, predictions, shape)
    if not isinstance(predictions, Iterable) or isinstance(predictions, str | bytes | set | io.IOBase):
        kind = type(predictions).__name__
        raise SettingsError("predictions", f"use a file's path, a list, an array or a DataFrame, not {kind}")
    rows = list(islice(predictions, MAX_ROWS + 1))
    if rows and all(map(_names_a_file, rows)):
        raise SettingsError(
            "predictions", "this is a list of files, and score takes one run; give one at a time"
        )
    if rows and shape.is_lone_answer(rows[:_LONGEST_ANSWER]):
        return [rows]
    if isinstance(predictions, pd.Series):
        return _indexed(predictions.index, [None if row is pd.NA else row for row in rows])
    return list(chain.from_iterable(rows)) if all(map(_is_batch, rows)) else rows


def _array_rows(name: str, array: np.ndarray, shape: AnswerShape) -> Sequence[Any] | np.ndarray:
    if array.ndim == 3 and array.shape[1] == 1:
        array = array[:, 0]
    are_samples = array.ndim == 3 and array.dtype.kind in "iu"
    if array.dtype.kind not in "iufUO" or not (
        are_samples or 0 < array.ndim <= 2 + (array.shape[-1:] == (2,))
    ):
        problem = f"an array of {array.dtype} with shape {array.shape}. Use {shape.array_layout}"
        raise DataError(name, problem + ("; take the argmax of logits first" if array.ndim == 3 else ""))
    may_be_one = array.ndim == 1 or array.shape[1:] == (2,)
    return (
        [array]
        if may_be_one and len(array) and shape.is_lone_answer(array[:_LONGEST_ANSWER].tolist())
        else array
    )


def held_record(line: int, given: Any) -> Record:
    value = dict(given) if isinstance(given, Mapping) else as_plain(given)
    if isinstance(value, dict):
        value = with_plain_keys(
            {key: None if item is pd.NA else as_plain(item) for key, item in value.items()}
        )
    if isinstance(value, str):
        value = raw = value.encode(errors="replace").decode()
    else:
        try:
            raw = orjson.dumps(value, default=as_json, option=orjson.OPT_NON_STR_KEYS).decode()
        except orjson.JSONEncodeError:
            raw = f"a {type(value).__name__} that cannot be written as JSON"
    return Record(line, with_id(value), raw, is_tuple=isinstance(given, tuple))


def _indexed(index: pd.Index, rows: Sequence[Any]) -> Sequence[Any]:
    """After a shuffle or a slice, only the index says which row each one was."""
    if isinstance(index, pd.MultiIndex):
        return with_index(["-".join(map(str, label)) for label in index], rows)
    return rows if index.equals(pd.RangeIndex(len(index))) else with_index(index.tolist(), rows)


def _names_a_file(row: Any) -> bool:
    return isinstance(row, PathLike) or (isinstance(row, str) and bool(_FILE_NAME.fullmatch(row)))


def _is_batch(value: Any) -> bool:
    """An array of several rows, as opposed to one sequence of numbers or of pairs."""
    return getattr(value, "ndim", 0) == 2 and value.shape[1] > 2
