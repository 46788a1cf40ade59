"""Which task a model's outputs are for, from their text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from maze_explorer.task_interface import Task
from maze_explorer.tasks import TASKS

_SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 20_000


def guess_task(rows: Iterable[str]) -> Task | None:
    """From the text of a run's first rows. None unless clearly more look like one task's than another's."""
    votes = Counter(_task_shown_by(text[:_SAMPLE_CHARACTERS]) for text in islice(rows, _SAMPLE_ROWS))
    for name, task in TASKS.items():
        others = sum(votes[other,] for other in TASKS if other != name)
        if votes[name,] > 3 * others + sum(count for names, count in votes.items() if len(names) > 1):
            return task
    return None


def shows_a_task(rows: Sequence[str]) -> bool:
    """Whether most of a file's first rows look like a model's outputs."""
    sample = rows[:_SAMPLE_ROWS]
    return 2 * sum(bool(_task_shown_by(text[:_SAMPLE_CHARACTERS])) for text in sample) > len(sample)


def _task_shown_by(text: str) -> tuple[str, ...]:
    """A reply about an exit can list cells too, so a row can show several."""
    for strength in range(2):
        if found := tuple(name for name, task in TASKS.items() if task.signs[strength].search(text)):
            return found
    return ()
