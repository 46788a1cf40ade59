"""The quick sampler draws what the rules say: against enumeration, a plain sampler and xlm-core's figures."""

from collections import Counter
from itertools import islice, pairwise, permutations
from statistics import mean

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from benchmarks.plain_sampler import PlainSampler
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.sampling.detours import find_detours
from maze_explorer.planning.sampling.draws import words
from maze_explorer.planning.sampling.flood import Flood
from maze_explorer.planning.sampling.proposals import draw_block
from maze_explorer.planning.settings import PlanningSettings
from tests.oracles import grid_graph

UNLIKELY = 0.001


def all_distances(maze):
    return dict(nx.all_pairs_shortest_path_length(grid_graph(maze.grid.tolist())))


def cells_of(packed):
    return np.frombuffer(packed, np.uint16).tolist()


def same_distribution(ours, theirs):
    kinds = [kind for kind in ours | theirs if ours[kind] + theirs[kind] >= 20]
    return (
        stats.chi2_contingency([[side[kind] for kind in kinds] for side in (ours, theirs)]).pvalue > UNLIKELY
    )


@pytest.mark.slow
@pytest.mark.parametrize("family", ["perfect", "braided"])
@pytest.mark.parametrize(("count", "budget", "is_chain"), [(4, 7, True), (3, 14, False)])
def test_every_sequence_within_the_cap_has_the_same_stated_chance(family, count, budget, is_chain):
    maze = PlanningSettings(family=family, maze_size=3).maze
    distance = all_distances(maze)
    sequences = list(permutations(distance, count))
    fitting = [stops for stops in sequences if sum(distance[a][b] for a, b in pairwise(stops)) <= budget]
    # Enough for 20 turns each, so that a sequence never drawn is a fault and not bad luck.
    block = draw_block(maze, count, budget, (1, int(20 / draw_block(maze, count, budget, (0, 1)).chance)))
    assert (block.chance > 1.01 / len(sequences)) == is_chain
    drawn = Counter(map(tuple, block.sequences.tolist()))
    assert set(drawn) == set(fitting)
    assert stats.chisquare([drawn[stops] for stops in fitting]).pvalue > UNLIKELY
    assert drawn.total() == pytest.approx(block.draws * block.chance * len(fitting), rel=0.015)


@pytest.mark.slow
def test_the_natural_mix_is_that_of_plain_discarding():
    settings = PlanningSettings(
        maze_size=6, min_subgoals=4, max_subgoals=7, max_path_length=55, subgoal_mix="natural"
    )
    ours = [row.to_dict() for row in row_stream(settings, "train").head(10_000)]
    theirs = list(islice(PlainSampler(settings).rows(), 800))
    for key in ("subgoals", "path"):
        assert same_distribution(*(Counter(len(row[key]) for row in rows) for rows in (ours, theirs)))


@pytest.mark.slow
def test_perfect_hard_has_xlm_cores_natural_mix():
    rows = row_stream(PlanningSettings(subgoal_mix="natural"), "train").head(12_000)
    counts = Counter(len(row.subgoals) for row in rows)
    published = Counter(dict(enumerate([23_130, 17_634, 10_982, 5_282, 2_060, 672, 191, 41, 8], 4)))
    assert same_distribution(counts, published)


@pytest.mark.parametrize(("count", "length"), [(4, 242), (6, 316), (8, 348)])
def test_perfect_hard_has_xlm_cores_path_lengths(count, length):
    rows = row_stream(PlanningSettings(min_subgoals=count, max_subgoals=count), "train").head(4000)
    assert mean(len(row.path) for row in rows) == pytest.approx(length, rel=0.015)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "tier", "length", "plain_share"),
    [
        ("imperfect", "easy", 31, 0.14),
        ("imperfect", "medium", 43, 0.10),
        ("imperfect", "hard", 56, 0.10),
        ("braided", "easy", 41, 0.14),
        ("braided", "medium", 45, 0.10),
        ("braided", "hard", 67, 0.10),
    ],
)
def test_path_first_has_xlm_cores_figures(family, tier, length, plain_share):
    settings = PlanningSettings(family=family, tier=tier)
    rows = row_stream(settings, "train").head(12_000)
    graph = grid_graph(settings.maze.grid.tolist())
    shortest = {
        ends: nx.shortest_path_length(graph, *ends) for ends in {(r.path[0], r.path[-1]) for r in rows}
    }
    plain = [len(row.path) == shortest[row.path[0], row.path[-1]] + 1 for row in rows]
    assert mean(len(row.path) for row in rows) == pytest.approx(length, rel=0.06)
    assert mean(plain) == pytest.approx(plain_share, abs=0.01)


