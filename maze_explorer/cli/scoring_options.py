"""What `score` and `report` share: their arguments, and the scoring of many logs."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from maze_explorer.cli.messages import in_flags
from maze_explorer.cli.progress import progress_bar
from maze_explorer.datasets import SPLITS

if TYPE_CHECKING:
    from maze_explorer.reports.run_set import RunSet

_OPTIONS = (
    click.argument("predictions", nargs=-1, required=True, type=click.Path(path_type=Path)),
    click.option(
        "--dataset", required=True, metavar="DIR", help="A dataset's folder, a maze.json or a Hub id."
    ),
    click.option("--split", type=click.Choice(SPLITS), help="[default: test, or the only split]"),
    click.option(
        "--form", metavar="[jsonl|json|csv|tsv|text]", help="The file's format, if the guess is wrong."
    ),
    click.option("--field", metavar="KEY", help="The key or column that holds the model's output."),
    click.option(
        "--match",
        metavar="HOW",
        help="How outputs find their rows: by id, line, the id's field or, for planning, subgoals.",
    ),
    click.option("--values", metavar="[cells|ids]", help="Planning: the numbers are cells, or token ids."),
    click.option(
        "--point-scale",
        metavar="[pixels|0-1|0-100|0-1000|WxH]",
        help="Exits: the unit of the model's points, or the size of the picture that it saw.",
    ),
    click.option("--point-order", metavar="[xy|yx]", help="Exits: which axis comes first in a point."),
    click.option(
        "--prompt-variant",
        metavar="[answer_and_annotation|answer_only]",
        help="Exits: the prompt that the model was given, if not the dataset's.",
    ),
)


def scoring_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def score_logs(paths: Sequence[Path], dataset: Any, options: dict[str, str | None]) -> "RunSet":
    """Logs that cannot be scored are named on standard error."""
    from maze_explorer.evaluate.many_runs import score_many
    from maze_explorer.reports.text import printable

    given = {name: value for name, value in options.items() if value is not None}
    command = click.get_current_context().command
    with progress_bar("Scoring", "steps") as progress:
        runs = score_many(list(paths), dataset, given, progress, lambda error: in_flags(error, command))
    for problem in runs.problems:
        click.echo(f"Not scored: {printable(problem)}", err=True)
    return runs
