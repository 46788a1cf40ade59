"""Scoring a model's outputs on a planning dataset."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.outputs.answers import Reply
from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.files.raw_text import RawTexts
from maze_explorer.outputs.ids import ID_KEYS
from maze_explorer.outputs.match import BY_QUESTION, NO_ROW, Flags, Matching, Question
from maze_explorer.outputs.note import Doubt, Note, Sniffed, Warn
from maze_explorer.outputs.reading import CELLS, IDS, NONE, ROOMS, Reading
from maze_explorer.outputs.record import MAX_ROWS, Fields, Record, value_at
from maze_explorer.outputs.sniff_match import Logged
from maze_explorer.planning.batch_judge import BatchJudge
from maze_explorer.planning.chat import answer_form_asked
from maze_explorer.planning.dataset.opening import GRID, PAIRS, SOURCE_ROW, PlanningDataset
from maze_explorer.planning.dataset.targets import (
    Reference,
    Targets,
    grid_key,
    load_targets,
    source_rows,
    stated_sizes,
)
from maze_explorer.planning.dataset.training import SHORTEST_ROUTE
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge import train_lookup
from maze_explorer.planning.judge.bulk import OUTCOMES
from maze_explorer.planning.judge.exactness import drawn_rates, exact_findings
from maze_explorer.planning.judge.misreads import dataset_warnings, drawing_warnings, token_warnings
from maze_explorer.planning.judge.train_lookup import IN_TRAIN
from maze_explorer.planning.judge.variables import (
    CONDITIONS,
    MAZE_CONDITIONS,
    MAZE_VARIABLES,
    VARIABLES,
    nullable,
)
from maze_explorer.planning.marks import ends_in
from maze_explorer.planning.parse import questions
from maze_explorer.planning.parse.grids import grid_field, logged_grid
from maze_explorer.planning.parse.shape import MASK_KEYS, walk_shape
from maze_explorer.planning.parse.sniff import Written, sniff_numbers
from maze_explorer.planning.parse.walks import Walk, as_written, logged_walk, offset_of, walk_of
from maze_explorer.planning.replay.decoding import DECODE_VARIABLES, Histories
from maze_explorer.planning.replay.history import HISTORY
from maze_explorer.planning.scored_walks import ScoredWalks
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress, stage
from maze_explorer.runs.run import Rate
from maze_explorer.runs.scorer import Judgement, Sample, Scorer

_LEAST_GENERATED_ROWS = 50_000


class PlanningScorer(Scorer[Walk]):
    task = "planning"
    detail_names = ("sentence", "kinds", "subgoals", "subgoal_status", "cells", "raw")
    kinds, measures = OUTCOMES, ("success", "optimal", "exact")

    def __init__(self, dataset: Reference, count: int, is_one_of_many: bool) -> None:
        self.dataset, self._maze, self.shape = dataset, dataset.board, walk_shape(dataset.board)
        self._has_many, self.judges_own_questions = dataset.has_many_mazes, not dataset.has_many_mazes
        self.question_name = GRID if self._has_many else questions.SUBGOALS
        self._bare = Example(
            self._maze, (), (), (), dataset.length_limit, self._maze if self._has_many else None
        )
        self._most = max(_LEAST_GENERATED_ROWS, count) if isinstance(dataset, PlanningSettings) else MAX_ROWS
        self._load = cache(partial(load_targets, dataset))
        self._is_one_of_many = is_one_of_many
        self._raws = RawTexts(is_one_of_many=is_one_of_many)
        self._histories = Histories(self._bare)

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

    def questions(self, split: str) -> Iterable[object]:
        return self._targets(split).subgoals

    def settled(self, reading: Reading) -> Reading:
        reading = super().settled(reading).completed(values=IDS, skip_start=True)
        padding = "-100" if reading.values == IDS else "-1"
        return reading.completed(padding=padding, pairs=ROOMS if self._is_in_rooms else CELLS)

    def batch_judge(self, reading: Reading) -> BatchJudge:
        return BatchJudge(self._targets(reading.split), self._bare, reading)

    @property
    def _is_in_rooms(self) -> bool:
        return getattr(self.dataset, "manifest", {}).get(PAIRS) == ROOMS

    def sniff(self, samples: Sequence[Sample], reading: Reading) -> Sniffed:
        rows, targets = (
            [_fields(each.record) for each in samples],
            self._targets(self.usual_split(reading.split)),
        )
        key, written = ("" if self._has_many else questions.listing_field(rows, self._maze) or ""), []
        grid = grid_field(rows, self._maze) if self._has_many else None
        reading = reading.completed(answer_form=answer_form_asked(samples[0].record.raw) if samples else None)
        walks = [as_written(sample.reply, self._maze, reading.answer_form) for sample in samples]
        for sample, row, walk in zip(samples, rows, walks, strict=True):
            if len(walk.tokens) and not (walk.drawing and walk.drawing.is_sure):
                listed = questions.listed(value_at(row, key), key, self._maze)
                likely = self._likely_row(row, grid, sample.record.line - 1, targets)
                written.append(
                    Written(walk.tokens.tolist(), () if listed is None else listed.tolist(), likely)
                )
        reading, doubts = self._pairs(rows, walks, reading)
        masks = (key for key in MASK_KEYS if any(isinstance(row.get(key), list) for row in rows))
        reading = reading.completed(mask=next(masks, NONE))
        if reading.mask != NONE and not any(reading.mask in row for row in rows):
            raise SettingsError("mask", f"no row has {reading.mask!r}; name a field, or use {NONE}")
        sniffed = sniff_numbers(written, key, targets.rows if key else (), reading)
        if reading.mask != NONE:
            reason = f"{reading.mask!r} may mark something else than the path."
            doubts.append(Doubt("mask", reason, Warn.IF_BETTER, {"mask": NONE}))
        return sniffed._replace(doubts=(*sniffed.doubts, *doubts))

    def _likely_row(self, fields: Fields, grid: str | None, place: int, targets: Targets) -> Example:
        """Before the match. On many mazes, numbers can be told from ids only on their own."""
        if not self._has_many:
            return replace(self._bare, subgoals=targets.subgoals[place] if place < len(targets) else ())
        ids = (int(text) for key in ID_KEYS if re.fullmatch("[0-9]{1,9}", text := str(fields.get(key))))
        logged = logged_grid(fields, grid, self._maze) if grid else None
        place = targets.rows.get(grid_key(*logged), place) if logged else next(ids, place)
        return targets.held[min(place, len(targets) - 1)] if targets.held else self._bare

    def _pairs(
        self, rows: Sequence[Fields], walks: Sequence[Walk], reading: Reading
    ) -> tuple[Reading, list[Doubt]]:
        """maze-dataset's models answer in rooms, unless they were given our prompt."""
        in_rooms = any(walk.numbering for walk in walks) or (
            self._is_in_rooms and not questions.quoting_field(rows, self._maze)
        )
        reading = reading.completed(pairs=ROOMS if in_rooms else CELLS)
        other = CELLS if reading.pairs == ROOMS else ROOMS
        has_pairs = any(walk.tokens.max(initial=0) <= 0 < len(walk.tokens) for walk in walks)
        return reading, [
            Doubt("pairs", f"The pairs may count in {other}.", Warn.IF_BETTER, {"pairs": other})
        ] * has_pairs

    def logged(self, samples: Sequence[Sample], reading: Reading) -> Logged | None:
        """A field that is meant for them counts if any row has it. Within tokens, most must."""
        rows = [_fields(each.record) for each in samples]
        walks = [self.parse(*sample, reading) for sample in samples]
        meant = None
        if not self._has_many:
            meant = questions.listing_field(rows, self._maze) or questions.quoting_field(rows, self._maze)
        if not meant and (grid := grid_field(rows, self._maze)):
            # One maze that all rows share says nothing, unless it has the ends drawn in.
            meant = (
                grid
                if self._has_many or self.question(rows[0], walks[0], replace(reading, match=grid))
                else None
            )
        for field in [meant] if meant else [questions.SUBGOALS, "text", HISTORY] * (not self._has_many):
            matched = replace(reading, match=field)
            found = [self.question(row, walk, matched) for row, walk in zip(rows, walks, strict=True)]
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
        is_text = type(reply.answer) is str and not (reply.problem or self._has_many)
        if is_text and (walk := logged_walk(reply.answer, reading)):
            return walk
        written = as_written(reply, self._maze, reading.answer_form)
        return walk_of(written, _fields(record), reading, has_many_mazes=self._has_many)

    def question(self, fields: Fields, answer: Walk, reading: Reading) -> Question | None:
        path = reading.match or ""
        if self._has_many:
            return grid_key(*grid) if (grid := logged_grid(fields, path, self._maze)) else None
        if (value := value_at(fields, path)) is None and reading.match == questions.SUBGOALS:
            known = () if len(answer.prompt) else self._targets(self.usual_split(reading.split)).rows
            return questions.prompt_of(answer, known, self._maze)
        if (subgoals := questions.logged_subgoals(value, path, self._maze, reading)) is not None:
            return subgoals
        codes, _ = logged_grid(fields, path, self._maze) or (b"", ())
        return (ends_in(codes) or None) if len(codes) == self._maze.size else None

    def observe(self, position: int, record: Record, reply: Reply) -> None:
        self._raws.add(record)
        # A table's row says nothing without its header.
        if record.place is None and isinstance(reply.whole, str):
            self._raws.written[position] = reply.whole
        if isinstance(record.value, dict) and HISTORY in record.value:
            self._histories.add(position, record.line, record.value[HISTORY])

    def _scored(self, outputs: Outputs[Walk], matching: Matching) -> ScoredWalks:
        return ScoredWalks.of(outputs, matching, self._targets(matching.split), self._bare, self._raws)

    def successes(self, outputs: Outputs[Walk], matching: Matching) -> Flags:
        return self._scored(outputs, matching).table()["success"].to_numpy()

    def judge(
        self, outputs: Outputs[Walk], matching: Matching, is_vouched: bool, progress: Progress
    ) -> Judgement:
        scored = self._scored(outputs, matching)
        table, clusters = scored.table(stage(progress, 0, 90)), scored.clusters()
        success, offset = table["success"].to_numpy(), offset_of(matching.reading.values, matching.reading)
        decoding = self._histories.judge(
            scored.positions,
            scored.subgoals,
            scored.asked,
            scored.drawings,
            success,
            offset,
            self._raws.read,
            stage(progress, 90, 100),
        )
        alike = "maze" if self._has_many else "end pair"
        notes = (
            *decoding.notes,
            *(() if is_vouched or 2 * len(scored.drawings) > len(table) else token_warnings(table["kind"])),
            *dataset_warnings(
                scored.paths, scored.subgoals, success, matching, scored.targets, self._maze, is_vouched
            ),
            *drawing_warnings(scored.drawings, scored.subgoals, success, matching),
            Note(
                "end_pairs",
                f"Distinct {alike}s: {clusters.nunique():,}. The interval allows for rows that share one.",
            ),
        )
        kept = scored.packed() if self._is_one_of_many else scored
        columns, variables, conditions = dict(decoding.columns), dict(VARIABLES), dict(CONDITIONS)
        has_inner, slow_part = bool((scored.subgoals.lengths > 2).any()), None
        if self._has_many:
            idle = () if has_inner else ("forced_detour", "subgoal_count", "longest_gap")
            variables = {
                name: title for name, title in (MAZE_VARIABLES | variables).items() if name not in idle
            }
            conditions = {
                name: text for name, text in (MAZE_CONDITIONS | conditions).items() if name not in idle
            }
        rates = [Rate("optimal", "optimal", int(table["optimal"].sum()), len(table))]
        figures = {
            "exact": float(table["exact"].mean()),
            SHORTEST_ROUTE: float((~table["forced_detour"].fillna(True)).mean()),
        }
        if self._has_many and not has_inner:
            del figures[SHORTEST_ROUTE]
        copied, findings = table.pop("copy_accuracy").dropna() if scored.drawings else (), decoding.findings
        if 2 * len(copied) > (table["kind"] != "unparseable").sum():
            figures["cell_accuracy_baseline"] = float(np.mean(copied))
            rates += drawn_rates(table, figures["cell_accuracy_baseline"])
            variables["redrawn_cells"], findings = "Redrawn cells", (*findings, *exact_findings(table))
        if isinstance(self.dataset, PlanningDataset) and "train" in self.dataset.splits:
            columns[IN_TRAIN] = train_lookup.unknown(len(table))
            variables[IN_TRAIN], conditions[IN_TRAIN] = (
                train_lookup.OF_MAZES if self._has_many else train_lookup.OF_PATHS
            )
            digests = partial(kept.by_maze, lambda row: row.maze.digest.hex())
            slow_part = partial(train_lookup.with_train_lookup, scored.subgoals, digests)
        if sources := source_rows(self.dataset, matching.split):
            found = np.append(sources, NO_ROW)[scored.rows]
            columns[SOURCE_ROW] = nullable(found, found != NO_ROW)
        return Judgement(
            table=table.assign(**columns),
            variables=variables | (DECODE_VARIABLES if decoding.columns else {}),
            conditions=conditions,
            figures={rate.name: rate.share for rate in rates} | figures,
            side_rates=tuple(rates),
            # With two subgoals, the shortest route is the task itself.
            baselines=(SHORTEST_ROUTE,) * has_inner,
            slow_part=slow_part,
            findings=findings,
            notes=notes,
            keys=scored.keys(),
            clusters=clusters,
            cluster_name=f"distinct {alike}",
            case=kept.prediction,
            details=kept.details,
        )


def _fields(record: Record) -> Fields:
    return record.value if isinstance(record.value, dict) else {}
