from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.exits.baselines import BaselineTally
from maze_explorer.exits.building.construction import refuse_tight_settings
from maze_explorer.exits.generation import instance_at, make_instance
from maze_explorer.exits.settings import CONSTRUCTIONS, TARGETS, VARIANTS, ExitSettings
from maze_explorer.maze import FAMILIES, TIERS
from maze_explorer.randomness import MAX_SEED
from tests.exits.mazes import apart, qualifying_labels, room_graph

TIER_TABLE = {
    "easy": (range(6, 9), range(7, 11), range(4, 5), 4),
    "medium": (range(10, 13), range(12, 16), range(4, 7), 6),
    "hard": (range(15, 19), range(18, 23), range(6, 9), 10),
}
DISTANCES = {"easy": 4, "medium": 6, "hard": 8}
EVERY_KIND = list(product(TIERS, FAMILIES, CONSTRUCTIONS))


def baselines(instances):
    tally = BaselineTally()
    for instance in instances:
        tally.add(instance)
    return tally.shares()


def traces(count, **chosen):
    settings = ExitSettings(**chosen)
    return [instance_at(settings, "train", index).record["execution_trace"] for index in range(count)]


@pytest.fixture(scope="module")
def easy():
    return [instance_at(ExitSettings(), "train", index) for index in range(1500)]


@pytest.mark.slow
@pytest.mark.parametrize(("tier", "family", "construction"), EVERY_KIND)
def test_every_kind_of_maze_keeps_its_promises(tier, family, construction):
    rows, columns, exit_counts, depth = TIER_TABLE[tier]
    loops = 0
    for trace in traces(12, tier=tier, family=family, construction=construction):
        graph, start = room_graph(trace), tuple(trace["start_cell"])
        assert trace["maze_rows"] in rows and trace["maze_cols"] in columns
        assert len(trace["exits"]) in exit_counts
        assert qualifying_labels(trace) == [trace["answer_value"]]
        assert nx.number_connected_components(graph) == 1 + len(trace["unreachable_exit_labels"])
        loops += len(nx.cycle_basis(graph))
        for entry in trace["exits"]:
            room, solved = tuple(entry["cell"]), trace["solver_trace"]
            assert entry["reachable"] == nx.has_path(graph, start, room)
            if entry["reachable"]:
                route = [tuple(cell) for cell in solved["routes"][entry["item_id"]]]
                assert (route[0], route[-1]) == (start, room) and nx.is_path(graph, route)
                assert len(route) - 1 == nx.shortest_path_length(graph, start, room)
                continue
            steps = nx.shortest_path_length(graph, room)
            inner, outer = sorted(
                map(tuple, solved["closed_doors"][entry["item_id"]]), key=lambda c: c not in steps
            )
            assert nx.has_path(graph, start, outer)
            assert abs(inner[0] - outer[0]) + abs(inner[1] - outer[1]) == 1
            assert len(steps) == 1 if construction == "sealed" else steps[inner] >= depth
            if construction == "distant":
                assert min(apart(room, inner), apart(room, outer)) >= DISTANCES[tier]
                assert min(apart(start, inner), apart(start, outer)) >= DISTANCES[tier] - 1
    assert (loops == 0) == (family == "perfect")


def test_braiding_leaves_fewer_dead_ends():
    def dead_ends(**chosen):
        return sum(degree == 1 for trace in traces(20, **chosen) for _, degree in room_graph(trace).degree)

    assert dead_ends(family="braided") < dead_ends(family="braided", braid_fraction=0.4) < dead_ends()
    # A distant maze's answer, and so which doors are closed, depends on the family.
    decoy = {"construction": "decoy"}
    assert dead_ends(family="imperfect", door_fraction=0, **decoy) == dead_ends(**decoy)


@given(st.integers(0, MAX_SEED), st.sampled_from(FAMILIES))
def test_the_target_changes_nothing_but_doors(seed, family):
    decoy = ExitSettings(family=family, construction="decoy")
    one, other = (
        make_instance(seed, replace(decoy, target=target)).record["execution_trace"] for target in TARGETS
    )
    doors = [door for trace in (one, other) for door in trace["solver_trace"]["closed_doors"].values()]
    changed = nx.symmetric_difference(room_graph(one), room_graph(other))
    assert len(doors) == len(one["exits"])
    assert nx.utils.edges_equal(changed.edges, [tuple(map(tuple, door)) for door in doors])
    assert (one["start_cell"], one["answer_value"]) == (other["start_cell"], other["answer_value"])


