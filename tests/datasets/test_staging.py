import errno
import hashlib
import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from maze_explorer.datasets.folder import refuse_incomplete
from maze_explorer.datasets.staging import STAGING, staged_dataset
from maze_explorer.errors import DataError

MINE = {"notes.txt": "mine", "train/photo.png": "mine too"}


def planning(mark):
    digests = {"README.md": hashlib.sha256(mark.encode()).hexdigest()}
    return {"maze.json": json.dumps({"sha256": digests}), "train.jsonl": mark, "README.md": mark}


def exits(mark):
    metadata = json.dumps({"file_name": f"{mark}.png"})
    return {"exits.json": "{}", "train/metadata.jsonl": metadata, f"train/{mark}.png": mark}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("*") if p.is_file()}


def export(folder, files, overwrite=True):
    with staged_dataset(folder, overwrite=overwrite) as staging:
        write(staging, files)


@pytest.mark.parametrize("old", [planning, exits])
@pytest.mark.parametrize("new", [planning, exits])
def test_a_kill_at_any_rename_leaves_the_old_dataset_or_a_folder_that_is_refused(
    old, new, tmp_path, monkeypatch
):
    folder, copies, replace = tmp_path / "data", [], Path.replace
    write(folder, old("old") | MINE)

    def copy_first(source, target):
        copies.append(shutil.copytree(folder, tmp_path / str(len(copies))))
        return replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", copy_first)
        export(folder, new("new"))
    assert read(folder) == new("new") | MINE
    assert len(copies) == 7
    assert read(copies[0]).items() >= old("old").items()
    for copy in copies[1:]:
        with pytest.raises(DataError, match="incomplete"):
            refuse_incomplete(copy)
    for copy in copies:
        export(copy, planning("next"), overwrite=copy == copies[0])
        assert read(copy) == planning("next") | MINE


@pytest.mark.parametrize("failing", range(7))
def test_a_rename_that_fails_is_undone(failing, tmp_path, monkeypatch):
    write(tmp_path, exits("old") | MINE)
    calls, replace = count(), Path.replace

    def faulty(source, target):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", faulty)
    with pytest.raises(DataError, match="the disk is full"):
        export(tmp_path, planning("new"))
    assert read(tmp_path) == exits("old") | MINE


def test_a_disk_that_is_full_only_on_sync_leaves_no_new_folder(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DataError, match="the disk is full"):
        export(tmp_path / "a" / "b", planning("new"))
    assert list(tmp_path.iterdir()) == []


def test_a_card_that_the_user_edited_is_kept_under_another_name(tmp_path):
    write(tmp_path, planning("old") | {"README.md": "edited", "README.kept-1.md": "earlier"})
    export(tmp_path, planning("new"))
    assert read(tmp_path) == planning("new") | {"README.kept-1.md": "earlier", "README.kept-2.md": "edited"}


@pytest.mark.parametrize(
    ("files", "overwrite", "message"),
    [
        (exits("old"), False, "already holds a dataset"),
        ({"train.jsonl": "mine"}, False, "already holds train.jsonl"),
        ({"train.jsonl/part": "mine"}, True, "train.jsonl is a folder"),
    ],
)
def test_a_clash_is_refused(files, overwrite, message, tmp_path):
    write(tmp_path, files)
    with pytest.raises(DataError, match=message):
        export(tmp_path, planning("new"), overwrite)
    assert read(tmp_path) == files


@pytest.mark.parametrize("name", ["file", "file/below"])
def test_a_file_in_place_of_the_folder_is_refused(name, tmp_path):
    write(tmp_path, {"file": "mine"})
    with pytest.raises(DataError, match="a file is in the way"):
        export(tmp_path / name, planning("new"))


def test_nothing_is_written_or_removed_through_a_link(tmp_path):
    folder, outside = tmp_path / "data", tmp_path / "outside"
    write(outside, MINE)
    folder.mkdir()
    (folder / STAGING).symlink_to(outside)
    (folder / "train.jsonl").symlink_to(outside / "notes.txt")
    export(folder, planning("new"))
    (folder / "train").symlink_to(outside / "train")
    with pytest.raises(DataError, match="points outside"):
        export(folder, exits("new"))
    assert (read(folder), read(outside)) == (planning("new"), MINE)
