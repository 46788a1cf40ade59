"""The explorer as one object, for a notebook or a page."""

import re
from dataclasses import replace
from os import PathLike
from typing import Any

import panel as pn
import panel_material_ui as pmui

from maze_explorer import api
from maze_explorer.analysis.run import Run
from maze_explorer.errors import SettingsError
from maze_explorer.ui.access import Access
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.inspect.state import InspectState, Loaded
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.shell import follow_theme, tab_bar, tab_body
from maze_explorer.ui.theme import MATERIAL_THEME
from maze_explorer.ui.workspace import TABS, Workspace
from maze_explorer.validation import one_of, user_path

_FILE = re.compile(r".+\.(jsonl?|[ct]sv|txt|log|npy|gz)", re.IGNORECASE)
_COLUMNS = {"subgoals", "prompt_ids", "index", "instance_id", "file_name", "custom_id"}


class Explorer(pn.viewable.Viewer):
    """The Planning, Exits and Inspect tabs. As a cell's last line it shows live.

    `planning`, `exits` and `inspect` hold each tab's parameters. Those of the tab on show can also be given
    as keywords, and read and set on the explorer itself: `explorer.seed = 7`, `explorer.example`.
    `predictions` is one model's outputs, or several as a list of files or a dict by name. `root` is the
    one folder that the page may read and write.
    """

    def __init__(
        self,
        settings: api.Settings | None = None,
        *,
        dataset: "api.Location | api.Dataset | None" = None,
        predictions: Any = None,
        tab: str | None = None,
        root: api.Location | None = None,
        height: int = 720,
        **parameters: Any,
    ) -> None:
        super().__init__()
        context: Any = pn.state.curdoc.session_context if pn.state.curdoc else None
        self._workspace = Workspace(Access.for_request(root, context.request if context else None))
        self._height = height
        if settings is not None:
            self.settings = settings
        if dataset is not None:
            self.dataset = dataset
        if tab is not None:
            self.tab = tab
        # Settings come first, since predictions are scored against them.
        task = self._workspace.task
        early = {name: parameters.pop(name) for name in list(parameters) if name in task.param}
        task.param.update(**early)
        if predictions is not None:
            for name, outputs in _named_runs(predictions):
                self.load(outputs, name=name, split=early.get("split"))
            self.tab = tab or "inspect"
        for name, value in parameters.items():
            setattr(self, name, value)

    @property
    def planning(self) -> PlanningState:
        return self._workspace.planning

    @property
    def exits(self) -> ExitsState:
        return self._workspace.exits

    @property
    def inspect(self) -> InspectState:
        return self._workspace.inspect

    @property
    def tab(self) -> str:
        return self._workspace.tab

    @tab.setter
    def tab(self, tab: str) -> None:
        self._workspace.tab = one_of("tab", tab, TABS)

    @property
    def settings(self) -> api.Settings:
        return self._workspace.task.settings

    @settings.setter
    def settings(self, settings: api.Settings) -> None:
        task = api.task_of(api.checked_settings(settings))
        getattr(self, task).settings = settings
        self.tab = self.inspect.against = task

    @property
    def dataset(self) -> "api.Dataset | None":
        return self._workspace.task.dataset

    @dataset.setter
    def dataset(self, dataset: "api.Location | api.Dataset | None") -> None:
        if dataset is None:
            self._workspace.task._close()
            return
        if isinstance(dataset, str | PathLike):
            self._workspace.show_dataset(api.open_dataset(dataset), str(dataset))
        elif hasattr(dataset, "splits"):
            self._workspace.show_dataset(dataset, dataset.folder.name)
        else:
            raise SettingsError("dataset", f"use a path or an opened dataset, not {type(dataset).__name__}")

    @property
    def failures(self) -> Any:
        """The failures that pass the Inspect tab's filters, as a DataFrame."""
        return self.inspect.failures

    def load(self, predictions: Any, *, name: str | None = None, **options: Any) -> Run:
        """Score outputs against the dataset or the settings, and show them. `options` go to `score`."""
        if isinstance(predictions, Run):
            loaded = Loaded(predictions if name is None else replace(predictions, name=name))
        else:
            source = (
                user_path("predictions", predictions)
                if isinstance(predictions, str | PathLike)
                else predictions
            )
            reference = self._workspace.reference()
            loaded = Loaded(api.score(source, reference, name=name, **options), source, reference=reference)
        self.inspect._add([loaded])
        self.tab = "inspect"
        return self.inspect.run

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._owner_of(name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_") or hasattr(type(self), name):
            super().__setattr__(name, value)
        else:
            setattr(self._owner_of(name), name, value)

    def _owner_of(self, name: str) -> Any:
        for state in (self._workspace.current, self._workspace.task, self.inspect):
            if hasattr(type(state), name):
                return state
        raise AttributeError(f"The {self.tab} tab has no parameter {name!r}")

    def __panel__(self) -> pmui.Paper:
        workspace = self._workspace
        frame = pmui.Paper(
            tab_bar(workspace),
            tab_body(workspace, owns_page=False),
            variant="outlined",
            theme_config=MATERIAL_THEME,
            sizing_mode="stretch_width",
            height=self._height,
            margin=0,
            sx={"overflow": "hidden"},
        )
        follow_theme(workspace, frame)
        return frame

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        # Inline resources make the notebook work with no network and no set-up.
        if not pn.extension._loaded:
            pn.extension(inline=True)
        return super()._repr_mimebundle_(include, exclude)


def _named_runs(predictions: Any) -> list[tuple[str | None, Any]]:
    """Several runs come as a list of files, or by name. Columns, and replies by id, are one run."""

    def is_whole_run(value: Any) -> bool:
        return isinstance(value, Run | PathLike) or (isinstance(value, str) and bool(_FILE.fullmatch(value)))

    def is_outputs(value: Any) -> bool:
        return is_whole_run(value) or not isinstance(value, str | dict | int | float | None)

    if isinstance(predictions, list | tuple) and predictions and all(map(is_whole_run, predictions)):
        return [(None, each) for each in predictions]
    by_name = isinstance(predictions, dict) and predictions and not _COLUMNS & set(predictions)
    if by_name and all(map(is_outputs, predictions.values())):
        return [(str(name), outputs) for name, outputs in predictions.items()]
    return [(None, predictions)]
