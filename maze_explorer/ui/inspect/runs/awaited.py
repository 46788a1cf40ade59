"""A folder that training has not written to yet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from maze_explorer.errors import MazeExplorerError
from maze_explorer.evaluate.many_runs import search
from maze_explorer.runs.logs.search import NoLogsError
from maze_explorer.validation import is_folder

_ENDING = re.compile(r"\.[a-z]\w*$", re.IGNORECASE)


@dataclass(frozen=True)
class Awaited:
    path: Path
    link: str
    options: Mapping[str, str]
    """By their names in READING."""
    within: Path | None = None
    refused: Sequence[object] = ()
    """The logs as they were when none could be scored, which an untrained model's may not be."""

    def logs(self) -> Sequence[object] | None:
        """The stamps of those that hold something. None if there is a fault to report."""
        try:
            if not is_folder(self.path):
                return None if self.path.exists() or _ENDING.search(self.path.name) else ()
            found = search([self.path], self.within)
        except (MazeExplorerError, OSError):
            return None
        stamps = tuple(stamp for log in found.logs for stamp in log.stamp if stamp and stamp[0])
        return stamps if stamps or all(isinstance(each, NoLogsError) for each in found.problems) else None

    @property
    def is_empty(self) -> bool:
        return self.logs() == ()

    @property
    def sentence(self) -> str:
        if self.refused:
            return f"Waiting for the folder {self.link} to get a log that can be scored."
        lack = "holds no logs" if is_folder(self.path) else "does not exist"
        return f"Waiting for the folder {self.link}, which {lack} yet. Its first log will show here."
