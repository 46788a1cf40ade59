"""`maze-explorer ask`."""

from pathlib import Path
from typing import Any

import click

from maze_explorer.asking.settings import DEFAULT_CONCURRENCY
from maze_explorer.cli.chat_options import chat_options
from maze_explorer.cli.progress import progress_bar
from maze_explorer.cli.prompt_options import prompt_options
from maze_explorer.datasets import SPLITS


@click.command()
@click.argument("dataset")
@click.option(
    "--output",
    type=click.Path(path_type=Path, dir_okay=False),
    required=True,
    metavar="FILE.jsonl",
    help="The replies. If it exists, only what is missing, failed or cut off by a lower limit is asked for.",
)
@chat_options(required=True, help="As the server knows it.")
@click.option("--split", type=click.Choice(SPLITS), help="[default: test, or the only split]")
@click.option("--limit", type=int, metavar="N", help="Ask only the first N rows.")
@click.option("--samples", type=int, default=1, help="Replies for each row.")
@click.option("--concurrency", type=int, default=DEFAULT_CONCURRENCY, help="The most requests at once.")
@prompt_options
def ask(dataset: str, output: Path, **options: Any) -> None:
    """Send a split to a chat model, and score its replies.

    DATASET is a folder or a Hub id, of either task. The server must speak OpenAI's chat completions.
    """
    from maze_explorer import api
    from maze_explorer.outputs.answers import REQUEST_FAILED
    from maze_explorer.reports.text import report_text

    with progress_bar("Asking", "replies", "The same command then goes on where it stopped.") as progress:
        run = api.ask(dataset, output, progress=progress, **options)
    click.echo(report_text(run))
    if failed := run.counts.get(REQUEST_FAILED):
        more = ", with a limit that includes them," if options["limit"] else ""
        raise click.ClickException(f"Failed requests: {failed:,}. Run the command again{more} to retry them.")
