"""maze.json: xlm-core's keys, and ours beside them."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.settings import TIER_CONFIGS, PlanningSettings
from maze_explorer.storage import SPLITS
from maze_explorer.storage.text import read_json

FORMAT_VERSION = 1
SAMPLER_VERSION = 1
"""Raise it with any change to the rows that given settings produce."""

_PLAIN_SETTINGS = ("door_fraction", "braid_fraction", "paths_per_pair")
_SOURCE = {
    "paper": "Variational Learning for Insertion-based Generation",
    "arxiv": "2606.02133",
    "appendix": "D.1",
    "note": "Made by Maze Explorer. Of tier_config, the paper gives only the hard grid and its 400 cells.",
}


def build_manifest(settings: PlanningSettings, digests: Mapping[str, str]) -> dict[str, Any]:
    maze = settings.maze
    return {
        "format_version": FORMAT_VERSION,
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
        "split_sizes": settings.split_sizes,
        "tier_config": asdict(settings.tier_config),
        "source": _SOURCE,
        "sha256": dict(digests),
        "grid": maze.grid.tolist(),
    }


def read_manifest(path: Path) -> tuple[dict[str, Any], Maze]:
    manifest = read_json(path)
    if not isinstance(manifest, dict):
        raise DataError(path, 'expected a JSON object with a "grid" of 0 (free) and 1 (wall)')
    version = manifest.get("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise DataError(
            path,
            f"has format version {version!r}, and this release reads {FORMAT_VERSION}. Update Maze Explorer",
        )
    if "grid" not in manifest:
        raise DataError(path, 'has no "grid", so it does not describe a planning maze')
    try:
        return manifest, Maze.from_grid(manifest["grid"])
    except ValueError as error:
        raise DataError(path, str(error)) from None


def recorded_settings(manifest: Mapping[str, Any]) -> PlanningSettings | None:
    """The settings in their shortest form, or None if they are missing or invalid."""
    try:
        tier = asdict(TIER_CONFIGS[manifest["tier"]])
        config = manifest.get("tier_config", tier)
        sizes = manifest.get("split_sizes", {})
        settings = PlanningSettings(
            family=manifest["family"],
            tier=manifest["tier"],
            seed=manifest["seed"],
            # xlm-core records no mix, and has only the natural one.
            subgoal_mix=manifest.get("subgoal_mix", "natural"),
            **{name: manifest[name] for name in _PLAIN_SETTINGS if name in manifest},
            **{name: config[name] for name in tier if config[name] != tier[name]},
            **{f"num_{split}": sizes[split] for split in SPLITS if split in sizes},
        )
        strategy = manifest.get("strategy")
        return settings if strategy == settings.effective_strategy else replace(settings, strategy=strategy)
    except (KeyError, TypeError, SettingsError):
        return None
