"""Work off the server's thread, so that no page freezes."""

import asyncio
import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, Generic, TypeVar

import panel as pn
from panel.io.state import set_curdoc

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.ui.fields import label_of, setting_names
from maze_explorer.workers import Progress

Result = TypeVar("Result")
Post = Callable[[Callable[[], None]], object]

_NAMES = (name for each in (PlanningSettings, ExitSettings) for name in setting_names(each) if "_" in name)
_SETTING = re.compile(rf"\b({'|'.join(_NAMES)})\b")
_PATIENCE = 0.15
_REPORT_EVERY = 0.15


def explain(error: BaseException) -> str:
    if isinstance(error, SettingsError):
        return f"{label_of(error.setting)}: {_SETTING.sub(lambda name: label_of(name[0]), error.problem)}"
    if isinstance(error, MazeExplorerError):
        return str(error)
    logging.getLogger("maze_explorer").error("Unexpected error", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). The server's log has the details."


def _poster() -> Post | None:
    """A way for any thread to have a function run where the page may be changed. A plain script has none."""
    document = pn.state.curdoc
    if document is not None and document.session_context is not None:
        on_server = _on_server_loop(document.session_context)

        def on_document(function: Callable[[], None]) -> None:
            def run() -> None:
                with set_curdoc(document), pn.io.hold(document):
                    function()

            def schedule() -> None:
                if getattr(document, "session_context", None) is not None:
                    document.add_next_tick_callback(run)

            # Scheduled from another thread, it can be lost while Panel releases the events that it held.
            with suppress(RuntimeError):  # The server has stopped.
                on_server(schedule)

        return on_document
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return None
    return loop.call_soon_threadsafe


def _on_server_loop(session: Any) -> Post:
    application = getattr(session.server_context, "application_context", None)
    loop = getattr(application, "io_loop", None)
    if loop is None:
        return lambda function: function()
    return getattr(loop, "asyncio_loop", loop).call_soon_threadsafe


class Latest(Generic[Result]):
    """Computes a view. A quick result shows at once, a slow one when it is ready, and a stale one never."""

    def __init__(
        self, show: Callable[[Result], None], fail: Callable[[str], None], waiting: Callable[[], None]
    ) -> None:
        self._show, self._fail, self._waiting = show, fail, waiting
        self._post = _poster()
        self._threads = ThreadPoolExecutor(2)
        self._newest: Future[Result] | None = None

    def run(self, compute: Callable[[], Result]) -> None:
        if self._newest is not None:
            self._newest.cancel()
        future = self._newest = self._threads.submit(compute)
        post = self._post
        wait([future], _PATIENCE if post else None)
        with pn.io.hold():
            if future.done() or post is None:
                self._deliver(future)
            else:
                self._waiting()
                future.add_done_callback(lambda _: post(lambda: self._deliver(future)))

    def _deliver(self, future: Future[Result]) -> None:
        if future is self._newest:
            error = future.exception()
            self._fail(explain(error)) if error else self._show(future.result())


class Cancelled(Exception):
    pass


class Job:
    """One long task at a time, with progress. It is cancelled when its page closes or the server stops."""

    def __init__(self, report: Progress) -> None:
        self.running = False
        self._report = report
        self._reported = 0.0
        self._cancelled = threading.Event()
        self._post = _poster()
        if pn.state.curdoc is not None and pn.state.curdoc.session_context is not None:
            cancelled = self._cancelled
            pn.state.on_session_destroyed(lambda _: cancelled.set())

    def start(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        fail: Callable[[BaseException], None],
    ) -> None:
        """`fail` gets `Cancelled` after a cancel."""
        if self.running:
            return
        self.running = True
        self._cancelled.clear()
        self._report(0, 0)

        def finish(callback: Callable[[Any], None], outcome: Any) -> None:
            self.running = False
            callback(outcome)

        def run() -> None:
            try:
                callback, outcome = done, work(self._progress)
            except Exception as error:
                callback, outcome = fail, error
            self._call(lambda: finish(callback, outcome))

        threading.Thread(target=run).start() if self._post else run()

    def cancel(self) -> None:
        self._cancelled.set()

    def _progress(self, done: int, total: int) -> None:
        if self._cancelled.is_set() or not threading.main_thread().is_alive():
            raise Cancelled
        if time.monotonic() - self._reported > _REPORT_EVERY:
            self._reported = time.monotonic()
            self._call(lambda: self._report(done, total) if self.running else None)

    def _call(self, function: Callable[[], None]) -> None:
        self._post(function) if self._post else function()
