"""Solvers and checkers that share no code with the package."""

from itertools import combinations, pairwise

import networkx as nx
import numpy as np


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


def least_difference(colours, of=None):
    """The CIE76 distance of the closest two colours, one of them in `of`. About 2 is just noticeable."""

    def lab(colour):
        shares = np.array(list(bytes.fromhex(colour[1:]))) / 255
        linear = np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)
        to_xyz = [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]]
        xyz = np.dot(to_xyz, linear) / [0.9505, 1, 1.089]
        x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
        return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])

    pairs = (pair for pair in combinations(colours, 2) if of is None or set(pair) & set(of))
    return min(np.linalg.norm(lab(one) - lab(other)) for one, other in pairs)
