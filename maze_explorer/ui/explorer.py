"""The explorer as one object, for a notebook or a page."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import Any

import panel as pn

from maze_explorer import api
from maze_explorer.drawing.elements import Node
from maze_explorer.errors import MazeExplorerError
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import no_progress
from maze_explorer.reports.run_set import RunSet
from maze_explorer.runs.run import Run
from maze_explorer.ui.display import CanvasDisplay, Display
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.explorer_parameters import TabParameters
from maze_explorer.ui.framework import panel_fixes
from maze_explorer.ui.gate import gated, ungated
from maze_explorer.ui.inspect.loading.request import Against, best_fit
from maze_explorer.ui.inspect.runs.awaited import Awaited
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun, named_options
from maze_explorer.ui.inspect.runs.log_folder import LogFolder
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.workspace import Workspace
from maze_explorer.validation import is_folder, user_path

_FILE = re.compile(r".+\.(jsonl?|[ct]sv|txt|log|np[yz]|pt|xlsx|parquet|gz)|.+_all_preds\.\d+", re.IGNORECASE)
_COLUMNS = {"subgoals", "prompt_ids", "index", "instance_id", "file_name", "custom_id", "inputs"}


class Explorer(TabParameters):
    """The Planning, Exits and Inspect tabs. As a cell's last line it shows live.

    `planning`, `exits` and `inspect` hold each tab's parameters. Those of the tab on show can also be given
    as keywords, and read and set on the explorer itself: `explorer.seed = 7`, `explorer.example`.
    `explorer.param` lists them, for `pn.bind` and `param.watch`.
    `predictions` is one model's outputs, or several as a folder, a list of files or a dict by name.
    `root` is the one folder that the page may read and write. When it is served, a browser without the
    token gets an empty explorer of its own.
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
        super().__init__(Workspace(Access.under(root)))
        self._height = height
        if settings is None and dataset is None and _are_for_exits(parameters):
            self.tab = "exits"
        for key, value in (("settings", settings), ("dataset", dataset), ("tab", tab)):
            if value is not None:
                setattr(self, key, value)
        if self.inspect.against == "exits" or tab == "planning":
            self.inspect.choose_task(self.inspect.against)
        # Settings come first, since predictions are scored against them.
        task = self._workspace.task
        early = {name: parameters.pop(name) for name in list(parameters) if name in task.param}
        task.param.update(**early)
        if predictions is not None:
            for name, outputs in _named_runs(predictions):
                self.load(outputs, name=name, split=early.get("split"))
            self.tab = tab or "inspect"
        self.param.update(parameters)

    @property
    def workspace(self) -> Workspace:
        return self._workspace

    @property
    def planning(self) -> PlanningState:
        return self._workspace.planning

    @property
    def exits(self) -> ExitsState:
        return self._workspace.exits

    @property
    def inspect(self) -> InspectState:
        return self._workspace.inspect

    @cached_property
    def canvas(self) -> pn.Column:
        """The canvas of the tab on show, for a layout of your own. Served, it needs no token."""

        def show() -> pn.viewable.Viewable:
            self._workspace.dark |= pn.config.theme == "dark"
            return CanvasDisplay(self._workspace, None, sizing_mode="stretch_both").surface

        return pn.Column(ungated(show), sizing_mode="stretch_width", height=self._height, margin=0)

    def load(self, predictions: Any, *, name: str | None = None, **options: Any) -> Run | None:
        """Score outputs, or a folder of logs, and show them. `options` go to `score`.

        A folder without logs is waited for, and gives None.
        """
        is_path = isinstance(predictions, str | PathLike)
        if is_path and is_folder(path := user_path("predictions", predictions)):
            given = _reading_in(options)
            folder = Awaited(path, self._workspace.access.link_to(path), named_options(given.options))
            if folder.is_empty and not given.parse:
                self.inspect.wait_for(folder)
                self.tab = "inspect"
                return None
        if isinstance(predictions, Run | RunSet):
            runs = [predictions] if isinstance(predictions, Run) else predictions
            loaded = [LoadedRun(run if name is None else replace(run, name=name)) for run in runs]
        else:
            loaded = self._score(predictions, name, options)
        self.inspect.add([replace(each, run=each.run.completed()) for each in loaded])
        self.tab = "inspect"
        return self.inspect.run

    def _score(self, predictions: Any, name: str | None, options: dict[str, Any]) -> list[LoadedRun]:
        is_path = isinstance(predictions, str | PathLike)
        source = user_path("predictions", predictions) if is_path else predictions
        link = self._workspace.access.link_to(source) if is_path else ""
        progress, are_logs = options.pop("progress", None) or no_progress, is_path and is_folder(source)

        def score(reference: Reference) -> LoadedRun:
            if are_logs:
                folder = LogFolder(source, reference, _reading_in(options))
                return LoadedRun.of_log(*folder.first(None, progress), link)
            run = api.score(source, reference.source, name=name, progress=progress, **options)
            return LoadedRun(run, source, link, reference, named_options(run.options))

        first = best_fit(Against.of(self._workspace).references_for(source, may_ask=False), score)
        if first.origin is None:
            return [first]
        folder, loaded = first.origin.folder, []
        if name is not None:
            runs = api.score_runs({name: source}, folder.reference.source, progress=progress, **options)
            return [LoadedRun(run) for run in runs]
        for log in folder.search().logs:
            # The tab names the logs that cannot be read.
            with suppress(MazeExplorerError):
                loaded.append(LoadedRun.of_log(*folder.score(log, progress), link))
        return [*loaded, first]

    def __panel__(self) -> pn.viewable.Viewable:
        layout = {"sizing_mode": "stretch_width", "height": self._height}

        def show(workspace: Workspace, notice: Node) -> pn.viewable.Viewable:
            workspace.dark |= pn.config.theme == "dark"
            return Display(workspace, notice, None, **layout).surface

        return gated(self._workspace, show, **layout)

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        panel_fixes.load_notebook_extension()
        return super()._repr_mimebundle_(include, exclude)


def _reading_in(options: dict[str, Any]) -> Reading:
    parts = {name: value for name, value in options.items() if name not in ("progress", "reading")}
    return Reading.of(options.get("reading"), **parts)


def _are_for_exits(parameters: dict[str, Any]) -> bool:
    """Whether the Exits tab takes a keyword that the Planning tab does not."""
    layers = parameters.get("layers")
    only_exits = set(ExitsState.param.layers.objects) - set(PlanningState.param.layers.objects)
    if isinstance(layers, list) and any(layer in layers for layer in only_exits):
        return True
    return any(name in ExitsState.param and name not in PlanningState.param for name in parameters)


def _named_runs(predictions: Any) -> list[tuple[str | None, Any]]:
    """Several runs come as a list of files, or by name. Columns, and replies by id, are one run."""

    def is_whole_run(value: Any) -> bool:
        if isinstance(value, str):
            return bool(_FILE.fullmatch(value)) or (
                len(value) > 1 and is_folder(user_path("predictions", value))
            )
        return isinstance(value, Run | RunSet | PathLike)

    def is_outputs(value: Any) -> bool:
        return is_whole_run(value) or not isinstance(value, str | dict | int | float | None)

    if isinstance(predictions, list | tuple) and predictions and all(map(is_whole_run, predictions)):
        return [(None, each) for each in predictions]
    by_name = isinstance(predictions, dict) and predictions and not _COLUMNS & set(predictions)
    if by_name and all(map(is_outputs, predictions.values())):
        return [(str(name), outputs) for name, outputs in predictions.items()]
    return [(None, predictions)]
