"""Which key or column of a row holds the path, the subgoals and the row's number."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.record import UNNAMED, plain_name
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.scoring.sequences import UnreadableError, is_batch, sequence_of

_OUTPUT_KEYS = (
    *("pred_ids", "prediction", "pred", "predicted_path", "pred_path", "pred_cells", "predictions", "preds"),
    *("output", "response", "completion", "generated", "generation", "reply", "outputs", "result"),
)
# A file that copies the dataset's row has the target under `path`, so these come after any output.
_NEUTRAL_KEYS = ("text", "path", "cells", "ids", "token_ids", "tokens", "sequence", "answer")
PATH_KEYS = (*_OUTPUT_KEYS, *_NEUTRAL_KEYS)
SUBGOAL_KEYS = ("subgoals", "prompt_ids", "prompt_token_ids", "subgoal_ids", "subgoal_cells", "prompt")
INDEX_KEYS = (
    *(
        "index",
        "idx",
        "row",
        "row_index",
        "row_id",
        "example_index",
        "example_id",
        "example",
        "id",
        "custom_id",
    ),
    *("unnamed:_0", UNNAMED),
)
_MASK_KEYS = ("mask", "pred_mask")
_DATASET_KEYS = ("path", "subgoals", "subgoal_pos")
_OUTPUT_WORD = re.compile("pred|output|generat|complet|response|model|sample[ds]|unmasked")
# Keys come in lower case, which joins the words of groundTruth and targetPath.
_GIVEN_WORD = re.compile(
    r"(?<![a-z])(?:(?:ground)?truth|target|gold|label|reference|subgoal|prompt|input|anchor|mask|history)"
    r"(?:s|ids|path|cells|tokens|text)?(?![a-z])"
)
# The last word says what a key holds: model_input and pred_mask are no paths, whoever made them.
_NO_PATH = re.compile(r"(?:^|_)(?:mask|pos|position|prompt|input|subgoal|history)s?(?:_ids|_tokens|_text)?$")


@dataclass(frozen=True)
class Fields:
    """Keys as the file spells them. A row is read from the first of `paths` that it has."""

    paths: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    """In place of `paths`, the columns of a table that has one for each step."""
    subgoals: str | None = None
    index: str | None = None
    mask: str | None = None
    rivals: tuple[str, ...] = ()
    """Keys that have as good a claim to be the prediction, and hold something else."""
    spare: tuple[str, ...] = ()
    """Where the key was guessed, those that are neither read nor part of a dataset's row."""


def choose_fields(rows: Sequence[dict[str, Any]], field: str | None, maze: Maze) -> Fields:
    """From a file's first rows that are objects."""
    keys = {plain_name(key): key for row in rows for key in row}
    if not rows and field is None:
        return Fields()

    def holds_sequences(key: str, least: int, prose: bool) -> bool:
        return any(len(_sequence(row.get(key), maze, prose)) >= least for row in rows)

    def holds_paths(key: str) -> bool:
        return holds_sequences(key, 3, True) or any(is_batch(row.get(key)) for row in rows)

    def first(names: Iterable[str]) -> str | None:
        return next((keys[name] for name in names if name in keys), None)

    subgoals = first(name for name in SUBGOAL_KEYS if name != "prompt" or holds_sequences(name, 2, False))
    others: dict[str, Any] = {"subgoals": subgoals, "index": first(INDEX_KEYS), "mask": first(_MASK_KEYS)}
    if field is not None:
        if plain_name(field) not in keys:
            raise SettingsError("field", f"no row has {field!r}; {_on_offer(list(keys.values()))}")
        return Fields((keys[plain_name(field)],), **others)
    unknown = [
        name
        for name, key in list(keys.items())[:200]
        if name not in PATH_KEYS and _may_be_output(name) and holds_paths(key)
    ]
    worded = sorted(filter(_OUTPUT_WORD.search, unknown), key=lambda name: bool(_GIVEN_WORD.search(name)))
    outputs = [keys[name] for name in (*_OUTPUT_KEYS, *worded) if name in keys]
    outputs = [key for key in outputs if key != "result" or holds_paths(key)]  # It may be "pass" or "fail".
    found = [*outputs, *(keys[name] for name in _NEUTRAL_KEYS if name in keys)]
    if found:
        best = next((key for key in found if key == "path" or holds_sequences(key, 2, True)), found[0])
        # An output that is never readable is still the output: the target beside it would score 100%.
        best = found[0] if best == "path" and found[0] != "text" else best
        beside = {key for row in rows if best in row for key in row}
        claims = outputs if best in outputs else [*found, *map(keys.__getitem__, unknown)]
        rivals = [
            key
            for key in dict.fromkeys(claims)
            if key in beside - {best}
            and (holds_paths(key) or (key in outputs and best not in outputs))
            and not all(_same_walk(row.get(key), row.get(best), maze) for row in rows)
        ]
        paths = (best, *(key for key in found if key not in beside))
        spare = sorted(beside - {best, *_DATASET_KEYS, *others.values()})
        return Fields(paths, rivals=tuple(rivals), spare=tuple(spare), **others)
    steps = [key for name, key in keys.items() if re.fullmatch(r"(?:[a-z]+_?)?\d+", name)]
    if len(steps) > 2 and not unknown:
        return Fields(steps=tuple(steps), **others)
    if len(unknown) != 1:
        offer = _on_offer([keys[name] for name in unknown or keys])
        raise SettingsError("field", f"cannot tell which key or column holds the predictions; {offer}")
    return Fields((keys[unknown[0]],), **others)


def _may_be_output(name: str) -> bool:
    return not _NO_PATH.search(name) and bool(_OUTPUT_WORD.search(name) or not _GIVEN_WORD.search(name))


def _same_walk(one: Any, other: Any, maze: Maze) -> bool:
    """By their moves, since one may be cells and the other ids, with special tokens or a prompt."""
    walks = ([n for n in _sequence(value, maze, True) if n >= TOKEN_OFFSET] for value in (one, other))
    short, long = sorted(([b - a for a, b in pairwise(walk)] for walk in walks), key=len)
    return short == long[-len(short) :]


def _sequence(value: Any, maze: Maze, prose: bool) -> list[int]:
    try:
        return sequence_of(value, maze, prose=prose)
    except UnreadableError:
        return []


def _on_offer(keys: Sequence[str]) -> str:
    return (
        f"name one of {', '.join(key for key in keys[:20] if key)}" if any(keys) else "the rows have no keys"
    )
