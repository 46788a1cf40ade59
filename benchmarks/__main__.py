"""`python -m benchmarks [NAME...]` runs each named module's `measure()`, or all of them."""

import compileall
import importlib
import os
import platform
import sys
from pathlib import Path

NAMES = (
    "generation",
    "growth",
    "mazes",
    "exits",
    "shortcuts",
    "probes",
    "scoring",
    "evaluator",
    "page",
    "training",
    "asking",
    "rewards",
    "startup",
)


def main(names: list[str]) -> int:
    if unknown := set(names) - set(NAMES):
        sys.exit(f"No benchmark is called {', '.join(sorted(unknown))}. Choose from {', '.join(NAMES)}.")
    print(f"Python {platform.python_version()} on {platform.machine()}, {os.cpu_count()} cores", flush=True)
    # An installed package has its bytecode, whatever PYTHONDONTWRITEBYTECODE says.
    compileall.compile_dir(Path(__file__).parents[1] / "maze_explorer", quiet=1)
    missed = 0
    for name in names or NAMES:
        for figure in importlib.import_module(f"benchmarks.{name}").measure():
            print(figure, flush=True)
            missed += not figure.holds
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
