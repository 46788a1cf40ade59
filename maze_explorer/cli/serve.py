"""`maze-explorer serve`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from maze_explorer.asking.settings import ChatSettings
from maze_explorer.cli.chat_options import chat_options
from maze_explorer.cli.progress import progress_bar
from maze_explorer.datasets import SPLITS
from maze_explorer.errors import require_extra


@click.command()
@click.argument("dataset", required=False)
@click.argument("predictions", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--split", type=click.Choice(SPLITS), help="The split that PREDICTIONS answer.  [default: test]"
)
@click.option("--maze", type=click.Path(path_type=Path), metavar="FILE", help="Start on a maze of your own.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 5006, or a free one if that is taken]")
@click.option(
    "--root",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="The one folder that the page may read and write.  [default: the working folder]",
)
@click.option("--browser/--no-browser", default=True, help="Open the page in a browser.")
@chat_options(help="Adds Ask the model to the page. This and the options below are as for ask.")
def serve(
    dataset: str | None,
    predictions: tuple[Path, ...],
    split: str | None,
    maze: Path | None,
    port: int | None,
    root: Path | None,
    browser: bool,
    **chat: Any,
) -> None:
    """Open the explorer on 127.0.0.1.

    DATASET, a folder, a file or a Hub id, is opened in it. PREDICTIONS, files or folders of logs, are scored
    against it. One folder that holds both a dataset and logs will do for both.

    A browser without the token in the printed address can only generate, upload and download. The token is
    new at each start, unless MAZE_EXPLORER_TOKEN sets it.
    """
    from maze_explorer import api
    from maze_explorer.datasets.folder import datasets_in
    from maze_explorer.evaluate.many_runs import search
    from maze_explorer.planning.maze_file import read_maze
    from maze_explorer.validation import is_folder, user_path

    model = None
    if any(value is not None for name, value in chat.items() if name != "timeout"):
        model = ChatSettings.checked(**chat)
        require_extra("openai", "ask", "Asking a model")
    paths = [user_path("predictions", path) for path in predictions]
    if dataset and not paths and is_folder(folder := user_path("dataset", dataset)):
        inner = datasets_in(folder)
        if len(inner) == 1 and inner != [folder] and search([folder]).logs:
            dataset, paths = str(inner[0]), [folder]
    if maze and dataset:
        raise click.UsageError("Give a dataset or --maze, not both.")
    own = read_maze(user_path("maze", maze)) if maze else None
    opened = api.open_dataset(dataset) if dataset else None

    from maze_explorer.cli.browser import opened_in_browser
    from maze_explorer.ui import owner_token
    from maze_explorer.ui.server import ADDRESS, start_server

    with progress_bar("Scoring", "steps") as progress:
        server = start_server(
            opened,
            dataset or "",
            paths,
            split=split,
            port=port,
            root=root,
            model=model,
            maze=own,
            progress=progress,
        )
    address = f"http://{ADDRESS}:{server.port}/"
    owner_token.announce(address)
    click.echo("Its token unlocks your files, so keep it to yourself. Ctrl-C stops the server.")
    with opened_in_browser(owner_token.with_token(address)) if browser else nullcontext():
        server.io_loop.start()
