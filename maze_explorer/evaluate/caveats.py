"""What is said of every run, whatever its task: how it was read, and what lowers its score."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from maze_explorer.evaluate.requests import request_keys
from maze_explorer.outputs.answers import ANSWERED, CUT_OFF, REQUEST_FAILED
from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.match import BY_LINE, NO_ROW, Matching
from maze_explorer.outputs.note import MOSTLY_UNPARSEABLE, Note, warning
from maze_explorer.plurals import counted
from maze_explorer.runs.run import STATUS

_NAMES_A_RUN = re.compile("(?:global_)?step|checkpoint|ckpt|model(?:_name|_id)?")


def caveats(
    outputs: Outputs,
    matching: Matching,
    table: pd.DataFrame,
    own: pd.DataFrame,
    of_reading: Sequence[Note],
    of_task: Sequence[Note],
) -> tuple[Note, ...]:
    """The likeliest cause of a wrong score comes first."""
    counts = matching.counts
    return (
        Note("reading", f"Read {counted(len(table), 'output')} as with {matching.reading.flags}"),
        *outputs.notes,
        *of_reading,
        *_unreadable(outputs, matching, table),
        _match_note(matching, counts),
        *matching.notes,
        *of_task,
        *_statuses(outputs, matching, table),
        *_leftovers(outputs, matching, counts),
        *_gaps(table, counts),
        *_repeats(outputs, matching, own, counts),
    )


def _unreadable(outputs: Outputs, matching: Matching, table: pd.DataFrame) -> Iterator[Note]:
    problems = outputs.problems[matching.kept]
    answered = (table[STATUS] == ANSWERED).to_numpy()
    broken = np.flatnonzero(problems.astype(bool) & answered)
    if len(broken):
        yield warning(
            "broken_rows",
            f"Rows without an output to read count as failures: {len(broken):,}. "
            f"Line {table['line'][broken[0]]:,} {problems[broken[0]]}.",
        )
    unread = table["line"][
        (table["kind"] == "unparseable") & answered & ~problems.astype(bool) & table["row"].notna()
    ]
    if 2 * len(unread) > answered.sum():
        yield warning(
            MOSTLY_UNPARSEABLE,
            f"Most outputs hold no answer that can be read, and count as failures. The first is on line "
            f"{unread.iloc[0]:,}. Check the form and the field, or give a parse function.",
        )


def _match_note(matching: Matching, counts: Mapping[str, int]) -> Note:
    if matching.split is None:
        return Note("match", f"The dataset has no rows, so the outputs are scored {matching.how}.")
    others = ", ".join(
        f"{counts[name]:,} {name}" for name in ("missing", "repeated", "unmatched") if counts[name]
    )
    size = counts["matched"] + counts["missing"]
    text = f"Matched {counts['matched']:,} of {size:,} {matching.split} rows {matching.how}"
    return Note("match", f"{text} ({others})." if others else f"{text}.")


def _statuses(outputs: Outputs, matching: Matching, table: pd.DataFrame) -> Iterator[Note]:
    status = table[STATUS]
    rest = table["success"][status == ANSWERED]
    if len(rest) == len(table):
        return
    causes = {CUT_OFF: "cut off by the token limit", REQUEST_FAILED: "lost to a failed request"}
    if ((status == REQUEST_FAILED) & ~outputs.problems[matching.kept].astype(bool)).any():
        causes[REQUEST_FAILED] = "empty or lost to a failed request"
    parts = [f"{count:,} {cause}" for name, cause in causes.items() if (count := int((status == name).sum()))]
    among = f" Of the other {len(rest):,}, {rest.sum():,} succeed ({rest.mean():.1%})." if len(rest) else ""
    yield warning(
        "not_answered",
        f"The score includes {counted(len(table) - len(rest), 'unfinished output')}: "
        f"{' and '.join(parts)}.{among}",
    )


def _gaps(table: pd.DataFrame, counts: Mapping[str, int]) -> Iterator[Note]:
    """A harness that drops its timeouts drops the hard rows. One that stops early does not choose."""
    matched, missing = counts["matched"], counts["missing"]
    if not matched or table["row"].max() < matched:
        return
    samples = (matched + counts["repeated"]) / matched
    yield warning(
        "missing_rows",
        f"Only {matched:,} of {matched + missing:,} rows have an output, and they are not simply the first. "
        f"With the missing rows as failures, the rate is "
        f"{table['success'].sum() / (len(table) + missing * samples):.1%}.",
    )


def _leftovers(outputs: Outputs, matching: Matching, counts: Mapping[str, int]) -> Iterator[Note]:
    if matching.method == BY_LINE and counts["missing"]:
        yield warning(
            "too_few_lines",
            f"There are fewer outputs than {matching.split} rows. Matching by line takes the "
            f"{counts['missing']:,} without one to be the last. A line lost earlier would shift the rest.",
        )
    lines = outputs.lines[matching.kept & (matching.rows == NO_ROW) & ~outputs.problems.astype(bool)]
    if len(lines) and not matching.has_own_questions:
        yield warning(
            "unmatched",
            f"Outputs that match no {matching.split} row count as failures, through no fault of the model: "
            f"{len(lines):,}, the first on line {lines[0]:,}.",
        )


def _repeats(
    outputs: Outputs, matching: Matching, own: pd.DataFrame, counts: Mapping[str, int]
) -> Iterator[Note]:
    if not counts["repeated"]:
        return
    if pooled := next(
        (key for key in own if _NAMES_A_RUN.fullmatch(str(key)) and own[key].nunique() > 1), None
    ):
        text = f"The rate pools {own[pooled].nunique():,} values of {pooled!r}. Score them apart."
        yield warning("pooled", text)
    placed = matching.kept & (matching.rows != NO_ROW)
    rows = matching.rows[placed]
    samples = np.unique(np.unique(rows, return_counts=True)[1])
    turns = rows[np.diff(rows, prepend=NO_ROW) != 0]
    starts_over = len(turns) > len(np.unique(turns[: counts["matched"]])) == counts["matched"]
    if len(samples) > 1:
        yield warning(
            "repeated",
            f"{counted(counts['repeated'], 'output repeats', 'outputs repeat')} a row, as when a second "
            "evaluation is appended to a log. All of them count.",
        )
    elif starts_over and not _are_told_apart(outputs, matching, own):
        yield warning(
            "repeated",
            f"The rows start over, so each has {samples[0]:,} outputs, and all of them count. That is right "
            "for passes of samples, which a 'sample' or 'epoch' field would show. If a second evaluation is "
            "appended to the log, score it apart.",
        )
    else:
        yield Note("samples", f"Each row has {samples[0]:,} samples, and all of them count.")


def _are_told_apart(outputs: Outputs, matching: Matching, own: pd.DataFrame) -> bool:
    """Whether a sample's number, in a field or within the id, makes each request a new one."""
    requests = dict(zip(outputs.keys.turns.tolist(), request_keys(outputs, matching, own), strict=True))
    return len(set(requests.values())) == len(requests)
