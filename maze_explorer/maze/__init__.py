"""The grid that both tasks share: carving, search and plain pictures."""

from maze_explorer.maze.loops import FAMILY_LOOPS

FAMILIES = tuple(FAMILY_LOOPS)
TIERS = ("easy", "medium", "hard")
