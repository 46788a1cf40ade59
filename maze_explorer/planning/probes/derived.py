"""Probes whose rows each come from one test row."""

from collections.abc import Iterator
from itertools import islice, pairwise, permutations, product
from random import Random

import numpy as np

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.search import route_through
from maze_explorer.planning.dataset.opening import PlanningDataset
from maze_explorer.planning.distances import pair_distances
from maze_explorer.planning.example import Example
from maze_explorer.planning.rule import visits_in_order
from maze_explorer.processes.workers import Progress

Derived = tuple[int, Example]
"""A row with the position of its source in the test split."""
Order = tuple[int, ...]

_MOST_TO_LIST = 5
"""Inner subgoals whose every order is tried."""
_SHUFFLES = 60
_BATCH = 1000


def reversed_rows(dataset: PlanningDataset, count: int, rng: Random, progress: Progress) -> list[Derived]:
    rows: list[Derived] = []
    for source, row in islice(_shuffled_test_rows(dataset, rng), count):
        progress(len(rows), count)
        places = tuple(len(row.path) - 1 - place for place in reversed(row.subgoal_pos))
        rows.append((source, Example(row.maze, row.path[::-1], row.subgoals[::-1], places)))
    if len(rows) < count:
        raise SettingsError(
            "num_rows", f"the test split has only {len(rows):,} rows; use at most {len(rows):,}"
        )
    return rows


def reordered_rows(dataset: PlanningDataset, count: int, rng: Random, progress: Progress) -> list[Derived]:
    """At most one for each test row. Its path is a shortest walk through the new order."""
    found: dict[Order, int] = {}
    cap = dataset.max_path_length
    remaining = ((source, row) for source, row in _shuffled_test_rows(dataset, rng) if len(row.subgoals) > 3)
    while len(found) < count and (batch := list(islice(remaining, _BATCH))):
        progress(0, count)
        pairs = list({pair for _, row in batch for pair in product(row.subgoals, repeat=2)})
        starts, ends = np.array(pairs).T
        lengths = pair_distances(dataset.maze, starts, ends)
        moves = dict(zip(pairs, lengths.tolist(), strict=True))
        for source, row in batch:
            fitting = (
                order
                for order in _orders(row.subgoals, rng)
                if sum(map(moves.__getitem__, pairwise(order))) < cap
            )
            new = (each for each in fitting if each not in found and not visits_in_order(row.path, each))
            order = next(new, None)
            if order and len(found) < count:
                found[order] = source
    if len(found) < count:
        raise _too_few(dataset, len(found))
    rows: list[Derived] = []
    for order, source in found.items():
        progress(len(rows), count)
        if (route := route_through(dataset.maze, order)) is None:
            raise DataError(dataset.splits["test"].path, f"row {source:,} has subgoals that no walk joins")
        rows.append((source, Example(dataset.maze, tuple(route[0]), order, tuple(route[1]))))
    return rows


def _too_few(dataset: PlanningDataset, found: int) -> SettingsError:
    need = f"four or more subgoals, and another order that fits in {dataset.max_path_length:,} cells"
    if not found:
        return SettingsError("kind", f"no test row can be reordered, since that takes {need}")
    return SettingsError("num_rows", f"only {found:,} test rows have {need}; use at most {found:,}")


def _shuffled_test_rows(dataset: PlanningDataset, rng: Random) -> Iterator[Derived]:
    if (split := dataset.splits.get("test")) is None:
        raise DataError(dataset.store.path, "has no test split, which this kind of probe starts from")
    return ((source, split[source]) for source in rng.sample(range(len(split)), len(split)))


def _orders(subgoals: Order, rng: Random) -> Iterator[Order]:
    """Of many subgoals, a shuffle seldom fits the cap, so each swap of two is tried after some."""
    first, *inner, last = subgoals
    if len(inner) <= _MOST_TO_LIST:
        orders = [list(order) for order in permutations(inner)]
        rng.shuffle(orders)
    else:
        swaps = [
            [*inner[:a], inner[b], *inner[a + 1 : b], inner[a], *inner[b + 1 :]]
            for b in range(len(inner))
            for a in range(b)
        ]
        orders = [*(rng.sample(inner, len(inner)) for _ in range(_SHUFFLES)), *rng.sample(swaps, len(swaps))]
    return ((first, *order, last) for order in orders)
