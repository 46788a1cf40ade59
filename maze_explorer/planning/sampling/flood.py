"""Thousands of breadth-first searches at once, each in one bit of every cell.

A carved maze has an odd width and a wall all round. So a move always changes a cell's parity and never
leaves the array: cell c is row c // 2 of the even or the odd half, and a level touches only one half.
Searches from even cells start at level 0, and those from odd cells at level 1.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import UNREACHABLE
from maze_explorer.planning.sampling.draws import Ints, Words

Bits = NDArray[np.uint8]

_SHEET_BYTES = 2**17
"""Searches are flooded a sheet at a time, so that the arrays in use stay in the processor's cache."""
_DIE_SIDES = 2**12
_DIRECTION_BITS = np.array([[1], [2], [4], [8]], np.uint8)


def _direction_table() -> Bits:
    """Entry `die * 16 + mask` is one of the directions in the mask, all equally likely."""
    options = [[way for way in range(4) if mask >> way & 1] or [0] for mask in range(16)]
    table = np.array([[ways[die % len(ways)] for ways in options] for die in range(12)], np.uint8)
    return np.resize(table, _DIE_SIDES * 16)


_DIRECTION = _direction_table()


@dataclass(frozen=True)
class Routes:
    """Route n is `cells[begins[n] : begins[n] + moves[n] + 1]`. `tied` tells where another is as short."""

    cells: NDArray[np.uint16]
    begins: Ints
    moves: Ints
    tied: NDArray[np.bool]

    def packed(self) -> list[bytes]:
        """Each route as two bytes a cell."""
        data = self.cells.tobytes()
        ends = self.begins + self.moves + 1
        return [data[a:b] for a, b in zip((2 * self.begins).tolist(), (2 * ends).tolist(), strict=True)]


