"""The text of each row, without holding a large file in memory."""

import zlib
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TextIO

from maze_explorer.datasets.text import Source, open_text
from maze_explorer.errors import DataError
from maze_explorer.outputs.record import Record

GONE = "(The file has changed since it was scored, so this row's text is no longer at hand.)"

_SHORT_ROW = 2**12
_HELD_OF_SHORT_ROWS = 2**28
_HELD_OF_LONG_ROWS = 2**24
_BOOKMARK_EVERY = 2**20
_HELD_OF_ONE_AMONG_MANY = 2**18


class RawTexts:
    """Rows are held until a budget is spent. Of the rest only the place is kept, to read them again."""

    def __init__(self, *, is_one_of_many: bool = False) -> None:
        """The logs of a folder hold little, or they would fill the memory together."""
        self._rows: list[str | Source] = []
        self._spans = array("q")
        """For each row, its start in its source, its length and its checksum."""
        self.written: dict[int, str] = {}
        """The replies that a row's text alone would not give back."""
        self._held, self._most = 0, _HELD_OF_ONE_AMONG_MANY if is_one_of_many else _HELD_OF_SHORT_ROWS
        self._bookmarks: defaultdict[Source, list[int]] = defaultdict(lambda: [0])
        """What `tell` gave at each multiple of _BOOKMARK_EVERY characters that has been passed."""

    def add(self, record: Record) -> None:
        raw = record.raw
        budget = self._most if len(raw) <= _SHORT_ROW else min(self._most, _HELD_OF_LONG_ROWS)
        if self._held + len(raw) <= budget or record.place is None:
            self._held += len(raw)
            self._rows.append(raw)
            self._spans.extend((0, 0, 0))
        else:
            self._rows.append(record.place[0])
            self._spans.extend((record.place[1], len(raw), _check(raw)))

    def __getitem__(self, position: int) -> str:
        (text,) = self.read([position])
        return text

    def read(self, positions: Iterable[int]) -> Iterator[str]:
        """Quickest in file order, above all for a gzipped file."""
        with ExitStack() as stack:
            files: dict[Source, tuple[TextIO, int]] = {}
            for position in positions:
                row = self._rows[position]
                if isinstance(row, str):
                    yield row
                    continue
                start, length, check = self._spans[3 * position : 3 * position + 3]
                try:
                    file, at = files.get(row) or (stack.enter_context(open_text(row)), 0)
                    _go_to(file, at, start, self._bookmarks[row])
                    text, files[row] = file.read(length), (file, start + length)
                except (DataError, OSError, EOFError):
                    text = GONE
                yield text if _check(text) == check else GONE


def _go_to(file: TextIO, at: int, start: int, bookmarks: list[int]) -> None:
    mark = min(start // _BOOKMARK_EVERY, len(bookmarks) - 1)
    if not mark * _BOOKMARK_EVERY <= at <= start:
        file.seek(bookmarks[mark])
        at = mark * _BOOKMARK_EVERY
    while at < start:
        step = min(start - at, _BOOKMARK_EVERY - at % _BOOKMARK_EVERY)
        file.read(step)
        at += step
        if at == len(bookmarks) * _BOOKMARK_EVERY:
            bookmarks.append(file.tell())


def _check(text: str) -> int:
    return zlib.crc32(
        (text[:_SHORT_ROW] + text[-_SHORT_ROW:] if len(text) > 2 * _SHORT_ROW else text).encode(
            errors="replace"
        )
    )
