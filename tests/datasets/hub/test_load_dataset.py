"""`datasets` reads our folders by their card. tests/xlm_core/run repeats this with `datasets` 3.x."""

import json
import shutil
from pathlib import Path

import datasets
import numpy as np
import pytest
from PIL import Image

import maze_explorer as mx
from maze_explorer.datasets import SPLITS

OLD_EXITS = Path(__file__).parents[2] / "fixtures" / "format-1" / "exits"

# `datasets` leaves the closing of files that it reads to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.fixture(autouse=True)
def _offline(mock_hub, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)


def pixels(picture):
    array = np.array(picture)
    return array.shape, array.tobytes()


def colours(path):
    with Image.open(path) as picture:
        return pixels(picture.convert("RGB"))


def written(folder, split):
    if (folder / "maze.json").exists():
        return [json.loads(line) for line in (folder / f"{split}.jsonl").read_text().splitlines()]
    rows = [json.loads(line) for line in (folder / split / "metadata.jsonl").read_text().splitlines()]
    for row in rows:
        row["image"] = colours(folder / split / row.pop("file_name"))
    return rows


def loaded(location):
    return {
        split: [row | {"image": pixels(row["image"])} if "image" in row else row for row in rows]
        for split, rows in datasets.load_dataset(str(location)).items()
    }


@pytest.mark.slow
def test_rows_and_pictures_load(task, export):
    folder = export(task, seed=2**53 - 1)
    rows = loaded(folder)
    assert [len(rows[split]) for split in SPLITS] == [4, 2, 3]
    assert rows == {split: written(folder, split) for split in SPLITS}


@pytest.mark.slow
def test_a_re_export_is_not_served_from_the_cache(task, export):
    old = loaded(export(task))
    folder = export(task, seed=1)
    assert loaded(folder) == {split: written(folder, split) for split in SPLITS} != old


@pytest.mark.slow
@pytest.mark.parametrize(
    "stray", ["test_predictions.jsonl", "test/predictions.jsonl", "test/notes.txt", "test/plot.png"]
)
def test_a_stray_file_changes_nothing(stray, task, export):
    folder = export(task)
    (folder / stray).parent.mkdir(exist_ok=True)
    if stray.endswith(".png"):
        Image.new("RGB", (4, 4)).save(folder / stray)
    else:
        (folder / stray).write_text('{"prediction": "A"}\n')
    assert loaded(folder) == {split: written(folder, split) for split in SPLITS}


@pytest.mark.slow
@pytest.mark.parametrize("empty", ["train", "validation"])
def test_an_empty_split_is_left_out(empty, task, export):
    folder = export(task, **{f"num_{empty}": 0})
    assert loaded(folder) == {split: written(folder, split) for split in SPLITS if split != empty}


@pytest.mark.slow
def test_a_pushed_dataset_loads_by_its_id(task, export, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    folder = export(task)
    mx.push(folder, "ada/mazes")
    assert loaded("ada/mazes") == {split: written(folder, split) for split in SPLITS}


@pytest.mark.slow
def test_check_warns_of_an_older_card_and_both_of_its_remedies_give_colours(tmp_path):
    folder = shutil.copytree(OLD_EXITS, tmp_path / "old")
    expected = colours(folder / "test" / "test-000000.png")
    assert any("palette pictures" in warning for warning in mx.check(folder).warnings)
    rows = datasets.load_dataset(str(folder))
    assert rows["test"][0]["image"].mode == "P"
    assert pixels(rows.cast_column("image", datasets.Image(mode="RGB"))["test"][0]["image"]) == expected
    mx.export(mx.open_dataset(folder).settings, folder, overwrite=True, workers=1)
    assert loaded(folder)["test"][0]["image"] == expected
    assert not any("palette" in warning for warning in mx.check(folder).warnings)


@pytest.mark.parametrize("card", ["older", "none"])
def test_a_push_gives_colours_whatever_the_folders_card(card, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    folder = shutil.copytree(OLD_EXITS, tmp_path / "old")
    if card == "none":
        (folder / "README.md").unlink()
    mx.push(folder, "ada/mazes")
    assert loaded("ada/mazes") == {split: written(folder, split) for split in SPLITS}


@pytest.mark.slow
@pytest.mark.parametrize("given", [{"twins": True, "num_test": 2}, {"question": "nearest"}])
def test_further_columns_load_from_the_folder_the_hub_and_a_download(given, export, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    folder = export("exits", **given)
    mx.push(folder, "ada/mazes")
    expected = {split: written(folder, split) for split in SPLITS}
    for location in (folder, "ada/mazes", mx.open_dataset("ada/mazes").folder):
        assert loaded(location) == expected
