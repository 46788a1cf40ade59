"""Records from lines of JSON or of text, and the value of a JSON document."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import dropwhile, groupby
from pathlib import Path
from typing import Any

from maze_explorer.datasets.text import (
    MAX_FILE_BYTES,
    MAX_LINE_BYTES,
    Source,
    all_lines,
    clean_line,
    line_too_long,
    open_binary,
    open_text,
    too_large,
)
from maze_explorer.errors import DataError
from maze_explorer.outputs.ids import ROW_NAME
from maze_explorer.outputs.record import BLANK, LABEL, Record, Records, decode, with_plain_keys

MAX_LOG_BYTES = 2**34
"""Before and after gunzip."""

_CHUNK = 2**20
_MOST_BLANK_LINES = 100_000
_DRAWN = "[#█ \xa0.SGEoOXx*]"
_REMARK = re.compile(rf"```\w*$|#(?!(?=.*[SG]){_DRAWN}*+$)|//")
"""A comment, or a fence that a copy from Markdown brings along. A maze on one line is none."""
_REMARKS = re.compile(r"\A(?>\s*+(?:```|#|//).*+)*+|```\s*+\Z")
_HYPOTHESIS = re.compile(r"H-(\d+)\t[^\t]*\t?(.*)")
_ID_THEN_OUTPUT = re.compile(
    rf"(?:\d{{1,9}}[,;\t])?({ROW_NAME.pattern})[\s,;:|]+(.*)|(\d{{1,9}})\t([^\t]*[^\t\d][^\t]*)", re.DOTALL
)
_OPEN_ARRAY = re.compile(r"(?:array\(|tensor\()?\[+[-\d\s,.]+")
_MORE_NUMBERS = re.compile(r"-?\d[-\d\s,.]*+(\].*)?")
_GAP = re.compile(r"[\s,\ufeff\x1a]*+")


def form_of(first: Sequence[str]) -> str | None:
    """From a file's first lines that are not blank."""
    if any(map(_HYPOTHESIS.match, first)):
        return "fairseq"
    if len(first) > 2 and all(re.fullmatch(f"{_DRAWN}++", line) for line in first):
        return "text" if all("S" in line for line in first) else "drawings"
    lines = [line for line in dropwhile(_REMARK.match, first) if line != "```"]
    if not lines:
        return None
    if len(lines) == 1 and lines[0].startswith(("[{", '["', "[[", "{")):
        return "json"
    if lines[0] in ("[", "{") or (
        lines[0].startswith(("[{", "[[", '{"'))
        and any(line.endswith((",", "[", "{")) for line in lines[:2])
        and not _is_row(lines[-1])
    ):
        return "json"
    rows = lines[: 1 + lines[0].startswith("[")]
    return "jsonl" if any(line.startswith('{"') for line in lines[:5]) or any(map(_is_row, rows)) else None


def _is_row(line: str) -> bool:
    return line.startswith(("{", "[", '"')) and not line.endswith(",") and not parse_line(0, line).problem


def line_records(source: Source, form: str) -> Records:
    count = count_lines(source)
    read = {"jsonl": _json_lines, "text": _text_lines, "fairseq": _hypotheses, "drawings": _paragraphs}[form]
    return Records.of(str(source), form, read(source), count)


def count_lines(source: Source) -> int:
    """Refuses a file beyond the limits before any of it is parsed."""
    if isinstance(source, Path) and source.is_file() and source.stat().st_size > MAX_LOG_BYTES:
        raise too_large(source, MAX_LOG_BYTES)
    lines = size = unbroken = 0
    with open_binary(source) as file:
        for chunk in iter(partial(file.read, _CHUNK), b""):
            ends = chunk.count(b"\n") or chunk.count(b"\r")
            lines, size, unbroken = lines + ends, size + len(chunk), 0 if ends else unbroken + len(chunk)
            if size > MAX_LOG_BYTES:
                raise too_large(source, MAX_LOG_BYTES)
            if unbroken > MAX_LINE_BYTES:
                raise line_too_long(source, lines + 1)
    return lines + 1


