"""Which settings keep their instances, and datasets that another version of the generator made."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import maze_explorer as mx
from maze_explorer.errors import MazeExplorerError
from tests.exits.mazes import SMALL

FIXTURES = Path(__file__).parents[1] / "fixtures"
DISTANT_1 = FIXTURES / "format-2" / "exits-distant"


def edited(folder, copy, change):
    manifest = shutil.copytree(folder, copy / "dataset") / "exits.json"
    content = json.loads(manifest.read_text())
    change(content)
    manifest.write_text(json.dumps(content))
    return mx.open_dataset(manifest.parent)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chosen", "version", "digest"),
    [
        ({"construction": "decoy"}, 1, "52a48f04abd524eb"),
        (
            {"construction": "decoy", "tier": "medium", "family": "braided", "twins": True},
            1,
            "67b86d02c8ce5c85",
        ),
        (
            {"construction": "decoy", "tier": "hard", "family": "imperfect", "door_depth": 3},
            1,
            "bab6b87cf761d654",
        ),
        ({"construction": "sealed", "family": "imperfect"}, 1, "481e88efd9002ed7"),
        ({"question": "nearest"}, 1, "51445d2f38ac53c6"),
        ({"question": "nearest", "tier": "medium", "family": "braided", "margin": 4}, 1, "a63d3c6b3189e88c"),
        ({}, 2, "0c00f88b6eeddf18"),
        ({"tier": "medium", "family": "braided", "twins": True}, 2, "e48b1d0b9ec31f18"),
        ({"min_rows": 5, "min_columns": 5}, 2, "601f31aee82efe85"),
    ],
    ids=str,
)
def test_a_generator_version_always_gives_the_same_records_and_ids(chosen, version, digest):
    settings = mx.ExitSettings(num_train=6, **chosen)
    records = json.dumps([each.record for each in mx.examples(settings)])
    assert (settings.generator_version, hashlib.sha256(records.encode()).hexdigest()[:16]) == (
        version,
        digest,
    )


@pytest.mark.parametrize("folder", sorted(FIXTURES.glob("format-*/exits*")), ids=lambda folder: folder.name)
def test_a_stored_dataset_keeps_its_construction_passes_check_and_scores(folder):
    dataset, recorded = mx.open_dataset(folder), json.loads((folder / "exits.json").read_text())
    assert dataset.settings.construction == recorded["settings"]["construction"]
    assert bool(dataset.notes) == (folder == DISTANT_1)
    assert mx.check(folder).ok
    answers = [each.answer for each in dataset.splits["test"]]
    assert mx.score(answers, dataset, "test").successes == recorded["split_sizes"]["test"]


def test_new_instances_never_pass_for_stored_ones():
    dataset = mx.open_dataset(DISTANT_1)
    assert "Its settings now give other instances" in dataset.notes[0]
    stored = list(dataset.splits["test"])
    replies = [{"instance_id": each.instance_id, "reply": each.answer} for each in stored]
    assert mx.score(replies, dataset, "test").successes == 2
    for settings in (dataset.settings, replace(dataset.settings, door_distance=None)):
        made = list(mx.examples(settings, "test"))
        assert [each.instance_seed for each in made] == [each.instance_seed for each in stored]
        assert not {each.instance_id for each in made} & {each.instance_id for each in stored}
        with pytest.raises(MazeExplorerError):
            mx.score(replies, settings, "test")


def test_a_manifest_that_names_no_construction_is_not_read_as_distant(tmp_path):
    dataset = edited(FIXTURES / "format-1/exits", tmp_path, lambda it: it["settings"].pop("construction"))
    assert dataset.settings.construction == "decoy" and not dataset.notes


def test_another_versions_door_distance_is_the_recorded_one(tmp_path):
    dataset = edited(DISTANT_1, tmp_path, lambda it: it["tier_config"].update(door_distance=6))
    assert "cells away, not 6 or more" in str(mx.check(dataset))


def test_a_default_export_records_version_2(tmp_path):
    dataset = mx.export(SMALL, tmp_path, workers=1)
    manifest = json.loads((tmp_path / "exits.json").read_text())
    assert (manifest["generator_version"], manifest["settings"]["construction"]) == (2, "distant")
    assert dataset.settings == SMALL and not dataset.notes
