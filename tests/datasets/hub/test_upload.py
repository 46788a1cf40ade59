import gzip
import re
import sys

import pytest
import yaml
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.datasets import hub
from maze_explorer.datasets.folder import INCOMPLETE_MARKER
from maze_explorer.datasets.hub import upload
from maze_explorer.planning.probes import KINDS
from tests.mock_hub import READ_TOKEN, files_in

REPO = "ada/mazes"
GIT = {".gitattributes": b""}
COMMANDS = {"planning": ["generate", "--family", "perfect", "--tier", "easy"], "exits": ["exits"]}


def assert_holds(mock_hub, own, others=GIT):
    """The repository has the dataset of the files `own`, with shards in place of pictures, and `others`."""
    files = mock_hub.repos[REPO].files
    shards = {f"shards/{name.split('/')[0]}-00000-of-00001.parquet" for name in own if name.endswith(".png")}
    assert files.keys() == {name for name in own if not name.endswith(".png")} | shards | others.keys()
    assert others.items() <= files.items()
    assert files_in(mx.open_dataset(REPO).folder) == own


def card_on(mock_hub):
    _, header, text = mock_hub.repos[REPO].files["README.md"].decode().split("---\n", 2)
    return yaml.safe_load(header), text


@pytest.fixture
def generate(task, tmp_path):
    sizes = ["--num-train", "3", "--num-validation", "1", "--num-test", "2"]
    arguments = [*COMMANDS[task], *sizes, "--output-dir", str(tmp_path / "out")]
    return lambda *flags: CliRunner().invoke(main, [*arguments, *flags], catch_exceptions=False)


def test_only_the_datasets_own_files_go_up(task, export, mock_hub):
    folder = export(task)
    own = files_in(folder)
    (folder / "test").mkdir(exist_ok=True)
    for stray in ("notes.txt", "test_predictions.jsonl", "test/holiday.png"):
        (folder / stray).write_text("mine")
    assert mx.push(folder, REPO) == f"{mock_hub.url}/datasets/{REPO}"
    assert_holds(mock_hub, own)


@pytest.mark.slow
@pytest.mark.parametrize("before", ["planning", "exits", "exits as files"])
def test_a_push_replaces_the_earlier_dataset_in_one_commit_and_keeps_the_rest(before, task, export, mock_hub):
    old = export(before.split()[0], num_train=7)
    mock_hub.add(REPO, files_in(old), private=True) if "files" in before else mx.push(old, REPO)
    others = {"LICENSE": b"MIT", "train/diagram.png": b"drawn", "data/extra.parquet": b"PAR1"}
    mock_hub.add(REPO, others)
    commits = len(mock_hub.repos[REPO].commits)
    folder = export(task, seed=1, num_validation=0)
    mx.push(folder, REPO, overwrite=True)
    assert_holds(mock_hub, files_in(folder), GIT | others)
    assert len(mock_hub.repos[REPO].commits) == commits + 1


def test_a_push_removes_xlm_cores_shards(export, mock_hub):
    mock_hub.add(REPO, {"maze.json": b"{damaged", "data/train-00000-of-00001.parquet": b"PAR1"})
    folder = export("planning")
    mx.push(folder, REPO, private=False, overwrite=True)
    assert mock_hub.repos[REPO].files == GIT | files_in(folder)


def test_an_edited_card_stays_local_and_takes_the_old_card_with_it(export, mock_hub):
    mx.push(export("planning"), REPO)
    folder = export("planning", seed=1)
    (folder / "README.md").write_text("my private notes")
    with pytest.warns(UserWarning, match="README.md is not as exported"):
        mx.push(folder, REPO, overwrite=True)
    header, text = card_on(mock_hub)
    assert (list(header), text) == (["configs"], "")
    assert len(mx.open_dataset(REPO).splits["test"]) == 3


