"""The tabs' parameters as the explorer's own. Each name stands for the tab that has it at that moment.

The values live in the tabs' states. The explorer keeps a copy only to tell its watchers what has changed.
"""

import copy
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from os import PathLike
from typing import Any

import panel as pn
import param
from param.parameterized import Parameters, batch_call_watchers

from maze_explorer import api
from maze_explorer.errors import SettingsError
from maze_explorer.tasks import task_of
from maze_explorer.ui.exits.state import ExitsState
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.planning.state import PlanningState
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.workspace import TABS, Workspace
from maze_explorer.validation import one_of

_PARAMETERS: dict[str, Any] = {
    "tab": Workspace.param.tab,
    "dataset": PlanningState.param.dataset,
    **{
        name: state.param[name]
        for state in (InspectState, ExitsState, PlanningState)
        for name in state.LINKED
    },
}
_AFTER_THE_RESETS = 1


class TabParameters(pn.viewable.Viewer):
    """Has a parameter for each of the tabs', and passes their other attributes on too."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._is_setting = workspace, False
        super().__init__()
        for state in (workspace, *workspace.states.values()):
            names = [name for name in _PARAMETERS if name in state.param]
            state.param.watch(lambda *_: self._announce(), names, precedence=_AFTER_THE_RESETS)
        self._announce()

    def __getattribute__(self, name: str) -> Any:
        if name == "param":
            return _Updater(type(self), self=self)
        if name not in _PARAMETERS:
            return super().__getattribute__(name)
        return getattr(_holder(self._workspace, name), name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(_owner(self._workspace, name), name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_own(name):
            super().__setattr__(name, value)
        else:
            self._set({name: value})

    def _is_own(self, name: str) -> bool:
        return name.startswith("_") or (name not in (*_PARAMETERS, "settings") and hasattr(type(self), name))

    def _set(self, values: Mapping[str, Any]) -> None:
        """All of them, or none if one is refused."""
        workspace, values = self._workspace, dict(values)
        if values.get("dataset") is not None:
            values["dataset"] = _opened(values["dataset"], workspace.access)
        with workspace.lock:
            if len(values) > 1:
                rehearsal = Workspace(workspace.access, tab=workspace.tab)
                rehearsal.inspect.against = workspace.inspect.against
                _assign(rehearsal, values)
            was_setting, self._is_setting = self._is_setting, True
            given: Iterable[str] = ()
            try:
                _assign(workspace, values)
                given = values
            finally:
                self._is_setting = was_setting
                self._announce(*given)

    def _announce(self, *given: str) -> None:
        """Calls the watchers, once for all that has changed. `param.trigger` needs the `given` names."""
        if self._is_setting:
            return
        with batch_call_watchers(self):
            for name in _PARAMETERS:
                holder = _holder(self._workspace, name)
                _match(self.param[name], holder.param[name])
                if (value := getattr(holder, name)) != super().__getattribute__(name) or name in given:
                    super().__setattr__(name, value)


class _Updater(Parameters):
    def update(self, values: Any = (), /, **more: Any) -> Any:
        """param sets one by one, so `split` would reset an `index` that was given before it."""
        explorer: Any = self.self
        values = dict(values, **more)
        before = {name: getattr(explorer, name) for name in values if name in self}
        explorer._set({name: value for name, value in values.items() if not explorer._is_own(name)})
        super().update({name: value for name, value in values.items() if explorer._is_own(name)})
        undo = ExitStack()
        undo.callback(self.update, before)
        return undo


def _owner(workspace: Workspace, name: str) -> Any:
    if name == "tab":
        return workspace
    for state in (workspace.current, workspace.task, workspace.inspect):
        if hasattr(type(state), name):
            return state
    raise AttributeError(f"The {workspace.tab} tab has no parameter {name!r}")


def _holder(workspace: Workspace, name: str) -> Any:
    """The other task's parameters can be read too, since param reads them all."""
    states = workspace, workspace.current, workspace.task, workspace.inspect, *workspace.tasks.values()
    return next(state for state in states if hasattr(type(state), name))


def _match(own: Any, theirs: Any) -> None:
    """Tabs that share a name may offer other values, and a widget made from the parameter follows that."""
    if isinstance(own, param.Selector) and own.objects != theirs.objects:
        own.objects = list(theirs.objects)
    elif isinstance(own, param.Number):
        own.bounds = theirs.bounds


def _assign(workspace: Workspace, values: Mapping[str, Any]) -> None:
    """First those that decide which tab the others belong to."""
    rest = dict(values)
    if "settings" in rest:
        settings = api.checked_settings(rest.pop("settings"))
        task = task_of(settings).name
        workspace.tasks[task].settings, workspace.tab = settings, task
        workspace.inspect.choose_task(task)
    if "dataset" in rest:
        opened = rest.pop("dataset")
        workspace.task.close() if opened is None else workspace.show_dataset(opened)
    if "tab" in rest:
        workspace.tab = one_of("tab", rest.pop("tab"), TABS)
    if "against" in rest:
        workspace.inspect.against = rest.pop("against")
    for state in workspace.states.values():
        own = {name: value for name, value in rest.items() if _owner(workspace, name) is state}
        # The first round may reset a value that was given, if it was no change.
        for _ in range(min(len(own), 2)):
            with batch_call_watchers(state):
                for name, value in own.items():
                    setattr(state, name, value)


def _opened(dataset: Any, access: Access) -> Reference:
    if isinstance(dataset, str | PathLike):
        return Reference(api.open_dataset(dataset), str(dataset), access.link_to(dataset))
    if hasattr(dataset, "splits"):
        return Reference(dataset, dataset.store.path.name)
    raise SettingsError("dataset", f"use a path or an opened dataset, not {type(dataset).__name__}")


for _name, _parameter in _PARAMETERS.items():
    _copy = copy.copy(_parameter)
    _copy.allow_None = True  # As a setting reads for a dataset that records none.
    TabParameters.param.add_parameter(_name, _copy)
