"""One sequence of numbers from a list or a text.

Numbers are kept as written, since only the whole file shows whether they are cells or ids. What is certain
(a token's name, a pair of row and column) is kept as SETTLED + its cell, far below any number.
"""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from numbers import Real
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.tokens import BOS, EOS, SPECIAL_TOKENS, UNK

SETTLED = -(2**30)
LARGEST = 2**29 - 1
"""Numbers beyond this, either side of zero, are read as [UNK]."""

_NAMES = {**SPECIAL_TOKENS, "[S]": BOS, "[/S]": EOS}
_NAME = r"[\[<](?:pad|cls|mask|eos|bos|sep|unk|/?s)[\]>]"
_NUMBER = r"(?<![\w.])(?:-?\d++(?:\.0+)?(?!\w|\.\d))"
_SEPARATORS = ("\t", ";", "|", "->", "→", "=>", ",")
_JOINT = r"(?:\s*+(?:,|;|\||-+>|→|=>)\s*+|\s++)"
_PAIR = re.compile(r"[(\[]\s*+(-?\d++)\s*+[,;]?\s*+(-?\d++)\s*+[)\]]")
_BARE_PAIRS = re.compile(r"\d+,\d+(?:\s*+(?:[;|→]|->|(?<=\s))\s*+\d+,\d+(?![\d,]))++")
_DASHED = re.compile(r"\d++(-| - |–| – | ?> ?)\d++(?:\1\d++)*+")
_PAIR_RUN = re.compile(rf"{_PAIR.pattern}(?:{_JOINT}?{_PAIR.pattern})*+")
_TOKEN = re.compile(rf"{_NAME}|{_NUMBER}", re.IGNORECASE)
_TOKEN_RUN = re.compile(rf"(?:{_TOKEN.pattern})(?:{_JOINT}(?:{_TOKEN.pattern}))++", re.IGNORECASE)
_ELLIPSIS = re.compile(rf"([\d)\]]){_JOINT}?(?:\.{{3,}}+|…)(?={_JOINT}?(?:[-\d()\[\]]|$))")
_REASONING = re.compile(r"\A.*</(?:think|thinking|reasoning)>", re.DOTALL | re.IGNORECASE)
_NUMPY_SCALAR = re.compile(r"np\.u?int\d+\((-?\d+)\)")
_QUOTED = re.compile(r"""(["'`]|\*\*)(-?\d+|[\[<][\w/]+[\]>])\1""")
_REPLY_KEYS = ("path", "prediction", "answer", "cells", "body", "choices", "message", "content", "text")


class UnreadableError(ValueError):
    """Why a value holds no sequence."""


class _Tokens(dict[str, int]):
    """A look-up is several times quicker than `int`, and a maze has few distinct tokens."""

    def __missing__(self, token: str) -> int:
        word = _QUOTED.sub(r"\2", token.strip())
        if re.fullmatch(_NAME, word, re.IGNORECASE):
            value = SETTLED + _NAMES[f"[{word[1:-1].upper()}]"]
        else:
            try:
                value = _number(float(word.replace("_", "?")))
            except ValueError:
                raise UnreadableError(f"{word[:30]!r} is neither a whole number nor a token's name") from None
        if len(self) < 100_000 and len(token) < 32:
            self[token] = value
        return value


_TOKENS = _Tokens()


