"""The form that loads runs by path or upload."""

from collections.abc import Sequence
from typing import Any

from maze_explorer.exits import scoring as exit_scoring
from maze_explorer.planning import scoring as planning_scoring
from maze_explorer.ui.fields import label_of
from maze_explorer.ui.inspect.loader import ONLY_FOR, Loader
from maze_explorer.ui.parts import controls
from maze_explorer.ui.parts.components import Markup, tag
from maze_explorer.ui.parts.controls import WIDE, Fold, line
from maze_explorer.ui.parts.dataset_form import dataset_form
from maze_explorer.ui.parts.upload import upload_button
from maze_explorer.ui.workspace import Workspace

_MATCHES = {"planning": planning_scoring.MATCHES, "exits": exit_scoring.MATCHES}


class LoadForm:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        state = self._state = workspace.inspect
        self.loader = Loader(workspace, self._settled)
        self._reference = Markup()
        self._options = Fold("Reading options", self._option_widgets)
        self.fold = Fold("Load a run", self._form)
        self.fold.set_open(not state.runs)
        self.layout = controls.stack(self.fold.layout, self.loader.status, self.loader.offer, gap=2)
        for watched in (workspace, state, workspace.planning, workspace.exits):
            names = ("tab", "against", "dataset", "_loaded", "selected")
            controls.follow(watched, [name for name in names if name in watched.param], self._follow)

    def _follow(self) -> None:
        against = self._state.against
        task = getattr(self._workspace, against)
        name = tag("b", task._reference_name())
        self._reference.show_nodes(
            tag("p.small", "The opened dataset ", name)
            if task.dataset is not None
            else tag(
                "p.small",
                f"The {against.capitalize()} tab's settings: ",
                name,
                ". For other rows, open their dataset below.",
            )
        )
        self.loader.offer_rescoring()

    def _settled(self, well: bool, needs_option: bool) -> None:
        if well or needs_option:
            self.fold.set_open(needs_option)
        if needs_option:
            self._options.set_open(True)

    def _form(self) -> list[Any]:
        workspace = self._workspace

        def load_path() -> None:
            self.loader.load_links([controls.typed(path)])

        path = controls.text_input("Predictions file", placeholder="a path under the root")
        path.param.watch(lambda _: load_path(), "enter_pressed")
        upload = upload_button(self.loader.load_uploads, self.loader.status)
        by_path = [path, line(controls.button("Load", load_path, **WIDE), upload)]
        opener = Fold("Open a dataset", lambda: dataset_form(workspace, workspace.open_dataset))
        return [
            controls.stack(
                controls.segments(self._state, "against", "Score against"), self._reference, gap=4
            ),
            *(by_path if workspace.access.local else [upload]),
            controls.stack(opener.layout, self._options.layout, gap=0),
        ]

    def _option_widgets(self) -> list[Any]:
        state = self._state

        def choice(name: str, options: Sequence[str], task: str | None = None) -> Any:
            choices = {"auto": None} | {option: option for option in options if option != "auto"}
            widget = controls.dropdown(state, name, label_of(name), options=choices)
            if only := task or ONLY_FOR.get(name):
                controls.follow(state, ["against"], lambda: setattr(widget, "visible", state.against == only))
            return widget

        return [
            line(
                controls.dropdown(state, "split", "Split", unset="auto"),
                choice("form", planning_scoring.FORMS),
            ),
            line(
                *(choice("match", options, task) for task, options in _MATCHES.items()),
                choice("values", planning_scoring.VALUES),
                choice("point_scale", exit_scoring.POINT_SCALES),
            ),
            controls.field(state, "field", "Field: the key or column", "auto"),
            controls.button("Read again", self.loader.read_again, **WIDE),
        ]
