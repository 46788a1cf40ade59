"""The rows of a file of model outputs, in whichever form it was saved. A bad row spoils only itself."""

import re
from collections.abc import Collection, Iterator
from contextlib import closing
from dataclasses import dataclass

from maze_explorer.datasets.text import Source, count_lines, decode, iter_lines, utf8_chunks
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.outputs.json_records import (
    ARRAY_START,
    after_preamble,
    json_lines,
    json_values,
    parse_record,
)
from maze_explorer.outputs.record import FENCE, Record
from maze_explorer.outputs.table_records import Header, find_header, table_records
from maze_explorer.validation import one_of

__all__ = ["FORMS", "MAX_ROWS", "Record", "Records", "read_records"]

JSON_LINES, JSON_ARRAY, JSON_VALUES, PLAIN = "JSON lines", "one JSON array", "indented JSON", "plain text"
FORMS = ("auto", "jsonl", "json", "csv", "tsv", "text")
MAX_ROWS = 2_000_000

_SAMPLE_LINES = 200
_BINARY_FORMS = {
    b"PK\x03\x04": "a zip archive (.zip, .xlsx, .npz or .pt)",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"PAR1": "a Parquet file",
    b"\x93NUMPY": "a NumPy array",
    b"\x89PNG": "a picture",
    b"\x28\xb5\x2f\xfd": "compressed with zstd",
    b"\xfd7zXZ": "compressed with xz",
    b"BZh9": "compressed with bzip2",
    **{bytes([0x80, protocol]): "a pickle, which could run code when loaded" for protocol in range(2, 6)},
}


@dataclass(frozen=True)
class Records:
    """Iterates the rows, and can do so again. Blank lines are not rows. `line_count` includes them."""

    source: Source
    form: str
    line_count: int
    header: Header | None = None

    def __post_init__(self) -> None:
        # Where the lines already show it, refuse at once. A table's cell can take several lines.
        if self.form not in (JSON_ARRAY, JSON_VALUES) and self.line_count > MAX_ROWS * (
            5 if self.header else 1
        ):
            raise self._too_many()

    def __iter__(self) -> Iterator[Record]:
        for count, record in enumerate(self._rows()):
            if count == MAX_ROWS:
                raise self._too_many()
            yield record

    def _too_many(self) -> DataError:
        return DataError(
            str(self.source), f"has more than the limit of {MAX_ROWS:,} rows. Split it into parts"
        )

    def _rows(self) -> Iterator[Record]:
        if self.header:
            return table_records(self.source, self.header)
        if self.form == JSON_LINES:
            return json_lines(self.source)
        if self.form == PLAIN:
            lines = ((number, decode(line)) for number, line in iter_lines(self.source))
            return (Record(number, line, line) for number, line in lines if not FENCE.fullmatch(line))
        return json_values(self.source, in_array=self.form == JSON_ARRAY)


def read_records(source: Source, form: str = "auto", *, columns: Collection[str] = ()) -> Records:
    """The content decides the form, unless `form` does. Names in `columns` help to find a table's header."""
    one_of("form", form, FORMS)
    head = _head(source)
    line_count = count_lines(source)
    if form in ("jsonl", "text"):
        return Records(source, JSON_LINES if form == "jsonl" else PLAIN, line_count)
    named_table = bool(re.search(r"\.[ct]sv(\.gz)?$", source.name, re.IGNORECASE))
    if form in ("auto", "json") and (found := _json_form(head[after_preamble(head) :], named_table)):
        return Records(source, found, line_count)
    if form == "json":
        return Records(source, JSON_VALUES, line_count)
    if header := find_header(_first_lines(head), named_table or form != "auto", columns):
        return Records(source, "TSV" if header.separator == "\t" else "CSV", line_count, header)
    if form != "auto":
        raise SettingsError("form", f"{source} has no header that names its columns; add one, or use text")
    return Records(source, PLAIN, line_count)


def _head(source: Source) -> str:
    with closing(utf8_chunks(source)) as chunks:
        head = next(chunks, b"")
    what = next((name for magic, name in _BINARY_FORMS.items() if head.startswith(magic)), None)
    if what or head.count(b"\0", 0, 1024) > 1:
        raise DataError(str(source), f"this is {what or 'not text'}. Save the outputs as JSONL or CSV")
    return head.decode("utf-8", "replace")


def _first_lines(text: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", text, maxsplit=_SAMPLE_LINES)[:_SAMPLE_LINES]


def _json_form(head: str, named_table: bool) -> str | None:
    lines = [line for line in _first_lines(head) if line.strip() and not FENCE.fullmatch(line)]
    if not lines:
        return None
    first = lines[0].strip()
    first_is_whole = _is_row(first)
    whole = sum(_is_row(line.strip()) and not line.rstrip().endswith(",") for line in lines[1:])
    in_array = ARRAY_START.match(head)
    if in_array and len(lines) == 1:
        return JSON_ARRAY
    if first in ("[", "{") or (not first_is_whole and 2 * whole < len(lines) - 1):
        if in_array:
            return JSON_ARRAY
        if re.match(r'\s*(\{\s*"|\[\s*\n)', head):
            return JSON_LINES if len(lines) == 1 else JSON_VALUES
    if first.startswith('"') and (named_table or re.fullmatch(r'"[a-zA-Z_]{4,}"', first)):
        return None  # A column whose cells are all quoted.
    if not first_is_whole and not first.startswith(("{", "[")) and find_header(lines[:1], named_table):
        return None  # A column of JSON under its name.
    rows = first_is_whole + sum(_is_row(line.strip()) for line in lines[1:])
    return JSON_LINES if 2 * rows >= len(lines) or first.startswith('{"') else None


def _is_row(line: str) -> bool:
    return line.startswith(("{", "[", '"')) and parse_record(0, line).problem is None
