"""A folder that training has not written to yet."""

import re
from collections.abc import Mapping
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

    @property
    def is_empty(self) -> bool:
        """False for whatever has something to score or to refuse."""
        try:
            if not is_folder(self.path):
                return not (self.path.exists() or _ENDING.search(self.path.name))
            found = search([self.path], self.within)
        except (MazeExplorerError, OSError):
            return False
        sizes = (stamp[0] for log in found.logs for stamp in log.stamp if stamp)
        return not any(sizes) and all(isinstance(each, NoLogsError) for each in found.problems)

    @property
    def sentence(self) -> str:
        lack = "holds no logs" if is_folder(self.path) else "does not exist"
        return f"Waiting for the folder {self.link}, which {lack} yet. Its first log will show here."
