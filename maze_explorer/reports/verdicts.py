"""Scored rows as JSONL or CSV."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any

import numpy as np
import orjson

from maze_explorer.runs.run import Run

_BATCH_ROWS = 2**12
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def verdict_rows(run: Run, positions: Iterable[int] | None = None) -> Iterator[dict[str, Any]]:
    """The table's columns with each prediction's details."""
    chosen = list(range(len(run)) if positions is None else positions)
    names = [str(column) for column in run.table]
    details = run.details(chosen)
    for start in range(0, len(chosen), _BATCH_ROWS):
        table = run.table.iloc[chosen[start : start + _BATCH_ROWS]].astype(object)
        for row in table.where(table.notna(), None).to_numpy().tolist():
            yield dict(zip(names, row, strict=True), **next(details))


def write_jsonl(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    for row in rows:
        file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY))


def write_csv(rows: Iterable[dict[str, Any]], file: IO[str], columns: Sequence[str] = ()) -> None:
    """Lists are written as JSON. Text that a spreadsheet would run gets an apostrophe in front.

    Without `columns`, they are those of the first row.
    """
    writer = None
    for row in rows:
        if writer is None:
            writer = csv.DictWriter(file, columns or list(row))
            writer.writerow({column: _cell(column) for column in writer.fieldnames})
        writer.writerow({column: _cell(value) for column, value in row.items()})


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict | np.ndarray):
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\r")):
        return f"'{value}"
    return value
