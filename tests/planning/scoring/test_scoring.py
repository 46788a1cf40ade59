import json
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from maze_explorer.api import score
from maze_explorer.maze.grid import Maze
from maze_explorer.planning import distances
from maze_explorer.planning.dataset.opening import open_planning
from maze_explorer.planning.judge import ragged, variables
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import no_progress
from maze_explorer.reports.verdicts import verdict_rows
from maze_explorer.runs.comparison import compare
from tests.oracles import grid_graph
from tests.scored import demo_runs


def test_the_demo_tells_its_story():
    early, late = demo_runs()
    assert (early.name, late.name) == ("early (step 296)", "late (step 1274)")
    assert (early.successes, late.successes, len(late)) == (124, 216, 300)
    assert late.success_by("forced_detour")[["rows", "successes"]].to_numpy().tolist() == [
        [127, 122],
        [173, 94],
    ]
    changes = compare(early, late)["change"].value_counts()
    assert (changes["fixed"], changes["broken"]) == (112, 20)
    assert "Distinct end pairs: 44." in late.notes[-1]
    assert early.warnings == late.warnings == ()


@pytest.mark.slow
def test_verdicts_equal_xlm_cores_on_six_runs(reference):
    dataset = open_planning(reference / "predictions" / "dataset")
    verdicts = sorted((reference / "predictions").rglob("*.verdicts.json"))
    assert len(verdicts) == 6
    for path in verdicts:
        (outputs,) = set(path.parent.glob(path.name.replace("verdicts.json", "*"))) - {path}
        run = score(outputs, dataset)
        assert run.table["success"].tolist() == json.loads(path.read_text())
        assert run.table["kind"].tolist() == [one.verdict.kind for one in run]
        assert (run.counts["matched"], run.warnings) == (300, ())


@pytest.mark.slow
def test_verdicts_equal_xlm_cores_on_the_edge_cases(reference, dataset):
    path = reference / "predictions" / "edge_cases.jsonl"
    cases = [json.loads(line) for line in path.read_text().splitlines()]
    expected = [case["success"] for case in cases]
    assert score(path, dataset).table["success"].tolist() == expected
    assert [score([case], dataset)[0].verdict.success for case in cases] == expected


@pytest.mark.slow
def test_exported_rows_say_what_each_verdict_does(reference, dataset):
    for path in (reference / "predictions").glob("*.jsonl"):
        run = score(path, dataset)
        for row, case in zip(verdict_rows(run), run, strict=True):
            names = ("kinds", "subgoals", "subgoal_status", "cells")
            assert [tuple(row[name]) for name in names] == [getattr(case.verdict, name) for name in names]
            assert (row["sentence"], row["raw"]) == (case.verdict.sentence, case.raw)


def test_a_mask_hides_tokens(dataset):
    row = {"pred_ids": [29, 2, 30, 3], "prompt_ids": [29, 30]}
    rows = [row, row | {"mask": [1, 0, 1, 1]}, row | {"mask": [1]}]
    assert score(rows, dataset).table["kind"].tolist() == ["bad_token", "ok", "unparseable"]


def test_variables_equal_networkx(dataset, rows, paths):
    graph = grid_graph(dataset.maze.grid.tolist())
    run = score(paths, dataset)
    assert list(run.table) == [
        "line",
        "row",
        "success",
        "kind",
        "optimal",
        "exact",
        *variables.VARIABLES,
        "first_bad_step",
        "status",
    ]
    for (path, goals), found in zip(
        rows, run.table[list(variables.VARIABLES)].itertuples(index=False), strict=True
    ):
        gaps = [nx.shortest_path_length(graph, a, b) for a, b in pairwise(goals)]
        detour = sum(gaps) > nx.shortest_path_length(graph, goals[0], goals[-1])
        ratio = pytest.approx(len(path) / (sum(gaps) + 1), abs=0.0051)
        assert tuple(found) == (detour, len(goals), sum(gaps) + 1, max(gaps), len(path), ratio)


def test_variables_are_missing_where_there_is_no_solution(dataset):
    goals = [[22, 0], [22, 999], [], [22], [22, 22]]
    usual = [row.to_dict() for row in dataset.splits["test"]]
    table = score([*({"path": [22], "subgoals": own} for own in goals), *usual], dataset).table
    assert table["optimal_length"][:5].fillna(-1).tolist() == [-1, -1, -1, 1, 3]


def test_distances_cross_neither_walls_nor_the_grids_edge():
    maze = Maze.from_rows([".#.", ".#.", ".##"])
    found = distances.pair_distances(maze, np.array([0, 2, 2, 1]), np.array([6, 3, 5, 1]), no_progress)
    assert found.clip(-1).tolist() == [2, -1, 1, -1]


def test_the_table_does_not_depend_on_batch_sizes(dataset, rows, monkeypatch):
    log = [" ".join(map(str, ["[PAD]", *goals, "[BOS]", *path, "[EOS]"])) for path, goals in rows]
    whole = score(log, dataset).table
    monkeypatch.setattr(ragged, "_PART_VALUES", 50)
    monkeypatch.setattr(distances, "_TABLE_CELLS", 2000)
    assert score(log, dataset).table.equals(whole)


def test_runs_are_compared_by_question(dataset, rows, paths):
    by_line = score(paths, dataset)
    backwards = [{"path": path, "subgoals": goals} for path, goals in rows[::-1]]
    assert compare(by_line, score(backwards, dataset))["before"].tolist() == list(range(299, -1, -1))
    other = PlanningSettings(family="braided", tier="easy", seed=1, num_test=9)
    elsewhere = score([row.to_dict() for row in row_stream(other, "test").head(9)], other)
    assert set(compare(by_line, elsewhere)["change"]) == {"not in both"}


def test_progress_rises_to_its_total_and_can_cancel(dataset, paths):
    reports = []
    score(paths, dataset, progress=lambda done, total: reports.append(done / total))
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)
    with pytest.raises(ZeroDivisionError):
        score(paths, dataset, progress=lambda done, total: 1 / 0)


def test_a_row_with_absurdly_many_subgoals_spoils_only_itself(dataset):
    run = score([{"path": [22, 23], "subgoals": [22, 23] * times} for times in (3000, 1)], dataset)
    assert run.table["kind"].tolist() == ["unparseable", "ok"]
    assert "limit of 500 subgoals" in run[0].verdict.sentence
