"""The text of the Hydra configs. They follow xlm-core's `star*` configs, where train is each split's base."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from maze_explorer.datasets.hub.client import is_hub_name
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.datasets.text import read_json
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.integrations.xlm.experiments import GLOBAL, LOADERS, PACKAGE, experiments
from maze_explorer.maze import FAMILIES
from maze_explorer.planning.dataset.manifest import has_many_mazes
from maze_explorer.planning.probes import KINDS
from maze_explorer.planning.settings import TIER_CONFIGS
from maze_explorer.validation import user_path

DATASET_GROUP = "mx_dataset"
_DATASETS = [(family, tier) for family in FAMILIES for tier in TIER_CONFIGS]
# A config's suffix: the split that it reads, and the Lightning stages that use it.
_SPLITS = {
    "train": ("train", ["fit"]),
    "val": ("validation", ["fit", "validate"]),
    "val_pred": ("validation", ["fit", "validate"]),
    "test": ("test", ["test"]),
    "test_pred": ("test", ["test", "predict"]),
}
_LOADER_SPLITS = {"train": "train", "val": "val", "test": "test", "predict": "test_pred"}

_SHARED = f"""\
defaults:
  - default_text
  - _self_

collator: ??? # the model's
preprocess_function: {PACKAGE}.preprocess_fn
on_the_fly_processor: {PACKAGE}.on_the_fly_fn
on_the_fly_processor_kwargs:
  block_size: ${{block_size}} # a longer path is an error, where a collator would cut it
on_the_fly_group_processor: null
columns_to_remove: [path, subgoals, subgoal_pos]
iterable_dataset_shards: null
shuffle_buffer_size: null
dataloader_kwargs:
  pin_memory: ${{dataloader_pin_memory}}
  persistent_workers: ${{dataloader_persistent_workers}}
"""

_METRIC = f"""\
_target_: xlm.metrics.MetricWrapper
name: maze_success
metric: # the model's config sets exactly one source of the maze
  _target_: {PACKAGE}.MazeSuccess
  repo_id: null
  metadata_path: null
  grid: null
prefix: ??? # such as val/prediction
update_fn: ??? # returns pred_cells, subgoal_cells and, if needed, pred_mask
"""


def hub_configs(namespace: str) -> dict[str, str]:
    """Each file's text by its relative path, for the repositories `<namespace>/maze-<family>-<tier>`."""
    if not is_hub_name(namespace):
        where = "the user or organisation that has maze-<family>-<tier>"
        raise SettingsError("hub", f"use a namespace alone, {where}, not {namespace!r}")
    return _configs(namespace, dict.fromkeys(_DATASETS))


def local_configs(folder: Path) -> dict[str, str]:
    """The same for one exported dataset, or for the nine folders `<folder>/<family>-<tier>`."""
    folder = user_path("local", folder).absolute()
    if "${" in str(folder):
        raise DataError(folder, "Hydra reads ${ in a path as an interpolation. Rename the folder")
    if (folder / PLANNING_MANIFEST).is_file():
        folders = {_family_and_tier(folder / PLANNING_MANIFEST): folder}
    else:
        folders = {(family, tier): folder / f"{family}-{tier}" for family, tier in _DATASETS}
    if not any((path / PLANNING_MANIFEST).is_file() for path in folders.values()):
        expected = "expected maze.json in it, or in a folder below it with a name like perfect-hard"
        raise DataError(folder, f"no planning dataset here: {expected}. Run `maze-explorer generate` first")
    return _configs("local", folders)


def _family_and_tier(path: Path) -> tuple[str, str]:
    manifest = _manifest(path.parent)
    dataset = (manifest.get("family"), manifest.get("tier"))
    for known in _DATASETS:
        if dataset == known:
            return known
    raise DataError(path, 'needs a known "family" and "tier", after which the configs are named')


def _local_source(folder: str) -> dict[str, Any]:
    return {
        "_target_": f"{PACKAGE}.manager.FolderDatasetManager",
        "folder": folder,
        # That cache goes by name alone, and would serve the old rows after a re-export.
        "use_manual_cache": False,
    }


