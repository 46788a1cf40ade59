"""Collecting a run's replies. Each is read for its label only once its instance is known."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any

from maze_explorer.exits.parse import read_reply
from maze_explorer.outputs.answers import AnswerReader, Reply, Row
from maze_explorer.outputs.envelopes import as_plain, as_text
from maze_explorer.outputs.record import Record

_OWN_OBJECT = ("annotation", "point", "x", "y", "answer")
"""The fields of a row that is itself the model's JSON object. Beside a reply, `answer` is the truth."""
_POINT_KEY = re.compile(r"(?:(?:pred|predicted|prediction|model)_?)?(annotation|point|x|y)")
_TRUTH = re.compile(r"truth|gold|expected|(?:^|_)(?:gt|true|label|target|correct_answer)(?:_|$)")
_BARE_LABEL = re.compile(r"\W{0,3}(?:(?i:exit) )?[A-Za-z]\W{0,3}")
_GROUPED = re.compile(r"([1-9])([,'\s]|\.(?=\d{3},))(\d{3})(?:[.,](\d+))?")
_LONGEST_RAW = 2**14


class ReplyReader(AnswerReader):
    """`texts` has each reply, or the raw row where there is none."""

    neutral_keys = ("text", "answer")
    object_keys = ("answer",)
    dataset_keys = ("answer_gt", "annotation_gt", "prompt_variants")
    array_layout = "one reply for each row, as text"

    def __init__(self) -> None:
        self.texts: list[str] = []

    def is_one_answer(self, items: Sequence[Any], *, alone: bool = False) -> bool:
        return not alone and (
            not items
            or any(isinstance(item, int | float) and item == item for item in items)
            or _as_object(items) is not None
        )

    def holds_answer(self, value: Any) -> bool:
        return _label_in(value) is not None

    def same_answer(self, one: Any, other: Any) -> bool:
        return _label_in(one) == _label_in(other)

    def answer_columns(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(key for key in _OWN_OBJECT if key in names) if "answer" in names else ()

    def columns_with(self, key: str, rows: Sequence[Row]) -> tuple[str, ...]:
        """A bare label has its point beside it. Beside the true label, it may be the true point."""
        given = [row[key] for row in rows if row.get(key) not in (None, "")]
        if 2 * sum(map(_is_bare_label, given)) <= len(given):
            return ()
        names = dict.fromkeys(name for row in rows for name in row if name != key)
        found = list(filter(None, map(_POINT_KEY.fullmatch, names)))
        has_truth = any(name == "answer" or _TRUTH.search(name) for name in names)
        point = [each[0] for each in found if each[0] != each[1]] or [
            each[0] for each in found if not has_truth
        ]
        return (key, *point) if point else ()

    def from_columns(self, cells: Row) -> Any:
        cells = {part[1] if (part := _POINT_KEY.fullmatch(key)) else "answer": cells[key] for key in cells}
        reply = {key: value for key, value in cells.items() if value not in (None, "")}
        if "x" in reply and "y" in reply:
            reply["point"] = [_plain_number(str(reply.pop(axis))) for axis in "xy"]
        return reply or cells.get("answer")

    def add(self, reply: Reply, row: Row, record: Record) -> str | None:
        text = record.raw[:_LONGEST_RAW] if reply.problem and not reply.whole else text_of(reply.whole)
        self.texts.append(text if text.isascii() else text.encode(errors="replace").decode())
        return None


def text_of(value: Any) -> str:
    """`answer` can hold a whole reply, where it is all that an object has."""
    if isinstance(value, list):
        value = _as_object(value) or value
    inner = value["answer"] if isinstance(value, dict) and list(value) == ["answer"] else None
    return inner if isinstance(inner, str) and len(inner.strip()) > 1 else as_text(value)


def _as_object(items: Sequence[Any]) -> dict[str, Any] | None:
    """A label with its point, such as ("B", [x, y]) or (x, y, "B")."""
    labels = list(filter(_is_bare_label, items))
    rest = [as_plain(item) for item in items if not _is_bare_label(item)]
    point = rest[0] if len(rest) == 1 and isinstance(rest[0], list) else rest
    is_point = len(point) in (2, 4) and all(isinstance(part, Real) for part in point)
    return {"point": point, "answer": labels[0]} if len(labels) == 1 and is_point else None


def _is_bare_label(value: Any) -> bool:
    return isinstance(value, str) and bool(_BARE_LABEL.fullmatch(value))


def _label_in(value: Any) -> str | None:
    value = _as_object(value) if isinstance(value, list) else value
    return read_reply(as_text(value)).label if isinstance(value, str | dict) else None


def _plain_number(text: str) -> str:
    """A spreadsheet writes 1084.5 as 1,084.5, as 1.084,5 or as 1 084,5."""
    if grouped := _GROUPED.fullmatch(text.strip()):
        return f"{grouped[1]}{grouped[3]}.{grouped[4] or 0}"
    return text.replace(",", ".")
