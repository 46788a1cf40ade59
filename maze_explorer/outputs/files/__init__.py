"""The records of whatever the user gave. A file goes by its extension."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from maze_explorer.datasets.text import Source, Upload, iter_lines, open_binary
from maze_explorer.errors import DataError
from maze_explorer.outputs.answers import AnswerShape
from maze_explorer.outputs.files import binary, lines, tables
from maze_explorer.outputs.files.memory import memory_records
from maze_explorer.outputs.ids import ID_KEYS
from maze_explorer.outputs.reading import FORMS, Reading
from maze_explorer.outputs.record import Records, as_text, plain_name
from maze_explorer.outputs.sniff import output_keys

_EXTENSION = re.compile(r"\.(\w+)(?:\.gz)?$")
_ALIASES = {"ndjson": "jsonl", "pth": "pt"}
_BINARY = (*binary.LOADERS, "parquet", "xlsx")
_ELSEWHERE = {
    "eval": "a log of Inspect. Convert it: inspect log convert --to json --output-dir FOLDER FILE",
    "xls": "an old Excel workbook. Save it as .xlsx",
    "pkl": "a pickle, which could run code when loaded. Save the outputs as JSONL",
}
HRM_SHARD = r"(?<=_all_preds)\.\d+$"
"""How HRM and TRM end the name of each rank's predictions."""
_SAMPLE_LINES = 50


def open_records(predictions: Any, reading: Reading, shape: AnswerShape) -> Records:
    if not isinstance(predictions, PathLike | Upload):
        return memory_records("predictions", predictions, shape)
    source = predictions if isinstance(predictions, Upload) else Path(predictions)
    columns = {*output_keys(shape), *shape.dataset_keys, *ID_KEYS, plain_name(reading.field or "output")}
    form = _form(source, reading.form, columns)
    if form in ("csv", "tsv"):
        return tables.text_table(source, form, columns)
    if form == "xlsx":
        return tables.workbook(source, columns)
    if form == "parquet":
        return binary.parquet_records(source)
    if form in ("jsonl", "text", "fairseq", "drawings"):
        return lines.line_records(source, form)
    whole = lines.json_document(source) if form == "json" else binary.LOADERS[form](source)
    return replace(memory_records(str(source), whole, shape), form=form)


def _form(source: Source, given: str | None, columns: Collection[str] = ()) -> str:
    """Only among forms of text does the content decide: .json often holds lines, and .txt anything."""
    extension = ending[1] if (ending := _EXTENSION.search(source.name.lower())) else ""
    extension = "pt" if re.search(HRM_SHARD, source.name) else extension
    if extension in _ELSEWHERE:
        raise DataError(str(source), f"this is {_ELSEWHERE[extension]}")
    named = _ALIASES.get(extension, extension)
    if named in _BINARY or given:
        return named if named in _BINARY else str(given)
    with open_binary(source) as file:
        if b"\0\0\0" in (start := file.read(1024)) or start.startswith(
            (b"\x80", b"PK\x03\x04", b"\x93NUMPY", b"PAR1")
        ):
            raise DataError(
                str(source), f"this is not text. Give it its extension, or a form: {', '.join(FORMS)}"
            )
    if named in ("csv", "tsv"):
        return named
    first = [text for _, text in islice(iter_lines(source), _SAMPLE_LINES)]
    found = tables.form_of(first[:1], columns) or lines.form_of(first) or tables.form_of(first, columns)
    return found or ("json" if named == "json" else "text")


def first_rows(source: Source) -> list[str]:
    """As text, for a file whose task is not yet known."""
    form = _form(source, None)
    if form == "parquet":
        return [record.raw for record in binary.parquet_records(source).head]
    if form == "xlsx":
        return [record.raw for record in tables.workbook(source, ()).head]
    if form in binary.LOADERS:
        whole = binary.LOADERS[form](source)
        return [
            as_text(row)
            for row in (next(iter(whole.values())) if isinstance(whole, dict) else whole)[:_SAMPLE_LINES]
        ]
    texts = [
        text for _, text in islice(iter_lines(source), _SAMPLE_LINES**2 if form == "json" else _SAMPLE_LINES)
    ]
    return [" ".join(texts)] if form == "json" else texts
