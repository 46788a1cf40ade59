"""The replies in one record, under a reading. No other record plays a part."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from maze_explorer.outputs.answers import ANSWERED, CUT_OFF, REQUEST_FAILED, AnswerShape, Reply
from maze_explorer.outputs.envelopes import PROVIDER_KEY, is_envelope, replies_in, replies_of
from maze_explorer.outputs.final_answer import may_be_a_thought
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import BLANK, ITSELF, Fields, Record, decode, fields_of, value_at

NUMBERED = re.compile(r"(\D+?)_?(\d{1,4})")
TABLES = ("csv", "tsv", "xlsx")

_STORED = re.compile(
    r"""\s*+(?:(?P<list>\[\s*+(?:["'{\[]|(?:array|list)\(|None))|\{\s*+["'}]|\[?[A-Z]\w++\(\s*+\w++=)"""
)
_FROM_A_REQUEST = re.compile("resp|reply|completion")
_QUESTION_COLUMN = re.compile("input|prompt|question|query")


def replies_for(record: Record, reading: Reading, shape: AnswerShape) -> list[Reply]:
    """One for each sample, and never none."""
    value, field = record.value, reading.field or ITSELF
    if record.problem:
        # Among lines that are each a reply, one that is no JSON is a reply in prose.
        if field not in (ITSELF, *shape.neutral_keys) or record.raw.startswith(("{", "[")):
            return [Reply(None, problem=f"cannot be read: {record.problem}")]
        value = record.raw
    if value is BLANK:
        return [Reply("", "")]
    if field == ITSELF or not (isinstance(value, dict) or (field.isdigit() and isinstance(value, list))):
        found = replies_of(_stored(value, ITSELF, reading, shape), shape)
    else:
        fields = value if isinstance(value, dict) else fields_of(value)
        # A key that is there but empty does not hand over to the next, which may hold the target.
        key = field if field in fields else next(filter(fields.__contains__, field.split(",")), field)
        found = replies_in(fields, key, _stored(value_at(fields, key), key, reading, shape), shape)
    return [as_read(reply, reading) for reply in found]


def as_read(reply: Reply, reading: Reading) -> Reply:
    if reply.problem:
        return reply
    if reading.prompt_opens_reasoning and is_unclosed(reply):
        return Reply(reply.whole, "", CUT_OFF, "ends within its reasoning")
    if reading.parse:
        return _parsed(reply, reading.parse)
    if reply.whole == "" and reply.status == ANSWERED and not reply.is_finished:
        # A table writes a missing value as an empty cell, and many scripts do so for a request that fails.
        is_lost = reading.form in TABLES or _FROM_A_REQUEST.search(reading.field or ITSELF)
        return reply._replace(status=REQUEST_FAILED) if is_lost else reply
    return reply


def is_unclosed(reply: Reply) -> bool:
    """Whether it would be a thought that was cut off, had the prompt opened one."""
    is_unmarked = isinstance(reply.whole, str) and reply.answer == reply.whole
    return is_unmarked and not reply.is_finished and may_be_a_thought(reply.whole)


def _parsed(reply: Reply, parse: Any) -> Reply:
    try:
        answer = parse(reply.whole)
    except Exception as error:
        return reply._replace(problem=f"made parse raise {error!r:.200}")
    return reply._replace(answer=None if isinstance(answer, str) and not answer.strip() else answer)


def _stored(value: Any, key: str, reading: Reading, shape: AnswerShape) -> Any:
    """An envelope or a list of samples that was saved as text. What a model wrote as JSON stays text."""
    if not isinstance(value, str) or not (start := _STORED.match(value)):
        return value
    is_table = reading.form in TABLES
    is_printed = not start["list"] and not start[0].lstrip().startswith("{")
    if is_printed or is_table or (start["list"] and key.endswith("s")) or PROVIDER_KEY.search(value):
        with suppress(ValueError):
            held = decode(value.strip())
            if isinstance(held, dict):
                return held if not held or is_envelope(fields_of(held), shape) else value
            # ["A", "C"] names two exits.
            return held if key.endswith("s") or any(len(str(item)) > 1 for item in held) else value
    return value


def unstacked(records: Iterable[Record], field: str) -> Iterator[Record]:
    """A record for each of the columns `field`_1, `field`_2 and so on, with the others of its number."""
    for record in records:
        if not isinstance(row := record.value, dict) or field in row:
            yield record
            continue
        groups = numbered_columns(row)
        if not (numbers := sorted(groups.get(field, ()))):
            yield record
            continue
        stems = [stem for stem, own in groups.items() if sorted(own) == numbers]
        taken = {key for stem in stems for key in groups[stem].values()}
        shared = {key: value for key, value in row.items() if key not in taken}
        are_samples = not any(map(_QUESTION_COLUMN.search, stems))
        for number in numbers:
            own = {stem: row[groups[stem][number]] for stem in stems}
            yield record._replace(value=shared | own, is_sample=are_samples and number > numbers[0])


def numbered_columns(row: Fields) -> dict[str, dict[int, str]]:
    """By their stem and their number."""
    groups: dict[str, dict[int, str]] = {}
    for found in filter(None, map(NUMBERED.fullmatch, row)):
        groups.setdefault(found[1], {})[int(found[2])] = found[0]
    return groups
