"""Drawing k distinct subgoals whose walk fits the cap, every such sequence equally likely.

Where enough walks fit, sequences are drawn uniformly and the long ones discarded. Otherwise they are drawn
as a chain that favours short legs: a sequence of L moves has a chance in proportion to decay ** L, and is
kept with chance decay ** (budget - L), which cancels the favour exactly.
"""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import perm

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.sampling.draws import Floats, Ints, Words, distinct_below, swapped, uniform, words
from maze_explorer.planning.sampling.kernels import Kernel, kernel_of
from maze_explorer.planning.sampling.walks import leg_moves
from maze_explorer.randomness import derive_seed

_PILOT_DRAWS = 64
_PLAIN_ACCEPTANCE = 0.15
"""A uniform draw costs a fraction of a chain's, so it is preferred while this share of them fit."""
_DECAYS = tuple(float(1 / (1 + 30 * Fraction(3, 4) ** rung)) for rung in range(50))


@dataclass(frozen=True)
class Block:
    """The sequences kept from `draws` draws, and when each came, counted in draws from the block's start.

    `chance` is that of one draw giving any particular sequence that fits.
    """

    sequences: NDArray[np.uint16]
    times: Floats
    draws: int
    chance: float


def draw_block(maze: Maze, count: int, budget: int, task: tuple[int, int]) -> Block:
    """Draw sequences of `count` subgoals within `budget` moves. The task is a key and a number of draws."""
    key, draws = task
    word = words(key, count + 1, draws)
    chain = _best_chain(maze, count, budget)
    if chain is None:
        stops, kept = _draw_uniformly(maze, budget, word[1:])
        chance = 1 / perm(len(maze.free_cells), count)
    else:
        stops, kept = chain.draw(word[1:], uniform(word[0]))
        chance = chain.chance(count)
    times = kept + uniform(swapped(word[0, kept]))
    return Block(np.ascontiguousarray(stops.T[kept], np.uint16), times, draws, chance)


def is_easily_drawn(maze: Maze, count: int, budget: int) -> bool:
    return len(draw_block(maze, count, budget, (derive_seed(0, "trial"), 128)).times) >= 4


def _draw_uniformly(maze: Maze, budget: int, word: Words) -> tuple[Ints, Ints]:
    stops = np.array(maze.free_cells)[distinct_below(word, len(maze.free_cells))]
    # A walk that would be too long even without walls needs no search.
    near = np.flatnonzero(np.abs(np.diff(np.divmod(stops, maze.width), axis=1)).sum((0, 1)) <= budget)
    if not len(near):
        return stops, near
    moves = leg_moves(maze, stops[:-1, near].ravel(), stops[1:, near].ravel(), budget)
    return stops, near[moves.reshape(len(stops) - 1, -1).sum(0) <= budget]


class _Chain:
    def __init__(self, kernel: Kernel, budget: int, decay: float) -> None:
        self._kernel, self._budget = kernel, budget
        self._powers = np.cumprod(np.append(1, np.full(max(budget, kernel.longest), decay)))
        self._ahead = {0: np.ones(len(kernel.cells))}

    def _weights(self, legs: int) -> Floats:
        """For each cell, the total weight of all ways to go on from it for `legs` legs."""
        if legs not in self._ahead:
            self._ahead[legs] = self._kernel.spread(self._powers, self._weights(legs - 1))
        return self._ahead[legs]

    def chance(self, count: int) -> float:
        return float(self._powers[self._budget] / np.cumsum(self._weights(count - 1))[-1])

    def draw(self, word: Words, luck: Floats) -> tuple[Ints, Ints]:
        """A sequence for each column of words, and the columns to keep."""
        running = np.cumsum(self._weights(len(word) - 1))
        stops = np.empty(word.shape, np.int64)
        stops[0] = np.searchsorted(running, uniform(word[0]) * running[-1], "right")
        spare = np.full(len(luck), self._budget)
        for leg in range(1, len(word)):
            weights = self._weights(len(word) - 1 - leg)
            stops[leg], moves = self._kernel.step(self._powers, weights, stops[leg - 1], word[leg])
            spare -= moves
        kept = np.flatnonzero((spare >= 0) & (luck < self._powers[np.maximum(spare, 0)]))
        distinct = np.diff(np.sort(stops[:, kept], axis=0), axis=0).all(0)
        return self._kernel.cells[stops], kept[distinct]


@lru_cache(maxsize=16)
def _chain(maze: Maze, budget: int, rung: int) -> _Chain:
    kernel = kernel_of(maze)
    assert kernel is not None
    return _Chain(kernel, budget, _DECAYS[rung])


def _best_chain(maze: Maze, count: int, budget: int) -> _Chain | None:
    rung = _best_rung(maze, count, budget)
    return None if rung is None else _chain(maze, budget, rung)


@lru_cache(maxsize=128)
def _best_rung(maze: Maze, count: int, budget: int) -> int | None:
    """The decay that keeps the most draws, or None where uniform draws do well enough or better."""
    _, kept = _draw_uniformly(maze, budget, words(derive_seed(0, "pilot"), count, _PILOT_DRAWS))
    if len(kept) >= _PLAIN_ACCEPTANCE * _PILOT_DRAWS or kernel_of(maze) is None:
        return None

    def chance(rung: int) -> float:
        return _chain(maze, budget, rung).chance(count) if 0 <= rung < len(_DECAYS) else 0

    # The chance has one peak. It lies near the decay at which a leg has its share of the budget.
    guess = 1 / (1 + 1.3 * (count - 1) / budget)
    rung = min(range(len(_DECAYS)), key=lambda rung: abs(_DECAYS[rung] - guess))
    for direction in (1, -1):
        while chance(rung + direction) > chance(rung):
            rung += direction
    return rung if chance(rung) > 1 / perm(len(maze.free_cells), count) else None
