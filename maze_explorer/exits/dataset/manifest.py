"""exits.json, and where a dataset's files lie."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from maze_explorer.datasets.folder import inside
from maze_explorer.datasets.layout import EXITS_MANIFEST, EXITS_RECORDS, EXITS_ROWS
from maze_explorer.datasets.text import read_json
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.exits.prompts import BUNDLE_ID
from maze_explorer.exits.questions import question_for
from maze_explorer.exits.settings import UNNAMED, ExitSettings

FORMAT_VERSION = 2
PICTURE_DIGEST = "image_sha256"
"""The field of a stored record that holds its picture's digest. In the manifest they would fill memory."""


def metadata_name(split: str) -> str:
    return EXITS_ROWS.format(split)


def traces_name(split: str) -> str:
    return EXITS_RECORDS.format(split)


def picture_name(split: str, index: int) -> str:
    """Within the split's folder."""
    return f"{split}-{index:06d}.png"


def build_manifest(settings: ExitSettings, digests: Mapping[str, str]) -> dict[str, Any]:
    distance = settings.fitted_door_distance
    return {
        "format_version": FORMAT_VERSION,
        "generator_version": settings.generator_version,
        "prompt_bundle": BUNDLE_ID,
        "task": question_for(settings).task,
        "settings": asdict(settings),
        "tier_config": asdict(settings.tier_config) | ({"door_distance": distance} if distance else {}),
        "split_sizes": settings.split_sizes,
        "sha256": dict(digests),
    }


def read_manifest(folder: Path) -> tuple[dict[str, Any], ExitSettings]:
    path = folder / EXITS_MANIFEST
    manifest = read_json(inside(folder, EXITS_MANIFEST))
    if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int | float):
        raise DataError(path, 'expected a JSON object with a numeric "format_version" and "settings"')
    if (version := manifest["format_version"]) not in (1, FORMAT_VERSION):
        problem = f"has format version {version!r}, and this release reads 1 and {FORMAT_VERSION}"
        raise DataError(path, f"{problem}. Update Maze Explorer")
    recorded = manifest.get("settings")
    if not isinstance(recorded, dict):
        raise DataError(path, 'has no "settings"')
    if unknown := recorded.keys() - asdict(ExitSettings()).keys():
        raise DataError(
            path, f"has the unknown setting {min(unknown)!r}. Correct it, or update Maze Explorer"
        )
    try:
        return manifest, _as_made(ExitSettings(**UNNAMED | recorded), manifest)
    except SettingsError as error:
        raise DataError(path, f"has a bad setting: {error}") from None


def _as_made(settings: ExitSettings, manifest: Mapping[str, Any]) -> ExitSettings:
    """Another generator may have fitted another door distance to the same settings."""
    config = manifest.get("tier_config")
    if manifest.get("generator_version") == settings.generator_version or not isinstance(config, dict):
        return settings
    return replace(settings, door_distance=config.get("door_distance", settings.door_distance))