@pytest.mark.slow
@pytest.mark.parametrize("local_card", ["as exported", "deleted"])
def test_a_card_that_was_edited_on_the_hub_keeps_its_text(local_card, task, export, mock_hub, caplog):
    mx.push(export("exits"), REPO)
    header, text = card_on(mock_hub)
    extra = {"config_name": "extra", "data_files": "extra.jsonl"}
    header |= {"license": "mit", "pretty_name": "Irrgärten", "configs": [extra, *header["configs"]]}
    text += "\r\n---\nPlease cite Müller.\n"
    mock_hub.add(REPO, {"README.md": f"---\n{yaml.safe_dump(header)}---\n{text}".encode()})
    for seed in (1, 2):
        folder = export(task, seed=seed, num_validation=0)
        if local_card == "deleted":
            (folder / "README.md").unlink()
        mx.push(folder, REPO, overwrite=True)
        new, kept = card_on(mock_hub)
        assert (kept, new["license"], new["pretty_name"], new["configs"][1]) == (
            text,
            "mit",
            "Irrgärten",
            extra,
        )
        assert [each["split"] for each in new["configs"][0]["data_files"]] == ["train", "test"]
        assert ("image" in str(new)) == (task == "exits" and local_card == "as exported")
        assert list(mx.open_dataset(REPO).splits["test"]) == list(mx.open_dataset(folder).splits["test"])
    assert "keeps the text" in caplog.text


@pytest.mark.parametrize(
    ("card", "text"),
    [("My mazes.\n", "My mazes.\n"), ("---\nlicense: mit\n---\n", "# Maze subgoal planning")],
)
def test_a_card_from_before_the_first_push_is_kept(card, text, export, mock_hub):
    mock_hub.add(REPO, {"README.md": card.encode(), "LICENSE": b"MIT"}, private=True)
    mx.push(export("planning"), REPO)
    header, kept = card_on(mock_hub)
    assert text in kept
    assert ("license" in header, len(header["configs"][0]["data_files"])) == ("license" in card, 3)


def test_a_gzipped_split_is_not_left_out_in_silence(export):
    folder = export("planning")
    (folder / "train.jsonl.gz").write_bytes(gzip.compress((folder / "train.jsonl").read_bytes()))
    (folder / "train.jsonl").unlink()
    with pytest.warns(UserWarning, match=r"train\.jsonl\.gz is not uploaded"):
        mx.push(folder, REPO)
    assert list(mx.open_dataset(REPO).splits) == ["validation", "test"]


def test_a_missing_picture_stops_the_push(export, mock_hub):
    folder = export("exits")
    (folder / "test" / "test-000001.png").unlink()
    with pytest.raises(mx.MazeExplorerError, match=r"test-000001\.png"):
        mx.push(folder, REPO)
    assert mock_hub.repos == {}


def test_a_commit_by_someone_else_meanwhile_stops_the_push(export, mock_hub, monkeypatch):
    def with_a_rival(*_):
        mock_hub.add(REPO, {"exits.json": b"{}"})
        return set()

    monkeypatch.setattr(upload, "_stale_files", with_a_rival)
    with pytest.raises(mx.MazeExplorerError, match="changed meanwhile"):
        mx.push(export("planning"), REPO)
    assert "maze.json" not in mock_hub.repos[REPO].files


@pytest.mark.parametrize(("given", "word"), [({}, "private"), ({"private": False}, "public")])
def test_a_new_repository_is_private_unless_asked(given, word, export, mock_hub, caplog):
    address = mx.push(export("planning"), REPO, **given)
    assert mock_hub.repos[REPO].private == (word == "private")
    assert caplog.messages == [f"Uploaded to {address} ({word})"]


@pytest.mark.parametrize("given", [{}, {"overwrite": True}])
def test_a_public_repository_gets_nothing_unless_asked(given, export, mock_hub):
    mock_hub.add(REPO, {})
    with pytest.raises(mx.MazeExplorerError, match=r"exists and is public.*use private=False"):
        mx.push(export("exits"), REPO, **given)
    assert (mock_hub.repos[REPO].files, mock_hub.lfs) == (GIT, {})


def test_a_private_repository_stays_private_and_the_output_says_so(export, mock_hub, caplog):
    mock_hub.add(REPO, {}, private=True)
    mx.push(export("planning"), REPO, private=False)
    assert mock_hub.repos[REPO].private
    assert "maze.json" in mock_hub.repos[REPO].files
    assert "(private). It stays private" in caplog.text


