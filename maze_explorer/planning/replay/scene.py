"""A decode history on its maze. Each frame is one step of the scene, and the whole scene is the verdict."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import TypeVar

import numpy as np

from maze_explorer.drawing.scene import Line, Mark, Scene, Stop
from maze_explorer.planning.judge.drawn import route_in
from maze_explorer.planning.judge.scene import touching
from maze_explorer.planning.judge.verdict import Verdict
from maze_explorer.planning.replay.edits import Replay
from maze_explorer.planning.tokens import MASK
from maze_explorer.plurals import counted

Shape = TypeVar("Shape", bound=Hashable)

_MOST_MASKS = 8
_MOST_VALID = 20


def add_replay(scene: Scene, verdict: Verdict, replay: Replay) -> None:
    """To the verdict's scene. An unfinished sequence has gaps, so none is drawn as a fault."""
    palette, on_grid, end = scene.palette, range(scene.maze.size), len(replay)
    scene.lines = [
        line if line.layer in ("target", "edge") else line._replace(step=end) for line in scene.lines
    ]
    verdict_marks = [mark._replace(step=end) for mark in scene.marks]
    scene.marks, scene.strokes = [], []
    frames = list(replay.sequences())

    links = partial(_touching, verdict) if verdict.drawn else _links
    for (a, b, masks), first, last in _lifetimes(frames, links):
        if a in on_grid and b in on_grid and (a != b or masks):
            _draw_link(scene, a, b, masks, first, last)
    for cell, first, last in _lifetimes(frames, set):
        if cell in on_grid:
            colour = palette.legs[0] if scene.maze.is_free(cell) else palette.bad
            # A line too short to see leaves its round ends, and a valid path can cover those.
            x, y = scene.centre(cell)
            scene.lines.append(Line("cell", (x, x + 0.01), (y, y), colour, 0.44, "solid", first, last))
    for frame in replay.valid[:_MOST_VALID]:
        cells = route_in(verdict.maze, verdict.subgoals, frames[frame]) if verdict.drawn else frames[frame]
        scene.trace("valid", cells, palette.good, 0.52, step=frame, until=frame)
    for number, cell in enumerate(verdict.subgoals, 1):
        if cell in on_grid:
            scene.badge("subgoals", scene.centre(cell), str(number), palette.muted, size=1.15, until=end - 1)
    scene.marks += verdict_marks
    scene.stops = [
        Stop(cell, *scene.centre(cell), frame)
        for frame, edits in enumerate(replay.edits)
        for edit in edits
        for cell in edit.inserted
        if frame and cell in on_grid
    ]
    scene.tooltips["inserted in frame"] = scene.tooltips.pop("path positions")


def shade_by_order(scene: Scene, verdict: Verdict, replay: Replay) -> None:
    """Each cell of the result by how late it was first inserted."""
    frames = np.full(scene.maze.size, np.nan)
    for cell, frame in zip(verdict.cells, replay.births, strict=True):
        if 0 <= cell < scene.maze.size:
            frames[cell] = np.fmin(frames[cell], frame)
    scene.shade(frames / np.nanmax(frames, initial=1), scene.palette.order)


def frame_caption(replay: Replay, frame: int) -> str:
    state = ": first valid" if frame == replay.first_valid else ": valid" if frame in replay.valid else ""
    masks = replay.masks[frame]
    return f"Frame {frame} of {len(replay) - 1}{state}" + (f", {counted(masks, 'mask')}" if masks else "")


def _touching(verdict: Verdict, marks: Sequence[int]) -> Iterable[tuple[int, int, int]]:
    return ((a, b, 0) for a, b in touching(verdict.maze, {*marks, *verdict.subgoals}))


def _links(cells: Sequence[int]) -> Iterable[tuple[int, int, int]]:
    """Each cell with the next, and the masks between them."""
    if MASK not in cells:
        return zip(cells, cells[1:], [0] * len(cells), strict=False)
    places = [place for place, cell in enumerate(cells) if cell != MASK]
    return ((cells[a], cells[b], b - a - 1) for a, b in pairwise(places))


def _lifetimes(
    frames: Sequence[Sequence[int]], shapes_of: Callable[[Sequence[int]], Iterable[Shape]]
) -> Iterator[tuple[Shape, int, int]]:
    """Each shape with the first and the last of a stretch of frames that have it."""
    since: dict[Shape, int] = {}
    before: set[Shape] = set()
    for frame, cells in enumerate([*frames, ()]):
        now = set(shapes_of(cells))
        for shape in now ^ before:
            if shape in now:
                since[shape] = frame
            else:
                yield shape, since.pop(shape), frame - 1
        before = now


def _draw_link(scene: Scene, a: int, b: int, masks: int, first: int, last: int) -> None:
    palette, ((x0, y0), (x1, y1)) = scene.palette, map(scene.centre, (a, b))
    if abs(x1 - x0) + abs(y1 - y0) == 1 and not masks:
        scene.lines.append(Line("joined", (x0, x1), (y0, y1), palette.legs[0], 0.3, "solid", first, last))
        return
    scene.lines.append(Line("gap", (x0, x1), (y0, y1), palette.muted, 0.09, "dashed", first, last))
    shown = min(masks, _MOST_MASKS)
    for share in np.arange(1, shown + 1) / (shown + 1):
        at = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
        scene.marks.append(Mark("mask", *at, "square", 0.4, palette.legs[3], step=first, until=last))
