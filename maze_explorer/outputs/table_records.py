"""Rows from CSV and its relatives."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from maze_explorer.datasets.text import MAX_LINE_BYTES, Source, all_lines, decode
from maze_explorer.errors import DataError
from maze_explorer.outputs.record import FENCE, UNNAMED, Record, key_name

SEPARATORS = ",\t;|"
_USUAL_COLUMNS = frozenset(
    {"path", "prediction", "pred", "output", "response", "text", "cells", "pred_ids", "reply", "instance_id"}
)
_NAME = re.compile(r"(?:# ?)?[^\W\d][\w./()-]*(?::? [\w./()#%-]+){0,3}|#")
_ID = re.compile(r"[0-9a-f]{16}|\.png$")
"""A line with a hash or a picture's name in it is a row, though its cells look like names."""
_MOST_TITLE_LINES = 12

# The limit is shared by the whole process, and its default is less than a long reply.
csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))


@dataclass(frozen=True)
class Header:
    line: int
    separator: str
    names: tuple[str, ...]


def find_header(lines: Sequence[str], expected: bool, columns: Collection[str] = ()) -> Header | None:
    """The header among a file's first lines, which may be titles. `expected` asks for less evidence."""
    known = _USUAL_COLUMNS.union(columns)
    candidates = []
    for index in islice((index for index, line in enumerate(lines) if line.strip()), _MOST_TITLE_LINES):
        for separator in SEPARATORS:
            cells = _cells(lines[index], separator)
            header = Header(index + 1, separator, tuple(key_name(cell).lstrip("# ") for cell in cells))
            if expected and index == 0 and header.names == ("0",):
                return header  # A Series without its index.
            named = _are_names(header.names) or _is_series(header.names, known)
            if named and not lines[index].lower().startswith("sep="):
                candidates.append(header)
        if re.match(r"[\W_]*\d+[\s,;|]+\d+[\s,;|]", lines[index]):
            break
    for header in candidates:
        from_pandas = _is_numbered(header.names) or _is_series(header.names, known)
        if from_pandas or any(name.replace(" ", "_") in known for name in header.names):
            return header
    candidates.sort(key=lambda header: -sum(map(bool, header.names)))
    for header in candidates:
        wide = len(header.names) > 1
        rows = [row for row in islice(_rows(lines, header), 20) if row[1]]
        fits = 2 * sum(len(row[1] or ()) == len(header.names) for row in rows) > len(rows)
        # Lines of prose can hold equally many commas too.
        terse = not any(" " in name for name in header.names)
        if (expected and (fits or not wide)) or (wide and fits and terse):
            return header
    return None


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.strip("\r\n\ufeff")], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return []


def _are_names(names: Sequence[str]) -> bool:
    if any(map(_ID.search, names)):
        return False
    named = [name for name in names if name]
    return _is_numbered(names) or 2 * sum(bool(_NAME.fullmatch(name)) for name in named) > len(named)


def _is_series(names: Sequence[str], known: Collection[str]) -> bool:
    """pandas calls a column without a name 0, and puts its index before it."""
    return (
        len(names) > 1 and names[1] == "0" and not any(names[2:]) and names[0] in (UNNAMED, "index", *known)
    )


def _is_numbered(names: Sequence[str]) -> bool:
    """The header that pandas gives a matrix."""
    named = [name for name in names if name]
    return len(named) > 2 and named == [str(number) for number in range(len(named))]


def table_records(source: Source, header: Header) -> Iterator[Record]:
    names = header.names
    if repeated := next((name for name, count in Counter(names).items() if name and count > 1), None):
        raise DataError(str(source), f"two columns are called {repeated!r}. Rename one", header.line)
    lines = [decode(line).removeprefix("\ufeff") for line in all_lines(source)]
    for line, cells, raw in _rows(lines, header):
        if cells is None:
            yield Record(line, None, raw, "a quote is not closed")
        elif any(cells[len(names) :]):
            problem = f"{len(cells)} cells under {len(names)} columns; is a cell missing its quotes?"
            yield Record(line, None, raw, problem)
        elif tuple(map(key_name, cells)) != names:
            yield Record(line, dict(zip(names, [*cells, *[""] * len(names)], strict=False)), raw)


def _rows(lines: Sequence[str], header: Header) -> Iterator[tuple[int, list[str] | None, str]]:
    """(line number, cells, raw text). A quote that is left open spoils its own line and no other."""
    index, width = header.line, len(header.names)
    # Each open quote sends the parser ahead in vain, so a file full of them would take for ever.
    spare = 20 * len(lines)
    while index < len(lines):
        cells, used = _row_at(lines, range(index, len(lines))[: max(1, spare)], header.separator, width)
        if cells is None:
            spare, used = spare - used, 1
        raw = "".join(lines[index : index + used]).strip("\r\n")
        if raw.strip(f" \t\x1a{header.separator}") and not FENCE.fullmatch(raw):
            unquoted_column = width == 1 and cells is not None and len(cells) > 1 and any(cells[1:])
            yield index + 1, [raw] if unquoted_column else cells, raw
        index += used


def _row_at(lines: Sequence[str], span: range, separator: str, width: int) -> tuple[list[str] | None, int]:
    """The cells of the first row in `span`, and the number of lines that were read for it."""
    following = (lines[later].rstrip("\r\n") + "\n" for later in span)
    reader = csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        cells = next(reader)
        if reader.line_num == 1 or not any(cells[width:]):
            return cells, reader.line_num
    except csv.Error:
        if lines[span[0]].count('"') % 2 == 0:
            return _cells(lines[span[0]], separator), 1
    return None, reader.line_num
