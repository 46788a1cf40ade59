"""What the panels of one display share."""

import base64
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from maze_explorer.datasets.text import Upload
from maze_explorer.drawing.elements import Node
from maze_explorer.errors import MazeExplorerError
from maze_explorer.ui.framework import blocks
from maze_explorer.ui.framework.background import Job, Scheduler
from maze_explorer.ui.framework.static_files import MAX_UPLOAD_BYTES
from maze_explorer.ui.workspace import Workspace


class Session:
    """The workspace, the way back from a thread, and files to and from the browser."""

    def __init__(
        self, workspace: Workspace, scheduler: Scheduler, send_file: Callable[[str, bytes], None]
    ) -> None:
        self.workspace, self.scheduler, self.send_file = workspace, scheduler, send_file
        self.opening = Job(scheduler)
        """Opens a dataset, for whichever tab."""
        self.after_opening: list[Callable[[], object]] = []
        self._chunks: dict[int, list[bytes]] = defaultdict(list)
        self._received = self._expected = 0

    def once_opened(self, act: Callable[[], object]) -> None:
        """A run that is asked for while a dataset opens is meant for that dataset."""
        self.after_opening.append(act) if self.opening.running else act()

    def receive_chunk(self, file: int, encoded: str, total: int) -> None:
        chunk = base64.b64decode(encoded)
        self._received, self._expected = self._received + len(chunk), total
        if self._received <= MAX_UPLOAD_BYTES:
            self._chunks[file].append(chunk)

    def take_files(self, listed: Sequence[tuple[str, int]]) -> list[Upload]:
        """The upload that has just ended, given each file's name and size."""
        files = [Upload(name, b"".join(self._chunks[number])) for number, (name, _) in enumerate(listed)]
        self._chunks.clear()
        self._received = self._expected = 0
        if sum(size for _, size in listed) > MAX_UPLOAD_BYTES:
            limit = f"{MAX_UPLOAD_BYTES >> 20} MiB"
            raise MazeExplorerError(f"An upload may have at most {limit}. Open it by its path instead.")
        for file, (name, size) in zip(files, listed, strict=True):
            if len(file.content) != size:
                raise MazeExplorerError(f"The browser could not read {name}. Upload files, not a folder.")
        return files

    def upload_progress(self) -> Node:
        return blocks.progress("Uploading", self._received, self._expected) if self._expected else None


def file_stem(*parts: object) -> str:
    """A name for a download, from words that say what it holds."""
    words = re.findall(r"[^\W_]+", " ".join(str(part) for part in parts if part not in (None, "")))
    return "-".join(words)[:120] or "maze"
