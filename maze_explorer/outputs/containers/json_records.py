"""Rows from JSON: one to a line, in one array, or pretty-printed one after another."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TextIO

import orjson

from maze_explorer.datasets.text import MAX_LINE_BYTES, Source, line_too_long, open_text
from maze_explorer.outputs.containers.text_records import FENCE, placed_lines
from maze_explorer.outputs.containers.wrappers import LIST_KEYS, with_leading_id
from maze_explorer.outputs.record import Record, with_plain_keys

PREAMBLE = re.compile(r"(?>\s*+(?://|#|```)[^\r\n]*+)*+\s*+")
"""Comments before the first row. One further down may stand in a row's place, so it is a bad row."""

_CHUNK = 2**22
_INDENT_REACH = 80
_MAX_LITERAL = 2**16
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"(?>[\s,\ufeff\x1a]++|```)*+")
_STRUCTURE = re.compile(r'"(?>[^"\\]|\\.)*+"?|[\[\]{},]')
_STRING_OR_LAST_COMMA = re.compile(r'("(?>[^"\\]|\\.)*+"?)|,(?=\s*+[\]}])')

ARRAY_START = re.compile(
    rf"""\s*(?:\{{ (?:\s*"[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+|\{{[^{{}}]*\}})\s*,)*?
        \s*"(?:{"|".join(LIST_KEYS)})"\s*:\s*)?
        \[(?=\s*(?:[\[{{"\]]|null))""",
    re.VERBOSE | re.IGNORECASE,
)
"""Up to the bracket of an array of rows, which may be wrapped as in {"model": "m", "predictions": [...]}."""


def json_lines(source: Source) -> Iterator[Record]:
    begun = False
    for number, start, text, ended in placed_lines(source):
        begun = begun or not PREAMBLE.fullmatch(text)
        if begun and text and not (text[0] == "`" and FENCE.fullmatch(text)):
            yield parse_record(number, text, start, at_end=not ended)


def after_preamble(text: str) -> int:
    preamble = PREAMBLE.match(text)
    return preamble.end() if preamble else 0


def parse_record(line: int, raw: str, start: int | None = None, *, at_end: bool = False) -> Record:
    """`at_end` says that nothing follows the row, not even a line end."""
    try:
        return Record(line, with_leading_id(with_plain_keys(orjson.loads(raw))), raw, None, start)
    except orjson.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg})"
    try:
        return Record(line, with_plain_keys(_as_python_writes(raw.removesuffix(","))), raw, None, start)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return Record(line, None, raw, problem, start, at_end and _is_open(raw))


def _is_open(raw: str) -> bool:
    marks = [mark[0] for mark in _STRUCTURE.finditer(raw)]
    ends_in_text = bool(marks) and marks[-1][0] == '"' and (len(marks[-1]) == 1 or marks[-1][-1] != '"')
    unclosed = sum((mark in "[{") - (mark in "]}") for mark in marks) > 0
    return raw.startswith(("{", "[", '"')) and (unclosed or ends_in_text)


def _as_python_writes(raw: str) -> Any:
    """`json.dumps` lets NaN and half a surrogate pair through, and `print` uses single quotes."""
    try:
        value = _DECODER.decode(raw)
    except ValueError:
        if len(raw) > _MAX_LITERAL or not raw.startswith(("{", "[")):
            raise
        try:
            with warnings.catch_warnings(action="ignore"):
                value = ast.literal_eval(raw)
        except ValueError:  # Python allows a comma before a closing bracket, but knows no `null`.
            value = _DECODER.decode(_STRING_OR_LAST_COMMA.sub(r"\1", raw))
    return json.loads(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace"))


def json_values(source: Source, *, in_array: bool, one_line: bool) -> Iterator[Record]:
    """Rows that need not keep to one line. Where all share `one_line`, their numbers stand in for lines."""
    with open_text(source) as file:
        window = _Window(source, file)
        window.advance(after_preamble(window.text))
        opening = ARRAY_START.match(window.text, window.at) if in_array else None
        window.advance(opening.end() if opening else window.at)
        number = 0
        while window.at < len(window.text):
            if opening and window.text[window.at] == "]":
                # A second evaluation may have appended an array of its own.
                wrapped = "{" in opening[0]
                window.advance(window.at + 1)
                opening = ARRAY_START.match(window.text, window.at)
                if wrapped and not opening:
                    return
                window.advance(opening.end() if opening else window.at)
                continue
            end = window.end_of_value()
            number += 1
            raw, start = window.text[window.at : end].rstrip(", \n"), window.offset + window.at
            yield parse_record(
                number if one_line else window.line, raw, start, at_end=end == len(window.text)
            )
            window.advance(end)


class _Window:
    """The part of a file's text round the row that is being read, which starts at `at`."""

    def __init__(self, source: Source, file: TextIO) -> None:
        self._source, self._file = source, file
        self.text, self.offset, self.at, self.line = file.read(_CHUNK), 0, 0, 1

    def advance(self, to: int) -> None:
        """To the first row that starts at or after this place."""
        while True:
            gap = _GAP.match(self.text, to)
            to = gap.end() if gap else to
            self.line += self.text.count("\n", self.at, to)
            self.at = to
            if len(self.text) - self.at > _CHUNK // 2 or not self._grow():
                return
            to = self.at

    def end_of_value(self) -> int:
        while (end := _end_of_value(self.text, self.at)) == len(self.text) and self._grow():
            if len(self.text) > 2 * MAX_LINE_BYTES:
                raise line_too_long(self._source, self.line)
        return end

    def _grow(self) -> bool:
        if more := self._file.read(max(_CHUNK, len(self.text) - self.at)):
            dropped = max(0, self.at - _INDENT_REACH)
            self.text, self.offset, self.at = (
                self.text[dropped:] + more,
                self.offset + dropped,
                self.at - dropped,
            )
        return bool(more)


def _valid_length(text: str, start: int) -> int | None:
    """Decodes a part at a time, since each error costs a count of all the lines before it."""
    size = 2**12
    while True:
        window = text[start : start + size]
        try:
            length = _DECODER.raw_decode(window)[1]
            if length < size:
                return length
        except json.JSONDecodeError as error:
            cut_by_window = error.pos > size - 16 or error.msg.startswith("Unterminated")
            if len(window) < size or not cut_by_window:
                return None
        except (ValueError, RecursionError):
            return None
        size *= 4


def _end_of_value(text: str, start: int) -> int:
    """A broken row ends where the next one starts at the same indent, or else where its brackets close."""
    if length := _valid_length(text, start):
        return start + length
    before = text[max(0, start - _INDENT_REACH) : start]
    lead = before.rpartition("\n")[2]
    indent = " ?" if lead == "[" else None if lead.strip() else lead
    if indent is not None and (following := re.compile(rf'\n{indent}[\[{{"]').search(text, start)):
        return following.start()
    depth = 0
    for mark in _STRUCTURE.finditer(text, start):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if depth < 0 or (depth == 0 and mark[0] == ","):
            return max(mark.start(), start + 1)
    return len(text)