@pytest.mark.parametrize(("name", "value"), [("private", None), ("overwrite", "no")])
def test_only_true_or_false_decides(name, value, export, mock_hub):
    with pytest.raises(mx.MazeExplorerError, match=f"{name}: use True or False"):
        mx.push(export("planning"), REPO, **{name: value})
    assert mock_hub.requests == []


def assert_refused(folder, mock_hub):
    before = dict(mock_hub.repos[REPO].commits), dict(mock_hub.lfs)
    with pytest.raises(mx.MazeExplorerError, match=r"already holds other data.*or use overwrite"):
        mx.push(folder, REPO)
    assert (mock_hub.repos[REPO].commits, mock_hub.lfs) == before


def test_a_probe_does_not_replace_its_parent(export, mock_hub, tmp_path):
    mx.push(parent := export("planning"), REPO)
    assert_refused(mx.probe(parent, next(iter(KINDS)), tmp_path / "probe", num_rows=2), mock_hub)


@pytest.mark.parametrize("name", ["train.jsonl", "rows.csv", "data/train-00000-of-00001.parquet"])
def test_the_data_of_other_tools_is_a_conflict(name, export, mock_hub):
    mock_hub.add(REPO, {name: b"theirs"}, private=True)
    assert_refused(export("planning"), mock_hub)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "name"),
    [
        ("planning", "test.jsonl"),
        ("exits", "shards/test-00000-of-00001.parquet"),
        ("exits", "data/test-00000-of-00001.parquet"),
    ],
)
def test_data_that_was_changed_on_the_hub_is_a_conflict(task, name, export, mock_hub):
    """The manifest is the same, and so is the size of a file that was there."""
    mx.push(folder := export(task), REPO)
    mock_hub.add(REPO, {name: mock_hub.repos[REPO].files.get(name, b"new")[::-1]})
    assert_refused(folder, mock_hub)


def test_the_same_files_again_are_no_conflict(task, export, mock_hub):
    mx.push(folder := export(task), REPO)
    mock_hub.add(
        REPO, {"paper.pdf": b"ours", "README.md": mock_hub.repos[REPO].files["README.md"] + b"Cite."}
    )
    before = mock_hub.repos[REPO].files
    mx.push(folder, REPO)
    assert mock_hub.repos[REPO].files == before


@pytest.mark.slow
@pytest.mark.parametrize("step", ["/tree/", "/preupload/", "/lfs/", "/commit/"])
def test_a_failure_at_any_step_changes_nothing_and_can_be_retried(step, export, mock_hub):
    mock_hub.add(REPO, {}, private=True)
    folder = export("exits")
    local = files_in(folder)
    mock_hub.failures[step] = 403
    with pytest.raises(mx.MazeExplorerError, match="upload failed: your login lacks") as failure:
        mx.push(folder, REPO)
    assert f"kept in {folder}" in str(failure.value)
    assert (files_in(folder), mock_hub.repos[REPO].files) == (local, GIT)
    mock_hub.failures.clear()
    mx.push(folder, REPO)
    assert_holds(mock_hub, local)


def test_what_is_no_whole_dataset_is_refused_without_a_request(export, tmp_path, mock_hub):
    with pytest.raises(mx.MazeExplorerError, match="no dataset to upload"):
        mx.push(tmp_path / "absent", REPO)
    folder = export("planning")
    (tmp_path / "diary.txt").write_text("mine")
    (folder / "test.jsonl").unlink()
    (folder / "test.jsonl").symlink_to(tmp_path / "diary.txt")
    with pytest.raises(mx.MazeExplorerError, match="outside the dataset's folder"):
        mx.push(folder, REPO)
    (folder / INCOMPLETE_MARKER).touch()
    with pytest.raises(mx.MazeExplorerError, match="incomplete"):
        mx.push(folder, REPO)
    assert mock_hub.requests == []


