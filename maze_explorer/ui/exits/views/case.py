"""One reply about an exit: its picture with both points, its maze, and what was read from it."""

from dataclasses import replace

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.exits.judge.pairs import Twin
from maze_explorer.exits.judge.verdict import ReplyVerdict
from maze_explorer.exits.pictures.overlay import PREDICTED_COLOUR, TRUE_COLOUR
from maze_explorer.exits.scenes import exits_scene
from maze_explorer.exits.task import Exits
from maze_explorer.maze.picture import png_bytes
from maze_explorer.ui.framework import blocks
from maze_explorer.ui.shared.views.case import Caption, Case, Row, verdict_line
from maze_explorer.ui.shared.views.stage import BOTH_POINTS


def exits_case(row: Row[ReplyVerdict], palette: Palette, twin: Twin | None = None) -> Case:
    verdict, other = row.output, row.other
    drawn = Exits().illustrate(verdict, palette)
    picture = None if drawn.picture is None else png_bytes(drawn.picture, 1)
    before = (
        [blocks.heading(row.other_name), tag("p", other.sentence), blocks.code(other.raw)] if other else []
    )
    case = Case(
        headline=verdict_line(row.where, verdict.success, verdict.sentence, cut_off=row.is_cut_off),
        details=[*_details(verdict), *before],
        scene=drawn.scene,
        key=_key(palette, verdict, with_twin=twin is not None) if verdict.instance else None,
        picture=picture,
    )
    return _with_twin(case, row, twin, palette) if twin else case


def _with_twin(case: Case, row: Row[ReplyVerdict], twin: Twin, palette: Palette) -> Case:
    own, other = row.output, twin.verdict
    name = f"Its twin, line {twin.line:,}" if other else "Its twin"
    said = (
        [blocks.code(other.raw or " "), tag("p", other.sentence)] if other else [tag("p", "It has no reply.")]
    )
    details = [*case.details, blocks.heading(name), *said]
    if own.instance is None or case.scene is None:
        return replace(case, details=details)
    if case.picture:
        # A third pane would leave all three too small to read.
        picture = blocks.picture("img", case.picture, BOTH_POINTS)
        details = [blocks.heading("The model's picture"), tag("div.picture", picture), *details]
    return replace(
        case,
        details=details,
        picture=None,
        beside=exits_scene(own.instance, (), palette, own.choice.label or "", twin.instance),
        scene=exits_scene(twin.instance, (), palette, (other and other.choice.label) or "", own.instance),
        captions=(_caption(name, other), _caption(row.where, own)),
    )


def _caption(name: str, verdict: ReplyVerdict | None) -> Caption:
    if verdict is None:
        return Caption(name, False, "no reply", "")
    return Caption(name, verdict.success, "solved" if verdict.success else "failed", verdict.sentence)


def _details(verdict: ReplyVerdict) -> list[Node]:
    reading = verdict.choice
    read = {
        "Label": reading.label or "none",
        "Point": "none" if verdict.point is None else f"{verdict.point[0]:g}, {verdict.point[1]:g}",
        "In the asked format": "yes" if reading.followed_format else "no",
        "Point score": f"{verdict.annotation_score:.2f}",
    }
    if not verdict.saw_picture:
        del read["Point"], read["Point score"]
    return [
        blocks.heading("Raw reply"),
        blocks.code(verdict.raw or " "),
        blocks.heading("What was read"),
        tag("p.muted.small", f"The {'label was found' if reading.label else 'reply'} {reading.how}."),
        blocks.facts(read),
    ]


def _key(palette: Palette, verdict: ReplyVerdict, *, with_twin: bool) -> Node:
    entries = [
        (blocks.swatch("ring", TRUE_COLOUR), "true point"),
        (blocks.swatch("cross", PREDICTED_COLOUR), "predicted point"),
    ] * verdict.saw_picture
    if (instance := verdict.instance) and instance.layout:
        entries += [
            (blocks.swatch("dot", palette.good), "true exit"),
            (blocks.swatch("dot", palette.bad), "chosen exit"),
        ]
        if "decoys" in instance.question.layers:
            entries.append((blocks.swatch("door", palette.ink), "closed door"))
        if with_twin:
            entries.append((blocks.swatch("patch", palette.warn), "swapped door: × closed, o open"))
    return tag("div.key", *(tag("span", *entry) for entry in entries))
