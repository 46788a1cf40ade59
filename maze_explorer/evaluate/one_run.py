"""One model's outputs, scored. They travel one way: records, reading, answers, rows, verdicts, run."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import pandas as pd

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.evaluate.caveats import caveats
from maze_explorer.evaluate.doubts import weigh
from maze_explorer.evaluate.requests import without_retried, without_totals
from maze_explorer.evaluate.step_logs import logged_reading
from maze_explorer.evaluate.task_guess import guess_task
from maze_explorer.outputs.answers import STATUSES, Reply
from maze_explorer.outputs.ask_files import AskFile
from maze_explorer.outputs.collect import Outputs, collect
from maze_explorer.outputs.files import open_records
from maze_explorer.outputs.match import NO_ROW, Matching, match_rows
from maze_explorer.outputs.note import OTHER_DATASET, OTHER_MAZE, Note, Sniffed, Warn, warning
from maze_explorer.outputs.own_fields import OwnFields
from maze_explorer.outputs.reading import PARTS, Reading
from maze_explorer.outputs.record import BLANK, Record, Records, fields_of
from maze_explorer.outputs.replies import TABLES, replies_for, unstacked
from maze_explorer.outputs.sniff import sniff_field, sniff_reasoning
from maze_explorer.outputs.sniff_match import sniff_match
from maze_explorer.processes.workers import Progress, no_progress, stage
from maze_explorer.runs.logs.names import LogName, model_names, without_seed
from maze_explorer.runs.run import COVERAGE, STATUS, Run
from maze_explorer.runs.scorer import Judgement, Sample, Scorer
from maze_explorer.task_interface import Task
from maze_explorer.tasks import task_of

_POOR_RATE = 0.4
_SAMPLE_RECORDS = 300
_REPORT_EVERY = 2000
_REPORT_EVERY_CHARACTERS = 2**24
_EXPLAINED_BY_A_MISREAD = (OTHER_MAZE, *OTHER_DATASET)
_OWN_PREFIX = "own_"
_RESERVED = ("change", "rows", "successes", "rate")
"""Columns that a comparison and a slice's table add."""


class Shards(NamedTuple):
    """Files that are read as one."""

    files: Sequence[Path]


class Lead(NamedTuple):
    """The checkpoint that a model's reading was found on."""

    file: Path
    reading: Reading
    fits_dataset: bool


def score_outputs(
    predictions: Any,
    dataset: Any,
    given: Reading,
    name: str | None = None,
    progress: Progress = no_progress,
    *,
    is_one_of_many: bool = False,
    lead: Lead | None = None,
) -> Run:
    """`dataset` is opened, or is settings."""
    task = task_of(dataset)
    check_options(given, task)
    files = predictions.files if isinstance(predictions, Shards) else [predictions]
    shards = [open_records(each, given, task.answer_shape(dataset)) for each in files]
    records = _joined(shards)
    asked = AskFile(records, given, task.plain_reading)
    scorer = task.scorer(dataset, records.count, is_one_of_many)
    logged = logged_reading(records, scorer, given)
    try:
        run = _score(asked, logged, scorer, lead, progress)
    except SettingsError as error:
        if error.setting in ("field", "values") and (problem := _other_task(records, task)):
            raise SettingsError("dataset", problem) from None
        raise
    warnings = list(asked.warnings(len(run)))
    for name_of_empty in (PurePath(each.name).name for each in shards if not each.head):
        warnings.append(
            warning("empty_shard", f"The shard {name_of_empty} is empty, so its rows are missing.")
        )
    if run.success_rate < _POOR_RATE and not logged and (problem := _other_task(records, task)):
        if not run.successes:
            raise SettingsError("dataset", problem)
        warnings.insert(0, warning("other_task", f"{problem.capitalize()}."))
    file = Path(files[0]) if isinstance(files[0], PathLike) else None
    cost = [Note("tokens", str(run.tokens))] if run.tokens else []
    forms = {"shown_as": run.reading.shown_as, "answer_form": run.reading.answer_form}
    run = replace(
        run, remarks=(*warnings, *run.remarks, *cost), options=given.options, asked=asked.choices | forms
    )
    return _named(run, file, name) if name else _with_form(_named(run, file, None), task)


