"""The user's own scalar fields, such as a temperature or a model's name, as columns."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import pandas as pd

from maze_explorer.outputs.answers import AnswerShape
from maze_explorer.outputs.ids import SAMPLE_KEYS, id_rank
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Fields
from maze_explorer.outputs.sniff import GIVEN_WORD

MAX_FIELDS = 50
MAX_CHARACTERS = 200
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?")
_TRUTHS = {"true": True, "false": False}


class OwnFields:
    """Those that the reading has no use for."""

    def __init__(self, sample: Sequence[Fields], reading: Reading, shape: AnswerShape) -> None:
        # A copy of each prompt or target would take as much memory as the outputs.
        copies = {
            key
            for row in sample
            for key, value in row.items()
            if isinstance(value, str) and len(value) > MAX_CHARACTERS and GIVEN_WORD.search(key)
        }
        taken = {*(reading.field or "").split(","), reading.match, *shape.dataset_keys, *copies}

        def is_own(key: str) -> bool:
            is_id = id_rank(key) is not None and not SAMPLE_KEYS.fullmatch(key)
            is_step = not reading.field and shape.step_columns and shape.step_columns.fullmatch(key)
            return not (key in taken or is_id or is_step)

        self._is_own = cache(is_own)
        self._values: dict[str, dict[int, Any]] = {}

    def add(self, place: int, row: Fields) -> None:
        for key in filter(self._is_own, row):
            value = row[key]
            if isinstance(value, str) and len(value) > MAX_CHARACTERS:
                value = value[: MAX_CHARACTERS - 1] + "…"
            is_scalar = isinstance(value, str | int | float) and value != ""
            if is_scalar and (key in self._values or len(self._values) < MAX_FIELDS):
                self._values.setdefault(key, {})[place] = value

    def table(self, count: int, *, from_text: bool) -> pd.DataFrame:
        """A row for each output. `from_text` is for a CSV, which gives its numbers as text."""
        columns = {key: _column(values, from_text) for key, values in self._values.items()}
        return pd.DataFrame(columns, pd.RangeIndex(count))


def _column(values: dict[int, Any], from_text: bool) -> pd.Series:
    column = pd.Series(values, dtype=object)
    distinct = set(values.values())
    if from_text and all(_NUMBER.fullmatch(str(text)) for text in distinct):
        return pd.to_numeric(column).convert_dtypes()
    if from_text and all(str(text).lower() in _TRUTHS for text in distinct):
        return column.map(lambda text: _TRUTHS[str(text).lower()]).astype("boolean")
    kinds = set(map(type, values.values()))
    if kinds == {bool}:
        return column.astype("boolean")
    if kinds <= {int, float} and all(type(value) is float or abs(value) < 2**53 for value in distinct):
        return column.astype("Int64" if kinds == {int} else "Float64")
    return column.map(lambda value: str(value).encode(errors="replace").decode()).astype("string")
