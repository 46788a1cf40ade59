"""The instances of one split on disk, read only when they are asked for."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from maze_explorer.datasets.folder import inside
from maze_explorer.datasets.jsonl import JsonlFile
from maze_explorer.datasets.rows import LazyRows
from maze_explorer.datasets.store import Store
from maze_explorer.datasets.text import open_binary
from maze_explorer.errors import DataError
from maze_explorer.exits.dataset.manifest import PICTURE_DIGEST, metadata_name, traces_name
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.records.reading import Place, read_instance, text

MAX_PICTURE_BYTES = 2**26


@dataclass(frozen=True)
class Entry:
    """An instance with the lines that it was read from. `picture` is relative to the dataset's folder."""

    instance: ExitInstance
    row: dict[str, Any]
    row_place: Place
    record_place: Place
    picture: str
    picture_digest: str | None = None


class Split(LazyRows[ExitInstance]):
    @abstractmethod
    def entry(self, position: int) -> Entry: ...

    def row(self, index: int) -> ExitInstance:
        return self.entry(index).instance

    def __repr__(self) -> str:
        return f"<{len(self):,} exit instances>"


class ExportedSplit(Split):
    """Rows of `<split>/metadata.jsonl`, each with the record at its position in `traces/<split>.jsonl`."""

    def __init__(self, store: Store, name: str) -> None:
        self._store, self._name, folder = store, name, store.path
        self.rows = JsonlFile(inside(folder, metadata_name(name)))
        traces = inside(folder, traces_name(name))
        self.records = JsonlFile(traces) if traces.exists() else None

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[ExitInstance]:
        records = iter(self.records if self.records is not None else ())
        for row in self.rows:
            yield self._joined(row, next(records, None)).instance

    def entry(self, position: int) -> Entry:
        records = self.records
        record = records[position] if records is not None and position < len(records) else None
        return self._joined(self.rows[position], record)

    def _joined(self, numbered_row: tuple[int, Any], numbered_record: tuple[int, Any] | None) -> Entry:
        line, row = numbered_row
        row_place = record_place = Place(str(self.rows.source), line)
        with row_place.reading():
            file_name = text(row, "file_name")
        record = digest = None
        if self.records is not None:
            if numbered_record is None:
                raise DataError(str(self.records.source), f"ends before the record of {file_name}")
            record_place, record = Place(str(self.records.source), numbered_record[0]), numbered_record[1]
            with record_place.reading():
                text(record, "instance_id")
                digest = record.pop(PICTURE_DIGEST, None)
        picture = f"{self._name}/{file_name}" if not Path(file_name).is_absolute() else file_name
        load = partial(_stored_picture, self._store, self._name, picture)
        instance = read_instance(row, row_place, record, record_place, file_name=file_name, load_png=load)
        return Entry(instance, row, row_place, record_place, picture, digest)


def _stored_picture(store: Store, split: str, name: str) -> bytes:
    store.fetch_picture(split, name)
    return read_picture(store.path, name)


def read_picture(folder: Path, name: str) -> bytes:
    path = inside(folder, name)
    with open_binary(path) as file:
        content = file.read(MAX_PICTURE_BYTES + 1)
    if len(content) > MAX_PICTURE_BYTES:
        raise DataError(path, f"larger than the limit of {MAX_PICTURE_BYTES >> 20} MiB for a picture")
    return content
