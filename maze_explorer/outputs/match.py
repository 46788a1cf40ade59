"""Which row of the dataset each output answers. What it answers plays no part."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError, WrongSplitError
from maze_explorer.outputs.ids import Id, name_in, number_in, row_parts
from maze_explorer.outputs.note import Doubt, Note, Warn, warning
from maze_explorer.outputs.reading import ALL, BATCHES, PASSES, READABLE, WRITTEN, Reading
from maze_explorer.outputs.record import LABEL
from maze_explorer.plurals import counted
from maze_explorer.validation import one_of

NO_ROW = -1
BY_QUESTION, BY_NAME, BY_NUMBER, BY_LINE = ("question", "name", "number", "line")

Question = tuple[Hashable, ...]
Key = Question | Id
Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]

_PROBE = 2000
_MOST_SAMPLES = 64
_ARRANGEMENTS = {
    WRITTEN: "by line",
    ALL: "by line, with blank lines as empty outputs",
    READABLE: "by line, with unreadable lines taking no row",
    BATCHES: "in order, with each list as a batch",
    PASSES: "by line, starting over after the last row",
}


class Catalogue(ABC):
    """What a task tells of a dataset's rows."""

    question_name: str
    """What a logged question is, as `match` calls it."""
    judges_own_questions = False
    """A logged question is enough for a verdict, even if no row has it."""

    @property
    @abstractmethod
    def stated_sizes(self) -> Mapping[str, int]:
        """Of the splits that have rows, without reading or downloading more than it must."""

    @abstractmethod
    def size(self, split: str) -> int: ...

    @abstractmethod
    def rows_by(self, method: str, split: str, most: int | None = None) -> Mapping[Hashable, int]:
        """By each row's question, or by its names as `name_in` gives them. At least the first `most`."""

    def usual_split(self, split: str | None) -> str | None:
        """None where there are no rows to match."""
        return usual_split(self.stated_sizes, split) if self.stated_sizes else None


@dataclass(frozen=True)
class Keys:
    """What each output says of its row, and where it stands."""

    keys: Sequence[Key]
    turns: Rows
    """The place of its question in the file. The samples in one record share it."""
    blank: Flags
    readable: Flags
    """A failed request is, since it has its line all the same."""


@dataclass(frozen=True)
class Matching:
    """For each output: its row or NO_ROW, and whether it counts, which a blank line need not."""

    reading: Reading
    method: str
    how: str
    rows: Rows
    kept: Flags
    size: int
    is_certain: bool = False
    """Only a row's own id or question tells one dataset from another: file names and numbers recur."""
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[Note, ...] = ()
    has_own_questions: bool = False
    """An output is judged on the question that it carries, whether or not a row has that."""

    @property
    def split(self) -> str | None:
        return self.reading.split if self.size else None

    @property
    def counts(self) -> dict[str, int]:
        rows = self.rows[self.kept]
        found = rows[rows != NO_ROW]
        matched = len(np.unique(found))
        return {
            "matched": matched,
            "missing": self.size - matched,
            "repeated": len(found) - matched,
            "unmatched": len(rows) - len(found),
        }


def match_rows(given: Keys, reading: Reading, catalogue: Catalogue) -> Matching:
    """Its reading has the split, and the way that ids or lines count."""
    keys, title = given.keys, "the index" if reading.match == LABEL else repr(reading.match)
    if any(type(key) is tuple for key in keys):
        return _by_question(given, reading, catalogue)
    if not catalogue.stated_sizes:
        carried = f", or outputs that carry their {catalogue.question_name}" * catalogue.judges_own_questions
        raise SettingsError("dataset", f"it has no rows to match the outputs to. Give one that has{carried}")
    names = [name_in(key) if isinstance(key, str) and not key.isdigit() else None for key in keys]
    if any(names):
        split, rows, notes = look_up(names, BY_NAME, reading.split, catalogue)
        if split and (rows != NO_ROW).any():
            is_certain = not any(".png" in str(key).lower() for key in keys[:_PROBE])
            reading, size = replace(reading, split=split), catalogue.size(split)
            return Matching(reading, BY_NAME, f"by {title}", rows, ~given.blank, size, is_certain, (), notes)
    if (split := catalogue.usual_split(reading.split)) is None:
        raise unclear_split(catalogue.stated_sizes)
    chosen, size = replace(reading, split=split), catalogue.size(split)
    matching = (
        _by_line(given, chosen, size) if reading.match == BY_LINE else _by_number(given, chosen, size, title)
    )
    return replace(matching, doubts=(*_other_splits(matching, catalogue), *matching.doubts))


