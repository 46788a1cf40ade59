import gzip
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.datasets.folder import INCOMPLETE_MARKER
from maze_explorer.errors import DataError
from maze_explorer.planning.dataset.export import export_planning
from maze_explorer.planning.dataset.opening import open_planning
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.planning.statistics import summarise

GRID = [[1, 1, 1, 1, 1], [1, 0, 0, 0, 1], [1, 1, 1, 1, 1]]
ROWS = [
    {"path": [6, 7, 8], "subgoals": [6, 8], "subgoal_pos": [0, 2]},
    {"path": [8, 7, 6], "subgoals": [8, 7, 6], "subgoal_pos": [0, 1, 2]},
    {"path": [7, 8, 7, 6], "subgoals": [7, 8, 6], "subgoal_pos": [0, 1, 3]},
]
TEXT = "".join(f"{json.dumps(row)}\n" for row in ROWS)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 20) | st.floats(allow_nan=False) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
)


def written(folder, text=TEXT, **manifest):
    (folder / "maze.json").write_text(json.dumps({"grid": GRID} | manifest))
    (folder / "test.jsonl").write_text(text)
    return folder


def test_a_grid_is_all_that_a_reader_needs(tmp_path):
    (written(tmp_path) / "train.jsonl").write_text("\n")
    dataset = open_planning(tmp_path)
    assert (dataset.task, dataset.settings, list(dataset.splits)) == ("planning", None, ["test"])
    split = dataset.splits["test"]
    assert [row.to_dict() for row in split] == ROWS
    assert [row.to_dict() for row in (split[-1], *split[:2])] == [ROWS[2], *ROWS[:2]]
    with pytest.raises(IndexError, match="has 3 rows"):
        split[3]


def test_a_bare_manifest_under_any_name_has_no_splits(tmp_path):
    dataset = open_planning((written(tmp_path) / "maze.json").rename(tmp_path / "mine.txt"))
    assert (dataset.maze.grid.tolist(), dataset.splits) == (GRID, {})


def test_a_gzipped_split_and_whole_floats_read_as_usual(tmp_path):
    (written(tmp_path) / "train.jsonl.gz").write_bytes(gzip.compress(TEXT.replace("7", "7.0").encode()))
    splits = open_planning(tmp_path).splits
    assert repr(splits["train"][:]) == repr(splits["test"][:])


def test_settings_count_only_if_they_give_the_grid(tmp_path):
    settings = PlanningSettings(family="braided", maze_size=4, num_train=2, num_validation=0, num_test=0)
    export_planning(settings, tmp_path)
    assert open_planning(tmp_path).settings == settings
    manifest = open_planning(tmp_path).manifest
    for change in ({"seed": 1}, {"tier": "huge"}, {"tier_config": 3}, {"door_fraction": "x"}):
        (tmp_path / "maze.json").write_text(json.dumps(manifest | change))
        assert open_planning(tmp_path).settings is None


def test_xlm_cores_folders_open_with_their_settings(reference):
    dataset = open_planning(reference / "planning" / "xlm-perfect-hard")
    sizes = {"num_train": 200, "num_validation": 40, "num_test": 40}
    assert dataset.settings == PlanningSettings(subgoal_mix="natural", **sizes)
    assert [len(split) for split in dataset.splits.values()] == [200, 40, 40]


@pytest.mark.parametrize(
    ("manifest", "message"),
    [
        ({"format_version": 4}, "format version 4"),
        ({"grid": [[0, 2]]}, "only 0"),
        ({"grid": None}, "rows of 0"),
    ],
)
def test_an_unreadable_manifest_is_refused(tmp_path, manifest, message):
    with pytest.raises(DataError, match=message):
        open_planning(written(tmp_path, **manifest))


def test_folders_that_are_empty_incomplete_or_reach_outside_are_refused(tmp_path):
    folder = tmp_path / "dataset"
    folder.mkdir()
    with pytest.raises(DataError, match=r"holds no maze\.json"):
        open_planning(folder)
    (written(folder) / "train.jsonl").symlink_to(written(tmp_path) / "test.jsonl")
    with pytest.raises(DataError, match="points outside"):
        open_planning(folder)
    (folder / INCOMPLETE_MARKER).touch()
    with pytest.raises(DataError, match="incomplete"):
        open_planning(folder / "maze.json")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"path": [6, 7, 15]}, "cell 15 is outside"),
        ({"path": [6, 7.5, 8]}, "whole numbers"),
        ({"path": []}, "one or more"),
        ({"subgoal_pos": [False, 2]}, "whole numbers"),
        ({"subgoal_pos": [0, 3]}, "within the path"),
        ({"subgoal_pos": [2, 0]}, "rise strictly"),
        ({"subgoal_pos": [0]}, "subgoals has 2 entries"),
        ({"subgoals": [6, 7]}, "not the subgoal 7"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(tmp_path, change, message):
    split = open_planning(written(tmp_path, f"{TEXT}\n{json.dumps(ROWS[0] | change)}")).splits["test"]
    assert split[0].to_dict() == ROWS[0]
    for read in (lambda: split[3], lambda: list(split)):
        with pytest.raises(DataError, match=rf"test\.jsonl, line 5: .*{message}"):
            read()


@pytest.mark.slow
@given(
    st.dictionaries(
        st.sampled_from(["grid", "tier", "seed", "tier_config", "split_sizes", "strategy"]), JSON_VALUES
    ),
    st.dictionaries(st.sampled_from(list(ROWS[0])), JSON_VALUES),
)
def test_any_json_gives_rows_that_can_be_drawn_or_a_message(tmp_path_factory, manifest, row):
    valid = {"family": "perfect", "tier": "easy", "seed": 1}
    folder = written(tmp_path_factory.mktemp("any"), json.dumps(ROWS[0] | row), **valid | manifest)
    with suppress(DataError):
        example = open_planning(folder).splits["test"][0]
        assert all(type(cell) is int and 0 <= cell < example.maze.size for cell in example.path)
        assert tuple(example.path[position] for position in example.subgoal_pos) == example.subgoals


def test_a_summary_counts_visits_and_unordered_ends(tmp_path):
    summary = summarise(list(open_planning(written(tmp_path)).splits["test"]) * 200)
    assert (summary.rows, summary.end_pairs) == (600, 2)
    assert (summary.subgoal_counts, summary.path_lengths) == ({2: 200, 3: 400}, {3: 400, 4: 200})
    assert summary.visits.tolist() == [0] * 6 + [600, 800, 600] + [0] * 6
    assert summarise([]).rows == 0
