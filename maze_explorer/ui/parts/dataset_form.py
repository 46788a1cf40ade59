"""Opening a dataset by its path, its Hub id or an upload."""

from collections.abc import Callable
from typing import Any

from maze_explorer import api
from maze_explorer.ui.parts import blocks, controls
from maze_explorer.ui.parts.background import Cancelled, Job, explain
from maze_explorer.ui.parts.components import Markup, tag
from maze_explorer.ui.parts.upload import upload_button
from maze_explorer.ui.uploads import unpack_dataset
from maze_explorer.ui.workspace import Workspace


def dataset_form(workspace: Workspace, receive: Callable[[Any, str, str], None]) -> list[Any]:
    """`receive` gets the dataset, its name, and the text that opens it again from a link."""
    hint = tag("p.muted.small", "Upload a zip of the folder, or maze.json with its splits.")
    status = Markup(hint, actions={"cancel": lambda: job.cancel()})
    job = Job(lambda done, total: status.show_nodes(blocks.progress("Opening", done, total)))

    def start(open_it: Callable[[], Any], name: str, link: str) -> None:
        def work(progress: Any) -> Any:
            dataset = open_it()
            # Counting indexes the files, which is the slow part and must not wait for the page's thread.
            for done, rows in enumerate(dataset.splits.values()):
                len(rows)
                progress(done + 1, len(dataset.splits))
            return dataset

        def done(dataset: Any) -> None:
            status.show_nodes(hint)
            receive(dataset, name, link)

        def fail(error: BaseException) -> None:
            message = workspace.without_scratch(explain(error)) if not isinstance(error, Cancelled) else ""
            status.show_nodes(blocks.banner(message, "error") if message else hint)

        job.start(work, done, fail)

    def open_path() -> None:
        text = controls.typed(path)
        start(lambda: workspace.access.open_dataset(text), text, text)

    def open_upload(files: list[tuple[str, bytes]]) -> None:
        name = files[0][0] if len(files) == 1 else "Uploaded files"
        start(lambda: api.open_dataset(unpack_dataset(files, workspace.scratch_folder())), name, "")

    path = controls.text_input("Dataset folder or Hub id", placeholder="maze_data/perfect-hard")
    path.param.watch(lambda _: open_path(), "enter_pressed")
    upload = upload_button(open_upload, status)
    if not workspace.access.local:
        return [upload, status]
    return [path, controls.line(controls.button("Open", open_path, **controls.WIDE), upload), status]