def look_up(
    keys: Sequence[Hashable], method: str, asked: str | None, catalogue: Catalogue
) -> tuple[str | None, Rows, tuple[Note, ...]]:
    """The split that has these names or questions, and their rows in it."""
    usual, sizes = catalogue.usual_split(asked), catalogue.stated_sizes
    wanted = len(keys) - keys.count(None)
    found: dict[str, Rows] = {}
    for split in sorted(sizes, key=lambda name: (name != usual, sizes[name])):
        # A large split that was not asked for is read in full only if its start gives a reason.
        if split == usual or any(map(catalogue.rows_by(method, split, _PROBE).__contains__, keys)):
            known = catalogue.rows_by(method, split)
            found[split] = np.array([known.get(key, NO_ROW) for key in keys], np.int64)
            if 2 * (found[split] != NO_ROW).sum() > wanted:
                break
    counts = {split: int((rows != NO_ROW).sum()) for split, rows in found.items()}
    best = max(counts, key=counts.__getitem__, default=None)
    if best is None or (usual is None and asked is not None):
        return None, np.full(len(keys), NO_ROW), ()
    if asked is None or best == asked:
        return best, found[best], ()
    elsewhere = f"{counts[best]:,} of the outputs belong to the {best} split"
    if not counts[asked] and not catalogue.judges_own_questions:
        raise WrongSplitError(f"{elsewhere}, and none to {asked}", best)
    return asked, found[asked], (warning("other_split", f"{elsewhere}.", "To score those", split=best),)


def _by_question(given: Keys, reading: Reading, catalogue: Catalogue) -> Matching:
    questions = [key if type(key) is tuple else None for key in given.keys]
    split, rows, notes = look_up(questions, BY_QUESTION, reading.split, catalogue)
    reading, size = replace(reading, split=split or reading.split), catalogue.size(split) if split else 0
    lacking = np.array([each is None for each in questions]) & given.readable & ~given.blank
    if size and lacking.any():
        rows = np.where(lacking, _within(_in_turn(given.turns, ~given.blank), size), rows)
        text = f"{counted(int(lacking.sum()), 'output has', 'outputs have')} no {catalogue.question_name}"
        notes += (warning("no_question", f"{text}, unlike the others. Such outputs were matched by line."),)
    how = f"by their {catalogue.question_name}"
    return Matching(
        reading, BY_QUESTION, how, rows, ~given.blank, size, True, (), notes, catalogue.judges_own_questions
    )


def _by_number(given: Keys, reading: Reading, size: int, title: str) -> Matching:
    ids: Sequence[Id] = [None if isinstance(key, tuple) else key for key in given.keys]
    parts = row_parts([*ids[:_PROBE], *ids[-_PROBE:]], size)
    reading = reading.completed(id_part=next(iter(parts), 1))
    numbers = np.array([number_in(each, reading.id_part or 1) for each in ids], np.int64)
    distinct = np.unique(numbers[numbers >= 0])
    has_zero, has_last = 0 in distinct, size in distinct
    counts_from_one = not has_zero and (has_last or len(distinct) == distinct.max(initial=0))
    reading = reading.completed(first_id=int(counts_from_one))
    first = reading.first_id or 0
    reason = f"The ids may count from {1 - first}."
    warn = Warn.UNLESS_WORSE if not has_zero and not has_last else Warn.IF_BETTER
    doubts = (Doubt("first_id", reason, warn, {"first_id": 1 - first}),) * (first < 2 and not has_zero)
    for part in set(parts) - {reading.id_part}:
        changes = {"id_part": part, "first_id": None}
        doubts += (Doubt("id_part", f"Number {part} in an id may be its row.", Warn.IF_BETTER, changes),)
    rows = _within(np.where(numbers < 0, NO_ROW, numbers - first), size)
    how = f"by {title}" + f", counted from {first}" * bool(first)
    return Matching(reading, BY_NUMBER, how, rows, ~given.blank, size, False, doubts)


