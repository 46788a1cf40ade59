"""Scoring a model's outputs on an exits dataset."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from maze_explorer.errors import SettingsError
from maze_explorer.exits.baselines import CHANCE, CONSTANT_LABEL, BaselineTally
from maze_explorer.exits.chat import question_logged
from maze_explorer.exits.dataset.catalogue import ExitsCatalogue
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.judge.misreads import Aim, convention_warnings, match_remarks, missing_point_warnings
from maze_explorer.exits.judge.pairs import BOTH_RIGHT, both_right, pair_notes
from maze_explorer.exits.judge.variables import VARIABLES
from maze_explorer.exits.judge.verdict import (
    KINDS,
    ReplyVerdict,
    asks_for_point,
    convention_of,
    judge,
    marker_of,
    unmatched,
)
from maze_explorer.exits.parse.shape import REPLY_SHAPE, Said, said_in
from maze_explorer.exits.point_conventions import Convention
from maze_explorer.exits.questions import question_for
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.ask_files import PROMPT_OPTIONS
from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.ids import paths_in
from maze_explorer.outputs.match import BY_LINE, NO_ROW, Flags, Key, Matching, Question
from maze_explorer.outputs.note import Note, Sniffed
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Fields, Record, fields_of, value_at
from maze_explorer.outputs.sniff_match import Logged
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.scorer import Judgement, Sample, Scorer
from maze_explorer.runs.statistics.intervals import wilson_interval

NO_ANSWER, OTHER_ANSWER = "none", "other"
BASELINE_SAMPLE = 2000

_ROWS_PER_REPORT = 100
_SAMPLE_ROWS = 20
_LONGEST_RAW = 2**14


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


class ExitsScorer(ExitsCatalogue, Scorer[Said]):
    task, shape = "exits", REPLY_SHAPE
    detail_names = ("instance_id", "sentence", "how", "point", "true_point", "answer_score", "raw")
    kinds, measures = KINDS, ("success", "overall", "followed_format")

    def questions(self, split: str) -> Iterable[object]:
        return (instance_id for instance_id, _ in self._names(split))

    def sniff(self, samples: Sequence[Sample], reading: Reading) -> Sniffed:
        """Only a logged ground truth can say what was asked for: a point's scale shows in no reply."""
        if not self.stated_sizes:
            raise SettingsError("num_test", "these settings make no instances; use 1 or more")
        asked = fields_of(next((truth for _, truth in _ground_truths(samples)), None))
        return Sniffed(reading.completed(**{name: asked.get(name) for name in PROMPT_OPTIONS}))

    def logged(self, samples: Sequence[Sample], reading: Reading) -> Logged | None:
        for field, _ in _ground_truths(samples):
            values = (value_at(fields_of(each.record.value), field) for each in samples)
            return Logged(field, list(map(question_logged, values)))
        return None

    def parse(self, reply: Reply, record: Record, reading: Reading) -> Said:
        said = said_in(reply, fields_of(record.value) if reading.field else {}, reading)
        return said._replace(raw=record.raw[:_LONGEST_RAW]) if said.problem and not said.raw else said

    def question(self, fields: Fields, answer: Said, reading: Reading) -> Question | None:
        return question_logged(value_at(fields, reading.match or ""))

    def _judge(self, outputs: Outputs[Said], matching: Matching) -> "_Judge":
        kept = np.flatnonzero(matching.kept).tolist()
        replies = [_Reply(outputs.answers[at], int(matching.rows[at]), outputs.keys.keys[at]) for at in kept]
        return _Judge(replies, partial(self.instance, str(matching.split)), matching)

    def successes(self, outputs: Outputs[Said], matching: Matching) -> Flags:
        judged = self._judge(outputs, matching)
        return np.array([judged(position).success for position in range(len(judged.replies))])

    def judge(
        self, outputs: Outputs[Said], matching: Matching, is_vouched: bool, progress: Progress
    ) -> Judgement:
        judge, convention = self._judge(outputs, matching), convention_of(matching.reading)
        scored, aims, guesses = _score_all(judge, progress)
        figures = _figures(scored, guesses)
        notes = (
            *convention_warnings(aims, convention),
            *(
                ()
                if is_vouched
                else match_remarks(scored, aims, convention, matching, self.stated_sizes, figures.get(CHANCE))
            ),
            *(() if matching.reading.prompt_variant else missing_point_warnings(scored)),
            *pair_notes(scored),
            *_notes(scored, convention),
        )
        ids, pairs = scored["instance_id"], scored["pair_id"]
        has_pairs, both = bool(pairs.notna().any()), both_right(scored)
        kind = question_for(self.dataset) if isinstance(self.dataset, ExitSettings) else self.dataset.question
        variables = {name: each for name, each in VARIABLES.items() if name not in kind.lacks}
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
            intervals={BOTH_RIGHT: wilson_interval(both.sum(), len(both))} if len(both) else {},
            baselines=tuple(
                name for name in figures if name in (CHANCE, CONSTANT_LABEL, *map(_guess, guesses))
            ),
            keys=ids,
            # Twins are not independent, and nor are several replies to one question.
            clusters=pairs if has_pairs else ids if ids.dropna().duplicated().any() else None,
            case=judge,
            details=judge.details,
        )


