"""`maze-explorer convert`."""

from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.cli.prompt_options import prompt_options
from maze_explorer.integrations.trainers import DATASET_FORMATS, TRAINERS


@click.command()
@click.argument("dataset")
@click.option(
    "--to",
    type=click.Choice(TRAINERS + DATASET_FORMATS),
    required=True,
    help="A trainer, or a dataset's format.",
)
@click.option(
    "--output-dir", type=click.Path(path_type=Path), metavar="DIR", required=True, help="Where to write."
)
@prompt_options
@click.option("--overwrite", is_flag=True, help="Replace the splits' files. Other files are kept.")
def convert(dataset: str, to: str, output_dir: Path, **options: Any) -> None:
    """Write a dataset for a trainer, or in another benchmark's format.

    DATASET is a folder, a file or a Hub id. A trainer gets Parquet files, and the lines that its config needs
    go to standard output. jsonl writes Maze-Hard or maze-dataset in our format.
    """
    from maze_explorer.integrations.trainers import conversion

    with progress_bar("Converting", "rows") as progress:
        written = conversion.convert(dataset, to, output_dir, progress=progress, **options)
    names = ", ".join(file.name for file in written.files.values())
    lead = f" Give {to} these lines:\n" if "train" in written.files and written.config else ""
    click.echo(f"Wrote {names} to {output_dir}.{lead}", err=True)
    click.echo(written.config, nl=bool(written.config))
