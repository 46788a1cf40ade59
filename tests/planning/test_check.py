import json

import pytest

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.dataset.check import check_planning
from maze_explorer.planning.dataset.export import export_planning
from maze_explorer.planning.settings import PlanningSettings

RING = Maze.from_text("""
    #####
    #...#
    #.#.#
    #...#
    #####
""")
CONFIG = {"maze_size": 2, "min_subgoals": 2, "max_subgoals": 3, "max_path_length": 7}


def row(path, positions=None):
    positions = positions or [0, len(path) - 1]
    return {"path": path, "subgoals": [path[position] for position in positions], "subgoal_pos": positions}


def check_rows(folder, rows, **manifest):
    """Check `rows` as the test split, beside a train split that walks from 6 to 8."""
    recorded = {"family": "braided", "tier": "easy", "seed": 0, "tier_config": CONFIG}
    (folder / "maze.json").write_text(json.dumps({"grid": RING.grid.tolist()} | recorded | manifest))
    (folder / "train.jsonl").write_text(json.dumps(row([6, 7, 8])))
    (folder / "test.jsonl").write_text("\n".join(r if isinstance(r, str) else json.dumps(r) for r in rows))
    return check_planning(folder)


@pytest.fixture
def exported(tmp_path):
    export_planning(PlanningSettings(tier="easy", num_train=30, num_validation=0, num_test=6), tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (row([7, 12, 17]), "path[1] is cell 12, a wall"),
        (row([7, 17]), "not a neighbour"),
        (row([7, 7, 8]), "not a neighbour"),
        (row([7, 8, 13], [0, 1]), "must be the ends"),
        (row([7, 8, 7]), "occurs twice"),
        (row([7, 8, 13, 18], [0, 1, 2, 3]), "4 subgoals, outside the recorded 2 to 3"),
        (row([7, 8, 13, 18, 17, 16, 11, 6]), "above the recorded cap"),
        (row([7, 8, 7, 6]), "visits a cell twice"),
        (row([16, 17]), "duplicate: the same subgoals as test.jsonl, line 1"),
        (row([6, 7, 8], [0, 1, 2]), "leak between splits: the same ends as train.jsonl, line 1"),
        (row([7, 8]) | {"note": 1}, "also has note"),
        ('{"path": [6,', "not valid JSON"),
        ("[6, 7]", "expected an object"),
    ],
)
def test_each_fault_is_found_on_its_line_and_the_check_goes_on(tmp_path, bad, message):
    report = check_rows(tmp_path, [row([16, 17]), bad, row([17, 18]), "oops"])
    assert [(problem.source, problem.line) for problem in report.problems] == [
        (str(tmp_path / "test.jsonl"), line) for line in (2, 4)
    ]
    assert message in report.problems[0].problem


def test_a_subgoals_first_leg_must_be_shortest(tmp_path):
    report = check_rows(tmp_path, [row([7, 8, 13, 18, 17, 16, 11])], strategy="subgoals_first")
    assert "not a shortest path" in str(report)


def test_reversed_ends_fail_only_in_our_format(tmp_path):
    theirs = check_rows(tmp_path, [row([8, 7, 6])])
    assert theirs.ok
    assert theirs.statistics["reversed_rows"] == 1
    assert "reversed" in theirs.warnings[-1]
    ours = check_rows(tmp_path, [row([8, 7, 6])], format_version=1)
    assert "test.jsonl, line 1: leak between splits" in str(ours)


def test_a_sound_export_passes_with_its_figures(exported):
    reports = []
    found = check_planning(exported, lambda *report: reports.append(report)).to_dict()
    assert (found["ok"], found["warnings"], found["digests_checked"]) == (True, [], 4)
    assert found["splits"]["train"]["subgoal_counts"] == {"2": 10, "3": 10, "4": 10}
    assert sum(found["splits"]["test"]["path_lengths"].values()) == 6
    assert reports[-1] == (36, 36)
    assert json.loads(json.dumps(found)) == found


def test_a_cut_file_fails_its_digest_and_its_count(exported):
    path = exported / "train.jsonl"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    report = str(check_planning(exported))
    assert "has 29 rows, but maze.json records 30" in report
    assert "train.jsonl: the file differs from its recorded SHA-256" in report


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 1}, "do not give this grid"),
        ({"vocab_size": 9}, "vocab_size is 9"),
        ({"family": "Perfect"}, "family: use one of perfect"),
        ({"tier_config": []}, "tier_config: use an object"),
        ({"format_version": "1"}, "format_version must be a number"),
    ],
)
def test_a_manifest_at_odds_with_its_grid_fails(exported, change, message):
    path = exported / "maze.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert message in str(check_planning(exported).problems[0])


def test_a_manifest_with_every_number_as_a_float_checks_the_same(exported):
    before, path = check_planning(exported).to_dict(), exported / "maze.json"
    path.write_text(json.dumps(json.loads(path.read_text(), parse_int=float)))
    assert check_planning(exported).to_dict() == before


def test_a_folder_that_cannot_be_opened_or_has_no_rows_fails(exported):
    assert check_planning(exported / "maze.json").ok
    (exported / "bare.json").write_bytes((exported / "maze.json").read_bytes())
    assert "no rows to check" in str(check_planning(exported / "bare.json").problems[0])
    (exported / "maze.json").write_text("{")
    assert "not valid JSON" in str(check_planning(exported).problems[0])


@pytest.mark.parametrize("name", ["xlm-perfect-hard", "xlm-imperfect-medium"])
def test_xlm_cores_datasets_pass(reference, name):
    report = check_planning(reference / "planning" / name)
    assert report.ok
    assert report.statistics["splits"]["train"]["rows"] == 200
