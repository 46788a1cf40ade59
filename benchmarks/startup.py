"""How long the command takes to say what it can do."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure


def measure() -> Iterator[Figure]:
    command = str(Path(sys.executable).with_name("maze-explorer"))
    times = [(_seconds(command, "--help"), _seconds(sys.executable, "-c", "import numpy")) for _ in range(11)]
    ours, numpy = (statistics.median(column) for column in zip(*times, strict=True))
    yield Figure("maze-explorer --help", ours, "importing numpy", numpy, 2)


def _seconds(*command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - started
