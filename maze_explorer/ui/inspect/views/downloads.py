"""The filtered rows and the report as files, made in the order in which they were asked for."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from maze_explorer.drawing.elements import Actions, Node
from maze_explorer.processes.workers import Progress
from maze_explorer.reports.html.page import report_html
from maze_explorer.reports.run_set import RunSet
from maze_explorer.reports.verdicts import verdict_rows, write_csv, write_jsonl
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Cancelled, Job, explain
from maze_explorer.ui.inspect.runs.loaded_run import LoadedRun
from maze_explorer.ui.inspect.selection import Selection
from maze_explorer.ui.shared.views.session import Session, file_stem
from maze_explorer.validation import one_of

Maker = Callable[[Progress], tuple[str, bytes]]
"""Gives a file's name and content."""


class Downloads:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._waiting: list[tuple[Maker, str]] = []
        self.job = Job(session.scheduler)
        self.actions: Actions = {"cancel_download": self.job.cancel}

    def ask(self, make: Maker, title: str = "") -> None:
        """With a `title`, the page shows its progress."""
        self._waiting.append((make, title))
        self._next()

    def status(self) -> Node:
        title = self._waiting[0][1] if self.job.running else ""
        return blocks.progress(title, *self.job.progress, cancel=["cancel_download"]) if title else None

    def _next(self) -> None:
        if self._waiting and not self.job.running:
            self.job.start(self._waiting[0][0], self._done, self._failed)

    def _done(self, file: tuple[str, bytes]) -> None:
        self._session.send_file(*file)
        del self._waiting[0]
        self._next()

    def _failed(self, error: BaseException) -> None:
        self._waiting.clear()
        if not isinstance(error, Cancelled):
            self._session.workspace.inspect.notices = [explain(error)]


_MOST_ROWS_UNZIPPED = 3_000
_FORMS = ("jsonl", "csv")


def row_buttons(selection: Selection) -> list[Node]:
    off = not len(selection.positions) or None
    hints = {form: f"Filtered rows as {form.upper()}" for form in _FORMS}
    return [
        controls.download(form.upper(), ["download_rows", form], aria_label=hint, title=hint, disabled=off)
        for form, hint in hints.items()
    ]


def download_rows(downloads: Downloads, selection: Selection, form: str) -> None:
    if count := len(selection.positions):
        make = partial(_file, selection, one_of("form", form, _FORMS))
        downloads.ask(make, "Writing" if count > _MOST_ROWS_UNZIPPED else "")


def run_stem(name: str) -> str:
    return re.sub(r"(\.[a-z]{2,5})+(?= \(\d+\)$|$)", "", name, flags=re.IGNORECASE)


def _file(selection: Selection, form: str, progress: Progress) -> tuple[str, bytes]:
    """Its name says which run and which filters it holds."""
    positions = selection.positions.tolist()
    filters: list[object] = [
        selection.outcome != "all" and selection.outcome,
        selection.kind,
        selection.change,
    ]
    filters += [
        selection.finding and selection.finding.rows_title,
        selection.progression and selection.course,
    ]
    slices = (f"{name} {label}" for name, label in zip(selection.variables, selection.slice, strict=False))
    stem = file_stem(run_stem(selection.run.name), *filter(None, filters), *slices, "verdicts")

    def rows() -> Iterator[dict[str, Any]]:
        for done, row in enumerate(verdict_rows(selection.run.completed(progress), positions)):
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


def report_file(
    loaded: Sequence[LoadedRun], problems: Sequence[str], progress: Progress
) -> tuple[str, bytes]:
    # A folder stands for its logs only while none of its models has been removed.
    are_whole = all(
        isinstance(each.source, Path) and not (each.origin and each.origin.folder.without) for each in loaded
    )
    sources = list(dict.fromkeys(each.source for each in loaded)) if are_whole else []
    return "report.html", report_html(
        RunSet((each.run.completed(progress) for each in loaded), problems), sources, progress
    )
