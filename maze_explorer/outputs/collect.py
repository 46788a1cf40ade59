"""All of a file's outputs: each reply's answer, its status, and what it says of its row."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from maze_explorer.errors import DataError
from maze_explorer.outputs.answers import ANSWERED, STATUSES, AnswerShape, Reply
from maze_explorer.outputs.ids import id_in, id_in_broken
from maze_explorer.outputs.match import BY_LINE, Key, Keys, Question
from maze_explorer.outputs.note import Note
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import BLANK, MAX_ROWS, Fields, Record, fields_of, too_many_rows, value_at
from maze_explorer.outputs.replies import replies_for

_BATCH_RECORDS = 16
"""Each step is quicker over a few records at a time, since its code stays in the processor's cache."""
_CODES = {status: code for code, status in enumerate(STATUSES)}


class Parsed(Protocol):
    @property
    def problem(self) -> str | None:
        """Why it holds no answer."""


Answer = TypeVar("Answer", bound=Parsed)


class Parser(Protocol[Answer]):
    """The task's part in reading one record. Both methods are pure."""

    shape: AnswerShape

    def parse(self, reply: Reply, record: Record, reading: Reading) -> Answer: ...

    def question(self, fields: Fields, answer: Answer, reading: Reading) -> Question | None:
        """The one that was logged in the field `reading.match`."""


@dataclass(frozen=True)
class Outputs(Generic[Answer]):
    """Each sequence has an element for each output."""

    name: str
    answers: Sequence[Answer]
    keys: Keys
    lines: NDArray[np.int64]
    shards: NDArray[np.int64]
    statuses: NDArray[np.int8]
    """Places in STATUSES."""
    problems: NDArray[np.object_]
    """Why there is no reply, or None."""
    notes: tuple[Note, ...]


def collect(
    name: str,
    records: Iterable[Record],
    reading: Reading,
    parser: Parser[Answer],
    observe: Callable[[int, Record, Reply], None] | None = None,
) -> Outputs[Answer]:
    """`observe` hears of each output, with its place, its record and its reply."""
    answers: list[Answer] = []
    keys: list[Key] = []
    table: list[tuple[Any, ...]] = []
    notes: list[Note] = []
    in_turns = _in_turns(records, notes)
    while batch := list(islice(in_turns, _BATCH_RECORDS)):
        found = [
            (reply, record, turn)
            for turn, record in batch
            for reply in replies_for(record, reading, parser.shape)
        ]
        parsed = [parser.parse(reply, record, reading) for reply, record, _ in found]
        keys += [_key(each[1], answer, reading, parser) for each, answer in zip(found, parsed, strict=True)]
        answers += parsed
        for (reply, record, turn), answer in zip(found, parsed, strict=True):
            if observe:
                observe(len(table), record, reply)
            blank, status = record.value is BLANK, _CODES[reply.status]
            readable = reply.status != ANSWERED or not (answer.problem or blank)
            table.append((turn, blank, readable, record.line, record.shard, status, reply.problem))
        if len(table) > MAX_ROWS:
            raise too_many_rows(name)
    if all(blank for _, blank, *_ in table):
        raise DataError(name, "holds no predictions")
    kinds = (np.int64, bool, bool, np.int64, np.int64, np.int8, object)
    turns, blanks, readables, *columns = map(np.array, zip(*table, strict=True), kinds)
    lines, shards, statuses, problems = columns
    return Outputs(
        name, answers, Keys(keys, turns, blanks, readables), lines, shards, statuses, problems, tuple(notes)
    )


def _in_turns(records: Iterable[Record], notes: list[Note]) -> Iterator[tuple[int, Record]]:
    turn = -1
    for record in records:
        if record.unfinished and turn >= 0:
            text = f"Line {record.line:,} is only half written, and is left out."
            notes.append(Note("unfinished_line", text))
        else:
            turn += not record.is_sample
            yield turn, record


def _key(record: Record, answer: Answer, reading: Reading, parser: Parser[Answer]) -> Key:
    if (match := reading.match or BY_LINE) == BY_LINE:
        return None
    if record.problem:
        return id_in_broken(record.raw, match)
    fields = record.value if isinstance(record.value, dict) else fields_of(record.value)
    value = value_at(fields, match)
    if type(value) is int:
        return value
    question = parser.question(fields, answer, reading)
    return id_in(value) if question is None else question