class Flood:
    """Search n goes from `starts[n]` to `ends[n]`, and `moves[n]` is its length or UNREACHABLE.

    `blocked` is (searches, cells): further walls, each for one search. A search that needs more than
    `limit` moves may be given up.
    """

    def __init__(
        self,
        maze: Maze,
        starts: Ints,
        ends: Ints,
        blocked: tuple[Ints, Ints] | None = None,
        limit: int | None = None,
    ) -> None:
        self._starts, self._ends = starts, ends
        self._reach = maze.width // 2
        self._half = maze.size // 2 + 1
        self._bytes = max(1, min(_SHEET_BYTES // self._half, 256, -(-len(starts) // 8)))
        sheets = -(-len(starts) // (8 * self._bytes))
        # A cell reached at level n is marked in plane n % 4, which is enough to tell n - 1 from n + 1.
        self._reached = np.zeros((sheets, 4, self._half, self._bytes), np.uint8)
        searches = np.arange(len(starts))
        self._sheet, self._byte = np.divmod(searches >> 3, self._bytes)
        self._bit = (1 << (searches & 7)).astype(np.uint8)

        unvisited = self._open_cells(maze, blocked)
        self._arrival = np.full(len(starts), UNREACHABLE)
        for sheet in range(sheets):
            span = slice(sheet * 8 * self._bytes, (sheet + 1) * 8 * self._bytes)
            self._fill(unvisited[sheet], self._reached[sheet], span, limit or maze.size)
        self.moves: Ints = np.where(self._arrival < 0, UNREACHABLE, self._arrival - (starts & 1))

    def _open_cells(self, maze: Maze, blocked: tuple[Ints, Ints] | None) -> Bits:
        free = np.append(maze.grid.ravel() == 0, False).reshape(-1, 2).T * np.uint8(255)
        cells = np.empty((len(self._reached), 2, self._half, self._bytes), np.uint8)
        cells[:] = free[:, :, None]
        if blocked is not None:
            search, cell = blocked
            origins = self._sheet * (2 * self._half * self._bytes) + self._byte
            np.subtract.at(cells.reshape(-1), origins[search] + self._offset(cell), self._bit[search])
        return cells

    def _offset(self, cells: Ints) -> Ints:
        return ((cells & 1) * self._half + (cells >> 1)) * self._bytes

    def _fill(self, unvisited: Bits, reached: Bits, span: slice, limit: int) -> None:
        reach, inner = self._reach, slice(self._reach + 1, self._half - self._reach - 1)
        bit, byte, ends = self._bit[span], self._byte[span], self._ends[span]
        goals = self._offset(ends) + byte
        sources = np.zeros_like(unvisited)
        np.add.at(sources.reshape(-1), self._offset(self._starts[span]) + byte, bit)
        unvisited &= ~sources
        reached[:2] = sources
        frontier = sources[0]
        front, pairs, count = frontier[inner], np.empty_like(frontier[reach:]), inner.stop - inner.start
        waited = np.zeros(len(bit), np.int64)
        for level in range(1, limit + 5):
            odd = level & 1
            np.bitwise_or(frontier[:-reach], frontier[reach:], out=pairs)
            np.bitwise_or(pairs[odd : odd + count], pairs[odd + reach + 1 :][:count], out=front)
            front &= unvisited[odd, inner]
            unvisited[odd, inner] ^= front
            if level == 1:
                frontier |= sources[1]
            reached[level & 3] |= frontier
            if level & 3 == 3:
                waiting = (unvisited.take(goals) & bit) != 0
                waited += waiting
                if level & 7 == 7 and not (np.bitwise_or.reduce(front).take(byte) & bit)[waiting].any():
                    break
        planes = (reached[:, ends >> 1, byte] & bit) != 0
        planes &= (np.arange(4)[:, None] & 1) == (ends & 1)
        self._arrival[span] = np.where(planes.any(0), 4 * waited + planes.argmax(0), UNREACHABLE)

    def trace(self, searches: Ints, keys: Words) -> Routes:
        """A shortest route for each of `searches`, which all arrived. Its key breaks its ties."""
        order = np.argsort(-self._arrival[searches], kind="stable")
        chosen, dice = searches[order], keys[order] | 1
        arrival, bit = self._arrival[chosen], self._bit[chosen]
        plane = self._half * self._bytes
        origin = self._sheet[chosen] * 4 * plane + self._byte[chosen]
        at = origin + (self._ends[chosen] >> 1) * self._bytes
        levels = int(arrival.max(initial=0)) + 1
        under_way = np.searchsorted(-arrival, -np.arange(levels), "right").tolist()
        steps = np.array([[-self._reach - 1, -1, 0, self._reach], [-self._reach, 0, 1, self._reach + 1]])
        jumps, reached = steps * self._bytes, self._reached.reshape(-1)
        ways = np.zeros((levels, len(chosen)), np.uint8)
        masks = np.zeros_like(ways)
        for level in range(levels - 1, 0, -1):
            count, jump = under_way[level], jumps[level & 1]
            earlier = reached[(level - 1 & 3) * plane :].take(at[:count] + jump[:, None]) & bit[:count]
            mask = np.bitwise_or.reduce((earlier != 0) * _DIRECTION_BITS, out=masks[level, :count])
            dice[:count] *= np.uint64(0xD1342543DE82EF95)
            way = _DIRECTION.take((dice[:count] >> 52 << 4).view(np.int64) + mask)
            ways[level, :count] = way
            at[:count] += jump.take(way)
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return self._routes(searches, ways, place, (masks & (masks - 1)).max(0)[place] > 0)

    def _routes(self, searches: Ints, ways: Bits, place: Ints, tied: NDArray[np.bool]) -> Routes:
        """Turn the direction that each route came from at each level into its cells."""
        starts, moves = self._starts[searches], self.moves[searches]
        begins = np.cumsum(moves + 1) - moves - 1
        width = 2 * self._reach + 1
        entries = runs((starts & 1) * len(place) + place, moves + 1, len(place))
        change = np.array([width, 1, -1, -width]).take(ways.take(entries))
        change[begins] = starts - np.append(0, self._ends[searches[:-1]])
        return Routes(np.cumsum(change).astype(np.uint16), begins, moves, tied)


def runs(firsts: Ints, counts: Ints, stride: int = 1) -> Ints:
    """`first, first + stride, ...` for each first and count, joined."""
    before = np.cumsum(counts) - counts
    return np.repeat(firsts - before * stride, counts) + np.arange(0, counts.sum() * stride, stride or 1)
