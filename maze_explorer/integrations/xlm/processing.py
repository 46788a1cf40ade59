"""The two steps by which xlm-core's dataset manager turns a row into a model's input."""

from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from maze_explorer.errors import DataError, SettingsError


def preprocess_fn(example: Mapping[str, Any], tokenizer: Any) -> dict[str, Any]:
    """The row with `input_token_ids` (the path), `prompt_token_ids` (the subgoals) and `anchor_pos` added."""
    path, subgoals, anchors = (_integers(example, key) for key in ("path", "subgoals", "subgoal_pos"))
    if problem := _anchor_problem(path, subgoals, anchors):
        raise DataError(f"the row with subgoals {subgoals}", problem)
    return {
        **example,
        "input_token_ids": _token_ids(path, tokenizer),
        "prompt_token_ids": _token_ids(subgoals, tokenizer),
        "anchor_pos": anchors,
    }


def on_the_fly_fn(
    example: Mapping[str, Any], tokenizer: Any, block_size: int | None = None
) -> dict[str, list[int]]:
    """A path is never cut to `block_size`, because a cut one no longer reaches its last subgoal."""
    path = example["input_token_ids"]
    if block_size is not None and len(path) > block_size:
        advice = "Raise it to the dataset's max_path_length or more"
        raise SettingsError("block_size", f"{block_size} cannot hold a path of {len(path)} cells. {advice}")
    return {"input_ids": path, "prompt_ids": example["prompt_token_ids"], "anchor_pos": example["anchor_pos"]}


def _integers(example: Mapping[str, Any], key: str) -> list[int]:
    try:
        values = [int(value) for value in example[key]]
        if values == list(example[key]):
            return values
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise DataError("a maze row", f"needs {key} as a list of whole numbers")


def _anchor_problem(path: list[int], subgoals: list[int], anchors: list[int]) -> str | None:
    if len(anchors) != len(subgoals):
        return f"subgoal_pos has {len(anchors)} entries for {len(subgoals)} subgoals"
    if any(earlier >= later for earlier, later in pairwise(anchors)):
        return f"subgoal_pos {anchors} is not strictly increasing"
    for anchor, subgoal in zip(anchors, subgoals, strict=True):
        if not 0 <= anchor < len(path):
            return f"subgoal_pos {anchor} is outside the path of {len(path)} cells"
        if path[anchor] != subgoal:
            return f"subgoal_pos {anchor} points to cell {path[anchor]}, not to subgoal {subgoal}"
    return None


def _token_ids(cells: Iterable[int], tokenizer: Any) -> list[int]:
    try:
        return [tokenizer._convert_token_to_id(str(cell)) for cell in cells]
    except KeyError as error:
        advice = "Give SimpleSpaceTokenizer.for_numbers the vocab_size in maze.json"
        raise SettingsError("tokenizer", f"has no token for cell {error.args[0]}. {advice}") from None
