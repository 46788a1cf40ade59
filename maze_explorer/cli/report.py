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
@click.option(
    "--figures",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="Also write figures as PDF, and the table as LaTeX.",
)
def report(
    predictions: tuple[Path, ...],
    dataset: str,
    output: Path,
    figures: Path | None,
    metric: str,
    select: str | None,
    **options: Any,
) -> None:
    """Write one HTML file that explains the runs.

    PREDICTIONS are files or folders of logs, as for score. The file opens in any browser, with no server.
    """
    from maze_explorer import api
    from maze_explorer.reports.html.page import check_output, checked_figures, write_report

    output, paths = user_path("output", output), [user_path("predictions", path) for path in predictions]
    figures = checked_figures(figures)
    check_output(output)
    runs = score_logs(paths, api.open_dataset(dataset), options)
    for path in (output, *write_report(runs, paths, output, figures, metric, select)):
        click.echo(f"Wrote {path}")
