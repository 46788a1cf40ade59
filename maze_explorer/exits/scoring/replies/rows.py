"""Replies and their ids, from a file or from memory. A row that cannot be read keeps its place."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from maze_explorer.datasets.text import Upload
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.exits.scoring.replies.envelopes import NoReplyError, check_request, reply_text
from maze_explorer.outputs.record import UNNAMED, Record, plain_name, with_plain_keys
from maze_explorer.outputs.records import JSON_LINES, PLAIN, read_records
from maze_explorer.outputs.wrappers import wrapped_rows
from maze_explorer.processes.workers import Progress

REPLY_FIELDS = (
    *("response", "output", "prediction", "reply", "completion", "pred", "model_response", "model_output"),
    *("raw_response", "raw_output", "generated_text", "generation", "output_text", "model_answer"),
    *("predicted_answer", "responses", "outputs", "predictions", "result", "choices", "message"),
    *("content", "text", "messages"),
)
_INDEX_COLUMN = "unnamed column"
NAME_FIELDS = (
    *("instance_id", "custom_id", "uid", "file_name", "filename", "file", "image_path", "image", "images"),
    *("sample_id", "question_id", "id", _INDEX_COLUMN),
)
NUMBER_FIELDS = ("row", "index", "idx")

_ROW_FIELDS = (*REPLY_FIELDS, *NAME_FIELDS, *NUMBER_FIELDS, "answer")
_OWN_OBJECT = ("annotation", "point", "x", "y", "answer")
"""The fields of a row that is itself the model's JSON object. Beside a reply, `answer` is the truth."""
_HELD_FORMS = (
    (pd.DataFrame, "a DataFrame"),
    (pd.Series, "a Series"),
    (Mapping, "a dict"),
    (np.ndarray, "an array"),
)
_SAMPLE_ROWS = 1000
_LONGEST_ID = 1000
_ID_IN_TEXT = re.compile(
    r"""["'](instance_id|custom_id|file_name)["']\s{0,9}:\s{0,9}["']([^"']{1,999})["']"""
)
_GROUPED = re.compile(r"([1-9])([,'\s]|\.(?=\d{3},))(\d{3})(?:[.,](\d+))?")
_ID_THEN_REPLY = re.compile(
    r"(?:\d{1,9}[,;\t])?((?:exits-|blake3:)[0-9a-f]{16,64}|\S{1,200}\.png)[\s,;:|]+(.*)", re.DOTALL
)


class Row(NamedTuple):
    """`text` is the reply, or the raw row if there is a `problem`. `ids` holds (field, value) pairs."""

    line: int
    ids: tuple[tuple[str, str], ...]
    text: str
    problem: str | None


@dataclass(frozen=True)
class Replies:
    name: str
    rows: list[Row]
    note: str
    warnings: tuple[str, ...]


def read_replies(predictions: Any, form: str, field: str | None, progress: Progress) -> Replies:
    guessed = form == "auto"
    if isinstance(predictions, Path | Upload):
        found = read_records(
            predictions, form, columns=(*REPLY_FIELDS, *NAME_FIELDS, plain_name(field or "answer"))
        )
        name, form, total, records = predictions.name, found.form, found.line_count, iter(found)
    else:
        items = _items(predictions)
        form = next((name for kind, name in _HELD_FORMS if isinstance(predictions, kind)), "a list")
        name, total, records = "replies", len(items), _numbered(items)
    sample = list(islice(records, _SAMPLE_ROWS))
    if len(sample) == 1 and (wrapped := wrapped_rows(sample[0].value, _ROW_FIELDS)):
        sample = list(_numbered(wrapped))
    elif len(sample) == 1 and _holds_all_rows(sample[0].value, field):
        sample = list(_numbered(_items(sample[0].value)))
    if not sample:
        raise DataError(name, "holds no replies")
    if guessed and form == PLAIN and any(_ID_IN_TEXT.search(each.raw) for each in sample):
        raise DataError(name, "holds JSON amid other text. Remove that text")
    present = {plain_name(key) for each in sample if isinstance(each.value, dict) for key in each.value}
    fields = _reply_fields(name, present, field, sample)
    one_reply_a_line = form == JSON_LINES and not fields and present <= {*_OWN_OBJECT}
    rows = []
    for record in chain(sample, records):
        if record.problem and one_reply_a_line and not record.raw.startswith("{"):
            record = Record(record.line, record.raw, record.raw)
        rows.append(_row(record, fields))
        if len(rows) % 2000 == 0:
            progress(0, total)  # Reading is the short part, but it can be cancelled.
    return Replies(name, rows, _note(len(rows), form, fields, present), _warnings(fields, present, field))


def _items(predictions: Any) -> list[Any]:
    if isinstance(predictions, pd.Series):
        numbered = pd.api.types.is_integer_dtype(predictions.index)
        return predictions.tolist() if numbered else _by_id(predictions.items())
    if wrapped := wrapped_rows(predictions, _ROW_FIELDS):
        return wrapped
    if isinstance(predictions, Mapping):
        if not any(plain_name(key) in (*REPLY_FIELDS, "answer") for key in predictions):
            return _by_id(predictions.items())
        if not _holds_all_rows(dict(predictions), None):
            return [dict(predictions)]
        predictions = pd.DataFrame({key: pd.Series(column) for key, column in predictions.items()})
    if isinstance(predictions, pd.DataFrame):
        if predictions.index.name not in (None, *predictions.columns):
            predictions = predictions.reset_index()
        return [dict(zip(predictions, row, strict=True)) for row in predictions.to_numpy(object)]
    if isinstance(predictions, str | bytes) or not isinstance(predictions, Iterable):
        raise SettingsError("predictions", "use a file, a list of replies, a dict by id, or a DataFrame")
    return list(predictions)


