"""What a page may read and write on the machine that serves it."""

import os
from dataclasses import dataclass
from pathlib import Path

from maze_explorer import api
from maze_explorer.datasets import hub
from maze_explorer.errors import DataError, MazeExplorerError
from maze_explorer.tasks import task_at
from maze_explorer.validation import user_path

ROOT_VARIABLE = "MAZE_EXPLORER_ROOT"


@dataclass(frozen=True)
class Access:
    """Paths work only under `root`."""

    root: Path
    local: bool = True
    """Whether the page may use the machine's files and logins. A visitor only uploads and downloads."""

    @classmethod
    def under(cls, root: api.Location | None) -> "Access":
        folder = user_path("root", root or os.environ.get(ROOT_VARIABLE) or ".").resolve()
        if not folder.is_dir():
            raise DataError(folder, "no such folder to use as the root")
        return cls(folder)

    def path(self, text: str) -> Path:
        if not self.local:
            raise MazeExplorerError("Paths and Hub ids need the token. Unlock the page, or upload the files.")
        # A path copied from a file manager often comes in quotes.
        text = text.strip().strip("\"'")
        if not text:
            raise MazeExplorerError(f"Enter a path under {self.root}.")
        try:
            path = (self.root / user_path("path", text)).resolve()
            path.exists()
        except (OSError, RuntimeError, ValueError):
            raise DataError(text[:200], "not a usable path") from None
        if not path.is_relative_to(self.root):
            raise DataError(
                text,
                f"outside {self.root}, the only folder that this page may use. "
                f"To change it, start the explorer with --root or {ROOT_VARIABLE}",
            )
        return path

    def open_dataset(self, text: str) -> api.Dataset:
        path = self.path(text)
        if not path.exists() and hub.is_hub_address(text.strip()):
            # Not by `api.open_dataset`, which would first look for such a path outside the root.
            store = hub.open_store(text.strip())
            return task_at(store.path).open(store.path, store)
        return api.open_dataset(path)

    def link_to(self, location: api.Location) -> str:
        """A path from Python or the command line, as a link names it."""
        path = user_path("location", location)
        return self.relative(path) or str(path.resolve()) if path.exists() else str(location)

    def relative(self, path: Path) -> str:
        """A path as this page takes it, or empty if it lies outside the root."""
        path = path.resolve()
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else ""