def test_labels_run_clockwise_from_the_top_left():
    for trace in traces(40, tier="medium"):
        places = []
        for number, entry in enumerate(trace["exits"]):
            x, y = entry["cell"]
            assert (entry["label"], entry["item_id"]) == ("ABCDEF"[number], f"exit_{number + 1}")
            place, on_rim = {
                "top": ((0, x), y == 0),
                "right": ((1, y), x == trace["maze_cols"] - 1),
                "bottom": ((2, -x), y == trace["maze_rows"] - 1),
                "left": ((3, -y), x == 0),
            }[entry["side"]]
            assert on_rim
            places.append(place)
        assert all(a < b for a, b in pairwise(places))


@pytest.mark.slow
def test_answers_targets_variants_and_sizes_are_uniform(easy):
    for values, kinds in (
        ([(each.answer, each.target, each.variant) for each in easy], 4 * len(TARGETS) * len(VARIANTS)),
        ([(each.layout.rows, each.layout.columns) for each in easy], 3 * 4),
    ):
        counts = Counter(values)
        assert len(counts) == kinds
        assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.slow
def test_no_cheap_look_beats_chance(easy):
    shares = baselines(easy)
    assert shares.pop("chance") == 0.25
    assert len(shares) == 5
    assert all(0.23 < share <= 0.30 for share in shares.values()), shares


@pytest.mark.slow
def test_the_dead_ends_near_an_exit_do_not_give_its_door_away(easy):
    credit = 0
    for instance in easy:
        trace = instance.record["execution_trace"]
        dead_ends = [room for room, degree in room_graph(trace).degree if degree == 1]
        near = {
            entry["label"]: sum(
                abs(x - entry["cell"][0]) + abs(y - entry["cell"][1]) <= 3 for x, y in dead_ends
            )
            for entry in trace["exits"]
        }
        telling = (min if instance.target == "reachable" else max)(near.values())
        picks = [label for label, count in near.items() if count == telling]
        credit += (instance.answer in picks) / len(picks)
    assert credit / len(easy) <= 0.30


def test_sealed_has_the_shortcut():
    shares = baselines(
        instance_at(ExitSettings(construction="sealed"), "test", index) for index in range(200)
    )
    assert shares["the exit's own cell"] == shares["cells within three steps"] == 1
    assert shares["distance to START"] < 0.35


@pytest.mark.slow
def test_splits_share_no_maze_even_when_there_are_few():
    sizes = {"min_rows": 4, "max_rows": 4, "min_columns": 4, "max_columns": 4, "min_exits": 2, "max_exits": 2}
    settings = ExitSettings(**sizes, door_depth=6)
    layouts = [[instance_at(settings, split, index).layout for index in range(250)] for split in SPLITS]
    mazes = [{(each.maze, each.start) for each in split} for split in layouts]
    assert all(len(found) < 250 for found in mazes), "the test needs mazes that repeat"
    assert not any(a & b for a, b in combinations(mazes, 2))


@pytest.mark.slow
@pytest.mark.parametrize("tier", TIERS)
def test_every_tier_fits(tier):
    assert refuse_tight_settings(ExitSettings(tier=tier)) is None


@pytest.mark.slow
def test_crowded_settings_keep_their_door_depth():
    settings = ExitSettings(min_exits=6, max_exits=6, max_rows=6, max_columns=7, target="reachable")
    for index in range(10):
        layout = instance_at(settings, "train", index).layout
        assert len(layout.exits) == 6
        assert min(layout.door_depth(each) for each in layout.exits if not each.reachable) >= 4


@pytest.mark.slow
def test_settings_that_cannot_be_met_are_an_error():
    crowded = replace(ExitSettings(), min_exits=8, max_exits=8, max_rows=6, max_columns=7)
    for attempt in (refuse_tight_settings, lambda settings: make_instance(0, settings)):
        with pytest.raises(SettingsError, match=r"8 exits with doors 4 steps deep .* raise min_rows"):
            attempt(crowded)
