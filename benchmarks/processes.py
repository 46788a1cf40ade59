"""Timing a whole process, and watching the memory of it and its workers."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of all processes' resident memory, so pages they share count twice."""

    seconds: float
    megabytes: float


def megabytes_of(pid: int, *, shared_once: bool = False) -> float:
    """With its workers. 0 if one has just ended."""
    with suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        family = [parent, *parent.children(recursive=True)]
        return (
            sum(each.memory_full_info().pss if shared_once else each.memory_info().rss for each in family)
            / 1e6
        )
    return 0


def cost_of(arguments: Sequence[str], status: int = 0) -> Cost:
    """Run Python with these arguments. Another exit status ends the benchmark."""
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0.0
        process = subprocess.Popen([sys.executable, *arguments], stdout=output, stderr=subprocess.STDOUT)
        while process.poll() is None:
            peak = max(peak, megabytes_of(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        seconds = time.perf_counter() - started
        if process.returncode != status:
            output.seek(0)
            raise RuntimeError(f"python {' '.join(arguments)} failed:\n{output.read()}")
    return Cost(seconds, peak)


def export_cost(flags: str) -> Cost:
    """`maze-explorer generate` with these flags, into a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        return cost_of(["-m", "maze_explorer", "generate", *flags.split(), "--output-dir", folder])
