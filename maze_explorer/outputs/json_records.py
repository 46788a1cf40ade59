"""Rows from JSON: one to a line, in one array, or pretty-printed one after another."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

import orjson

from maze_explorer.datasets.text import Source, decode, iter_lines, utf8_chunks
from maze_explorer.outputs.record import FENCE, PREAMBLE, Record, with_plain_keys
from maze_explorer.outputs.wrappers import LIST_KEYS

MAX_DEPTH = 200
_MAX_LITERAL = 2**16
_DECODER = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s,\ufeff\x1a]*")
_STRUCTURE = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{},]')
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*+"?)|,(?=\s*+[\]}])')
_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"

ARRAY_START = re.compile(
    rf"""\s*(?:\{{ (?:\s*"[^"]*"\s*:\s*(?:"[^"]*"|[\w.+-]+|\{{[^{{}}]*\}})\s*,)*?
        \s*"(?:{"|".join(LIST_KEYS)})"\s*:\s*)?
        \[(?=\s*(?:[\[{{"\]]|null))""",
    re.VERBOSE | re.IGNORECASE,
)
"""Up to the bracket of an array of rows, which may be wrapped as in {"model": "m", "predictions": [...]}."""


def json_lines(source: Source) -> Iterator[Record]:
    lines = ((number, decode(line)) for number, line in iter_lines(source))
    for number, line in dropwhile(lambda numbered: PREAMBLE.fullmatch(numbered[1]), lines):
        if not FENCE.fullmatch(line):
            yield parse_record(number, line)


def after_preamble(text: str) -> int:
    preamble = PREAMBLE.match(text)
    return preamble.end() if preamble else 0


def parse_record(line: int, raw: str) -> Record:
    if _too_deep(raw):
        return Record(line, None, raw, _TOO_DEEP)
    try:
        return Record(line, with_plain_keys(orjson.loads(raw)), raw)
    except orjson.JSONDecodeError as error:
        problem = f"not valid JSON ({error.msg})"
    try:
        return Record(line, with_plain_keys(_as_python_writes(raw.removesuffix(","))), raw)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return Record(line, None, raw, problem)


def _too_deep(raw: str) -> bool:
    # Counting is quick, and spares ordinary rows and lists of pairs the scan.
    openings = raw.count("[") + raw.count("{")
    if openings <= MAX_DEPTH or openings - raw.count("],[") - raw.count("], [") <= MAX_DEPTH:
        return False
    depth = 0
    for mark in _STRUCTURE.finditer(raw):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if depth > MAX_DEPTH:
            return True
    return False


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


def json_values(source: Source, *, in_array: bool) -> Iterator[Record]:
    """Rows that need not keep to one line. Where all share a line, their numbers stand in for lines."""
    text = decode(b"".join(utf8_chunks(source))).rstrip().removesuffix("```").rstrip()
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    one_line = text.find("\n", after_preamble(text)) < 0
    line, counted = 1, 0
    for number, (start, end) in enumerate(_spans(text, in_array), 1):
        line += text.count("\n", counted, start)
        counted = start
        yield parse_record(number if one_line else line, text[start:end].rstrip(", \n"))


def _spans(text: str, in_array: bool) -> Iterator[tuple[int, int]]:
    start = after_preamble(text)
    opening = ARRAY_START.match(text, start) if in_array else None
    start = _after_gap(text, opening.end() if opening else start)
    while start < len(text):
        if opening and text[start] == "]":
            # A second evaluation may have appended an array of its own.
            wrapped = "{" in opening[0]
            start = _after_gap(text, start + 1)
            opening = ARRAY_START.match(text, start)
            if wrapped and not opening:
                return
            end = opening.end() if opening else start
        else:
            end = _end_of_value(text, start)
            yield start, end
        start = _after_gap(text, end)


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _valid_length(text: str, start: int) -> int | None:
    """Decodes a window, since each error costs a count of all the lines before it."""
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
    before = text[max(0, start - 80) : start]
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
