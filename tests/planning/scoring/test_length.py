"""Neither a tour of the maze nor wandering passes for planning."""

import json
from itertools import pairwise

import networkx as nx
import pytest

import maze_explorer as mx
from maze_explorer.evaluate.one_reply import judge_completion
from maze_explorer.integrations.rewards import verl_reward
from maze_explorer.planning.demo import TRAINING
from maze_explorer.tasks import TASKS
from tests.made_logs import ilm_line, write_log
from tests.oracles import grid_graph, solves

PLANNING = TASKS["planning"]


@pytest.fixture(scope="module")
def graph(dataset):
    return grid_graph(dataset.maze.grid.tolist())


@pytest.fixture(scope="module")
def tour(graph):
    """Every cell, four times over."""
    edges = [edge for edge in nx.dfs_labeled_edges(graph, min(graph)) if edge[0] != edge[1]]
    steps = [end if way == "forward" else start for start, end, way in edges if way != "nontree"]
    return [min(graph), *steps * 4]


def stretched(path, length):
    """It steps back and forth at its end."""
    return [*path, *(path[-2:] * length)][:length]


def reward(row, walk):
    reply = "Final answer: " + ", ".join(str(divmod(cell, row.maze.width)) for cell in walk)
    return verl_reward("", reply, PLANNING.chat_prompt(row).ground_truth)


def write_dataset(folder, manifest, **splits):
    for name, rows in splits.items():
        write_log(folder / f"{name}.jsonl", [row.to_dict() for row in rows])
    (folder / "maze.json").write_text(json.dumps(manifest))
    return folder


@pytest.mark.slow
def test_a_tour_solves_no_row_and_earns_nothing(dataset, graph, tour):
    rows = list(dataset.splits["test"])
    assert len(tour) == 1801
    assert all(solves(graph, tour, row.subgoals) for row in rows)
    run = mx.score([{"index": index, "prediction": tour} for index in range(300)], dataset)
    assert (run.successes, run.kind_counts) == (0, {"too_long": 300})
    assert [reward(row, tour) for row in rows[:20]] == [0] * 20


@pytest.mark.parametrize(("length", "kind"), [(160, "ok"), (161, "too_long")])
def test_the_limit_is_a_quarter_above_the_datasets(dataset, length, kind):
    row = dataset.splits["test"][0]
    walk = stretched(row.path, length)
    run = mx.score([{"index": 0, "prediction": walk}], dataset)
    (line,) = run.details([0])
    assert (
        run.table["kind"][0]
        == run[0].verdict.kind
        == judge_completion(str(walk), PLANNING, row).verdict.kind
        == kind
    )
    assert (line["sentence"], line["kinds"]) == (run[0].verdict.sentence, run[0].verdict.kinds)
    assert reward(row, walk) == (kind == "ok")


def test_too_long_is_primary_only_if_nothing_else_is_wrong(dataset, tour):
    run = mx.score([{"index": 0, "prediction": [*tour, tour[-1]]}], dataset)
    assert (run.kind_counts, run[0].verdict.kinds) == ({"stay": 1}, ("stay", "too_long"))


def test_a_frame_that_is_too_long_is_not_valid(dataset):
    row = dataset.splits["test"][0]
    frames = [row.subgoals, stretched(row.path, 161)]
    run = mx.score([ilm_line(frames, row.subgoals)], dataset)
    assert (run.kind_counts, run.table["solved_then_lost"][0]) == ({"too_long": 1}, False)
    assert run[0].replay.valid == []


@pytest.mark.parametrize(("settings", "most"), [({"tier": "easy"}, 160), ({"max_path_length": 201}, 251)])
def test_the_prompt_states_the_limit(settings, most):
    row = next(mx.examples(mx.PlanningSettings(**settings)))
    assert f"at most {most} cells" in PLANNING.chat_prompt(row).text


def test_without_a_recorded_limit_the_longest_row_counts(dataset, tmp_path):
    short, *_, long = sorted(dataset.splits["test"], key=lambda row: len(row.path))
    write_dataset(tmp_path, {"grid": dataset.maze.grid.tolist()}, train=[long], test=[short])
    most = len(long.path) * 5 // 4
    outputs = [{"index": 0, "prediction": stretched(short.path, length)} for length in (most, most + 1)]
    assert list(mx.score(outputs, tmp_path, values="cells").table["kind"]) == ["ok", "too_long"]


def test_a_bare_grid_has_no_limit(dataset, tour, tmp_path):
    write_dataset(tmp_path, {"grid": dataset.maze.grid.tolist()})
    outputs = [{"subgoals": dataset.splits["test"][0].subgoals, "prediction": tour}]
    assert mx.score(outputs, tmp_path / "maze.json").successes == 1


def test_subgoals_that_need_more_than_the_limit_can_be_solved(dataset, graph, tour):
    subgoals = [min(graph), max(graph)] * 5
    walk = [subgoals[0], *(cell for a, b in pairwise(subgoals) for cell in nx.shortest_path(graph, a, b)[1:])]
    assert len(walk) > 160
    outputs = [{"subgoals": subgoals, "prediction": each} for each in (walk, stretched(walk, 2 * len(walk)))]
    run = mx.score(outputs, dataset)
    assert list(run.table["kind"]) == [each.verdict.kind for each in run] == ["ok", "too_long"]


@pytest.mark.slow
@pytest.mark.parametrize("spelling", ["plain", "spaced", "floats", "reversed", "settings"])
def test_optimal_and_exact_agree_with_networkx(spelling, tmp_path):
    settings = mx.PlanningSettings(family="braided", tier="easy", num_train=0, num_validation=0, num_test=60)
    rows, graph = list(mx.examples(settings, "test")), grid_graph(settings.maze.grid.tolist())
    mx.export(settings, tmp_path, workers=1)
    respelt = {
        "spaced": lambda row: row,
        "floats": lambda row: row | {"path": list(map(float, row["path"]))},
        "reversed": lambda row: dict(reversed(row.items())),
    }
    if spelling in respelt:
        write_log(tmp_path / "test.jsonl", [respelt[spelling](row.to_dict()) for row in rows])
    shortest = [
        [
            row.path[0],
            *(cell for a, b in pairwise(row.subgoals) for cell in nx.shortest_path(graph, a, b)[1:]),
        ]
        for row in rows
    ]
    walks = [
        (list(row.path), best, stretched(best, len(best) + 2), best[::-1])[index % 4]
        for index, (row, best) in enumerate(zip(rows, shortest, strict=True))
    ]
    run = mx.score(walks, settings if spelling == "settings" else tmp_path)
    cases = list(zip(rows, walks, shortest, strict=True))
    expected = {
        "optimal": [
            solves(graph, walk, row.subgoals) and len(walk) == len(best) for row, walk, best in cases
        ],
        "exact": [tuple(walk) == row.path for row, walk, _ in cases],
    }
    assert expected["optimal"] != expected["exact"]
    for name, flags in expected.items():
        assert list(run.table[name]) == [getattr(each.verdict, name) for each in run] == flags
        assert run.figures[name] == sum(flags) / 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("log", "successes", "optimal"),
    [("arlm/step-100", 14, 0), ("arlm/step-200", 42, 0), ("ilm/step-7200", 164, 144)],
)
def test_wandering_is_not_optimal(log, successes, optimal):
    run = mx.score(TRAINING / f"{log}.jsonl.gz", TRAINING)
    assert (run.successes, run.figures["optimal"]) == (successes, optimal / 300)
