"""A predicted walk on its maze, over the target."""

from collections.abc import Collection

from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import CLEAR, Mark, Scene, blend
from maze_explorer.drawing.walk import draw_walk
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import around
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.verdict import Drawn, Verdict
from maze_explorer.planning.scenes import maze_scene

STATUS_SHAPES = {"reached": "circle", "out_of_order": "diamond", "missed": "square"}


def status_colour(status: str, palette: Palette) -> str:
    return {"reached": palette.good, "out_of_order": palette.warn, "missed": palette.bad}[status]


def touching(maze: Maze, cells: Collection[int]) -> list[tuple[int, int]]:
    return [
        (cell, other)
        for cell in sorted(cells)
        for other in around(maze)[cell]
        if other > cell and other in cells
    ]


def _draw_marks(scene: Scene, verdict: Verdict, drawn: Drawn) -> None:
    """Those that are no part of the route, which has its line already."""
    maze, palette = verdict.maze, scene.palette
    scene.tint(drawn.redrawn, palette.opened)
    on_walls = [cell for cell in drawn.marks if maze.walls[cell]]
    loose = set(drawn.marks).difference(verdict.cells, on_walls)
    colour = palette.bad if drawn.strays else palette.legs[0]
    for pair in touching(maze, loose if drawn.strays else {*loose, *verdict.subgoals}):
        scene.trace("marks", pair, colour, 0.3)
    for cell in sorted(loose):
        scene.marks.append(
            Mark("stray" if drawn.strays else "mark", *scene.centre(cell), "circle", 0.5, colour)
        )
    for cell in on_walls:
        scene.marks.append(Mark("wall", *scene.centre(cell), "square", 0.7, palette.bad))
    for cell in drawn.gaps:
        scene.marks.append(
            Mark(
                "gap",
                *scene.centre(cell),
                "circle",
                1,
                blend(palette.bad, palette.floor, 0.4),
                palette.bad,
                outline_width=2.5,
            )
        )


def verdict_scene(verdict: Verdict, target: Example | None, palette: Palette) -> Scene:
    scene, cells = maze_scene(verdict.maze, palette), verdict.cells
    on_grid = range(verdict.maze.size)
    if target is not None:
        scene.trace("target", target.path, blend(palette.warn, palette.floor, 0.28), 0.78)
    draw_walk(scene, cells, [0], palette.legs[:1])
    if verdict.drawn:
        _draw_marks(scene, verdict, verdict.drawn)
    for stop, shape in zip((*scene.stops[:1], *scene.stops[-1:]), ("circle", "square"), strict=False):
        scene.marks.append(Mark("ends", stop.x, stop.y, shape, 0.62, palette.legs[0], palette.floor))
    for number, (cell, status) in enumerate(zip(verdict.subgoals, verdict.subgoal_status, strict=True), 1):
        if cell in on_grid:
            size = 1.7 if status == "out_of_order" else 1.15
            scene.badge(
                status,
                scene.centre(cell),
                str(number),
                status_colour(status, palette),
                STATUS_SHAPES[status],
                size,
            )
    if verdict.first_bad_step is not None:
        # A bad token has no place in the grid, so the cell before it is marked.
        before = reversed(cells[: verdict.first_bad_step + 1])
        if (bad := next((cell for cell in before if cell in on_grid), None)) is not None:
            scene.marks.append(
                Mark(
                    "first_bad_step", *scene.centre(bad), "circle", 1.75, CLEAR, palette.bad, outline_width=3
                )
            )
    return scene
