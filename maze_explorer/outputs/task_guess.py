"""Which task a file of outputs answers, from the look of its first rows."""

import re
from collections import Counter
from itertools import islice

from maze_explorer.datasets.text import Source, open_binary
from maze_explorer.outputs.records import read_records

_SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 20_000
_SURE = {
    "exits": re.compile(r"""exits-[0-9a-f]{16}|\d\.png|annotation\\?["']"""),
    "planning": re.compile(r"subgoals|\[[BE]OS\]"),
}
_LABEL = r"""(?:(?i:answer|exit)\W{1,9}|\bis |\*\*|boxed\{|^|["',\t])[A-Z](?![\w'-]| [a-z])"""
_WALK = r"(?<![\w.])(?:\d{1,6}+[^\w.:/]{1,6}+){5}\d"
_LIKELY = {"exits": re.compile(_LABEL), "planning": re.compile(_WALK)}


def guess_task(source: Source) -> str | None:
    """None unless clearly more rows look like one task's than like the other's."""
    with open_binary(source) as file:
        if file.read(6) == b"\x93NUMPY":
            return "planning"
    texts = (record.raw[:_SAMPLE_CHARACTERS] for record in islice(read_records(source), _SAMPLE_ROWS))
    votes = Counter(map(_task_of, texts))
    for task, other in (("planning", "exits"), ("exits", "planning")):
        if votes[task] > 3 * votes[other] + votes["both"]:
            return task
    return None


def _task_of(text: str) -> str | None:
    """A reply about an exit can list cells too, so a row with both signs speaks for neither."""
    for signs in (_SURE, _LIKELY):
        if found := [task for task, sign in signs.items() if sign.search(text)]:
            return found[0] if len(found) == 1 else "both"
    return None
