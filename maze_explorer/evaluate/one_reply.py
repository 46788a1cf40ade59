"""One reply to one row, read as a file's would be. The rewards and the page's single verdicts come here."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Record
from maze_explorer.outputs.replies import replies_for
from maze_explorer.task_interface import Case, Row, Task


def reply_in(completion: Any, task: Task[Row, Case], row: Row, reading: Reading) -> Reply:
    """A completion is text, a provider's result, or a chat of which the model's last message counts."""
    is_chat = isinstance(completion, list) and any(
        isinstance(each, dict) and "role" in each for each in completion
    )
    field = "messages" if is_chat else "output"
    reply, *others = replies_for(
        Record(1, {field: completion}, ""), _under(field, reading), task.answer_shape(row)
    )
    return reply._replace(problem="holds several replies") if others else reply


@lru_cache(maxsize=16)
def _under(field: str, reading: Reading) -> Reading:
    return replace(reading, form=None, field=field)


def judge_completion(
    completion: Any, task: Task[Row, Case], row: Row, reading: Reading | None = None
) -> Case:
    reading = reading or Reading()
    return task.judge(reply_in(completion, task, row, reading), row, reading)
