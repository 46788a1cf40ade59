"""The filtered rows as a file. Many rows come zipped."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from maze_explorer.processes.workers import Progress
from maze_explorer.runs.export import verdict_rows, write_csv, write_jsonl
from maze_explorer.ui.panels.session import Session, file_stem
from maze_explorer.ui.state.background import Cancelled, Job, explain
from maze_explorer.ui.state.selection import Selection
from maze_explorer.ui.widgets import blocks, controls
from maze_explorer.ui.widgets.elements import Actions, Node
from maze_explorer.validation import one_of

_MOST_ROWS_UNZIPPED = 3_000
_FORMS = ("jsonl", "csv")


class RowDownloads:
    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.workspace.inspect
        self._waiting: list[tuple[Selection, str]] = []
        self.job = Job(session.scheduler)
        self.actions: Actions = {"download_rows": self._ask, "cancel_rows": self.job.cancel}

    def buttons(self) -> list[Node]:
        off = not len(self._state.selection.positions) or None
        hints = {form: f"Filtered rows as {form.upper()}" for form in _FORMS}
        return [
            controls.download(
                form.upper(), ["download_rows", form], aria_label=hint, title=hint, disabled=off
            )
            for form, hint in hints.items()
        ]

    def status(self) -> Node:
        slow = self.job.running and len(self._waiting[0][0].positions) > _MOST_ROWS_UNZIPPED
        return blocks.progress("Writing", *self.job.progress, cancel=["cancel_rows"]) if slow else None

    def _ask(self, form: str) -> None:
        if len((selection := self._state.selection).positions):
            self._waiting.append((selection, one_of("form", form, _FORMS)))
            self._next()

    def _next(self) -> None:
        if self._waiting and not self.job.running:
            selection, form = self._waiting[0]
            self.job.start(lambda progress: _file(selection, form, progress), self._done, self._failed)

    def _done(self, file: tuple[str, bytes]) -> None:
        self._session.send_file(*file)
        del self._waiting[0]
        self._next()

    def _failed(self, error: BaseException) -> None:
        self._waiting.clear()
        if not isinstance(error, Cancelled):
            self._state.notices = [explain(error)]


def run_stem(name: str) -> str:
    return re.sub(r"(\.[a-z]{2,5})+(?= \(\d+\)$|$)", "", name, flags=re.IGNORECASE)


def _file(selection: Selection, form: str, progress: Progress) -> tuple[str, bytes]:
    """Its name says which run and which filters it holds."""
    positions = selection.positions.tolist()
    filters = [selection.outcome != "all" and selection.outcome, selection.kind, selection.change]
    slices = (f"{name} {label}" for name, label in zip(selection.variables, selection.slice, strict=False))
    stem = file_stem(run_stem(selection.run.name), *filter(None, filters), *slices, "verdicts")

    def rows() -> Iterator[dict[str, Any]]:
        for done, row in enumerate(verdict_rows(selection.run, positions)):
            progress(done, len(positions))
            yield row

    buffer = io.BytesIO()
    if len(positions) <= _MOST_ROWS_UNZIPPED:
        _write(rows(), form, buffer)
        return f"{stem}.{form}", buffer.getvalue()
    with (
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive,
        archive.open(f"{stem}.{form}", "w", force_zip64=True) as file,
    ):
        _write(rows(), form, file)
    return f"{stem}.{form}.zip", buffer.getvalue()


def _write(rows: Iterable[dict[str, Any]], form: str, file: IO[bytes]) -> None:
    if form == "jsonl":
        write_jsonl(rows, file)
        return
    # Excel needs the BOM to read UTF-8.
    text = io.TextIOWrapper(file, "utf-8-sig", "replace", newline="")
    write_csv(rows, text)
    text.detach()
