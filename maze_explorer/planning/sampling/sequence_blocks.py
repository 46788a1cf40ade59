"""All the sequences with one number of subgoals, block after block."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count as naturals
from math import frexp, perm, sqrt

from maze_explorer.planning.sampling.draws import in_split
from maze_explorer.planning.sampling.proposals import Block, draw_block
from maze_explorer.planning.sampling.source import Mapper, growing
from maze_explorer.planning.sampling.tree import tree_of
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.randomness import derive_seed

_FEWEST_KEPT = 8
"""A count is too rare to draw if its first few blocks keep fewer sequences than this."""


@dataclass(frozen=True)
class Estimate:
    """Bounds on how many sequences fit, over all splits, and the subgoals drawn for each one kept."""

    low: float
    high: float
    effort: float


class SequenceBlocks:
    """All splits read the same blocks, so no sequence is wasted."""

    def __init__(self, settings: PlanningSettings, count: int, run: Mapper) -> None:
        self._seed, self._count, maze = settings.seed, count, settings.maze
        self._choices = perm(len(maze.free_cells), count)
        # In a maze with loops every leg is a search, which costs more the larger the maze.
        legs = 2**16 if tree_of(maze) else min(2**16, 2**25 // maze.size)
        self._patience = 6 * legs // count
        sizes = enumerate(growing(128, max(16, legs // count)))
        tasks = ((derive_seed(self._seed, "subgoals", count, index), size) for index, size in sizes)
        self._source = run(partial(draw_block, maze, count, settings.tier_config.max_path_length - 1), tasks)
        self._blocks: list[Block] = []
        self.too_rare = False

    def _read(self) -> Iterator[tuple[Block, int, int]]:
        """Each block, with the draws and the kept sequences up to its end, until all have been seen."""
        draws = kept = 0
        for index in naturals():
            if index == len(self._blocks):
                self._blocks.append(next(self._source))
            block = self._blocks[index]
            draws += block.draws
            kept += len(block.times)
            yield block, draws, kept
            # After so many turns for each sequence, the odds that any is unseen are below 1 in 1,000.
            if draws * block.chance > 8 - 0.7 * frexp(block.chance)[1]:
                return

    def timed(self, split: str) -> Iterator[tuple[float, bytes]]:
        """The split's distinct sequences, each with the time at which plain discarding would reach it.

        Once the count has proved too rare, every block ends with an empty sequence, so that no reader waits.
        """
        seen: set[bytes] = set()
        is_rare = False
        for block, draws, kept in self._read():
            pace = block.chance * self._choices
            ours = in_split(self._seed, split, block.sequences[:, 0], block.sequences[:, -1])
            times = (draws - block.draws + block.times[ours]) * pace
            sequences = block.sequences[ours].view(f"V{2 * self._count}").ravel().tolist()
            for time, sequence in zip(times.tolist(), sequences, strict=True):
                if sequence not in seen:
                    seen.add(sequence)
                    yield time, sequence
            is_rare |= draws >= self._patience and kept < _FEWEST_KEPT
            if is_rare:
                self.too_rare = True
                yield draws * pace, b""

    def estimate(self) -> Estimate:
        for block, draws, kept in self._read():  # noqa: B007 - the last one read is the one wanted
            if kept >= 500 or draws > self._patience * (1 if kept < _FEWEST_KEPT else 3):
                break
        self.too_rare |= draws >= self._patience and kept < _FEWEST_KEPT
        margin, expected = 3.5 * sqrt(kept) + 3, draws * block.chance
        effort = self._count * draws / max(kept, 1)
        return Estimate(max(kept - margin, 0) / expected, (kept + margin) / expected, effort)
