import hashlib
import json
from dataclasses import replace
from pathlib import Path

import pytest

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.exits.dataset.check import check_exits
from maze_explorer.exits.dataset.export import export_exits
from maze_explorer.exits.dataset.opening import open_exits
from maze_explorer.exits.generation import instance_at
from tests.exits.mazes import SMALL, files_in, read_rows

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1" / "exits"
ROW_FIELDS = (
    "file_name instance_id instance_seed domain scene_id task query_id prompt prompt_variants answer_gt "
    "annotation_gt width height scene_variant target_reachability"
)


def test_an_export_holds_the_instances_at_each_index(tmp_path):
    reports = []
    export_exits(SMALL, tmp_path, workers=1, progress=lambda *report: reports.append(report))
    dataset = open_exits(tmp_path)
    assert dataset.settings == SMALL
    assert reports == sorted(reports) and reports[-1] == (10, 10)
    for split, size in SMALL.split_sizes.items():
        expected = [instance_at(SMALL, split, index) for index in range(size)]
        stored = list(dataset.splits[split])
        assert stored == expected
        assert [(each.png, each.layout) for each in stored] == [(each.png, each.layout) for each in expected]
        assert all(" ".join(row) == ROW_FIELDS for row in read_rows(tmp_path / split / "metadata.jsonl"))
    digests = json.loads((tmp_path / "exits.json").read_text())["sha256"]
    files = files_in(tmp_path)
    assert digests == {
        name: hashlib.sha256(content).hexdigest()
        for name, content in files.items()
        if name.endswith((".jsonl", ".md"))
    }


@pytest.mark.slow
def test_the_bytes_do_not_depend_on_the_workers(tmp_path, monkeypatch):
    settings = replace(SMALL, width=1200, height=900, num_train=40)
    monkeypatch.chdir(tmp_path)
    for workers in (1, 3):
        export_exits(settings, Path(str(workers)), workers=workers)
    assert files_in(tmp_path / "1") == files_in(tmp_path / "3")
    assert len(files_in(tmp_path / "1")) == 45 + 8


def test_overwriting_removes_old_pictures_and_keeps_other_files(tmp_path):
    export_exits(SMALL, tmp_path, workers=1)
    (tmp_path / "train" / "mine.png").write_text("mine")
    smaller = replace(SMALL, num_train=1, num_validation=0, num_test=0)
    with pytest.raises(DataError, match="already holds a dataset"):
        export_exits(smaller, tmp_path, workers=1)
    export_exits(smaller, tmp_path, workers=1, overwrite=True)
    assert sorted(files_in(tmp_path)) == [
        "README.md",
        "exits.json",
        "traces/train.jsonl",
        "train/metadata.jsonl",
        "train/mine.png",
        "train/train-000000.png",
    ]


def test_cancelling_keeps_the_old_dataset(tmp_path):
    def cancel(done, total):
        if done:
            raise KeyboardInterrupt

    export_exits(SMALL, tmp_path, workers=1)
    before = files_in(tmp_path)
    with pytest.raises(KeyboardInterrupt):
        export_exits(replace(SMALL, seed=1), tmp_path, workers=1, overwrite=True, progress=cancel)
    assert files_in(tmp_path) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("chosen", "workers", "setting"),
    [
        ({"num_train": 0, "num_validation": 0, "num_test": 0}, 1, "num_train"),
        ({"max_exits": 8}, 1, "door_depth"),
        ({}, 0, "workers"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, chosen, workers, setting):
    with pytest.raises(SettingsError, match=f"^{setting}: "):
        export_exits(replace(SMALL, **chosen), tmp_path / "new", workers=workers)
    assert not (tmp_path / "new").exists()


def test_format_1_opens_and_its_settings_regenerate_it():
    dataset = open_exits(FORMAT_1)
    assert {name: len(split) for name, split in dataset.splits.items()} == {
        "train": 3,
        "validation": 1,
        "test": 1,
    }
    for name, split in dataset.splits.items():
        assert list(split) == [instance_at(dataset.settings, name, index) for index in range(len(split))]
    assert check_exits(FORMAT_1).ok


def test_format_1_is_exported_again_as_format_2_with_the_same_rows(tmp_path):
    settings = open_exits(FORMAT_1).settings
    export_exits(settings, tmp_path, workers=1)
    assert json.loads((tmp_path / "exits.json").read_text())["format_version"] == 2
    assert open_exits(tmp_path).settings == settings
    assert read_rows(tmp_path / "train/metadata.jsonl") == read_rows(FORMAT_1 / "train/metadata.jsonl")


@pytest.mark.parametrize("kind", ["nearest", "twins"])
def test_format_2_opens_and_its_settings_regenerate_it(kind, tmp_path):
    folder = FORMAT_1.parents[1] / "format-2" / f"exits-{kind}"
    dataset = open_exits(folder)
    assert list(dataset.splits["test"]) == [instance_at(dataset.settings, "test", index) for index in (0, 1)]
    assert check_exits(folder).ok
    export_exits(dataset.settings, tmp_path, workers=1)
    assert json.loads((tmp_path / "exits.json").read_text())["format_version"] == 2
    assert read_rows(tmp_path / "test/metadata.jsonl") == read_rows(folder / "test/metadata.jsonl")
