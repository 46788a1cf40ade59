"""Reward functions for verl, EasyR1 and TRL. Each gives a reply what `score` gives it, and never raises.

Trainers load this file by its path, without a package and outside `sys.modules`. So its imports are absolute,
and it defines no dataclass.
"""

import logging
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

import orjson

from maze_explorer.evaluate.one_reply import reply_in
from maze_explorer.outputs.reading import PARTS, Reading
from maze_explorer.task_interface import Task
from maze_explorer.tasks import TASKS

__all__ = ["easyr1_reward", "trl_reward", "verl_reward"]

# EasyR1 reads these two.
REWARD_NAME = "maze_explorer"
REWARD_TYPE = "batch"

MAX_REPLY_CHARACTERS = 1_000_000
"""Above any trainer's reply. Reading takes time in proportion to the length, so this bounds it."""

_Options = Reading | Mapping[str, Any] | None
_Parse = Callable[[Any], Any] | None

_OPEN = Reading()
_warned: set[str] = set()


def verl_reward(
    data_source: Any,
    solution_str: str,
    ground_truth: str,
    extra_info: Any = None,
    *,
    prompt_opens_reasoning: bool = False,
    reading: _Options = None,
    parse: _Parse = None,
    **more: Any,
) -> float:
    """`reading` is a run's, or its parts by name. The other options override it."""
    if parts := {name: value for name, value in more.items() if name in PARTS}:
        reading = Reading.of(reading, **parts)
    return _reward(solution_str, ground_truth, _reading(reading, prompt_opens_reasoning, parse))


def easyr1_reward(
    reward_inputs: Iterable[Mapping[str, Any]],
    *,
    prompt_opens_reasoning: bool = False,
    reading: _Options = None,
    parse: _Parse = None,
) -> list[dict[str, float]]:
    """Each input has a `response` and a `ground_truth`."""
    given = _reading(reading, prompt_opens_reasoning, parse)
    return [
        {"overall": _reward(each.get("response"), each.get("ground_truth"), given)} for each in reward_inputs
    ]


def trl_reward(
    prompts: Any,
    completions: Iterable[Any],
    ground_truth: Iterable[str],
    *,
    prompt_opens_reasoning: bool = False,
    reading: _Options = None,
    parse: _Parse = None,
    **_: Any,
) -> list[float]:
    """A completion is text, or a list of messages of which the model's last one counts."""
    truths, given = chain(ground_truth, repeat(None)), _reading(reading, prompt_opens_reasoning, parse)
    return [_reward(completion, next(truths), given) for completion in completions]


def _reading(reading: _Options, prompt_opens_reasoning: bool, parse: _Parse) -> Reading:
    """A bad option raises, at the first step. It would spoil every reward."""
    if reading is None and parse is None and not prompt_opens_reasoning:
        return _OPEN
    return Reading.of(reading, prompt_opens_reasoning=prompt_opens_reasoning or None, parse=parse)


def _reward(completion: Any, ground_truth: Any, reading: Reading) -> float:
    # An exception would end a training run that may have taken days.
    try:
        task, row, reading = _asked(ground_truth, reading)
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
        reply = reply_in(completion, task, row, reading)
        if reply.starts_in_reasoning and reading.prompt_opens_reasoning is None:
            _warn_once(
                "A reply closes reasoning that it never opened",
                "if the prompt ends with <think>, give the reward prompt_opens_reasoning=True, "
                "or reasoning that is cut off counts as an answer",
            )
        if reply.problem and reading.parse:
            _warn_once("A reward is 0 because parse gave no answer", f"the reply {reply.problem}")
        return task.reward(task.judge(reply, row, reading))
    except Exception as error:
        _warn_once("A reward is 0 because its reply could not be read", f"{error!r:.200}")
        return 0.0


@lru_cache(maxsize=256)
def _asked(ground_truth: str, reading: Reading) -> tuple[Task, Any, Reading]:
    """The ground truth says which form of answer, or convention of points, its prompt asks for."""
    fields = orjson.loads(ground_truth)
    task = TASKS[fields["task"]]
    asked = {name: fields[name] for name in ("answer_form", "point_scale", "point_order") if name in fields}
    return task, task.read_ground_truth(fields), reading.completed(**asked)


def _warn_once(problem: str, detail: str) -> None:
    if problem not in _warned:
        _warned.add(problem)
        logging.getLogger("maze_explorer").warning("%s: %s. This is said only once.", problem, detail)
