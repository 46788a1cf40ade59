"""Maze-Hard's and maze-dataset's files."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest

import maze_explorer as mx
from tests.hub_fixture import mock_hub  # noqa: F401

TOKENS = (
    "<ADJLIST_START> (0,0) <--> (0,1) ; (1,1) <--> (0,1) ; (1,0) <--> (1,1) ; <ADJLIST_END> "
    "<ORIGIN_START> (0,0) <ORIGIN_END> <TARGET_START> (1,0) <TARGET_END> "
    "<PATH_START> (0,0) (0,1) (1,1) (1,0) <PATH_END>"
)
LINKS, SOLUTION = [[[0, 1], [0, 0]], [[1, 0], [1, 0]]], [[0, 0], [0, 1], [1, 1], [1, 0]]
ROWS, PATH = ["#####", "#...#", "###.#", "#...#", "#####"], (6, 7, 8, 13, 18, 17, 16)


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    settings = mx.PlanningSettings(
        family="braided", mazes="each", tier="easy", max_subgoals=2, num_train=9, num_validation=0, num_test=7
    )
    return mx.export(settings, tmp_path_factory.mktemp("ours"), workers=1)


def all_rows(dataset):
    return {split: list(rows) for split, rows in dataset.splits.items()}


def zanj(path, whole, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("__zanj__.json", json.dumps(whole))
        for name, member in members.items():
            np.save(file := io.BytesIO(), member)
            archive.writestr(f"{name}.npy", file.getvalue())
    return path


@pytest.mark.parametrize("to", ["hrm", "maze-dataset"])
def test_what_we_write_opens_again_and_converts_back(to, ours, tmp_path):
    mx.convert(ours, to, tmp_path / "theirs")
    mx.convert(tmp_path / "theirs", "jsonl", tmp_path / "back")
    for name in ("theirs", "back"):
        assert all_rows(mx.open_dataset(tmp_path / name)) == all_rows(ours)
        assert mx.check(tmp_path / name).ok
    with pytest.raises(mx.MazeExplorerError, match="already holds"):
        mx.convert(ours, to, tmp_path / "theirs")


@pytest.mark.slow
def test_maze_hard_is_written_again_as_its_own_script_wrote_it(reference, tmp_path):
    source = reference / "mazes" / "maze-hard"
    mx.convert(source, "hrm", tmp_path)
    files = [path.relative_to(source) for path in source.rglob("*.*")]
    assert len(files) == len([*tmp_path.rglob("*.*")]) == 13
    assert [name for name in files if (source / name).read_bytes() != (tmp_path / name).read_bytes()] == []


@pytest.mark.parametrize("name", ["dfs-12.zanj", "dfs-12.tokens.txt", "dfs-percolation-120.zanj"])
def test_maze_datasets_files_equal_its_own_drawings(name, reference):
    folder = reference / "mazes" / "maze-dataset"
    expected = map(json.loads, (folder / f"{name.partition('.')[0]}.expect.jsonl").read_text().splitlines())
    for row, theirs in zip(mx.open_dataset(folder / name).splits["test"], expected, strict=True):
        marks = dict.fromkeys(row.path, "X") | dict(zip(row.subgoals, "SE", strict=True))
        assert "".join(marks.get(cell, " #"[wall]) for cell, wall in enumerate(row.maze.walls)) == "".join(
            theirs["drawing"]
        )
        assert [[side // 2 for side in row.maze.position(cell)] for cell in row.path[::2]] == theirs[
            "solution"
        ]


def test_each_layout_of_maze_dataset(tmp_path):
    inline = {"mazes": [{"connection_list": {"data": LINKS}, "solution": {"data": SOLUTION}}]}
    packed = {"maze_connection_lists": {"$ref": "links.npy"}, "maze_solution_lengths": {"data": [4]}}
    (tmp_path / "a.txt").write_text(f"\ufeff{TOKENS}\r\n\r\n")
    for path in (
        tmp_path / "a.txt",
        zanj(tmp_path / "b.zanj", inline),
        zanj(
            tmp_path / "c.zanj", packed | {"maze_solutions": {"data": [[*SOLUTION, [9, 9]]]}}, links=[LINKS]
        ),
        zanj(tmp_path / "d.zanj", packed | {"maze_solutions_concat": {"data": SOLUTION}}, links=[LINKS]),
    ):
        (row,) = mx.open_dataset(path).splits["test"]
        assert (row.maze.rows, row.path, row.subgoals) == (ROWS, PATH, (6, 16))


def table(rows):
    text = io.StringIO()
    csv.writer(text).writerows(
        [("source", "question", "answer", "rating"), *(("x", *row, 1) for row in rows)]
    )
    return text.getvalue()


def test_maze_hards_csv_opens_from_a_folder_and_from_the_hub(tmp_path, mock_hub):  # noqa: F811
    text = table([("  S# # G ", " oS#o# G ")])
    (tmp_path / "test.csv").write_text(text)
    mock_hub.add("lab/hard", {"test.csv": text.encode(), "README.md": b"Mazes."})
    for place in (tmp_path, tmp_path / "test.csv", "lab/hard"):
        (row,) = mx.open_dataset(place).splits["test"]
        assert (row.maze.rows, row.path) == (["...", "#.#", "..."], (2, 1, 4, 7))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "x,y\n1,2", "line 1: Maze-Hard's CSV needs the columns"),
        (
            "a.csv",
            table(
                [
                    ("S G ", "SoG"),
                ]
            ),
            "line 2: its answer has 3 cells, and not 4",
        ),
        ("a.csv", table([("S?G ", "SoG ")]), "line 2: character 2 of its question is '?'"),
        (
            "a.csv",
            table([("SG##", "SG##"), ("S  G", "S  G")]),
            "line 3: its answer is not its question with one line",
        ),
        ("a.csv", table([("S   G", "SoooG")]), "line 2: a grid of 5 cells is not square"),
        ("a.txt", f"{TOKENS}\n{TOKENS[:90]}", "line 2: expected maze-dataset's tokens"),
        ("a.txt", TOKENS.replace("(0,1) (1,1) (1,0) <P", "(1,0) <P"), "line 1: its solution is no walk"),
        ("a.txt", TOKENS.replace("(0,0) <--> (0,1)", "(0,0) <--> (1,1)"), "links between neighbours"),
        ("a.txt", TOKENS.replace("(0,0) <ORIGIN", "(0,9999999) <ORIGIN"), "at most 500 cells a side"),
        ("a.txt", "###\n#S#\n###", "give it as --maze"),
        ("a.zanj", "no zip", "this is no file of maze-dataset"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(name, content, message, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(mx.MazeExplorerError, match=name) as refusal:
        all_rows(mx.open_dataset(tmp_path / name))
    assert message in str(refusal.value)


def test_sizes_past_the_limit_are_refused_within_a_zip(tmp_path):
    whole = {"maze_connection_lists": {"$ref": "links.npy"}}
    with (
        zipfile.ZipFile(path := zanj(tmp_path / "a.zanj", whole), "a") as archive,
        archive.open("links.npy", "w") as file,
    ):
        np.lib.format.write_array_header_1_0(
            file, {"descr": "|b1", "fortran_order": False, "shape": (10**9, 2, 9, 9)}
        )
    with pytest.raises(mx.MazeExplorerError, match=r"a\.zanj/links\.npy: larger than the limit"):
        mx.open_dataset(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other", b"")
        archive.getinfo("other").file_size = 2**31
    with pytest.raises(mx.MazeExplorerError, match=r"a\.zanj: larger than the limit"):
        mx.open_dataset(path)


def test_damaged_arrays_are_refused_with_their_place(ours, tmp_path):
    mx.convert(ours, "hrm", tmp_path)
    labels = np.load(path := tmp_path / "test" / "all__labels.npy")
    labels[3, 40] = 9
    np.save(path, labels)
    with pytest.raises(mx.MazeExplorerError, match=r"all__labels\.npy: row 3, cell 40: 9 is none"):
        mx.open_dataset(tmp_path)
    path.write_bytes(path.read_bytes()[:500])
    assert "all__labels.npy: this is no NumPy file, or it is damaged" in str(mx.check(tmp_path))


@pytest.mark.parametrize(
    ("to", "given", "message"),
    [
        ("hrm", {"min_subgoals": 3, "max_subgoals": 3}, "has 3 subgoals"),
        ("hrm", {"maze_sizes": "5,6"}, "not of the others' size"),
        ("maze-dataset", {"family": "obstacles"}, "no square of rooms"),
        ("jsonl", {}, "JSONL already"),
    ],
)
def test_rows_that_a_format_cannot_hold_are_refused(to, given, message, tmp_path):
    values = {"tier": "easy", "max_subgoals": 2, "num_train": 0, "num_validation": 0, "num_test": 3} | given
    dataset = mx.export(mx.PlanningSettings(**values), tmp_path / "ours", workers=1)
    with pytest.raises(mx.MazeExplorerError, match=message):
        mx.convert(dataset, to, tmp_path / "theirs")
    assert not (tmp_path / "theirs").exists()


def test_a_folder_of_archives_and_an_array_alone_say_what_to_open(tmp_path):
    for name in ("a.zanj", "b.zanj"):
        zanj(tmp_path / name, {})
    with pytest.raises(mx.MazeExplorerError, match=r"Give a file in it: a\.zanj, b\.zanj"):
        mx.open_dataset(tmp_path)
    np.save(tmp_path / "all__inputs.npy", np.ones((1, 9), int))
    with pytest.raises(mx.MazeExplorerError, match="folder"):
        mx.open_dataset(tmp_path / "all__inputs.npy")
