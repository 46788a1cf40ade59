"""The rooms of a grid, as cells. The wall between two neighbours is the cell at their mean."""

from functools import lru_cache


@lru_cache(maxsize=16)
def rooms_of(size: int) -> dict[int, tuple[int, ...]]:
    """Each with its neighbours."""
    side, inner = 2 * size + 1, range(1, 2 * size, 2)
    return {
        row * side + column: tuple(
            (row + down) * side + column + across
            for down, across in ((-2, 0), (2, 0), (0, -2), (0, 2))
            if row + down in inner and column + across in inner
        )
        for row in inner
        for column in inner
    }


def solid(size: int) -> bytearray:
    return bytearray([1]) * (2 * size + 1) ** 2
