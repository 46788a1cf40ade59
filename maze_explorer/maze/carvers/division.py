"""Recursive division: a chamber is split across its longer side by a wall with one gap, and so is each part.

The order of the draws from `random.Random` is fixed: it makes each maze equal to xlm-core's.
"""

from random import Random


def carve(size: int, rng: Random) -> bytes:
    side = 2 * size + 1
    grid = bytearray([1] * side + [1, *[0] * (side - 2), 1] * (side - 2) + [1] * side)
    chambers = [(1, side - 2, 1, side - 2)]
    while chambers:
        top, bottom, left, right = chambers.pop()
        if top == bottom or left == right:
            continue
        # The upper or left part goes on the stack last, so it is finished first.
        if bottom - top > right - left:
            row = rng.choice(range(top + 1, bottom, 2))
            grid[row * side + left : row * side + right + 1] = [1] * (right - left + 1)
            grid[row * side + rng.choice(range(left, right + 1, 2))] = 0
            chambers += [(row + 1, bottom, left, right), (top, row - 1, left, right)]
        else:
            column = rng.choice(range(left + 1, right, 2))
            grid[top * side + column : bottom * side + column + 1 : side] = [1] * (bottom - top + 1)
            grid[rng.choice(range(top, bottom + 1, 2)) * side + column] = 0
            chambers += [(top, bottom, column + 1, right), (top, bottom, left, column - 1)]
    return bytes(grid)
