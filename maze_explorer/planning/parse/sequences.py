"""One sequence of tokens from a list, an object or a text."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, pairwise
from numbers import Real
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.envelopes import as_plain, as_text
from maze_explorer.outputs.final_answer import final_answer
from maze_explorer.outputs.record import with_plain_keys
from maze_explorer.planning.parse.formatting import without_formatting, without_line_numbers
from maze_explorer.planning.parse.prose import walk_in, without_closing_remark
from maze_explorer.planning.parse.written_tokens import (
    NAME,
    PAIR,
    PAIR_RUN,
    SETTLED,
    TOKEN,
    TOKENS,
    UnreadableError,
    are_neighbours,
    asked_pairs,
    number_token,
    pair_token,
    pair_tokens,
)
from maze_explorer.planning.tokens import UNK

OBJECT_KEYS = ("prediction", "path", "answer", "cells", "walk", "route", "moves", "actions")

_SEPARATORS = ("\t", ";", "|", "->", "→", "=>", ",")
_BARE_PAIRS = re.compile(r"\d+,\d+(?>\s*+(?:[;|→]|->|(?<=\s))\s*+\d+,\d+(?![\d,]))++")
_DASHED = re.compile(r"\d++(-| - |–| – | ?> ?)\d++(?>\1\d++)*+")
_LETTERS = re.compile(r"[UDLR]{2,}+|[NSWE]{2,}+|[udlr]{4,}+")
_TOKEN_NAME = re.compile(NAME, re.IGNORECASE)
_MOVE_TOKEN = re.compile(r"<\|(\w{2,5})\|>")
_NUMPY_SCALAR = re.compile(r"np\.u?int\d+\((-?\d+)\)")
_AXIS = r"""["']?(x|y|row|col|column)["']?\s*+[:=]\s*+(-?\d++)"""
_NAMED_PAIR = re.compile(rf"[({{]\s*+{_AXIS}\s*+,\s*+{_AXIS}\s*+[)}}]", re.IGNORECASE)
_OBJECT_START = re.compile(r'\{\s*+"')
_MARKED = re.compile(r"(?:<answer>|\banswer:)[*\s]*+(?P<list>[^<*.]++)(?:</answer>|[*.]{0,2})", re.IGNORECASE)
_SIGN_OF_PROSE = re.compile(r'[:\n("…→]|->|\[\d|\.\.\.|\b(?:and|then)\b')
_SCORE = re.compile(r"\s*+-?\d++\.\d++\s*+")
_MOST_OBJECTS = 100
_AXES = {"y": "row", "x": "col"}
_ONE_TOKEN = re.compile(
    rf"\s*+(?:[^\w\s]{{0,3}}(?!{_LETTERS.pattern}\b)[\w/.]*+[^\w\s]{{0,3}}|{PAIR.pattern})\s*+"
)


def sequence_of(value: Any, maze: Maze, *, prose: bool = True) -> list[int]:
    """Raises UnreadableError where there is none. `prose=False` allows no words round it."""
    if isinstance(value, str):
        return _from_text(value.strip(), maze, prose)
    value = as_plain(value)
    if isinstance(value, list):
        return _from_list(value, maze, prose)
    if isinstance(value, dict):
        inner = with_plain_keys(value)
        key = next((key for key in OBJECT_KEYS if inner.get(key) is not None), None)
        held = inner[key] if key else as_text(value)
        return sequence_of(final_answer(held).text if isinstance(held, str) else held, maze, prose=prose)
    raise UnreadableError(
        "it has no value" if value is None else f"{str(value)[:30]} is not a sequence of cells"
    )


def is_one_sequence(items: Sequence[Any]) -> bool:
    """Tokens or pairs, as opposed to several walks."""
    if not items or type(items[0]) is int or any(isinstance(item, Real) for item in items):
        return True
    given = [as_plain(item) for item in items if item is not None]
    if all(isinstance(item, str) for item in given):
        return 2 * sum(bool(_ONE_TOKEN.fullmatch(item)) for item in given) > len(given) > 1
    return all(map(pair_of, given))


def pair_of(item: Any) -> Sequence[Any] | None:
    """Row and column, from [1, 2], {"row": 1, "col": 2} or {"x": 2, "y": 1}."""
    if isinstance(item, dict):
        named = {_AXES.get(name := str(key).lower()[:3], name): value for key, value in item.items()}
        return (named["row"], named["col"]) if named.keys() >= {"row", "col"} else None
    is_pair = isinstance(item, list | tuple) and len(item) == 2
    return item if is_pair and all(isinstance(part, Real) or str(part).isdigit() for part in item) else None


def _from_list(items: Sequence[Any], maze: Maze, prose: bool) -> list[int]:
    items = [as_plain(item) for item in items]
    # A table pads its short rows with gaps, and an array of pairs with negative ones.
    while items and items[-1] in (None, "", [-1, -1], [-100, -100]):
        items.pop()
    pairs = [pair for item in items if (pair := pair_of(item))] if items and pair_of(items[0]) else []
    if items and len(pairs) == len(items):
        return [pair_token(_item(row), _item(column), maze) for row, column in pairs]
    if items and all(isinstance(item, str) and PAIR.fullmatch(item) for item in items):
        return pair_tokens(PAIR.findall(" ".join(items)), maze)
    if len(items) == 1 and not isinstance(items[0], Real):
        return sequence_of(items[0], maze, prose=prose)
    return [_item(item) for item in items]


def _item(item: Any) -> int:
    if isinstance(item, str):
        return TOKENS[item]
    if isinstance(item, bool) or not isinstance(item, Real):
        raise UnreadableError(f"{str(item)[:30]} is not a cell")
    return number_token(item)


def _from_text(text: str, maze: Maze, prose: bool) -> list[int]:
    if walk := asked_pairs(text, maze):
        return walk
    if "np." in text:
        text = _NUMPY_SCALAR.sub(r"\1", text)
    if "<|" in text:
        text = _MOVE_TOKEN.sub(r" \1 ", text).strip()
    if "\n" in text:
        text = without_line_numbers(text)
    if prose and "{" in text:
        text = _with_objects_as_tags(text)
    # All before a final answer is dropped, and most replies end with it: a reward reads millions of them.
    if prose and (marked := _last_marked(bare := without_closing_remark(text))):
        text = bare[marked.start() :]
        with suppress(UnreadableError):
            if text == marked[0] and len(walk := _from_text(marked["list"].strip(), maze, False)) > 1:
                return walk
    if ":" in text or "=" in text:
        text = _NAMED_PAIR.sub(_as_pair, text)
    if text[:1].isdigit() and _BARE_PAIRS.fullmatch(text):
        return pair_tokens(re.findall(r"(\d+),(\d+)", text), maze)
    if (PAIR.fullmatch(text) and not _is_two_cells(text)) or _is_pair_list(text):
        return pair_tokens(PAIR.findall(text), maze)
    try:
        return _listed(_unwrapped(text))
    except UnreadableError:
        if not prose:
            raise
    return _with_stray_tokens(text) or walk_in(without_formatting(_lists_in_columns(text, maze)), maze)


def _last_marked(text: str) -> re.Match[str] | None:
    marked = _MARKED.match(text, max(0, *map(text.rfind, ("<answer>", "answer:", "Answer:"))))
    return marked if marked and "above" not in marked[0].lower() else None


def _with_objects_as_tags(text: str) -> str:
    """The other fields of a JSON answer explain it, whatever lists they hold."""
    pieces, end = [], 0
    for found in islice(_OBJECT_START.finditer(text), _MOST_OBJECTS):
        if found.start() < end:
            continue
        with suppress(ValueError):
            value, stop = json.JSONDecoder(strict=False).raw_decode(text, found.start())
            fields = with_plain_keys(value)
            keys = (*OBJECT_KEYS, "final_answer")
            if held := [fields[key] for key in keys if fields.get(key) is not None]:
                pieces += [text[end : found.start()], f"<answer>{as_text(held[0])}</answer>"]
                end = stop
    return "".join([*pieces, text[end:]])


def _as_pair(found: re.Match[str]) -> str:
    pair = pair_of({found[1]: found[2], found[3]: found[4]})
    return f"({pair[0]}, {pair[1]})" if pair else found[0]


def _is_two_cells(text: str) -> bool:
    return text.lstrip().startswith("[") and bool(PAIR.fullmatch(text.strip()))


def _is_pair_list(text: str) -> bool:
    """Pairs side by side, or within one more pair of brackets."""
    if not text.endswith((")", "]")) or _is_two_cells(text):
        return False
    return bool(PAIR_RUN.fullmatch(text) or (text[0] in "[(" and PAIR_RUN.fullmatch(text[1:-1].strip())))


def _unwrapped(text: str) -> str:
    """Without the quotes and brackets round a list."""
    for _ in range(3):
        ends = text[:1] + text[-1:]
        is_quoted = ends in ('""', "''") and text[0] not in text.strip(text[0])
        if not is_quoted and (ends not in ("[]", "()") or _TOKEN_NAME.match(text)):
            break
        text = text[1:-1].strip()
    return text


def _listed(text: str) -> list[int]:
    """Tokens with one kind of separator between them."""
    if _LETTERS.fullmatch(text):
        return [TOKENS[letter] for letter in text]
    dashed = _DASHED.fullmatch(text)
    separator = dashed[1] if dashed else next((mark for mark in _SEPARATORS if mark in text), None)
    words = text.strip(f" {separator}" if separator in (",", ";", "|") else None).split(separator)
    return list(map(TOKENS.__getitem__, words))


def _lists_in_columns(text: str, maze: Maze) -> str:
    """A row of a table without a header, such as a number, a tab and a path, with each list on a line."""
    parts = text.split(next((mark for mark in _SEPARATORS if mark in text), "\t"))
    parts = [part for part in parts if "." not in part or not _SCORE.fullmatch(part)]
    with suppress(UnreadableError):
        columns = [_listed(_unwrapped(part.strip())) for part in parts]
        # Columns that join up are one carelessly typed list.
        joined = any(a and b and are_neighbours(a[-1], b[0], maze) for a, b in pairwise(columns))
        if "\t" in text or not (joined or len(columns) > 4):
            return "\n".join(part for part, cells in zip(parts, columns, strict=True) if len(cells) > 1)
    return text


def _with_stray_tokens(text: str) -> list[int]:
    """A stray word within a plain list is a bad token. To take the cells on one side would hide it."""
    words = [] if _SIGN_OF_PROSE.search(text) else text.replace(",", " ").split()
    known = [bool(TOKEN.fullmatch(word)) for word in words]
    if all(known) or not (known[0] and known[-1]) or 3 * sum(known) < 2 * len(words):
        return []
    return [TOKENS[word] if good else SETTLED + UNK for word, good in zip(words, known, strict=True)]
