"""A folder of logs with the rows and reading options that all of them are scored with."""

import threading
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from maze_explorer.datasets.text import Stamp
from maze_explorer.errors import DataError, MazeExplorerError
from maze_explorer.evaluate.logs import Leads, Outcome, outcome_of, score_log, score_logs
from maze_explorer.evaluate.many_runs import search
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.logs.names import LogName
from maze_explorer.runs.logs.search import Log, Search
from maze_explorer.runs.run import Run
from maze_explorer.ui.shared.reference import Reference


@dataclass(frozen=True)
class FolderLog:
    """One log, as it was when it was scored."""

    folder: "LogFolder"
    log: Log
    stamp: tuple[Stamp, ...]

    @property
    def name(self) -> str:
        """Within the folder."""
        return self.log.path.relative_to(self.folder.path).as_posix()

    def is_of_same_file(self, other: "FolderLog | None") -> bool:
        return other is not None and self.log.path == other.log.path and self.folder.scores_as(other.folder)


@dataclass(frozen=True)
class LogFolder:
    """`reading` has what the user gave. Pages that share a folder score each log once."""

    path: Path
    reference: Reference
    reading: Reading
    within: Path | None = field(default=None, compare=False)
    """No link that leaves this folder is followed."""
    without: frozenset[str] = field(default=frozenset(), compare=False)
    """The series that the user has removed, by `series_key`."""
    _scored: dict[Path, tuple[tuple[Stamp, ...], Outcome]] = field(default_factory=dict, compare=False)
    _leads: Leads = field(default_factory=dict, compare=False)
    _lock: threading.Lock = field(default_factory=threading.Lock, compare=False)

    def search(self) -> Search:
        found = search([self.path], self.within, self.reference.source, self.reading)
        return replace(found, logs=[log for log in found.logs if self.series_key(log) not in self.without])

    def series_key(self, log: Log) -> str:
        """Unlike the model's name, it does not change when other logs arrive."""
        parts = log.path.relative_to(self.path).parts
        return "/".join([*LogName.of(parts, len(parts)).series, "final" if log.step is None else "steps"])

    def scores_as(self, other: "LogFolder") -> bool:
        return (self.reference.source, self.reading) == (other.reference.source, other.reading)

    def score(self, log: Log, progress: Progress) -> tuple[Run, FolderLog]:
        stamp, outcome = self._outcome(log, progress)
        if isinstance(outcome, MazeExplorerError):
            raise outcome.with_traceback(None)
        return replace(outcome, name=log.name, model=log.model), FolderLog(self, log, stamp)

    def prepared(self, logs: Sequence[Log], progress: Progress) -> Generator[Log, None, None]:
        """Each log, once `score` has it at hand."""
        stamps = {log: log.stamp for log in logs}

        def here(log: Log) -> Outcome:
            stamps[log], outcome = self._outcome(log, progress)
            return outcome

        source, leads = self.reference.source, self._leads
        with closing(score_logs(logs, source, self.reading, leads, here, self._is_scored)) as outcomes:
            for log, outcome in zip(logs, outcomes, strict=True):
                self._scored[log.path] = stamps[log], outcome
                yield log

    def _is_scored(self, log: Log) -> bool:
        return log.path in self._scored and self._scored[log.path][0] == log.stamp

    def _outcome(self, log: Log, progress: Progress) -> tuple[tuple[Stamp, ...], Outcome]:
        with self._lock:
            if not self._is_scored(log):
                # The stamp is taken first, so that a log which grows while it is read is read again.
                arguments = self.reference.source, self.reading, self._leads, progress
                self._scored[log.path] = log.stamp, outcome_of(score_log, log, *arguments)
            return self._scored[log.path]

    def first(self, name: str | None, progress: Progress) -> tuple[Run, FolderLog]:
        """Of the logs that can be read, that of this name or else the one to look at first."""
        found = self.search()
        errors: list[MazeExplorerError] = []
        for log in sorted(by_interest(found.logs), key=lambda log: log.path != self.path / (name or "")):
            try:
                return self.score(log, progress)
            except MazeExplorerError as error:
                errors.append(error)
        raise [*errors, *found.problems, DataError(self.path, "holds only logs that were removed")][0]


def by_interest(logs: Sequence[Log]) -> list[Log]:
    """The longest series first, each from its last checkpoint back."""
    lengths = Counter(log.series for log in logs)
    ends = {log.series: log.step or 0 for log in logs}
    return sorted(
        logs, key=lambda log: (-lengths[log.series], -ends[log.series], log.model, -(log.step or 0))
    )
