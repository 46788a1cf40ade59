"""Planning exports with ten times the rows, and with ten times the cells."""

from collections.abc import Iterator

from benchmarks.figures import Figure
from benchmarks.processes import cost_of, export_cost
from maze_explorer.maze import FAMILIES

_TENFOLD = "--num-train 500000 --num-validation 50000 --num-test 50000"
_CAP_MEGABYTES = 2000

# The cap holds for each process, as workers inherit it. The figure adds them up.
_LARGE_MAZE = f"""
import resource, sys, tempfile
from pathlib import Path

resource.setrlimit(resource.RLIMIT_DATA, ({_CAP_MEGABYTES} * 10**6,) * 2)

import maze_explorer as mx
from maze_explorer.planning.dataset.export import export_planning

settings = mx.PlanningSettings(family=sys.argv[1], maze_size=64, max_path_length=4000)
with tempfile.TemporaryDirectory() as folder:
    export_planning(settings, Path(folder), preview="maze.png")
"""


def measure() -> Iterator[Figure]:
    for family in FAMILIES:
        usual, tenfold = export_cost(f"--family {family}"), export_cost(f"--family {family} {_TENFOLD}")
        work = f"{family}-hard, 600,000 rows"
        yield Figure(work, tenfold.seconds, "60,000 rows", usual.seconds, 10)
        yield Figure(f"{work}, memory with workers", tenfold.megabytes, "limit", 500, 1, "MB")
    for family in FAMILIES:
        large = cost_of(["-c", _LARGE_MAZE, family])
        work = f"{family} at maze size 64, 60,000 rows and a picture in {large.seconds:.1f} s"
        yield Figure(f"{work}, memory with workers", large.megabytes, "cap", _CAP_MEGABYTES, 1, "MB")
