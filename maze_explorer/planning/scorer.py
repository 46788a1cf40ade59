"""Scoring a model's outputs on a planning dataset."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.files.raw_text import RawTexts
from maze_explorer.outputs.match import BY_QUESTION, NO_ROW, Flags, Matching, Question
from maze_explorer.outputs.note import Doubt, Note, Sniffed, Warn
from maze_explorer.outputs.reading import NONE, Reading
from maze_explorer.outputs.record import MAX_ROWS, Fields, Record, value_at
from maze_explorer.outputs.sniff_match import Logged
from maze_explorer.planning.dataset.opening import SOURCE_ROW, PlanningDataset
from maze_explorer.planning.dataset.targets import Reference, Targets, load_targets, source_rows, stated_sizes
from maze_explorer.planning.dataset.training import SHORTEST_ROUTE
from maze_explorer.planning.judge import train_lookup
from maze_explorer.planning.judge.misreads import dataset_warnings, token_warnings
from maze_explorer.planning.judge.train_lookup import IN_TRAIN
from maze_explorer.planning.judge.variables import CONDITIONS, VARIABLES, nullable
from maze_explorer.planning.parse import questions
from maze_explorer.planning.parse.shape import MASK_KEYS, walk_shape
from maze_explorer.planning.parse.sniff import Written, sniff_numbers
from maze_explorer.planning.parse.walks import Walk, offset_of, parse_walk, written_tokens
from maze_explorer.planning.parse.written_tokens import UnreadableError
from maze_explorer.planning.replay.decoding import DECODE_VARIABLES, Histories
from maze_explorer.planning.replay.history import HISTORY
from maze_explorer.planning.scored_walks import ScoredWalks
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress, stage
from maze_explorer.runs.run import Rate
from maze_explorer.runs.scorer import Judgement, Sample, Scorer

_LEAST_GENERATED_ROWS = 50_000


class PlanningScorer(Scorer[Walk]):
    task, question_name, judges_own_questions = "planning", questions.SUBGOALS, True
    detail_names = ("sentence", "kinds", "subgoals", "subgoal_status", "cells", "raw")

    def __init__(self, dataset: Reference, count: int, is_one_of_many: bool) -> None:
        self.dataset, self._maze, self.shape = dataset, dataset.maze, walk_shape(dataset.maze)
        self._most = max(_LEAST_GENERATED_ROWS, count) if isinstance(dataset, PlanningSettings) else MAX_ROWS
        self._load = cache(partial(load_targets, dataset))
        self._raws = RawTexts(is_one_of_many=is_one_of_many)
        self._histories = Histories(self._maze, dataset.length_limit)

    @cached_property
    def stated_sizes(self) -> Mapping[str, int]:
        return stated_sizes(self.dataset)

    def usual_split(self, split: str | None) -> str | None:
        is_optional = isinstance(self.dataset, PlanningDataset) and not self.dataset.needs_rows
        return (
            None if is_optional and split and split not in self.stated_sizes else super().usual_split(split)
        )

    def _targets(self, split: str | None) -> Targets:
        return self._load(split, self._most)

    def size(self, split: str) -> int:
        return self._targets(split).size

    def rows_by(self, method: str, split: str, most: int | None = None) -> Mapping[Hashable, int]:
        if method == BY_QUESTION and most is None:
            return self._targets(split).rows
        # A fault in a split that was not asked for must not stop the run.
        with suppress(MazeExplorerError):
            return self._load(split, most).rows if method == BY_QUESTION else {}
        return {}

    def sniff(self, samples: Sequence[Sample], reading: Reading) -> Sniffed:
        rows, targets = (
            [_fields(each.record) for each in samples],
            self._targets(self.usual_split(reading.split)),
        )
        key, written = questions.listing_field(rows, self._maze) or "", []
        for sample, row in zip(samples, rows, strict=True):
            with suppress(UnreadableError):
                listed, place = questions.listed(value_at(row, key), key, self._maze), sample.record.line - 1
                start = targets.subgoals[place][0] if place < len(targets) else None
                walk = written_tokens(sample.reply, self._maze).tolist()
                written.append(Written(walk, () if listed is None else listed.tolist(), start))
        masks = (key for key in MASK_KEYS if any(isinstance(row.get(key), list) for row in rows))
        reading = reading.completed(mask=next(masks, NONE))
        if reading.mask != NONE and not any(reading.mask in row for row in rows):
            raise SettingsError("mask", f"no row has {reading.mask!r}; name a field, or use {NONE}")
        sniffed = sniff_numbers(written, key, targets.rows if key else (), self._maze, reading)
        if reading.mask == NONE:
            return sniffed
        doubt = Doubt(
            "mask", f"{reading.mask!r} may mark something else than the path.", Warn.IF_BETTER, {"mask": NONE}
        )
        return sniffed._replace(doubts=(*sniffed.doubts, doubt))

    def logged(self, samples: Sequence[Sample], reading: Reading) -> Logged | None:
        """A field that is meant for them counts if any row has it. Within tokens, most must."""
        rows = [_fields(each.record) for each in samples]
        walks = [self.parse(*sample, reading) for sample in samples]
        meant = questions.listing_field(rows, self._maze) or questions.quoting_field(rows, self._maze)
        for field in [meant] if meant else [questions.SUBGOALS, "text", HISTORY]:
            matched = replace(reading, match=field)
            found = [
                self.question(value_at(row, field), walk, matched)
                for row, walk in zip(rows, walks, strict=True)
            ]
            given = [each for each in found if each]
            if meant or (
                2 * len(given) > len(found) and (field != HISTORY or self._are_anchors(given, reading))
            ):
                return Logged(field, found)
        return None

    def _are_anchors(self, first_frames: Sequence[Question], reading: Reading) -> bool:
        """A model that is not anchored starts from other cells, or from the two ends alone."""
        known = self._targets(self.usual_split(reading.split)).rows
        are_ends = max(map(len, first_frames)) <= 2 and len(set(first_frames)) < len(first_frames)
        return not known or (not are_ends and all(frame in known for frame in first_frames))

    def parse(self, reply: Reply, record: Record, reading: Reading) -> Walk:
        return parse_walk(reply, _fields(record), self._maze, reading)

    def question(self, value: Any, answer: Walk, reading: Reading) -> Question | None:
        if value is None and reading.match == questions.SUBGOALS:
            known = () if len(answer.prompt) else self._targets(self.usual_split(reading.split)).rows
            return questions.prompt_of(answer, known, self._maze)
        return questions.logged_subgoals(value, reading.match or "", self._maze, reading)

    def observe(self, position: int, record: Record) -> None:
        self._raws.add(record)
        if isinstance(record.value, dict) and HISTORY in record.value:
            self._histories.add(position, record.line, record.value[HISTORY])

    def _scored(self, outputs: Outputs[Walk], matching: Matching) -> ScoredWalks:
        return ScoredWalks.of(outputs, matching, self._targets(matching.split), self.dataset, self._raws)

    def successes(self, outputs: Outputs[Walk], matching: Matching) -> Flags:
        return self._scored(outputs, matching).successes()

    def judge(
        self, outputs: Outputs[Walk], matching: Matching, is_vouched: bool, progress: Progress
    ) -> Judgement:
        scored = self._scored(outputs, matching)
        table, clusters = scored.table(stage(progress, 0, 90)), scored.end_pairs()
        success, offset = table["success"].to_numpy(), offset_of(matching.reading.values, matching.reading)
        decoding = self._histories.judge(
            scored.positions, scored.subgoals, success, offset, self._raws.read, stage(progress, 90, 100)
        )
        notes = (
            *decoding.notes,
            *(() if is_vouched else token_warnings(table["kind"])),
            *dataset_warnings(
                scored.paths, scored.subgoals, success, matching, scored.targets, self._maze, is_vouched
            ),
            Note(
                "end_pairs",
                f"Distinct end pairs: {clusters.nunique():,}. The interval allows for rows that share one.",
            ),
        )
        columns, variables, conditions = dict(decoding.columns), dict(VARIABLES), dict(CONDITIONS)
        slow_part = None
        if isinstance(self.dataset, PlanningDataset) and "train" in self.dataset.splits:
            columns[IN_TRAIN] = train_lookup.unknown(len(table))
            variables[IN_TRAIN], conditions[IN_TRAIN] = train_lookup.TITLE, train_lookup.CONDITION
            slow_part = partial(train_lookup.with_train_lookup, scored.subgoals)
        if sources := source_rows(self.dataset, matching.split):
            found = np.append(sources, NO_ROW)[scored.rows]
            columns[SOURCE_ROW] = nullable(found, found != NO_ROW)
        return Judgement(
            table=table.assign(**columns),
            variables=variables | (DECODE_VARIABLES if decoding.columns else {}),
            conditions=conditions,
            figures={
                "optimal": float(table["optimal"].mean()),
                "exact": float(table["exact"].mean()),
                SHORTEST_ROUTE: float((~table["forced_detour"].fillna(True)).mean()),
            },
            side_rates=(Rate("optimal", "optimal", int(table["optimal"].sum()), len(table)),),
            baselines=(SHORTEST_ROUTE,),
            slow_part=slow_part,
            findings=decoding.findings,
            notes=notes,
            keys=scored.keys(),
            clusters=clusters,
            case=scored.prediction,
            details=scored.details,
        )


def _fields(record: Record) -> Fields:
    return record.value if isinstance(record.value, dict) else {}
