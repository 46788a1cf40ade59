"""`maze-explorer score`."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.storage import SPLITS

if TYPE_CHECKING:
    from maze_explorer.analysis.run import Run


@click.command()
@click.argument("predictions", type=click.Path(path_type=Path))
@click.option("--dataset", required=True, metavar="DIR", help="A dataset's folder, a maze.json or a Hub id.")
@click.option("--split", type=click.Choice(SPLITS), help="[default: test, or the only split]")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--verdicts",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    metavar="OUT.jsonl",
    help="Write one verdict for each prediction, as CSV if the name ends in .csv.",
)
@click.option("--form", metavar="[jsonl|json|csv|tsv|text]", help="The file's form, if the guess is wrong.")
@click.option("--field", metavar="KEY", help="The key or column that holds the model's output.")
@click.option(
    "--match",
    metavar="HOW",
    help="How predictions find their rows. Planning: subgoals, index or line. Exits: id or line.",
)
@click.option("--values", metavar="[cells|ids]", help="Planning: the numbers are cells, or token ids.")
@click.option("--point-scale", metavar="[pixels|0-1|0-1000]", help="Exits: the unit of the model's points.")
def score(predictions: Path, dataset: str, as_json: bool, verdicts: Path | None, **options: Any) -> None:
    """Score a model's outputs and show why they fail.

    PREDICTIONS is JSONL, JSON, CSV, TSV, text or .npy, gzipped or not. The dataset decides the task.
    """
    from maze_explorer import api
    from maze_explorer.analysis.report import report_dict, report_text

    opened = api.open_dataset(dataset)
    if verdicts:
        verdicts = verdicts.expanduser()
        _check_output(verdicts, [predictions.expanduser(), Path(dataset).expanduser()], opened.folder)
    with progress_bar("Scoring", "steps") as progress:
        run = api.score(predictions, opened, progress=progress, **options)
    if verdicts:
        _write_verdicts(run, verdicts)
    click.echo(json.dumps(report_dict(run), indent=2) if as_json else report_text(run))


def _check_output(path: Path, inputs: list[Path], folder: Path) -> None:
    from maze_explorer.storage.layout import CARD, MANIFESTS, own_files

    try:
        if not path.parent.is_dir():
            raise SettingsError("verdicts", f"there is no folder {path.parent}")
        reserved = [*MANIFESTS, CARD, *(f"{split}.jsonl{end}" for split in SPLITS for end in ("", ".gz"))]
        taken = [*inputs, *(folder / name for name in (*reserved, *own_files(folder)))]
        in_the_way = path.parent.samefile(folder) and path.name in reserved
        if in_the_way or (path.exists() and any(other.exists() and path.samefile(other) for other in taken)):
            raise SettingsError(
                "verdicts", f"{path} is the predictions or part of the dataset; use another name"
            )
    except OSError as error:
        raise DataError(path, f"cannot be written: {error.strerror}") from None


def _write_verdicts(run: "Run", path: Path) -> None:
    """An existing file stays whole until the new one is complete."""
    try:
        if path.exists() and not path.is_file():
            return _write(run, path, path.suffix)  # A pipe or a device cannot be replaced.
        target = path.resolve()
        partial = target.with_name(f".verdicts-{os.getpid()}.partial")
        try:
            _write(run, partial, path.suffix)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(path, f"cannot be written: {error.strerror}") from None


def _write(run: "Run", path: Path, suffix: str) -> None:
    from tqdm import tqdm

    from maze_explorer.analysis.export import verdict_rows, write_csv, write_jsonl

    with tqdm(verdict_rows(run), "Writing verdicts", len(run), unit=" rows", delay=1, mininterval=1) as rows:
        if suffix.lower() == ".csv":
            with path.open("w", encoding="utf-8", newline="") as text:
                write_csv(rows, text)
        else:
            with path.open("wb") as file:
                write_jsonl(rows, file)
