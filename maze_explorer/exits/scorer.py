"""A model's replies, scored against a dataset or against the settings that make one."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import pandas as pd

from maze_explorer.errors import SettingsError
from maze_explorer.exits.baselines import CHANCE, CONSTANT_LABEL, BaselineTally
from maze_explorer.exits.dataset.opening import ExitsDataset
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.judge.misreads import (
    Aim,
    convention_warnings,
    match_remarks,
    missing_point_warnings,
)
from maze_explorer.exits.judge.pairs import BOTH_RIGHT, both_right, pair_notes
from maze_explorer.exits.judge.variables import VARIABLES
from maze_explorer.exits.judge.verdict import (
    KINDS,
    ReplyVerdict,
    asks_for_point,
    judge_reply,
    marker_of,
    without_instance,
    without_reply,
)
from maze_explorer.exits.point_conventions import PIXELS, Convention
from maze_explorer.exits.scoring.answers import ReplyReader
from maze_explorer.exits.scoring.questions import ExitQuestions
from maze_explorer.exits.settings import PROMPT_VARIANTS, ExitSettings
from maze_explorer.outputs.matching.questions import NO_ROW, Matching
from maze_explorer.outputs.note import Note
from maze_explorer.outputs.reading import Outputs
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.scorer import Judgement, Scorer
from maze_explorer.validation import one_of

NO_ANSWER, OTHER_ANSWER = "none", "other"
BASELINE_SAMPLE = 2000

_ROWS_PER_REPORT = 100


class _Scored(NamedTuple):
    """A row of the table but for its variables, followed by what only the summary needs."""

    success: bool
    kind: str
    answer: str
    followed_format: bool
    annotation_score: float | None
    overall: float
    instance_id: str | None = None
    pair_id: str | None = None
    has_point: bool = False
    has_size: bool = True


_TYPES: dict[str, Any] = {
    **{name: "Int64" for name, each in VARIABLES.items() if each.is_number},
    "annotation_score": float,
    "kind": pd.CategoricalDtype(list(KINDS)),
}


class ExitsScorer(Scorer):
    task = "exits"
    detail_names = ("instance_id", "sentence", "how", "point", "true_point", "answer_score", "raw")
    reader: ReplyReader

    def __init__(
        self,
        dataset: ExitsDataset | ExitSettings,
        point_scale: str = PIXELS,
        point_order: str = "xy",
        prompt_variant: str | None = None,
    ) -> None:
        self.dataset, self.reader = dataset, ReplyReader()
        self._convention = Convention(point_scale, point_order)
        self._variant = prompt_variant and one_of("prompt_variant", prompt_variant, PROMPT_VARIANTS)
        self._questions = ExitQuestions(dataset, self.reader.texts)

    def questions(self, outputs: Outputs, split: str | None, progress: Progress) -> ExitQuestions:
        if not self._questions.sizes:
            raise SettingsError("num_test", "these settings make no instances; use 1 or more")
        return self._questions

    def judge(self, outputs: Outputs, matching: Matching, progress: Progress) -> Judgement:
        questions, split, variant = self._questions, str(matching.split), self._variant
        instance_at = lru_cache(maxsize=64)(lambda row: questions.instance(split, row).as_asked(variant))
        replies = [
            _Reply(
                self.reader.texts[position],
                row,
                outputs.problems[position],
                _stray(outputs, matching, position),
            )
            for position, row in enumerate(matching.rows.tolist())
            if matching.kept[position]
        ]
        judge = _Judge(replies, instance_at, self._convention)
        scored, aims, guesses = _score_all(judge, progress)
        figures = _figures(scored, guesses)
        notes = (
            *convention_warnings(aims, self._convention),
            *match_remarks(
                scored, aims, self._convention, matching, questions.stated_sizes, figures.get(CHANCE)
            ),
            *(() if variant else missing_point_warnings(scored)),
            *pair_notes(scored),
            *_notes(scored, self._convention),
        )
        ids, pairs = scored["instance_id"], scored["pair_id"]
        has_pairs = bool(pairs.notna().any())
        variables = {name: each for name, each in VARIABLES.items() if name not in questions.kind.lacks}
        titles = {name: each.title for name, each in variables.items()} | {"answer": "Answer given"}
        return Judgement(
            table=scored[
                [
                    "success",
                    "kind",
                    *titles,
                    "followed_format",
                    "annotation_score",
                    "overall",
                    *["pair_id"] * has_pairs,
                ]
            ].copy(),
            variables=titles,
            notes=notes,
            conditions={name: each.condition for name, each in variables.items()},
            figures=figures,
            baselines=tuple(
                name for name in figures if name in (CHANCE, CONSTANT_LABEL, *map(_guess, guesses))
            ),
            keys=ids,
            # Twins are not independent, and nor are several replies to one question.
            clusters=pairs if has_pairs else ids if ids.dropna().duplicated().any() else None,
            case=judge,
            details=judge.details,
            copies_truth=lambda: bool(scored["success"].all()),
        )


class _Reply(NamedTuple):
    text: str
    row: int
    problem: str | None
    stray: str


@dataclass(frozen=True)
class _Judge:
    """Only the replies are held. A verdict is made again whenever it is asked for."""

    replies: list[_Reply]
    instance_at: Callable[[int], ExitInstance]
    convention: Convention

    def __call__(self, position: int) -> ReplyVerdict:
        text, row, problem, stray = self.replies[position]
        instance = None if row == NO_ROW else self.instance_at(row)
        if problem:
            return without_reply(instance, text, problem)
        return judge_reply(instance, text, self.convention) if instance else without_instance(text, stray)

    def details(self, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
        return (self(position).to_dict() for position in positions)


def _stray(outputs: Outputs, matching: Matching, position: int) -> str:
    """Why an output has no instance. It continues "This row ..."."""
    if matching.rows[position] != NO_ROW:
        return ""
    if matching.field is None:
        return f"comes after the last instance of the {matching.split} split"
    value = outputs.ids[matching.field][outputs.records[position]]
    return "has no id" if value is None else f"has the id {value!r}, which the {matching.split} split lacks"


def _score_all(judge: _Judge, progress: Progress) -> tuple[pd.DataFrame, list[Aim], dict[str, float]]:
    """In the split's order, so that each instance is loaded once however the replies are arranged."""
    rows = [reply.row for reply in judge.replies]
    asked = sorted(set(rows) - {NO_ROW})
    unseen = {asked[step * len(asked) // BASELINE_SAMPLE] for step in range(BASELINE_SAMPLE) if asked}
    tally, scored, aims = BaselineTally(), {}, []
    for done, position in enumerate(sorted(range(len(rows)), key=rows.__getitem__)):
        if done % _ROWS_PER_REPORT == 0:
            progress(done, len(rows))
        verdict = judge(position)
        instance, reading = verdict.instance, verdict.reading
        scored[position] = (
            *_table_row(verdict),
            *(instance and each.read(instance) for each in VARIABLES.values()),
        )
        # Trace's flat export shows only where the right exit is.
        if (
            instance
            and reading.point
            and asks_for_point(instance)
            and (instance.exit_points or verdict.success)
        ):
            aims.append(Aim(reading.point, marker_of(instance, reading.label), instance.size))
        if instance and rows[position] in unseen:
            unseen.remove(rows[position])
            tally.add(instance)
    table = pd.DataFrame(
        [scored[position] for position in range(len(rows))], columns=[*_Scored._fields, *VARIABLES]
    )
    return table.astype(_TYPES), aims, tally.shares()


def _table_row(verdict: ReplyVerdict) -> _Scored:
    instance, reading = verdict.instance, verdict.reading
    answer = OTHER_ANSWER if verdict.kind == "unknown_label" else reading.label or NO_ANSWER
    if instance is None:
        return _Scored(False, verdict.kind, answer, False, None, 0.0)
    with_point = asks_for_point(instance)
    return _Scored(
        success=verdict.success,
        kind=verdict.kind,
        answer=answer,
        followed_format=reading.followed_format,
        annotation_score=verdict.annotation_score if with_point else None,
        overall=verdict.overall,
        instance_id=instance.instance_id,
        pair_id=instance.pair_id,
        has_point=with_point and verdict.point is not None,
        has_size=instance.size is not None,
    )


def _figures(scored: pd.DataFrame, guesses: dict[str, float]) -> dict[str, float]:
    matched = scored[scored["instance_id"].notna()]
    figures = {
        "success on matched rows": matched["success"].mean() if len(matched) < len(scored) else None,
        BOTH_RIGHT: both_right(matched),
        "mean overall score": matched["overall"].mean(),
        "mean annotation score": matched["annotation_score"].mean(),
        "followed the format": matched["followed_format"].mean(),
        CHANCE: (1 / matched["exit_count"]).mean(),
        CONSTANT_LABEL: matched["true_label"].value_counts(normalize=True).max(),
        **{_guess(sign): guesses[sign] for sign in guesses if sign not in (CHANCE, CONSTANT_LABEL)},
    }
    return {name: float(share) for name, share in figures.items() if share is not None and pd.notna(share)}


def _guess(sign: str) -> str:
    return f"guess by {sign}"


def _notes(scored: pd.DataFrame, convention: Convention) -> Iterator[Note]:
    if convention != Convention():
        yield Note("convention", f"Points were read as {convention.title}.")
    if (scored["has_point"] & ~scored["has_size"]).any():
        yield Note(
            "no_sizes",
            "The dataset gives no picture sizes, so a point scores half at 32 pixels, as in Trace.",
        )
    if scored["instance_id"].nunique() > BASELINE_SAMPLE:
        yield Note(
            "sampled_guesses", f"The guesses were tried on {BASELINE_SAMPLE:,} evenly spaced instances."
        )