def parse_line(
    line: int, raw: str, place: tuple[Source, int] | None = None, *, at_end: bool = False
) -> Record:
    """`at_end` says that nothing follows the row, not even a line end."""
    try:
        return Record(line, with_id(with_plain_keys(decode(raw.removesuffix(",")))), raw, None, place)
    except json.JSONDecodeError as error:
        is_cut = (
            at_end and raw.startswith(("{", "[", '"')) and (error.pos >= len(raw) - 9 or raw[-1] not in "}]")
        )
        return Record(line, None, raw, f"not valid JSON ({error.msg})", place, is_cut)


def with_id(value: Any) -> Any:
    """A line or a pair that starts with an id, as an object."""
    if isinstance(value, str) and (both := _ID_THEN_OUTPUT.fullmatch(value)):
        return {LABEL: both[1] or both[3], "output": both[2] or both[4] or ""}
    if type(value) is list and len(value) == 2 and isinstance(value[0], str) and ROW_NAME.fullmatch(value[0]):
        return {LABEL: value[0], "output": value[1]}
    return value


def _placed_lines(source: Source) -> Iterator[tuple[int, str, tuple[Source, int], bool]]:
    """Each line's number, its stripped text, where that starts, and whether it lacks a line end."""
    start = 0
    for number, line in enumerate(all_lines(source), 1):
        text = clean_line(line)
        yield number, text, (source, start + line.find(text[:1])), not line.endswith("\n")
        start += len(line)


def _json_lines(source: Source) -> Iterator[Record]:
    # A comment further down may stand in a row's place, so it is a bad row.
    for number, text, place, at_end in dropwhile(
        lambda each: _REMARK.match(each[1] or "#"), _placed_lines(source)
    ):
        if text and text != "```":
            yield parse_line(number, text, place, at_end=at_end)


def _text_lines(source: Source) -> Iterator[Record]:
    """NumPy wraps a printed array over several lines. Lines that no bracket closes stay apart."""
    held: list[Record] = []
    blanks = 0
    for number, text, place, _ in _placed_lines(source):
        blanks += not text
        if _REMARK.match(text) or (not text and blanks > _MOST_BLANK_LINES):
            continue
        record, more = (
            Record(number, with_id(text) if text else BLANK, text, None, place),
            held and _MORE_NUMBERS.fullmatch(text),
        )
        if more and more[1]:
            whole = " ".join(each.raw for each in (*held, record))
            held, record = [], Record(held[0].line, whole, whole)
        elif more:
            held.append(record)
            continue
        yield from held
        held = [record] if _OPEN_ARRAY.fullmatch(record.raw) else []
        if not held:
            yield record
    yield from held


def _paragraphs(source: Source) -> Iterator[Record]:
    """Drawings, with blank lines between them."""
    for is_filled, group in groupby(enumerate(all_lines(source), 1), lambda each: bool(clean_line(each[1]))):
        if is_filled:
            numbers, lines = zip(*group, strict=True)
            text = "".join(lines).strip("\n\x1a\ufeff")
            yield Record(numbers[0], text, text)


def _hypotheses(source: Source) -> Iterator[Record]:
    """fairseq also writes each row's source, target and scores, and its own log."""
    for number, text, place, _ in _placed_lines(source):
        if found := _HYPOTHESIS.fullmatch(text):
            yield Record(number, {"index": int(found[1]), "output": found[2]}, text, None, place)


def json_document(source: Source) -> Any:
    """Several values in a row, as a second evaluation appends them, are one list."""
    with open_text(source) as file:
        text = file.read(MAX_FILE_BYTES + 1)
    if len(text) > MAX_FILE_BYTES:
        raise DataError(
            str(source), f"larger than the limit of {MAX_FILE_BYTES >> 30} GiB for JSON. Save it as JSONL"
        )
    text = _REMARKS.sub(lambda remarks: "\n" * remarks[0].count("\n"), text)
    with suppress(json.JSONDecodeError):
        return decode(text.strip())
    values, end, decoder = [], 0, json.JSONDecoder(strict=False)
    try:
        while (start := _GAP.match(text, end).end()) < len(text):  # type: ignore[union-attr]
            value, end = decoder.raw_decode(text, start)
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        problem = getattr(error, "msg", "nested too deeply")
        raise DataError(str(source), f"not valid JSON ({problem})", getattr(error, "lineno", None)) from None
    return [row for value in values for row in (value if isinstance(value, list) else [value])]
