"""One row with what can be derived from it, and the scenes of a row and of a split."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Line, Mark, Scene, blend
from maze_explorer.drawing.walk import draw_walk, leg_colours
from maze_explorer.maze.grid import Maze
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
    opened: list[int] | None
    """None where the tree that the maze came from is not known."""
    asked: Sequence[int]
    """The subgoals, with any that are cut off."""

    @property
    def cut_off(self) -> list[int]:
        """Their numbers, from 1."""
        return [number for number, cell in enumerate(self.asked, 1) if cell not in self.example.subgoals]


def row_facts(example: Example, settings: PlanningSettings | None, asked: Sequence[int] = ()) -> RowFacts:
    """`settings` are those of the maze, where they are known."""
    maze = example.maze
    route = closest_shortest_route(maze, example.path) if example.path else []
    gaps = [distances(maze, start)[end] for start, end in pairwise(example.subgoals)]
    opened = None
    if settings and settings.is_carved and not example.frame:
        tree = replace(settings, family="perfect").maze
        opened = np.flatnonzero(tree.grid != maze.grid).tolist()
    return RowFacts(
        example,
        route,
        find_detours(example.path, route),
        sum(gaps) + bool(route),
        opened,
        asked or example.subgoals,
    )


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
    scene, right, bottom = Scene(maze, palette, tooltips=tooltips), maze.width - 0.5, maze.height - 0.5
    if maze.side == max(maze.height, maze.width):  # No border shows where it ends.
        xs, ys = (-0.5, right, right, -0.5, -0.5), (-0.5, -0.5, bottom, bottom, -0.5)
        scene.lines.append(Line("edge", xs, ys, palette.wall, 0.08))
    return scene


def name_tokens(scene: Scene, row: Example) -> None:
    """On a grid that is narrower than its dataset's widest, a token id is no longer its cell plus 7."""
    if row.maze.width != row.board.width:
        scene.tooltips["token id"] = f"id{row.board.width}"


def example_scene(shown: RowFacts, layers: Collection[str], wave_from: int, palette: Palette) -> Scene:
    example = shown.example
    scene = maze_scene(example.maze, palette)
    name_tokens(scene, example)
    if "wave" in layers and example.subgoals:
        _draw_wave(scene, example.subgoals[wave_from - 1])
        # The wave has the cells' colours, so detours become bands on it.
        for detour in shown.detours if "detours" in layers else ():
            scene.trace("detours", detour.replaces, blend(palette.legs[4], palette.replaced, 0.45), 0.72)
            scene.trace("detours", detour.cells, blend(palette.warn, palette.detour, 0.35), 0.72)
    elif "detours" in layers:
        scene.tint((cell for detour in shown.detours for cell in detour.cells[1:-1]), palette.detour)
        scene.tint((cell for detour in shown.detours for cell in detour.replaces[1:-1]), palette.replaced)
    if "opened" in layers:
        scene.tint(shown.opened or (), palette.opened)
    colours = leg_colours(example.path, example.subgoal_pos, palette.legs) or [palette.legs[0]]
    if "path" in layers:
        draw_walk(scene, example.path, example.subgoal_pos[: len(colours)], colours)
    if "route" in layers:
        scene.trace("route", shown.route, palette.ink, 0.085, "dashed")
    if "subgoals" in layers:
        for leg, cell in enumerate(example.subgoals):
            look = (colours[leg], "circle") if leg < len(colours) else (palette.ink, "square")
            scene.badge(
                "subgoals",
                scene.centre(cell),
                str(shown.asked.index(cell) + 1 if shown.cut_off else leg + 1),
                *look,
            )
    for number in shown.cut_off:
        scene.badge(
            "cut_off", scene.centre(shown.asked[number - 1]), str(number), palette.bad, "diamond", 1.9
        )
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


def sheet_scene(mazes: Sequence[Maze], palette: Palette) -> Scene:
    """Up to nine side by side."""
    across, side = (
        math.isqrt(min(len(mazes), 9) - 1) + 1,
        max(max(each.height, each.width) for each in mazes[:9]) + 2,
    )
    grid = np.zeros((-(-len(mazes[:9]) // across) * side, across * side), np.uint8)
    gaps = np.ones_like(grid)
    for place, maze in enumerate(mazes[:9]):
        top, left = (
            side * at + (side - own) // 2
            for at, own in zip(divmod(place, across), maze.grid.shape, strict=True)
        )
        grid[top : top + maze.height, left : left + maze.width] = maze.grid
        gaps[top : top + maze.height, left : left + maze.width] = 0
    scene = Scene(Maze.from_grid(grid), palette)
    scene.tint(np.flatnonzero(gaps).tolist(), palette.page)
    return scene


def visits_scene(maze: Maze, summary: Summary, palette: Palette) -> Scene:
    scene = maze_scene(maze, palette)
    visits = np.where(maze.grid.ravel(), np.nan, summary.visits).astype(np.float32)
    scene.values = visits
    scene.tooltips["visits"] = "value"
    del scene.tooltips["path positions"]
    scene.shade(visits / np.nanmax(visits, initial=1), palette.ramp)
    return scene
