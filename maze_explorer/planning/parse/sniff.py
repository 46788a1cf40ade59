"""The planning parts of a reading, from the numbers in a file's first outputs and the maze.

Taking cells for token ids, or ids for cells, scores 0% without any error.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from maze_explorer.errors import SettingsError
from maze_explorer.maze.search import around
from maze_explorer.outputs.note import Doubt, Note, Sniffed, Warn
from maze_explorer.outputs.reading import CELLS, IDS, NONE, OWN, WIDEST, Reading
from maze_explorer.planning.example import TOKEN_OFFSET, Example
from maze_explorer.planning.parse.walks import counts_by_widest
from maze_explorer.planning.parse.written_tokens import LARGEST, SETTLED
from maze_explorer.planning.tokens import BOS, CLS, EOS, PAD

_OFFSETS = {CELLS: 0, IDS: TOKEN_OFFSET}
_OTHER_OFFSETS = range(1, 33)
_FILLERS = (-1, -100, 0)
_CLEAR_LEAD = 0.1
_OVERWHELMING_LEAD = 0.25
_ENOUGH_ROWS = 5
_STARTS = [token + TOKEN_OFFSET for token in (PAD, CLS, BOS)]


class Written(NamedTuple):
    """One output's numbers."""

    walk: Sequence[int]
    subgoals: Sequence[int]
    """Those that were logged with it."""
    row: Example
    """The one in its place. Only its maze and its first subgoal count."""
    numbered_by: str | None = None

    def cell(self, number: int, offset: int) -> int:
        if not (self.row.frame and counts_by_widest(offset > 0, self.numbered_by)):
            return number - offset
        row, column = self.row.frame.position(number - offset)
        return row * self.row.maze.width + column if column < self.row.maze.width else -1

    def is_free(self, number: int, offset: int) -> bool:
        return self.row.maze.is_free(self.cell(number, offset))


def sniff_numbers(
    rows: Sequence[Written],
    subgoal_key: str,
    known: Collection[tuple[int, ...]],
    reading: Reading,
    unclear: str | None = None,
) -> Sniffed:
    """`known` has the rows' subgoals. Numbers that could be either are `unclear`, or else refused."""
    rows = [row._replace(numbered_by=reading.numbered_by) for row in rows if row.walk]
    if reading.token_offset is not None:
        reading = reading.completed(values=IDS)
    reading = reading.completed(subgoal_values=_subgoal_values(rows, subgoal_key, known))
    notes: tuple[Note, ...] = ()
    if reading.values is None:
        reading, notes = _values(rows, reading, unclear)
    # One row of ids with its subgoals shows no layout, so it is read as xlm-core's metric reads it.
    shown = [] if len(rows) == 1 and subgoal_key and reading.values == IDS else rows
    started = [_has_start(row, reading) for row in rows]
    reading = reading.completed(
        subgoal_values=reading.values if subgoal_key else CELLS,
        padding=_padding(shown, reading.values == CELLS and not any(row.is_free(0, 0) for row in rows)),
        # xlm-core's metric fails an id of a start token, which is right for one that strays into a few rows.
        skip_start=reading.values != IDS or (bool(shown) and 2 * sum(started) > len(rows)),
    )
    return Sniffed(reading, tuple(_doubts(rows, any(started), reading)), notes)


