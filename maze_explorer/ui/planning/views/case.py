"""One predicted walk: on the canvas, as tokens and in words."""

from collections.abc import Collection
from typing import Any

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import blend
from maze_explorer.drawing.walk import MOST_STEPS
from maze_explorer.evaluate.one_reply import judge_completion
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.scene import STATUS_SHAPES, status_colour, verdict_scene
from maze_explorer.planning.judge.verdict import Verdict, token_name
from maze_explorer.planning.marks import as_drawing
from maze_explorer.planning.prediction import Prediction
from maze_explorer.planning.replay.edits import Replay
from maze_explorer.planning.task import Planning
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.blocks import words
from maze_explorer.ui.shared.views.case import Caption, Case, Row, verdict_line

_LONGEST_TAIL = 200


def planning_case(
    row: Row[Prediction], palette: Palette, layers: Collection[str], edit: str | None, decode: bool
) -> Case:
    given, verdict = row.output, row.output.verdict
    text = " ".join(map(token_name, verdict.cells[:MOST_STEPS]))
    text = as_drawing(verdict.drawn.codes, verdict.maze.width) if verdict.drawn else text
    edited = edit is not None and edit != text
    asked = given.target or Example(verdict.maze, (), verdict.subgoals, (), verdict.length_limit)
    read = judge_completion(edit, Planning(), asked) if edited else given
    verdict = read.verdict
    where = f"{row.where}{', as edited' if edited else ''}"
    restore = controls.link("Restore", ["restore"]) if edited else None
    target = given.target if "target" in layers else None
    beside = row.other.verdict if row.other and "baseline" in layers else None
    stop = [] if read.stop_reason == "end of output" else [read.stop_reason, *read.after_stop]
    animation = read.animation(palette, layers, decode=decode)
    replay = None if edited else given.replay
    playing = replay if decode else None
    lost = None
    if replay and replay.first_valid is not None and not verdict.success:
        lost = controls.link(
            f"It was valid at frame {replay.first_valid}.", ["frame", str(replay.first_valid)]
        )
    return Case(
        headline=verdict_line(
            where, verdict.success, verdict.sentence, restore or lost, cut_off=row.is_cut_off and not edited
        ),
        details=_details(read, given, palette),
        scene=animation.scene,
        key=_key(palette, layers, replay, row, is_drawn=bool(verdict.drawn)),
        beside=verdict_scene(beside, target, palette) if beside else None,
        captions=(_caption(row.name, verdict), _caption(row.other_name, beside)) if beside else (None, None),
        text=text,
        is_drawn=bool(given.verdict.drawn),
        tokens=[token_name(cell) for cell in verdict.cells[:MOST_STEPS]],
        roles=_roles(verdict),
        tail=stop[:_LONGEST_TAIL],
        animation=animation,
        history=_history(playing, verdict) if playing else None,
        has_history=replay is not None,
        token_steps=playing.births if playing else (),
    )


def _history(replay: Replay, verdict: Verdict) -> dict[str, Any]:
    edits = [
        [
            (start, removed, [cell if cell >= 0 else token_name(cell) for cell in new])
            for start, removed, new in frame
        ]
        for frame in replay.edits
    ]
    return {"edits": edits, "valid": replay.valid, "subgoals": verdict.subgoals, "width": verdict.maze.width}


def _roles(verdict: Verdict) -> dict[int, tuple[str, str]]:
    subgoals = enumerate(zip(verdict.subgoal_steps, verdict.subgoal_status, strict=True), 1)
    roles = {
        step: ("subgoal", f"is subgoal {number}, {words(status)}")
        for number, (step, status) in subgoals
        if step is not None
    }
    return roles | {
        step: ("bad", f"is bad: {words(kind)}")
        for step, kind in verdict.bad_steps.items()
        if step < MOST_STEPS
    }


