"""`maze-explorer convert`."""

from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.cli.prompt_options import prompt_options
from maze_explorer.integrations.trainers import TRAINERS


@click.command()
@click.argument("dataset")
@click.option("--to", type=click.Choice(TRAINERS), required=True, help="The trainer.")
@click.option(
    "--output-dir", type=click.Path(path_type=Path), metavar="DIR", required=True, help="Where to write."
)
@prompt_options
@click.option("--overwrite", is_flag=True, help="Replace the splits' Parquet files. Other files are kept.")
def convert(dataset: str, to: str, output_dir: Path, **options: Any) -> None:
    """Write a dataset as Parquet for reinforcement learning.

    DATASET is a folder or a Hub id. The lines that the trainer's config needs go to standard output.
    """
    from maze_explorer.integrations.trainers import conversion

    with progress_bar("Converting", "rows") as progress:
        written = conversion.convert(dataset, to, output_dir, progress=progress, **options)
    names = ", ".join(file.name for file in written.files.values())
    lead = f" Give {to} these lines:\n" if "train" in written.files else ""
    click.echo(f"Wrote {names} to {output_dir}.{lead}", err=True)
    click.echo(written.config)
