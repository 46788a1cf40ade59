"""`maze-explorer generate`: write a subgoal-planning dataset."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from maze_explorer.cli.publishing import hub_options, published
from maze_explorer.datasets.whole_file import OutputFile
from maze_explorer.errors import DataError, OverwriteError, SettingsError
from maze_explorer.maze import TIERS
from maze_explorer.maze.carvers import CARVERS
from maze_explorer.planning.settings import (
    OBSTACLES,
    PLANNING_FAMILIES,
    STRATEGIES,
    SUBGOAL_MIXES,
    PlanningSettings,
)
from maze_explorer.validation import user_path

_PREVIEW = "maze.png"


def _setting(name: str, kind: Any, text: str) -> Callable[..., Any]:
    default = getattr(PlanningSettings, name)
    return click.option(f"--{name.replace('_', '-')}", type=kind, default=default, help=text)


@click.command()
@click.option(
    "--family",
    type=click.Choice(PLANNING_FAMILIES),
    help="A tree, a tree with loops added, or scattered walls.",
)
@click.option(
    "--maze", type=click.Path(path_type=Path), metavar="FILE", help="Your own maze, in place of --family."
)
@_setting("tier", click.Choice(TIERS), "Sets the maze size, the subgoal range and the path cap.")
@_setting(
    "strategy",
    click.Choice(STRATEGIES),
    "How rows are sampled.  [default: path_first for one imperfect or braided maze, else subgoals_first]",
)
@_setting("seed", int, "Decides the maze and the rows.")
@_setting(
    "maze_size",
    int,
    "Rooms a side; the grid has 2 x this + 1. obstacles: cells a side.  [default: the tier's]",
)
@_setting("carver", click.Choice(list(CARVERS)), "How the tree is carved. wilson is uniform over all trees.")
@_setting("mazes", str, "each for a maze in every row, or the number of training mazes.  [default: 1]")
@_setting("maze_sizes", str, "Sizes that the mazes take in turn, such as 5,10,15. It implies --mazes each.")
@_setting("test_maze_sizes", str, "Other sizes for the test split. It implies --mazes each.")
@_setting("min_subgoals", int, "Fewest subgoals, with both ends.  [default: the tier's]")
@_setting("max_subgoals", int, "Most subgoals, with both ends.  [default: the tier's]")
@_setting("max_path_length", int, "Longest path, in cells.  [default: by the tier and the size]")
@_setting("min_path_length", int, "Fewest cells in a row's shortest solution.")
@_setting("wall_fraction", float, "obstacles: the share of cells that are walls.")
@_setting("door_fraction", float, "imperfect: the share of inner walls to open.")
@_setting("braid_fraction", float, "braided: the share of dead ends to open.")
@_setting("paths_per_pair", int, "path_first: paths for each pair of ends, with the shortest.")
@_setting(
    "subgoal_mix",
    click.Choice(SUBGOAL_MIXES),
    "subgoals_first: every count equally often, or as often as it fits the cap (xlm-core's mix).",
)
@_setting("num_train", int, "Rows in train.jsonl.")
@_setting("num_validation", int, "Rows in validation.jsonl.")
@_setting("num_test", int, "Rows in test.jsonl.")
@click.option(
    "--output-dir",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="Where to write.  [default: maze_data/<family>-<tier>]",
)
@click.option(
    "--plot",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help=f"Save a PNG of the maze and its first row, to FILE or to {_PREVIEW} in the dataset's folder.",
)
@click.option("--workers", type=int, help="Processes to use. The rows stay the same.  [default: up to 4]")
@hub_options
def generate(
    family: str | None,
    maze: Path | None,
    output_dir: Path | None,
    plot: str | None,
    overwrite: bool,
    workers: int | None,
    push: str | None,
    public: bool,
    private: bool,
    **values: Any,
) -> None:
    """Write a subgoal-planning dataset: walks through ordered subgoals, on one maze or on many."""
    if (family is None) == (maze is None):
        raise click.UsageError(f"Give either --family ({', '.join(PLANNING_FAMILIES)}) or --maze FILE.")
    from maze_explorer.planning.maze_file import read_maze

    own = read_maze(user_path("maze", maze)) if maze else None
    settings = PlanningSettings(family=family or PlanningSettings.family, own_maze=own, **values)
    for name, applies in (("carver", settings.is_carved), ("wall_fraction", family == OBSTACLES)):
        if not applies and getattr(settings, name) != getattr(PlanningSettings, name):
            raise SettingsError(name, f"does not apply to {settings.kind} mazes; leave it out")
    folder = user_path("output_dir", output_dir or f"maze_data/{settings.kind}-{settings.tier}")
    picture = None if plot is None else user_path("plot", plot) if plot else folder / _PREVIEW
    included = picture.name if picture and picture.parent.resolve() == folder.resolve() else None
    # A preview among the dataset's files is one of them, and the export replaces it.
    is_own = included and included.lower().endswith(".png")
    preview = None if is_own or not picture else _preview_file(picture, replaceable=overwrite)

    from maze_explorer.cli.progress import progress_bar
    from maze_explorer.planning.dataset.export import export_planning, preview_png
    from maze_explorer.planning.dataset.manifest import build_manifest

    advice = "Fewer rows are quicker"
    if settings.effective_strategy == "path_first" and settings.paths_per_pair > 1:
        advice += ", and so is --paths-per-pair 1, which looks for no detours"
    advice += "."
    manifest = partial(build_manifest, settings, {included: ""} if included else {})
    with published(folder, manifest, push, public=public, private=private, overwrite=overwrite):
        with progress_bar("Generating", "rows", advice) as progress:
            export_planning(
                settings, folder, overwrite=overwrite, progress=progress, workers=workers, preview=included
            )
        sizes = ", ".join(f"{rows:,} {split}" for split, rows in settings.split_sizes.items() if rows)
        click.echo(f"Wrote {sizes} rows to {folder}")
        if preview:
            _save(preview, preview_png(settings))
        if picture:
            click.echo(f"Saved a preview as {picture}")


def _preview_file(path: Path, *, replaceable: bool) -> OutputFile:
    file = OutputFile("plot", path, [".png"])
    if path.exists() and not replaceable:
        raise OverwriteError(path, "already exists. Choose another file")
    return file


def _save(preview: OutputFile, content: bytes) -> None:
    try:
        with preview.replacing() as file:
            file.write(content)
    except DataError as error:
        raise DataError(preview.path, f"the dataset is complete, but its preview {error.problem}") from None
