"""What a classifier learns from the walls in two windows, one round an exit and one round START.

It rates each exit as reachable or not, knowing the target, and answers with the exit that fits best.
It also knows where the windows lie, and can follow a corridor from one into the other.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import label
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from benchmarks.figures import Figure
from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.settings import DOOR_DISTANCES, ExitSettings
from maze_explorer.exits.solved_maze import SIDES, Exit, Layout
from maze_explorer.maze import FAMILIES

TRAINED, TESTED = 6000, 2000
_BOUND = 3
"""Points above chance."""
_OPEN, _WALL, _OUTSIDE = 0, 1, 2

Grid = NDArray[np.uint8]


def measure() -> Iterator[Figure]:
    for tier, distance in DOOR_DISTANCES.items():
        radius = distance - 2
        for family in FAMILIES:
            right, chance = right_and_chance(ExitSettings(tier=tier, family=family), radius)
            work = f"distant, {tier}, {family}: right from windows of radius {radius}"
            yield Figure(work, right, f"chance ({chance:.1f} %) and {_BOUND} points", chance + _BOUND, 1, "%")
        decoy = ExitSettings(tier=tier, construction="decoy")
        right, chance = right_and_chance(decoy, radius, TRAINED // 4, TESTED // 4)
        # Here it must pass the bound, even with less training, or its failure above would show nothing.
        work = f"decoy, {tier}: chance ({chance:.1f} %) and {_BOUND} points"
        yield Figure(work, chance + _BOUND, f"right from windows of radius {radius}", right, 1, "%")


def right_and_chance(
    settings: ExitSettings, radius: int, trained: int = TRAINED, tested: int = TESTED
) -> tuple[float, float]:
    """In per cent, on the test split, after training on the train split."""
    rows, labels = [], []
    for index in range(trained):
        instance = instance_at(settings, "train", index)
        rows.append(_features(instance, radius))
        labels += [each.reachable for each in instance.layout.exits]
    asked = [instance_at(settings, "test", index) for index in range(tested)]
    seen = [_features(instance, radius) for instance in asked]
    # On a busy machine, threads that wait for each other are many times slower than one.
    with threadpool_limits(1):
        model = HistGradientBoostingClassifier(max_iter=300, random_state=0).fit(np.vstack(rows), labels)
        ratings = model.decision_function(np.vstack(seen))
    by_instance = np.split(ratings, np.cumsum([len(each) for each in seen])[:-1])
    right = [_credit(instance, rating) for instance, rating in zip(asked, by_instance, strict=True)]
    return 100 * float(np.mean(right)), 100 * float(np.mean([1 / len(each) for each in seen]))


def _credit(instance: ExitInstance, ratings: NDArray[np.float64]) -> float:
    best = ratings == (ratings.max() if instance.target == "reachable" else ratings.min())
    return best[list(instance.exit_points).index(instance.answer)] / best.sum()


def _features(instance: ExitInstance, radius: int) -> NDArray[np.int16]:
    layout, target = instance.layout, instance.target == "reachable"
    rows = [[[target, len(layout.exits)], *_sights(layout, each, radius)] for each in layout.exits]
    return np.array([np.concatenate(row) for row in rows], np.int16)


def _sights(layout: Layout, each: Exit, radius: int) -> Iterator[Sequence[int] | Grid]:
    """The maze is turned so that the exit is at the top. A window includes the walls round it."""
    margin, reach = 2 * radius + 2, 2 * radius + 1
    grid = np.full(np.add(layout.maze.grid.shape, 2 * margin), _OUTSIDE, np.uint8)
    grid[margin:-margin, margin:-margin] = layout.maze.grid
    places = [np.add(layout.maze.position(cell), margin) for cell in (each.cell, layout.start)]
    for _ in range(SIDES.index(each.side)):
        places = [np.array([grid.shape[1] - 1 - column, row]) for row, column in places]
        grid = np.rot90(grid)
    windows = [np.s_[y - reach : y + reach + 1, x - reach : x + reach + 1] for y, x in places]
    visible = np.zeros(grid.shape, bool)
    for window in windows:
        visible[window] = True
    yield places[1] - places[0]
    for window in (grid[windows[0]][2 * radius :], grid[windows[1]]):
        yield _counts(window)
        yield _cells(window)
    yield _corridors(grid, visible, *places)


def _cells(window: Grid) -> Grid:
    return np.concatenate([window[::2, 1::2].ravel(), window[1::2, ::2].ravel()])


def _counts(window: Grid) -> Sequence[int]:
    """What trees would hardly learn from single walls: the numbers of walls, dead ends and junctions."""
    is_open = (window == _OPEN).astype(int)
    rooms = window[1::2, 1::2] == _OPEN
    sides = is_open[:-1:2, 1::2] + is_open[2::2, 1::2] + is_open[1::2, :-1:2] + is_open[1::2, 2::2]
    degrees = np.bincount(sides[rooms], minlength=5)
    return [(_cells(window) == _WALL).sum(), rooms.sum(), 1000 * sides[rooms].mean(), *degrees]


def _corridors(grid: Grid, visible: NDArray[np.bool_], *places: NDArray[np.int64]) -> Sequence[int]:
    """Where the corridors from the exit and from START lead, as far as the two windows show them."""
    parts, count = label(visible & (grid == _OPEN))
    own, starts = (parts == parts[tuple(place)] for place in places)
    rims = _near(~visible & (grid != _OUTSIDE), 1), _near(grid == _OUTSIDE, 1)
    found = [count, (own & starts).any(), (_near(own, 2) & starts).sum()]
    for part, other in zip((own, starts), places[::-1], strict=True):
        offsets = np.argwhere(part) - other
        found += [len(offsets), *((part & rim).sum() for rim in rims), abs(offsets).sum(axis=1).min()]
        found += [*offsets.min(axis=0), *offsets.max(axis=0), *offsets.mean(axis=0)]
    return found


def _near(cells: NDArray[np.bool_], step: int) -> NDArray[np.bool_]:
    near = np.zeros_like(cells)
    near[step:] |= cells[:-step]
    near[:-step] |= cells[step:]
    near[:, step:] |= cells[:, :-step]
    near[:, :-step] |= cells[:, step:]
    return near
