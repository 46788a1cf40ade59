import io
import runpy
import sys
import zipfile

import pytest

import maze_explorer as mx
from maze_explorer.errors import require_extra
from maze_explorer.ui import owner_token
from maze_explorer.ui.display import CanvasDisplay, Display
from maze_explorer.ui.owner_token import TOKEN_VARIABLE
from maze_explorer.ui.shared import archives
from maze_explorer.ui.shared.access import ROOT_VARIABLE, Access
from maze_explorer.ui.workspace import Workspace


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    (tmp_path / "root" / "link").symlink_to(tmp_path)
    return tmp_path / "root"


@pytest.fixture
def outside(tmp_path):
    settings = mx.PlanningSettings(tier="easy", num_train=3, num_validation=0, num_test=2)
    return mx.export(settings, tmp_path / "outside").folder


@pytest.mark.parametrize("value", [None, "", " "])
def test_the_token_is_random_unless_it_is_set(value, monkeypatch):
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    if value is not None:
        monkeypatch.setenv(TOKEN_VARIABLE, value)
    token = owner_token.with_token("").removeprefix("?token=")
    assert len(token) >= 32
    assert [owner_token.fits(text) for text in (token, token[:-1], "", " ", "\ud83d")] == [True, *[False] * 4]
    assert runpy.run_path(owner_token.__file__)["fits"](token) is False


def test_a_visitor_is_not_told_where_python_lies(root):
    def frame(*, local):
        workspace = Workspace(Access(root, local))
        with pytest.raises(mx.MazeExplorerError) as missing:
            require_extra("not_installed", "parquet", "Reading it")
        workspace.planning.notices = [str(missing.value)]
        return Display(workspace, None).surface.frame

    assert sys.executable in frame(local=True)
    assert "Run: python -m pip install" in frame(local=False)


@pytest.mark.parametrize("text", ["..", "../root2", "a/../../b", "/", "~", "link/x", "a\0b", " "])
def test_paths_that_leave_the_root_are_refused(root, text):
    with pytest.raises(mx.MazeExplorerError):
        Access(root).path(text)


def test_paths_under_the_root_work_as_people_paste_them(root, monkeypatch):
    monkeypatch.setenv(ROOT_VARIABLE, str(root))
    access = Access.under(None)
    assert {access.path(text) for text in ("a b", f' "{root}/a b/" ', "x/../a b")} == {root / "a b"}


@pytest.mark.parametrize("linked", ["maze.json", "train.jsonl"])
def test_a_datasets_files_cannot_link_out_of_the_root(root, outside, linked):
    (root / "data").mkdir()
    for file in outside.iterdir():
        copy = root / "data" / file.name
        copy.symlink_to(file) if file.name == linked else copy.write_bytes(file.read_bytes())
    with pytest.raises(mx.MazeExplorerError, match="outside"):
        Access(root).open_dataset("data")


def test_an_export_does_not_write_through_a_link(root, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (root / "data").mkdir()
    (root / "data" / "train").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(mx.MazeExplorerError, match="outside"):
        mx.export(mx.ExitSettings(num_train=1, num_validation=0, num_test=0), root / "data")
    assert list((tmp_path / "elsewhere").iterdir()) == []


def archive(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in files.items():
            zipped.writestr(name, content)
    return [("data.zip", buffer.getvalue())]


def test_uploads_open_loose_or_zipped(root, outside):
    files = {file.name: file.read_bytes() for file in outside.iterdir()}
    from_a_mac = {f"my data/{name}": content for name, content in files.items()} | {
        "__MACOSX/my data/._maze.json": b"\0"
    }
    for number, upload in enumerate([list(files.items()), archive(files), archive(from_a_mac)]):
        (folder := root / str(number)).mkdir()
        assert len(mx.open_dataset(archives.unpack_dataset(upload, folder)).splits["test"]) == 2


def test_a_zip_cannot_write_outside_its_folder(root):
    archives.unpack_dataset(archive({"../maze.json": "{}"}), root)
    assert not (root.parent / "maze.json").exists()


@pytest.mark.parametrize(
    ("upload", "message"),
    [
        ([("data.zip", b"PK\3\4 cut")], "damaged"),
        (archive({"notes.md": "x"}), "holds no maze.json"),
        (archive({"a/maze.json": "", "b/maze.json": ""}), "several datasets"),
        (archive({"maze.json": " " * 2000}), "unpacks to more than"),
    ],
)
def test_a_bad_upload_is_named(root, upload, message, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(mx.MazeExplorerError, match=f"data.zip: .*{message}"):
        archives.unpack_dataset(upload, root)


def test_the_bare_canvas_takes_no_action(tmp_path):
    workspace = Workspace(Access(tmp_path))
    actions = [["planning", "set", "seed", "3"], ["shell", "tab", "inspect"]]
    CanvasDisplay(workspace, None)._receive({"id": "1", "actions": actions})
    assert (workspace.planning.seed, workspace.tab) == (2025, "planning")
    Display(workspace, None)._receive({"id": "1", "actions": actions})
    assert (workspace.planning.seed, workspace.tab) == (3, "inspect")
