"""The displays of an explorer, in a page or a notebook. Several can show one workspace."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import orjson

from maze_explorer.drawing.elements import Actions, Node
from maze_explorer.ui.exits.views.tab import ExitsTab
from maze_explorer.ui.framework import blocks
from maze_explorer.ui.framework.background import explain
from maze_explorer.ui.framework.frames import Frames
from maze_explorer.ui.inspect.views.tab import InspectTab
from maze_explorer.ui.links import Link, Query
from maze_explorer.ui.planning.views.tab import PlanningTab
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.ui.shell import shell, themed
from maze_explorer.ui.workspace import Workspace


class Display(Frames):
    """With a `query` it owns the page: it starts from that address, and keeps it up to date."""

    def __init__(self, workspace: Workspace, notice: Node, query: Query | None = None, **layout: Any) -> None:
        super().__init__(workspace.lock)
        self._workspace, self._notice = workspace, notice
        session = self._session = Session(workspace, self._scheduler, lambda *file: self._files.append(file))
        inspect = InspectTab(session)
        self._tabs: dict[str, PlanningTab | ExitsTab | InspectTab] = {
            "planning": PlanningTab(session),
            "exits": ExitsTab(session),
            "inspect": inspect,
        }
        self._actions: dict[str, Actions] = {name: tab.actions for name, tab in self._tabs.items()}
        self._actions["shell"] = {
            "tab": partial(setattr, workspace, "tab"),
            "dark": partial(setattr, workspace, "dark"),
            "toggle_theme": lambda: setattr(workspace, "dark", not workspace.dark),
            "move": lambda direction: workspace.current.move(direction),
            "chunk": session.receive_chunk,
        }
        self._link = None if query is None else Link(workspace, inspect.loader)
        canvases = [canvas for tab in self._tabs.values() for canvas in tab.canvases]
        with workspace.lock:
            if self._link and query is not None:
                self._link.apply(query)
            self._start(canvases, [workspace, *workspace.states.values()], **layout)

    def _act(self, scope: str, name: str, *arguments: Any) -> None:
        self._actions[scope][name](*arguments)

    def _report(self, error: Exception, scope: str | None) -> None:
        self._workspace.states.get(scope or "", self._workspace.current).notices = [explain(error)]

    def _tree(self) -> Node:
        body = _or_banner(self._tabs[self._workspace.tab].nodes)
        status = self._session.upload_progress()
        return shell(self._workspace, body, status, self._notice, owns_page=bool(self._link))

    def _frame(self, **envelope: object) -> str:
        workspace = self._workspace
        frame = {
            "tree": self._tree(),
            "working": self._tabs[workspace.tab].is_working,
            "query": self._link and self._link.query(),
        }
        text = orjson.dumps(frame | envelope).decode()
        # The advice to install an extra names the interpreter, and with it the owner's folders.
        interpreter = orjson.dumps(sys.executable).decode()[1:-1]
        return text if workspace.access.local else text.replace(interpreter, "python")


class CanvasDisplay(Display):
    """Only the canvas of the tab on show. Any browser may see it, so none may act through it."""

    def _act(self, scope: str, name: str, *arguments: Any) -> None:
        if (scope, name) == ("shell", "dark") and self._document is None:  # A notebook's theme.
            super()._act(scope, name, *arguments)

    def _tree(self) -> Node:
        return themed(
            "div.explorer.bare", self._workspace, *_or_banner(self._tabs[self._workspace.tab].canvas_nodes)
        )


def _or_banner(draw: Callable[[], Sequence[Node]]) -> Sequence[Node]:
    try:
        return draw()
    except Exception as error:
        return [blocks.banner(explain(error), "error")]
