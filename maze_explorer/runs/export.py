"""Scored rows as JSONL or CSV."""

import csv
from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from maze_explorer.runs.run import Run

_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def verdict_rows(run: Run, positions: Iterable[int] | None = None) -> Iterator[dict[str, Any]]:
    """The table's columns with each prediction's details."""
    chosen = list(range(len(run)) if positions is None else positions)
    table = run.table.iloc[chosen].astype(object)
    for position, row in zip(chosen, table.where(table.notna(), None).to_dict("records"), strict=True):
        yield {str(column): value for column, value in row.items()} | run[position].to_dict()


def write_jsonl(rows: Iterable[dict[str, Any]], file: IO[bytes]) -> None:
    for row in rows:
        file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY))


def write_csv(rows: Iterable[dict[str, Any]], file: IO[str]) -> None:
    """Lists are written as JSON. Text that a spreadsheet would run gets an apostrophe in front."""
    writer = None
    for row in rows:
        if writer is None:
            writer = csv.DictWriter(file, list(row))
            writer.writeheader()
        writer.writerow({column: _cell(value) for column, value in row.items()})


def _cell(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    if isinstance(value, str) and (value.lstrip().startswith(_FORMULA_STARTS) or value[:1] in ("\t", "\r")):
        return f"'{value}"
    return value
