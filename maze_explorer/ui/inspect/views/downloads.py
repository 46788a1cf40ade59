"""Files that take a moment to make, in the order in which they were asked for."""

from collections.abc import Callable

from maze_explorer.drawing.elements import Actions, Node
from maze_explorer.processes.workers import Progress
from maze_explorer.ui.framework import blocks
from maze_explorer.ui.framework.background import Cancelled, Job, explain
from maze_explorer.ui.shared.views.session import Session

Maker = Callable[[Progress], tuple[str, bytes]]
"""Gives a file's name and content."""


class Downloads:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting: list[tuple[Maker, str]] = []
        self.job = Job(session.scheduler)
        self.actions: Actions = {"cancel_download": self.job.cancel}

    def ask(self, make: Maker, title: str = "") -> None:
        """With a `title`, the page shows its progress."""
        self._waiting.append((make, title))
        self._next()

    def status(self) -> Node:
        title = self._waiting[0][1] if self.job.running else ""
        return blocks.progress(title, *self.job.progress, cancel=["cancel_download"]) if title else None

    def _next(self) -> None:
        if self._waiting and not self.job.running:
            self.job.start(self._waiting[0][0], self._done, self._failed)

    def _done(self, file: tuple[str, bytes]) -> None:
        self._session.send_file(*file)
        del self._waiting[0]
        self._next()

    def _failed(self, error: BaseException) -> None:
        self._waiting.clear()
        if not isinstance(error, Cancelled):
            self._session.workspace.inspect.notices = [explain(error)]
