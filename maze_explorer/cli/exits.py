"""`maze-explorer exits`: one flag for each field of ExitSettings."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.cli.publishing import hub_options, published
from maze_explorer.exits.settings import CHOICES, REAL_NUMBER_RANGES, WHOLE_NUMBER_RANGES, ExitSettings
from maze_explorer.validation import user_path

_BY_TIER = "  [default: the tier's]"
_DRAWN = "  [default: drawn per instance]"
_HELP = {
    "family": "Whether the corridors have loops.",
    "tier": "Sets the maze's size, the exit count and the door depth.",
    "seed": "The same seed and settings give the same dataset.",
    "construction": "decoy takes tracing. sealed walls in the exit's own cell, as Trace does.",
    "target": f"Ask for the one exit of this kind.{_DRAWN}",
    "min_rows": f"Fewest rows of cells.{_BY_TIER}",
    "max_rows": f"Most rows of cells.{_BY_TIER}",
    "min_columns": f"Fewest columns of cells.{_BY_TIER}",
    "max_columns": f"Most columns of cells.{_BY_TIER}",
    "min_exits": f"Fewest exits.{_BY_TIER}",
    "max_exits": f"Most exits.{_BY_TIER}",
    "door_depth": f"Fewest steps from an exit to its door.{_BY_TIER}",
    "door_fraction": "imperfect: the share of walls within a region to open.",
    "braid_fraction": "braided: the share of dead ends to open.",
    "variant": f"How the walls are drawn.{_DRAWN}",
    "theme": f"The colours. The last three are dark.{_DRAWN}",
    "font": f"The lettering.{_DRAWN}",
    "marker_shape": f"The shape of the exits' markers.{_DRAWN}",
    "width": "The picture's width in pixels.",
    "height": "The picture's height in pixels.",
    "wall_width": f"The walls' width in pixels.{_DRAWN}",
    "scale": f"The maze's size, from 0.3 to 1, which fills the picture.{_DRAWN}",
    "noise": "Add a light grain. Pictures become many times larger.",
    "prompt_variant": "Whether the prompt also asks for a point.",
    "num_train": "Instances in the train split.",
    "num_validation": "Instances in the validation split.",
    "num_test": "Instances in the test split.",
}


def _setting_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for field in reversed(fields(ExitSettings)):
        kind: dict[str, Any] = {"is_flag": True}
        if field.name in CHOICES:
            kind = {"type": click.Choice(CHOICES[field.name])}
        elif field.name in WHOLE_NUMBER_RANGES:
            kind = {"type": int}
        elif field.name in REAL_NUMBER_RANGES:
            kind = {"type": float}
        flag = f"--{field.name.replace('_', '-')}"
        command = click.option(flag, default=field.default, help=_HELP[field.name], **kind)(command)
    return command


@click.command()
@click.option("--output-dir", required=True, type=click.Path(path_type=Path), help="The dataset's folder.")
@_setting_options
@click.option("--workers", type=int, help="Processes to use.  [default: one per core]")
@click.option("--overwrite", is_flag=True, help="Replace a dataset in the folder. Other files are kept.")
@hub_options
def exits(
    output_dir: Path, workers: int | None, overwrite: bool, push: str | None, private: bool, **chosen: Any
) -> None:
    """Write an exit-reachability dataset: pictures, prompts and answers."""
    settings = ExitSettings(**chosen)
    folder = user_path("output_dir", output_dir)
    from maze_explorer.exits.dataset.export import export_exits

    with published(folder, push, private):
        with progress_bar("Drawing", "instances") as progress:
            export_exits(settings, folder, overwrite=overwrite, progress=progress, workers=workers)
        sizes = ", ".join(f"{size:,} {split}" for split, size in settings.split_sizes.items() if size)
        click.echo(f"Wrote {sizes} instances to {folder}")
