"""The tasks by name, and which of them a dataset or settings are for."""

from collections.abc import Mapping
from pathlib import Path

from maze_explorer.errors import SettingsError
from maze_explorer.exits.task import Exits
from maze_explorer.planning.task import Planning
from maze_explorer.task_interface import Task

TASKS: Mapping[str, Task] = {task.name: task for task in (Planning(), Exits())}


def task_of(source: object) -> Task:
    """Of settings, or of an opened dataset."""
    for task in TASKS.values():
        if isinstance(source, task.settings_type) or (
            hasattr(source, "splits") and getattr(source, "task", None) == task.name
        ):
            return task
    raise SettingsError("dataset", f"use a path, an opened dataset or settings, not {type(source).__name__}")


def task_at(path: Path) -> Task:
    # The first task takes whatever the others leave.
    return next(task for task in reversed(list(TASKS.values())) if task.claims(path))
