"""Rows that join distinct subgoals by shortest paths. A record is the subgoals, two bytes each."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count as naturals
from itertools import islice
from math import frexp, perm

import numpy as np

from maze_explorer.errors import SettingsError
from maze_explorer.planning.sampling.draws import in_split, share_of, words
from maze_explorer.planning.sampling.proposals import Block, draw_block
from maze_explorer.planning.sampling.source import Mapper, growing, shortage
from maze_explorer.planning.sampling.tree import tree_of
from maze_explorer.planning.sampling.walks import lines_through
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.randomness import derive_seed

_FEWEST_KEPT = 8
"""A count is too rare to draw if its first few blocks keep fewer sequences than this."""
_QUICK_ROWS = 150_000
"""So many rows take only seconds, so drawing them is the best way to learn whether they exist."""


class _Supply:
    """The sequences with one number of subgoals. All splits read the same blocks, so none is wasted."""

    def __init__(self, settings: PlanningSettings, count: int, run: Mapper) -> None:
        self._seed, self._count, maze = settings.seed, count, settings.maze
        self._choices = perm(len(maze.free_cells), count)
        # In a maze with loops every leg is a search, which costs more the larger the maze.
        legs = 2**16 if tree_of(maze) else min(2**16, 2**25 // maze.size)
        self._patience = 6 * legs // count
        sizes = growing(128, max(16, legs // count))
        tasks = (
            (derive_seed(self._seed, "subgoals", count, index), size) for index, size in enumerate(sizes)
        )
        self._source = run(partial(draw_block, maze, count, settings.tier_config.max_path_length - 1), tasks)
        self._blocks: list[Block] = []
        self.too_rare = False

    def blocks(self) -> Iterator[Block]:
        draws = kept = 0
        for index in naturals():
            if index == len(self._blocks):
                self._blocks.append(next(self._source))
            block = self._blocks[index]
            yield block
            draws += block.draws
            kept += len(block.times)
            self.too_rare = draws >= self._patience and kept < _FEWEST_KEPT
            # After so many turns for each sequence, the odds that any is unseen are below 1 in 1,000.
            if self.too_rare or draws * block.chance > 8 - 0.7 * frexp(block.chance)[1]:
                return

    def timed(self, split: str) -> Iterator[tuple[float, bytes]]:
        """The split's distinct sequences, each with the time at which plain discarding would reach it."""
        seen: set[bytes] = set()
        draws = 0
        for block in self.blocks():
            ours = in_split(self._seed, split, block.sequences[:, 0], block.sequences[:, -1])
            times = (draws + block.times[ours]) * (block.chance * self._choices)
            sequences = block.sequences[ours].view(f"V{2 * self._count}").ravel().tolist()
            for time, sequence in zip(times.tolist(), sequences, strict=True):
                if sequence not in seen:
                    seen.add(sequence)
                    yield time, sequence
            draws += block.draws

    def estimate(self) -> float:
        """About how many sequences fit, over all splits."""
        draws = kept = 0
        for block in self.blocks():
            draws += block.draws
            kept += len(block.times)
            if kept >= 500 or draws > 5 * self._patience:
                break
        return kept / draws / block.chance


class SubgoalsFirst:
    def __init__(self, settings: PlanningSettings, run: Mapper) -> None:
        self._settings, self._run = settings, run
        config, cells = settings.tier_config, len(settings.maze.free_cells)
        most = min(cells, config.max_path_length)
        self._even = settings.subgoal_mix == "even"
        setting, needed = (
            ("max_subgoals", config.max_subgoals)
            if self._even and config.min_subgoals <= most
            else ("min_subgoals", config.min_subgoals)
        )
        if needed > cells:
            raise SettingsError(
                setting, f"the maze has {cells} free cells; use at most {cells}, or raise maze_size"
            )
        if needed > most:
            raise SettingsError(
                "max_path_length",
                f"{most} cells cannot hold {needed} subgoals; use at least {needed}, or lower max_subgoals",
            )
        counts = range(config.min_subgoals, min(config.max_subgoals, most) + 1)
        self._supplies = {count: _Supply(settings, count, run) for count in counts}

    def records(self, split: str, wanted: int) -> Iterator[bytes]:
        streams = {count: supply.timed(split) for count, supply in self._supplies.items()}
        found, count = 0, min(streams)
        if self._even:
            for count in self._turns(split):
                if (timed := next(streams[count], None)) is None:
                    break
                yield timed[1]
                found += 1
        else:
            for _, sequence in heapq.merge(*streams.values()):
                yield sequence
                found += 1
        raise self._shortage(split, found, count)

    def _turns(self, split: str) -> Iterator[int]:
        """Each count once in every round, in a random order."""
        counts = np.array(list(self._supplies))
        for index in naturals():
            word = words(derive_seed(self._settings.seed, f"turns/{split}", index), 128, len(counts))
            yield from counts[np.argsort(word, kind="stable")].ravel().tolist()

    def _shortage(self, split: str, found: int, count: int) -> SettingsError:
        cap = self._settings.tier_config.max_path_length
        if self._supplies[count].too_rare:
            fewer = "max_subgoals" if count > min(self._supplies) else "min_subgoals"
            return SettingsError(
                "max_path_length",
                f"walks through {count} subgoals that fit in {cap:,} cells are too rare to draw; "
                f"try {2 * cap:,} or more, or lower {fewer} below {count}",
            )
        cause = f"the sequences of {count} subgoals run out" if self._even else "the sequences run out"
        return shortage(split, found, "maze_size", cause, self._remedy())

    def _remedy(self) -> str:
        mix = "set subgoal_mix to natural, or " if self._even and len(self._supplies) > 1 else ""
        return f"{mix}raise maze_size or max_path_length"

    def lines(self, records: Iterable[bytes]) -> Iterator[Sequence[bytes]]:
        maze, config = self._settings.maze, self._settings.tier_config
        size = 2**19 // min(config.max_path_length, config.max_subgoals * maze.size // 16 + 16)
        if not tree_of(maze):
            size = min(size, 2**26 // (maze.size * config.max_subgoals))
        remaining = iter(records)
        return self._run(
            partial(lines_through, maze), iter(lambda: list(islice(remaining, min(size, 4096))), [])
        )

    def refuse_excess(self, split: str, wanted: int) -> None:
        if wanted < _QUICK_ROWS * share_of(split):
            return
        estimates = [supply.estimate() for supply in self._supplies.values()]
        total = min(estimates) * len(estimates) if self._even else sum(estimates)
        rows = total * share_of(split)
        if total > _QUICK_ROWS and wanted > 1.15 * rows:
            raise SettingsError(
                f"num_{split}",
                f"these settings give only about {_rounded(rows):,} {split} rows; "
                f"use at most {_rounded(0.85 * rows):,}, or {self._remedy()}",
            )


def _rounded(rows: float) -> int:
    return int(float(f"{rows:.2g}"))
