"""What an exits reply looks like to the shared reader, and the text that it comes to."""

import re
from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

from maze_explorer.exits.parse.reply import read_reply
from maze_explorer.outputs.answers import AnswerShape, Reply
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import LABEL, Fields, as_plain, as_text

_POINT_KEY = re.compile(r"(?:(?:pred|predicted|prediction|model)_?)?(annotation|point|x|y)")
_TRUTH = re.compile(r"truth|gold|expected|(?:^|_)(?:gt|true|label|target|correct_answer)(?:_|$)")
_BARE_LABEL = re.compile(r"\W{0,3}(?:(?i:exit) )?[A-Za-z]\W{0,3}")
_GROUPED = re.compile(r"([1-9])([,'\s]|\.(?=\d{3},))(\d{3})(?:[.,](\d+))?")


class Said(NamedTuple):
    """A reply is read for its label only once its instance is known."""

    raw: str
    text: str
    """The part that counts."""
    problem: str | None = None


def said_in(reply: Reply, fields: Fields, reading: Reading) -> Said:
    raw = text_of(reply.whole) if reply.whole is not None else ""
    if reply.problem or reply.answer is None:
        return Said(raw, "", reply.problem or "has no answer that parse can read")
    if _is_bare_label(reply.answer) and (point := _point_beside(fields, reading.field or "")):
        raw = as_text(point | {"answer": reply.answer})
        return Said(raw, raw)
    # Without any text, the raw reply shows why.
    return Said(
        raw, raw if reply.answer is reply.whole or not str(reply.answer).strip() else text_of(reply.answer)
    )


def _point_beside(fields: Fields, key: str) -> dict[str, Any]:
    """A bare label has its point in other columns. Beside the true label, they may hold the true point."""
    if key.isdigit():
        return _as_object([value for name, value in fields.items() if name >= key]) or {}
    found = [
        part
        for name, value in fields.items()
        if value not in (None, "") and (part := _POINT_KEY.fullmatch(name))
    ]
    has_truth = any(name not in (key, LABEL) and (name == "answer" or _TRUTH.search(name)) for name in fields)
    own = [part for part in found if part[0] != part[1]] or ([] if has_truth else found)
    point = {part[1]: fields[part[0]] for part in own}
    return (
        {"point": [_plain_number(str(point[axis])) for axis in "xy"]} if {"x", "y"} <= set(point) else point
    )


def text_of(value: Any) -> str:
    """`answer` can hold a whole reply, where it is all that an object has."""
    if isinstance(value, list):
        value = _as_object(value) or value
    inner = value["answer"] if isinstance(value, dict) and list(value) == ["answer"] else None
    text = inner if isinstance(inner, str) and len(inner.strip()) > 1 else as_text(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _as_object(items: Sequence[Any]) -> dict[str, Any] | None:
    """A label with its point, such as ("B", [x, y]) or (x, y, "B")."""
    labels = list(filter(_is_bare_label, items))
    rest = [as_plain(item) for item in items if not _is_bare_label(item)]
    point = rest[0] if len(rest) == 1 and isinstance(rest[0], list) else rest
    is_point = len(point) in (2, 4) and all(isinstance(part, Real) for part in point)
    return {"point": point, "answer": labels[0]} if len(labels) == 1 and is_point else None


def _is_bare_label(value: Any) -> bool:
    return isinstance(value, str) and bool(_BARE_LABEL.fullmatch(value))


def _is_one_answer(items: Sequence[Any]) -> bool:
    return (
        not items
        or any(isinstance(item, int | float) and item == item for item in items)
        or bool(_as_object(items))
    )


def _holds_label(value: Any) -> bool:
    value = _as_object(value) if isinstance(value, list) else value
    return isinstance(value, str | dict) and read_reply(as_text(value)).label is not None


def _plain_number(text: str) -> str:
    """A spreadsheet writes 1084.5 as 1,084.5, as 1.084,5 or as 1 084,5."""
    if grouped := _GROUPED.fullmatch(text.strip()):
        return f"{grouped[1]}{grouped[3]}.{grouped[4] or 0}"
    return text.replace(",", ".")


REPLY_SHAPE = AnswerShape(
    neutral_keys=("text", "answer"),
    object_keys=("answer",),
    dataset_keys=(
        "answer_gt",
        "annotation_gt",
        "prompt_variants",
        "annotation",
        "point",
        "x",
        "y",
        "pred_x",
        "pred_y",
    ),
    array_layout="one reply for each row, as text",
    is_one_answer=_is_one_answer,
    is_lone_answer=lambda _: False,
    holds_answer=_holds_label,
)
