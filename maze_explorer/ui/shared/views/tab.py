"""What the Planning and Exits tabs have in common."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Scene
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Latest
from maze_explorer.ui.framework.canvas import Canvas
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.ui.shared.views import stage
from maze_explorer.ui.shared.views.ask import AskPanel
from maze_explorer.ui.shared.views.case import Case, Row
from maze_explorer.ui.shared.views.export import ExportPanel
from maze_explorer.ui.shared.views.session import Session, file_stem
from maze_explorer.ui.shared.views.source import SourcePanel


class Shown(NamedTuple):
    """What a thread has worked out for one place."""

    place: Place | None = None
    example: Any = None
    scene: Scene | None = None
    picture: bytes | None = None
    """Stands in for a scene."""
    name: str = ""
    """For a saved picture."""
    headline: Node = None
    feedback: Node = None
    details: Sequence[Node] = ()
    walk: Sequence[int] = ()
    problem: str = ""


def no_example(problem: str, remedy: Node = None) -> Shown:
    return Shown(headline=tag("div.headline", tag("b", "No example to show"), remedy), problem=problem)


class TaskTab:
    def __init__(
        self, session: Session, state: TaskState, case_of: Callable[[Row[Any], Palette], Case]
    ) -> None:
        self._session, self._task = session, state
        self._form = Form(state)
        self._source = SourcePanel(session, state, self._form)
        self._export = ExportPanel(session, state, self._form)
        self._ask = AskPanel(session, state, self._checked_example, case_of)
        self._canvas = Canvas(state.TASK)
        self.latest = Latest(session.scheduler, no_example, Shown())
        self._last_good: Place | None = None
        self.canvases = [self._canvas]
        self.actions: dict[str, Callable[..., object]] = {
            **self._form.actions,
            **self._source.actions,
            **self._export.actions,
            **self._ask.actions,
            "go_back": self._go_back,
            "save": self._save,
        }

    @property
    def is_working(self) -> bool:
        return self.latest.waiting or self._source.opener.job.running or self._ask.is_working

    def _checked_example(self) -> Callable[[], Any]:
        self._form.check()
        return self._example_maker()

    def _example_maker(self) -> Callable[[], Any]:
        raise NotImplementedError

    def _shown(self) -> Shown:
        raise NotImplementedError

    def _maze_key(self, shown: Shown) -> object:
        """Comes back with a click, to tell whether the maze is still the same."""
        raise NotImplementedError

    def _settings(self) -> list[Node]:
        return []

    def _advanced(self) -> list[Node]:
        raise NotImplementedError

    def _slider(self, shown: Shown) -> Node:
        return None

    def _family(self) -> Node:
        return self._form.segments("family", "Family")

    def _folds(self) -> list[Node]:
        return []

    def _tools(self) -> list[Node]:
        return []

    def _slot(self, shown: Shown, scene: Scene) -> Node:
        return stage.canvas_slot(self._canvas, scene, ["tap", self._maze_key(shown)])

    def nodes(self) -> list[Node]:
        shown, left = (
            self._shown(),
            self._source.nodes(self._family(), self._settings(), self._folds(), self._advanced),
        )
        if self._shows_example and (case := self._ask.case):
            return self._reply_nodes(case, left)
        tools = stage.picture_tools(*self._tools()) if shown.name and shown.scene else None
        middle = [
            stage.notices(self._task),
            shown.headline or tag("div.headline"),
            self._stage(shown, self._problem(shown.problem, shown.place)),
            tag("div.footer", shown.feedback or self._slider(shown), tools),
        ]
        return stage.columns(left, middle, self._right_column(shown.details))

    def canvas_nodes(self) -> list[Node]:
        shown = self._shown()
        problem = blocks.banner(shown.problem, "error") if shown.problem else None
        return [self._stage(shown, problem), self._slider(shown)]

    def _stage(self, shown: Shown, problem: Node) -> Node:
        maze = None
        if shown.scene:
            maze = self._slot(shown, shown.scene)
        elif shown.picture:
            maze = tag("div.pane", blocks.picture("img.fill", shown.picture, "The instance's picture"))
        return stage.stage(maze, problem=problem, waiting=self.latest.waiting)

    def _reply_nodes(self, case: Case, left: Sequence[Node]) -> list[Node]:
        """The tab while the model's reply shows."""
        maze = stage.canvas_slot(self._canvas, case.scene) if case.scene else None
        middle = [
            stage.notices(self._task),
            case.headline,
            stage.stage(stage.model_picture(case.picture), maze and tag("div.pane", maze)),
            tag("div.footer", case.key, stage.picture_tools(zoomable=bool(maze))),
        ]
        return stage.columns(left, middle, self._right_column(self._ask.details(case)))

    def _save(self, form: str, screen: Mapping[str, Any]) -> None:
        name, scene, picture = self.latest.value.name, self.latest.value.scene, None
        if self._shows_example and (case := self._ask.case):
            name, scene, picture = f"{name}-reply", case.scene, case.picture
        stage.save_picture(self._session, name, form, picture, stage.on_screen(self._canvas, scene, screen))

    def _right_column(self, details: Sequence[Node]) -> list[Node]:
        exporting = self._task.view == "export"
        body = controls.stack(*self._export_nodes()) if exporting else tag("div", *details)
        ask = self._ask.controls(enabled=not self.latest.value.problem) if self._shows_example else None
        return [self._form.segments("view", "View", titled=False), ask, tag("div", body, data_key=exporting)]

    @property
    def _shows_example(self) -> bool:
        return self._task.view not in ("dataset", "export")

    def _export_nodes(self) -> list[Node]:
        return self._export.nodes()

    def _problem(self, message: str, place: Place | None) -> Node:
        """The banner for a place that shows no example, with the way back to the last one that did."""
        if not message:
            self._last_good = place or self._last_good
            return None
        text = "Go back to the last example" if self._last_good else "Use the tier's settings"
        can_mend = self._last_good != place if self._last_good else self._task.dataset is None
        return blocks.banner(message, "error", controls.link(text, ["go_back"]) if can_mend else None)

    def _go_back(self) -> None:
        state = self._task
        if self._last_good:
            state.go_to(self._last_good)
        else:
            state.settings = state.SETTINGS_TYPE(family=state.family, tier=state.tier, seed=state.seed)
            state.index = 0


def picture_name(place: Place, what: object) -> str:
    return file_stem(place.reference.name, place.split, what)