def sequence_of(value: Any, maze: Maze, *, prose: bool = True) -> list[int]:
    """Raises UnreadableError where there is none. `prose=False` allows no words round it."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        return _from_text(value.strip(), maze, prose)
    if isinstance(value, list | tuple | range):
        return _from_list(value, maze)
    if isinstance(value, dict):
        inner = {str(key).lower(): item for key, item in value.items()}
        if key := next((key for key in _REPLY_KEYS if key in inner), None):
            return sequence_of(inner[key], maze, prose=prose)
    if value is None or (isinstance(value, float) and math.isnan(value)):
        raise UnreadableError("it has no value")
    raise UnreadableError(f"{str(value)[:30]} is not a sequence of cells")


def is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) > 0


def is_batch(value: Any) -> bool:
    """Several paths, as opposed to one path of cells or of pairs."""
    return is_sequence(value) and len(value) > 0 and all(is_sequence(row) and len(row) > 2 for row in value)


def _from_list(items: Sequence[Any], maze: Maze) -> list[int]:
    items = [item.tolist() if hasattr(item, "tolist") else item for item in items]
    # A table pads its short rows with gaps.
    while items and (items[-1] is None or items[-1] == "" or items[-1] != items[-1]):
        items.pop()
    if items and isinstance(items[0], dict):
        items = [_named_pair(item) or item for item in items]
    if items and all(isinstance(item, list | tuple) and len(item) == 2 for item in items):
        return [_pair(_item(row), _item(column), maze) for row, column in items]
    if len(items) == 1 and (isinstance(items[0], list | tuple | dict) or " " in str(items[0]).strip()):
        return sequence_of(items[0], maze)
    if is_batch(items):
        raise UnreadableError(f"it holds {len(items):,} paths; give each a row of its own")
    return [_item(item) for item in items]


def _named_pair(item: Any) -> tuple[Any, Any] | None:
    """As in {"row": 1, "col": 2}. People disagree on which way x and y run, so those are not read."""
    named = {str(key).lower()[:3]: value for key, value in item.items()} if isinstance(item, dict) else {}
    return (named["row"], named["col"]) if named.keys() >= {"row", "col"} else None


def _item(item: Any) -> int:
    if isinstance(item, str):
        return _TOKENS[item]
    if isinstance(item, bool) or not isinstance(item, Real):
        raise UnreadableError(f"{str(item)[:30]} is not a cell")
    return _number(item)


def _number(value: Any) -> int:
    if value % 1 != 0:
        raise UnreadableError(f"{value} is not a whole number")
    return int(value) if abs(value) <= LARGEST else SETTLED + UNK


def _pair(row: int, column: int, maze: Maze) -> int:
    inside = 0 <= row < maze.height and 0 <= column < maze.width
    return SETTLED + (maze.cell(row, column) if inside else UNK)


def _from_text(text: str, maze: Maze, prose: bool) -> list[int]:
    if "np." in text:
        text = _NUMPY_SCALAR.sub(r"\1", text)
    if "," in text and _BARE_PAIRS.fullmatch(text):
        return _pairs(re.findall(r"(\d+),(\d+)", text), maze)
    if (_PAIR.fullmatch(text) and not _is_two_cells(text)) or _is_pair_list(text):
        return _pairs(_PAIR.findall(text), maze)
    written, text = text, _unwrapped(text)
    try:
        return _listed(text)
    except UnreadableError:
        if not prose:
            raise
    if _is_shortened(written, maze):
        raise UnreadableError("its path was shortened with '...' when it was printed; save it in full")
    candidates = _columns(text, maze) or _with_stray_tokens(text) or _runs(_REASONING.sub("", text), maze)
    if not candidates:
        raise UnreadableError("it holds no list of cells")
    return _answer(candidates, maze)


def _is_shortened(text: str, maze: Maze) -> bool:
    """Dots count only within the list that is the answer, so each is given a bad token's place."""
    if "..." not in text and "…" not in text:
        return False
    bad = LARGEST + 1
    marked, count = _ELLIPSIS.subn(
        lambda dots: f"{dots[1]} {bad} " if dots[1].isdigit() else f"{dots[1]} ({bad}, {bad}) ",
        _REASONING.sub("", text),
    )
    candidates = _runs(marked, maze) if count else []
    return bool(candidates) and SETTLED + UNK in _answer(candidates, maze)


def _is_two_cells(text: str) -> bool:
    return text.lstrip().startswith("[") and bool(_PAIR.fullmatch(text.strip()))


