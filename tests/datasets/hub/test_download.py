import io
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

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
from maze_explorer.datasets.folder import MANIFESTS
from maze_explorer.datasets.hub import parquet as packing
from maze_explorer.ui.shared.access import Access
from maze_explorer.ui.shared.reference import Reference
from tests.mock_hub import files_in

REPO = "ada/mazes"
FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED = sorted(path.parent for name in MANIFESTS for path in FIXTURES.glob(f"format-*/*/{name}"))


def rows_in(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def parquet(rows):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer)
    return buffer.getvalue()


def fetch(address):
    return hub.open_store(address).whole()


def disconnect(mock_hub):
    mock_hub.shutdown()
    mock_hub.server_close()


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_pushed_dataset_comes_back_as_real_files(task, export, mock_hub):
    folder = export(task)
    mx.push(folder, REPO, private=True)
    mock_hub.add(REPO, {"model.bin": b"weights"})
    fetched = fetch(REPO)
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
    fetched = fetch(REPO)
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
            fetch(REPO)


def test_a_repository_without_mazes_is_not_downloaded(mock_hub):
    mock_hub.add(REPO, {"train.jsonl": b"{}"})
    with pytest.raises(mx.MazeExplorerError, match="holds no mazes"):
        fetch(REPO)
    assert not any("/resolve/" in request for request in mock_hub.requests)


def test_each_revision_is_fetched_once(export, mock_hub):
    mx.push(export("planning"), REPO)
    with ThreadPoolExecutor(3) as threads:
        (first,) = set(threads.map(fetch, [REPO] * 3))
    old = files_in(first)
    assert sum(r.startswith("GET") and r.endswith("/train.jsonl") for r in mock_hub.requests) == 1
    folder = export("planning", seed=1)
    mx.push(folder, REPO, overwrite=True)
    assert files_in(fetch(REPO)) == files_in(folder) != old
    assert files_in(first) == old


@pytest.mark.slow
@pytest.mark.parametrize("step", ["exits.json", "traces/test", "test-00000-of", ".png"])
def test_an_interrupted_download_is_taken_up_again(step, export, mock_hub):
    folder = export("exits")
    mock_hub.add(REPO, files_in(folder)) if step == ".png" else mx.push(folder, REPO)
    mock_hub.failures[step] = 403
    with pytest.raises(mx.MazeExplorerError, match="lacks the permission"):
        fetch(REPO)
    mock_hub.failures.clear()
    assert files_in(fetch(REPO)) == files_in(folder)


@pytest.mark.parametrize("cause", ["cannot be reached", "busy or failing"])
def test_without_the_hub_the_cache_serves(cause, export, mock_hub, caplog):
    mx.push(export("planning"), REPO)
    fetched = fetch(REPO)
    mock_hub.failures["/"] = 503
    if cause == "cannot be reached":
        disconnect(mock_hub)
    assert fetch(REPO) == fetched
    assert cause in caplog.text
    with pytest.raises(mx.MazeExplorerError, match=f"no such folder.*{cause}"):
        fetch("ada/other")


@pytest.mark.slow
def test_offline_mode_serves_the_cache_with_a_notice(export, mock_hub, monkeypatch):
    mx.push(export("planning"), REPO)
    fetch(REPO)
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
    arguments = [
        "score",
        str(folder / "test.jsonl"),
        "--dataset",
        REPO,
        "--verdicts",
        str(tmp_path / "out.jsonl"),
    ]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    assert [verdict["success"] for verdict in rows_in(tmp_path / "out.jsonl")] == [True] * 3
    in_page = Access(tmp_path).open_dataset(REPO)
    assert list(in_page.splits["test"]) == list(mx.open_dataset(folder).splits["test"])


def test_a_private_dataset_needs_the_login(export, monkeypatch):
    mx.push(export("planning"), REPO, private=True)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(mx.MazeExplorerError, match="A private one needs a login"):
        mx.open_dataset(REPO)


@pytest.mark.parametrize("hub_says", ["no such dataset on", "cannot be reached", "pip install .huggingface"])
def test_a_mistyped_folder_is_called_one(hub_says, tmp_path, mock_hub, monkeypatch):
    for folder in ("data", "maze_data"):
        (tmp_path / folder / "perfect-hard").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(mx.MazeExplorerError, match=r"did you mean maze_data/perfect-hard\?\)$"):
        mx.open_dataset("maze_data/perfect-hrad")
    assert not mock_hub.requests
    if "reached" in hub_says:
        disconnect(mock_hub)
    if "pip" in hub_says:
        monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(mx.MazeExplorerError, match=f"no such folder.*data/perfect-hard\\?.*{hub_says}"):
        mx.open_dataset("data/perfect-hrad")
    assert len(mock_hub.requests) <= 1


def right_outputs(dataset):
    rows = dataset.splits["test"]
    if dataset.task == "planning":
        return [list(row.path) for row in rows]
    return [{"instance_id": row.instance_id, "response": f"Answer: {row.answer}"} for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["pushed", "earlier"])
