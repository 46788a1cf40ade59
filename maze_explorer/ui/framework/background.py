"""Work off the server's thread, so that no page freezes."""

import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.pace import Pace
from maze_explorer.processes.workers import Progress
from maze_explorer.ui.framework.parameters import label_of, setting_names

Result = TypeVar("Result")

_NAMES = (name for each in (PlanningSettings, ExitSettings) for name in setting_names(each) if "_" in name)
_SETTING = re.compile(rf"\b({'|'.join(_NAMES)})\b")
_PATIENCE = 0.15
_REPORT_EVERY = 0.15
_THREADS = 4


def explain(error: BaseException) -> str:
    if isinstance(error, SettingsError):
        return f"{label_of(error.setting)}: {_SETTING.sub(lambda name: label_of(name[0]), error.problem)}"
    if isinstance(error, MazeExplorerError):
        return str(error)
    logging.getLogger("maze_explorer").error("Unexpected error", exc_info=error)
    return f"Something went wrong ({type(error).__name__}: {error}). The server's log has the details."


@dataclass(frozen=True)
class Scheduler:
    """How a thread gets back to its page."""

    post: Callable[[Callable[[], object]], object] | None = None
    """Runs a function where the state may change, and redraws. A plain script has none, and waits."""
    closed: threading.Event = field(default_factory=threading.Event)

    def run(self, function: Callable[[], object]) -> None:
        self.post(function) if self.post else function()


class Latest(Generic[Result]):
    """Computes a view. A quick result shows at once, a slow one when it is ready, and a stale one never."""

    def __init__(self, scheduler: Scheduler, failed: Callable[[str], Result], first: Result) -> None:
        self.value, self.waiting = first, False
        self._post, self._failed = scheduler.post, failed
        self._threads = ThreadPoolExecutor(_THREADS)
        self._call: object = None
        self._future: Future[Result] | None = None

    def update(self, compute: Callable[..., Result], *arguments: object) -> Result:
        """The last value that was ready. `compute` runs in a thread, so it may read only its arguments."""
        if self._future is None or (compute, arguments) != self._call:
            if self._future is not None:
                self._future.cancel()
            self._call, self.waiting = (compute, arguments), True
            self._future = self._threads.submit(compute, *arguments)
            post = self._post
            if wait([self._future], _PATIENCE if post else None).not_done and post:
                self._future.add_done_callback(lambda _: post(lambda: None))
        if self.waiting and self._future.done():
            error = self._future.exception()
            self.value = self._failed(explain(error)) if error else self._future.result()
            self.waiting = False
        return self.value


class Cancelled(Exception):
    pass


class Job:
    """One long task at a time, with progress. It is cancelled when its page closes or the server stops."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.running = False
        self.progress = (0, 0)
        self.long_wait: str | None = None
        self._pace = Pace()
        self._scheduler = scheduler
        self._reported = 0.0
        self._cancelled = threading.Event()

    def start(
        self,
        work: Callable[[Progress], Any],
        done: Callable[[Any], None],
        fail: Callable[[BaseException], None],
    ) -> None:
        """`fail` gets `Cancelled` after a cancel."""
        if self.running:
            raise MazeExplorerError("Wait for the work under way to end, or cancel it.")
        self.running, self.progress = True, (0, 0)
        self._pace, self.long_wait = Pace(), None
        self._cancelled.clear()

        def finish(callback: Callable[[Any], None], outcome: Any) -> None:
            self.running = False
            callback(outcome)

        def run() -> None:
            try:
                callback, outcome = done, work(self._report)
            except Exception as error:
                callback, outcome = fail, error
            self._scheduler.run(lambda: finish(callback, outcome))

        threading.Thread(target=run).start() if self._scheduler.post else run()

    def cancel(self) -> None:
        self._cancelled.set()

    def check_cancelled(self) -> None:
        """For work that waits, and has no progress to report."""
        if self._cancelled.is_set() or self._scheduler.closed.is_set():
            raise Cancelled
        if not threading.main_thread().is_alive():
            raise Cancelled

    def _report(self, done: int, total: int) -> None:
        self.check_cancelled()
        if time.monotonic() - self._reported > _REPORT_EVERY:
            self._reported, self.progress = time.monotonic(), (done, total)
            self.long_wait = self._pace.long_wait(done, total)
            self._scheduler.run(lambda: None)
