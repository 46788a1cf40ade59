"""The file that `score --verdicts` writes."""

import io
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from tqdm import tqdm

from maze_explorer.datasets.whole_file import OutputFile
from maze_explorer.errors import OverwriteError
from maze_explorer.evaluate.many_runs import search
from maze_explorer.reports.run_set import RunSet, own_labels
from maze_explorer.reports.verdicts import verdict_rows, write_csv, write_jsonl
from maze_explorer.runs.logs.verdict_files import further_fields
from maze_explorer.runs.run import Run


def verdict_file(path: Path, predictions: Sequence[Path], dataset: Path) -> OutputFile:
    logs = [log.path for log in search(predictions).logs] if path.exists() else []
    return OutputFile("verdicts", path, (".jsonl", ".csv"), [*logs, dataset])


def _refuse_others_work(path: Path, runs: Sequence[Run]) -> None:
    """Only earlier verdicts are replaced, and only if the new ones have all their fields."""
    if not path.is_file() or not path.stat().st_size:
        return
    further = further_fields(path)
    if further is None:
        raise OverwriteError(path, "exists, and holds no verdicts. Choose another name")
    if lost := further - {name for run in runs for name in (*run.own_fields, *own_labels(run).values())}:
        names = ", ".join(repr(name[:40]) for name in sorted(lost)[:5])
        raise OverwriteError(path, f"has fields that would be lost: {names}. Choose another name")


def write_verdicts(runs: Run | RunSet, output: OutputFile, *, overwrite: bool) -> None:
    """For a set of runs, each line starts with the model and the step."""
    many = isinstance(runs, RunSet)
    every = list(runs) if isinstance(runs, RunSet) else [runs]
    if not overwrite:
        _refuse_others_work(output.path, every)
    rows_of = _labelled_rows if many else verdict_rows
    listed = chain.from_iterable(map(rows_of, every))
    bar = tqdm(listed, "Writing verdicts", sum(map(len, every)), unit=" rows", delay=1, disable=None)
    with output.replacing() as file, bar as rows:
        if output.path.suffix.lower() != ".csv":
            return write_jsonl(rows, file)
        columns = dict.fromkeys(name for run in every for name in next(rows_of(run, [0])))
        with io.TextIOWrapper(file, "utf-8", newline="") as text:
            write_csv(rows, text, list(columns))


def _labelled_rows(run: Run, positions: Iterable[int] | None = None) -> Iterator[dict[str, Any]]:
    renamed = own_labels(run)
    for row in verdict_rows(run, positions):
        own = {renamed.get(name, name): value for name, value in row.items()} if renamed else row
        yield {"model": run.model, "step": run.step, **own}
