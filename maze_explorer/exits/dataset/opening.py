"""Opening an exits dataset: one of our folders, Trace's folder, or Trace's flat export."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, Literal

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import inside, refuse_incomplete
from maze_explorer.datasets.jsonl import has_rows
from maze_explorer.datasets.layout import EXITS_MANIFEST
from maze_explorer.datasets.store import Store
from maze_explorer.errors import DataError
from maze_explorer.exits.dataset.manifest import metadata_name, read_manifest, traces_name
from maze_explorer.exits.dataset.splits import ExportedSplit, Split
from maze_explorer.exits.dataset.trace import TRACE_INSTANCES, TraceSplit, is_trace_rows
from maze_explorer.exits.questions import question_for
from maze_explorer.exits.questions.question import Question
from maze_explorer.exits.settings import ExitSettings


@dataclass(frozen=True, eq=False)
class ExitsDataset:
    """Every file that it reads lies in `folder`. `settings` is None for Trace's data."""

    task: ClassVar[Literal["exits"]] = "exits"
    store: Store
    settings: ExitSettings | None
    question: type[Question]
    splits: Mapping[str, Split]
    notes: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        """It holds every file, so a Hub dataset is first downloaded in full. `store.path` fetches nothing."""
        return self.store.whole()

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} {self.store.row_count(self.splits, name):,}" for name in self.splits)
        return f"<ExitsDataset {self.store.address or self.store.path}: {sizes}>"


def is_exits_dataset(path: Path) -> bool:
    if _is_one_split(path):
        return True
    if path.is_dir():
        return (path / EXITS_MANIFEST).is_file() or (path / TRACE_INSTANCES).is_file()
    return path.is_file() and (path.name == EXITS_MANIFEST or is_trace_rows(path))


def open_exits(path: Path, store: Store | None = None) -> ExitsDataset:
    """`path` is a dataset's folder, its exits.json or train_instances.jsonl, or a flat export."""
    path = path.resolve()
    if not path.exists():
        raise DataError(path, "no such file or folder")
    if _is_one_split(path):
        raise DataError(
            path, f"is only one split. Open the dataset's own folder, which holds {EXITS_MANIFEST}"
        )
    if path.is_file() and path.name not in (EXITS_MANIFEST, TRACE_INSTANCES):
        return _open_trace(path.parent, path, has_shards=False)
    folder = path.parent if path.is_file() else path
    refuse_incomplete(folder)
    if (folder / EXITS_MANIFEST).is_file():
        return _open_exported(store or Store(folder))
    if (folder / TRACE_INSTANCES).is_file():
        return _open_trace(folder, inside(folder, TRACE_INSTANCES), has_shards=True)
    raise DataError(folder, f"holds neither {EXITS_MANIFEST} nor Trace's {TRACE_INSTANCES}")


def _is_one_split(path: Path) -> bool:
    folder = path if path.is_dir() else path.parent
    rows = folder.parent / metadata_name(folder.name)
    return folder.name in SPLITS and path in (folder, rows) and rows.is_file()


def _open_exported(store: Store) -> ExitsDataset:
    folder = store.path
    manifest, settings = read_manifest(folder)
    splits = store.splits(partial(_open_split, store))
    if not splits:
        raise DataError(folder, f"has no instances: expected {metadata_name('train')} or another split's")
    notes = [
        f"{traces_name(name)} is missing, so that split has pictures but no mazes."
        for name in splits
        if not store.holds(traces_name(name))
    ]
    if manifest.get("generator_version") != settings.generator_version:
        notes.append("Another version of the generator made this. Its settings now give other instances.")
    return ExitsDataset(store, settings, question_for(settings), splits, tuple(notes))


def _open_split(store: Store, name: str) -> Split | None:
    rows = inside(store.path, metadata_name(name))
    return ExportedSplit(store, name) if rows.exists() and has_rows(rows) else None


def _open_trace(folder: Path, file: Path, *, has_shards: bool) -> ExitsDataset:
    split = TraceSplit(folder, file, has_shards=has_shards)
    flat = () if has_shards else ("Trace's flat export has pictures but no mazes.",)
    return ExitsDataset(Store(folder), None, split.question, {"train": split}, (*flat, *split.notes))
