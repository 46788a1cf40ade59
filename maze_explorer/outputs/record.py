"""One row of a file of model outputs, whatever the file's form."""

import re
from typing import Any, NamedTuple

FENCE = re.compile(r"```\w*")
"""A line that a copy from Markdown brings along."""
PREAMBLE = re.compile(r"(?:\s*+(?://|#|```)[^\r\n]*+)*+\s*+")
"""Comments before the first row of JSON. One further down may stand in a row's place, so it is a bad row."""
UNNAMED = ""
"""The key of a pandas index, which has no name in a CSV header either."""


class Record(NamedTuple):
    """`problem` says why the row cannot be read, and `value` is then None."""

    line: int
    value: Any
    raw: str
    problem: str | None = None


def key_name(key: object) -> str:
    return str(key).strip().lower()


def plain_name(key: object) -> str:
    """Pred IDs, pred-ids and pred_ids are one name."""
    return "_".join(key_name(key).replace("-", " ").split())


def with_plain_keys(value: Any) -> Any:
    """An object's top-level keys in lower case and without outer spaces. Anything else stays as it is."""
    return {key_name(key): item for key, item in value.items()} if isinstance(value, dict) else value
