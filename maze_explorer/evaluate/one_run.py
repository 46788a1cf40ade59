"""Scoring one file, or one model's outputs in memory."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.evaluate.task_guess import guess_task
from maze_explorer.outputs.ask_files import AskFile
from maze_explorer.outputs.containers.opening import open_records
from maze_explorer.outputs.note import warning
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.runs.run import Run
from maze_explorer.runs.scorer import Scorer
from maze_explorer.runs.scoring import score_records
from maze_explorer.tasks import OPTION_OWNERS, task_of

_POOR_RATE = 0.4


def score_outputs(
    predictions: Any,
    dataset: Any,
    options: Mapping[str, str],
    name: str | None = None,
    progress: Progress = no_progress,
) -> Run:
    """`dataset` is opened, or is settings. `options` are some of READING_OPTIONS."""

    task = task_of(dataset)
    if foreign := next((each for each in options if OPTION_OWNERS.get(each, task.name) != task.name), None):
        raise SettingsError(foreign, f"applies to {OPTION_OWNERS[foreign]} datasets only; leave it out")

    def scorer_for(options: Mapping[str, str]) -> Scorer:
        return task.scorer(
            dataset, **{each: options[each] for each in task.reading_options if each in options}
        )

    scorer = scorer_for(options)
    records = open_records(predictions, scorer.reader, options.get("form", "auto"), options.get("field"))
    asked = AskFile(records, options)
    if asked.options != options:
        scorer = scorer_for(asked.options)

    def mismatch() -> str | None:
        other = guess_task(record.raw for record in records.head)
        return (
            None
            if other in (None, task)
            else f"these look like {other.outputs_title}, but the dataset is for {task.name}"
        )

    try:
        run = score_records(asked.records, scorer, asked.options, name, progress)
    except SettingsError as error:
        if error.setting in ("field", "values") and (problem := mismatch()):
            raise SettingsError("dataset", problem) from None
        raise
    warnings = list(asked.warnings(len(run)))
    if run.success_rate < _POOR_RATE and (problem := mismatch()):
        if not run.successes:
            raise SettingsError("dataset", problem)
        warnings.insert(0, warning("other_task", f"{problem.capitalize()}."))
    return replace(run, remarks=(*warnings, *run.remarks)) if warnings else run
