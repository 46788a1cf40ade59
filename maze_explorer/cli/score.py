"""`maze-explorer score`."""

import json
from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.cli.scoring_options import score_logs, scoring_options
from maze_explorer.validation import is_folder, user_path


@click.command()
@scoring_options
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--verdicts",
    type=click.Path(path_type=Path, dir_okay=False, readable=False),
    metavar="OUT.jsonl",
    help="Write one verdict for each prediction, as CSV if the name ends in .csv.",
)
@click.option("--overwrite", is_flag=True, help="Let --verdicts replace a file that is not just verdicts.")
def score(
    predictions: tuple[Path, ...],
    dataset: str,
    as_json: bool,
    verdicts: Path | None,
    overwrite: bool,
    metric: str,
    select: str | None,
    **options: Any,
) -> None:
    """Score a model's outputs and show why they fail.

    PREDICTIONS are files or folders of logs: JSONL, JSON, CSV, TSV, text, Parquet, Excel, .npy, .npz or .pt.
    The dataset decides the task. How the outputs are read is found from the file, and the flags from --split
    to --prompt-variant override that.
    """
    from maze_explorer import api
    from maze_explorer.cli.verdict_file import verdict_file, write_verdicts
    from maze_explorer.reports import text as report

    opened = api.open_dataset(dataset)
    paths = [user_path("predictions", path) for path in predictions]
    output = verdicts and verdict_file(user_path("verdicts", verdicts), paths, user_path("dataset", dataset))
    scored: Any
    many = len(paths) > 1 or is_folder(paths[0]) or bool(select) or metric != "success"
    if many:
        scored = score_logs(paths, opened, options)
    else:
        with progress_bar("Scoring", "steps") as progress:
            scored = api.score(paths[0], opened, progress=progress, **options)
    if output:
        write_verdicts(scored, output, overwrite=overwrite)
    if as_json:
        click.echo(
            json.dumps(
                report.runs_dict(scored, metric, select) if many else report.report_dict(scored), indent=2
            )
        )
    else:
        click.echo(report.runs_text(scored, metric, select) if many else report.report_text(scored))
