"""The rows that predictions are scored against: a dataset's split, or the one that settings would give."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import orjson

from maze_explorer.datasets.jsonl import parse_line
from maze_explorer.datasets.text import stamp_of
from maze_explorer.errors import SettingsError
from maze_explorer.planning.dataset.opening import SOURCE_ROW, JsonlSplit, PlanningDataset
from maze_explorer.planning.example import Example
from maze_explorer.planning.marks import FREE, START, drawn
from maze_explorer.planning.sampling.stream import MAX_BROWSED_ROWS, iter_examples, row_stream
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress, no_progress

Reference = PlanningDataset | PlanningSettings
_Summary = tuple[tuple[int, ...], int, Any]

_REPORT_EVERY = 2000
_PATH = '{"path":'
_SUBGOALS = re.compile(r'"subgoals": ?\[([^\]]++)\]')


@dataclass(frozen=True)
class Targets:
    """`subgoals` has each row's, or those of the first rows only where `size` is larger."""

    split: str | None
    size: int
    subgoals: Sequence[tuple[int, ...]]
    path_digests: Sequence[int]
    example: Callable[[int], Example]
    held: Sequence[Example] = ()
    """The rows that have mazes of their own. To save memory, each path is an array."""
    origin: tuple[Any, ...] = (None, None, 0)
    """What `load_targets` was given."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Its digests hold in one process only."""
        return load_targets, self.origin

    def __len__(self) -> int:
        return len(self.subgoals)

    @cached_property
    def rows(self) -> dict[Any, int]:
        """The first row that has these subgoals or, where each has its own maze, this `grid_key`."""
        if self.held:
            return _by_grid(self.held)
        return {subgoals: row for row, subgoals in reversed(list(enumerate(self.subgoals)))}


def grid_key(codes: bytes, subgoals: Sequence[int] = ()) -> tuple[Any, ...]:
    """Free cells at its ends do not count, since they may be spaces that were lost."""
    return "grid", hash(codes.strip(bytes([FREE]))), *(() if START in codes else subgoals)


def _by_grid(held: Sequence[Example]) -> dict[Any, int]:
    """A maze without its subgoals names a row only if no other row has it."""
    rows: dict[Any, int] = {}
    bare = [grid_key(drawn(row.maze)) for row in held]
    counts = Counter(bare)
    for index, (row, key) in enumerate(zip(held, bare, strict=True)):
        marked = [grid_key(drawn(row.maze, row.subgoals))] * (len(row.subgoals) == 2)
        for each in ((*key, *row.subgoals), *marked, *[key] * (counts[key] == 1)):
            rows.setdefault(each, index)
    return rows


def _targets(split: str, size: int, rows: Sequence[_Summary], example: Callable[[int], Example]) -> Targets:
    subgoals, digests, held = zip(*rows, strict=True)
    return Targets(split, size, subgoals, digests, example, held if held[0] else ())


def path_digest(cells: Sequence[int] | np.ndarray) -> int:
    """Of the path as JSON, so that a file's paths need not be parsed."""
    return hash(orjson.dumps(cells, option=orjson.OPT_SERIALIZE_NUMPY))


_in_use: WeakValueDictionary[object, Targets] = WeakValueDictionary()
"""The checkpoints of a run share one reading of their split."""


def stated_sizes(reference: Reference) -> dict[str, int]:
    """Of the splits that have rows. What a dataset records spares reading them."""
    if isinstance(reference, PlanningSettings):
        return {split: size for split, size in reference.split_sizes.items() if size}
    recorded = (
        reference.settings.split_sizes if reference.settings and "split_sizes" in reference.manifest else {}
    )
    return {
        split: recorded.get(split) or reference.store.row_count(reference.splits, split)
        for split in reference.splits
    }


def load_targets(
    reference: Reference, split: str | None, most: int, progress: Progress = no_progress
) -> Targets:
    """At most `most` rows are read or generated."""
    if split is None:
        return Targets(None, 0, (), (), ().__getitem__)
    stamp = None if isinstance(reference, PlanningSettings) else stamp_of(reference.splits[split].path)
    if (targets := _in_use.get(key := (reference, split, most, stamp))) is None:
        if isinstance(reference, PlanningSettings):
            targets = _generated(reference, split, min(most, MAX_BROWSED_ROWS), progress)
        else:
            targets = _stored(reference, split, most, progress)
        targets = _in_use[key] = replace(targets, origin=(reference, split, most))
    return targets


def _stored(dataset: PlanningDataset, split: str, most: int, progress: Progress) -> Targets:
    rows = dataset.splits[split]
    if isinstance(rows, JsonlSplit) and not dataset.has_many_mazes:
        read = [*islice(_summaries(rows, progress), most)]
    else:
        read = [*map(_summary, islice(rows, most))]
    return _targets(split, len(read) if len(read) < most else len(rows), read, rows.__getitem__)


def source_rows(reference: Reference, split: str | None) -> list[int]:
    """For a probe that was made from test rows, each row's source. -1 where it names none."""
    rows = (
        reference.splits[split]
        if split and isinstance(reference, PlanningDataset) and reference.probe
        else None
    )
    if not isinstance(rows, JsonlSplit):
        return []
    given = [row.get(SOURCE_ROW) for _, row in rows.file]
    sources = [int(each) if type(each) in (int, float) and 0 <= each < 2**53 else -1 for each in given]
    return sources if max(sources) >= 0 else []


def _generated(settings: PlanningSettings, split: str, most: int, progress: Progress) -> Targets:
    size = settings.split_sizes[split]
    rows: list[_Summary] = []
    try:
        for example in islice(iter_examples(settings, split), most):
            if len(rows) % _REPORT_EVERY == 0:
                progress(len(rows), min(size, most))
            rows.append(_summary(example))
    except SettingsError:
        # The maze cannot fill the split. The explorer shows the rows that exist, so those are scored.
        rows = [*map(_summary, row_stream(settings, split).head(min(size, most)))]
        size = len(rows)
    return _targets(split, size, rows, lambda row: row_stream(settings, split).row(row))


def _summary(example: Example) -> _Summary:
    path: Any = np.array(example.path, np.int32)
    return example.subgoals, path_digest(path), example.frame and replace(example, path=path)


def _summaries(split: JsonlSplit, progress: Progress) -> Iterator[_Summary]:
    """Checks the subgoals alone: to build every example would take longer than scoring."""
    cells = {str(cell): cell for cell in range(split.board.size)}
    cells |= {f" {text}": cell for text, cell in cells.items()}
    size = max(1, split.path.stat().st_size)
    done = 0
    for count, (line, text) in enumerate(split.file.lines()):
        done += len(text)
        if count % _REPORT_EVERY == 0:
            progress(done, size)
        # The path takes nearly all of a row's text, and is not parsed.
        found = _SUBGOALS.match(text, text.rfind('"subgoals"'))
        path = text[len(_PATH) : text.find("]") + 1]
        try:
            if found and text.startswith(_PATH) and text.endswith("}") and "." not in path:
                digest = hash(path.replace(" ", "").encode())
                yield tuple(map(cells.__getitem__, found[1].split(","))), digest, None
                continue
        except KeyError:
            pass
        yield _summary(split.parse(line, parse_line(split.path, line, text)))
