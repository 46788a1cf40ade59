"""The two baselines, and probes. Both are checked against plain searches."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

import networkx as nx
import pytest
from click.testing import CliRunner

import maze_explorer as mx
from maze_explorer.cli import main
from maze_explorer.planning.dataset import training
from maze_explorer.planning.probes import KINDS, drawn
from maze_explorer.processes import pace
from tests.oracles import grid_graph, solves

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-2" / "probe"


@pytest.fixture(scope="module", params=["perfect", "braided"])
def dataset(request, tmp_path_factory):
    sizes = {"num_train": 2500, "num_validation": 20, "num_test": 150}
    return mx.export(
        mx.PlanningSettings(family=request.param, tier="easy", **sizes), tmp_path_factory.mktemp("data")
    )


def holds(path, subgoals):
    rest = iter(path)
    return all(cell in rest for cell in subgoals)


def in_train(dataset, rows):
    paths = [row.path for row in dataset.splits["train"]]
    return [any(holds(path, row.subgoals) for path in paths) for row in rows]


def command(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


@pytest.mark.slow
def test_check_and_score_give_the_baselines_of_a_plain_search(dataset):
    rows, far = list(dataset.splits["test"]), dict(nx.shortest_path_length(grid_graph(dataset.maze.grid)))
    direct = [
        sum(far[a][b] for a, b in pairwise(row.subgoals)) == far[row.path[0]][row.path[-1]] for row in rows
    ]
    copied = in_train(dataset, rows)
    assert 10 < sum(copied) < 140
    expected = pytest.approx({"shortest_route": sum(direct) / 150, "train_lookup": sum(copied) / 150})
    splits = json.loads(command("check", dataset.folder, "--json").stdout)["splits"]
    assert (splits["test"]["baselines"], "baselines" in splits["train"]) == (expected, False)
    assert set(splits["validation"]["baselines"]) == {"shortest_route", "train_lookup"}

    run = mx.score([row.path[: None if good else 1] for row, good in zip(rows, copied, strict=True)], dataset)
    assert run.table["in_train"].tolist() == copied
    assert {name: run.figures[name] for name in run.baselines} == expected
    assert [each.variables for each in run.findings if each.type == "slice"] == [("in_train",)]
    report = json.loads(
        command("score", dataset.folder / "test.jsonl", "--dataset", dataset.folder, "--json").stdout
    )
    assert (report["baselines"], len(report["slices"]["in_train"])) == (expected, 2)
    text = command("score", dataset.folder / "test.jsonl", "--dataset", dataset.folder).stdout
    assert f"Baseline, train lookup: {sum(copied) / len(copied):.1%}" in text
    (run,) = mx.score_runs([dataset.folder / "test.jsonl"], dataset)
    assert {name: run.figures[name] for name in run.baselines} == expected


def test_copying_the_stretch_solves_the_row(dataset):
    index, graph = training.training_index(dataset), grid_graph(dataset.maze.grid)
    for row in dataset.splits["test"]:
        if (number := index.holder(row.subgoals)) is not None:
            assert index.path(number) == list(dataset.splits["train"][number].path)
            assert solves(graph, index.stretch(number, row.subgoals), row.subgoals)
    assert index.holder((10**6, 22)) is None


def test_a_training_split_that_cannot_be_searched_leaves_the_score(dataset, tmp_path):
    folder = shutil.copytree(dataset.folder, tmp_path / "data")
    with (folder / "train.jsonl").open("a") as file:
        file.write('{"path": [9999], "subgoals": [9999], "subgoal_pos": [0]}\n')
    run = mx.score(folder / "test.jsonl", folder)
    assert (run.successes, run.table["in_train"].count(), "train_lookup" in run.figures) == (150, 0, False)
    assert any("train.jsonl, line 2501" in note for note in run.notes)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_probe_is_an_ordinary_dataset_that_keeps_its_promise(dataset, kind, tmp_path):
    probe = mx.probe(dataset, kind, tmp_path / "a", num_rows=20)
    rows, sources, graph = list(probe.splits["test"]), dataset.splits["test"], grid_graph(dataset.maze.grid)
    assert (probe.maze, list(probe.splits), len({row.subgoals for row in rows})) == (
        dataset.maze,
        ["test"],
        20,
    )
    assert all(solves(graph, row.path, row.subgoals) and len(row.path) <= 128 for row in rows)
    assert mx.check(probe).ok
    run = mx.score([row.path for row in rows], probe)
    assert (run.successes, run.warnings) == (20, ())
    counts = [len(row.subgoals) for row in rows]
    recorded = probe.manifest["tier_config"]
    assert (probe.manifest["probe"]["kind"], recorded["min_subgoals"], recorded["max_subgoals"]) == (
        kind,
        min(counts),
        max(counts),
    )

    if kind in ("novel", "more-subgoals"):
        ends = {frozenset((row.path[0], row.path[-1])) for row in dataset.splits["train"]}
        assert not ends & {frozenset((row.path[0], row.path[-1])) for row in rows}
        assert not any(in_train(dataset, rows)) and max(counts) <= 4 if kind == "novel" else min(counts) > 4
    else:
        for row, source in zip(rows, (sources[at] for at in run.table["source_row"]), strict=True):
            if kind == "reversed":
                assert (row.path, row.subgoals) == (source.path[::-1], source.subgoals[::-1])
            else:
                assert sorted(row.subgoals) == sorted(source.subgoals)
                assert (row.path[0], row.path[-1]) == (source.path[0], source.path[-1])
                assert not solves(graph, source.path, row.subgoals)

    for name, seed in (("b", 0), ("c", 1)):
        assert (
            command(
                "probe",
                dataset.folder,
                "--kind",
                kind,
                "--output-dir",
                tmp_path / name,
                "--num-rows",
                20,
                "--seed",
                seed,
            ).exit_code
            == 0
        )
    first, same, other = ((tmp_path / name / "test.jsonl").read_bytes() for name in "abc")
    assert first == same != other


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["reordered", "reversed", "novel"])
def test_too_few_rows_are_refused_with_a_number_that_works(dataset, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(drawn, "_FIRST_LOOK", 500)
    monkeypatch.setattr(drawn, "_MOST_DRAWS", 5000)
    with pytest.raises(mx.MazeExplorerError, match=r"num_rows: .*only") as refusal:
        mx.probe(dataset, kind, tmp_path / "probe", num_rows=100_000)
    assert not (tmp_path / "probe").exists()
    count = int(str(refusal.value).split()[-1].replace(",", ""))
    assert len(mx.probe(dataset, kind, tmp_path / "probe", num_rows=count).splits["test"]) == count


def test_a_probe_never_replaces_its_source(dataset, tmp_path):
    refused = command(
        "probe", dataset.folder, "--kind", "reversed", "--output-dir", dataset.folder, "--overwrite"
    )
    assert "--output-dir: this is the dataset's own folder" in refused.stderr
    with pytest.raises(mx.MazeExplorerError, match="is a probe itself"):
        mx.probe(FIXTURE, "reversed", tmp_path)


def test_only_a_probe_may_have_a_source_row(tmp_path):
    folder = shutil.copytree(FIXTURE, tmp_path / "data")
    manifest = json.loads((folder / "maze.json").read_text())
    del manifest["probe"]
    (folder / "maze.json").write_text(json.dumps(manifest))
    assert "also has source_row" in str(mx.check(folder))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["xlm-perfect-hard", "xlm-imperfect-medium"])
@pytest.mark.parametrize("kind", KINDS)
def test_xlm_cores_folders_give_probes_too(reference, name, kind, tmp_path):
    probe = mx.probe(reference / "planning" / name, kind, tmp_path, num_rows=3)
    assert mx.check(probe).ok
    assert command("xlm-configs", tmp_path / "configs", "--local", tmp_path).exit_code == 0


def test_a_stored_probe_opens_and_is_made_again(tmp_path):
    assert mx.check(FIXTURE).ok
    assert mx.open_dataset(FIXTURE).manifest["format_version"] == 2
    settings = mx.PlanningSettings(family="braided", tier="easy", num_train=0, num_validation=0, num_test=20)
    again = mx.probe(mx.export(settings, tmp_path / "data"), "reordered", tmp_path / "probe", num_rows=3)
    assert (again.folder / "test.jsonl").read_bytes() == (FIXTURE / "test.jsonl").read_bytes()


def test_more_subgoals_than_cells_are_refused_before_any_row_is_drawn(tmp_path):
    settings, reports = (
        mx.PlanningSettings(family="braided", maze_size=2, min_subgoals=30, max_subgoals=30),
        [],
    )
    with pytest.raises(
        mx.MazeExplorerError, match=r"min_subgoals: the maze has 8 free cells.*use 3 or fewer"
    ):
        mx.export(settings, tmp_path, progress=lambda *report: reports.append(report))
    assert reports == []
    assert next(mx.examples(mx.PlanningSettings(family="braided", maze_size=2, min_subgoals=3)))


def test_a_long_export_says_so_at_its_start(tmp_path, monkeypatch):
    """Each look at the clock takes a minute."""
    ticks = iter(range(0, 10**9, 60))
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": staticmethod(lambda: next(ticks))}))
    flags = "--family imperfect --tier easy --num-train 3000 --num-validation 0 --num-test 0 --output-dir"
    said = command("generate", *flags.split(), tmp_path).stderr
    assert said.count("This will take about ") == 1
    assert "--paths-per-pair 1" in said