def _by_id(pairs: Iterable[tuple[Any, Any]]) -> list[dict[str, Any]]:
    return [{"instance_id": key, "response": reply} for key, reply in pairs]


def _holds_all_rows(value: Any, field: str | None) -> bool:
    """One object may map ids to replies, or hold whole columns."""
    if not isinstance(value, dict) or field:
        return False
    if not any(plain_name(key) in (*REPLY_FIELDS, *NAME_FIELDS, "answer") for key in value):
        return all(any(map(str.isdigit, str(key))) for key in value)
    return all(
        isinstance(column, list) or (isinstance(column, dict) and all(str(key).isdigit() for key in column))
        for column in value.values()
    )


def _numbered(items: list[Any]) -> Iterator[Record]:
    for line, item in enumerate(items, 1):
        if isinstance(item, Mapping):
            item = with_plain_keys({key: _unless_missing(value) for key, value in item.items()})
        yield Record(line, _unless_missing(item), "")


def _unless_missing(value: Any) -> Any:
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value


def _reply_fields(name: str, present: set[str], field: str | None, sample: list[Record]) -> tuple[str, ...]:
    """Where to look for each row's reply, best first. None at all means that the row is the reply."""
    listed = ", ".join(sorted(present - {""})[:20])
    if field is not None:
        if plain_name(field) not in present:
            raise SettingsError("field", f"{name} has no {field!r}; its fields are {listed or 'unnamed'}")
        return (plain_name(field),)
    fields = tuple(known for known in REPLY_FIELDS if known in present)
    if present - {UNNAMED, *NAME_FIELDS, *NUMBER_FIELDS} == {"0"}:
        return ("0",)  # pandas' name for a column that has none.
    mostly_objects = 2 * sum(isinstance(each.value, dict) for each in sample) > len(sample)
    if mostly_objects and not fields and not present & {"answer", "error"}:
        raise SettingsError("field", f"say which field of {name} holds the reply: {listed}")
    return fields


def _row(record: Record, fields: tuple[str, ...]) -> Row:
    line, value, raw, problem = record
    if problem:
        return Row(line, tuple(_ID_IN_TEXT.findall(raw)[:1]), raw, f"cannot be read: {problem}")
    if isinstance(value, str) and (both := _ID_THEN_REPLY.fullmatch(value)):
        return Row(line, (("instance_id", both[1]),), both[2], None)
    ids: tuple[tuple[str, str], ...] = ()
    try:
        if not isinstance(value, dict):
            return Row(line, ids, reply_text(value), None)
        value = {plain_name(key): item for key, item in value.items()}
        ids = tuple(
            (key, text) for key in NAME_FIELDS + NUMBER_FIELDS if key in value and (text := _id(value[key]))
        )
        if not ids and (text := _id(value.get(UNNAMED))):
            ids = ((_INDEX_COLUMN, text),)
        return Row(line, ids, _reply_in(value, fields), None)
    except NoReplyError as error:
        return Row(line, ids, raw or str(record.value), str(error))


def _reply_in(row: dict[str, Any], fields: tuple[str, ...]) -> str:
    # A field that is there but empty does not hand over to the next, which may hold the prompt.
    reply = next((row[field] for field in fields if field in row), None)
    if not fields and "answer" in row:
        reply = {key: row[key] for key in _OWN_OBJECT if key in row}
        if "x" in reply and "y" in reply:
            reply["point"] = [_plain_number(str(reply.pop(axis))) for axis in "xy"]
    if reply is None or (isinstance(reply, str) and not reply):
        check_request({"error": row.get("error")})
    return reply_text(reply)


def _plain_number(text: str) -> str:
    """A spreadsheet writes 1084.5 as 1,084.5, as 1.084,5 or as 1 084,5."""
    if grouped := _GROUPED.fullmatch(text.strip()):
        return f"{grouped[1]}{grouped[3]}.{grouped[4] or 0}"
    return text.replace(",", ".")


def _id(value: Any) -> str:
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("path")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, Path) or pd.api.types.is_integer(value):
        value = str(value)
    return value.strip() if isinstance(value, str) and len(value) <= _LONGEST_ID else ""


def _note(count: int, form: str, fields: tuple[str, ...], present: set[str]) -> str:
    place = f"with the reply in {fields[0]!r}" if fields else "each of them a reply"
    if not fields and "answer" in present:
        place = "with the reply in " + " and ".join(repr(key) for key in _OWN_OBJECT if key in present)
    return f"Read {count:,} row{'s' * (count != 1)} from {form}, {place}."


def _warnings(fields: tuple[str, ...], present: set[str], field: str | None) -> tuple[str, ...]:
    unknown = sorted(present - {*NAME_FIELDS, *NUMBER_FIELDS, *_OWN_OBJECT, "error", ""})
    if field or fields or not unknown or "answer" not in present:
        return ()
    return (
        f"'answer' was taken as the model's. If it is the true answer, set field to the one that holds "
        f"the reply ({', '.join(unknown[:10])}).",
    )
