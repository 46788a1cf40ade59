"""Writing a probe as an ordinary dataset with a test split only."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import orjson

from maze_explorer.datasets.folder import CARD
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.datasets.staging import staged_dataset
from maze_explorer.errors import SettingsError
from maze_explorer.planning.dataset.card import card_for
from maze_explorer.planning.dataset.export import write_file
from maze_explorer.planning.dataset.manifest import PROBE_FORMAT_VERSION, SAMPLER_VERSION
from maze_explorer.planning.dataset.opening import SOURCE_ROW, PlanningDataset
from maze_explorer.planning.probes import KINDS, MAX_ROWS
from maze_explorer.planning.probes.derived import reordered_rows, reversed_rows
from maze_explorer.planning.probes.drawn import novel_rows, rows_with_more_subgoals
from maze_explorer.processes.workers import Progress
from maze_explorer.randomness import MAX_SEED, derive_seed
from maze_explorer.validation import one_of, whole_number

_DRAWN = {"novel": novel_rows, "more-subgoals": rows_with_more_subgoals}
_DERIVED = {"reordered": reordered_rows, "reversed": reversed_rows}
_SPLIT = "test.jsonl"


def export_probe(
    dataset: PlanningDataset,
    kind: str,
    folder: Path,
    count: int,
    seed: int,
    overwrite: bool,
    progress: Progress,
) -> None:
    one_of("kind", kind, KINDS)
    count, seed = whole_number("num_rows", count, 1, MAX_ROWS), whole_number("seed", seed, 0, MAX_SEED)
    if dataset.has_many_mazes:
        raise SettingsError(
            "dataset", f"{dataset.store.path.name} has many mazes, and a probe needs one fixed maze"
        )
    if dataset.probe:
        raise SettingsError(
            "dataset", "this is a probe itself; give the dataset that the model was trained on"
        )
    if folder.resolve() == dataset.store.path.resolve():
        raise SettingsError("output_dir", "this is the dataset's own folder; choose another")
    rng = Random(derive_seed(seed, f"probe/{kind}"))
    with staged_dataset(folder, overwrite=overwrite, names=[_SPLIT]) as staging:
        rows: list[dict[str, Any]]
        if kind in _DRAWN:
            rows = [row.to_dict() for row in _DRAWN[kind](dataset, count, rng, progress)]
        else:
            pairs = sorted(_DERIVED[kind](dataset, count, rng, progress), key=lambda pair: pair[0])
            rows = [{**row.to_dict(), SOURCE_ROW: source} for source, row in pairs]
        lines = (orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)
        digests = {_SPLIT: write_file(staging / _SPLIT, lines)}
        digests[CARD] = write_file(staging / CARD, [_card(dataset, kind, rows, digests).encode()])
        manifest = _manifest(dataset, {"kind": kind, "seed": seed}, rows) | {"sha256": digests}
        (staging / PLANNING_MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_APPEND_NEWLINE))
        progress(count, count)


def _manifest(dataset: PlanningDataset, probe: Mapping[str, Any], rows: Sequence[Any]) -> dict[str, Any]:
    counts = [len(row["subgoals"]) for row in rows]
    given = dataset.manifest.get("tier_config")
    config = (
        asdict(dataset.settings.tier_config) if dataset.settings else given if isinstance(given, dict) else {}
    )
    return dataset.manifest | {
        "format_version": max(PROBE_FORMAT_VERSION, dataset.manifest.get("format_version", 0)),
        "sampler_version": SAMPLER_VERSION,
        "probe": probe,
        "split_sizes": {"train": 0, "validation": 0, "test": len(rows)},
        "tier_config": config | {"min_subgoals": min(counts), "max_subgoals": max(counts)},
    }


def _card(dataset: PlanningDataset, kind: str, rows: Sequence[Any], digests: Mapping[str, str]) -> str:
    lead = (
        f"{KINDS[kind]}\n\nThis is a test set of {len(rows):,} rows for a model that was trained on its maze."
    )
    return card_for(f"a probe of the kind {kind}", lead, dataset.maze, rows[0], ["test"], digests)
