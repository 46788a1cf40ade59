"""Trying the other readings on a file's first records. The verdicts may warn or refuse, and never choose."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

from maze_explorer.errors import MazeExplorerError, WrongSplitError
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


def weigh(
    doubts: Iterable[Doubt],
    head: Sequence[Record],
    reading: Reading,
    find: Callable[[str], Reading],
    rate: float,
    scorer: Scorer,
    *,
    may_refuse: bool,
) -> list[Note]:
    """A warning for each kind of doubt that matters, with both scores and the options of the best rival.

    `find` gives the reading that another field would get. Outputs that clearly answer another split are
    refused, since chance does not solve more of other rows.
    """

    @cache
    def outputs(way: Reading, count: int) -> Outputs:
        return collect("", unstacked(head[:count], way.field or ""), way, scorer)

    @cache
    def successes(way: Reading, count: int) -> Flags:
        parsed = outputs(replace(way, **_COUNTING), count)
        return scorer.successes(parsed, match_rows(parsed.keys, way, scorer))

    found: dict[str, tuple[float, Note]] = {}
    for code, reason, warn, changes in doubts:
        if (warn is Warn.IF_BETTER and rate >= _POOR_RATE) or (warn is Warn.IF_PERFECT and rate < 1):
            continue
        other = replace(reading, **{**(_COUNTING if "match" in changes else {}), **changes})
        with suppress(MazeExplorerError):
            other = find(changes["field"]) if "field" in changes else other
        # Whether another split or arrangement fits shows only in the whole.
        is_screened = warn is Warn.IF_BETTER and changes.keys().isdisjoint(("split", "lines"))
        try:
            if is_screened and len(head) > _SCREENED:
                ours, theirs = successes(reading, _SCREENED), successes(other, _SCREENED)
                if theirs.mean() <= ours.mean() < 1:
                    continue
            ours, theirs = successes(reading, len(head)), successes(other, len(head))
        except MazeExplorerError:
            continue  # It is no way to read the file.
        if _matters(warn, ours, theirs) and theirs.mean() > found.get(code, (-1, None))[0]:
            options = {name: value for name, value in changes.items() if value is not None}
            first = "the first " * (len(head) >= HEAD_ROWS)
            if may_refuse and "split" in changes and _lead(ours, theirs) >= _CLEAR:
                counts = f"{theirs.sum():,} of {first}{len(theirs):,} succeed there, and {ours.sum():,} here"
                raise WrongSplitError(
                    f"these outputs answer the {other.split} split, not {reading.split} ({counts})",
                    changes["split"],
                )
            text = (
                f"{reason} As read, {ours.sum():,} of {first}{len(ours):,} "
                f"succeed, and the other way {theirs.sum():,} of {len(theirs):,}."
            )
            found[code] = theirs.mean(), warning(code, text, "To read them so", **options)
    # The reading that explains a poor score best makes the others needless.
    best = max((score for score, _ in found.values()), default=0)
    return [note for score, note in found.values() if score == best or score <= rate]


def _changed(ours: Flags, theirs: Flags) -> int:
    return int((ours != theirs).sum()) if len(ours) == len(theirs) else len(ours)


def _lead(ours: Flags, theirs: Flags) -> float:
    return (theirs.mean() - ours.mean()) * len(ours) / math.sqrt(_changed(ours, theirs))


def _matters(warn: Warn, ours: Flags, theirs: Flags) -> bool:
    if not _changed(ours, theirs) or (
        len(ours) != len(theirs) and ours.mean() == theirs.mean() and warn is not Warn.IF_DIFFERENT
    ):
        return False
    lead = _lead(ours, theirs)
    # A few rows cannot give a clear lead, but none right, or all right the other way, is plain enough.
    if warn is Warn.IF_BETTER:
        return bool(lead >= _CLEAR - (not ours.any()) or (theirs.all() and ours.mean() < _POOR_RATE))
    return warn is not Warn.UNLESS_WORSE or not (lead <= -1 or ours.all())
