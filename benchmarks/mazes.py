"""Many mazes beside maze-dataset, ten times the rows, and drawn answers in Maze-Hard's format."""

import statistics
import subprocess
import sys
import tempfile
import venv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import maze_explorer as mx
from benchmarks.figures import Figure
from benchmarks.processes import cost_of, export_cost
from tests.made_logs import write_log

_THEIR_VENV = Path(sys.prefix, "maze-dataset")
_THEIR_PACKAGES = ("maze-dataset==1.4.2", "muutils<0.9", "zanj<0.6")
_REPEATS = 3
# Each script prints the seconds after its imports.
_THEIRS = """
import sys, time
from maze_dataset import MazeDataset, MazeDatasetConfig
from maze_dataset.generation import LatticeMazeGenerators

started = time.perf_counter()
config = MazeDatasetConfig(name="b", grid_n=10, n_mazes=2000, maze_ctor=LatticeMazeGenerators.gen_dfs)
MazeDataset.generate(config, gen_parallel=False).save(f"{sys.argv[1]}/theirs.zanj")
print(time.perf_counter() - started)
"""
_OURS = """
import sys, time
import maze_explorer as mx, maze_explorer.planning.dataset.export

started = time.perf_counter()
sizes = {"num_train": 1668, "num_validation": 166, "num_test": 166}
rows = {"tier": "easy", "max_subgoals": 2, "max_path_length": 200}
settings = mx.PlanningSettings(carver="dfs", mazes="each", **rows, **sizes)
mx.export(settings, f"{sys.argv[1]}/ours", overwrite=True, workers=1)
print(time.perf_counter() - started)
"""
_SCORE = """
import sys, time
import maze_explorer as mx, maze_explorer.evaluate.one_run, maze_explorer.planning.scorer

started = time.perf_counter()
assert 0 < mx.score(*sys.argv[1:]).successes < 1000
print(time.perf_counter() - started)
"""


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = _in_turns(
            [sys.executable, "-c", _OURS, folder], [_their_python(), "-c", _THEIRS, folder]
        )
        yield Figure(
            "2,000 dfs mazes of size 10, solved and written on one core", ours, "maze-dataset", theirs, 0.1
        )
        yield from _drawn_answers(Path(folder))
    flags = (
        "--family perfect --tier easy --carver dfs --mazes each --num-validation 0 --num-test 0 --num-train"
    )
    usual, tenfold = (export_cost(f"{flags} {rows}") for rows in (20_000, 200_000))
    yield Figure("200,000 rows with a maze each", tenfold.seconds, "20,000 rows", usual.seconds, 10)
    yield Figure("Their memory with workers", tenfold.megabytes, "20,000 rows", usual.megabytes, 1.1, "MB")


def _their_python() -> str:
    """It no longer imports with current dependencies."""
    python = _THEIR_VENV / "bin" / "python"
    if not (_THEIR_VENV / "ready").exists():
        venv.create(_THEIR_VENV, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *_THEIR_PACKAGES], check=True)
        (_THEIR_VENV / "ready").touch()
    return str(python)


def _in_turns(*commands: list[str]) -> list[float]:
    rounds = [
        [float(subprocess.check_output(each).split()[-1]) for each in commands] for _ in range(_REPEATS)
    ]
    return [statistics.median(column) for column in zip(*rounds, strict=True)]


def _drawn_answers(folder: Path) -> Iterator[Figure]:
    """Both datasets have Maze-Hard's 1,000 training and 1,000 test rows. Every other answer lacks a cell."""
    sizes = {"num_train": 1000, "num_validation": 0, "num_test": 1000}
    ends = {"min_subgoals": 2, "max_subgoals": 2, "min_path_length": 60}
    mx.export(
        mx.PlanningSettings(family="obstacles", mazes="each", maze_size=30, **ends, **sizes), folder / "grids"
    )
    mx.convert(folder / "grids", "hrm", folder / "hard")
    answers = np.load(folder / "hard" / "test" / "all__labels.npy")
    answers[range(0, 1000, 2), (answers[::2] == 5).argmax(axis=1)] = 2
    np.save(folder / "drawn.npy", answers)
    rows = mx.export(mx.PlanningSettings(**sizes), folder / "plain").splits["test"]
    write_log(folder / "walks.jsonl", [row.path[:5] + row.path[5 + at % 2 :] for at, row in enumerate(rows)])
    runs = [
        (str(folder / log), str(folder / data))
        for log, data in (("drawn.npy", "hard"), ("walks.jsonl", "plain"))
    ]
    work, baseline = "Opening and scoring 1,000 drawn answers of 30 x 30", "1,000 perfect-hard walks"
    drawn, walks = _in_turns(*([sys.executable, "-c", _SCORE, *run] for run in runs))
    yield Figure(f"{work}, in Python", drawn, baseline, walks, 3)
    drawn, walks = (
        cost_of(["-m", "maze_explorer", "score", log, "--dataset", data]).seconds for log, data in runs
    )
    yield Figure(f"{work}, as a command", drawn, baseline, walks, 3)
