"""The filtered rows as a file. A few download at once, and many are zipped first, with progress."""

import asyncio
import io
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

from maze_explorer.analysis.export import verdict_rows, write_csv, write_jsonl
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.parts import blocks, controls, icons
from maze_explorer.ui.parts.background import Cancelled, Job, explain
from maze_explorer.ui.parts.components import Markup
from maze_explorer.workers import Progress

MOST_ROWS_AT_ONCE = 3_000
_FORMS = ("JSONL", "CSV")


class RowDownloads:
    def __init__(self, state: InspectState) -> None:
        self._state = state
        self._zipped = b""
        self._direct = [
            controls.download(form, _file_name(form), partial(self._at_once, form), description=_hint(form))
            for form in _FORMS
        ]
        self._prepared = [
            controls.button(
                form,
                partial(self._prepare, form),
                icon=icons.DOWNLOAD,
                description=_hint(form),
                **controls.QUIET,
            )
            for form in _FORMS
        ]
        self.buttons = [*self._direct, *self._prepared]
        self._progress = Markup(actions={"cancel": lambda: self._job.cancel()})
        self._job = Job(
            lambda done, total: self._progress.show_nodes(blocks.progress("Writing", done, total))
        )
        self._ready = controls.download(
            "", "rows.zip", lambda: io.BytesIO(self._zipped), variant="outlined", **controls.WIDE
        )
        self.status = controls.stack(self._progress, self._ready, gap=0, visible=False)

    def follow_filters(self) -> None:
        few = len(self._state._positions()) <= MOST_ROWS_AT_ONCE
        for button in self.buttons:
            button.visible = (button in self._direct) == few
        self.status.visible = self._job.running

    async def _at_once(self, form: str) -> io.BytesIO:
        buffer = io.BytesIO()
        rows = verdict_rows(self._state.run, self._state._positions().tolist())
        await asyncio.to_thread(_write, rows, form, buffer)
        return io.BytesIO(buffer.getvalue())

    def _prepare(self, form: str) -> None:
        run, positions = self._state.run, self._state._positions().tolist()

        def counted(progress: Progress) -> Iterator[dict[str, Any]]:
            for done, row in enumerate(verdict_rows(run, positions)):
                progress(done, len(positions))
                yield row

        def work(progress: Progress) -> bytes:
            buffer = io.BytesIO()
            with (
                zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
                archive.open(_file_name(form), "w", force_zip64=True) as file,
            ):
                _write(counted(progress), form, file)
            return buffer.getvalue()

        def done(zipped: bytes) -> None:
            self._zipped = zipped
            self._progress.show_nodes()
            self._ready.param.update(label=f"Download {len(positions):,} rows as zipped {form}", visible=True)

        def fail(error: BaseException) -> None:
            self._progress.show_nodes(
                None if isinstance(error, Cancelled) else blocks.banner(explain(error), "error")
            )

        self._ready.visible, self.status.visible = False, True
        self._job.start(work, done, fail)


def _hint(form: str) -> str:
    return f"Filtered rows as {form}"


def _file_name(form: str) -> str:
    return f"rows.{form.lower()}"


def _write(rows: Iterable[dict[str, Any]], form: str, file: IO[bytes]) -> None:
    if form == "JSONL":
        write_jsonl(rows, file)
        return
    # Excel needs the BOM to read UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    write_csv(rows, text)
    text.detach()
