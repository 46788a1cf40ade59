"""What is said of every run, whatever its task: how it was matched, and what lowers its score."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maze_explorer.outputs.answers import ANSWERED, CUT_OFF, REQUEST_FAILED
from maze_explorer.outputs.matching.questions import BY_CONTENT, BY_LINE, NO_ROW, Matching
from maze_explorer.outputs.note import Note, warning
from maze_explorer.outputs.reading import Outputs
from maze_explorer.plurals import counted
from maze_explorer.runs.run import STATUS
from maze_explorer.runs.scorer import Judgement


def caveats(
    outputs: Outputs, matching: Matching, judged: Judgement, table: pd.DataFrame, counts: Mapping[str, int]
) -> tuple[Note, ...]:
    """The likeliest cause of a wrong score comes first."""
    return (
        *outputs.notes,
        *_copied_truth(outputs, judged),
        *_unreadable(outputs, matching, table),
        _match_note(matching, counts),
        *matching.notes,
        *judged.notes,
        *_statuses(outputs, matching, table),
        *_gaps(table, counts),
        *_leftovers(outputs, matching, counts),
        *_repeats(outputs, matching, counts),
    )


def _copied_truth(outputs: Outputs, judged: Judgement) -> Iterator[Note]:
    fields = outputs.fields
    if not fields.alternatives or fields.rivals or not judged.copies_truth():
        return
    text = f"The outputs under {fields.outputs[0]!r} equal the dataset's targets."
    if others := [key for key in fields.alternatives if key.rpartition(".")[2] != "error"]:
        purpose = f"If the model's are under {' or '.join(map(repr, others[:5]))}"
        yield warning("copied_truth", text, purpose, field=others[0])
    else:
        yield warning("copied_truth", f"{text} The rows have an 'error', so the model's may all be missing.")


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
        others = outputs.fields.alternatives
        yield warning(
            "mostly_unparseable",
            f"Most outputs hold no answer that can be read, and count as failures. The first is on line "
            f"{unread.iloc[0]:,}. Check the form and the field.",
            f"If the model's answers, and not the targets, are under {others[0]!r}" if others else "",
            **({"field": others[0]} if others else {}),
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
    if matching.method != BY_CONTENT and len(lines):
        yield warning(
            "unmatched",
            f"Outputs that match no {matching.split} row count as failures, through no fault of the model: "
            f"{len(lines):,}, the first on line {lines[0]:,}.",
        )


def _repeats(outputs: Outputs, matching: Matching, counts: Mapping[str, int]) -> Iterator[Note]:
    if not counts["repeated"]:
        return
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
    elif starts_over and not _are_told_apart(outputs, matching, placed):
        yield warning(
            "repeated",
            f"The rows start over, so each has {samples[0]:,} outputs, and all of them count. That is right "
            "for passes of samples, which a 'sample' or 'epoch' field would show. If a second evaluation is "
            "appended to the log, score it apart.",
        )
    else:
        yield Note("samples", f"Each row has {samples[0]:,} samples, and all of them count.")


def _are_told_apart(outputs: Outputs, matching: Matching, placed: NDArray[np.bool_]) -> bool:
    """Whether a sample's number, in a field or within the id, makes each request a new one."""
    columns = outputs.request_columns(matching.field)
    rows = dict(zip(outputs.records[placed].tolist(), matching.rows[placed].tolist(), strict=True))
    return len({(row, *(column[record] for column in columns)) for record, row in rows.items()}) == len(rows)
