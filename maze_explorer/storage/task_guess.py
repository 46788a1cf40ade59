"""Which task a file of outputs answers, from the look of its first rows."""

import re
from collections import Counter
from itertools import islice

from maze_explorer.storage.records import read_records
from maze_explorer.storage.text import Source, open_binary

_SAMPLE_ROWS = 50
_SAMPLE_CHARACTERS = 20_000
# The first that fits decides for a row, since a reply about an exit can list cells too.
_SIGNS = (
    ("exits", re.compile(r"""exits-[0-9a-f]{16}|\d\.png|annotation\\?["']|(?i:answer|exit)\W{1,9}[A-Z]\b""")),
    ("planning", re.compile(r"subgoals|\[[BE]OS\]|(?<![\w.])(?:\d{1,6}+[^\w.:/]{1,6}+){5}\d")),
    ("exits", re.compile(r"""(?:^|["',\t]|\bis )[A-Z]\.?(?:$|["',\t])""")),
)


def guess_task(source: Source) -> str | None:
    """None unless clearly more rows look like one task's than like the other's."""
    with open_binary(source) as file:
        if file.read(6) == b"\x93NUMPY":
            return "planning"
    texts = (record.raw[:_SAMPLE_CHARACTERS] for record in islice(read_records(source), _SAMPLE_ROWS))
    votes = Counter(next((task for task, sign in _SIGNS if sign.search(text)), None) for text in texts)
    for task, other in (("planning", "exits"), ("exits", "planning")):
        if votes[task] > 3 * votes[other]:
            return task
    return None
