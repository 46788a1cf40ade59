from itertools import islice, pairwise

import networkx as nx
import pytest

import maze_explorer as mx
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.detours import Detour, closest_shortest_route, find_detours
from tests.oracles import grid_graph

RING = Maze.from_rows(["...", ".#.", "..."])


def test_a_tie_is_no_detour():
    for walk in ([0, 1, 2, 5, 8], [0, 3, 6, 7, 8]):
        assert closest_shortest_route(RING, walk) == walk
        assert find_detours(walk, walk) == []


def test_the_long_way_round_and_a_side_trip():
    assert find_detours([0, 3, 6, 7, 8, 5, 2], [0, 1, 2]) == [Detour((0, 3, 6, 7, 8, 5, 2), (0, 1, 2))]
    assert find_detours([0, 3, 0, 1, 2], [0, 1, 2]) == [Detour((0, 3, 0), (0,))]


def test_ends_that_are_not_joined_have_no_route():
    assert closest_shortest_route(Maze.from_text(".#."), [0, 2]) == []


@pytest.mark.slow
@pytest.mark.parametrize("strategy", ["subgoals_first", "path_first"])
@pytest.mark.parametrize("family", ["perfect", "imperfect", "braided"])
def test_detours_account_for_every_extra_move(family, strategy):
    settings = mx.PlanningSettings(family=family, tier="easy", strategy=strategy)
    graph = grid_graph(settings.maze.grid)
    for row in islice(mx.examples(settings), 100):
        route = closest_shortest_route(row.maze, row.path)
        assert all(graph.has_edge(*move) for move in pairwise(route))
        assert len(route) == 1 + nx.shortest_path_length(graph, row.path[0], row.path[-1])
        extra = [len(detour.cells) - len(detour.replaces) for detour in find_detours(row.path, route)]
        assert sum(extra) == len(row.path) - len(route)
