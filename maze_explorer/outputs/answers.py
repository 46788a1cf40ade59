"""A reply, and what the shared reader must know of a task's answers to find one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

STATUSES = ANSWERED, CUT_OFF, REQUEST_FAILED = ("answered", "cut_off", "request_failed")


class Reply(NamedTuple):
    """One output, out of its envelope."""

    whole: Any
    answer: Any = None
    """The part of `whole` that counts."""
    status: str = ANSWERED
    problem: str | None = None
    """Why there is nothing to read. It continues "This row ..."."""
    is_finished: bool = False
    """Its envelope says that the model ended it, or holds its reasoning apart."""
    starts_in_reasoning: bool = False


@dataclass(frozen=True, kw_only=True)
class AnswerShape:
    """Keys are plain names."""

    output_keys: Sequence[str] = ()
    """The task's own names for an output, which rank above the shared ones."""
    neutral_keys: Sequence[str]
    """Names that a target can have too, which rank below them."""
    object_keys: Sequence[str]
    """An object with one of these is an answer, not an envelope."""
    dataset_keys: Sequence[str]
    """The other keys that are the task's, such as those copied from the dataset."""
    step_columns: re.Pattern[str] | None = None
    """Together they are one answer."""
    array_layout: str
    """What an array of outputs should hold. It continues "Use ..."."""
    is_one_answer: Callable[[Sequence[Any]], bool]
    """Of a list, as opposed to several samples."""
    is_lone_answer: Callable[[Sequence[Any]], bool]
    """Of a list that is all that the user gave, as opposed to the rows of a run."""
    from_arrays: Callable[[Any], Any] = lambda arrays: arrays
    """Gives an array, or a dict of them, a line for each output."""
    holds_answer: Callable[[Any], bool]
    """Whether a value looks like an answer, right or wrong."""
