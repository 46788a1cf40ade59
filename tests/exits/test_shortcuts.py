"""The guesses from a window, the distant construction that resists them, and the slices."""

from dataclasses import replace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maze_explorer as mx
from benchmarks.shortcuts import right_and_chance
from maze_explorer.exits.baselines import BaselineTally
from maze_explorer.exits.windows import corridors_go_on, openness
from maze_explorer.maze import FAMILIES
from maze_explorer.randomness import MAX_SEED
from tests.exits.mazes import SMALL, apart, qualifying_labels, room_graph

DECOY = replace(SMALL, construction="decoy")


def shares(count, **chosen):
    tally = BaselineTally(windows=True)
    for instance in mx.examples(mx.ExitSettings(num_train=count, **chosen)):
        tally.add(instance)
    return tally.shares()


@settings(max_examples=25)
@given(st.integers(0, MAX_SEED), st.sampled_from(FAMILIES), st.integers(2, 6))
def test_the_windows_show_what_networkx_finds(seed, family, radius):
    instance = mx.exit_instance(seed, mx.ExitSettings(family=family, tier="medium", construction="decoy"))
    trace = instance.record["execution_trace"]
    graph, places = room_graph(trace), nx.grid_2d_graph(trace["maze_cols"], trace["maze_rows"]).edges
    for each, entry in zip(instance.layout.exits, trace["exits"], strict=True):
        cell = tuple(entry["cell"])
        region = nx.node_connected_component(graph, cell)
        ends = tuple(trace["start_cell"]) not in region and all(apart(cell, at) <= radius for at in region)
        seen = [edge for edge in places if min(apart(cell, room) for room in edge) <= radius]
        walls = sum(not graph.has_edge(*edge) for edge in seen)
        assert corridors_go_on(instance.layout, each, radius) == (not ends)
        assert openness(instance.layout, each, radius) == pytest.approx(-walls / len(seen))


@pytest.mark.slow
def test_a_window_gives_decoys_away_and_distant_doors_not():
    decoy, distant = shares(400, construction="decoy"), shares(400)
    assert decoy["corridors' ends within radius 3"] > 0.4
    assert distant["corridors' ends within radius 3"] == distant["chance"] == 0.25
    assert distant["wall count within radius 2"] < 0.32


@pytest.mark.slow
def test_the_benchmarks_classifier_finds_the_shortcut_only_in_decoy():
    assert right_and_chance(DECOY, 2, 300, 200)[0] > 50
    assert right_and_chance(SMALL, 2, 300, 200)[0] < 35


@pytest.mark.slow
def test_check_lists_the_windows_and_says_what_resists_them(tmp_path):
    report = mx.check(mx.export(replace(DECOY, num_train=150), tmp_path, workers=1))
    text, found = str(report), report.to_dict()["baselines"]
    row = next(line for line in text.splitlines() if line.startswith("  wall count"))
    assert row.split()[2:] == [f"{found[f'wall count within radius {radius}']:.1%}" for radius in (2, 3)]
    assert "The construction 'distant' resists these" in text
    assert report.ok and any("corridors' ends within radius 3" in each for each in report.warnings)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.integers(0, MAX_SEED), st.sampled_from(FAMILIES), st.integers(1, 7), st.integers(1, 9))
def test_a_distant_door_keeps_any_distance_and_depth(seed, family, distance, depth):
    chosen = {"family": family, "door_distance": distance, "door_depth": depth, "target": "reachable"}
    instance = mx.exit_instance(seed, mx.ExitSettings(tier="medium", **chosen))
    trace = instance.record["execution_trace"]
    assert qualifying_labels(trace) == [instance.answer]
    for entry in trace["exits"]:
        if not entry["reachable"]:
            door = [tuple(room) for room in trace["solver_trace"]["closed_doors"][entry["item_id"]]]
            steps = nx.shortest_path_length(room_graph(trace), tuple(entry["cell"]))
            assert min(apart(entry["cell"], room) for room in door) >= distance
            assert [steps[room] >= depth for room in door if room in steps] == [True]


@pytest.mark.slow
def test_distant_answers_depend_on_the_mazes_settings_and_not_on_the_look():
    def answers(**chosen):
        return "".join(each.answer for each in mx.examples(replace(SMALL, num_train=16, **chosen)))

    others = [answers(family="braided"), answers(door_distance=3), answers(max_rows=7)]
    assert len({answers(), *others}) == 4
    assert answers(theme="dark", width=640, door_distance=4, num_test=9) == answers()


@pytest.mark.slow
def test_check_holds_doors_to_the_recorded_distance(tmp_path):
    manifest = mx.export(replace(SMALL, door_distance=1), tmp_path, workers=1).folder / "exits.json"
    assert mx.check(tmp_path).ok
    manifest.write_text(manifest.read_text().replace('"door_distance": 1', '"door_distance": 6'))
    assert "cells away, not 6 or more" in str(mx.check(tmp_path))


@pytest.mark.parametrize("construction", ["decoy", "sealed", "distant"])
def test_the_slices_agree_with_networkx(construction):
    chosen = replace(SMALL, construction=construction, num_test=12)
    table = mx.score(["A"] * 12, chosen, "test").table
    for instance, row in zip(mx.examples(chosen, "test"), table.itertuples(), strict=True):
        trace = instance.record["execution_trace"]
        graph, cells = room_graph(trace), {entry["item_id"]: entry["cell"] for entry in trace["exits"]}
        doors = trace["solver_trace"]["closed_doors"]
        assert row.door_distance == min(apart(cells[item], room) for item in doors for room in doors[item])
        assert row.maze_size == len(graph)
        reached = nx.node_connected_component(graph, tuple(trace["start_cell"]))
        assert row.cells_to_trace == len(graph) - len(reached)


@pytest.mark.slow
def test_a_finding_names_the_door_distance():
    chosen = replace(DECOY, num_test=200)
    near = mx.score(["A"] * 200, chosen, "test").table["door_distance"] <= 1
    replies = [
        each.answer if sees else "Z" for each, sees in zip(mx.examples(chosen, "test"), near, strict=True)
    ]
    findings = mx.score(replies, chosen, "test").findings
    assert ("door_distance",) in [each.variables for each in findings]


@pytest.mark.slow
def test_a_constant_label_is_not_taken_for_many_samples_of_a_few_rows():
    chosen = replace(SMALL, num_test=200)
    run = mx.score(["A"] * 200, chosen, "test")
    assert run.successes == sum(each.answer == "A" for each in mx.examples(chosen, "test"))
