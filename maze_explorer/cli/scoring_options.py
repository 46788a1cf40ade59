"""What `score` and `report` share: their arguments, and the scoring of many logs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from maze_explorer.cli.messages import in_flags
from maze_explorer.cli.options import together
from maze_explorer.cli.progress import progress_bar
from maze_explorer.outputs.reading import PARTS, Reading

if TYPE_CHECKING:
    from maze_explorer.reports.run_set import RunSet


def _reading_option(name: str) -> Callable[..., Any]:
    part = PARTS[name]
    metavar = f"[{'|'.join(part.choices)}]" if part.choices else "N" if part.bounds else "TEXT"
    text = f"{part.task.capitalize()}. {part.help}" if part.task else part.help
    return click.option(f"--{name.replace('_', '-')}", metavar=metavar, help=text)


scoring_options = together(
    click.argument("predictions", nargs=-1, required=True, type=click.Path(path_type=Path)),
    click.option(
        "--dataset", required=True, metavar="DIR", help="A dataset's folder, a maze.json or a Hub id."
    ),
    click.option(
        "--metric",
        default="success",
        metavar="NAME",
        help="What the table of results gives, such as optimal.",
    ),
    click.option(
        "--select",
        metavar="[best|last]",
        help="The table's checkpoints. With logs of validation and test, it is the best on validation.",
    ),
    *map(_reading_option, PARTS),
)


def score_logs(paths: Sequence[Path], dataset: Any, options: dict[str, Any]) -> "RunSet":
    """Logs that cannot be scored are named on standard error."""
    from maze_explorer.evaluate.many_runs import score_many
    from maze_explorer.reports.text import printable

    command = click.get_current_context().command
    with progress_bar("Scoring", "steps") as progress:
        runs = score_many(
            list(paths), dataset, Reading(**options), progress, lambda error: in_flags(error, command)
        )
    for problem in runs.problems:
        click.echo(f"Not scored: {printable(problem)}", err=True)
    return runs
