"""`maze-explorer serve`."""

from pathlib import Path

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.datasets import SPLITS


@click.command()
@click.argument("dataset", required=False)
@click.argument("predictions", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--split", type=click.Choice(SPLITS), help="The split that PREDICTIONS answer.  [default: test]"
)
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 5006, or a free one if that is taken]")
@click.option(
    "--root",
    type=click.Path(path_type=Path, exists=True, file_okay=False),
    help="The one folder that the page may read and write.  [default: the working folder]",
)
@click.option("--browser/--no-browser", default=True, help="Open the page in a browser.")
def serve(
    dataset: str | None,
    predictions: tuple[Path, ...],
    split: str | None,
    port: int | None,
    root: Path | None,
    browser: bool,
) -> None:
    """Open the explorer on 127.0.0.1.

    DATASET, a folder or a Hub id, is opened in it, and each file of PREDICTIONS is scored against that.
    """
    from maze_explorer import api

    opened = api.open_dataset(dataset) if dataset else None
    runs = []
    for path in predictions:
        assert opened is not None
        with progress_bar(f"Scoring {path.name}", "steps") as progress:
            runs.append((api.score(path, opened, split, progress=progress), path))

    from maze_explorer.ui.server import start_server

    server = start_server(opened, dataset or "", runs, split=split, port=port, root=root)
    click.echo(f"Maze Explorer is at http://127.0.0.1:{server.port}/  (Ctrl-C stops it)")
    if browser:
        click.launch(f"http://127.0.0.1:{server.port}/")
    server.io_loop.start()
