"""The text and the picture beside and above the exits canvas."""

import re
from collections.abc import Collection

import orjson

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.task import Exits
from maze_explorer.outputs.reading import PICTURE
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.ui.framework import blocks
from maze_explorer.ui.framework.blocks import Layer
from maze_explorer.ui.shared.views.prompt import prompt_nodes


def _layers(instance: ExitInstance, palette: Palette) -> list[Layer]:
    routes = Layer("routes", "BFS routes to reachable exits", "line", palette.legs[0])
    if instance.question.compares_routes:
        routes = Layer(
            "routes",
            "Routes and their lengths",
            "line",
            blocks.stripes([palette.good, palette.muted]),
            "A number counts the moves from START",
        )
    decoys = blocks.stripes(palette.regions[:3])
    return [
        Layer("start", "START's region", "patch", palette.replaced),
        routes,
        Layer("decoys", "Decoy regions and closed doors", "patch", decoys, "× marks the closed door"),
        Layer("twin", "Doors that its twin swaps", "patch", palette.warn, "× is closed here, and o is open"),
        Layer("point", "Annotation point", "ring", palette.ink, "Ringed on the model's picture"),
    ]


def question(instance: ExitInstance, title: str) -> Node:
    text = instance.question.headline
    return tag("div.headline.row.wrap", tag("b.grow", text), tag("span.muted.small", title))


def feedback(instance: ExitInstance, answer: str | None) -> Node:
    """One button per exit, and why the chosen one is right or wrong."""
    layout = instance.layout
    if layout is None:
        return tag(
            "p.muted",
            f"This source has no topology, so the picture stands alone. The answer is {instance.answer}.",
        )
    chips = [
        blocks.chip(
            each.label, each.label == answer, ["answer", each.label], aria_label=f"Answer {each.label}"
        )
        for each in layout.exits
    ]
    if answer is None:
        verdict = [tag("span.muted", "Click an exit to answer and see why.")]
    elif answer == instance.answer:
        verdict = [tag("b.good", "Right. "), tag("span", instance.explain(answer))]
    else:
        verdict = [tag("b.bad", f"Wrong, it is {instance.answer}. "), tag("span", instance.explain(answer))]
    return tag("div.row.wrap.answer", tag("div.row.wrap", *chips), tag("span.grow", *verdict, role="status"))


def _ring(instance: ExitInstance) -> Node:
    (x, y), (width, height) = instance.point, instance.size or instance.picture.size
    return tag("span.crosshair", style=f"left: {x / width:.2%}; top: {y / height:.2%}")


def instance_details(
    instance: ExitInstance, layers: Collection[str], answered: bool, palette: Palette, options: PromptOptions
) -> list[Node]:
    twin, point = ("twin",) if instance.pair_id else (), ("point",) if options.show == PICTURE else ()
    offered = (*instance.question.layers, *twin, *point) if instance.layout else point
    shown = [layer for layer in _layers(instance, palette) if layer.name in offered]
    truth = f"Answer {instance.answer}, at x = {instance.point[0]:g}, y = {instance.point[1]:g}"
    caption = tag("p.muted.small.caption", truth if answered or "point" in layers else " ")
    reveal = [blocks.heading("Reveal"), *blocks.layer_switches(shown, layers)] if shown else []
    picture, text = prompt_nodes(Exits(), instance, options, _ring(instance) if "point" in layers else None)
    as_text = (
        f"The picture's style plays no part here, and a step from room to room is two. To send this form, "
        f"export the dataset and give ask or convert --show {options.show}."
    )
    return [
        *picture,
        *(
            [caption, *reveal, *text]
            if point
            else [tag("p.muted.small.after", *blocks.with_whole_flags(as_text)), *text, *reveal]
        ),
        blocks.heading("Record"),
        blocks.code(_readable(instance.record)),
    ]


def _readable(record: object) -> str:
    """Indented JSON in which a list of numbers stays on one line."""
    text = orjson.dumps(record, option=orjson.OPT_INDENT_2).decode()
    return re.sub(r"\[\n[\d\s.,\[\]-]+\]", lambda found: "".join(found[0].split()).replace(",", ", "), text)
