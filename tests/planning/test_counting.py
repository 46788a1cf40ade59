from itertools import combinations, permutations
from math import inf

import networkx as nx
import pytest

from maze_explorer.planning.sampling.counting import most_sequences
from maze_explorer.planning.settings import PlanningSettings
from tests.oracles import grid_graph


@pytest.mark.slow
@pytest.mark.parametrize(("family", "cap", "slack"), [("perfect", 99, 1), ("braided", 6, 1.2)])
def test_the_bound_is_exact_in_a_tree_and_close_under_a_short_cap(family, cap, slack):
    settings = PlanningSettings(family=family, tier="easy", maze_size=4, max_path_length=cap)
    graph = grid_graph(settings.maze.grid.tolist())
    sequences = {
        (start, *inner, end)
        for start, end in permutations(graph, 2)
        for path in nx.all_simple_paths(graph, start, end, cap - 1)
        for count in range(3)
        for inner in combinations(path[1:-1], count)
    }
    bound = most_sequences(settings.maze, settings.tier_config, enough=inf)
    assert len(sequences) <= bound <= slack * len(sequences)
