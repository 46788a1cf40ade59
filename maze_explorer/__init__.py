"""See, export and score maze tasks. The names in `__all__` are the public API."""

import importlib
from typing import TYPE_CHECKING, Any

from maze_explorer.errors import MazeExplorerError

if TYPE_CHECKING:
    from maze_explorer.api import (
        ask,
        check,
        examples,
        exit_instance,
        export,
        messages,
        open_dataset,
        probe,
        push,
        report,
        score,
        score_runs,
    )
    from maze_explorer.exits.settings import ExitSettings
    from maze_explorer.integrations.evaluator import Evaluator
    from maze_explorer.integrations.trainers.conversion import convert
    from maze_explorer.maze.grid import Maze
    from maze_explorer.outputs.reading import Reading
    from maze_explorer.planning.settings import PlanningSettings
    from maze_explorer.ui.explorer import Explorer

__all__ = [
    "Evaluator",
    "ExitSettings",
    "Explorer",
    "Maze",
    "MazeExplorerError",
    "PlanningSettings",
    "Reading",
    "ask",
    "check",
    "convert",
    "examples",
    "exit_instance",
    "export",
    "messages",
    "open_dataset",
    "probe",
    "push",
    "report",
    "score",
    "score_runs",
]

_MODULES = {
    "Evaluator": "integrations.evaluator",
    "Explorer": "ui.explorer",
    "ExitSettings": "exits.settings",
    "Maze": "maze.grid",
    "PlanningSettings": "planning.settings",
    "Reading": "outputs.reading",
    "convert": "integrations.trainers.conversion",
}


def __getattr__(name: str) -> Any:
    """Names load on first use, so that a script that only exports never pays for Panel."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