@pytest.mark.parametrize(
    ("token", "repo_id", "message"),
    [
        ("", REPO, "not logged in.*hf auth login"),
        ("hf_expired", REPO, "does not accept your login.*hf auth login"),
        (READ_TOKEN, REPO, "can only read"),
        (None, "bob/mazes", "cannot write to bob. Use ada or maze-lab"),
        (None, "mazes", "use NAMESPACE/NAME"),
        (None, "ada/my mazes", "use NAMESPACE/NAME"),
    ],
)
def test_login_problems_are_named(token, repo_id, message, monkeypatch):
    if token is not None:
        monkeypatch.setenv("HF_TOKEN", token)
    with pytest.raises(mx.MazeExplorerError, match=message):
        hub.check_push(hub.Target(repo_id), {})


def test_checking_the_login_creates_nothing(mock_hub):
    hub.check_push(hub.Target("maze-lab/mazes"), {})
    assert "GET /api/whoami-v2" in mock_hub.requests
    assert mock_hub.repos == {}


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(mx.MazeExplorerError, match=r'-m pip install "huggingface.hub>=.*" "pyarrow>=.*"$'):
        hub.check_push(hub.Target(REPO), {})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "word"), [([], "private"), (["--private"], "private"), (["--public"], "public")]
)
def test_the_commands_push(flags, word, generate, tmp_path, mock_hub):
    result = generate("--push", REPO, *flags)
    assert result.exit_code == 0
    assert f"Uploaded to {mock_hub.url}/datasets/{REPO} ({word})" in result.output
    assert_holds(mock_hub, files_in(tmp_path / "out"))
    assert mock_hub.repos[REPO].private == (word == "private")


@pytest.mark.slow
def test_the_commands_tell_the_same_data_from_other_data_before_generating(generate, tmp_path, mock_hub):
    for name in ("first", "same"):
        assert generate("--push", REPO, "--output-dir", str(tmp_path / name)).exit_code == 0
    for change in ("--seed", "--num-test"):
        refused = generate("--push", REPO, change, "1")
        assert refused.exit_code == 1
        assert re.search("already holds other data.*or use --overwrite", refused.output)
        assert not (tmp_path / "out").exists()
    assert generate("--push", REPO, "--seed", "1", "--overwrite").exit_code == 0
    assert_holds(mock_hub, files_in(tmp_path / "out"))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rows", "data/test-00000-of-00001.parquet"])
def test_data_that_was_changed_on_the_hub_is_refused_before_generating(name, generate, tmp_path, mock_hub):
    assert generate("--push", REPO, "--output-dir", str(tmp_path / "first")).exit_code == 0
    if name == "rows":
        name = min(each for each in mock_hub.repos[REPO].files if each.endswith(".jsonl"))
    mock_hub.add(REPO, {name: b"{}"})
    assert "already holds other data" in generate("--push", REPO).output
    assert not (tmp_path / "out").exists()


def test_the_commands_refuse_before_generating(generate, tmp_path, mock_hub, monkeypatch):
    mock_hub.add(REPO, {})
    results = {
        "--private needs --push": generate("--private"),
        "--public needs --push": generate("--public"),
        "not both": generate("--push", REPO, "--public", "--private"),
        "--push: use NAMESPACE/NAME": generate("--push", ""),
        f"{REPO}: exists and is public": generate("--push", REPO, "--private"),
        "or use --public": generate("--push", REPO, "--overwrite"),
    }
    monkeypatch.delenv("HF_TOKEN")
    results["not logged in"] = generate("--push", REPO)
    for message, result in results.items():
        assert result.exit_code != 0
        assert message in result.output
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_the_commands_keep_the_dataset_when_the_upload_fails(generate, tmp_path, mock_hub):
    mock_hub.failures["/commit/"] = 500
    result = generate("--push", REPO, "--public", "--overwrite")
    assert result.exit_code == 1
    assert f"kept in {tmp_path / 'out'}" in result.output
    assert f".push({str(tmp_path / 'out')!r}, '{REPO}', private=False, overwrite=True)" in result.output
    assert mx.check(tmp_path / "out").ok
