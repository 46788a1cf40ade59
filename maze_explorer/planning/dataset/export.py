"""Writing a planning dataset."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import orjson

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import CARD
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.datasets.staging import staged_dataset
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.loops import has_loops
from maze_explorer.planning.dataset.card import planning_card
from maze_explorer.planning.dataset.manifest import build_manifest
from maze_explorer.planning.sampling import row_source, row_stream, split_lines
from maze_explorer.planning.sampling.draws import share_of
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import AssistedPool, Progress, WorkerPool, no_progress, usable_cores

_CELLS_WORTH_WORKERS = 200_000_000
"""Rows times grid cells. A smaller export is done about as soon as workers would have started."""
_SEARCHED_ROW = 100
"""What a row with searches of its own costs, in rows of one carved maze."""
_ROWS_WORTH_AN_ASSISTANT = 40_000
_MOST_WORKERS = 4
"""By default. Each holds about 70 MB, and an export should stay under 500 MB on any machine."""


def export_planning(
    settings: PlanningSettings,
    folder: Path,
    *,
    overwrite: bool = False,
    progress: Progress = no_progress,
    workers: int | None = None,
    isolate: bool = False,
    preview: str | None = None,
) -> None:
    """Write the dataset to `folder`, whole or not at all. `preview` names a PNG to include.

    With `isolate`, rows are drawn in worker processes even when one process would do.
    """
    total = sum(settings.split_sizes.values())
    if not total:
        raise SettingsError("num_train", "every split is empty; ask for at least one row")
    names = [f"{split}.jsonl" for split in SPLITS] + ([preview] if preview else [])
    with staged_dataset(folder, overwrite=overwrite, names=names) as staging:
        with _pool(settings, workers, isolate, staging) as pool:
            digests = _SplitWriter(settings, pool, progress, folder).write_all(staging)
        digests[CARD] = write_file(staging / CARD, [planning_card(settings, digests).encode()])
        if preview:
            digests[preview] = write_file(staging / preview, [preview_png(settings)])
        manifest = orjson.dumps(build_manifest(settings, digests), option=orjson.OPT_APPEND_NEWLINE)
        (staging / PLANNING_MANIFEST).write_bytes(manifest)
        progress(total, total)


def _pool(settings: PlanningSettings, workers: int | None, isolate: bool, scratch: Path) -> WorkerPool:
    rows = sum(settings.split_sizes.values())
    if workers is not None:
        return WorkerPool(workers, isolate=isolate, scratch=scratch)
    effort = _SEARCHED_ROW if settings.is_drawn_leg_by_leg else 1
    if effort * rows * settings.board.size >= _CELLS_WORTH_WORKERS:
        return WorkerPool(min(usable_cores(), _MOST_WORKERS), isolate=isolate, scratch=scratch)
    searches = has_loops(settings.family) and settings.effective_strategy == "path_first"
    if searches and rows >= _ROWS_WORTH_AN_ASSISTANT and not isolate and usable_cores() > 1:
        return AssistedPool(scratch)
    return WorkerPool(1, isolate=isolate, scratch=scratch)


def preview_png(settings: PlanningSettings) -> bytes:
    """The maze with the dataset's first row."""
    from maze_explorer.maze.picture import draw_maze, png_bytes

    example = row_stream(settings, next(split for split, rows in settings.split_sizes.items() if rows)).row(0)
    return png_bytes(draw_maze(example.maze.grid, example.path, example.subgoals, pixels=900))


class _SplitWriter:
    def __init__(
        self, settings: PlanningSettings, pool: WorkerPool, progress: Progress, folder: Path
    ) -> None:
        self._sizes, self._pool, self._progress, self._folder = settings.split_sizes, pool, progress, folder
        self._done, self._total = 0, sum(self._sizes.values())
        self._source = row_source(settings, self._run)

    def _run(self, function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        """Reports after every task, so that a job can be cancelled while it has no rows to show."""
        for result in self._pool.map(function, tasks):
            self._progress(self._done, self._total)
            yield result

    def write_all(self, staging: Path) -> dict[str, str]:
        # The split that asks most of its share goes first: if any runs out, that one does.
        order = sorted(SPLITS, key=lambda split: -self._sizes[split] / share_of(split))
        self._source.refuse_excess(order[0], self._sizes[order[0]])
        digests = {split: write_file(staging / f"{split}.jsonl", self._chunks(split)) for split in order}
        return {f"{split}.jsonl": digests[split] for split in SPLITS}

    def _chunks(self, split: str) -> Iterator[bytes]:
        for lines in split_lines(self._source, split, self._sizes[split]):
            if not self._done:
                self._refuse_too_large(lines)
            yield b"".join(lines)
            self._done += len(lines)
            self._progress(self._done, self._total)

    def _refuse_too_large(self, sample: Sequence[bytes]) -> None:
        """Say so now, rather than fill the disk. The estimate is rough, so a near miss is left to try."""
        needed = self._total * sum(map(len, sample)) / len(sample)
        disk = shutil.disk_usage(self._folder)
        if disk.total and needed > 1.5 * disk.free:
            raise DataError(
                self._folder,
                f"the disk is too full: the dataset needs about {needed / 1e6:,.0f} MB, and "
                f"{disk.free / 1e6:,.0f} MB are free. Ask for fewer rows, or choose another folder",
            )


def write_file(path: Path, chunks: Iterable[bytes]) -> str:
    """Write a file and return its SHA-256."""
    digest = hashlib.sha256()
    with path.open("wb") as file:
        for chunk in chunks:
            digest.update(chunk)
            file.write(chunk)
    return digest.hexdigest()
