"""The exchange with one browser.

The browser sends what the user did, in order. Python applies it to the state, and answers with a frame: the
whole view as a tree of elements. No value in a frame ever comes back as input.
"""

import asyncio
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

import panel as pn
import param
from bokeh.events import ClientReconnected, ConnectionLost

from maze_explorer.ui.framework import panel_fixes
from maze_explorer.ui.framework.background import Scheduler
from maze_explorer.ui.framework.canvas import Canvas


class Frames:
    """A subclass says what an action does, where an error shows, and what a frame holds."""

    def __init__(self, lock: AbstractContextManager[Any]) -> None:
        self._document = panel_fixes.served_document()
        self._lock, self._changing = lock, False
        self._is_arriving = False
        """Until the browser has built the first frame's views, they would miss a change."""
        self._answered: str | None = None
        self._files: list[tuple[str, bytes]] = []
        self._scheduler = Scheduler(self._poster())

    def _act(self, scope: str, name: str, *arguments: Any) -> None:
        raise NotImplementedError

    def _report(self, error: Exception, scope: str | None) -> None:
        raise NotImplementedError

    def _frame(self, **envelope: object) -> str:
        """As JSON. It may not raise: the browser waits for it before it sends anything more."""
        raise NotImplementedError

    def _start(
        self, canvases: Sequence[Canvas], states: Iterable[param.Parameterized], **layout: Any
    ) -> None:
        """Draws the first frame, and another whenever one of the states changes."""
        self._canvases = canvases
        self.surface = panel_fixes.Surface(plots=[each.holder for each in canvases], margin=0, **layout)
        # Unlike orjson, json takes half an emoji.
        self.surface.on_msg(lambda event: self._receive(json.loads(event.data)))
        self._apply(lambda: None)
        self._is_arriving = self._document is not None
        for state in states:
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

    def _apply(self, function: Callable[[], object], scope: str | None = None) -> None:
        with self._change():
            try:
                function()
            except Exception as error:
                self._report(error, scope)

    def _follow_python(self, *_: object) -> None:
        if self._document is None or pn.state.curdoc is self._document:
            self._apply(lambda: None)
        else:
            self._scheduler.run(lambda: None)

    def _receive(self, batch: dict[str, Any]) -> None:
        """Actions that the user made while the last frame was on its way come together, and get one frame."""
        with self._change():
            self._is_arriving, self._answered = False, batch["id"]
            for scope, *action in batch["actions"]:
                self._apply(partial(self._act, scope, *action), scope)

    @contextmanager
    def _change(self) -> Iterator[None]:
        """Draws once, when the outermost change ends."""
        with self._lock:
            outermost, self._changing = not self._changing, True
            try:
                yield
                if outermost and not self._is_arriving:
                    self._draw()
            finally:
                self._changing = not outermost

    def _draw(self) -> None:
        with pn.io.hold(self._document):
            names = [canvas.name for canvas in self._canvases]
            self.surface.frame = self._frame(
                answers=self._answered, served=self._document is not None, canvases=names
            )
            while self._files:
                name, content = self._files.pop(0)
                self.surface.send({"name": name, "content": content})
        pn.io.push_notebook(self.surface)