def _by_line(given: Keys, reading: Reading, size: int) -> Matching:
    """The arrangement that gives each row one line, if there is one."""
    turns, written = given.turns, ~given.blank
    # Blank lines after the split's last row are just blank lines.
    every = written | (turns < size) if turns[-1] + 1 >= size else written
    placed = {WRITTEN: written, ALL: every, READABLE: given.readable & written}
    orders = {name: _in_turn(turns, flags) for name, flags in placed.items()}
    orders[BATCHES] = _in_turn(np.arange(len(turns)), written)
    counts = {name: int(order.max()) + 1 for name, order in orders.items()}
    count, lengths = counts[WRITTEN], np.unique(turns[written], return_counts=True)[1]
    ends_short = len(lengths) > 1 and set(lengths[:-1]) == {lengths[0]} and lengths[-1] < lengths[0]
    fitting = [name for name in orders if counts[name] == size and (name != BATCHES or count > 1)]
    reading = reading.completed(
        lines=next(iter(fitting), BATCHES if ends_short and count < size else WRITTEN)
    )
    lines = reading.lines or WRITTEN
    reading = reading.completed(samples=count // size if lines == WRITTEN and count % size == 0 else 1)
    order, samples = orders.get(lines, orders[WRITTEN]), reading.samples or 1
    rows = np.where(order < 0, NO_ROW, order // samples % size if lines == PASSES else order // samples)
    how = _ARRANGEMENTS[lines] + f", with {samples} lines in a row for each" * (samples > 1)
    kept = every if lines == ALL else written
    return Matching(
        reading, BY_LINE, how, _within(rows, size), kept, size, False, (*_other_lines(reading, counts, size),)
    )


def _other_lines(reading: Reading, counts: Mapping[str, int], size: int) -> Iterator[Doubt]:
    def doubt(reason: str, warn: Warn, lines: str, samples: int = 1) -> Doubt:
        return Doubt("lines", reason, warn, {"lines": lines, "samples": samples})

    count = counts[WRITTEN]
    if count > size:
        reason = "The lines may go through the split several times."
        yield doubt(reason, Warn.UNLESS_WORSE if count % size == 0 else Warn.IF_BETTER, PASSES)
    if reading.lines in (ALL, READABLE):
        yield doubt("Each line that is not blank may take a row.", Warn.IF_BETTER, WRITTEN)
    if reading.lines == BATCHES:
        yield doubt("Each list may hold the samples of one row.", Warn.UNLESS_WORSE, WRITTEN)
    elif count < counts[BATCHES]:
        yield doubt("Each list may be a batch of several rows.", Warn.IF_BETTER, BATCHES)
    for samples in range(2, min(_MOST_SAMPLES, count // 2) + 1) if count != size else ():
        if count % samples == 0 and count // samples < size:
            yield doubt(f"Each row may have {samples} lines.", Warn.IF_BETTER, WRITTEN, samples)


def _other_splits(matching: Matching, catalogue: Catalogue) -> Iterator[Doubt]:
    """A training split is large, and seldom scored, so it takes as many outputs as it has rows."""
    for split, size in catalogue.stated_sizes.items():
        if split != matching.split and (split != "train" or size == matching.kept.sum()):
            changes = {"split": split} | (
                {"lines": None, "samples": None} if size == matching.kept.sum() else {}
            )
            yield Doubt("other_split", f"The outputs may answer the {split} split.", Warn.IF_BETTER, changes)


def _in_turn(turns: Rows, placed: Flags) -> Rows:
    """The turns that are placed, counted from 0."""
    taken = np.unique(turns[placed])
    return np.where(np.isin(turns, taken), np.searchsorted(taken, turns), NO_ROW)


def _within(rows: Rows, size: int) -> Rows:
    return np.where((rows >= 0) & (rows < size), rows, NO_ROW)


def usual_split(splits: Collection[str], split: str | None) -> str | None:
    """The one that was asked for, else test, else the only one."""
    if split is None:
        return "test" if "test" in splits else next(iter(splits)) if len(splits) == 1 else None
    if one_of("split", split, SPLITS) not in splits:
        raise SettingsError("split", f"the dataset has no {split} rows; use {' or '.join(splits)}")
    return split


def unclear_split(splits: Collection[str]) -> SettingsError:
    return SettingsError("split", f"the dataset has no test rows; use {' or '.join(splits)}")
