"""Everything that one explorer knows."""

import re
import shutil
import tempfile
import threading
import weakref
from pathlib import Path
from typing import Any

import param

from maze_explorer.asking.settings import ChatSettings
from maze_explorer.drawing.palette import Palette, palette_for
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.framework.state import TabState
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.shared.state import TaskState

TABS = ("planning", "exits", "inspect")


class Workspace(param.Parameterized):
    tab: param.Selector[Any] = param.Selector(default="planning", objects=list(TABS))
    dark = param.Boolean(False)

    def __init__(self, access: Access, **params: Any) -> None:
        super().__init__(**params)
        self.access = access
        self.model: ChatSettings | None = None
        """The one that the page may ask. Only the command that starts the server sets it."""
        self.lock = threading.RLock()
        """For all displays together. A notebook can send actions from a thread of their own."""
        self._scratch: Path | None = None
        self.planning = PlanningState()
        self.exits = ExitsState()
        self.inspect = InspectState()
        self.tasks: dict[str, TaskState] = {"planning": self.planning, "exits": self.exits}
        self.states: dict[str, TabState] = {**self.tasks, "inspect": self.inspect}
        self.param.watch(self._follow_task, "tab")

    def _follow_task(self, _: object) -> None:
        if self.tab != "inspect":
            self.inspect.against = self.tab

    @property
    def palette(self) -> Palette:
        return palette_for(self.dark)

    @property
    def current(self) -> TabState:
        return self.states[self.tab]

    @property
    def task(self) -> TaskState:
        """The state of the task on show. For Inspect, that of the task that new runs are scored against."""
        return self.tasks[self.inspect.against if self.tab == "inspect" else self.tab]

    def open_dataset(self, opened: Reference) -> None:
        """Give the dataset to its task's tab, and score new runs against it."""
        self.tasks[opened.task].open(opened)
        self.inspect.choose_task(opened.task)

    def show_dataset(self, opened: Reference) -> None:
        self.open_dataset(opened)
        self.tab = opened.task

    def scratch_folder(self, name: str | None = None) -> Path:
        """A folder for uploads and downloads, which goes with the workspace. Without a name it is new."""
        if self._scratch is None:
            self._scratch = Path(tempfile.mkdtemp(prefix="maze-explorer-"))
            weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)
        return self._scratch / name if name else Path(tempfile.mkdtemp(dir=self._scratch))

    def without_scratch(self, message: str) -> str:
        """A message with uploaded files named as the user knows them."""
        return (
            re.sub(rf"{re.escape(str(self._scratch))}\W\w+[/\\]?", "", message) if self._scratch else message
        )
