import json
import shutil
import sys
from dataclasses import replace

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.datasets.folder import INCOMPLETE_MARKER
from maze_explorer.errors import DataError
from maze_explorer.exits.dataset.check import check_exits
from maze_explorer.exits.dataset.export import export_exits
from maze_explorer.exits.dataset.opening import is_exits_dataset, open_exits
from maze_explorer.exits.generation import instance_at
from tests.exits.mazes import SMALL, edit_row, read_rows, write_rows

ORIGINALS = [instance_at(SMALL, "train", index) for index in range(5)]


@pytest.fixture
def ours(tmp_path):
    export_exits(SMALL, tmp_path / "ours", workers=1)
    return tmp_path / "ours"


@pytest.fixture
def traces(tmp_path):
    """Our instances in Trace's layout. The shard is in another order, and its frame has no size."""
    folder = tmp_path / "trace"
    (folder / "traces").mkdir(parents=True)
    rows, records = [], []
    for index, instance in enumerate(ORIGINALS):
        (folder / f"{index}.png").write_bytes(instance.png)
        record = json.loads(json.dumps(instance.record))
        for entry in record["execution_trace"]["exits"]:
            del entry["item_id"]
        del record["tier"], record["execution_trace"]["solver_trace"]
        records.insert(0, json.dumps(record) + "\n")
        rows.append(
            {name: record[name] for name in ("instance_id", "task", "answer_gt", "annotation_gt")}
            | {"prompt": f'<image>Find the {instance.target} exit. {{"answer": "?"}}'}
            | {
                "images": [{"path": f"{index}.png"}],
                "trace_ref": {"shard_id": "a.zst", "line_index": 4 - index},
            }
        )
    with zstandard.open(folder / "traces" / "a.zst", "wt") as shard:
        shard.writelines(records)
    write_rows(folder / "train_instances.jsonl", rows)
    write_rows(folder / "flat.jsonl", rows)
    return folder


@pytest.mark.parametrize("part", ["train", "train/metadata.jsonl"])
def test_one_split_is_refused_with_the_way_to_its_dataset(ours, part):
    assert is_exits_dataset(ours / part)
    with pytest.raises(DataError, match=r"only one split. Open the dataset's own folder"):
        open_exits(ours / part)


def test_a_split_is_a_sequence(ours):
    split = open_exits(ours / "exits.json").splits["train"]
    assert (len(split), split[-1], split[1:4:2]) == (5, ORIGINALS[4], ORIGINALS[1:4:2])
    assert split[2].file_name == "train-000002.png"
    with pytest.raises(IndexError):
        split[5]


def test_datasets_are_told_from_other_things(ours, traces, tmp_path):
    assert all(map(is_exits_dataset, (ours, traces, traces / "flat.jsonl")))
    others = (tmp_path, tmp_path / "absent", traces / "0.png", ours / "traces" / "train.jsonl")
    assert not any(map(is_exits_dataset, others))


def test_a_folder_with_some_parts_opens(ours):
    shutil.rmtree(ours / "train")
    (ours / "traces" / "test.jsonl").unlink()
    dataset = open_exits(ours)
    bare, whole = dataset.splits["test"][0], instance_at(SMALL, "test", 0)
    assert list(dataset.splits) == ["validation", "test"]
    assert "traces/test.jsonl is missing" in dataset.notes[0]
    assert (bare.layout, bare.target, bare.size, bare.png) == (None, whole.target, whole.size, whole.png)


def test_files_saved_on_windows_read_the_same(ours):
    for name, encoding in (("train/metadata.jsonl", "utf-16"), ("traces/train.jsonl", "utf-8-sig")):
        (ours / name).write_bytes((ours / name).read_text().replace("\n", "\r\n\r\n").encode(encoding))
    split = open_exits(ours).splits["train"]
    assert list(split) == split[:] == ORIGINALS


def test_an_incomplete_folder_is_refused(ours):
    (ours / INCOMPLETE_MARKER).touch()
    with pytest.raises(DataError, match="incomplete"):
        open_exits(ours)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 2', '"format_version": 3', "Update Maze Explorer"),
        ('"theme"', '"thme"', "unknown setting 'thme'"),
        ('"easy"', '"simple"', "bad setting: tier"),
    ],
)
def test_a_manifest_that_is_not_understood_is_refused(ours, old, new, message):
    (ours / "exits.json").write_text((ours / "exits.json").read_text().replace(old, new))
    with pytest.raises(DataError, match=message):
        open_exits(ours)


def test_rows_are_never_paired_with_the_wrong_records(ours):
    path = ours / "train" / "metadata.jsonl"
    write_rows(path, read_rows(path)[1:])
    with pytest.raises(DataError, match=r"train\.jsonl, line 1: this is not the record of line 1"):
        open_exits(ours).splits["train"][0]


