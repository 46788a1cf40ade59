"""A model's replies, scored against a dataset or against the settings that make one."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from maze_explorer.exits.baselines import CHANCE, CONSTANT_LABEL, BaselineTally
from maze_explorer.exits.dataset.opening import ExitsDataset
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.scoring.replies.matching import MATCHES, Matching, match_replies
from maze_explorer.exits.scoring.replies.questions import Questions, route_length
from maze_explorer.exits.scoring.replies.rows import Row, read_replies
from maze_explorer.exits.scoring.verdict import (
    KINDS,
    POINT_SCALES,
    ReplyVerdict,
    asks_for_point,
    judge_reply,
    scale_name,
    without_instance,
    without_reply,
)
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.matches import NO_ROW, match_counts
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.runs.intervals import wilson_interval
from maze_explorer.runs.run import Run
from maze_explorer.validation import one_of

__all__ = ["MATCHES", "POINT_SCALES", "score_exits"]

VARIABLES = {
    "target": "Target",
    "variant": "Variant",
    "tier": "Tier",
    "route_length": "Route length",
    "exit_count": "Exits",
    "true_label": "True label",
    "answer": "Answer given",
}
NO_ANSWER, OTHER_ANSWER = "none", "other"
BASELINE_SAMPLE = 2000

_LEAST_SHARE_SCALED = 0.1
_FEWEST_TO_DOUBT = 20
_ROWS_PER_REPORT = 100


class _Scored(NamedTuple):
    """One row of the table, followed by what only the summary needs."""

    line: int
    row: int | None
    success: bool
    kind: str
    answer: str
    followed_format: bool
    annotation_score: float | None
    overall: float
    target: str | None = None
    variant: str | None = None
    tier: str | None = None
    route_length: int | None = None
    exit_count: int | None = None
    true_label: str | None = None
    instance_id: str | None = None
    has_point: bool = False
    has_size: bool = True
    likely_scale: str | None = None


_COLUMNS = ["line", "row", "success", "kind", *VARIABLES, "followed_format", "annotation_score", "overall"]
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("row", "route_length", "exit_count"), "Int64"),
    "annotation_score": float,
    "kind": pd.CategoricalDtype(list(KINDS)),
}


@dataclass(frozen=True)
class _Judge:
    """Only the replies are held. A verdict is made again whenever it is asked for."""

    rows: list[Row]
    matching: Matching
    instance_at: Callable[[int], ExitInstance]
    point_scale: str

    def __call__(self, position: int) -> ReplyVerdict:
        row, place = self.rows[position], self.matching.places[position]
        instance = None if place == NO_ROW else self.instance_at(place)
        if row.problem:
            return without_reply(instance, row.text, row.problem)
        if instance:
            return judge_reply(instance, row.text, self.point_scale)
        if self.matching.field is None:
            return without_instance(
                row.text, f"comes after the last instance of the {self.matching.split} split"
            )
        if not row.ids:
            return without_instance(row.text, f"has no {self.matching.field}")
        field, value = row.ids[0]
        return without_instance(
            row.text, f"has the {field} {value!r}, which the {self.matching.split} split lacks"
        )


def score_exits(
    predictions: Any,
    dataset: ExitsDataset | ExitSettings,
    *,
    split: str | None = None,
    name: str | None = None,
    field: str | None = None,
    match: str = "auto",
    form: str = "auto",
    point_scale: str = "pixels",
    progress: Progress = no_progress,
) -> Run[ReplyVerdict]:
    """`predictions` is a file, a list of replies or of rows, a mapping from id to reply, or a DataFrame."""
    one_of("match", match, MATCHES)
    one_of("point_scale", point_scale, POINT_SCALES)
    replies = read_replies(predictions, form, field, progress)
    questions = Questions(dataset)
    matching = match_replies(replies, questions, split, match, lambda: progress(0, len(replies.rows)))
    instance_at = lru_cache(maxsize=64)(lambda place: questions.instance(matching.split, place))
    judge = _Judge(replies.rows, matching, instance_at, point_scale)
    scored, looks = _score_all(judge, progress)
    counts = match_counts(matching.places, questions.sizes[matching.split])
    figures = _figures(scored, looks)
    return Run(
        name=name or replies.name,
        task="exits",
        table=scored[_COLUMNS].copy(),
        variables=VARIABLES,
        notes=(replies.note, *_notes(scored, matching, counts, point_scale)),
        warnings=(
            *replies.warnings,
            *matching.warnings,
            *_row_warnings(scored, replies.rows),
            *_luck_warning(scored, matching, figures.get(CHANCE)),
            *_scale_warnings(scored),
        ),
        figures=figures,
        counts=counts,
        _keys=scored["instance_id"],
        # Several replies to one question are not independent.
        _clusters=scored["instance_id"] if counts["repeated"] else None,
        _case=judge,
    )


def _score_all(judge: _Judge, progress: Progress) -> tuple[pd.DataFrame, dict[str, float]]:
    """In the split's order, so that each instance is loaded once however the replies are arranged."""
    places = judge.matching.places
    asked = sorted(set(places) - {NO_ROW})
    unseen = {asked[step * len(asked) // BASELINE_SAMPLE] for step in range(BASELINE_SAMPLE) if asked}
    tally, scored = BaselineTally(), {}
    for done, position in enumerate(sorted(range(len(places)), key=places.__getitem__)):
        if done % _ROWS_PER_REPORT == 0:
            progress(done, len(places))
        verdict, place = judge(position), places[position]
        scored[position] = _table_row(judge.rows[position].line, place, verdict)
        if verdict.instance and place in unseen:
            unseen.remove(place)
            tally.add(verdict.instance)
    progress(len(places), len(places))
    return pd.DataFrame([scored[position] for position in range(len(places))]).astype(_TYPES), tally.shares()


def _table_row(line: int, place: int, verdict: ReplyVerdict) -> _Scored:
    instance, reading = verdict.instance, verdict.reading
    answer = OTHER_ANSWER if verdict.kind == "unknown_label" else reading.label or NO_ANSWER
    if instance is None:
        return _Scored(line, None, False, verdict.kind, answer, False, None, 0.0)
    with_point = asks_for_point(instance)
    return _Scored(
        line=line,
        row=place,
        success=verdict.success,
        kind=verdict.kind,
        answer=answer,
        followed_format=reading.followed_format,
        annotation_score=verdict.annotation_score if with_point else None,
        overall=verdict.overall,
        target=instance.target,
        variant=instance.variant,
        tier=instance.tier,
        route_length=route_length(instance),
        exit_count=len(instance.exit_points) or None,
        true_label=instance.answer,
        instance_id=instance.instance_id,
        has_point=with_point and verdict.point is not None,
        has_size=instance.size is not None,
        likely_scale=verdict.likely_scale if with_point else None,
    )


def _figures(scored: pd.DataFrame, looks: dict[str, float]) -> dict[str, float]:
    matched = scored[scored["row"].notna()]
    figures = {
        "success on matched rows": matched["success"].mean() if len(matched) < len(scored) else None,
        "mean overall score": matched["overall"].mean(),
        "mean annotation score": matched["annotation_score"].mean(),
        "followed the format": matched["followed_format"].mean(),
        CHANCE: (1 / matched["exit_count"]).mean(),
        CONSTANT_LABEL: matched["true_label"].value_counts(normalize=True).max(),
        **{f"guess by {look}": looks[look] for look in looks if look not in (CHANCE, CONSTANT_LABEL)},
    }
    return {name: float(share) for name, share in figures.items() if share is not None and pd.notna(share)}


def _notes(scored: pd.DataFrame, matching: Matching, counts: dict[str, int], point_scale: str) -> list[str]:
    notes = [
        f"Matched {matching.found:,} of {len(scored):,} rows to the {matching.split} split, "
        f"by {repr(matching.field) if matching.field else 'line'}."
    ]
    if counts["missing"]:
        notes.append(f"Instances without a reply, which are not scored: {counts['missing']:,}.")
    if counts["repeated"]:
        notes.append(f"Further replies to an instance, each of them scored: {counts['repeated']:,}.")
    if point_scale != "pixels":
        notes.append(f"Points were rescaled from {point_scale} to pixels.")
    if (scored["has_point"] & ~scored["has_size"]).any():
        notes.append("The dataset gives no picture sizes, so a point scores half at 32 pixels, as in Trace.")
    if counts["matched"] > BASELINE_SAMPLE:
        notes.append(f"The guesses were tried on {BASELINE_SAMPLE:,} evenly spaced instances.")
    return notes


def _row_warnings(scored: pd.DataFrame, rows: list[Row]) -> list[str]:
    warnings = []
    if spoilt := [row for row in rows if row.problem]:
        warnings.append(
            f"Rows without a reply to read count as unparseable: {len(spoilt):,}. "
            f"Line {spoilt[0].line:,} {spoilt[0].problem}."
        )
    if len(lines := scored["line"][scored["kind"] == "unmatched"]):
        warnings.append(
            f"Replies that match no instance: {len(lines):,}, the first on line {lines.iloc[0]:,}. "
            "They lower the success rate through no fault of the model, so read success on matched rows."
        )
    return warnings


def _luck_warning(scored: pd.DataFrame, matching: Matching, chance: float | None) -> list[str]:
    """Replies paired with the wrong instances score at chance, and nothing else gives them away."""
    answered = scored["success"][~scored["kind"].isin(("unparseable", "unmatched"))]
    if matching.is_certain or chance is None or len(answered) < _FEWEST_TO_DOUBT:
        return []
    if wilson_interval(answered.sum(), len(answered))[0] > chance:
        return []
    return [
        "The answers are no better than chance, and no instance_id confirms the match. Check that they "
        "were made for this dataset and split" + ("." if matching.field else ", in this order.")
    ]


def _scale_warnings(scored: pd.DataFrame) -> list[str]:
    points = int(scored["has_point"].sum())
    return [
        f"{count:,} of {points:,} points look like {scale_name(scale)}. "
        f"To read them so, set point_scale to {scale}."
        for scale, count in Counter(scored["likely_scale"].dropna()).most_common()
        if count >= _LEAST_SHARE_SCALED * points
    ]