def _ground_truths(samples: Sequence[Sample]) -> Iterator[tuple[str, Any]]:
    """Those that a harness has logged, with their fields."""
    for row in (fields_of(each.record.value) for each in samples[:_SAMPLE_ROWS]):
        yield from (
            (path, value_at(row, path)) for path in paths_in(row) if question_logged(value_at(row, path))
        )


class _Reply(NamedTuple):
    said: Said
    row: int
    key: Key


@dataclass(frozen=True)
class _Judge:
    """Only the replies are held. A verdict is made again whenever it is asked for."""

    replies: list[_Reply]
    instance_at: Callable[[int], ExitInstance]
    matching: Matching

    def __call__(self, position: int) -> ReplyVerdict:
        said, row, key = self.replies[position]
        if row != NO_ROW:
            return judge(said, self.instance_at(row), self.matching.reading)
        split = f"the {self.matching.split} split"
        if self.matching.method == BY_LINE:
            return unmatched(said, f"comes after the last instance of {split}")
        named = "a ground truth" if isinstance(key, tuple) else f"the id {key!r}"
        return unmatched(said, "has no id" if key is None else f"has {named}, which {split} lacks")

    def details(self, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
        return (self(position).to_dict() for position in positions)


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
        instance, choice = verdict.instance, verdict.choice
        scored[position] = (
            *_table_row(verdict),
            *(instance and each.read(instance) for each in VARIABLES.values()),
        )
        # Trace's flat export shows only where the right exit is.
        if (
            instance
            and choice.point
            and asks_for_point(instance)
            and (instance.exit_points or verdict.success)
        ):
            aims.append(Aim(choice.point, marker_of(instance, choice.label), instance.size, verdict.success))
        if instance and rows[position] in unseen:
            unseen.remove(rows[position])
            tally.add(instance)
    table = pd.DataFrame(
        [scored[position] for position in range(len(rows))], columns=[*_Scored._fields, *VARIABLES]
    )
    return table.astype(_TYPES), aims, tally.shares()


def _table_row(verdict: ReplyVerdict) -> _Scored:
    instance, choice = verdict.instance, verdict.choice
    answer = OTHER_ANSWER if verdict.kind == "unknown_label" else choice.label or NO_ANSWER
    if instance is None:
        return _Scored(False, verdict.kind, answer, False, None, 0.0)
    with_point = asks_for_point(instance)
    return _Scored(
        success=verdict.success,
        kind=verdict.kind,
        answer=answer,
        followed_format=choice.followed_format,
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
        BOTH_RIGHT: both_right(matched).mean(),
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