def _caption(name: str, verdict: Verdict) -> Caption:
    return Caption(
        name, verdict.success, "solved" if verdict.success else words(verdict.kind), verdict.sentence
    )


def _key(
    palette: Palette, layers: Collection[str], replay: Replay | None, row: Row[Prediction], *, is_drawn: bool
) -> Node:
    entries = [
        ("line", palette.legs[0], "prediction"),
        ("dashed", palette.bad, "jump"),
        ("ring", palette.bad, "first bad step"),
        ("dot", palette.good, "reached"),
        ("diamond", palette.warn, "out of order"),
        ("square", palette.bad, "missed"),
    ]
    if is_drawn:
        entries = [
            ("line", palette.legs[0], "marks"),
            ("ring", palette.bad, "gap"),
            ("dot", palette.bad, "stray"),
            ("square", palette.bad, "marked wall, or missed end"),
            ("patch", palette.opened, "redrawn"),
        ]
    switches = [blocks.Layer("target", "target", "patch", blend(palette.warn, palette.floor, 0.35))]
    if row.other:
        switches.append(
            blocks.Layer("baseline", "side by side", "none", "none", "Show the other run's prediction too")
        )
    in_frames = [
        ("line", palette.legs[0], "joined"),
        ("dashed", palette.muted, "open gap"),
        ("dot", palette.ink, "just inserted"),
        ("square", palette.legs[3], "mask"),
        ("line", palette.good, "valid"),
    ]
    in_frames = in_frames[::2] if is_drawn else in_frames
    if replay:
        hint = "Colours each cell by how late it was inserted"
        switches.append(blocks.Layer("order", "early to late", "patch", blocks.gradient(palette.order), hint))
    if row.line is None:
        # Outside the Inspect tab, there are no layers to switch.
        entries.append(("patch", switches.pop().paint, "target"))
    whole, frames = (
        [tag("span", blocks.swatch(shape, paint), text) for shape, paint, text in each]
        for each in (entries, in_frames)
    )
    switched = tag("div.key", *blocks.layer_switches(switches, layers))
    legend = [tag("div.key.of-result", *whole), tag("div.key.of-frame", *frames) if replay else None]
    return tag("div.keys", tag("div.either", *legend), switched)


def _details(read: Prediction, prediction: Prediction, palette: Palette) -> list[Node]:
    """`read` is the prediction, or what the user has made of it."""
    verdict = read.verdict
    subgoals = [
        tag(
            "span",
            blocks.swatch(STATUS_SHAPES[status].replace("circle", "dot"), status_colour(status, palette)),
            f"{number}: cell {token_name(cell)}, {words(status)}",
        )
        for number, (cell, status) in enumerate(zip(verdict.subgoals, verdict.subgoal_status, strict=True), 1)
    ]
    about = {
        "Faults": ", ".join(map(words, verdict.kinds)) or "none",
        "Length": f"{len(verdict.cells):,}"
        + (f", target {len(prediction.target.path):,}" if prediction.target else ""),
        "Stopped by": read.stop_reason,
    }
    if drawn := verdict.drawn:
        about = {
            "Faults": about["Faults"],
            "Marks": f"{len(drawn.marks):,}"
            + (f", target {len(prediction.target.path) - 2:,}" if prediction.target else ""),
            "Optimal": "yes" if verdict.optimal else "no",
            "Exact": "yes" if verdict.exact else "no",
            "Cell accuracy": "unknown" if drawn.cell_accuracy is None else f"{drawn.cell_accuracy:.1%}",
            "Redrawn cells": f"{len(drawn.redrawn):,}",
        }
    return [
        blocks.facts(about),
        blocks.heading("Subgoals"),
        tag("div.key", *subgoals),
        blocks.heading("Raw output"),
        blocks.code(prediction.written or " "),
        None
        if prediction.written == prediction.raw
        else tag("details", tag("summary.small", "The whole record"), blocks.code(prediction.raw)),
    ]
