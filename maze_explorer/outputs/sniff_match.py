"""Which field of a file says what row an output answers: an id, else the logged question, else the line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.outputs.ids import (
    ROW_NAME,
    SAMPLE_KEYS,
    Id,
    id_fields,
    id_in,
    id_rank,
    name_in,
    number_in,
    paths_in,
    row_parts,
)
from maze_explorer.outputs.match import BY_LINE, BY_NAME, BY_QUESTION, NO_ROW, Catalogue, Question, look_up
from maze_explorer.outputs.note import Doubt, Sniffed, Warn
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import LABEL, Fields, Records, plain_name, value_at

_ANY_ID = ("id", "index")
_INSTANCE_ID = re.compile(r"exits-[0-9a-f]{16}")
_BINDING_KEYS = ("custom_id", "uid", "file_name", "filename")
"""If these name no row, the outputs belong to another dataset. Other ids may be a script's own."""
_NAMES_A_ROW = re.compile("problem|task|item|maze|case|prompt|query|puzzle|question|example|row")
_MOST_FIELDS = 50


class Logged(NamedTuple):
    """The field that holds the questions, and each row's."""

    field: str
    questions: Sequence[Question | None]


def sniff_match(
    records: Records, rows: Sequence[Fields], logged: Logged | None, reading: Reading, catalogue: Catalogue
) -> Sniffed:
    """`rows` are the fields of the first records."""
    output = (reading.field or "").split(",")
    if (
        len(splits := {str(row.get("split")) for row in rows}) == 1
        and splits <= catalogue.stated_sizes.keys()
    ):
        reading = reading.completed(split=splits.pop())
    paths = list(dict.fromkeys(path for row in rows for path in paths_in(row)))
    asked = reading.match and plain_name(reading.match)
    if asked == BY_LINE or asked in paths:
        reason = f"The outputs carry their {catalogue.question_name}, which name other rows."
        doubts = [Doubt("other_match", reason, Warn.IF_BETTER, {"match": logged.field})] if logged else []
        return Sniffed(replace(reading, match=asked), tuple(doubts))
    if asked == catalogue.question_name:
        if logged is None:
            raise SettingsError("match", f"the outputs do not carry their {asked}; use id or line")
        return Sniffed(replace(reading, match=logged.field))
    if asked not in (None, *_ANY_ID):
        choices = f"auto, id, line, {catalogue.question_name}, or the field that holds the id"
        raise SettingsError("match", f"use one of {choices}, not {reading.match!r}")

    paths = [path for path in paths if path.partition(".")[0] not in output][:_MOST_FIELDS]
    # A decode history is long to search, and holds no id.
    paths = [
        path for path in paths if path != "history" or any(map(id_in, (row.get(path) for row in rows[:3])))
    ]
    columns = {path: [id_in(value_at(row, path)) for row in rows] for path in paths}
    # A tuple such as (7, reply) starts with its row.
    fields = ["0"] * (output[0].isdigit() and "0" in columns) + id_fields(rows, paths)
    usual = catalogue.usual_split(reading.split)
    size = max([catalogue.size(usual) if usual else 0, *catalogue.stated_sizes.values()])
    spans = {path: span for path, ids in columns.items() if (span := _rows_numbered(ids, size))}
    numbered = [path for path in fields if path in spans and _is_an_id(path, columns[path], records, size)]
    # A field that counts the samples of a row covers few rows.
    numbered = [path for path in numbered if 2 * spans[path] > max(map(spans.__getitem__, numbered))]
    if named := _naming_field(
        {path: columns[path] for path in fields}, bool(numbered or logged), records, reading, catalogue
    ):
        return Sniffed(replace(reading, match=named))
    if logged and not asked:
        return _id_or_question({path: columns[path] for path in numbered}, logged, reading, catalogue)
    if asked and not numbered:
        raise SettingsError("match", "the outputs have no id that names a row; use auto or line")
    match = next(iter(numbered), BY_LINE)
    others = [*(path for path, span in spans.items() if 2 * span > len(rows) or path in fields), BY_LINE]
    doubts = [
        Doubt("other_match", f"The outputs may be meant to match by {path}.", Warn.IF_BETTER, {"match": path})
        for path in others
        if path != match
    ]
    return Sniffed(replace(reading, match=match), tuple(doubts))


def _rows_numbered(ids: Sequence[Id], size: int) -> int:
    """How many rows the ids stand for. 0 unless most are the number of one."""
    part = next(iter(row_parts(ids, size)), None)
    numbers = [number for each in ids if part and 0 <= (number := number_in(each, part)) <= size]
    return len(set(numbers)) if 2 * len(numbers) > len(ids) else 0


def _is_an_id(path: str, ids: Sequence[Id], records: Records, size: int) -> bool:
    key, distinct = path.rpartition(".")[2], len(set(ids))
    if key == LABEL:
        # The index of batches that were joined starts over with each.
        return distinct >= min(2, len(ids)) and (
            distinct == len(list(groupby(ids))) or records.count > 1.5 * size
        )
    names_rows = key == "0" or id_rank(key) is not None or _NAMES_A_ROW.search(key)
    if SAMPLE_KEYS.fullmatch(key) or not (names_rows or ROW_NAME.fullmatch(str(ids[0]))):
        return 10 * distinct > 9 * len(ids)
    return distinct > 1 or key == "custom_id" or str(ids[0]).isdigit()


def _naming_field(
    columns: Mapping[str, Sequence[Id]],
    has_others: bool,
    records: Records,
    reading: Reading,
    catalogue: Catalogue,
) -> str | None:
    """Every dataset has the same file names, so they cannot overrule an id that names no row."""
    splits = catalogue.stated_sizes
    if not splits or not catalogue.rows_by(
        BY_NAME, catalogue.usual_split(reading.split) or next(iter(splits)), 1
    ):
        return None
    unknown = None
    for path, ids in columns.items():
        names = [each for each in ids if isinstance(each, str) and not each.isdigit()]
        if names and (look_up([*map(name_in, names)], BY_NAME, None, catalogue)[1] != NO_ROW).any():
            return path
        key = path.rpartition(".")[2]
        is_instance = bool(names) and (key in ("instance_id", "instanceid") or _INSTANCE_ID.search(names[0]))
        if is_instance or (names and key in _BINDING_KEYS and not has_others and not unknown):
            problem = (
                f"no value of {path!r} names an instance of this dataset, such as {names[0][:80]!r}. Use the "
                "dataset that the outputs were made for, or set match to line"
            )
            unknown = DataError(records.name, problem, records.head[0].line)
        if is_instance:
            break
    if unknown:
        raise unknown
    return None


def _id_or_question(
    columns: Mapping[str, Sequence[Id]], logged: Logged, reading: Reading, catalogue: Catalogue
) -> Sniffed:
    """An id wins if it has a name, and stands for one question, which a row of the dataset has."""
    split, rows, _ = look_up(logged.questions, BY_QUESTION, reading.split, catalogue)
    are_known = 2 * (rows != NO_ROW).sum() > len(rows)
    for path, ids in columns.items() if are_known else ():
        pairs = {pair for pair in zip(ids, logged.questions, strict=True) if None not in pair}
        if path != LABEL and len(pairs) == len(dict(pairs)):
            reason = f"The outputs were matched by {path!r}, but {logged.field!r} names other rows."
            doubt = Doubt("other_match", reason, Warn.IF_DIFFERENT, {"match": logged.field})
            return Sniffed(replace(reading, match=path, split=split), (doubt,))
    return Sniffed(replace(reading, match=logged.field))
