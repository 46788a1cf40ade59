"""Rows on one maze of any kind: the user's own, or obstacles. A record is the row's JSON line."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from random import Random

import numpy as np
import orjson

from maze_explorer.errors import SettingsError
from maze_explorer.planning.sampling.draws import in_split
from maze_explorer.planning.sampling.legs import Floor, draw_row, subgoal_count
from maze_explorer.planning.sampling.source import Mapper, batched, growing, no_fit, shortage
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.plurals import counted
from maze_explorer.randomness import derive_seed

_TRIES = 20
_WINDOW = 400


class OneMaze:
    def __init__(self, settings: PlanningSettings, run: Mapper) -> None:
        self._settings, self._run = settings, run

    def records(self, split: str, wanted: int | None = None) -> Iterator[bytes]:
        """The stream ends when a whole window of draws has given next to nothing new."""
        settings, seen = self._settings, set[tuple[int, ...]]()
        draws = before = 0
        for block in self._run(partial(_block, settings, split), enumerate(growing(4, 100))):
            for subgoals, line in filter(None, block):
                if subgoals not in seen:
                    seen.add(subgoals)
                    yield line
            if (draws := draws + len(block)) >= _WINDOW:
                if not seen:
                    raise no_fit(
                        settings, settings.tier_config.min_subgoals, settings.length_limit, "this maze"
                    )
                if 20 * (len(seen) - before) < draws:
                    cause = "nearly all further ones are duplicates"
                    raise shortage(split, len(seen), "max_subgoals", cause, "raise max_subgoals")
                draws, before = 0, len(seen)

    def lines(self, records: Iterable[bytes]) -> Iterator[Sequence[bytes]]:
        return batched(records, 1000)

    def refuse_excess(self, split: str, wanted: int) -> None:
        """By a loose bound. A stream that runs out below it does so within seconds."""
        config, free = self._settings.tier_config, len(self._settings.maze.free_cells)
        most = sum(math.perm(free, count) for count in range(config.min_subgoals, config.max_subgoals + 1))
        if not most:
            raise SettingsError("maze", f"has {counted(free, 'free cell')}, too few for its subgoals")
        if wanted > most:
            problem = (
                f"{free:,} free cells give at most {most:,} rows in all. Use fewer, or raise max_subgoals"
            )
            raise SettingsError(f"num_{split}", problem)


def _block(
    settings: PlanningSettings, split: str, task: tuple[int, int]
) -> list[tuple[tuple[int, ...], bytes] | None]:
    """Each draw's subgoals and line. The task is the block's index and size."""

    def own_ends(start: int, cells: list[int]) -> list[int]:
        ends = np.array(cells)
        return ends[in_split(settings.seed, split, np.array([start]), ends)].tolist()

    def draw() -> tuple[tuple[int, ...], bytes] | None:
        count = subgoal_count(settings, rng)
        row = next(
            filter(None, (draw_row(floor, count, settings, rng, own_ends) for _ in range(_TRIES))), None
        )
        return (row.subgoals, orjson.dumps(row.to_dict(), option=orjson.OPT_APPEND_NEWLINE)) if row else None

    floor, rng = _floor(settings), Random(derive_seed(settings.seed, f"rows/{split}", task[0]))
    return [draw() for _ in range(task[1])]


@lru_cache(maxsize=4)
def _floor(settings: PlanningSettings) -> Floor:
    return Floor.of(settings.maze, settings, settings.tier_config.maze_size)
