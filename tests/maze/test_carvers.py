"""Each carver's defining property, on graphs that networkx builds from the grids."""

from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.stats import chisquare

from maze_explorer.maze.making import carve, scatter


def tree(carver, size, seed):
    grid = carve("perfect", size, seed, carver=carver).grid
    lattice = nx.grid_2d_graph(size, size)
    return nx.Graph((a, b) for a, b in lattice.edges if not grid[a[0] + b[0] + 1, a[1] + b[1] + 1])


def shapes(carver, size, draws):
    return Counter(frozenset(map(frozenset, tree(carver, size, seed).edges)) for seed in range(draws))


def is_depth_first(graph, size):
    """From some root, every closed wall parts a room from one of its ancestors."""
    closed = [edge for edge in nx.grid_2d_graph(size, size).edges if not graph.has_edge(*edge)]
    routes = (nx.shortest_path(graph, root) for root in graph)
    return any(all(a in to[b] or b in to[a] for a, b in closed) for to in routes)


def is_divided(walls):
    """One straight wall with a single gap cuts each chamber in two."""
    if min(walls.shape) == 1:
        return not walls.any()
    return any(
        (side[cut] == 0).sum() == 1 and is_divided(side[:cut]) and is_divided(side[cut + 1 :])
        for side in (walls, walls.T)
        for cut in range(1, len(side), 2)
    )


@pytest.mark.parametrize("carver", ["division", "dfs", "wilson", "kruskal"])
def test_only_dfs_gives_depth_first_trees_and_only_division_divided_ones(carver):
    depth_first = [is_depth_first(tree(carver, 7, seed), 7) for seed in range(10)]
    divided = [is_divided(carve("perfect", 7, seed, carver=carver).grid[1:-1, 1:-1]) for seed in range(10)]
    assert (set(depth_first), set(divided)) == ({carver == "dfs"}, {carver == "division"})


@pytest.mark.slow
def test_wilson_is_uniform_over_the_192_trees_of_three_rooms_a_side():
    counts = shapes("wilson", 3, 6000)
    assert len(counts) == round(nx.number_of_spanning_trees(nx.grid_2d_graph(3, 3))) == 192
    assert chisquare(list(counts.values())).pvalue > 0.01


@pytest.mark.slow
def test_kruskal_gives_the_least_tree_under_random_weights():
    """Told by the centre's links, which are more than in a uniform tree."""
    rng, lattice, draws = np.random.default_rng(0), nx.grid_2d_graph(3, 3), 6000

    def least():
        nx.set_edge_attributes(lattice, dict(zip(lattice.edges, rng.random(12), strict=True)), "weight")
        return nx.minimum_spanning_tree(lattice)

    expected = np.mean([least().degree[1, 1] for _ in range(draws)])
    ours, uniform = (
        np.mean([tree(each, 3, n).degree[1, 1] for n in range(draws)]) for each in ("kruskal", "wilson")
    )
    assert abs(ours - expected) < 0.035 < abs(uniform - expected)


def test_obstacles_have_their_share_of_walls_and_no_border():
    grids = np.array([scatter(10, seed, 0.35).grid for seed in range(400)])
    assert set(grids.sum(axis=(1, 2))) == {35}
    assert np.abs(grids.mean(axis=0) - 0.35).max() < 0.09


def test_the_digest_is_equal_exactly_for_turned_and_mirrored_mazes():
    mazes = [scatter(3, seed, 0.4) for seed in range(60)]
    for one, other in combinations(mazes, 2):
        views = (np.rot90(side, turns) for side in (one.grid, one.grid.T) for turns in range(4))
        assert (one.digest == other.digest) == any((view == other.grid).all() for view in views)
