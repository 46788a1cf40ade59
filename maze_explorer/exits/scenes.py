"""An exit maze on the canvas."""

import math
from collections.abc import Collection, Mapping
from itertools import cycle

from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Scene, blend
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.solved_maze import Exit, Layout
from maze_explorer.exits.twins import swapped_doors

_OUTWARDS = {"top": (0, -1), "right": (1, 0), "bottom": (0, 1), "left": (-1, 0)}
_MARKER_DISTANCE = 1.35
_TINT = 0.3
_THINNEST, _WIDEST = 0.22, 0.7


def exits_scene(
    instance: ExitInstance,
    layers: Collection[str],
    palette: Palette,
    chosen: str | None = None,
    twin: ExitInstance | None = None,
) -> Scene | None:
    """None without a topology. With a `chosen` label, that exit and the true one show why.

    With a `twin`, the two doors in which it differs are marked.
    """
    if (layout := instance.layout) is None:
        return None
    scene = Scene(
        layout.maze,
        palette,
        margin=2,
        tooltips={"room, in the record": "room", "cell, in a text prompt": "place"},
    )
    layers = [layer for layer in layers if layer in instance.question.layers]
    explained = {} if chosen is None else {chosen: palette.bad, instance.answer: palette.good}
    if "start" in layers:
        scene.tint(layout.start_region, palette.replaced)
    routes = [
        each for each in layout.exits if each.reachable and ("routes" in layers or each.label in explained)
    ]
    if instance.question.compares_routes:
        _compare_routes(scene, routes, explained or {instance.answer: palette.good})
    else:
        for each in routes:
            scene.trace("routes", each.route, explained.get(each.label, palette.legs[0]), 0.28)
    swapped = (
        swapped_doors(layout, twin.layout)
        if twin and twin.layout and twin.layout.maze.grid.shape == layout.maze.grid.shape
        else []
    )
    decoys = (each.label for each in layout.exits if not each.reachable)
    tints = dict(zip(decoys, cycle(palette.regions)))
    tints |= {label: blend(colour, palette.floor, _TINT) for label, colour in explained.items()}
    for each in layout.exits:
        if not each.reachable and ("decoys" in layers or each.label in explained):
            scene.tint(each.region, tints[each.label])
            if each.door is not None and each.door not in swapped:
                scene.badge("doors", scene.centre(each.door), "×", palette.ink, "square", 1)
        scene.badge(
            "exits", marker_centre(scene, each), each.label, explained.get(each.label, palette.ink), size=1.5
        )
    scene.badge("start", scene.centre(layout.start), "S", palette.accent, "square")
    for door in swapped:
        text = "o" if layout.maze.is_free(door) else "×"
        scene.badge("twin", scene.centre(door), text, palette.warn, "square", 1)
    return scene


def _compare_routes(scene: Scene, exits: list[Exit], explained: Mapping[str, str]) -> None:
    """Routes share their first stretch, so a shorter one lies on top and is thinner."""
    colours = {each.label: explained.get(each.label, scene.palette.muted) for each in exits}
    ranked = sorted(exits, key=lambda each: (each.label in explained, -each.distance))
    for rank, each in enumerate(ranked):
        width = _THINNEST + (_WIDEST - _THINNEST) * (len(ranked) - 1 - rank) / max(2, len(ranked) - 1)
        scene.trace("routes", each.route, colours[each.label], width)
        scene.badge(
            "lengths", scene.centre(each.cell), str(each.distance), colours[each.label], "square", 1.5
        )


def marker_centre(scene: Scene, each: Exit) -> tuple[float, float]:
    (x, y), (across, down) = scene.centre(each.gate), _OUTWARDS[each.side]
    return x + _MARKER_DISTANCE * across, y + _MARKER_DISTANCE * down


def exit_near(scene: Scene, layout: Layout, x: float, y: float) -> Exit | None:
    """The exit whose marker or gate is under a click."""

    def gap(each: Exit) -> float:
        return min(math.dist(at, (x, y)) for at in (marker_centre(scene, each), scene.centre(each.gate)))

    nearest = min(layout.exits, key=gap)
    return nearest if gap(nearest) < 1.3 else None
