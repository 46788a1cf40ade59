"""An exit maze on the canvas."""

import math
from collections.abc import Collection, Mapping
from itertools import cycle

from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Scene, blend
from maze_explorer.exits.solved_maze import Exit, Layout

_OUTWARDS = {"top": (0, -1), "right": (1, 0), "bottom": (0, 1), "left": (-1, 0)}
_MARKER_DISTANCE = 1.35
_TINT = 0.3


def exits_scene(
    layout: Layout, layers: Collection[str], palette: Palette, explained: Mapping[str, str] | None = None
) -> Scene:
    """The exits in `explained` show their route or their closed region, and their marker gets that colour."""
    scene, explained = (
        Scene(layout.maze, palette, margin=2, tooltips={"[column, row]": "room"}),
        explained or {},
    )
    if "start" in layers:
        scene.tint(layout.start_region, palette.replaced)
    decoys = (each.label for each in layout.exits if not each.reachable)
    tints = dict(zip(decoys, cycle(palette.regions)))
    tints |= {label: blend(colour, palette.floor, _TINT) for label, colour in explained.items()}
    for each in layout.exits:
        if each.reachable and ("routes" in layers or each.label in explained):
            scene.trace("routes", each.route, explained.get(each.label, palette.legs[0]), 0.28)
        elif not each.reachable and ("decoys" in layers or each.label in explained):
            scene.tint(each.region, tints[each.label])
            if each.door is not None:
                scene.badge("doors", scene.centre(each.door), "×", palette.ink, "square", 1)
        scene.badge(
            "exits", marker_centre(scene, each), each.label, explained.get(each.label, palette.ink), size=1.5
        )
    scene.badge("start", scene.centre(layout.start), "S", palette.accent, "square")
    return scene


def marker_centre(scene: Scene, each: Exit) -> tuple[float, float]:
    (x, y), (across, down) = scene.centre(each.gate), _OUTWARDS[each.side]
    return x + _MARKER_DISTANCE * across, y + _MARKER_DISTANCE * down


def exit_near(scene: Scene, layout: Layout, x: float, y: float) -> Exit | None:
    """The exit whose marker or gate is under a click."""

    def gap(each: Exit) -> float:
        return min(math.dist(at, (x, y)) for at in (marker_centre(scene, each), scene.centre(each.gate)))

    nearest = min(layout.exits, key=gap)
    return nearest if gap(nearest) < 1.3 else None
