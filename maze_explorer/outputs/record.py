"""One row of a model's outputs, whatever held it."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import orjson

from maze_explorer.datasets.text import Source
from maze_explorer.errors import DataError

MAX_ROWS = 2_000_000
ITSELF = ""
"""The field of a record that is nothing but an output."""
LABEL = "row_label"
"""The key of an id that has no name: a pandas index, a dict's key, or the start of a line."""
BLANK = object()
"""The value of a blank line, which may be an empty output or no row at all."""

Fields = Mapping[str, Any]

HEAD_ROWS = 1000
_HEAD_CHARACTERS = 2**24
_LONGEST_LITERAL = 2**20
_INDEX_NAMES = ("", "unnamed:_0", "__index_level_0__")
_CONSTANTS = {"true": True, "false": False}
_ENUM = re.compile(r"(?<==)<\w+\.(\w+): [^<>]{1,60}>")
_PRINTED_ITEM = re.compile(r"""('(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+"|[\d}\])]|None)(\s++(?=[-'"\[{\w]))?""")


class Record(NamedTuple):
    line: int
    value: Any
    raw: str
    problem: str | None = None
    """Why the row cannot be read. `value` is then None."""
    place: tuple[Source, int] | None = None
    """The file, and where `raw` starts in its text."""
    unfinished: bool = False
    """The file ends within this row."""
    is_sample: bool = False
    """It answers the same question as the record before it."""
    is_tuple: bool = False
    """In Python, a tuple's items are of different kinds, where a list's are alike."""
    shard: int = 0


@dataclass(frozen=True)
class Records:
    """`head` is a sample to find the reading by. The rows after it are read once, as they are needed."""

    name: str
    form: str | None
    """None for outputs in memory."""
    head: list[Record]
    rest: Iterator[Record]
    count: int
    """About as many as there are."""

    @classmethod
    def of(cls, name: str, form: str | None, rows: Iterator[Record], count: int) -> "Records":
        if count > MAX_ROWS * (25 if form in ("csv", "tsv") else 1):
            raise too_many_rows(name)
        head, size = [], 0
        for record in rows:
            head.append(record)
            size += len(record.raw)
            if len(head) == HEAD_ROWS or (size > _HEAD_CHARACTERS and len(head) > 1):
                break
        return cls(name, form, head, rows, count)

    def __iter__(self) -> Iterator[Record]:
        return chain(self.head, self.rest)


def too_many_rows(name: str) -> DataError:
    return DataError(name, f"has more than the limit of {MAX_ROWS:,} rows. Split it into parts")


@lru_cache(maxsize=4096, typed=True)
def plain_name(key: object) -> str:
    """Pred IDs, pred-ids and pred_ids are one name."""
    name = "_".join(str(key).encode(errors="replace").decode().lower().replace("-", " ").split())
    return LABEL if name in _INDEX_NAMES else name


def with_plain_keys(value: Any) -> Any:
    """An object with plain names for its own keys. Anything else stays as it is."""
    return {plain_name(key): item for key, item in value.items()} if isinstance(value, dict) else value


def fields_of(value: Any) -> Fields:
    """An object's, also if it is stored as text. A list's items have their places as names."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(ValueError):
            value = decode(value)
    if isinstance(value, list):
        return {str(place): item for place, item in enumerate(value[:10])}
    return with_plain_keys(value) if isinstance(value, dict) else {}


def value_at(fields: Fields, path: str) -> Any:
    """Under a key, or nested as in `doc.id`."""
    if path in fields or "." not in path:
        return fields.get(path)
    outer, _, inner = path.partition(".")
    return value_at(fields_of(fields.get(outer)), inner)


def as_plain(value: Any) -> Any:
    """A tuple, an array or a client's response object as JSON would hold it."""
    for method in ("tolist", "model_dump", "to_dict"):
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, tuple | range):
        return list(value)
    if hasattr(value, "outputs") or hasattr(value, "finish_reason"):
        return vars(value)  # vLLM's
    return None if isinstance(value, float) and value != value else value


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, skipkeys=True, default=as_json)
    except (ValueError, RecursionError):
        return ""


def as_json(value: Any) -> Any:
    plain = f"{len(value):,} bytes" if isinstance(value, bytes) else as_plain(value)
    return str(value) if plain is value else plain


def decode(text: str) -> Any:
    """JSON, or a value as Python or NumPy prints it. Nothing is run. A failure is a JSONDecodeError."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # Unlike orjson, json lets NaN and half a surrogate pair through.
        for read in (json.JSONDecoder(strict=False).decode, _printed):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return json.loads(json.dumps(read(text), ensure_ascii=False).encode(errors="replace"))
        raise


def _printed(text: str) -> Any:
    if len(text) > _LONGEST_LITERAL or not text.endswith(("]", "}", ")")):
        raise ValueError("no printed value")
    # NumPy prints no commas, and Python would join its strings into one.
    text = _PRINTED_ITEM.sub(lambda item: item[1] + "," * bool(item[2]), _ENUM.sub(r"'\1'", text))
    with warnings.catch_warnings(action="ignore"):
        return _literal(ast.parse(text, mode="eval").body)


def _literal(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Call):
        named = {str(each.arg): each.value for each in node.keywords}
        return _literal(node.args[0]) if node.args else {key: _literal(item) for key, item in named.items()}
    if isinstance(node, ast.Dict):
        return dict(zip(map(_literal, node.keys), map(_literal, node.values), strict=True))
    if isinstance(node, ast.List | ast.Tuple):
        return list(map(_literal, node.elts))
    if isinstance(node, ast.Name) and node.id in (*_CONSTANTS, "null", "nan", "NaN", "inf"):
        return _CONSTANTS.get(node.id)
    return ast.literal_eval(node or "None")
