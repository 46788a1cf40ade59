"""Scoring the rest of each loaded folder in the background, and then whatever training adds to it."""

import logging
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from functools import partial

from maze_explorer.errors import MazeExplorerError
from maze_explorer.evaluate.many_runs import problem_of
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.findings.summary import findings_of
from maze_explorer.runs.logs.search import Log
from maze_explorer.runs.series import series_of
from maze_explorer.ui.framework.background import Cancelled, Scheduler, explain
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun
from maze_explorer.ui.inspect.runs.log_folder import LogFolder, by_interest
from maze_explorer.ui.inspect.state import InspectState

LOOK_EVERY = 2.0
_REST_PER_SEARCH = 20
_SHOW_EVERY = 0.4


class Follower:
    """It looks at intervals, since a network drive sends no word of a change."""

    def __init__(self, state: InspectState, scheduler: Scheduler) -> None:
        self._state, self._scheduler = state, scheduler
        self.progress: tuple[int, int] | None = None
        """Logs done, of those that are new."""
        self.paused = False
        self._problems: dict[LogFolder, Sequence[str]] = {}
        """It has an entry for each folder that has been gone through."""
        self._dismissed: set[str] = set()
        self._wake = threading.Event()
        self._thread: threading.Thread | None = None
        self._folders: list[LogFolder] = []
        state.param.watch(self._follow_runs, "loaded")
        self._follow_runs()

    @property
    def is_working(self) -> bool:
        is_behind = self.progress is not None or any(each not in self._problems for each in self._folders)
        return is_behind and not self.paused and self._thread is not None

    @property
    def all_problems(self) -> list[str]:
        return [text for texts in self._problems.values() for text in texts]

    @property
    def problems(self) -> list[str]:
        return [text for text in self.all_problems if text not in self._dismissed]

    def dismiss(self) -> None:
        self._dismissed.update(self.problems)

    def pause(self, paused: bool) -> None:
        self.paused, self.progress = paused, None
        self._problems = self._problems if paused else {}
        self._wake.set()

    def _follow_runs(self, *_: object) -> None:
        folders, before = self._state.folders, self._folders
        self._folders = folders
        self._problems = {each: texts for each, texts in self._problems.items() if each in folders}
        if not set(folders) <= set(before) and self._scheduler.post:
            self.paused = False
            self._wake.set()
            if self._thread is None:
                self._thread = threading.Thread(target=self._follow, daemon=True)
                self._thread.start()

    def _follow(self) -> None:
        while not self._scheduler.closed.is_set():
            self._wake.clear()
            searching = 0.0
            for folder in self._folders:
                with suppress(Cancelled):
                    searching += self._catch_up(folder)
            self._prepare_findings()
            self._wake.wait(max(LOOK_EVERY, _REST_PER_SEARCH * searching))

    def _prepare_findings(self) -> None:
        """Once the curve stands, so that a click on it need not wait for them."""
        for series in series_of(each.run for each in self._state.loaded if each.origin):
            for run in series.runs:
                if not (self._wake.is_set() or self.paused):
                    findings_of(run, series.before(run))

    def _catch_up(self, folder: LogFolder) -> float:
        """Returns the seconds that the search took."""
        self._check(folder)
        started = time.monotonic()
        try:
            found = folder.search()
        except MazeExplorerError as error:
            self._post(folder, [], None, [explain(error)])
            return time.monotonic() - started
        shown = time.monotonic()
        searching, problems = shown - started, [str(error) for error in found.problems]
        held = {each.key: each.origin for each in self._state.loaded if each.origin}
        own = {key: origin for key, origin in held.items() if origin.folder == folder}
        have = {(origin.log, origin.stamp) for origin in own.values()}
        # A folder within this one may be loaded too.
        elsewhere = {
            origin.log.path
            for key, origin in held.items()
            if key not in own and origin.folder.scores_as(folder)
        }
        logs = [log for log in by_interest(found.logs) if log.path not in elsewhere]
        due = [log for log in logs if (log, log.stamp) not in have]
        readable = {log.path for log in logs}
        new: list[LoadedRun] = []
        done = 0

        def report(*_: int) -> None:
            nonlocal new, shown
            self._check(folder)
            if time.monotonic() - shown > _SHOW_EVERY:
                self._post(folder, new, (done, len(due)), None)
                new, shown = [], time.monotonic()

        try:
            for log in self._prepared(folder, due, report):
                outcome = self._score(folder, log, report)
                if isinstance(outcome, str):
                    problems.append(outcome)
                    readable.remove(log.path)
                else:
                    new.append(outcome)
                done += 1
        except Cancelled:
            self._post(folder, new, None, None)
            raise
        if gone := {key for key, origin in own.items() if origin.log.path not in readable}:
            self._scheduler.run(partial(self._state.drop, gone))
        if new or self.progress or problems != self._problems.get(folder) or shown > started + searching:
            self._post(folder, new, None, problems)
        return searching

    def _prepared(self, folder: LogFolder, logs: Sequence[Log], progress: Progress) -> Iterator[Log]:
        """After an unexpected error `_score` does the rest, and names the log that has it, if one does."""
        done = 0
        try:
            with closing(folder.prepared(logs, progress)) as prepared:
                for done, log in enumerate(prepared, 1):  # noqa: B007
                    yield log
        except Cancelled:
            raise
        except Exception as error:
            logging.getLogger("maze_explorer").warning("Scoring goes on in one process: %r", error)
        self._check(folder)
        yield from logs[done:]

    def _score(self, folder: LogFolder, log: Log, progress: Progress) -> LoadedRun | str:
        try:
            loaded = LoadedRun.of_log(*folder.score(log, progress))
        except Cancelled:
            raise
        except Exception as error:
            return problem_of(log.path, error, explain)
        _ = loaded.run.interval  # The curve needs it, and the page's thread should not wait for it.
        return loaded

    def _check(self, folder: LogFolder) -> None:
        if self.paused or self._scheduler.closed.is_set() or folder not in self._folders:
            raise Cancelled

    def _post(
        self,
        folder: LogFolder,
        new: Sequence[LoadedRun],
        progress: tuple[int, int] | None,
        problems: Sequence[str] | None,
    ) -> None:
        def show() -> None:
            self._state.receive(new)
            self.progress = progress
            if problems is not None and folder in self._folders:
                self._problems[folder] = problems

        self._scheduler.run(show)