@pytest.mark.slow
@pytest.mark.parametrize("way_out", ["relative", "absolute", "link"])
def test_a_picture_outside_the_folder_is_refused(ours, traces, tmp_path, way_out):
    outside = tmp_path / "outside.png"
    outside.write_bytes(ORIGINALS[0].png)
    (ours / "train" / "link.png").symlink_to(outside)
    (traces / "link.png").symlink_to(outside)
    name = {"relative": "../outside.png", "absolute": str(outside), "link": "link.png"}[way_out]
    edit_row(
        ours / "train" / "metadata.jsonl", 0, lambda row: row.update(file_name=name.replace("..", "../.."))
    )
    for file in ("flat.jsonl", "train_instances.jsonl"):
        edit_row(traces / file, 0, lambda row: row.update(images=[{"path": name}]))
    for path in (ours, traces, traces / "flat.jsonl"):
        with pytest.raises(DataError, match="outside the dataset's folder"):
            _ = open_exits(path).splits["train"][0].png
        assert "outside the dataset's folder" in str(check_exits(path))


def test_rows_and_shards_outside_the_folder_are_refused(ours, traces, tmp_path):
    for folder, name in ((ours, "traces/train.jsonl"), (traces, "traces/a.zst")):
        (folder / name).rename(tmp_path / f"moved-{folder.name}")
        (folder / name).symlink_to(tmp_path / f"moved-{folder.name}")
        with pytest.raises(DataError, match="outside the dataset's folder"):
            open_exits(folder).splits["train"][0]


def test_traces_folder_has_mazes_and_its_flat_export_has_none(traces):
    whole, flat = open_exits(traces), open_exits(traces / "flat.jsonl")
    assert (whole.settings, whole.notes, flat.folder) == (None, (), traces.resolve())
    for original, full, bare in zip(ORIGINALS, whole.splits["train"], flat.splits["train"], strict=True):
        assert (full.layout.maze, full.exit_points) == (original.layout.maze, original.exit_points)
        assert (bare.layout, bare.size, bare.exit_points, bare.tier) == (None, None, {}, None)
        for each in (full, bare):
            assert (each.answer, each.target, each.png) == (original.answer, original.target, original.png)
            assert each.prompt.startswith("Find") and each.prompt_variant == "answer_only"


def test_without_zstandard_the_pictures_still_open(traces, monkeypatch):
    monkeypatch.setitem(sys.modules, "zstandard", None)
    dataset = open_exits(traces)
    assert 'pip install "zstandard' in dataset.notes[0]
    assert (dataset.splits["train"][1].layout, dataset.splits["train"][1].png) == (None, ORIGINALS[1].png)


def test_traces_other_tasks_are_left_out(traces):
    edit_row(traces / "train_instances.jsonl", 0, lambda row: row.update(task="task_charts"))
    dataset = open_exits(traces)
    assert [each.instance_id for each in dataset.splits["train"]] == [
        each.instance_id for each in ORIGINALS[1:]
    ]
    assert "other tasks" in dataset.notes[0]


@pytest.mark.parametrize(("kept", "message"), [(slice(200), "cut short"), (slice(9, None), "damaged")])
def test_a_broken_shard_is_named(traces, kept, message):
    shard = traces / "traces" / "a.zst"
    shard.write_bytes(shard.read_bytes()[kept])
    with pytest.raises(DataError, match=rf"a\.zst: .*{message}"):
        open_exits(traces).splits["train"][0]


def test_traces_real_files_open_and_show_their_shortcut(reference):
    whole, flat = (open_exits(reference / "exits" / name) for name in ("trace_dataset", "trace_export.jsonl"))
    assert len(whole.splits["train"]) == 6
    for full, bare in zip(whole.splits["train"], flat.splits["train"], strict=True):
        assert (full.answer, full.point, full.target, full.png) == (
            bare.answer,
            bare.point,
            bare.target,
            bare.png,
        )
        assert full.picture.size == full.size == (1200, 900)
    report = check_exits(whole.folder)
    assert report.ok and report.statistics["baselines"]["the exit's own cell"] == 1


@pytest.fixture(scope="module")
def single(tmp_path_factory):
    folder = tmp_path_factory.mktemp("single")
    export_exits(replace(SMALL, num_train=1, num_validation=0, num_test=0), folder, workers=1)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train/metadata.jsonl", "traces/train.jsonl"])
@given(data=st.data(), junk=st.sampled_from([None, True, -1, 10**12, 1e300, "", "x\0", [], [[]], [1, 2], {}]))
def test_any_damaged_field_gives_a_result_or_a_message(single, name, data, junk):
    original = (single / name).read_text()
    holder, key = (rows := [json.loads(original)]), 0
    while isinstance(value := holder[key], (dict, list)) and value and data.draw(st.integers(0, 6)):
        holder, key = (
            value,
            data.draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value)))),
        )
    holder[key] = junk
    write_rows(single / name, rows)
    try:
        assert any(problem.source.endswith(name) for problem in check_exits(single).problems)
    finally:
        (single / name).write_text(original)
