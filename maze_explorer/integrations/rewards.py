"""Reward functions for verl, EasyR1 and TRL. Each gives a reply what `score` gives it, and never raises.

Trainers load this file by its path, without a package and outside `sys.modules`. So its imports are absolute,
and it defines no dataclass.
"""

import logging
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

import orjson

from maze_explorer.outputs.envelopes import replies_of
from maze_explorer.outputs.open_thoughts import is_unclosed
from maze_explorer.task_interface import Grader
from maze_explorer.tasks import TASKS

__all__ = ["easyr1_reward", "trl_reward", "verl_reward"]

# EasyR1 reads these two.
REWARD_NAME = "maze_explorer"
REWARD_TYPE = "batch"

MAX_REPLY_CHARACTERS = 1_000_000
"""Above any trainer's reply. Reading takes time in proportion to the length, so this bounds it."""

_REASONING_KEYS = ("reasoning_content", "thinking", "reasoning")

_warned: set[str] = set()


def verl_reward(
    data_source: Any,
    solution_str: str,
    ground_truth: str,
    extra_info: Any = None,
    *,
    prompt_opens_reasoning: bool = False,
    **_: Any,
) -> float:
    """Set `prompt_opens_reasoning` if the chat template ends the prompt with <think>."""
    return _reward(solution_str, ground_truth, prompt_opens_reasoning)


def easyr1_reward(
    reward_inputs: Iterable[Mapping[str, Any]], *, prompt_opens_reasoning: bool = False
) -> list[dict[str, float]]:
    """Each input has a `response` and a `ground_truth`."""
    return [
        {"overall": _reward(each.get("response"), each.get("ground_truth"), prompt_opens_reasoning)}
        for each in reward_inputs
    ]


def trl_reward(
    prompts: Any,
    completions: Iterable[Any],
    ground_truth: Iterable[str],
    *,
    prompt_opens_reasoning: bool = False,
    **_: Any,
) -> list[float]:
    """A completion is text, or a list of messages of which the model's last one counts."""
    truths = chain(ground_truth, repeat(None))
    return [_reward(completion, next(truths), prompt_opens_reasoning) for completion in completions]


def _reward(completion: Any, ground_truth: Any, prompt_opens_reasoning: bool) -> float:
    # An exception would end a training run that may have taken days.
    try:
        grader = _grader(ground_truth)
    except Exception as error:
        _warn_once(
            "A reward is 0 because its ground truth is not one that `maze-explorer convert` wrote",
            f"{ground_truth!r:.200} ({type(error).__name__}: {error!s:.200})",
        )
        return 0.0
    try:
        if len(completion if isinstance(completion, str) else str(completion)) > MAX_REPLY_CHARACTERS:
            _warn_once(
                "A reward is 0 because its reply is too long", f"over {MAX_REPLY_CHARACTERS:,} characters"
            )
            return 0.0
        *others, reply = replies_of(completion, grader.reader, "messages")
        if reply.starts_in_reasoning and not prompt_opens_reasoning:
            _warn_once(
                "A reply closes reasoning that it never opened",
                "if the prompt ends with <think>, give the reward prompt_opens_reasoning=True, "
                "or reasoning that is cut off counts as an answer",
            )
        is_open = prompt_opens_reasoning and not _has_separate_reasoning(completion)
        if others or reply.problem or (is_open and is_unclosed(reply)):
            return 0.0
        return grader.grade(reply)
    except Exception as error:
        _warn_once("A reward is 0 because its reply could not be read", f"{error!r:.200}")
        return 0.0


def _has_separate_reasoning(completion: Any) -> bool:
    """TRL splits it off where it knows the chat template, and the closing mark goes with it."""
    messages = completion if isinstance(completion, list) else [completion]
    said = [each for each in messages if isinstance(each, dict) and each.get("role") == "assistant"]
    return bool(said) and any(isinstance(said[-1].get(key), str) for key in _REASONING_KEYS)


@lru_cache(maxsize=256)
def _grader(ground_truth: str) -> Grader:
    fields = orjson.loads(ground_truth)
    return TASKS[fields["task"]].grader(fields)


def _warn_once(problem: str, detail: str) -> None:
    if problem not in _warned:
        _warned.add(problem)
        logging.getLogger("maze_explorer").warning("%s: %s. This is said only once.", problem, detail)
