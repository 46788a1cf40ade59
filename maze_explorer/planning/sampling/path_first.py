"""Rows that place subgoals on a shortest path and its detours. A record is the row's JSON line."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from maze_explorer.errors import SettingsError
from maze_explorer.planning.sampling.counting import most_sequences
from maze_explorer.planning.sampling.detours import find_detours
from maze_explorer.planning.sampling.draws import (
    Ints,
    below,
    distinct_below,
    in_split,
    scramble,
    share_of,
    swapped,
    words,
)
from maze_explorer.planning.sampling.flood import Flood
from maze_explorer.planning.sampling.source import Mapper, batched, growing, shortage
from maze_explorer.planning.sampling.tree import tree_of
from maze_explorer.planning.sampling.walks import json_lines
from maze_explorer.planning.settings import MAX_ROWS, PlanningSettings
from maze_explorer.randomness import derive_seed

_WINDOW_ROWS = 30_000
_QUICK_EFFORT = 2_000_000
"""Sequences times grid cells."""
_MORE_ROOM = "raise maze_size, max_subgoals or max_path_length"


@dataclass
class _Tally:
    """What a stretch of the stream has cost and given."""

    pairs: int = 0
    offered: int = 0
    kept: int = 0

    def add(self, pairs: int, offered: int, kept: int) -> None:
        self.pairs += pairs
        self.offered += offered
        self.kept += kept


class PathFirst:
    def __init__(self, settings: PlanningSettings, run: Mapper) -> None:
        self._settings, self._run = settings, run
        if settings.tier_config.min_subgoals > (cells := len(settings.maze.free_cells)):
            raise SettingsError(
                "min_subgoals",
                f"the maze has {cells} free cells, and a path visits none twice; "
                f"use {min(cells, settings.maze.width - 2)} or fewer, or raise maze_size",
            )

    def records(self, split: str, wanted: int | None = None) -> Iterator[bytes]:
        """The stream ends when a whole window has given next to nothing new."""
        seen: set[bytes] = set()
        total, window = _Tally(), _Tally()
        window_pairs = min(_WINDOW_ROWS, 30_000_000 // self._settings.maze.size)
        for pairs, keys, lines in self._blocks(split, wanted or MAX_ROWS, total):
            for key, line in zip(keys, lines, strict=True):
                if key not in seen:
                    seen.add(key)
                    yield line
            kept = len(seen) - total.kept
            total.add(pairs, len(keys), kept)
            window.add(pairs, len(keys), kept)
            if window.offered >= _WINDOW_ROWS or window.pairs >= window_pairs:
                if 20 * window.kept < window.offered or 200 * window.kept < window.pairs:
                    raise self._shortage(split, total.kept, window)
                # With most rows duplicates already, ten times as many would take minutes to prove impossible.
                if wanted and wanted > 10 * total.kept and window.kept < 0.3 * window.offered:
                    raise SettingsError(
                        f"num_{split}",
                        f"after {total.kept:,} {split} rows most new ones are duplicates, so {wanted:,} are "
                        f"out of reach; use {total.kept:,} or fewer, or {_MORE_ROOM}",
                    )
                window = _Tally()

    def _blocks(
        self, split: str, wanted: int, total: _Tally
    ) -> Iterator[tuple[int, list[bytes], list[bytes]]]:
        """Blocks in order. Workers run ahead only as far as the rows wanted seem to need."""
        settings = self._settings
        most = min(2**20 // settings.maze.size, 512) * 10 // max(settings.paths_per_pair, 10)
        tasks = enumerate(growing(2, max(most, 2)))

        def wave() -> Iterator[tuple[int, int]]:
            pairs = total.pairs
            for index, size in tasks:
                yield index, size
                pairs += size
                if pairs * (total.kept + settings.paths_per_pair) >= wanted * (total.pairs + 1):
                    return

        while total.kept < wanted:
            yield from self._run(partial(_block, settings, split), wave())

    def _shortage(self, split: str, found: int, window: _Tally) -> SettingsError:
        if 200 * window.offered >= window.pairs:
            return shortage(split, found, "maze_size", "nearly all further ones are duplicates", _MORE_ROOM)
        config = self._settings.tier_config
        cause = f"hardly any of its paths has from {config.min_subgoals} to {config.max_path_length:,} cells"
        return shortage(
            split, found, "min_subgoals", cause, "lower min_subgoals, or raise maze_size or max_path_length"
        )

    def lines(self, records: Iterable[bytes]) -> Iterator[Sequence[bytes]]:
        return batched(records, 1000)

    def refuse_excess(self, split: str, wanted: int) -> None:
        maze, share = self._settings.maze, share_of(split)
        sequences = most_sequences(maze, self._settings.tier_config, enough=wanted / share)
        # A smaller stream soon ends by itself, and then the message has the exact number.
        if _QUICK_EFFORT / maze.size < sequences < wanted / share:
            raise SettingsError(
                f"num_{split}",
                f"these settings give fewer than {int(sequences * share):,} {split} rows; "
                f"ask for far fewer, or {_MORE_ROOM}",
            )


def _block(
    settings: PlanningSettings, split: str, task: tuple[int, int]
) -> tuple[int, list[bytes], list[bytes]]:
    """The number of pairs tried, and each row's subgoals and line. The task is a block's index and size."""
    index, pairs = task
    maze, config = settings.maze, settings.tier_config
    end_key, tie_key, detour_key, subgoal_key = (
        derive_seed(settings.seed, f"{purpose}/{split}", index)
        for purpose in ("ends", "ties", "detours", "subgoals")
    )
    flood = Flood(maze, *_end_pairs(settings, split, end_key, pairs), limit=config.max_path_length)
    fitting = np.flatnonzero((flood.moves > 0) & (flood.moves < config.max_path_length))
    shortest = flood.trace(fitting, scramble(tie_key, fitting))
    # A tree has no detours, and with two subgoals each would only repeat its shortest path's row.
    wanted = 0 if config.max_subgoals == 2 or tree_of(maze) else settings.paths_per_pair - 1
    paths = [
        path
        for variants in find_detours(
            maze, shortest, scramble(detour_key, fitting), wanted, config.max_path_length
        )
        for path in variants
        if config.min_subgoals <= len(path) // 2 <= config.max_path_length
    ]
    return pairs, *_place_subgoals(settings, paths, subgoal_key)


def _end_pairs(settings: PlanningSettings, split: str, key: int, count: int) -> tuple[Ints, Ints]:
    """Up to `count` of the split's pairs, uniform among those that may be within the cap."""
    maze, reach = settings.maze, settings.tier_config.max_path_length - 1
    free = np.array(maze.free_cells)
    word = words(key, 2, int(4 * count / share_of(split)))
    starts = free[below(word[0], len(free))]
    if 2 * reach >= maze.width:
        ends = free[below(word[1], len(free))]
    else:
        # Under a short cap few pairs fit, so the end is drawn from a square round the start.
        rows = starts // maze.width + below(word[1], 2 * reach + 1) - reach
        columns = starts % maze.width + below(swapped(word[1]), 2 * reach + 1) - reach
        ends = rows.clip(0, maze.height - 1) * maze.width + columns.clip(0, maze.width - 1)
    usable = (starts != ends) & (maze.grid.take(ends) == 0) & in_split(settings.seed, split, starts, ends)
    return starts[usable][:count], ends[usable][:count]


def _place_subgoals(
    settings: PlanningSettings, paths: list[bytes], key: int
) -> tuple[list[bytes], list[bytes]]:
    least, most = settings.tier_config.min_subgoals, settings.tier_config.max_subgoals
    cells = np.frombuffer(b"".join(paths), np.uint16)
    lengths = np.array([len(path) // 2 for path in paths], np.int64)
    word = words(key, most - 1, len(paths))
    counts = least + below(word[0], np.minimum(most, lengths) - least + 1)
    # Unused places hold the path's end, so a row's first `count` places are its subgoals.
    places = np.zeros((len(paths), most), np.int64)
    places[:, 1:-1] = 1 + distinct_below(word[1:], lengths - 2).T
    places = np.sort(np.where(np.arange(most) < counts[:, None] - 1, places, lengths[:, None] - 1))
    subgoals = cells[places + (np.cumsum(lengths) - lengths)[:, None]]
    used = np.arange(most) < counts[:, None]
    return subgoals.view(f"V{2 * most}").ravel().tolist(), json_lines(
        cells, subgoals[used], places[used], counts
    )
