"""A walk on the canvas. Passes along one corridor get lanes of their own, like lines on a metro map."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from maze_explorer.drawing.scene import ALWAYS, Line, Mark, Scene, Stop, Stroke

MOST_STEPS = 20_000
_CORRIDOR = 0.9
_WIDEST = 0.3
_ARROW_EVERY = 6


class _Lane(NamedTuple):
    """How far one move runs from the middle of its corridor."""

    dx: float = 0.0
    dy: float = 0.0
    width: float = _WIDEST


def draw_walk(scene: Scene, cells: Sequence[int], leg_starts: Sequence[int], colours: Sequence[str]) -> None:
    """Leg i leaves step `leg_starts[i]` in `colours[i]`. What is no move is a dashed arc.

    Values outside the grid are passed over.
    """
    at = {
        step: scene.centre(cell)
        for step, cell in enumerate(cells[:MOST_STEPS])
        if 0 <= cell < scene.maze.size
    }
    lanes = _lanes(at)
    ends = {step: _ends(at, lanes, step) for step in at}
    scene.stops += [Stop(cells[step], *ends[step][0], step) for step in at]
    for before, step in pairwise(at):
        colour = colours[max(0, bisect_left(leg_starts, step) - 1)]
        if step in lanes:
            (arrival, start), end, width = ends[before], ends[step][0], lanes[step].width
            if arrival != start:
                scene.strokes.append(Stroke(*arrival, *start, colour, width, step))
            scene.strokes.append(Stroke(*start, *end, colour, width, step))
            if step % _ARROW_EVERY == _ARROW_EVERY // 2:
                _draw_arrow(scene, start, end, colour, width, step)
        elif at[before] != at[step]:
            _draw_jump(scene, at[before], at[step])
    _join_strokes(scene)


def leg_colours(cells: Sequence[int], stops: Sequence[int], colours: Sequence[str]) -> list[str]:
    """A colour for each leg between `stops`. Legs that share a cell differ, as long as the colours last."""
    used: dict[str, set[int]] = {colour: set() for colour in colours}
    chosen = []
    for start, end in pairwise(stops):
        leg = set(cells[start : end + 1])
        chosen.append(min(used, key=lambda colour: len(used[colour] & leg)))
        # Going to the back of the queue makes the colours take turns.
        used[chosen[-1]] = used.pop(chosen[-1]) | leg
    return chosen


def _lanes(at: dict[int, tuple[int, int]]) -> dict[int, _Lane]:
    """By the step that each move ends on. Traffic keeps right and later passes go further out,
    so lanes keep their order round a corner."""
    passes = defaultdict(list)
    for step, there in at.items():
        here = at.get(step - 1)
        if here and math.dist(here, there) == 1:
            passes[min(here, there), max(here, there)].append(step if here < there else -step)
    lanes = {}
    for ((x0, y0), (x1, y1)), steps in passes.items():
        spacing = min(_WIDEST + 0.1, _CORRIDOR / len(steps))
        for rank, step in enumerate(sorted(steps)):
            shift = (rank - (len(steps) - 1) / 2) * spacing
            lanes[abs(step)] = _Lane((y0 - y1) * shift, (x1 - x0) * shift, min(_WIDEST, 0.72 * spacing))
    return lanes


def _ends(at: dict[int, tuple[int, int]], lanes: dict[int, _Lane], step: int) -> list[tuple[float, float]]:
    """Where the walk arrives in a cell and where it leaves. The two differ only when it turns back."""
    x, y = at[step]
    coming = lanes.get(step) or lanes.get(step + 1) or _Lane()
    going = lanes.get(step + 1) or coming
    share = 0.5
    if step in lanes and step + 1 in lanes:
        before, after = at[step - 1], at[step + 1]
        if before == after:
            return [(x + lane.dx, y + lane.dy) for lane in (coming, going)]
        if before[0] != after[0] and before[1] != after[1]:
            share = 1
    return [(x + share * (coming.dx + going.dx), y + share * (coming.dy + going.dy))] * 2


def _join_strokes(scene: Scene) -> None:
    """Whole lines look smoother than a row of strokes."""
    runs: list[list[Stroke]] = []
    for stroke in scene.strokes:
        last = runs[-1][-1] if runs else None
        if last and (last.x1, last.y1, last.colour, last.width) == (
            stroke.x0,
            stroke.y0,
            stroke.colour,
            stroke.width,
        ):
            runs[-1].append(stroke)
        else:
            runs.append([stroke])
    for run in runs:
        corners = [one for one, other in pairwise(run) if _heading(one) != _heading(other)] + run[-1:]
        xs, ys = [run[0].x0, *(each.x1 for each in corners)], [run[0].y0, *(each.y1 for each in corners)]
        scene.lines.append(Line("path", xs, ys, run[0].colour, run[0].width))


def _heading(stroke: Stroke) -> float:
    return math.atan2(stroke.y1 - stroke.y0, stroke.x1 - stroke.x0)


def _draw_jump(scene: Scene, start: tuple[int, int], end: tuple[int, int]) -> None:
    """An arc, since a straight jump along a corridor would look like legal moves."""
    across, down = end[0] - start[0], end[1] - start[1]
    bulge = min(0.45, 2 / math.hypot(across, down))
    # It bends towards the middle of the maze, so that it stays on the canvas.
    if (scene.maze.width / 2 - start[0]) * down < (scene.maze.height / 2 - start[1]) * across:
        bulge = -bulge
    shares = [index / 16 for index in range(17)]
    xs = [start[0] + share * across + 4 * share * (1 - share) * bulge * down for share in shares]
    ys = [start[1] + share * down - 4 * share * (1 - share) * bulge * across for share in shares]
    scene.lines.append(Line("jump", xs, ys, scene.palette.bad, 0.12, "dashed"))
    _draw_arrow(scene, (xs[7], ys[7]), (xs[9], ys[9]), scene.palette.bad, 0.1, ALWAYS)


def _draw_arrow(
    scene: Scene, start: tuple[float, float], end: tuple[float, float], colour: str, width: float, step: int
) -> None:
    (x0, y0), (x1, y1) = start, end
    angle, size = math.atan2(x0 - x1, y0 - y1), 0.3 + 1.2 * width
    scene.marks.append(
        Mark("arrow", (x0 + x1) / 2, (y0 + y1) / 2, "triangle", size, colour, angle=angle, step=step)
    )
