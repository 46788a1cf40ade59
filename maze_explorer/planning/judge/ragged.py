"""Many integer sequences of different lengths in one array."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer]
Flags = NDArray[np.bool_]

_BLOCK_ROWS = 256
_PART_VALUES = 2**18
"""Small enough for the temporary arrays to stay in the processor's cache."""


@dataclass(frozen=True)
class Ragged:
    """Row i is `values[starts[i]:ends[i]]`. Cutting or choosing rows copies no values."""

    values: Integers
    starts: Integers
    ends: Integers

    @classmethod
    def packed(cls, values: Integers, lengths: Integers) -> "Ragged":
        ends = np.cumsum(lengths, dtype=np.int64)
        return cls(values, ends - lengths, ends)

    @classmethod
    def of(cls, rows: Collection[Collection[int]]) -> "Ragged":
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        return cls.packed(np.fromiter(chain.from_iterable(rows), np.int32), lengths)

    @classmethod
    def joined(cls, rows: Sequence[Integers]) -> "Ragged":
        return cls.packed(np.concatenate(rows), np.fromiter(map(len, rows), np.int64, len(rows)))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, row: int) -> list[int]:
        return self.values[self.starts[row] : self.ends[row]].tolist()

    def tuples(self) -> list[tuple[int, ...]]:
        packed = self.compact()
        values = packed.values.tolist()
        return [
            tuple(values[start:end])
            for start, end in zip(packed.starts.tolist(), packed.ends.tolist(), strict=True)
        ]

    @property
    def lengths(self) -> Integers:
        return self.ends - self.starts

    def take(self, rows: Integers | Flags | slice) -> "Ragged":
        return Ragged(self.values, self.starts[rows], self.ends[rows])

    def at(self, places: Integers, default: int) -> Integers:
        """Each row's value at its place in `values`, or `default` where that is outside the row."""
        inside = (places >= self.starts) & (places < self.ends)
        found = np.full(len(self), default, np.int64)
        found[inside] = self.values[places[inside]]
        return found

    def compact(self) -> "Ragged":
        """The same rows with nothing between them."""
        if len(self) and (self.starts[1:] == self.ends[:-1]).all():
            return Ragged.packed(self.values[self.starts[0] : self.ends[-1]], self.lengths)
        shifts = self.ends - np.cumsum(self.lengths)
        places = np.repeat(shifts, self.lengths) + np.arange(self.lengths.sum())
        return Ragged.packed(self.values[places], self.lengths)

    def parts(self, most_rows: int = 2**14) -> Iterator[tuple[slice, "Ragged"]]:
        """Consecutive groups of rows, each compact, so that work on them needs little memory."""
        totals = np.cumsum(self.lengths)
        start = 0
        while start < len(self):
            fitting = int(np.searchsorted(totals, totals[start] + _PART_VALUES, side="right"))
            rows = slice(start, min(fitting, start + most_rows))
            yield rows, self.take(rows).compact()
            start = rows.stop

    def first(self, flags: Flags) -> Integers:
        """The place in `values` of each row's first value that is flagged, or else the row's end."""
        raised = np.append(np.flatnonzero(flags), len(flags))
        return np.minimum(raised[np.searchsorted(raised, self.starts)], self.ends)


class Packed:
    """Walks in a fraction of the memory, since most steps are one of four. Reading one takes longer."""

    def __init__(self, rows: Ragged) -> None:
        self._lengths = rows.lengths
        blocks = (rows.take(slice(at, at + _BLOCK_ROWS)).compact() for at in range(0, len(rows), _BLOCK_ROWS))
        self._blocks = [zlib.compress(np.diff(each.values, prepend=np.int32(0)).data, 1) for each in blocks]

    def _block(self, number: int) -> Ragged:
        values = np.frombuffer(zlib.decompress(self._blocks[number]), np.int32).cumsum(dtype=np.int32)
        return Ragged.packed(values, self._lengths[number * _BLOCK_ROWS : (number + 1) * _BLOCK_ROWS])

    def __getitem__(self, row: int) -> list[int]:
        return self._block(row // _BLOCK_ROWS)[row % _BLOCK_ROWS]

    def take(self, rows: Integers) -> Ragged:
        blocks = {number: self._block(number) for number in set((rows // _BLOCK_ROWS).tolist())}
        places = ((blocks[row // _BLOCK_ROWS], row % _BLOCK_ROWS) for row in rows.tolist())
        return Ragged.joined([each.values[each.starts[at] : each.ends[at]] for each, at in places])
