"""One call of an evaluator, against the checker that a user would write."""

import statistics
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise

import numpy as np

import maze_explorer as mx
from benchmarks.figures import Figure

ROWS = 512


def plain_success(outputs: np.ndarray, prompts: list[list[int]], walls: list[int], width: int) -> float:
    solved = 0
    for ids, subgoals in zip(outputs.tolist(), prompts, strict=True):
        cells = [token - 7 for token in (ids[: ids.index(3)] if 3 in ids else ids)]
        rest = iter(cells)
        solved += (
            all(0 <= cell < len(walls) and not walls[cell] for cell in cells)
            and all(abs(a - b) in (1, width) for a, b in pairwise(cells))
            and all(subgoal in rest for subgoal in subgoals)
        )
    return solved / len(prompts)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _figures(folder)


def _figures(folder: str) -> Iterator[Figure]:
    dataset = mx.export(
        mx.PlanningSettings(tier="easy", num_train=0, num_validation=ROWS, num_test=0), folder
    )
    evaluate, maze = mx.Evaluator(dataset), dataset.maze
    targets, rng = dataset.arrays("validation")["target_ids"], np.random.default_rng(0)
    prompts = [list(row.subgoals) for row in dataset.splits["validation"]]
    noise = rng.integers(dataset.vocabulary.size, size=targets.shape)
    for title, share in (("right", 0), ("half right", 0.015), ("random", 1)):
        outputs = np.where(rng.random(targets.shape) < share, noise, targets)
        plain = partial(plain_success, outputs, prompts, maze.grid.ravel().tolist(), maze.width)
        if abs(plain() - evaluate(outputs)["success"]) > 0.02:
            raise AssertionError("the evaluator and the plain checker disagree")
        ours, theirs = _milliseconds(partial(evaluate, outputs), plain)
        yield Figure(f"Evaluating {ROWS} easy rows, {title}", ours, "a plain checker", theirs, 3, "ms")


def _milliseconds(*calls: Callable[[], object]) -> list[float]:
    turns = [[timeit.timeit(call, number=1) for call in calls] for _ in range(101)]
    return [1000 * statistics.median(each) for each in zip(*turns, strict=True)]