def _configs(namespace: str, folders: Mapping[tuple[str, str], Path | None]) -> dict[str, str]:
    """A dataset without a folder is on the Hub."""
    texts = {"datasets/maze.yaml": _SHARED, "metrics/maze_success.yaml": _METRIC}
    texts |= {"datasets/mx_maze.yaml": _SHARED} | experiments()
    for (family, tier), folder in folders.items():
        stem, repo_id = f"maze_{family}_{tier}", f"{namespace}/maze-{family}-{tier}"
        source = _local_source(str(folder)) if folder else {}
        manifest = _manifest(folder)
        name = f"{family}_{tier}{_probe_suffix(manifest)}"
        texts[f"{DATASET_GROUP}/{name}.yaml"] = _whole_dataset(name, repo_id, folder, _sizes(tier, manifest))
        for suffix, (split, stages) in _SPLITS.items():
            training = suffix == "train"
            config = {
                "defaults": ["maze" if training else f"{stem}_train", "_self_"],
                **(source if training else {}),
                "full_name": f"{repo_id}/{split}",
                "full_name_debug": f"{repo_id}/train",
                "stages": stages,
                # Evaluation keeps its last, partial batch, so that every row is scored.
                "dataloader_kwargs": {"drop_last": training},
            }
            texts[f"datasets/{stem}_{suffix}.yaml"] = yaml.safe_dump(config, sort_keys=False)
    return texts


def _whole_dataset(name: str, repo_id: str, folder: Path | None, sizes: Mapping[str, int]) -> str:
    """Every data loader in one file, which rests on no config whose name xlm-core's maze task also has."""
    # Without xlm-core's own cache, which would keep the old rows beside the new maze after another push.
    source = _local_source("${mx_dataset.folder}") if folder else {"use_manual_cache": False}
    defaults: list[Any] = []
    managers: dict[str, dict[str, Any]] = {}
    for stage, loaders in LOADERS.items():
        split, stages = _SPLITS[_LOADER_SPLITS[stage]]
        for loader in loaders:
            defaults.append({f"/datasets@datamodule.dataset_managers.{stage}.{loader}": "mx_maze"})
            managers.setdefault(stage, {})[loader] = {
                **source,
                "full_name": f"{repo_id}/{split}",
                "full_name_debug": f"{repo_id}/train",
                "stages": list(stages),
                "on_the_fly_processor_kwargs": {
                    "block_size": "${mx_dataset.max_path_length}",
                    "max_subgoals": "${mx_dataset.max_subgoals}",
                },
                "dataloader_kwargs": {"drop_last": stage == "train"},
            }
    place = {"folder": str(folder), "repo_id": None} if folder else {"folder": None, "repo_id": repo_id}
    config = {
        "defaults": [*defaults, "_self_"],
        DATASET_GROUP: {**place, **sizes},
        "tags": {"dataset": f"maze_{name}"},
        "datamodule": {"dataset_managers": managers},
    }
    return GLOBAL + yaml.safe_dump(config, sort_keys=False)


def _manifest(folder: Path | None) -> dict[str, Any]:
    """Empty for a dataset that is on the Hub, or is not yet written."""
    manifest = read_json(path) if folder and (path := folder / PLANNING_MANIFEST).is_file() else None
    if isinstance(manifest, dict) and "format_version" in manifest and has_many_mazes(manifest):
        raise DataError(path, "this dataset has many mazes, and xlm-core's maze task needs one fixed maze")
    return manifest if isinstance(manifest, dict) else {}


def _probe_suffix(manifest: Mapping[str, Any]) -> str:
    kind = probe.get("kind") if isinstance(probe := manifest.get("probe"), dict) else None
    return f"_{kind}".replace("-", "_") if kind in list(KINDS) else ""


def _sizes(tier: str, manifest: Mapping[str, Any]) -> dict[str, int]:
    """Those that the dataset records, or else its tier's. A row that does not fit them stops the run."""
    usual = TIER_CONFIGS[tier]
    sizes = {
        "vocab_size": (2 * usual.maze_size + 1) ** 2,
        "max_path_length": usual.max_path_length,
        "max_subgoals": usual.max_subgoals,
    }
    recorded = {**manifest, **config} if isinstance(config := manifest.get("tier_config"), dict) else manifest
    return {name: recorded[name] if type(recorded.get(name)) is int else size for name, size in sizes.items()}
