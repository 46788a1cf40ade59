"""Scoring 100,000 perfect-hard predictions, against `json.loads` over the same lines."""

import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.figures import Figure
from maze_explorer import api
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.settings import PlanningSettings

ROWS = 100_000
_REPEATS = 3


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        settings = PlanningSettings(
            family="perfect", tier="hard", num_train=0, num_validation=0, num_test=ROWS
        )
        api.export(settings, folder / "dataset")
        for title, row_of in (("lists of cells", _cells), ("token ids with prompts", _ids)):
            yield _figure(title, folder, row_of)


def _cells(path: list[int], subgoals: list[int]) -> object:
    return path


def _ids(path: list[int], subgoals: list[int]) -> object:
    return {
        "pred_ids": [*(cell + TOKEN_OFFSET for cell in path), 3],
        "prompt_ids": [cell + TOKEN_OFFSET for cell in subgoals],
    }


def _figure(title: str, folder: Path, row_of: Callable[[list[int], list[int]], object]) -> Figure:
    predictions = folder / "predictions.jsonl"
    intact = _write_predictions(folder / "dataset" / "test.jsonl", predictions, row_of)

    def score() -> None:
        run = api.score(predictions, folder / "dataset", progress=lambda done, total: None)
        if (len(run), run.successes) != (ROWS, intact):
            raise RuntimeError(f"{run!r}, where {intact:,} of {ROWS:,} paths are intact")

    def parse() -> None:
        with predictions.open() as lines:
            for line in lines:
                json.loads(line)

    scoring, parsing = map(
        min, zip(*((_seconds(score), _seconds(parse)) for _ in range(_REPEATS)), strict=True)
    )
    return Figure(f"Scoring {ROWS:,} perfect-hard predictions, {title}", scoring, "json.loads", parsing, 4)


def _write_predictions(split: Path, target: Path, row_of: Callable[[list[int], list[int]], object]) -> int:
    """The targets, with one cell left out of three in ten. Returns how many are intact."""
    rng, intact = random.Random(0), ROWS
    with split.open() as rows, target.open("w") as file:
        for row in map(json.loads, rows):
            if rng.random() < 0.3:
                del row["path"][rng.randrange(1, len(row["path"]) - 1)]
                intact -= 1
            print(json.dumps(row_of(row["path"], row["subgoals"])), file=file)
    return intact


def _seconds(work: Callable[[], None]) -> float:
    """CPU time: both sides use one thread, and the files are in the page cache."""
    start = time.process_time()
    work()
    return time.process_time() - start
