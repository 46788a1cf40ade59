"""`maze-explorer check`."""

import json

import click

from maze_explorer.cli.progress import progress_bar


@click.command()
@click.argument("dataset")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def check(dataset: str, as_json: bool) -> None:
    """Verify every row of a dataset of either task.

    DATASET is a folder or a Hub id. The exit status is 1 if anything is broken.
    """
    from maze_explorer import api

    with progress_bar("Checking", "rows") as progress:
        report = api.check(dataset, progress=progress)
    click.echo(json.dumps(report.to_dict(), indent=2) if as_json else str(report))
    raise SystemExit(0 if report.ok else 1)
