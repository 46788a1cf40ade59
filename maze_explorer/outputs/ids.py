"""The fields that may say which row an output answers, and the ids in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike
from typing import Any

from maze_explorer.outputs.record import LABEL, Fields, as_plain, fields_of, value_at

_PICTURE_KEYS = ("file_name", "filename", "file", "image_path", "image_file", "image", "images")
ID_KEYS = (
    *("instance_id", "custom_id", "key", "recordid", "record_id", *_PICTURE_KEYS, "question_id", "doc_id"),
    *("row", "row_index", "row_id", "example_index", "example_id", "example", "index", "idx", "id"),
    *("sample_id", "uid", "request_id", LABEL),
)
"""Best first. The last few are often a provider's own, or count something else."""
HOLDER_KEYS = (
    *("doc", "extra_info", "metadata", "meta", "info", "instance", "item", "example", "sample", "data"),
    *("request", "modelinput", "input", "labels", "body", "reward_model"),
)
"""Where harnesses keep the dataset's row, and providers echo the request."""
_REQUEST_KEYS = (*HOLDER_KEYS, "messages", "contents", "prompt", "arguments")

SAMPLE_KEYS = re.compile(
    r"(?:sample|epoch|trial|repeat|repetition|rep|rollout|pass|seed)_?(?:id|idx|index|no|num|number)?|k"
)
"""These tell the samples of one row apart."""
ROW_NAME = re.compile(r"\w{1,20}[-:][0-9a-f]{16,64}|\S{1,200}\.png")
"""An instance's id or a picture's name."""

# Keys come in lower case, which joins the words of questionId.
_RANKS = {key.replace("_", ""): rank for rank, key in reversed(list(enumerate(ID_KEYS)))}
_ID_LIKE = re.compile(
    r"(?:^|_|problem|task|item|maze|case|test|prompt|query|image|data|puzzle|question|example|row)"
    r"(?:[qpu]?id|uuid|no|nr|num|number)$|(?:idx|index)$"
)
_PICTURE = re.compile(r"[^\n]{1,999}\.(?:png|jpe?g|webp)(?:\?\S*)?", re.IGNORECASE)
_SAMPLE_WORD = re.compile(rf"(?<![a-z])(?:s|gen|run|try|{SAMPLE_KEYS.pattern})[^a-z]?$")
_HASH = re.compile(r"[0-9a-f]{16,}")
_DIGITS = re.compile(r"([0-9]+)")
_LONGEST_ID = 1000
_DEEPEST = 8

Id = int | str | None


def id_rank(key: str) -> int | None:
    """Its place in ID_KEYS."""
    return _RANKS.get(key.replace("_", ""))


def paths_in(row: Fields, above: str = "") -> Iterator[str]:
    """Its keys, and those within the dataset's row or the request that it holds."""
    for key, value in row.items():
        yield above + key
        if key in HOLDER_KEYS and above.count(".") < 2 and not isinstance(value, list):
            yield from paths_in(fields_of(value), f"{above}{key}.")


def id_fields(rows: Sequence[Fields], paths: Sequence[str]) -> list[str]:
    """Those of `paths` that hold ids, by their names or by their values. Best first."""

    def rank(path: str) -> tuple[int, int] | None:
        key, first = path.rpartition(".")[2], id_in(value_at(rows[0], path))
        if isinstance(first, str) and ROW_NAME.fullmatch(first) and not _PICTURE.fullmatch(first):
            return 0, id_rank(key) or 0
        if (known := id_rank(key)) is not None:
            return 1 if path.startswith("doc.") else 4 if key == LABEL else 2, known
        is_picture = isinstance(first, str) and _PICTURE.fullmatch(first)
        return (
            (3, 0)
            if _ID_LIKE.search(key) or (is_picture and (key in _REQUEST_KEYS or "." not in path))
            else None
        )

    ranks = {path: place for path in paths if (place := rank(path))}
    return sorted(ranks, key=ranks.__getitem__)


def id_in(value: Any, depth: int = 0) -> Id:
    """The value itself or, in a request, the last picture's name, since worked examples come first."""
    if type(value) is int and not depth:
        return value
    value = str(value) if isinstance(value, PathLike) else as_plain(value)
    if isinstance(value, str) and value.startswith(("{", "[")) and not depth:
        value = fields_of(value if value[0] == "{" else f'{{"items": {value}}}')
    if isinstance(value, dict | list):
        items = list(value.values()) if isinstance(value, dict) else value
        if isinstance(value, list) and len(items) == 1 and not depth:
            return id_in(items[0])
        return next(filter(None, (id_in(item, depth + 1) for item in items[::-1] if depth < _DEEPEST)), None)
    if isinstance(value, str) and len(value) <= _LONGEST_ID:
        return (value.strip() or None) if not depth or _PICTURE.fullmatch(value) else None
    return int(value) if type(value) in (int, float) and value % 1 == 0 and not depth else None


def id_in_broken(raw: str, path: str) -> Id:
    """From the text of a row that is not valid JSON."""
    key = re.escape(path.rpartition(".")[2])
    found = re.search(rf"""["']{key}["']\s{{0,9}}:\s{{0,9}}(?:["']([^"']{{1,999}})["']|(\d+),)""", raw, re.I)
    return found and (found[1] or found[2])


def name_in(value: object) -> str:
    """A picture's name without folders and ending, or an id's hash without what a script put round it."""
    text = str(value).lower()
    if _PICTURE.fullmatch(text):
        text = text.partition("?")[0].replace("\\", "/").rpartition("/")[2].rpartition(".")[0]
    return found[0] if (found := _HASH.search(text)) else text


def number_in(value: Id, part: int) -> int:
    """Its `part`-th number, as `row-7-sample-2` has two. -1 if it has none."""
    if type(value) is int:
        return value if 0 <= value < 10**15 else -1
    pieces = _pieces(value)
    digits = pieces[2 * part - 1] if len(pieces) > 2 * part and pieces[0] != "-" else ""
    return int(digits) if 0 < len(digits) < 16 else -1


def row_parts(ids: Sequence[Id], size: int) -> list[int]:
    """Which of the ids' numbers may be the row, likeliest first. Empty if they are no numbered names."""
    given = [pieces for pieces in map(_pieces, ids) if pieces]
    frames = Counter(tuple(pieces[2::2]) for pieces in given).most_common(1)
    if not frames or not frames[0][0] or 2 * frames[0][1] <= len(given):
        return []
    alike = [pieces for pieces in given if tuple(pieces[2::2]) == frames[0][0]]
    ranks = {}
    for at in range(1, len(alike[0]), 2):
        if len(numbers := {int(pieces[at][:18]) for pieces in alike}) > 1:
            ranks[at // 2 + 1] = (
                max(numbers) > size,
                bool(_SAMPLE_WORD.search(alike[0][at - 1])),
                -len(numbers),
            )
    return sorted(ranks, key=ranks.__getitem__) or [len(alike[0]) // 2]


def _pieces(value: Id) -> list[str]:
    return [] if value is None else _DIGITS.split(name_in(value).removesuffix(".0"))
