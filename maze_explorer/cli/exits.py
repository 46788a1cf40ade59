"""`maze-explorer exits`: one flag for each field of ExitSettings."""

from collections.abc import Callable
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.progress import progress_bar
from maze_explorer.cli.publishing import hub_options, published
from maze_explorer.exits.settings import (
    CHOICES,
    DESCRIPTIONS,
    DOOR_DISTANCES,
    REAL_NUMBER_RANGES,
    WHOLE_NUMBER_RANGES,
    ExitSettings,
    TierConfig,
)
from maze_explorer.validation import user_path


def _setting_options(command: Callable[..., Any]) -> Callable[..., Any]:
    by_tier = {field.name for field in fields(TierConfig)} | {"door_distance"}
    for field in reversed(fields(ExitSettings)):
        kind: dict[str, Any] = {"is_flag": True}
        if field.name in CHOICES:
            kind = {"type": click.Choice(CHOICES[field.name])}
        elif field.name in WHOLE_NUMBER_RANGES:
            kind = {"type": int}
        elif field.name in REAL_NUMBER_RANGES:
            kind = {"type": float}
        flag = f"--{field.name.replace('_', '-')}"
        text = DESCRIPTIONS[field.name]
        if field.default is None:
            text += (
                "  [default: the tier's]"
                if field.name in by_tier
                else "  [default: random for each instance]"
            )
        command = click.option(flag, default=field.default, help=text, **kind)(command)
    return command


@click.command()
@click.option("--output-dir", required=True, type=click.Path(path_type=Path), help="The dataset's folder.")
@_setting_options
@click.option("--workers", type=int, help="Processes to use.  [default: one per core]")
@hub_options
def exits(
    output_dir: Path,
    workers: int | None,
    overwrite: bool,
    push: str | None,
    public: bool,
    private: bool,
    **chosen: Any,
) -> None:
    """Write a dataset of questions about a maze's exits: pictures, prompts and answers."""
    settings = ExitSettings(**chosen)
    if settings.question == "nearest" and settings.construction != ExitSettings.construction:
        click.echo("Note: --question nearest has no doors, so --construction changes nothing.", err=True)
    folder = user_path("output_dir", output_dir)
    from maze_explorer.exits.dataset.export import export_exits
    from maze_explorer.exits.dataset.manifest import build_manifest

    manifest = partial(build_manifest, settings, {})
    with published(folder, manifest, push, public=public, private=private, overwrite=overwrite):
        with progress_bar("Drawing", "instances") as progress:
            export_exits(settings, folder, overwrite=overwrite, progress=progress, workers=workers)
        sizes = ", ".join(f"{size:,} {split}" for split, size in settings.split_sizes.items() if size)
        click.echo(f"Wrote {sizes} instances to {folder}")
    fitted, usual = settings.fitted_door_distance, DOOR_DISTANCES[settings.tier]
    if settings.door_distance is None and fitted not in (None, usual):
        click.echo(f"Note: the door distance is {fitted}, because the tier's {usual} does not fit.", err=True)
