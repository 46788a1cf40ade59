"""maze.json: xlm-core's keys, and ours beside them."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.text import read_json
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze, blank
from maze_explorer.maze.text import MAX_SIDE
from maze_explorer.planning.settings import TIER_CONFIGS, PlanningSettings
from maze_explorer.validation import one_of, whole_number

FORMAT_VERSION = 1
PROBE_FORMAT_VERSION = 2
"""A reader of format 1 would take a probe's rows for those of its settings, and fail its check."""
ANY_MAZE_FORMAT_VERSION = 3
"""For mazes and rows that the earlier ones have no settings for."""
SAMPLER_VERSION = 1
"""Raise it with any change to the rows that given settings produce."""

_PLAIN_SETTINGS = ("door_fraction", "braid_fraction", "paths_per_pair")
_ANY_MAZE_SETTINGS = ("carver", "wall_fraction", "mazes", "maze_sizes", "test_maze_sizes", "min_path_length")
_GIVEN = ("maze_size", "max_path_length")
_SOURCE = {
    "paper": "Variational Learning for Insertion-based Generation",
    "arxiv": "2606.02133",
    "appendix": "D.1",
    "note": "Made by Maze Explorer. Of tier_config, the paper gives only the hard grid and its 400 cells.",
}


def build_manifest(settings: PlanningSettings, digests: Mapping[str, str]) -> dict[str, Any]:
    maze, further = settings.board, {name: getattr(settings, name) for name in _ANY_MAZE_SETTINGS}
    if not settings.is_drawn_leg_by_leg and settings.carver == PlanningSettings.carver:
        further = {}
    elif settings.has_many_mazes:
        further["length_limits"] = {str(width): limit for width, limit in settings.length_limits.items()}
    if further:
        further = {
            name: list(value) if isinstance(value, tuple) else value for name, value in further.items()
        }
        further["own_maze"] = settings.own_maze is not None
        further["given"] = {name: getattr(settings, name) for name in _GIVEN}
    return {
        "format_version": ANY_MAZE_FORMAT_VERSION if further else FORMAT_VERSION,
        "sampler_version": SAMPLER_VERSION,
        "family": settings.family,
        "tier": settings.tier,
        "seed": settings.seed,
        "height": maze.height,
        "width": maze.width,
        "vocab_size": maze.size,
        "strategy": settings.effective_strategy,
        "subgoal_mix": settings.subgoal_mix,
        **{name: getattr(settings, name) for name in _PLAIN_SETTINGS},
        **further,
        "split_sizes": settings.split_sizes,
        "tier_config": asdict(settings.tier_config),
        "source": _SOURCE,
        "sha256": dict(digests),
        **({} if settings.has_many_mazes else {"grid": maze.grid.tolist()}),
    }


def has_many_mazes(manifest: Mapping[str, Any]) -> bool:
    return "grid" not in manifest


def read_manifest(path: Path) -> tuple[dict[str, Any], Maze]:
    """With the one maze, or else a blank grid as large as the largest."""
    manifest = read_json(path)
    if not isinstance(manifest, dict):
        raise DataError(path, 'expected a JSON object with a "grid" of 0 (free) and 1 (wall)')
    version = manifest.get("format_version", FORMAT_VERSION)
    if isinstance(version, bool) or not isinstance(version, int | float):
        raise DataError(path, f"format_version must be a number, not {version!r}")
    if version not in (FORMAT_VERSION, PROBE_FORMAT_VERSION, ANY_MAZE_FORMAT_VERSION):
        raise DataError(
            path,
            f"has format version {version!r}, and this release reads up to {ANY_MAZE_FORMAT_VERSION}. "
            "Update Maze Explorer",
        )
    if has_many_mazes(manifest) and version != ANY_MAZE_FORMAT_VERSION:
        raise DataError(path, 'has no "grid", so it does not describe a planning maze')
    try:
        if has_many_mazes(manifest):
            sides = (whole_number(key, _whole(manifest.get(key)), 1, MAX_SIDE) for key in ("height", "width"))
            return manifest, blank(*sides)
        return manifest, Maze.from_grid(manifest["grid"])
    except ValueError as error:
        raise DataError(path, str(error)) from None


def recorded_settings(manifest: Mapping[str, Any]) -> PlanningSettings | None:
    """The settings in their shortest form, or None if they are missing or invalid."""
    try:
        return parse_settings(manifest)
    except SettingsError:
        return None


def parse_settings(manifest: Mapping[str, Any]) -> PlanningSettings:
    """The same, with a SettingsError that names the key at fault."""
    tier = asdict(TIER_CONFIGS[one_of("tier", manifest.get("tier"), TIER_CONFIGS)])
    config, sizes = manifest.get("tier_config", tier), manifest.get("split_sizes", {})
    if not isinstance(config, dict) or not config.keys() >= tier.keys():
        raise SettingsError("tier_config", f"use an object with {', '.join(tier)}")
    if not isinstance(sizes, dict):
        raise SettingsError("split_sizes", "use an object with each split's number of rows")
    values: dict[str, Any] = {
        **{name: manifest.get(name) for name in ("family", "tier", "seed")},
        # xlm-core records no mix, and has only the natural one.
        "subgoal_mix": manifest.get("subgoal_mix", "natural"),
        **{name: manifest[name] for name in _PLAIN_SETTINGS if name in manifest},
        **{name: config[name] for name in tier if config[name] != tier[name]},
        **{f"num_{split}": sizes[split] for split in SPLITS if split in sizes},
    }
    if isinstance(given := manifest.get("given"), dict):
        # `tier_config` has what follows from these.
        values |= {name: manifest[name] for name in _ANY_MAZE_SETTINGS if name in manifest}
        values |= {name: given.get(name) for name in _GIVEN}
    if manifest.get("own_maze") is True and not has_many_mazes(manifest):
        values["own_maze"] = Maze.from_grid(manifest["grid"])
    settings = PlanningSettings(**{name: _whole(value) for name, value in values.items()})
    strategy = manifest.get("strategy")
    return settings if strategy == settings.effective_strategy else replace(settings, strategy=strategy)


def _whole(value: Any) -> Any:
    """A round trip through a data frame can turn 12 into 12.0."""
    if isinstance(value, list):
        return [*map(_whole, value)]
    return int(value) if type(value) is float and not value % 1 else value
