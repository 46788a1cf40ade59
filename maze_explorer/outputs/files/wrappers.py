"""The rows within one object that holds a whole run."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.answers import AnswerShape
from maze_explorer.outputs.envelopes import ENVELOPE_KEYS
from maze_explorer.outputs.ids import ID_KEYS
from maze_explorer.outputs.record import LABEL, as_plain, with_plain_keys
from maze_explorer.outputs.sniff import output_keys

_LIST_KEYS = (
    *("predictions", "results", "outputs", "responses", "replies"),
    *("rows", "records", "data", "items", "samples", "paths", "logs"),
)
_OBJECT_LISTS = tuple(key for key in ENVELOPE_KEYS if key not in ("result", "message"))


def rows_within(value: Mapping[Any, Any], shape: AnswerShape) -> list[Any]:
    """From a list amid a run's settings, pandas' layouts, or outputs by id. One row has none within it."""
    named = {key: as_plain(item) for key, item in with_plain_keys(dict(value)).items()}
    lists = {key: item for key, item in named.items() if isinstance(item, list)}
    if "data" in lists and ("columns" in lists or named.keys() - {"name"} == {"index", "data"}):
        return _split_rows(lists["data"], lists.get("columns"), lists.get("index"))
    if named and all(
        re.search(r"\d", key) and not isinstance(item, int | float) for key, item in named.items()
    ):
        return with_index(value, value.values())
    # A column of choices or of messages holds a list for each row.
    is_envelope = any(isinstance(item, dict) for key in _OBJECT_LISTS for item in lists.get(key, ())[:1])
    objects = (lists[key] for key in _LIST_KEYS if lists.get(key) and isinstance(lists[key][0], dict))
    if (
        (rows := next(objects, None))
        and not is_envelope
        and named.keys().isdisjoint(ID_KEYS)
        and len(rows) > 1
    ):
        return rows
    columns = {key: dict(enumerate(item)) for key, item in lists.items()}
    columns |= {key: item for key, item in named.items() if _is_by_label(item)}
    row_keys = {*output_keys(shape), *ENVELOPE_KEYS, *ID_KEYS, *shape.dataset_keys}
    if is_envelope or any(key in row_keys and key not in columns for key in named):
        return []
    key = next((key for key in _LIST_KEYS if key in lists), None)
    if key and not any(
        other != key and (other in row_keys or len(columns[other]) == len(lists[key])) for other in columns
    ):
        return [lists[key]] if shape.is_lone_answer(lists[key]) else lists[key]
    return _column_rows(columns, set(lists), shape)


def with_index(index: Iterable[Any], rows: Iterable[Any]) -> list[dict[Any, Any]]:
    return [
        {LABEL: label, **(row if isinstance(row, dict) else {"output": row})}
        for label, row in zip(index, map(as_plain, rows), strict=True)
    ]


def _is_by_label(value: Any) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(re.search(r"\d", str(key)) for key in value)


def _column_rows(columns: dict[str, Any], lists: set[str], shape: AnswerShape) -> list[Any]:
    telling = [key for key in columns if key in (*output_keys(shape), *ENVELOPE_KEYS, *shape.dataset_keys)]
    are_answers = [shape.is_one_answer(list(columns[key].values())) for key in telling or columns]
    if any(are_answers) if telling else all(are_answers):
        return []
    if len({len(column) for column in columns.values()}) > 1:
        raise SettingsError("predictions", "the dict's columns differ in length; give one value for each row")
    cells = zip(*(column.values() for column in columns.values()), strict=True)
    rows = [dict(zip(columns, row, strict=True)) for row in cells]
    labelled = next((column for key, column in columns.items() if key not in lists), None)
    return rows if labelled is None else with_index(labelled, rows)


def _split_rows(rows: list[Any], columns: list[Any] | None, index: list[Any] | None) -> list[Any]:
    if columns is not None:
        if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
            return []
        rows = [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    if index is None:
        return rows
    return with_index(index, rows) if len(index) == len(rows) else []
