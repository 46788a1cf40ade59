"""The file that `score --verdicts` writes."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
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


def _refuse_others_work(path: Path, runs: Sequence[Run], labels: list[str]) -> None:
    """Only earlier verdicts are replaced, and only if the new ones have all their fields."""
    if not path.is_file() or not path.stat().st_size:
        return
    further = further_fields(path)
    if further is None:
        raise OverwriteError(path, "exists, and holds no verdicts. Choose another name")
    kept = {name for run in runs for name in (*run.own_fields, *own_labels(run, labels).values())}
    if lost := further - kept - set(labels):
        names = ", ".join(repr(name[:40]) for name in sorted(lost)[:5])
        raise OverwriteError(path, f"has fields that would be lost: {names}. Choose another name")


def write_verdicts(runs: Run | RunSet, output: OutputFile, *, overwrite: bool) -> None:
    """For a set of runs, each line starts with what tells them apart."""
    labels = runs.labels if isinstance(runs, RunSet) else []
    every = list(runs) if isinstance(runs, RunSet) else [runs]
    if not overwrite:
        _refuse_others_work(output.path, every, labels)
    rows_of = partial(_labelled_rows, labels)
    listed = chain.from_iterable(map(rows_of, every))
    bar = tqdm(listed, "Writing verdicts", sum(map(len, every)), unit=" rows", delay=1, disable=None)
    with output.replacing() as file, bar as rows:
        if output.path.suffix.lower() != ".csv":
            return write_jsonl(rows, file)
        columns = dict.fromkeys(name for run in every for name in next(rows_of(run, [0])))
        with io.TextIOWrapper(file, "utf-8", newline="") as text:
            write_csv(rows, text, list(columns))


def _labelled_rows(
    labels: list[str], run: Run, positions: Iterable[int] | None = None
) -> Iterator[dict[str, Any]]:
    renamed, first = own_labels(run, labels), {name: getattr(run, name) for name in labels}
    for row in verdict_rows(run, positions):
        own = {renamed.get(name, name): value for name, value in row.items()} if renamed else row
        yield first | own