def _is_pair_list(text: str) -> bool:
    """Pairs side by side, or within one more pair of brackets."""
    if not text.endswith((")", "]")) or _is_two_cells(text):
        return False
    return bool(_PAIR_RUN.fullmatch(text) or (text[0] in "[(" and _PAIR_RUN.fullmatch(text[1:-1].strip())))


def _pairs(pairs: Iterable[tuple[str, str]], maze: Maze) -> list[int]:
    return [_pair(_TOKENS[row], _TOKENS[column], maze) for row, column in pairs]


def _unwrapped(text: str) -> str:
    """Without the quotes and brackets round a list."""
    for _ in range(3):
        if text[:1] + text[-1:] in ("[]", "()", '""', "''") and not re.match(_NAME, text, re.IGNORECASE):
            text = text[1:-1].strip()
    return text


def _listed(text: str) -> list[int]:
    """Tokens with one kind of separator between them."""
    dashed = _DASHED.fullmatch(text)
    separator = dashed[1] if dashed else next((mark for mark in _SEPARATORS if mark in text), None)
    words = text.strip(f" {separator}" if separator in (",", ";", "|") else None).split(separator)
    return list(map(_TOKENS.__getitem__, words))


def _columns(text: str, maze: Maze) -> list[list[int]]:
    """A row of a table without a header, such as a number, a tab and a path. Or a carelessly typed list."""
    separator = next((mark for mark in _SEPARATORS if mark in text), None)
    with suppress(UnreadableError):
        columns = [_listed(_unwrapped(part.strip())) for part in text.split(separator) if part.strip()]
        joined = any(a and b and _is_move(a[-1], b[0], maze) for a, b in pairwise(columns))
        return [[value for column in columns for value in column]] if joined or len(columns) > 4 else columns
    return []


def _with_stray_tokens(text: str) -> list[list[int]]:
    """A stray word within a plain list is a bad token. To take the cells on one side would hide it."""
    words = text.replace(",", " ").split()
    known = [bool(_TOKEN.fullmatch(word)) for word in words]
    if len(words) < 3 or not (known[0] and known[-1]) or 3 * sum(known) < 2 * len(words):
        return []
    if re.search(r"[:\n(\"]|\[\d", text):
        return []
    return [[_TOKENS[word] if good else SETTLED + UNK for word, good in zip(words, known, strict=True)]]


def _runs(text: str, maze: Maze) -> list[list[int]]:
    """Each list within prose, in order."""
    text = _QUOTED.sub(r"\2", text)
    # One pair alone is a position that the prose mentions, or a list of two cells.
    runs = {
        run.start(): _pairs(pairs, maze)
        for run in _PAIR_RUN.finditer(text)
        if len(pairs := _PAIR.findall(run[0])) > 1
    }
    rest = _PAIR_RUN.sub(lambda run: "#" * len(run[0]) if run.start() in runs else run[0], text)
    for run in _TOKEN_RUN.finditer(rest):
        runs[run.start()] = [_TOKENS[token] for token in _TOKEN.findall(run[0])]
    return [runs[start] for start in sorted(runs)]


def _answer(candidates: list[list[int]], maze: Maze) -> list[int]:
    """The last list that looks like a whole walk: not the subgoals, and not a few steps quoted after it."""
    walks = [
        cells
        for cells in candidates
        if len(cells) > 1 and 2 * sum(_is_move(a, b, maze) for a, b in pairwise(cells)) >= len(cells) - 1
    ] or candidates
    whole = max(walks, key=len)
    walks = [cells for cells in walks if cells is whole or not _is_outline(cells, whole, maze)]
    longest = len(whole)
    return next(cells for cells in reversed(walks) if 3 * len(cells) > longest or len(cells) == longest)


def _is_outline(cells: list[int], walk: list[int], maze: Maze) -> bool:
    """Some of the walk's cells in order, with gaps, as its subgoals are."""
    rest = iter(walk)
    return all(cell in rest for cell in cells) and not all(_is_move(a, b, maze) for a, b in pairwise(cells))


def _is_move(a: int, b: int, maze: Maze) -> bool:
    return abs(a - b) in (1, maze.width)
