"""Telling a file of our verdicts from a user's own, by its fields."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

import orjson

from maze_explorer.datasets.text import all_lines, iter_lines
from maze_explorer.errors import DataError

_SHARED = "line row success kind status sentence raw"
_ALWAYS = (
    f"{_SHARED} forced_detour subgoal_count optimal_length longest_gap length length_ratio first_bad_step "
    "kinds subgoals subgoal_status cells",
    f"{_SHARED} true_label answer followed_format annotation_score overall instance_id how point true_point "
    "answer_score",
)
"""For planning and for exits, in every release."""
_SOMETIMES = (
    "model step shard optimal exact in_train source_row frames first_valid_frame solved_then_lost "
    "maze_size junctions cell_accuracy redrawn_cells",
    "model step shard target variant tier exit_count route_length door_distance cells_to_trace "
    "maze_size pair_id",
)
_LONGEST_CELL = 2**28


def further_fields(path: Path, rows: int | None = None) -> set[str] | None:
    """Those in the first `rows` that are not ours. None unless each row has all the fields of a verdict."""
    with suppress(DataError, ValueError, csv.Error):
        found = set(islice(_fields(path), rows))
        for always, sometimes in zip(_ALWAYS, _SOMETIMES, strict=True):
            if found and all(fields.issuperset(always.split()) for fields in found):
                return set().union(*found).difference(always.split(), sometimes.split())
    return None


def _fields(path: Path) -> Iterator[frozenset[str]]:
    if path.suffix.lower() == ".csv":
        csv.field_size_limit(_LONGEST_CELL)
        yield from map(frozenset, csv.DictReader(all_lines(path), restkey="a column without a name"))
        return
    for _, text in iter_lines(path):
        row = orjson.loads(text)
        yield frozenset(row if isinstance(row, dict) else ())
