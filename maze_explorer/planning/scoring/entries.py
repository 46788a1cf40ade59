"""Every row's numbers, as written, in a few arrays."""

import re
from array import array
from dataclasses import dataclass, replace
from itertools import chain, compress, islice
from typing import Any

import numpy as np

from maze_explorer.errors import DataError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.scoring.fields import PATH_KEYS, Fields, choose_fields
from maze_explorer.planning.scoring.ragged import Flags, Integers, Ragged
from maze_explorer.planning.scoring.sequences import UnreadableError, sequence_of
from maze_explorer.planning.scoring.sources import BLANK, Rows
from maze_explorer.processes.workers import Progress

NO_INDEX = -1
_SAMPLE_ROWS = 200
_REPORT_EVERY = 2000
_INDEX = re.compile(r"(?:\D*[^\d.])?(\d{1,12})(?:\.0)?")


@dataclass(frozen=True)
class Entries:
    """One element for each row. `problems` holds None, or why the row cannot be read."""

    lines: Integers
    raws: np.ndarray
    problems: np.ndarray
    blank: Flags
    indices: Integers
    has_subgoals: Flags
    subgoals: Ragged
    paths: Ragged

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def readable(self) -> Flags:
        return ~self.problems.astype(bool) & ~self.blank

    def take(self, rows: Integers | Flags) -> "Entries":
        taken: dict[str, Any] = {
            name: column.take(rows) if isinstance(column, Ragged) else column[rows]
            for name, column in vars(self).items()
        }
        return replace(self, **taken)


def read_entries(rows: Rows, field: str | None, maze: Maze, progress: Progress) -> tuple[Entries, Fields]:
    records = iter(rows.records)
    head = list(islice(records, _SAMPLE_ROWS))
    objects = [record.value for record in head if isinstance(record.value, dict)]
    stray = field is None and 2 * len(objects) < sum(record.problem is None for record in head)
    fields = choose_fields([] if stray else objects, field, maze)
    paths, subgoals = _Sequences(maze), _Sequences(maze)
    columns = []
    for count, (line, value, raw, problem) in enumerate(chain(head, records)):
        if count % _REPORT_EVERY == 0:
            # A JSON array on one line does not say how many rows are still to come.
            progress(line, rows.last_line if line <= rows.last_line else 2 * line)
        row = value if isinstance(value, dict) else {}
        own = None if fields.subgoals is None else row.get(fields.subgoals)
        has_subgoals = own is not None and not (isinstance(own, str) and not own.strip())
        if fault := subgoals.add(own if has_subgoals else ()):
            problem, has_subgoals = f"its subgoals cannot be read ({fault})", False
        if problem or value is BLANK:
            paths.add(())
        else:
            problem = paths.add(value, fields) if isinstance(value, dict) else paths.add(value)
        index = NO_INDEX if fields.index is None else _index(row.get(fields.index))
        columns.append((line, raw, problem, value is BLANK, index, has_subgoals))
    if all(column[3] for column in columns):
        raise DataError(rows.name, "holds no predictions")
    types = (np.int64, object, object, bool, np.int64, bool)
    arrays: Any = [
        np.array(column, kind) for column, kind in zip(zip(*columns, strict=True), types, strict=True)
    ]
    return Entries(*arrays, subgoals=subgoals.finish(), paths=paths.finish()), fields  # type: ignore[misc]


class _Sequences:
    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self._values = array("i")
        self._ends = array("q", [0])

    def add(self, value: Any, fields: Fields | None = None) -> str | None:
        """Adds one sequence. If there is none, adds an empty one and returns the reason."""
        try:
            self._extend(_path_in(value, fields, self._maze) if fields else value)
            return None
        except UnreadableError as error:
            return str(error)
        except RecursionError:
            return "it is nested too deeply"
        finally:
            self._ends.append(len(self._values))

    def _extend(self, value: Any) -> None:
        # Most files hold lists of integers, which `fromlist` checks and copies at C speed.
        if type(value) is list and value and type(value[0]) is int and type(value[-1]) is int:
            try:
                return self._values.fromlist(value)
            except (TypeError, OverflowError):
                pass
        return self._values.fromlist(sequence_of(value, self._maze))

    def finish(self) -> Ragged:
        ends = np.array(self._ends)
        return Ragged(np.frombuffer(self._values, np.int32), ends[:-1], ends[1:])


def _path_in(row: dict[str, Any], fields: Fields, maze: Maze) -> Any:
    if fields.steps:
        return [row.get(key) for key in fields.steps]
    keys = fields.paths or PATH_KEYS
    key = next((key for key in keys if key in row), None)
    if key is None or row[key] is None:
        error = f" (error: {str(row['error'])[:200]})" if row.get("error") else ""
        raise UnreadableError(f"it has no value under {key or keys[0]!r}{error}")
    mask: Any = row.get(fields.mask) if fields.mask else None
    if mask is None or isinstance(mask, str):
        return row[key]
    mask = mask.tolist() if hasattr(mask, "tolist") else mask
    path = sequence_of(row[key], maze)
    if not isinstance(mask, list | tuple) or len(mask) != len(path):
        raise UnreadableError("its mask is not as long as its path")
    return list(compress(path, mask))


def _index(value: Any) -> int:
    found = _INDEX.fullmatch(str(value).strip()) if value is not None else None
    return int(found[1]) if found and not found[0].startswith("-") else NO_INDEX
