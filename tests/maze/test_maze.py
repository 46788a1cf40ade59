import hashlib
import json

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze_explorer.maze import FAMILIES
from maze_explorer.maze.carvers import CARVERS
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.making import carve
from maze_explorer.maze.search import count_cycles, distances, route_through, search, shortest_path
from tests.oracles import grid_graph, solves

TOY = """
#####
#.#.#
#.###
#...#
#####
"""
mazes = st.builds(carve, st.sampled_from(FAMILIES), st.integers(2, 8), st.integers(0, 2**53 - 1))


def test_mazes_equal_xlm_cores(reference):
    cases = [json.loads(line) for line in (reference / "planning/grids.jsonl").read_text().splitlines()]
    assert len(cases) == 36
    for case in cases:
        keys = ("family", "maze_size", "seed", "door_fraction", "braid_fraction")
        maze = carve(*(case[key] for key in keys))
        assert ["".join(map(str, row)) for row in maze.grid.tolist()] == case["rows"]


@pytest.mark.parametrize(
    ("family", "digest"),
    [("perfect", "453efc844c1025be"), ("imperfect", "40a308dc793a4585"), ("braided", "c846f6f63abc300d")],
)
def test_default_hard_mazes_have_xlm_cores_digests(family, digest):
    assert hashlib.sha256(carve(family, 20, 2025).walls).hexdigest()[:16] == digest


@given(st.integers(2, 10), st.integers(0, 2**53 - 1))
def test_families_have_their_shapes(size, seed):
    perfect, imperfect, braided = (grid_graph(carve(family, size, seed).grid) for family in FAMILIES)
    assert nx.is_tree(perfect)
    assert set(perfect) <= set(imperfect) and set(perfect) <= set(braided)
    assert min(degree for _, degree in braided.degree) >= 2


@pytest.mark.slow
@given(mazes, st.data())
def test_search_agrees_with_networkx(maze, data):
    graph = grid_graph(maze.grid)
    stops = data.draw(st.lists(st.sampled_from(maze.free_cells), min_size=2, max_size=4, unique=True))
    found = {cell: steps for cell, steps in enumerate(distances(maze, stops[0])) if steps >= 0}
    assert found == nx.single_source_shortest_path_length(graph, stops[0])
    near = search(maze.neighbours, maze.size, stops[0], limit=3).order
    assert set(near) == {cell for cell, steps in found.items() if steps <= 3}
    walk, positions = route_through(maze, stops)
    assert solves(graph, walk, stops)
    assert [walk[position] for position in positions] == stops
    assert positions[1] == found[stops[1]]
    assert count_cycles(maze) == len(nx.cycle_basis(graph))


def test_toy_maze():
    maze = Maze.from_text(TOY)
    assert str(maze) == TOY.strip()
    assert shortest_path(maze, 6, 18) == [6, 11, 16, 17, 18]
    assert shortest_path(maze, 6, 8) is None
    assert maze.dead_ends == (6, 18)
    assert count_cycles(maze) == 0


@given(st.sampled_from(list(CARVERS)), st.integers(2, 10), st.integers(0, 2**53 - 1))
def test_every_carver_gives_a_walled_tree_through_all_rooms(carver, size, seed):
    grid = carve("perfect", size, seed, carver=carver).grid
    assert grid.shape == (2 * size + 1, 2 * size + 1)
    assert grid[[0, -1]].all() and grid[:, [0, -1]].all() and not grid[1::2, 1::2].any()
    assert nx.is_tree(grid_graph(grid))


def test_moves_do_not_wrap_round_a_grid_without_a_border():
    assert Maze.from_text("#.\n.#").neighbours[1] == ()


@pytest.mark.parametrize("grid", [[], [[0, 1], [0]], [[0, 2]], [["0"]], [0, 1], None])
def test_bad_grids_are_refused(grid):
    with pytest.raises(ValueError, match="grid"):
        Maze.from_grid(grid)
