"""From records to a run, in the same steps for every task."""

from collections.abc import Collection, Mapping
from pathlib import PurePath

import pandas as pd

from maze_explorer.evaluate.caveats import caveats
from maze_explorer.outputs.answers import STATUSES
from maze_explorer.outputs.matching.choice import match_outputs
from maze_explorer.outputs.matching.questions import NO_ROW
from maze_explorer.outputs.reading import read_outputs
from maze_explorer.outputs.record import Records, plain_name
from maze_explorer.processes.workers import Progress, no_progress, stage
from maze_explorer.runs.logs.names import LogName, model_names
from maze_explorer.runs.run import COVERAGE, STATUS, Run
from maze_explorer.runs.scorer import Scorer

_OWN_PREFIX = "own_"
_RESERVED = ("change", "rows", "successes", "rate")
"""Columns that a comparison and a slice's table add."""


def score_records(
    records: Records,
    scorer: Scorer,
    options: Mapping[str, str],
    name: str | None = None,
    progress: Progress = no_progress,
) -> Run:
    """Of `options`, this reads split, field and match. `progress` gets per cent done."""
    split, match = options.get("split"), options.get("match", "auto")
    outputs = read_outputs(
        records, scorer.reader, options.get("field"), plain_name(match), stage(progress, 0, 40)
    )
    questions = scorer.questions(outputs, split, stage(progress, 40, 55))
    matching = match_outputs(outputs, questions, split, match, lambda: progress(55, 100))
    judged = scorer.judge(outputs, matching, stage(progress, 55, 99))

    kept = matching.kept
    rows = matching.rows[kept]
    table = pd.DataFrame({"line": outputs.lines[kept], "row": pd.arrays.IntegerArray(rows, rows == NO_ROW)})
    table = table.join(judged.table)
    table[STATUS] = pd.Categorical.from_codes(outputs.statuses[kept], pd.Index(STATUSES))
    own = outputs.own.iloc[outputs.records[kept]].reset_index(drop=True)
    own_names = _own_names(list(own.columns), {*table.columns, *scorer.detail_names, *_RESERVED})
    size = questions.sizes.get(matching.split or "", 0)
    counts = matching.counts(size)
    if outputs.statuses[kept].any():
        counts |= {status: int((table[STATUS] == status).sum()) for status in STATUSES}
    notes = caveats(outputs, matching, judged, table, counts)
    progress(100, 100)
    file = records.file
    path_name = LogName.of(file.absolute().parts[1:] if file else [PurePath(outputs.name).name])
    log = LogName.of([name]) if name else path_name
    return Run(
        name=name or PurePath(outputs.name).name,
        model=name if name and log.step is None else model_names([log])[log.series],
        step=path_name.step if log.step is None else log.step,
        file=str(file) if file else None,
        series=log.series,
        task=scorer.task,
        dataset=scorer.dataset,
        split=matching.split,
        options=dict(options),
        table=table.join(own.set_axis(own_names, axis="columns")),
        variables={**judged.variables, STATUS: "Status", **{column: column for column in own_names}},
        conditions=judged.conditions,
        baselines=judged.baselines,
        task_findings=judged.findings,
        _slow_part=judged.slow_part,
        own_fields=tuple(own_names),
        remarks=notes,
        figures={**judged.figures, **({COVERAGE: counts["matched"] / size} if size else {})},
        side_rates=judged.side_rates,
        counts=counts,
        question_keys=judged.keys,
        clusters=judged.clusters,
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
