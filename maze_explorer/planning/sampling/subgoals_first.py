"""Rows that join distinct subgoals by shortest paths. A record is the subgoals, two bytes each."""

import heapq
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count as naturals
from itertools import islice

import numpy as np

from maze_explorer.errors import SettingsError
from maze_explorer.planning.sampling.draws import share_of, words
from maze_explorer.planning.sampling.proposals import is_easily_drawn
from maze_explorer.planning.sampling.sequence_blocks import SequenceBlocks
from maze_explorer.planning.sampling.source import Mapper, shortage
from maze_explorer.planning.sampling.tree import tree_of
from maze_explorer.planning.sampling.walks import lines_through
from maze_explorer.planning.settings import WHOLE_NUMBER_RANGES, PlanningSettings
from maze_explorer.randomness import derive_seed

_QUICK_EFFORT = 1_500_000
"""Rows that cost so few drawn subgoals run out within seconds, and then their exact number is known."""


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
        self._supplies = {count: SequenceBlocks(settings, count, run) for count in counts}

    def records(self, split: str, wanted: int | None = None) -> Iterator[bytes]:
        return self._even_records(split) if self._even else self._natural_records(split)

    def _even_records(self, split: str) -> Iterator[bytes]:
        streams = {count: supply.timed(split) for count, supply in self._supplies.items()}
        for found, count in enumerate(self._turns(split)):
            _, sequence = next(streams[count], (0, b""))
            if not sequence:
                raise self._shortage(split, found, count)
            yield sequence

    def _natural_records(self, split: str) -> Iterator[bytes]:
        """The counts in the order in which plain discarding would meet them, while any is not too rare."""
        lively = set(self._supplies)

        def stream(count: int) -> Iterator[tuple[float, bytes]]:
            for time, sequence in self._supplies[count].timed(split):
                if not sequence:
                    lively.discard(count)
                yield time, sequence
            lively.discard(count)

        found = 0
        for _, sequence in heapq.merge(*map(stream, self._supplies)):
            if sequence:
                found += 1
                yield sequence
            elif not lively:
                break
        raise self._shortage(split, found, min(self._supplies))

    def _turns(self, split: str) -> Iterator[int]:
        """Each count once in every round, in a random order."""
        counts = np.array(list(self._supplies))
        for index in naturals():
            word = words(derive_seed(self._settings.seed, f"turns/{split}", index), 128, len(counts))
            yield from counts[np.argsort(word, kind="stable")].ravel().tolist()

    def _shortage(self, split: str, found: int, count: int) -> SettingsError:
        if self._supplies[count].too_rare:
            return _too_rare(self._settings, count, max(self._supplies) if self._even else count)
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
        share = share_of(split)
        if wanted < 2_000 * share:
            return
        estimates = []
        counts = sorted(self._supplies, reverse=True)
        # The even mix ends with its scarcest count. Numbers rise and then fall, so that is one of the ends.
        for count in sorted({counts[0], counts[-1]}, reverse=True) if self._even else counts:
            supply = self._supplies[count]
            estimates.append(supply.estimate())
            if self._even and supply.too_rare:
                raise _too_rare(self._settings, count, counts[0])
            if self._even and not estimates[-1].low:
                return  # The stream ends within its first rounds, and says why.
        lows, highs = [estimate.low for estimate in estimates], [estimate.high for estimate in estimates]
        low, high = (min(rows) * len(counts) if self._even else sum(rows) for rows in (lows, highs))
        effort = high * max(estimate.effort for estimate in estimates)
        if wanted > high * share and effort > _QUICK_EFFORT and low:
            raise SettingsError(
                f"num_{split}",
                f"these settings give only about {_rounded((low + high) / 2 * share):,} {split} rows; "
                f"use at most {_rounded(0.9 * low * share):,}, or {self._remedy()}",
            )


def _too_rare(settings: PlanningSettings, count: int, most: int) -> SettingsError:
    """The refusal, with a cap and a number of subgoals that have been tried."""
    maze, config = settings.maze, settings.tier_config
    cap, highest = config.max_path_length, WHOLE_NUMBER_RANGES["max_path_length"][1]
    caps = (min(cap << doublings, highest) for doublings in range(1, 17))
    enough = next((cap for cap in caps if is_easily_drawn(maze, most, cap - 1)), highest)
    fewer = 1 + bisect_left(
        range(2, count), True, key=lambda count: not is_easily_drawn(maze, count, cap - 1)
    )
    names = "max_subgoals" if fewer >= config.min_subgoals else "min_subgoals and max_subgoals"
    return SettingsError(
        "max_path_length",
        f"walks through {count} subgoals that fit in {cap:,} cells are too rare to draw; use {enough:,}"
        + (f", or lower {names} to {fewer}" if fewer >= 2 else ""),
    )


def _rounded(rows: float) -> int:
    return int(float(f"{rows:.2g}"))
