"""A sequence whose rows are made when they are asked for."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TypeVar, overload

Row = TypeVar("Row")


class LazyRows(Sequence[Row]):
    @abstractmethod
    def row(self, index: int) -> Row:
        """`index` is from 0, and within the length."""

    @overload
    def __getitem__(self, index: int) -> Row: ...

    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...

    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [*map(self.row, range(len(self))[index])]
        if not -len(self) <= index < len(self):
            raise IndexError(f"the split has {len(self):,} rows, so none has index {index:,}")
        return self.row(index % len(self))
