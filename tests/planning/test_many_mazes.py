"""Datasets with many mazes, with obstacles, or on the user's own maze."""

import json
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.planning.sampling import row_stream
from tests.oracles import grid_graph, solves

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-3"
SIZES = {"tier": "easy", "num_train": 24, "num_validation": 6, "num_test": 12}
ISLANDS = mx.Maze.from_text("S......#..\n.##.##.#..\n.......###\n.#.###....\n.#.....#.G\n...#.#....")
CASES = {
    "each": {"mazes": "each", "carver": "dfs"},
    "four": {"mazes": 4, "family": "braided", "carver": "kruskal"},
    "sizes": {"maze_sizes": "5,7", "test_maze_sizes": [9, 12], "family": "imperfect", "carver": "wilson"},
    "detours": {"mazes": "each", "family": "braided", "strategy": "path_first", "min_path_length": 20},
    "obstacles": {"family": "obstacles", "maze_size": 12},
    "many obstacles": {"family": "obstacles", "mazes": "each", "wall_fraction": 0.3, "min_path_length": 15},
    "own": {"maze": ISLANDS},
    "long": {"min_path_length": 90},
    "one wilson": {"carver": "wilson", "family": "braided"},
}


def export(folder, workers=1, **given):
    return mx.export(mx.PlanningSettings(**SIZES | given), folder, workers=workers)


def lines(dataset, split):
    return [*map(json.loads, (dataset.folder / f"{split}.jsonl").read_text().splitlines())]


def turned(rows):
    grid = np.array([list(row) for row in rows])
    return min(str(np.rot90(side, turns).tolist()) for side in (grid, grid.T) for turns in range(4))


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_rows_are_solutions_within_their_limits_and_the_dataset_opens_as_it_was_made(case, tmp_path):
    settings = mx.PlanningSettings(**SIZES | CASES[case])
    dataset = mx.export(settings, tmp_path, workers=1)
    manifest = json.loads((tmp_path / "maze.json").read_text())
    assert (manifest["format_version"], dataset.settings) == (
        3,
        replace(settings, strategy=dataset.settings.strategy),
    )
    assert mx.check(tmp_path).ok
    for split, rows in dataset.splits.items():
        assert list(rows) == list(mx.examples(settings, split))
        assert row_stream(settings, split).row(5) == rows[5]
        for row, held in zip(lines(dataset, split), rows, strict=True):
            graph = grid_graph(
                [[mark == "#" for mark in each] for each in row["grid"]]
                if "grid" in row
                else manifest["grid"]
            )
            shortest = 1 + sum(nx.shortest_path_length(graph, a, b) for a, b in pairwise(row["subgoals"]))
            assert solves(graph, row["path"], row["subgoals"]) and 2 <= len(row["subgoals"]) <= 4
            assert (settings.min_path_length or 2) <= shortest <= len(row["path"]) <= held.length_limit
            assert shortest == len(row["path"]) or settings.effective_strategy == "path_first"
            assert ("grid" in row) == ("grid" not in manifest) == settings.has_many_mazes


def test_training_rows_are_spread_evenly_and_the_other_splits_do_not_depend_on_how_many(tmp_path):
    few, more = (export(tmp_path / str(count), mazes=count) for count in (3, 6))
    counts = [Counter(row.maze for row in each.splits["train"]) for each in (few, more)]
    assert [list(each.values()) for each in counts] == [[8] * 3, [4] * 6]
    assert set(counts[0]) < set(counts[1])
    assert lines(few, "test") == lines(more, "test")
    assert len({row.maze for row in few.splits["test"]}) == 12


def test_rows_take_the_sizes_in_turn_and_the_limit_follows(tmp_path):
    dataset = export(tmp_path, **CASES["sizes"])
    assert [row.maze.width for row in dataset.splits["train"][:4]] == [11, 15, 11, 15]
    assert [(row.maze.width, row.length_limit) for row in dataset.splits["test"][:2]] == [
        (19, 109),
        (25, 168),
    ]


def test_no_maze_is_in_two_splits_even_where_mazes_are_few(tmp_path):
    sizes = {"num_train": 150, "num_validation": 50, "num_test": 50}
    dataset = export(tmp_path, mazes="each", family="obstacles", maze_size=5, wall_fraction=0.16, **sizes)
    mazes = [{turned(row["grid"]) for row in lines(dataset, split)} for split in dataset.splits]
    assert len(mazes[0]) < 150
    assert len(set().union(*mazes)) == sum(map(len, mazes))