@pytest.mark.parametrize("folder", STORED, ids=lambda path: f"{path.parent.name}-{path.name}")
def test_every_stored_format_comes_back_byte_for_byte(folder, layout, mock_hub):
    mx.push(folder, REPO) if layout == "pushed" else mock_hub.add(REPO, files_in(folder))
    local, remote = mx.open_dataset(folder), mx.open_dataset(REPO)
    for name in ("notes", "probe", "settings"):
        assert getattr(remote, name, None) == getattr(local, name, None)
    outputs = right_outputs(local)
    assert mx.score(outputs, remote).table.equals(mx.score(outputs, local).table)
    assert {name: list(rows) for name, rows in remote.splits.items()} == {
        name: list(rows) for name, rows in local.splits.items()
    }
    assert files_in(remote.folder) == files_in(folder)
    assert mx.check(REPO).to_dict() == mx.check(folder).to_dict()


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["pushed", "earlier"])
def test_only_what_is_used_is_fetched(layout, export, mock_hub, tmp_path):
    folder = export("exits")
    mx.push(folder, REPO) if layout == "pushed" else mock_hub.add(REPO, files_in(folder))
    local = mx.open_dataset(folder)
    mock_hub.requests.clear()
    dataset = Access(tmp_path).open_dataset(REPO)
    assert [Reference(dataset, REPO).count(split) for split in dataset.splits] == [4, 2, 3]
    assert "train 4, validation 2, test 3" in repr(dataset)
    assert mock_hub.downloaded() == ["README.md", "exits.json"]

    mock_hub.requests.clear()
    assert mx.score(right_outputs(local), REPO).table["success"].all()
    assert mx.score([row.answer for row in local.splits["test"]], REPO).table["success"].all()
    assert mock_hub.downloaded() == ["test/metadata.jsonl", "traces/test.jsonl"]

    mock_hub.requests.clear()
    in_a_worker = pickle.loads(pickle.dumps(dataset))
    assert [row.png for row in in_a_worker.splits["test"]] == [row.png for row in local.splits["test"]]
    files = [f"test/test-00000{index}.png" for index in range(3)]
    assert mock_hub.downloaded() == (["shards/test-00000-of-00001.parquet"] if layout == "pushed" else files)


def test_a_planning_split_is_fetched_alone(export, mock_hub):
    mx.push(export("planning"), REPO)
    assert len(mx.open_dataset(REPO).splits["validation"]) == 2
    assert mock_hub.downloaded() == ["README.md", "maze.json", "validation.jsonl"]


@pytest.mark.slow
def test_the_first_picture_takes_only_the_first_shard(export, mock_hub, monkeypatch):
    monkeypatch.setattr(packing, "SHARD_BYTES", 1)
    monkeypatch.setattr(packing, "_GROUP_ROWS", 2)
    folder = export("exits", num_train=5)
    mx.push(folder, REPO)
    dataset = mx.open_dataset(REPO)
    assert dataset.splits["train"][1].png == (folder / "train" / "train-000001.png").read_bytes()
    assert [name for name in mock_hub.downloaded() if "shards" in name] == [
        "shards/train-00000-of-00003.parquet"
    ]
    assert files_in(dataset.folder) == files_in(folder)
    assert len(mock_hub.downloaded()) == len(set(mock_hub.downloaded()))


@pytest.mark.slow
def test_a_report_fetches_no_other_split_and_names_the_commit(export, mock_hub, tmp_path):
    folder = export("exits")
    mx.push(folder, REPO)
    outputs = tmp_path / "replies.jsonl"
    outputs.write_text("\n".join(map(json.dumps, right_outputs(mx.open_dataset(folder)))))
    page = mx.report(outputs, REPO, tmp_path / "report.html").read_text()
    assert f"--dataset {REPO}@{mock_hub.repos[REPO].sha}" in page
    assert not any("train" in name for name in mock_hub.downloaded())


def test_a_partly_fetched_folder_is_not_taken_for_the_dataset(export):
    mx.push(export("planning"), REPO)
    path = mx.open_dataset(REPO).splits["train"].path.parent
    for use in (mx.open_dataset, lambda folder: mx.push(folder, "ada/copy")):
        with pytest.raises(mx.MazeExplorerError, match="only the parts"):
            use(path)


def test_without_the_hub_a_split_that_was_never_fetched_is_an_error(export, mock_hub):
    mx.push(export("planning"), REPO)
    rows = list(mx.open_dataset(REPO).splits["test"])
    mock_hub.failures = {"/api/": 503, "/resolve/": 403}
    dataset = mx.open_dataset(REPO)
    assert list(dataset.splits["test"]) == rows
    with pytest.raises(mx.MazeExplorerError, match="the train split cannot be downloaded"):
        dataset.splits["train"]


