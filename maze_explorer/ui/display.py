"""One display of an explorer, in a page or a notebook. Several can show one workspace.

The browser sends what the user did, in order. Python applies it to the state, and answers with a frame: the
whole view as a tree of elements. No value in a frame ever comes back as input.
"""

import asyncio
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import orjson
import panel as pn
from bokeh.events import ClientReconnected, ConnectionLost

from maze_explorer.drawing.elements import Actions, Node
from maze_explorer.ui.exits.views.tab import ExitsTab
from maze_explorer.ui.framework import blocks, panel_fixes
from maze_explorer.ui.framework.background import Scheduler, explain
from maze_explorer.ui.inspect.views.tab import InspectTab
from maze_explorer.ui.links import Link, Query
from maze_explorer.ui.planning.views.tab import PlanningTab
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.ui.shell import shell
from maze_explorer.ui.workspace import TABS, Workspace


class Display:
    """With a `query` it owns the page: it starts from that address, and keeps it up to date."""

    def __init__(self, workspace: Workspace, notice: Node, query: Query | None = None, **layout: Any) -> None:
        self._workspace, self._notice = workspace, notice
        document = pn.state.curdoc
        self._document = document if document is not None and document.session_context else None
        self._changing = False
        self._is_arriving = False
        """Until the browser has built the first frame's views, they would miss a change."""
        self._answered: str | None = None
        self._files: list[tuple[str, bytes]] = []
        self._scheduler = Scheduler(self._poster())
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
        self._canvases = [canvas for tab in self._tabs.values() for canvas in tab.canvases]
        self.surface = panel_fixes.Surface(plots=[each.holder for each in self._canvases], margin=0, **layout)
        # Unlike orjson, json takes half an emoji.
        self.surface.on_msg(lambda event: self._receive(json.loads(event.data)))
        self._link = None if query is None else Link(workspace, inspect.loader)
        with self._change():
            if self._link and query is not None:
                self._link.apply(query)
        self._is_arriving = self._document is not None
        for state in (workspace, *workspace.states.values()):
            state.param.watch(self._follow_python, [name for name in state.param if name != "name"])
        if self._document:
            closed = self._scheduler.closed
            self._document.on_event(ConnectionLost, lambda _: closed.set())
            self._document.on_event(ClientReconnected, lambda _: closed.clear())
            pn.state.on_session_destroyed(lambda _: closed.set())

    def _poster(self) -> Callable[[Callable[[], object]], object] | None:
        post: Callable[[Callable[[], None]], object]
        try:
            post = (
                panel_fixes.poster(self._document)
                if self._document
                else asyncio.get_running_loop().call_soon_threadsafe
            )
        except RuntimeError:
            return None
        return lambda function: post(partial(self._apply, function))

    def _apply(self, function: Callable[[], object]) -> None:
        with self._change(), self._reporting(self._workspace.tab):
            function()

    def _redraw_soon(self) -> None:
        if self._scheduler.post:
            self._scheduler.post(lambda: None)

    def _follow_python(self, *_: object) -> None:
        if self._document is not None and pn.state.curdoc is not self._document:
            self._redraw_soon()
        else:
            self._apply(lambda: None)

    def _receive(self, batch: dict[str, Any]) -> None:
        """Actions that the user made while the last frame was on its way come together, and get one frame."""
        with self._change():
            self._is_arriving, self._answered = False, batch["id"]
            for scope, name, *arguments in batch["actions"]:
                with self._reporting(scope if scope in TABS else self._workspace.tab):
                    self._actions[scope][name](*arguments)

    @contextmanager
    def _reporting(self, tab: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._workspace.states[tab].notices = [explain(error)]

    @contextmanager
    def _change(self) -> Iterator[None]:
        """Draws once, when the outermost change ends."""
        with self._workspace.lock:
            outermost, self._changing = not self._changing, True
            try:
                yield
                if outermost and not self._is_arriving:
                    self._draw()
            finally:
                self._changing = not outermost

    def _draw(self) -> None:
        workspace = self._workspace
        tab = self._tabs[workspace.tab]
        with pn.io.hold(self._document):
            try:
                body: Sequence[Node] = tab.nodes()
            except Exception as error:
                # The browser waits for this frame before it sends anything more.
                body = [blocks.banner(explain(error), "error")]
            frame = {
                "tree": shell(
                    workspace, body, self._session.upload_progress(), self._notice, owns_page=bool(self._link)
                ),
                "answers": self._answered,
                "served": self._document is not None,
                "working": tab.is_working,
                "query": self._link and self._link.query(),
                "canvases": [canvas.name for canvas in self._canvases],
            }
            text = orjson.dumps(frame).decode()
            if not workspace.access.local:
                # The advice to install an extra names the interpreter, and with it the owner's folders.
                text = text.replace(orjson.dumps(sys.executable).decode()[1:-1], "python")
            self.surface.frame = text
            while self._files:
                name, content = self._files.pop(0)
                self.surface.send({"name": name, "content": content})
        pn.io.push_notebook(self.surface)