def test_check_finds_a_mirrored_maze_in_another_split(tmp_path):
    dataset = export(tmp_path, mazes="each")
    row = lines(dataset, "train")[2]
    flipped = {key: [cell // 21 * 21 + 20 - cell % 21 for cell in row[key]] for key in ("path", "subgoals")}
    with (tmp_path / "test.jsonl").open("a") as file:
        print(json.dumps(row | flipped | {"grid": [each[::-1] for each in row["grid"]]}), file=file)
    assert "test.jsonl, line 13: leak between splits: the maze of train.jsonl, line 3" in str(
        mx.check(tmp_path)
    )


def test_check_counts_the_rows_with_one_shortest_solution(tmp_path):
    dataset = export(tmp_path, mazes="each", family="imperfect")
    single = [
        all(
            len([*nx.all_shortest_paths(grid_graph(row.maze.grid), a, b)]) == 1
            for a, b in pairwise(row.subgoals)
        )
        for row in dataset.splits["train"]
    ]
    assert 0 < mx.check(dataset).to_dict()["splits"]["train"]["one_shortest_solution"] == np.mean(single) < 1


@pytest.mark.slow
@pytest.mark.parametrize("case", ["sizes", "own"])
def test_workers_change_no_byte(case, tmp_path):
    one, two = (export(tmp_path / str(count), count, **CASES[case]) for count in (1, 2))
    assert one.manifest["sha256"] == two.manifest["sha256"]


@pytest.mark.parametrize("name", ["many-mazes", "own-maze", "obstacles"])
def test_stored_datasets_open_whole_and_their_settings_give_their_rows(name):
    dataset = mx.open_dataset(FIXTURES / name)
    assert mx.check(dataset).ok
    for split, rows in dataset.splits.items():
        assert list(rows) == list(mx.examples(dataset.settings, split))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"mazes": "each", "maze_size": 2}, "maze_size: the mazes of size 2 run out"),
        ({"maze_sizes": [3, 9], "num_train": 900}, "maze_sizes: the mazes of size 3 run out"),
        ({"mazes": 0}, "mazes: use each, or a whole number"),
        ({"mazes": 25}, "mazes: use at most num_train"),
        ({"mazes": 1, "maze_sizes": "5,6"}, "one maze has one size"),
        ({"maze_sizes": "5,ten"}, "maze_sizes: use a whole number from 2 to 100, not 'ten'"),
        ({"maze_sizes": "5", "maze_size": 6}, "not both"),
        ({"min_path_length": 129}, "min_path_length: use at most 128"),
        (
            {"family": "obstacles", "mazes": 2, "max_subgoals": 2, "min_path_length": 44},
            "min_path_length: on a maze",
        ),
        ({"maze": "#.#"}, "maze: use a Maze"),
        ({"maze": ISLANDS, "mazes": "each"}, "mazes: does not apply to a maze of your own"),
        ({"maze": mx.Maze.from_text("###\n###")}, "has 0 free cells"),
        ({"maze": mx.Maze.from_text(".#.#.#.#.#.")}, "on this maze"),
        ({"maze": ISLANDS, "max_subgoals": 2, "num_test": 1000}, "num_test: these settings give only"),
        ({"maze": ISLANDS, "max_subgoals": 2, "num_test": 5000}, "num_test: 43 free cells give at most"),
    ],
)
def test_what_cannot_be_made_is_refused_by_name_and_leaves_nothing(given, message, tmp_path):
    with pytest.raises(mx.MazeExplorerError, match=message):
        export(tmp_path / "out", **given)
    assert not (tmp_path / "out").exists()


def test_another_seed_carves_another_maze_but_keeps_the_users_own():
    carved, own = mx.PlanningSettings(), mx.PlanningSettings(maze=ISLANDS)
    assert replace(carved, seed=1).maze != carved.maze
    assert replace(own, seed=1).maze == own.maze == ISLANDS


def test_what_needs_one_maze_refuses_many_by_name(tmp_path):
    dataset = export(tmp_path / "many", mazes="each")
    for use in (lambda: dataset.maze, lambda: mx.probe(dataset, "reversed", tmp_path / "probe", num_rows=2)):
        with pytest.raises(mx.MazeExplorerError, match="many has many mazes"):
            use()
    result = CliRunner().invoke(main, ["xlm-configs", str(tmp_path / "c"), "--local", str(dataset.folder)])
    assert "needs one fixed maze" in result.output


@pytest.mark.parametrize("kind", ["novel", "reversed", "more-subgoals"])
def test_a_probe_of_an_own_maze(kind, tmp_path):
    probe = mx.probe(export(tmp_path / "own", maze=ISLANDS), kind, tmp_path / "probe", num_rows=5)
    assert probe.maze == ISLANDS and mx.check(probe).ok


def test_the_command_takes_a_family_or_a_file(tmp_path):
    (tmp_path / "mine.txt").write_text(str(ISLANDS))
    flags = [
        "generate",
        "--tier",
        "easy",
        "--num-train",
        "5",
        "--num-validation",
        "0",
        "--num-test",
        "5",
        "--plot",
    ]
    flags += ["--output-dir", str(tmp_path / "out")]
    maze = ["--maze", str(tmp_path / "mine.txt")]
    for wrong in ([], [*maze, "--family", "perfect"]):
        assert "either --family" in CliRunner().invoke(main, flags + wrong).output
    assert CliRunner().invoke(main, flags + maze).exit_code == 0
    assert mx.open_dataset(tmp_path / "out").maze == ISLANDS


@pytest.mark.parametrize(
    "change", [{"grid": None}, {"grid": ["#.", "#"]}, {"grid": ["." * 99]}, {"grid": ["#S"]}]
)
def test_a_row_with_a_bad_grid_is_refused_with_its_line(change, tmp_path):
    rows = lines(export(tmp_path, mazes="each"), "test")
    (tmp_path / "test.jsonl").write_text("\n".join(map(json.dumps, [rows[0], rows[1] | change])))
    with pytest.raises(mx.MazeExplorerError, match="jsonl, line 2: the grid"):
        list(mx.open_dataset(tmp_path).splits["test"])


@pytest.mark.parametrize(
    ("rows", "more", "message"),
    [
        ("#....#", [], "4 free cells give at most 60 rows"),
        ("####", [], "has 0 free cells"),
        ("#....#", ["--carver", "dfs"], "does not apply to own mazes"),
    ],
)
def test_an_own_maze_that_cannot_serve_is_refused_at_once(rows, more, message, tmp_path):
    (tmp_path / "maze.txt").write_text(rows)
    flags = ["--maze", tmp_path / "maze.txt", "--tier", "easy", "--output-dir", tmp_path / "out", *more]
    assert message in CliRunner().invoke(main, ["generate", *map(str, flags)]).output