def test_a_new_commit_downloads_only_the_files_that_changed(export, mock_hub):
    folder = export("planning")
    mx.push(folder, REPO)
    (fetch(REPO) / "train.jsonl").write_text("edited in the old commit's folder")
    mock_hub.add(REPO, {"LICENSE": b"MIT"})
    mock_hub.requests.clear()
    assert files_in(fetch(REPO)) == files_in(folder)
    assert mock_hub.downloaded() == []


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_newer_parquet_wins_over_our_own_files(task, export, mock_hub):
    folder = export(task)
    mx.push(folder, REPO)
    splits = datasets.load_dataset(REPO)
    datasets.DatasetDict(test=splits["test"].select([2, 0])).push_to_hub(REPO)
    expected, dataset = mx.open_dataset(folder).splits["test"][::-2], mx.open_dataset(REPO)
    assert Reference(dataset, REPO).count("test") == 2
    assert list(dataset.splits) == ["test"]
    assert list(dataset.splits["test"]) == expected
    if task == "exits":
        assert [(row.png, row.layout) for row in dataset.splits["test"]] == [
            (e.png, e.layout) for e in expected
        ]
    assert not mx.check(REPO).ok


def test_newer_jsonl_wins_over_parquet(export, mock_hub):
    folder = export("planning")
    card = "---\nconfigs:\n- config_name: all\n  data_files:\n  - {split: test, path: [new/*.jsonl]}\n---\n"
    files = {"new/a.jsonl": (folder / "test.jsonl").read_bytes(), "new/old/b.jsonl": b"{}"}
    stale = {"data/test-00000-of-00001.parquet": parquet([{"path": [1]}]), "test.jsonl": b"{}"}
    mock_hub.add(
        REPO, {"maze.json": (folder / "maze.json").read_bytes(), "README.md": card.encode()} | files | stale
    )
    assert list(mx.open_dataset(REPO).splits["test"]) == list(mx.open_dataset(folder).splits["test"])


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("configs: [{data_files: gone.jsonl}]", "gives gone.jsonl for train, and there is no such file"),
        ("configs: [{data_files: rows.csv}]", "names rows.csv, and only .parquet and .jsonl"),
        ("configs: [", "header is not YAML"),
        ("configs: default", "must be a YAML mapping"),
    ],
)
def test_a_card_that_cannot_be_followed_is_named(header, message, mock_hub):
    mock_hub.add(REPO, {"maze.json": b"{}", "rows.csv": b"1", "README.md": f"---\n{header}\n---\n".encode()})
    with pytest.raises(mx.MazeExplorerError, match=f"ada/mazes/README.md: .*{message}"):
        mx.open_dataset(REPO)


def test_a_shard_cannot_write_outside_the_folder(export, mock_hub):
    mx.push(export("exits"), REPO)
    shard = parquet([{"image": {"bytes": b"x", "path": "../../outside.png"}}])
    mock_hub.add(REPO, {"shards/test-00000-of-00001.parquet": shard})
    with pytest.raises(mx.MazeExplorerError, match="no plain file name"):
        fetch(REPO)


def test_a_revision_and_the_printed_address_open(export, mock_hub, tmp_path):
    page = mx.push(export("planning", seed=1), REPO)
    repo = mock_hub.repos[REPO]
    first = repo.tags["v1.0"] = repo.tags["refs/pr/1"] = repo.sha
    mx.push(export("planning", seed=2), REPO, overwrite=True)
    newest = [page, f"{page}/", f"{page}/tree/main?x=1", f"{REPO}@main", f"hf://datasets/{REPO}"]
    older = [f"{REPO}@{first}", f"{REPO}@v1.0", f"{REPO}@refs/pr/1", f"{page}/tree/refs%2Fpr%2F1"]
    for seed, addresses in [(2, newest), (1, older)]:
        for address in addresses:
            assert mx.open_dataset(address).settings.seed == seed
            assert Access(tmp_path).open_dataset(address).settings.seed == seed
    assert CliRunner().invoke(main, ["check", page]).exit_code == 0
    with pytest.raises(mx.MazeExplorerError, match="has no branch, tag or commit 'v2'"):
        mx.open_dataset(f"{REPO}@v2")
    disconnect(mock_hub)
    assert [mx.open_dataset(address).settings.seed for address in (REPO, f"{REPO}@v1.0")] == [2, 1]
    with pytest.raises(mx.MazeExplorerError, match="cannot be reached"):
        mx.open_dataset(f"{REPO}@v3")


def test_an_address_that_is_no_dataset_on_this_hub_is_not_asked_for(mock_hub):
    for address in (f"{mock_hub.url}/{REPO}", f"{mock_hub.url}/other-hub/datasets/{REPO}"):
        with pytest.raises(mx.MazeExplorerError, match="Use NAMESPACE/NAME, NAMESPACE/NAME@REVISION or"):
            mx.open_dataset(address)
    assert mock_hub.requests == []
