"""Solvers and checkers that share no code with the package."""

from itertools import pairwise

import networkx as nx


def grid_graph(grid):
    """The free cells of rows of 0 and 1, as a networkx graph on r * width + c."""
    height, width = len(grid), len(grid[0])
    graph = nx.grid_2d_graph(height, width)
    graph.remove_nodes_from([(r, c) for r in range(height) for c in range(width) if grid[r][c]])
    return nx.relabel_nodes(graph, lambda node: node[0] * width + node[1])


def solves(graph, path, subgoals):
    remaining = iter(path)
    return (
        len(path) > 0
        and len(subgoals) > 0
        and all(cell in graph for cell in path)
        and all(graph.has_edge(a, b) for a, b in pairwise(path))
        and all(subgoal in remaining for subgoal in subgoals)
    )
