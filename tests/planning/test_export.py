import hashlib
import json
import re
import shutil
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.planning.dataset.check import check_planning
from maze_explorer.planning.dataset.export import export_planning
from maze_explorer.planning.dataset.opening import open_planning
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.settings import PlanningSettings

SIZES = {"num_train": 3000, "num_validation": 200, "num_test": 300}
SMALL = PlanningSettings(tier="easy", num_train=30, num_validation=5, num_test=5)
FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "settings",
    [
        PlanningSettings(**SIZES),
        PlanningSettings(family="imperfect", tier="medium", **SIZES),
        PlanningSettings(
            family="braided", tier="easy", strategy="subgoals_first", subgoal_mix="natural", **SIZES
        ),
    ],
    ids=lambda settings: settings.family,
)
def test_an_export_holds_the_streams_rows_in_the_same_bytes_for_any_workers(settings, tmp_path):
    export_planning(settings, tmp_path / "one", workers=1)
    export_planning(settings, tmp_path / "three", workers=3)
    assert contents(tmp_path / "one") == contents(tmp_path / "three")
    dataset = open_planning(tmp_path / "one")
    assert dataset.settings == settings
    for split, size in settings.split_sizes.items():
        assert list(dataset.splits[split]) == row_stream(settings, split).head(size)
    assert check_planning(tmp_path / "one").ok


@pytest.mark.slow
def test_isolate_keeps_sampling_out_of_this_process(tmp_path, monkeypatch):
    export_planning(SMALL, tmp_path / "here")
    monkeypatch.setattr("maze_explorer.planning.sampling.walks.json_lines", None)
    monkeypatch.setattr("maze_explorer.planning.sampling.proposals.words", None)
    export_planning(SMALL, tmp_path / "apart", isolate=True)
    assert contents(tmp_path / "apart") == contents(tmp_path / "here")


def test_the_manifest_digests_every_other_file_and_the_card_lists_filled_splits(tmp_path):
    export_planning(replace(SMALL, num_validation=0), tmp_path, preview="maze.png")
    files = contents(tmp_path)
    manifest = json.loads(files.pop("maze.json"))
    assert manifest["sha256"] == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert set(files) == {"train.jsonl", "validation.jsonl", "test.jsonl", "README.md", "maze.png"}
    header = yaml.safe_load(files["README.md"].decode().split("---\n")[1])
    assert [entry["split"] for entry in header["configs"][0]["data_files"]] == ["train", "test"]


@pytest.mark.parametrize("name", ["xlm-perfect-hard", "xlm-imperfect-medium"])
def test_the_manifest_has_xlm_cores_keys_and_values(reference, name, tmp_path):
    theirs = open_planning(reference / "planning" / name)
    export_planning(theirs.settings, tmp_path)
    ours = open_planning(tmp_path).manifest
    assert ours["source"].keys() == theirs.manifest.pop("source").keys()
    assert {key: ours[key] for key in theirs.manifest} == theirs.manifest


def test_progress_rises_to_the_total_and_cancels_by_raising(tmp_path):
    reports = []
    export_planning(
        replace(SMALL, num_train=20_000), tmp_path, progress=lambda *report: reports.append(report)
    )
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == ((0, 20_010), (20_010, 20_010))
    before = contents(tmp_path)

    def cancel(done, total):
        if done:
            raise InterruptedByUser

    with pytest.raises(InterruptedByUser):
        export_planning(replace(SMALL, seed=1), tmp_path, overwrite=True, progress=cancel)
    assert contents(tmp_path) == before


class InterruptedByUser(Exception):
    pass


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"num_train": 120_000}, r"num_train: .* only 98,\d\d\d train rows.*natural"),
        ({"num_test": 20_000}, r"num_test: .* only \d[\d,]* test rows"),
        (
            {"num_train": 20_000_000, "min_subgoals": 3},
            r"num_train: .* only about [\d,]+ train rows; use at most",
        ),
        ({"family": "braided", "maze_size": 2, "num_train": 5000}, "num_train: .* duplicates"),
        ({"family": "braided", "max_subgoals": 3, "num_train": 20_000_000}, "num_train: .* fewer than"),
        (
            {"family": "braided", "maze_size": 100, "max_path_length": 3, "num_test": 50_000},
            "num_test: .* fewer than",
        ),
        ({"strategy": "path_first", "num_train": 20_000_000}, "num_train: .* fewer than 16,9"),
        (
            {"family": "braided", "maze_size": 3, "max_subgoals": 6, "num_train": 500_000},
            "num_train: .* out of reach",
        ),
        (
            {"family": "imperfect", "strategy": "subgoals_first", "maze_size": 40, "max_subgoals": 12}
            | {"num_train": 5000},
            "max_path_length: walks through 12 subgoals .* too rare",
        ),
        ({"num_train": 0, "num_validation": 0, "num_test": 0}, "every split is empty"),
    ],
)
def test_more_rows_than_exist_are_refused_and_nothing_is_left(changes, message, tmp_path):
    with pytest.raises(SettingsError, match=message):
        export_planning(replace(SMALL, **changes), tmp_path / "new" / "folder", workers=1)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize("family", ["perfect", "braided"])
def test_the_number_in_a_refusal_works(family, tmp_path):
    settings = replace(SMALL, family=family, maze_size=2, num_train=9000, num_validation=0, num_test=0)
    with pytest.raises(SettingsError) as refusal:
        export_planning(settings, tmp_path)
    most = int(re.search(r"use at most (\d+)", str(refusal.value))[1])
    export_planning(replace(settings, num_train=most), tmp_path)
    assert len(open_planning(tmp_path).splits["train"]) == most


def test_a_dataset_far_larger_than_the_free_space_is_refused_at_its_start(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(total=10**9, free=10**7))
    with pytest.raises(DataError, match=r"needs about 9\d MB, and 10 MB are free"):
        export_planning(PlanningSettings(), tmp_path, workers=1)


@pytest.mark.parametrize("strategy", ["subgoals_first", "path_first"])
def test_format_1_opens_and_its_settings_regenerate_its_rows(strategy, tmp_path):
    folder = FIXTURES / f"planning-{strategy.replace('_', '-')}"
    dataset = open_planning(folder)
    assert (dataset.manifest["format_version"], dataset.settings.effective_strategy) == (1, strategy)
    assert check_planning(folder).ok
    export_planning(dataset.settings, tmp_path)
    for split in ("train", "validation", "test"):
        assert list(open_planning(tmp_path).splits[split]) == list(dataset.splits[split])
