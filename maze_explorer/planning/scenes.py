"""One row with what can be derived from it, and the scenes of a row and of a split."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Mark, Scene, blend
from maze_explorer.drawing.walk import draw_walk, leg_colours
from maze_explorer.maze.carvers import carve
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.loops import has_loops
from maze_explorer.maze.search import count_cycles, distances
from maze_explorer.planning.detours import Detour, closest_shortest_route, find_detours
from maze_explorer.planning.example import TOKEN_OFFSET, Example
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.planning.statistics import Summary

WAVELENGTH = 12


@dataclass(frozen=True)
class RowFacts:
    example: Example
    route: list[int]
    detours: list[Detour]
    optimum: int
    """The cells of a shortest walk through the subgoals."""
    opened: list[int]


def row_facts(example: Example, settings: PlanningSettings | None) -> RowFacts:
    """`settings` are those of the maze, where they are known."""
    maze = example.maze
    route = closest_shortest_route(maze, example.path)
    gaps = [distances(maze, start)[end] for start, end in pairwise(example.subgoals)]
    opened = []
    if settings is not None and has_loops(settings.family):
        tree = carve("perfect", settings.tier_config.maze_size, settings.seed)
        opened = np.flatnonzero(tree.grid != maze.grid).tolist()
    return RowFacts(example, route, find_detours(example.path, route), sum(gaps) + 1, opened)


@lru_cache(maxsize=8)
def maze_facts(maze: Maze) -> dict[str, str]:
    return {
        "Grid": f"{maze.height} × {maze.width}",
        "Free cells": f"{len(maze.free_cells):,}",
        "Cycles": f"{count_cycles(maze):,}",
        "Dead ends": f"{len(maze.dead_ends):,}",
    }


def maze_scene(maze: Maze, palette: Palette) -> Scene:
    """A bare maze, whose cells name themselves when hovered."""
    tooltips = {"cell": "0", "row, column": "place", "token id": str(TOKEN_OFFSET), "path positions": "steps"}
    return Scene(maze, palette, tooltips=tooltips)


def example_scene(shown: RowFacts, layers: Collection[str], wave_from: int, palette: Palette) -> Scene:
    example = shown.example
    scene = maze_scene(example.maze, palette)
    if "wave" in layers:
        _draw_wave(scene, example.subgoals[wave_from - 1])
    elif "detours" in layers:
        scene.tint((cell for detour in shown.detours for cell in detour.cells[1:-1]), palette.detour)
        scene.tint((cell for detour in shown.detours for cell in detour.replaces[1:-1]), palette.replaced)
    if "opened" in layers:
        scene.tint(shown.opened, palette.opened)
    colours = leg_colours(example.path, example.subgoal_pos, palette.legs) or [palette.legs[0]]
    if "path" in layers:
        draw_walk(scene, example.path, example.subgoal_pos[: len(colours)], colours)
    if "route" in layers:
        scene.trace("route", shown.route, palette.ink, 0.085, "dashed")
    if "subgoals" in layers:
        for leg, cell in enumerate(example.subgoals):
            look = (colours[leg], "circle") if leg < len(colours) else (palette.ink, "square")
            scene.badge("subgoals", scene.centre(cell), str(leg + 1), *look)
    return scene


def draw_training_path(scene: Scene, path: Sequence[int], stretch: Sequence[int]) -> None:
    """As a band under the other lines."""
    above, scene.lines = scene.lines, []
    for cells, share in ((path, 0.22), (stretch, 0.5)):
        scene.trace("train", cells, blend(scene.palette.legs[3], scene.palette.floor, share), 0.85)
    scene.lines += above


def _draw_wave(scene: Scene, source: int) -> None:
    moves = np.array(distances(scene.maze, source), np.float32)
    moves[moves < 0] = np.nan
    scene.values = moves
    scene.tooltips["BFS distance"] = "value"
    scene.shade(moves / np.nanmax(moves, initial=1), scene.palette.wave)
    # Dots at even intervals let the eye count the distance.
    for cell in np.flatnonzero(moves % WAVELENGTH == 0).tolist():
        scene.marks.append(Mark("wave", *scene.centre(cell), "circle", 0.28, scene.palette.muted))


def visits_scene(maze: Maze, summary: Summary, palette: Palette) -> Scene:
    scene = maze_scene(maze, palette)
    visits = np.where(maze.grid.ravel(), np.nan, summary.visits).astype(np.float32)
    scene.values = visits
    scene.tooltips["visits"] = "value"
    del scene.tooltips["path positions"]
    scene.shade(visits / np.nanmax(visits, initial=1), palette.ramp)
    return scene
