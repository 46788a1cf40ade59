"""The default door distance follows what fits, so it refuses nothing that decoy accepts."""

import json
from dataclasses import replace
from itertools import product

import networkx as nx
import pytest

import maze_explorer as mx
from maze_explorer.exits.floor_plan.fitting import fits
from maze_explorer.exits.questions import question_for
from maze_explorer.maze import FAMILIES
from tests.exits.mazes import SMALL, apart, qualifying_labels, room_graph


def sized(rows, columns, exits, depth, **others):
    bounds = {"rows": rows, "columns": columns, "exits": exits}
    pinned = {f"{end}_{name}": value for name, value in bounds.items() for end in ("min", "max")}
    return mx.ExitSettings(**pinned, door_depth=depth, **others)


def nearest_doors(settings):
    """The fewest cells from a door to its exit and to START, and the fewest steps from its exit."""
    question_for(settings).refuse(settings)
    found = []
    for instance in mx.examples(replace(settings, target="reachable", num_train=12)):
        trace = instance.record["execution_trace"]
        assert qualifying_labels(trace) == [instance.answer]
        for entry in trace["exits"]:
            steps = nx.shortest_path_length(room_graph(trace), tuple(entry["cell"]))
            for room in trace["solver_trace"]["closed_doors"].get(entry["item_id"], ()):
                depth = steps.get(tuple(room), 1000)
                found.append((apart(room, entry["cell"]), apart(room, trace["start_cell"]), depth))
    return tuple(map(min, zip(*found, strict=True)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("settings", "distance"),
    [
        (sized(4, 12, 3, 2), 4),
        (sized(6, 7, 5, 1), 3),
        (sized(4, 4, 3, 1), 2),
        (sized(4, 4, 4, 2), 1),
        (sized(8, 12, 4, 3, tier="hard"), 7),
    ],
    ids=lambda each: each if isinstance(each, int) else "",
)
def test_the_default_is_as_far_as_fits(settings, distance):
    to_exit, to_start, _ = nearest_doors(settings)
    assert settings.fitted_door_distance == to_exit == distance
    assert to_start == distance - 1


@pytest.mark.slow
def test_a_given_distance_is_kept_and_the_one_to_start_gives_way():
    assert nearest_doors(sized(8, 4, 5, 1, door_distance=3))[:2] == (3, 0)
    assert nearest_doors(sized(8, 10, 3, 1, door_distance=5))[:2] == (5, 4)


def test_a_dataset_states_its_lowered_distance(tmp_path):
    mx.export(
        replace(SMALL, min_rows=4, min_columns=4, min_exits=3, max_exits=3, door_depth=1), tmp_path, workers=1
    )
    assert json.loads((tmp_path / "exits.json").read_text())["tier_config"]["door_distance"] == 2
    assert "at least 2 cells away" in (tmp_path / "README.md").read_text()
    assert mx.check(tmp_path).ok


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "columns"), [(4, 4), (4, 9), (6, 7)])
def test_whatever_decoy_accepts_works_by_default(rows, columns):
    accepted = 0
    for at, (exits, depth) in enumerate(product((2, 4, 6), (1, 3, 7))):
        if exits * (depth + 1) >= rows * columns:
            continue
        settings = sized(rows, columns, exits, depth, family=FAMILIES[at % 3], twins=bool(at % 2))
        if fits(replace(settings, construction="decoy").demands):
            to_exit, _, steps = nearest_doors(settings)
            assert to_exit >= settings.fitted_door_distance and steps >= depth
            accepted += 1
    assert accepted >= 3