def _values(
    rows: Sequence[Written], reading: Reading, unclear: str | None
) -> tuple[Reading, tuple[Note, ...]]:
    """By how many numbers are free cells, and how many walks start on their subgoal, under each offset."""
    paths = [_plain(row.walk) for row in rows]
    if 2 * sum(map(bool, paths)) <= len(paths):
        return replace(reading, values=_hint(rows, "") or CELLS), ()
    goal_offset = _OFFSETS.get(reading.subgoal_values or "")
    firsts = [
        (goals[0] - goal_offset if goal_offset is not None else None)
        if (goals := _plain(row.subgoals))
        else next(iter(row.row.subgoals), None)
        for row in rows
    ]
    # In a maze without a border, the first cells can be free.
    cells = [[value for value in row.walk if value >= TOKEN_OFFSET or row.is_free(value, 0)] for row in rows]
    seen = {0: cells, TOKEN_OFFSET: paths}
    free = {offset: _free_share(rows, seen[offset], offset) for offset in seen}
    fit = {
        name: free[offset] + _start_share(rows, seen[offset], firsts, offset)
        for name, offset in _OFFSETS.items()
    }
    lead, likelier = abs(fit[CELLS] - fit[IDS]), max(fit, key=fit.__getitem__)
    shares = f"as cells, {free[0]:.0%} of them are free cells; as ids, {free[TOKEN_OFFSET]:.0%}"
    hint, offset = _hint(rows, reading.field or ""), None
    if len(rows) >= _ENOUGH_ROWS and max(free.values()) < 1 - _CLEAR_LEAD:
        offset = next((each for each in _OTHER_OFFSETS if _free_share(rows[:50], paths, each) == 1), None)
    if offset:
        values = IDS
    elif hint and (lead < _OVERWHELMING_LEAD or len(rows) < _ENOUGH_ROWS):
        values = hint
    elif lead >= max(_CLEAR_LEAD, min(1, 1.5 / sum(map(len, paths)))):  # One wall proves nothing.
        values = likelier
    elif unclear:
        values = unclear
    else:
        raise SettingsError(
            "values",
            f"are these numbers cells, or token ids (cell + {TOKEN_OFFSET})? "
            f"The file does not show it: {shares}. "
            "Choose cells or ids, and check that the run was made on this maze",
        )
    reading = replace(reading, values=values, token_offset=offset)
    title = f"token ids (cell + {offset or TOKEN_OFFSET})" if values == IDS else CELLS
    note = Note("values", f"Numbers are read as {title}: {shares}.")
    reading = reading.completed(eos_id=offset and _end_token(rows, offset))
    return reading.completed(bos_id=_own_bos(rows, offset or _OFFSETS[values])), (note,)


def _plain(numbers: Sequence[int]) -> list[int]:
    """Without the values that are special tokens as ids, and border walls or padding as cells."""
    return [value for value in numbers if value >= TOKEN_OFFSET]


def _free_share(rows: Sequence[Written], sequences: Sequence[Sequence[int]], offset: int) -> float:
    # Distinct values, so that a model that repeats one token does not decide alone.
    free = [
        row.is_free(value, offset) for row, each in zip(rows, sequences, strict=False) for value in set(each)
    ]
    return sum(free) / max(1, len(free))


def _start_share(
    rows: Sequence[Written], paths: Sequence[Sequence[int]], firsts: Sequence[int | None], offset: int
) -> float:
    starts = [
        row.cell(path[0], offset) == first
        for row, path, first in zip(rows, paths, firsts, strict=True)
        if path
    ]
    return sum(starts) / len(starts)


def _subgoal_values(rows: Sequence[Written], key: str, known: Collection[tuple[int, ...]]) -> str | None:
    """Subgoals can be cells beside a walk of ids. None leaves them to be read like the walk."""
    if not (goals := [own for row in rows if (own := _plain(row.subgoals))]):
        return None
    fit = {
        name: _free_share(rows, [_plain(row.subgoals) for row in rows], offset)
        + sum(tuple(value - offset for value in own) in known for own in goals) / len(goals)
        for name, offset in _OFFSETS.items()
    }
    if key.endswith("ids") and fit[CELLS] - fit[IDS] < (_CLEAR_LEAD if len(goals) >= _ENOUGH_ROWS else 1):
        return IDS
    return None if fit[CELLS] == fit[IDS] else max(fit, key=fit.__getitem__)


def _hint(rows: Sequence[Written], key: str) -> str | None:
    """What the file's layout says, apart from the maze."""

    def most_hold(*values: int) -> bool:
        return 2 * sum(any(value in row.walk for value in values) for row in rows) > len(rows)

    if most_hold(SETTLED + BOS, SETTLED + EOS, SETTLED + PAD) or key.endswith(CELLS):
        return CELLS
    end = EOS + TOKEN_OFFSET
    is_ended = 2 * sum(end in row.walk and not _steps_onto(end, row) for row in rows) > len(rows)
    return IDS if key.endswith(IDS) or is_ended else None


