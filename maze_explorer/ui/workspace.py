"""Everything that one explorer knows, without any widget."""

import tempfile
from functools import cached_property
from pathlib import Path
from typing import Any

import param

from maze_explorer.ui.access import Access
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.theme import Palette, palette_for

TABS = ("planning", "exits", "inspect")


class Workspace(param.Parameterized):
    tab: param.Selector[Any] = param.Selector(default="planning", objects=list(TABS))
    dark = param.Boolean(False)
    first_tab = TABS[0]
    """The tab that the page opens on when its address names none."""

    def __init__(self, access: Access, **params: Any) -> None:
        super().__init__(**params)
        self.access = access
        self.planning = PlanningState()
        self.exits = ExitsState()
        self.inspect = InspectState()
        self.param.watch(self._follow_task, "tab")

    def _follow_task(self, _: object) -> None:
        if self.tab != "inspect":
            self.inspect.against = self.tab

    @property
    def palette(self) -> Palette:
        return palette_for(self.dark)

    @property
    def current(self) -> Any:
        return getattr(self, self.tab)

    @property
    def task(self) -> Any:
        """The state of the task on show. For Inspect, that of the task that new runs are scored against."""
        return getattr(self, self.inspect.against if self.tab == "inspect" else self.tab)

    def open_dataset(self, dataset: Any, name: str, link: str = "") -> None:
        """Give the dataset to its task's tab, and score new runs against it."""
        getattr(self, dataset.task)._open(dataset, name, link)
        self.inspect.against = dataset.task

    def show_dataset(self, dataset: Any, name: str, link: str = "") -> None:
        self.open_dataset(dataset, name, link)
        self.tab = dataset.task

    def reference(self, task: str | None = None) -> Any:
        """What a new run is scored against: an opened dataset, or else the settings."""
        state = getattr(self, task or self.inspect.against)
        return state.settings if state.dataset is None else state.dataset

    def scratch_folder(self, name: str | None = None) -> Path:
        """A folder for uploads and downloads, which goes with the workspace. Without a name it is new."""
        return Path(self._scratch.name) / name if name else Path(tempfile.mkdtemp(dir=self._scratch.name))

    def without_scratch(self, message: str) -> str:
        """A message with uploaded files named as the user knows them."""
        before, found, after = message.partition(self._scratch.name)
        return before + "/".join(Path(after).parts[2:]) if found else message

    @cached_property
    def _scratch(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="maze-explorer-")
