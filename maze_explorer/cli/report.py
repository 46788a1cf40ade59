"""`maze-explorer report`."""

from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.scoring_options import score_logs, scoring_options
from maze_explorer.validation import user_path


@click.command()
@scoring_options
@click.option(
    "--output", type=click.Path(path_type=Path, readable=False), default="report.html", metavar="FILE"
)
def report(predictions: tuple[Path, ...], dataset: str, output: Path, **options: Any) -> None:
    """Write one HTML file that explains the runs.

    PREDICTIONS are files or folders of logs, as for score. The file opens in any browser, with no server.
    """
    from maze_explorer import api
    from maze_explorer.reports.html.page import check_output, write_report

    output, paths = user_path("output", output), [user_path("predictions", path) for path in predictions]
    check_output(output)
    write_report(score_logs(paths, api.open_dataset(dataset), options), paths, output)
    click.echo(f"Wrote {output}")