def check_options(given: Reading, task: Task) -> None:
    for part in given.options:
        if PARTS[part].task not in (None, task.name):
            raise SettingsError(part, f"applies to {PARTS[part].task} datasets only; leave it out")


def _joined(shards: Sequence[Records]) -> Records:
    first, *others = shards
    later = (record._replace(shard=number) for number, each in enumerate(others, 1) for record in each)
    return Records.of(first.name, first.form, chain(first, later), sum(each.count for each in shards))


def _other_task(records: Records, task: Task) -> str | None:
    other = guess_task(record.raw for record in records.head)
    if other is None or other is task:
        return None
    return f"these look like {other.outputs_title}, but the dataset is for {task.name}"


def find_reading(records: Records, scorer: Scorer, given: Reading) -> Sniffed:
    """From the first records and the dataset's questions. No verdict and no target has a say."""
    if all(record.value is BLANK for record in records.head):
        raise DataError(records.name, "holds no predictions")
    by_field = sniff_field(records.head, replace(given, form=records.form), scorer.shape)
    head = [each for each in unstacked(records.head, by_field.reading.field or "") if each.value is not BLANK]

    def samples(reading: Reading) -> list[Sample]:
        spread = head[:: 1 + (len(head) - 1) // _SAMPLE_RECORDS]
        return [
            Sample(reply, record) for record in spread for reply in replies_for(record, reading, scorer.shape)
        ]

    unread = samples(replace(by_field.reading, prompt_opens_reasoning=False))
    by_reasoning = sniff_reasoning([each.reply for each in unread], by_field.reading)
    read = samples(by_reasoning.reading) if by_reasoning.reading.prompt_opens_reasoning else unread
    by_task = scorer.sniff(read, by_reasoning.reading)
    rows, logged = [fields_of(each.record.value) for each in read], scorer.logged(read, by_task.reading)
    steps = by_field, by_reasoning, by_task, sniff_match(records, rows, logged, by_task.reading, scorer)
    doubts = tuple(doubt for step in steps for doubt in step.doubts)
    return Sniffed(steps[-1].reading, doubts, tuple(note for step in steps for note in step.notes))


def _score(
    asked: AskFile, logged: Reading | None, scorer: Scorer, lead: Lead | None, progress: Progress
) -> Run:
    """`logged` is from an evaluator's log, which proves its dataset however little its outputs show."""
    records, given = asked.records, logged or asked.reading
    shared = {
        name: getattr(lead.reading, name)
        for name, part in PARTS.items()
        if lead and not logged and part.is_of_series
    }
    reading, doubts, notes = find_reading(records, scorer, given.completed(**shared))
    own = OwnFields(
        [each.value for each in records.head if isinstance(each.value, dict)], reading, scorer.shape
    )

    def observe(position: int, record: Record, reply: Reply) -> None:
        scorer.observe(position, record, reply)
        if isinstance(record.value, dict):
            own.add(position, record.value)

    stream = unstacked(_reporting(records, stage(progress, 0, 50)), reading.field or "")
    outputs = collect(records.name, stream, reading, scorer, observe)
    own_table = own.table(len(outputs.lines), from_text=records.form in TABLES)
    matching = without_totals(match_rows(outputs.keys, reading, scorer), outputs)
    matching = without_retried(matching, outputs, own_table)
    is_vouched = bool(logged or (lead and lead.fits_dataset))
    # Such a file holds its questions, which show another dataset. Walks through walls show only a weak model.
    is_vouched |= bool(asked.choices) and scorer.judges_own_questions and given.match is None
    judged = scorer.judge(outputs, matching, is_vouched, stage(progress, 50, 99))

    # What the user has settled is doubted only where it fails.
    open_doubts = (
        doubt
        for doubt in (*doubts, *matching.doubts)
        if doubt.warn is Warn.IF_BETTER or given.options.keys().isdisjoint(doubt.changes)
    )
    misreads = weigh(
        open_doubts,
        records.head,
        matching.reading,
        lambda field: find_reading(records, scorer, replace(given, field=field)).reading,
        judged.table["success"].mean(),
        scorer,
        may_refuse=None in (given.split, given.match),
    )
    if misreads:
        judged = replace(
            judged, notes=[each for each in judged.notes if each.code not in _EXPLAINED_BY_A_MISREAD]
        )
    if foreign := next((note for note in judged.notes if note.code == OTHER_MAZE), None):
        raise DataError(records.name, foreign.text)
    progress(100, 100)
    return _run(scorer, outputs, matching, judged, own_table, (*notes, *misreads))


def _reporting(records: Records, progress: Progress) -> Iterator[Record]:
    unreported = 0
    for done, record in enumerate(records):
        unreported += len(record.raw)
        if done % _REPORT_EVERY == 0 or unreported > _REPORT_EVERY_CHARACTERS:
            progress(done, max(records.count, done + 1))
            unreported = 0
        yield record


def _run(
    scorer: Scorer,
    outputs: Outputs,
    matching: Matching,
    judged: Judgement,
    own: pd.DataFrame,
    notes: Sequence[Note],
) -> Run:
    kept, counts = matching.kept, matching.counts
    rows = matching.rows[kept]
    table = pd.DataFrame({"line": outputs.lines[kept], "row": pd.arrays.IntegerArray(rows, rows == NO_ROW)})
    table = table.join(judged.table)
    table[STATUS] = pd.Categorical.from_codes(outputs.statuses[kept], pd.Index(STATUSES))
    if outputs.shards.any():
        table["shard"] = outputs.shards[kept]
    if outputs.statuses[kept].any():
        counts |= {status: int((table[STATUS] == status).sum()) for status in STATUSES}
    names = _own_names(list(own.columns), {*table.columns, *scorer.detail_names, *_RESERVED})
    return Run(
        name=PurePath(outputs.name).name,
        task=scorer.task,
        dataset=scorer.dataset,
        split=matching.split,
        reading=matching.reading,
        table=table.join(own[kept].reset_index(drop=True).set_axis(names, axis="columns")),
        variables={**judged.variables, STATUS: "Status", **{column: column for column in names}},
        conditions=judged.conditions,
        baselines=judged.baselines,
        task_findings=judged.findings,
        _slow_part=judged.slow_part,
        own_fields=tuple(names),
        remarks=caveats(outputs, matching, table, own, notes, judged.notes),
        figures={
            **judged.figures,
            **({COVERAGE: counts["matched"] / matching.size} if matching.size else {}),
        },
        intervals=judged.intervals,
        side_rates=judged.side_rates,
        counts=counts,
        question_keys=judged.keys,
        clusters=judged.clusters,
        cluster_name=judged.cluster_name,
        _case=judged.case,
        details=judged.details,
    )


def _own_names(names: list[str], ours: Collection[str]) -> list[str]:
    chosen: list[str] = []
    for given in names:
        name = given
        while not name or name in ours or name in chosen or (name != given and name in names):
            name = _OWN_PREFIX + name
        chosen.append(name)
    return chosen


def _with_form(run: Run, task: Task) -> Run:
    """The files of one model's runs in several forms may have one name."""
    form = run.reading.shown_as
    if form in (None, task.plain_reading["shown_as"]) or form in run.name:
        return run
    return replace(
        run, name=f"{run.name} ({form})", model=f"{run.model} ({form})", series=(*run.series, form)
    )


def _named(run: Run, file: Path | None, name: str | None) -> Run:
    path_name = LogName.of(file.absolute().parts[1:] if file else [run.name])
    log = LogName.of([name]) if name else path_name
    return replace(
        run,
        name=name or run.name,
        model=(name and log.step is None and without_seed(name)[0]) or model_names([log])[log.series],
        seed=path_name.seed if log.seed is None else log.seed,
        step=path_name.step if log.step is None else log.step,
        file=str(file) if file else None,
        series=log.series,
    )
