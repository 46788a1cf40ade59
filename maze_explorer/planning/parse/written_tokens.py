"""One token of a walk, as a number.

Numbers are kept as written, since only the whole file shows whether they are cells or ids. What is certain
(a token's name, a move, a pair of row and column) is kept as SETTLED + its value, far below any number.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.parse.moves import MOVE_NAMES
from maze_explorer.planning.tokens import BOS, EOS, SPECIAL_TOKENS, UNK

SETTLED = -(2**30)
LARGEST = 2**29 - 1
"""Numbers beyond this, either side of zero, are read as [UNK]."""

NAME = r"[\[<](?:pad|cls|mask|eos|bos|sep|unk|/?s)[\]>]"
JOINT = r"(?:\s*+(?:,|;|\||-+>|→|=>)\s*+|\s++)"
TOKEN = re.compile(rf"{NAME}|(?<![\w.])(?:-?\d++(?:\.0+)?(?!\w|\.\d))", re.IGNORECASE)
PAIR = re.compile(r"[(\[]\s*+(-?\d++)\s*+[,;]?\s*+(-?\d++)\s*+[)\]]")
PAIR_RUN = re.compile(rf"{PAIR.pattern}(?>{JOINT}?{PAIR.pattern})*+")
QUOTED = re.compile(r"""(["'`]|\*\*)(-?\d+|[\[<][\w/]+[\]>]|[A-Za-z]{1,5})\1(?!:)""")
_NAMES = {**SPECIAL_TOKENS, "[S]": BOS, "[/S]": EOS}


class UnreadableError(ValueError):
    """Why a value holds no sequence."""


class _Tokens(dict[str, int]):
    """A look-up is several times quicker than `int`, and a maze has few distinct tokens."""

    def __missing__(self, token: str) -> int:
        word = QUOTED.sub(r"\2", token.strip())
        if re.fullmatch(NAME, word, re.IGNORECASE):
            value = SETTLED + _NAMES[f"[{word[1:-1].upper()}]"]
        elif (move := word.strip("<|>.").lower()) in MOVE_NAMES:
            value = SETTLED + MOVE_NAMES[move]
        else:
            try:
                value = number_token(float(word.replace("_", "?")))
            except ValueError:
                raise UnreadableError(f"{word[:30]!r} is neither a whole number nor a token's name") from None
        if len(self) < 100_000 and len(token) < 32:
            self[token] = value
        return value


TOKENS = _Tokens()


def number_token(value: Any) -> int:
    if value % 1 != 0:
        raise UnreadableError(f"{value} is not a whole number")
    return int(value) if abs(value) <= LARGEST else SETTLED + UNK


def pair_token(row: int, column: int, maze: Maze) -> int:
    inside = 0 <= row < maze.height and 0 <= column < maze.width
    return SETTLED + (maze.cell(row, column) if inside else UNK)


def pair_tokens(pairs: Iterable[tuple[str, str]], maze: Maze) -> list[int]:
    known = _tokens_by_pair(maze)
    return [
        known.get(", ".join(pair)) or pair_token(TOKENS[pair[0]], TOKENS[pair[1]], maze) for pair in pairs
    ]


def asked_pairs(text: str, maze: Maze) -> list[int]:
    """Empty unless it is spelt just as the prompt asks, as nearly all that a reward reads are."""
    if text[:1] + text[-1:] == "()":
        with suppress(KeyError):
            return list(map(_tokens_by_pair(maze).__getitem__, text[1:-1].split("), (")))
    return []


@lru_cache(maxsize=8)
def _tokens_by_pair(maze: Maze) -> dict[str, int]:
    places = map(maze.position, range(maze.size))
    return {f"{row}, {column}": pair_token(row, column, maze) for row, column in places}


def are_neighbours(a: int, b: int, maze: Maze) -> bool:
    return abs(a - b) in (1, maze.width)
