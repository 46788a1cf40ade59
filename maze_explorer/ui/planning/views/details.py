"""The text beside and above the planning canvas."""

from collections.abc import Collection
from itertools import chain

import numpy as np
import orjson

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Scene, blend
from maze_explorer.planning.scenes import WAVELENGTH, RowFacts, maze_facts
from maze_explorer.planning.statistics import Summary
from maze_explorer.planning.task import Planning
from maze_explorer.plurals import counted
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.blocks import Layer
from maze_explorer.ui.shared.views.prompt import prompt_nodes


def _layers(palette: Palette) -> list[Layer]:
    return [
        Layer(
            "path",
            "Target path",
            "line",
            blocks.stripes(palette.legs[:3]),
            "Each leg has its colour and lane",
        ),
        Layer("subgoals", "Subgoals", "dot", palette.legs[0], "Numbered in order. The last one is square"),
        Layer(
            "route",
            "BFS shortest route",
            "dashed",
            palette.ink,
            "From the first subgoal straight to the last",
        ),
        Layer(
            "detours",
            "Detours, and what they replace",
            "patch",
            blocks.stripes([palette.detour, palette.replaced]),
            "Yellow where the path leaves the shortest route, blue on the stretch that it passes by",
        ),
        Layer(
            "opened",
            "Opened walls",
            "patch",
            palette.opened,
            "Walls that this family took out of the perfect maze",
        ),
        Layer(
            "wave",
            "BFS distance wave",
            "patch",
            blocks.gradient(palette.wave),
            "Distance from a subgoal",
        ),
        Layer(
            "train",
            "A training path that holds it",
            "patch",
            blend(palette.legs[3], palette.floor, 0.5),
            "The first training path that visits these subgoals in order",
        ),
    ]


def headline(title: str, shown: RowFacts, *, own: bool, can_restore: bool, pencil: bool) -> Node:
    example = shown.example
    length = (
        "no route" if len(example.subgoals) < min(len(shown.asked), 2) else counted(len(example.path), "cell")
    )
    size = tag("span.muted", f" · {counted(len(shown.asked), 'subgoal')} · {length}")
    if numbers := shown.cut_off:
        which = (
            f"subgoal {numbers[0]} is"
            if len(numbers) == 1
            else f"subgoals {', '.join(map(str, numbers))} are"
        )
        size = tag("span", size, " · ", tag("b.bad", f"{which} cut off"))
    if pencil:
        hint = "Click or drag to draw walls. Start on a wall to erase"
        return tag(
            "div.headline.row.wrap",
            tag("span.grow", tag("b", "Drawing"), size),
            tag("span.muted.small", hint),
        )
    if own:
        undo, clear = (controls.link(text, [text.lower()]) for text in ("Undo", "Clear"))
        return tag("div.headline", tag("b", "Your own route"), size, undo, clear)
    offer: Node = tag("span.muted.small", "Click free cells to place your own subgoals")
    if can_restore:
        offer = controls.link("Back to your own route", ["restore"])
    return tag("div.headline.row.wrap", tag("span.grow", tag("b", title), size), offer)


def example_details(
    shown: RowFacts,
    scene: Scene,
    layers: Collection[str],
    wave_from: int,
    lookup: str,
    options: PromptOptions,
) -> list[Node]:
    example = shown.example
    absent = [name for name, cells in (("detours", shown.detours), ("opened", shown.opened)) if not cells]
    unknown = ["opened"] * (shown.opened is None) + ["train"] * bool(example.frame)
    extra = len(example.path) - shown.optimum
    lengths = {
        "Path length": counted(len(example.path), "cell"),
        "Optimum via subgoals": counted(shown.optimum, "cell"),
        "Over the optimum": counted(extra, "cell") if extra else "none",
        "Shortest end to end": counted(len(shown.route), "cell"),
        "Detours": f"{len(shown.detours):,}",
    }
    if shown.cut_off and len(example.subgoals) < 2:
        lengths = dict.fromkeys(lengths, "–")
    keys = {
        "wave": _wave_key(scene, len(example.subgoals), wave_from) if "wave" in layers else None,
        "train": tag("div.inset.small.muted", lookup) if lookup else None,
    }
    return [
        blocks.heading("Layers"),
        *(
            tag("div", *blocks.layer_switches([each], layers, absent), keys.get(each.name))
            for each in _layers(scene.palette)
            if each.name not in unknown
        ),
        blocks.heading("This row"),
        blocks.facts(lengths),
        *chain(*prompt_nodes(Planning(), example, options)),
        blocks.heading("This maze"),
        blocks.facts(maze_facts(example.maze)),
        blocks.heading("Row as JSON"),
        blocks.code(orjson.dumps(example.to_dict()).decode().replace(",", ", ").replace(":", ": ")),
    ]


def _wave_key(scene: Scene, subgoals: int, wave_from: int) -> Node:
    chips = [
        blocks.chip(
            str(number),
            number == wave_from,
            ["set", "wave_from", str(number)],
            aria_label=f"Wave from subgoal {number}",
        )
        for number in range(1, subgoals + 1)
    ]
    return tag(
        "div.inset",
        tag("div.row.wrap.small.muted", "From subgoal", *chips),
        blocks.ramp(scene.palette.wave, "0", counted(_highest(scene), "move")),
        tag("div.small.muted", f"A dot marks every {WAVELENGTH} moves."),
    )


def dataset_details(summary: Summary, scene: Scene, split: str) -> list[Node]:
    pairs = counted(summary.end_pairs, "distinct end pair")
    sample = f"The first {counted(summary.rows, 'row')} of {split}"
    if summary.maze_sizes:
        of_mazes = [tag("p", f"{sample}."), blocks.histogram(summary.maze_sizes, "Maze size")]
    else:
        visits = blocks.ramp(scene.palette.ramp, "0", f"{_highest(scene):,}")
        of_mazes = [tag("p", f"{sample}, which have {pairs}."), blocks.heading("Visits to each cell"), visits]
    return [
        blocks.heading("Sample"),
        *of_mazes,
        blocks.histogram(summary.subgoal_counts, "Subgoals per row"),
        blocks.histogram(summary.path_lengths, "Path length in cells"),
    ]


def _highest(scene: Scene) -> int:
    return 0 if scene.values is None else int(np.nanmax(scene.values, initial=0))
