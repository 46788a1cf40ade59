"""Distributions over rows, for `check` and the page alike."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from maze_explorer.planning.example import Example


@dataclass(frozen=True, eq=False)
class Summary:
    """`visits[cell]` counts every visit, if the rows share a maze. End pairs are unordered."""

    rows: int
    subgoal_counts: Counter[int]
    path_lengths: Counter[int]
    visits: NDArray[np.int64]
    end_pairs: int
    maze_sizes: Counter[int]

    @property
    def mean_path_length(self) -> float:
        return sum(length * rows for length, rows in self.path_lengths.items()) / max(self.rows, 1)


def summarise(examples: Iterable[Example]) -> Summary:
    subgoal_counts: Counter[int] = Counter()
    path_lengths: Counter[int] = Counter()
    sizes: Counter[int] = Counter()
    visits = np.zeros(0, np.int64)
    ends: set[tuple[int, int]] = set()
    remaining = iter(examples)
    while batch := list(islice(remaining, 500)):
        paths = [example.path for example in batch]
        subgoal_counts.update(len(example.subgoals) for example in batch)
        path_lengths.update(map(len, paths))
        ends.update((min(path[0], path[-1]), max(path[0], path[-1])) for path in paths)
        if batch[0].frame:
            sizes.update(example.maze.side for example in batch)
            continue
        counts = np.bincount(np.fromiter(chain.from_iterable(paths), np.int64), minlength=batch[0].maze.size)
        visits = visits + counts if visits.size else counts
    return Summary(path_lengths.total(), subgoal_counts, path_lengths, visits, len(ends), sizes)
