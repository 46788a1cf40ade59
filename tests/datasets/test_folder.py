import hashlib
import json

import pytest

from maze_explorer.datasets.folder import inside, own_files
from maze_explorer.errors import DataError


@pytest.mark.parametrize("name", ["../other", "/", "a/../../other", "link", "link/deeper"])
def test_a_path_that_leaves_the_folder_is_refused(name, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path.parent)
    with pytest.raises(DataError, match="points outside"):
        inside(tmp_path, name)


def test_a_folder_may_itself_be_a_link_but_a_name_must_be_usable(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    assert inside(tmp_path / "link", "a/b.png") == tmp_path.resolve() / "real" / "a" / "b.png"
    with pytest.raises(DataError, match="not a usable path"):
        inside(tmp_path, "a\0b")


def test_a_card_or_preview_is_the_datasets_own_only_while_unchanged(tmp_path):
    folder = tmp_path / "data"
    folder.mkdir()
    for name in ("train.jsonl", "README.md", "maze.png", "test_predictions.jsonl", "../beside"):
        (folder / name).write_text("x")
    assert own_files(folder) == []
    digests = dict.fromkeys(("README.md", "maze.png", "../beside"), hashlib.sha256(b"x").hexdigest())
    (folder / "maze.json").write_text(json.dumps({"sha256": digests}))
    (folder / "README.md").write_text("edited")
    assert sorted(own_files(folder)) == ["maze.json", "maze.png", "train.jsonl"]


def test_pictures_are_the_datasets_own_only_if_listed_and_in_their_split(tmp_path):
    (tmp_path / "test").mkdir()
    for name in ("exits.json", "test/a.png", "test/mine.png", "up.png"):
        (tmp_path / name).write_text("not even JSON")
    (tmp_path / "test/metadata.jsonl").write_text('{"file_name": "a.png"}\n{"file_name": "../up.png"}\n')
    assert sorted(own_files(tmp_path)) == ["exits.json", "test/a.png", "test/metadata.jsonl"]
