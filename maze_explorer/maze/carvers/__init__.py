"""The ways to carve a tree, to which a family adds its loops.

A carver turns a size m and a random stream into a (2m+1) x (2m+1) grid, with a byte for each cell. Rooms lie
at odd rows and columns, and walls run along even ones. None imports numpy, because --help lists their names.
"""

from collections.abc import Callable
from random import Random

from maze_explorer.maze.carvers import dfs, division, kruskal, wilson

CARVERS: dict[str, Callable[[int, Random], bytes]] = {
    "division": division.carve,
    "dfs": dfs.carve,
    "wilson": wilson.carve,
    "kruskal": kruskal.carve,
}
