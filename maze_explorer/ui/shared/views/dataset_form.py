"""Opening a dataset by its path, its Hub id or an upload."""

from collections.abc import Callable, Sequence
from functools import partial

from maze_explorer import api
from maze_explorer.drawing.elements import Actions, Node, tag
from maze_explorer.errors import MazeExplorerError
from maze_explorer.processes.workers import Progress
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Cancelled, explain
from maze_explorer.ui.shared.archives import unpack_dataset
from maze_explorer.ui.shared.reference import Reference
from maze_explorer.ui.shared.views.session import Session

TITLE = "Open a dataset"


class DatasetForm:
    def __init__(self, session: Session, receive: Callable[[Reference], None]) -> None:
        self._session, self._receive = session, receive
        self.job = session.opening
        self._path = self._problem = ""
        self.actions: Actions = {
            "dataset_path": partial(setattr, self, "_path"),
            "open_dataset": self._open_path,
            "upload_dataset": self._open_upload,
            "cancel_opening": self.job.cancel,
        }

    def nodes(self) -> list[Node]:
        status: Node = tag("p.muted.small", "Upload a zip of the folder. For planning, its files will do.")
        if self.job.running:
            status = blocks.progress("Opening", *self.job.progress, cancel=["cancel_opening"])
        elif self._problem:
            status = blocks.banner(self._problem, "error")
        upload = controls.upload(["upload_dataset"])
        if not self._session.workspace.access.local:
            return [upload, status]
        path = controls.text_field(
            "Dataset folder or Hub id",
            self._path,
            ["dataset_path"],
            placeholder="maze_data/…",
            enter=["open_dataset"],
        )
        return [path, controls.line(controls.button("Open", ["open_dataset"]), upload), status]

    def _open_path(self) -> None:
        text, access = self._path.strip(), self._session.workspace.access
        self._start(lambda: Reference(access.open_dataset(text), text, text))

    def _open_upload(self, listed: Sequence[tuple[str, int]]) -> None:
        try:
            files = [(file.name, file.content) for file in self._session.take_files(listed)]
        except MazeExplorerError as error:
            self._fail(error)
            return
        folder = self._session.workspace.scratch_folder()
        name = files[0][0] if len(files) == 1 else f"{files[0][0]} and {len(files) - 1} more"
        self._start(lambda: Reference(api.open_dataset(unpack_dataset(files, folder)), name))

    def _start(self, open_it: Callable[[], Reference]) -> None:
        def work(progress: Progress) -> Reference:
            opened = open_it()
            # Counting indexes the files, which is the slow part and must not wait for the page's thread.
            for done, split in enumerate(opened.source.splits, 1):
                opened.count(split)
                progress(done, len(opened.source.splits))
            return opened

        self._problem = ""
        self.job.start(work, self._done, self._fail)

    def _done(self, opened: Reference) -> None:
        self._receive(opened)
        while self._session.after_opening:
            self._session.after_opening.pop(0)()

    def _fail(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self._problem = self._session.workspace.without_scratch(explain(error))
        if self._session.after_opening and not self.job.running:
            self._session.after_opening.clear()
            self._session.workspace.inspect.notices = ["The dataset did not open, so no run was loaded."]