@pytest.mark.slow
def test_path_first_places_subgoals_uniformly():
    settings = PlanningSettings(family="braided", min_subgoals=4, max_subgoals=6)
    rows = [row for row in row_stream(settings, "train").head(9000) if len(row.path) > 20]
    assert stats.chisquare(list(Counter(len(row.subgoals) for row in rows).values())).pvalue > UNLIKELY
    shares = np.array([(at - 0.5) / (len(row.path) - 2) for row in rows for at in row.subgoal_pos[1:-1]])
    assert np.histogram(shares, 5, (0, 1))[0] / len(shares) == pytest.approx([0.2] * 5, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("wanted", [3, 12])
def test_detours_come_as_often_as_from_plain_draws(wanted):
    settings = PlanningSettings(family="braided", maze_size=5, paths_per_pair=wanted + 1)
    maze, plain = settings.maze, PlainSampler(settings)
    graph, distance = grid_graph(maze.grid.tolist()), all_distances(maze)
    # With one shortest path and detours judged by stretch and length, how ties are broken plays no part.
    pairs = [(a, b) for a in distance for b in distance if 12 <= distance[a][b] <= 14]
    start, end = next(pair for pair in pairs if len(list(nx.all_shortest_paths(graph, *pair))) == 1)
    path = nx.shortest_path(graph, start, end)

    def stretch(detour):
        replaced = [position for position, cell in enumerate(path) if cell not in detour]
        return replaced[0], replaced[-1], len(detour)

    keys = words(3, 2, 1500)
    routes = Flood(maze, np.array([start]), np.array([end])).trace(np.zeros(1500, int), keys[0])
    found = find_detours(maze, routes, keys[1], wanted, maze.size)
    assert {tuple(cells_of(variants[0])) for variants in found} == {tuple(path)}
    ours = Counter(stretch(cells_of(detour)) for variants in found for detour in variants[1:])
    theirs = Counter(stretch(detour) for _ in range(150) for detour in plain.detours(path))
    assert len(ours) >= 4
    assert set(theirs) == set(ours)
    assert ours.total() / 1500 == pytest.approx(theirs.total() / 150, rel=0.04)
    assert same_distribution(ours, theirs)


@pytest.mark.parametrize("family", ["imperfect", "braided"])
def test_floods_agree_with_networkx_round_blocked_cells(family):
    maze = PlanningSettings(family=family, maze_size=7).maze
    graph, rng = grid_graph(maze.grid.tolist()), np.random.default_rng(0)
    picks = np.array([rng.choice(maze.free_cells, 14, replace=False) for _ in range(2200)])
    flood = Flood(
        maze, picks[:, 0], picks[:, 1], (np.repeat(np.arange(len(picks)), 12), picks[:, 2:].ravel())
    )
    arrived = np.flatnonzero(flood.moves > 0)
    traced = flood.trace(arrived, words(0, 1, len(arrived))[0])
    routes = dict(
        zip(arrived.tolist(), zip(map(cells_of, traced.packed()), traced.tied, strict=True), strict=True)
    )
    assert 0 < len(routes) < len(picks)
    for search in range(0, len(picks), 11):
        start, end, *blocked = picks[search].tolist()
        rest = nx.restricted_view(graph, blocked, [])
        if nx.has_path(rest, start, end):
            shortest = list(nx.all_shortest_paths(rest, start, end))
            assert routes[search][0] in shortest
            assert routes[search][1] == (len(shortest) > 1)
        else:
            assert search not in routes


def test_ties_are_broken_every_way():
    maze = PlanningSettings(family="imperfect", maze_size=3, door_fraction=1).maze
    start, end = maze.free_cells[0], maze.free_cells[-1]
    routes = Flood(maze, np.array([start]), np.array([end])).trace(np.zeros(5000, int), words(0, 1, 5000)[0])
    expected = set(map(tuple, nx.all_shortest_paths(grid_graph(maze.grid.tolist()), start, end)))
    assert len(expected) > 5
    assert {tuple(cells_of(route)) for route in routes.packed()} == expected
