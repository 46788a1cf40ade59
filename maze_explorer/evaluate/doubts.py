"""Trying the other readings on a file's first records. The verdicts may raise a warning, and never choose."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from maze_explorer.errors import MazeExplorerError
from maze_explorer.outputs.collect import Outputs, collect
from maze_explorer.outputs.match import Flags, match_rows
from maze_explorer.outputs.note import Doubt, Note, Warn, warning
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import HEAD_ROWS, Record
from maze_explorer.outputs.replies import unstacked
from maze_explorer.runs.scorer import Scorer

_COUNTING = dict.fromkeys(("first_id", "id_part", "lines", "samples"))
"""These follow from `match`, and play no part in parsing."""
_POOR_RATE = 0.7
_SCREENED = 64
_CLEAR = 3
"""Standard errors, in a sign test over the verdicts that change."""


class _Trials:
    def __init__(self, head: Sequence[Record], scorer: Scorer) -> None:
        self._head, self._scorer = head, scorer
        self._outputs, self.successes = cache(self._collect), cache(self._successes)

    def _collect(self, reading: Reading, count: int) -> Outputs:
        return collect("", unstacked(self._head[:count], reading.field or ""), reading, self._scorer)

    def _successes(self, reading: Reading, count: int) -> tuple[Flags, Reading]:
        outputs = self._outputs(replace(reading, **_COUNTING), count)
        matching = match_rows(outputs.keys, reading, self._scorer)
        return self._scorer.successes(outputs, matching), matching.reading


def weigh(
    doubts: Iterable[Doubt], head: Sequence[Record], reading: Reading, rate: float, scorer: Scorer
) -> Iterator[Note]:
    """A warning for each kind of doubt that matters, with both scores and the options of the best rival."""
    trials, found = _Trials(head, scorer), dict[str, tuple[float, Note]]()
    for doubt in doubts:
        if (doubt.warn is Warn.IF_BETTER and rate >= _POOR_RATE) or (
            doubt.warn is Warn.IF_PERFECT and rate < 1
        ):
            continue
        other = replace(reading, **{**(_COUNTING if "match" in doubt.changes else {}), **doubt.changes})
        try:
            if doubt.warn is Warn.IF_BETTER and len(head) > _SCREENED:
                ours, theirs = (trials.successes(each, _SCREENED)[0] for each in (reading, other))
                if (
                    theirs.mean() <= ours.mean() < 1
                    and "split" not in doubt.changes
                    and "lines" not in doubt.changes
                ):
                    continue
            ours, theirs = (trials.successes(each, len(head))[0] for each in (reading, other))
        except MazeExplorerError:
            continue  # It is no way to read the file.
        if _matters(doubt.warn, ours, theirs) and theirs.mean() > found.get(doubt.code, (-1, None))[0]:
            options = {name: value for name, value in doubt.changes.items() if value is not None}
            first = "the first " * (len(head) >= HEAD_ROWS)
            text = (
                f"{doubt.reason} As read, {ours.sum():,} of {first}{len(ours):,} "
                f"succeed, and the other way {theirs.sum():,} of {len(theirs):,}."
            )
            found[doubt.code] = theirs.mean(), warning(doubt.code, text, "To read them so", **options)
    # The reading that explains a poor score best makes the others needless.
    best = max((score for score, _ in found.values()), default=0)
    return (note for score, note in found.values() if score == best or score <= rate)


def _matters(warn: Warn, ours: Flags, theirs: Flags) -> bool:
    changed = int((ours != theirs).sum()) if len(ours) == len(theirs) else len(ours)
    if not changed or (
        len(ours) != len(theirs) and ours.mean() == theirs.mean() and warn is not Warn.IF_DIFFERENT
    ):
        return False
    lead = (theirs.mean() - ours.mean()) * len(ours) / math.sqrt(changed)
    # A few rows cannot give a clear lead, but all of them right is plain enough.
    if warn is Warn.IF_BETTER:
        return bool(lead >= _CLEAR or (theirs.all() and ours.mean() < _POOR_RATE))
    return warn is not Warn.UNLESS_WORSE or not (lead <= -1 or ours.all())