def _steps_onto(cell: int, written: Written) -> bool:
    """As a cell, from a neighbour or as the start."""
    at, maze = written.walk.index(cell), written.row.maze
    return maze.is_free(cell) and (not at or written.walk[at - 1] in around(maze)[cell])


def _own_bos(rows: Sequence[Written], offset: int) -> int | None:
    """A number that is no cell, after which most walks set out: again, if their subgoals came first."""
    marks: Counter[int] = Counter()
    for row, walk in ((row, row.walk) for row in rows):
        cells = [at for at, value in enumerate(walk[:80]) if row.is_free(value, offset)]
        gap = next((at + 1 for at in cells if at + 1 not in cells), len(walk))
        if gap + 1 < len(walk) and walk[gap + 1] == walk[cells[0]] and walk[gap] >= 0:
            marks[walk[gap]] += 1
        elif offset not in _OFFSETS.values() and cells and cells[0] and walk[cells[0] - 1] >= 0:
            marks[walk[cells[0] - 1]] += 1
    mark, count = next(iter(marks.most_common(1)), (None, 0))
    return mark if 2 * count > len(rows) and mark != BOS + TOKEN_OFFSET else None


def _padding(rows: Sequence[Written], may_be_zero: bool) -> str:
    """A number that fills up a matrix, or ends several rows. In one stray row it is a bad step."""
    is_matrix = len(rows) > 1 and len({len(row.walk) for row in rows}) == 1
    for filler in _FILLERS[: 2 + may_be_zero]:
        ends = [list(row.walk[-2:]) for row in rows if row.walk[-1] == filler]
        if ([filler] * 2 in ends and (is_matrix or len(ends) > 1)) or (filler and 4 * len(ends) > len(rows)):
            return str(filler)
    return NONE


def _has_start(row: Written, reading: Reading) -> bool:
    bos = BOS + TOKEN_OFFSET if reading.bos_id is None else reading.bos_id
    starts = (*_STARTS, bos, reading.pad_id)
    return any(each and (each[0] in starts or bos in each) for each in (row.walk, row.subgoals))


def _doubts(rows: Sequence[Written], has_starts: bool, reading: Reading) -> Iterator[Doubt]:
    if any(max(row.walk) > -LARGEST for row in rows):
        other = CELLS if reading.values == IDS else IDS
        filler = _padding(rows, False)
        changes = {"values": other} | ({} if filler in (NONE, reading.padding) else {"padding": filler})
        yield Doubt("other_values", f"The numbers may be {other}.", Warn.IF_BETTER, changes)
        if any(row.row.maze.width < row.row.board.width for row in rows):
            by_widest = counts_by_widest(reading.values == IDS, reading.numbered_by)
            reason = (
                f"The numbers may count by the width of {'their own' if by_widest else 'the widest'} grid."
            )
            yield Doubt(
                "numbered_by", reason, Warn.UNLESS_WORSE, {"numbered_by": OWN if by_widest else WIDEST}
            )
    if has_starts and not reading.skip_start:
        reason = "Some outputs have a start token or a prompt, which fails them, as in xlm-core's metric."
        yield Doubt("start_tokens", reason, Warn.IF_DIFFERENT, {"skip_start": True})
    offset = _OFFSETS[reading.values or CELLS] if reading.token_offset is None else reading.token_offset
    end = _end_token(rows, offset)
    if end not in (None, reading.eos_id) and not (reading.values == IDS and end in (0, 3)):
        reason = f"Many walks end in {end}, which is no free cell."
        yield Doubt("end_token", reason, Warn.IF_BETTER, {"eos_id": end})


def _end_token(rows: Sequence[Written], offset: int) -> int | None:
    """The number that most often follows a walk's last cell."""
    ends: Counter[int] = Counter()
    for row, walk in ((row, row.walk) for row in rows[:50]):
        last = next((at for at in reversed(range(len(walk))) if row.is_free(walk[at], offset)), len(walk))
        ends.update(value for value in walk[last + 1 : last + 2] if value >= 0)
    return max(ends, key=ends.__getitem__, default=None)
