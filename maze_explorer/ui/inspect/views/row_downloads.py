"""The filtered rows as a file. Many rows come zipped."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO, Any

from maze_explorer.drawing.elements import Node
from maze_explorer.processes.workers import Progress
from maze_explorer.reports.verdicts import verdict_rows, write_csv, write_jsonl
from maze_explorer.ui.framework import controls
from maze_explorer.ui.inspect.selection import Selection
from maze_explorer.ui.inspect.views.downloads import Downloads
from maze_explorer.ui.shared.views.session import file_stem
from maze_explorer.validation import one_of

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
