"""Records from CSV, TSV and Excel files."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import pandas as pd

from maze_explorer.datasets.text import MAX_LINE_BYTES, Source, all_lines
from maze_explorer.errors import DataError, require_extra
from maze_explorer.outputs.files.binary import opened_archive
from maze_explorer.outputs.files.lines import count_lines
from maze_explorer.outputs.ids import ROW_NAME
from maze_explorer.outputs.record import BLANK, LABEL, Record, Records, plain_name

_SEPARATORS = ",\t;|"
_NAME = re.compile(r"[^\W\d][\w./()-]+(?::? [\w./()#%-]+){0,3}")
_MOST_TITLE_LINES = 12

# The limit is shared by the whole process, and its default is less than a long reply.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))

_Row = tuple[int, list[str]]
"""A line's number, and its cells."""


def form_of(first: Sequence[str], columns: Collection[str]) -> str | None:
    """Of a file that its name does not call a table."""
    separator, _, names = _best_header(first, columns)
    return None if not any(name in columns for name in names) else "tsv" if separator == "\t" else "csv"


def text_table(source: Source, form: str, columns: Collection[str]) -> Records:
    count = count_lines(source)
    first = list(islice(all_lines(source), _MOST_TITLE_LINES))
    separator, place, names = _best_header(
        first, columns, "\t" + _SEPARATORS if form == "tsv" else _SEPARATORS
    )
    rows = _rows(source, separator, place + bool(names))
    return Records.of(str(source), form, _records(source, place + 1, names, rows, separator), count)


def workbook(source: Source, columns: Collection[str]) -> Records:
    require_extra("openpyxl", "excel", "Reading Excel files")
    with opened_archive(source, "Excel") as file:
        sheets = pd.read_excel(file, None, header=None, dtype=str, keep_default_na=False, engine="openpyxl")
    tables = {name: sheet.to_numpy().tolist() for name, sheet in sheets.items() if len(sheet)}
    headers = {name: _header(rows, columns) for name, rows in tables.items()}
    chosen = [name for name, (_, names) in headers.items() if not set(names).isdisjoint(columns)] or list(
        tables
    )
    if len(chosen) != 1:
        raise DataError(str(source), f"has outputs on {len(chosen)} sheets. Save one sheet by itself")
    rows, (place, names) = tables[chosen[0]], headers[chosen[0]]
    numbered = islice(enumerate(rows, 1), place + bool(names), None)
    return Records.of(str(source), "xlsx", _records(source, place + 1, names, numbered, ","), len(rows))


def _best_header(
    lines: Sequence[str], columns: Collection[str], separators: str = _SEPARATORS
) -> tuple[str, int, Sequence[str]]:
    """With the separator that gives it the most columns. Without a header, that which the first line has."""
    lines = [line[: 2**16] for line in lines[:_MOST_TITLE_LINES]]
    tables = {
        each: [next(csv.reader([line], delimiter=each, skipinitialspace=True), []) for line in lines]
        for each in separators
    }
    found = [(each, *_header(rows, columns)) for each, rows in tables.items()]
    return max(
        found, key=lambda each: (_known(each[2], columns), len(each[2]), sum(map(len, tables[each[0]][:1])))
    )


def _header(rows: Sequence[Sequence[str]], columns: Collection[str]) -> tuple[int, Sequence[str]]:
    """Its place among the first rows, which may be titles, and its names. None if the table has no header."""
    found = []
    for place, cells in enumerate(rows[:_MOST_TITLE_LINES]):
        cells = [cell.strip(" \ufeff").removeprefix("# ") for cell in cells]
        named = [cell for cell in cells if cell]
        # pandas numbers the columns that have no name.
        is_numbered = named == [str(number) for number in range(len(named))] and (
            len(named) > 2 or len(cells) < 4
        )
        is_series = len(named) == 2 and named[1] == "0" and plain_name(named[0]) in columns
        are_names = 2 * sum(cell in columns or bool(_NAME.fullmatch(cell)) for cell in named) > len(named)
        if named and (is_numbered or is_series or are_names) and not any(map(ROW_NAME.fullmatch, named)):
            names = [plain_name(cell) if cell or not at else "" for at, cell in enumerate(cells)]
            found.append((place, ["output" if name == "0" and len(named) < 3 else name for name in names]))
    # Below a row of data, words are data too.
    known = [each for each in found if _known(each[1], columns)] or [
        each for each in found if not any(map(any, rows[: each[0]])) or len(each[1]) > 1
    ]
    return max(known, key=lambda each: sum(map(bool, each[1])), default=(0, []))


def _known(names: Sequence[str], columns: Collection[str]) -> bool:
    return any(name in columns for name in names)


def _rows(source: Source, separator: str, skipped: int) -> Iterator[_Row]:
    """A quote that is left open would swallow the rows after it, so the file is refused."""
    lines = (line.lstrip("\ufeff") for line in islice(all_lines(source), skipped, None))
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error:
        problem = "a quote in this row is not closed, or is followed by more text. Mend or remove the row"
        raise DataError(str(source), problem, line) from None


def _records(
    source: Source, line: int, names: Sequence[str], rows: Iterable[_Row], separator: str
) -> Iterator[Record]:
    if repeated := next((name for name, count in Counter(names).items() if name and count > 1), None):
        raise DataError(str(source), f"two columns are called {repeated!r}. Rename one", line)
    rows = iter(rows)
    head = list(islice(rows, 50))
    ids = 0 if names else _leading_ids([cells for _, cells in head if any(cells)])
    width = len(names)
    for line, cells in chain(head, rows):
        raw = _joined(cells, separator)
        if not raw.strip(f" \t\xa0\x1a`{separator}"):
            yield from [Record(line, BLANK, "")] * (width == 1)
        elif width < 2:
            rest = cells[ids:]
            output: Any = rest[0] if len(rest) == 1 else ",".join(rest).rstrip(",")
            yield Record(
                line,
                {names[0] if names else "output": output} | ({LABEL: cells[ids - 1]} if ids else {}),
                raw,
            )
        elif any(cells[width:]):
            yield Record(
                line, None, raw, f"{len(cells)} cells under {width} columns; is a cell missing its quotes?"
            )
        # Tables that were joined repeat their header.
        elif any(
            len(cell) > 99 or plain_name(cell) != name
            for cell, name in zip(cells, names, strict=False)
            if name
        ):
            yield Record(
                line,
                {name: cell for name, cell in zip(names, chain(cells, [""] * width), strict=False) if name},
                raw,
            )


def _leading_ids(rows: Sequence[Sequence[str]]) -> int:
    """How many columns of a table without a header hold ids. No run has walks that start on cells 0, 1, 2."""
    firsts = [cells[0] for cells in rows if len(cells) > 1]
    numbers = sorted(int(cell) for cell in firsts if cell.isdecimal() and len(cell) < 10)
    counts_up = (
        len(numbers) == len(rows) > 1
        and (numbers[0] < 2 or len(rows[0]) == 2)
        and len(set(numbers)) == len(rows)
    )
    return next(
        (at + 1 for at in (1, 0) if rows and len(rows[0]) > at + 1 and ROW_NAME.fullmatch(rows[0][at])),
        int(counts_up),
    )


def _joined(cells: Sequence[str], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="").writerow(cells)
    return text.getvalue()
