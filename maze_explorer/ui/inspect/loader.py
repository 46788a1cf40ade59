"""Loading runs by upload, by path or from the demo, in the background."""

from collections.abc import Callable, Sequence
from typing import Any

import panel as pn

from maze_explorer import api
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.exits import scoring as exit_scoring
from maze_explorer.planning import scoring as planning_scoring
from maze_explorer.planning.demo import demo_runs
from maze_explorer.storage.text import Upload
from maze_explorer.ui.inspect.state import DEMO, Loaded
from maze_explorer.ui.parts import blocks, controls
from maze_explorer.ui.parts.background import Cancelled, Job, explain
from maze_explorer.ui.parts.components import Markup, tag
from maze_explorer.ui.parts.controls import WIDE, Fold, line
from maze_explorer.ui.parts.dataset_form import dataset_form
from maze_explorer.ui.uploads import MAX_UPLOAD_BYTES
from maze_explorer.ui.workspace import Workspace
from maze_explorer.workers import Progress

_ONLY_FOR = {"values": "planning", "point_scale": "exits"}
Request = tuple[Any, str]
"""A source, or DEMO, with its text in a link."""


class Loader:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        state = self._state = workspace.inspect
        self._refused: Sequence[Request] = ()
        self.status = Markup(
            actions={"cancel": lambda: self._job.cancel(), "dismiss": lambda: self.status.show_nodes()}
        )
        self._job = Job(lambda done, total: self.status.show_nodes(blocks.progress("Scoring", done, total)))
        self._options = Fold("Reading options", self._option_widgets)
        self.fold = Fold("Load a run", self._form)
        self.fold.set_open(not state.runs)
        self.layout = controls.stack(self.fold.layout, self.status, gap=4)

    def load_demo(self) -> None:
        self._start([(DEMO, DEMO)])

    def load_pending(self) -> None:
        """Load the runs that the page's address names, and then go to the row that it names."""
        if self._state._pending:
            (links, values), self._state._pending = self._state._pending, None
            self._load_paths(links, lambda: self._state.param.update(**values))

    def _form(self) -> list[Any]:
        workspace, state = self._workspace, self._state
        reference = Markup()
        for watched in (workspace, state, workspace.planning, workspace.exits):
            names = [name for name in ("tab", "against", "dataset") if name in watched.param]
            controls.follow(watched, names, lambda: reference.show_nodes(self._reference_text()))

        def load_path() -> None:
            self._load_paths([controls.typed(path)])

        def load_uploads(files: list[tuple[str, bytes]]) -> None:
            self._start([(Upload(name, content), "") for name, content in files])

        path = controls.text_input("Predictions file", placeholder="a path under the root")
        path.param.watch(lambda _: load_path(), "enter_pressed")
        upload = controls.upload("Upload", load_uploads, MAX_UPLOAD_BYTES)
        by_path = [path, line(controls.button("Load", load_path, **WIDE), upload)]
        opener = Fold("Open a dataset", lambda: dataset_form(workspace, workspace.open_dataset))
        return [
            controls.stack(controls.segments(state, "against", "Score against"), reference, gap=4),
            *(by_path if workspace.access.local else [upload]),
            controls.stack(opener.layout, self._options.layout, gap=0),
        ]

    def _reference_text(self) -> Any:
        task = getattr(self._workspace, self._state.against)
        if task.dataset is not None:
            return tag(
                "p.small", "The opened dataset ", tag("b", task._dataset_name or task.dataset.folder.name)
            )
        settings = tag("b", f"{task.family}-{task.tier}, seed {task.seed}")
        return tag(
            "p.small", "That tab's settings: ", settings, ". For other rows, open their dataset below."
        )

    def _option_widgets(self) -> list[Any]:
        def choice(name: str, label: str, options: Sequence[str]) -> pn.viewable.Viewable:
            choices = {"auto": None} | {option: option for option in options if option != "auto"}
            return controls.dropdown(self._state, name, label, options=choices, unset="auto")

        return [
            line(
                controls.dropdown(self._state, "split", "Split", unset="auto"),
                choice("form", "Form", planning_scoring.FORMS),
            ),
            line(
                choice("match", "Match by", [*planning_scoring.MATCHES, *exit_scoring.MATCHES]),
                controls.field(self._state, "field", "Key or column", "auto"),
            ),
            line(
                choice("values", "Numbers are", planning_scoring.VALUES),
                choice("point_scale", "Points are", exit_scoring.POINT_SCALES),
            ),
            controls.button("Read again", self._read_again, **WIDE),
        ]

    def _load_paths(self, links: Sequence[str], then: Callable[[], object] = lambda: None) -> None:
        requests = []
        for link in links:
            try:
                requests.append((DEMO if link == DEMO else self._workspace.access.path(link), link))
            except MazeExplorerError as error:
                self._complain(str(error))
                return
        self._start(requests, then)

    def _read_again(self) -> None:
        """Retry what was refused, or else replace the run on show."""
        state = self._state
        if self._refused:
            self._start(self._refused)
        elif state.runs and (old := state._loaded[state.runs.index(state.run)]).source is not None:
            self._start([(old.source, old.link)], lambda: state._remove(old))
        else:
            self._complain("Load a file first. These options then apply to it.")

    def _start(self, requests: Sequence[Request], then: Callable[[], object] = lambda: None) -> None:
        state = self._state
        options = {
            name: getattr(state, name)
            for name in state._READING
            if _ONLY_FOR.get(name, state.against) == state.against
        }
        loaded: list[Loaded] = []
        waiting = list(requests)

        def work(progress: Progress) -> None:
            while waiting:
                source, link = waiting[0]
                if source is DEMO:
                    loaded.extend(Loaded(run, link=DEMO) for run in demo_runs())
                else:
                    run = api.score(source, self._workspace.reference(), progress=progress, **options)
                    loaded.append(Loaded(run, source, link))
                waiting.pop(0)

        def finish(error: BaseException | None) -> None:
            self._refused = waiting
            self.status.show_nodes()
            if loaded:
                state._add(loaded)
            if error is None:
                then()
                self.fold.set_open(False)
            elif not isinstance(error, Cancelled):
                self._refuse(error)

        self._job.start(work, finish, finish)

    def _refuse(self, error: BaseException) -> None:
        message = self._workspace.without_scratch(explain(error))
        if isinstance(error, SettingsError) and error.setting in self._state._READING:
            self.fold.set_open(True)
            self._options.set_open(True)
            message = f"{message.rstrip('.')}. Choose under Reading options, then Read again."
        self._complain(message)

    def _complain(self, message: str) -> None:
        self.status.show_nodes(blocks.banner(message, "error", close=["dismiss"]))
