"""The rows within one object that holds a whole run."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from maze_explorer.outputs.record import UNNAMED, plain_name

LIST_KEYS = (
    *("predictions", "results", "outputs", "responses", "replies"),
    *("rows", "records", "data", "items", "samples", "paths"),
)


def wrapped_rows(value: Any, row_keys: Collection[str]) -> list[Any]:
    """From pandas' split and table layouts, or a list amid a run's settings. Anything else has none.

    One of `row_keys` beside the list shows that the object is a single row, or a dict of columns.
    """
    if not isinstance(value, Mapping):
        return []
    named = {plain_name(key): item for key, item in value.items()}
    lists = {key: item for key, item in named.items() if isinstance(item, list)}
    if "data" in lists and len(lists) > 1 and named.keys() <= {"name", "columns", "index", "data"}:
        return _split_rows(lists["data"], lists.get("columns"), lists.get("index"))
    key = next((key for key in LIST_KEYS if key in lists), None)
    if key is None or any(other in row_keys for other in named if other != key):
        return []
    rows = lists.pop(key)
    if any(len(other) == len(rows) for other in lists.values()):
        return []
    return rows if any(isinstance(row, str | list | dict) for row in rows) else []


def with_index(index: Iterable[Any], rows: Iterable[Any]) -> list[dict[Any, Any]]:
    return [
        {UNNAMED: label, **(row if isinstance(row, dict) else {"output": row})}
        for label, row in zip(index, rows, strict=True)
    ]


def _split_rows(rows: list[Any], columns: list[Any] | None, index: list[Any] | None) -> list[Any]:
    if columns is not None:
        if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
            return []
        rows = [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    if index is None:
        return rows
    return with_index(index, rows) if len(index) == len(rows) else []
