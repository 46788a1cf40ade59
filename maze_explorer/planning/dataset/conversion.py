"""Writing a planning dataset in another benchmark's format, or another benchmark's in ours."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import orjson

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import CARD
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.datasets.staging import staged_dataset, staged_files
from maze_explorer.errors import SettingsError
from maze_explorer.planning.dataset.card import card_for
from maze_explorer.planning.dataset.export import write_file
from maze_explorer.planning.dataset.manifest import ANY_MAZE_FORMAT_VERSION
from maze_explorer.planning.dataset.opening import GRID, ORIGIN, ROW_KEYS, ForeignSplit, PlanningDataset
from maze_explorer.planning.example import Example
from maze_explorer.planning.formats import FORMATS
from maze_explorer.processes.workers import Progress

_REPORT_EVERY = 500


def convert_dataset(
    dataset: PlanningDataset, to: str, folder: Path, overwrite: bool, progress: Progress
) -> dict[str, Path]:
    """`to` is jsonl or one of FORMATS. Gives each split's file."""
    if folder.resolve() == dataset.store.path.resolve():
        raise SettingsError("output_dir", "this is the dataset's own folder; choose another")
    sizes = {split: len(rows) for split, rows in dataset.splits.items()}

    def rows_of(split: str) -> Iterator[Example]:
        before = sum(sizes[each] for each in sizes if SPLITS.index(each) < SPLITS.index(split))
        for done, row in enumerate(dataset.splits[split], before):
            if done % _REPORT_EVERY == 0:
                progress(done, sum(sizes.values()))
            yield row

    if to in FORMATS:
        with staged_files(folder, overwrite=overwrite, names=FORMATS[to].names) as staging:
            files = {split: FORMATS[to].write(split, rows_of(split), staging) for split in sizes}
        return {split: folder.absolute() / file.name for split, file in files.items()}
    if not all(isinstance(each, ForeignSplit) for each in dataset.splits.values()):
        raise SettingsError("to", "this dataset is JSONL already")
    with staged_dataset(folder, overwrite=overwrite, names=[f"{split}.jsonl" for split in SPLITS]) as staging:
        digests = {f"{split}.jsonl": _write(staging / f"{split}.jsonl", rows_of(split)) for split in sizes}
        board, origin = dataset.board, dataset.manifest[ORIGIN]
        lead = f"A start and a goal on each of {sum(sizes.values()):,} mazes, converted from {origin}."
        card = card_for(dataset.store.path.stem, lead, board, [*ROW_KEYS, GRID], sizes, digests)
        manifest = {
            "format_version": ANY_MAZE_FORMAT_VERSION,
            **dataset.manifest,
            **{"height": board.height, "width": board.width, "vocab_size": board.size},
            "split_sizes": sizes,
            "tier_config": {"max_path_length": dataset.length_limit},
            "sha256": digests | {CARD: write_file(staging / CARD, [card.encode()])},
        }
        (staging / PLANNING_MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_APPEND_NEWLINE))
    return {split: folder.absolute() / f"{split}.jsonl" for split in sizes}


def _write(path: Path, rows: Iterable[Example]) -> str:
    return write_file(path, (orjson.dumps(row.to_dict(), option=orjson.OPT_APPEND_NEWLINE) for row in rows))
