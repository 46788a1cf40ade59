import io
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import datasets
import huggingface_hub
import pyarrow
import pyarrow.parquet
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.datasets import SPLITS, hub
from maze_explorer.ui.state.access import Access
from tests.mock_hub import files_in

REPO = "ada/mazes"


def rows_in(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def parquet(rows):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def disconnect(mock_hub):
    mock_hub.shutdown()
    mock_hub.server_close()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(*[st.from_regex(r"a?[a1_./ -]{0,2}a?(\.git)?", fullmatch=True)] * 2)
def test_ids_are_those_that_the_client_accepts(namespace, name):
    text = f"{namespace}/{name}"
    try:
        huggingface_hub.utils.validate_repo_id(text)
    except ValueError:
        assert not hub.is_hub_id(text)
    else:
        assert hub.is_hub_id(text)


def test_telling_an_id_from_a_path_loads_no_client():
    code = """
import sys
from maze_explorer.datasets.hub import is_hub_id
print(list(filter(is_hub_id, ["a/b-1", "a", "./a", "/a", "~/a", "a/b/c"])), "huggingface_hub" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['a/b-1'] False\n"


def test_a_pushed_dataset_comes_back_as_real_files(task, export, mock_hub):
    folder = export(task)
    mx.push(folder, REPO, private=True)
    mock_hub.add(REPO, {"model.bin": b"weights"})
    fetched = hub.fetch(REPO)
    assert files_in(fetched) == files_in(folder)
    assert not any(path.is_symlink() for path in fetched.rglob("*"))
    assert len(mx.open_dataset(REPO).splits["test"]) == 3
    assert CliRunner().invoke(main, ["check", REPO]).exit_code == 0


def test_a_repository_made_by_push_to_hub_opens(export, mock_hub):
    folder = export("planning", num_train=30)
    rows = {split: rows_in(folder / f"{split}.jsonl") for split in SPLITS}
    splits = datasets.DatasetDict({split: datasets.Dataset.from_list(rows[split]) for split in SPLITS})
    splits.push_to_hub(REPO, num_shards={"train": 3, "validation": 1, "test": 2})
    manifest = json.loads((folder / "maze.json").read_text())
    mock_hub.add(REPO, {"maze.json": json.dumps({"grid": manifest["grid"]}).encode(), "test.jsonl": b"stale"})
    assert "data/train-00002-of-00003.parquet" in mock_hub.repos[REPO].files
    fetched = hub.fetch(REPO)
    assert {split: rows_in(fetched / f"{split}.jsonl") for split in SPLITS} == rows
    assert mx.check(REPO).ok
    assert mx.score([row["path"] for row in rows["test"]], REPO).table["success"].tolist() == [True] * 3


def test_xlm_cores_own_rows_open_from_parquet(reference, mock_hub):
    folder = reference / "planning" / "xlm-perfect-hard"
    shards = {
        f"data/{one}-00000-of-00001.parquet": parquet(rows_in(folder / f"{one}.jsonl")) for one in SPLITS
    }
    mock_hub.add(REPO, shards | {"maze.json": (folder / "maze.json").read_bytes()})
    assert list(mx.open_dataset(REPO).splits["train"]) == list(mx.open_dataset(folder).splits["train"])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"data/test-00001-of-00002.parquet": parquet([{"path": [1]}])}, "test shards .* are incomplete"),
        ({"data/test-00000-of-00001.parquet": b"PAR1 cut"}, "00001.parquet: not a readable Parquet file"),
        ({"data/test-00000-of-00001.parquet": parquet([{"path": b"1"}])}, "not a readable Parquet file"),
    ],
    ids=["missing", "damaged", "foreign"],
)
def test_bad_shards_are_named_every_time(files, message, mock_hub):
    mock_hub.add(REPO, {"maze.json": b"{}"} | files)
    for _ in range(2):
        with pytest.raises(mx.MazeExplorerError, match=message):
            hub.fetch(REPO)


def test_a_repository_without_mazes_is_not_downloaded(mock_hub):
    mock_hub.add(REPO, {"train.jsonl": b"{}"})
    with pytest.raises(mx.MazeExplorerError, match="holds no mazes"):
        hub.fetch(REPO)
    assert not any("/resolve/" in request for request in mock_hub.requests)


def test_each_revision_is_fetched_once(export, mock_hub):
    mx.push(export("planning"), REPO)
    with ThreadPoolExecutor(3) as threads:
        (first,) = set(threads.map(hub.fetch, [REPO] * 3))
    old = files_in(first)
    assert sum(r.startswith("GET") and r.endswith("/train.jsonl") for r in mock_hub.requests) == 1
    folder = export("planning", seed=1)
    mx.push(folder, REPO)
    assert files_in(hub.fetch(REPO)) == files_in(folder) != old
    assert files_in(first) == old


def test_an_interrupted_download_is_never_opened(export, mock_hub):
    folder = export("exits")
    mx.push(folder, REPO)
    mock_hub.failures[".png"] = 403
    with pytest.raises(mx.MazeExplorerError, match="lacks the permission"):
        hub.fetch(REPO)
    mock_hub.failures = {"/api/": 500}
    with pytest.raises(mx.MazeExplorerError, match="busy or failing"):
        hub.fetch(REPO)
    mock_hub.failures.clear()
    assert files_in(hub.fetch(REPO)) == files_in(folder)


@pytest.mark.parametrize("cause", ["cannot be reached", "busy or failing"])
def test_without_the_hub_the_cache_serves(cause, export, mock_hub, caplog):
    mx.push(export("planning"), REPO)
    fetched = hub.fetch(REPO)
    mock_hub.failures["/"] = 503
    if cause == "cannot be reached":
        disconnect(mock_hub)
    assert hub.fetch(REPO) == fetched
    assert cause in caplog.text
    with pytest.raises(mx.MazeExplorerError, match=f"no such folder.*{cause}"):
        hub.fetch("ada/other")


def test_offline_mode_serves_the_cache_with_a_notice(export, mock_hub, monkeypatch):
    mx.push(export("planning"), REPO)
    hub.fetch(REPO)
    mock_hub.requests.clear()
    # In a process of its own, because the client reads this when it starts.
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    command = [sys.executable, "-m", "maze_explorer", "check", REPO]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, mock_hub.requests) == (0, [])
    assert "HF_HUB_OFFLINE. Using the copy that was downloaded earlier" in result.stderr


def test_the_score_command_and_the_explorer_take_an_id(export, tmp_path):
    folder = export("planning")
    mx.push(folder, REPO)
    arguments = ["score", str(folder / "test.jsonl"), "--dataset", REPO, "--verdicts", str(tmp_path / "out")]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert [verdict["success"] for verdict in rows_in(tmp_path / "out")] == [True] * 3
    in_page = Access(tmp_path).open_dataset(REPO)
    assert list(in_page.splits["test"]) == list(mx.open_dataset(folder).splits["test"])


def test_a_private_dataset_needs_the_login(export, monkeypatch):
    mx.push(export("planning"), REPO, private=True)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(mx.MazeExplorerError, match="A private one needs a login"):
        mx.open_dataset(REPO)


@pytest.mark.parametrize("hub_says", ["no such dataset on", "cannot be reached", "pip install .huggingface"])
def test_a_mistyped_folder_is_called_one(hub_says, tmp_path, mock_hub, monkeypatch):
    (tmp_path / "maze_data" / "perfect-hard").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    if "reached" in hub_says:
        disconnect(mock_hub)
    if "pip" in hub_says:
        monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(mx.MazeExplorerError, match=f"no such folder.*maze_data/perfect-hard\\?.*{hub_says}"):
        mx.open_dataset("maze_data/perfect-hrad")
    assert len(mock_hub.requests) <= 1
