import json
from collections import Counter
from dataclasses import replace
from math import dist

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import maze_explorer as mx
from maze_explorer.exits.parse.reply import read_reply
from maze_explorer.maze import FAMILIES, TIERS
from maze_explorer.randomness import MAX_SEED
from tests.exits.mazes import SMALL, room_graph

NEAREST = replace(SMALL, question="nearest")


def distances(instance):
    trace = instance.record["execution_trace"]
    steps = nx.shortest_path_length(room_graph(trace), tuple(trace["start_cell"]))
    return {entry["label"]: steps[tuple(entry["cell"])] for entry in trace["exits"]}


@pytest.mark.slow
@settings(max_examples=60)
@given(
    st.integers(0, MAX_SEED), st.sampled_from(TIERS), st.sampled_from(FAMILIES), st.sampled_from([1, 2, 5])
)
def test_the_answer_leads_by_the_margin(seed, tier, family, margin):
    chosen = mx.ExitSettings(question="nearest", tier=tier, family=family, margin=margin)
    instance = mx.exit_instance(seed, chosen)
    trace, found = instance.record["execution_trace"], distances(instance)
    assert found == {entry["label"]: entry["distance"] for entry in trace["exits"]}
    assert found.pop(instance.answer) + margin <= min(found.values())
    assert nx.is_tree(room_graph(trace)) if family == "perfect" else nx.is_connected(room_graph(trace))


@pytest.mark.slow
@pytest.mark.parametrize(
    "chosen", [{}, {"family": "imperfect", "door_fraction": 1}, {"family": "braided"}], ids=str
)
def test_no_straight_line_and_no_label_beats_chance(chosen):
    right, loops = Counter(), 0
    for instance in mx.examples(replace(NEAREST, num_train=700, **chosen)):
        trace = instance.record["execution_trace"]
        ranked = sorted(trace["exits"], key=lambda entry: dist(entry["cell"], trace["start_cell"]))
        right.update([instance.answer, [entry["label"] for entry in ranked].index(instance.answer)])
        loops += len(trace["open_edges"]) + 1 - trace["maze_rows"] * trace["maze_cols"]
    assert len(right) == 8 and all(abs(count / 700 - 0.25) < 0.05 for count in right.values()), right
    assert (loops > 700) == bool(chosen)


def test_a_record_has_the_usual_fields_but_for_reachability_and_doors():
    usual, record = mx.exit_instance(1).record, mx.exit_instance(1, NEAREST).record
    assert usual.keys() ^ record.keys() == {"construction"}
    gone = usual["execution_trace"].keys() ^ record["execution_trace"].keys()
    assert gone == {"target_reachability", "reachable_exit_labels", "unreachable_exit_labels"}
    assert record["task"] == "task_puzzles__maze__nearest_exit_label"
    assert record["prompt_spec"]["task_key"] == "nearest_exit_label_query"
    assert record["prompt_spec"]["query_key"] == "nearest_exit_label"
    assert "reachab" not in json.dumps(record) and "door" not in json.dumps(record)
    assert mx.exit_instance(1, replace(NEAREST, construction="decoy")).record == record


def test_check_holds_the_lead_to_the_recorded_margin(tmp_path):
    manifest = mx.export(NEAREST, tmp_path, workers=1).folder / "exits.json"
    assert mx.check(tmp_path).ok
    manifest.write_text(manifest.read_text().replace('"margin": 2', '"margin": 9'))
    assert "not 9 or more" in str(mx.check(tmp_path))


def test_a_wrong_answer_is_explained_by_the_two_lengths(tmp_path):
    dataset = mx.export(NEAREST, tmp_path / "data", workers=1)
    found = [distances(each) for each in dataset.splits["test"]]
    replies = [
        {
            "instance_id": instance.instance_id,
            "response": f"All can be reached. {max(steps, key=steps.get)} is nearest.",
        }
        for instance, steps in zip(dataset.splits["test"], found, strict=True)
    ]
    run = mx.score(replies, dataset)
    assert list(run.table["route_length"]) == [min(steps.values()) for steps in found]
    assert not {"target", "door_distance", "cells_to_trace"} & set(run.variables)
    for verdict, steps in zip(run, found, strict=True):
        most, fewest = max(steps.values()), min(steps.values())
        ending = f"is {most} moves from START, and exit {verdict.instance.answer} only {fewest}."
        assert verdict.sentence.endswith(ending)
    mx.report(run, output=tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text()
    assert "moves from START" in text
    assert "(nearest exit: perfect, easy, margin 2, seed 2025; test split)" in text


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("The nearest exit is B.", "B"),
        ("A, C and D are reachable too, but the closest one is exit B", None),
        ("Exit B is the closest to START, at 7 moves. A takes 12.", None),
        ("A: 12 moves\nB: 7 moves\nC: 9 moves\nB has the shortest path.", None),
        ("The shortest route leads to B, and the longest to C.", None),
        ("The exit with the fewest moves is B (7), against 9 for A.", "B"),
        ("Nearest exit: B\nA needs 12 moves.", "B"),
        ("A is closest in a straight line, but B takes the fewest moves.", "B"),
        ("B is nearest. In a straight line, A is closest.", "B"),
        ("B is the nearest, and the second nearest is C.", "B"),
        ("B is nearest. The next closest is C.", "B"),
        ("B is nearest even though A looks closer.", None),
        ("A is nearest. Wait, B is closer than A.", None),
        ("B is closer than A, and C is farther than B.", None),
        ("Answer: B. The shortest path to A is 12 moves.", "B"),
        ("Answer: B. Shortest paths: A 12, B 7, C 9.", "B"),
        ("Answer: B. A is the only exit that is reachable without a turn.", "B"),
        ("Answer: B. A is closest to the top.", "B"),
        ("A is blocked by a long wall, and B, C and D are reachable.", None),
        ("The shortest path to A is 12 moves and the shortest path to B is", None),
        ("A is not the nearest.", None),
        ("A is the farthest.", None),
        ("The farthest exit is C.", None),
        ("The longest route leads to C. The nearest is B.", "B"),
        ("A and B are the nearest.", None),
        ("Let me check whether A is nearest", None),
    ],
)
def test_a_reply_is_read_for_what_it_says_of_nearness(reply, label):
    assert read_reply(reply, "ABCD", target="nearest").label == label
