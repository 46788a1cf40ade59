"""One predicted walk: on the canvas, as tokens and in words."""

from collections.abc import Collection

from maze_explorer.errors import MazeExplorerError
from maze_explorer.planning.example import Example
from maze_explorer.planning.scoring import Prediction, read_cells
from maze_explorer.planning.verdict import Verdict, judge, token_name
from maze_explorer.ui.canvas.scene import CLEAR, Mark, Scene, blend
from maze_explorer.ui.canvas.walk import MOST_STEPS, draw_walk
from maze_explorer.ui.inspect.case import Case, verdict_line
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.inspect.summary import words
from maze_explorer.ui.parts import blocks
from maze_explorer.ui.parts.components import Node, tag
from maze_explorer.ui.theme import Palette

_STATUS_SHAPES = {"reached": "circle", "out_of_order": "diamond", "missed": "square"}
_LONGEST_TAIL = 200


def status_colour(status: str, palette: Palette) -> str:
    return {"reached": palette.good, "out_of_order": palette.warn, "missed": palette.bad}[status]


def planning_case(
    state: InspectState, prediction: Prediction, other: Prediction | None, palette: Palette
) -> Case:
    """`other` is the baseline's prediction for the same row."""
    verdict, problem = _edited(prediction.verdict, state.edit)
    edited = verdict is not prediction.verdict
    restore = tag("button.link", "Restore", action=["restore"]) if state.edit is not None else None
    where = f"Line {prediction.line:,}{', as edited' if edited else ''}"
    target = prediction.target if "target" in state.layers else None
    beside = other if "baseline" in state.layers else None
    baseline = state._baseline_run()
    stop = (
        []
        if prediction.stop_reason == "end of output" or edited
        else [prediction.stop_reason, *prediction.after_stop]
    )
    return Case(
        headline=[verdict_line(where, verdict.success, verdict.sentence, restore)],
        details=[
            blocks.banner(problem, "error") if problem else None,
            *_details(verdict, prediction, palette),
        ],
        scene=verdict_scene(verdict, target, palette),
        key=_key(palette, state.layers, comparing=other is not None),
        beside=verdict_scene(beside.verdict, target, palette) if beside else None,
        captions=[_caption(state.run.name, verdict), _caption(baseline.name, beside.verdict)]
        if beside and baseline
        else (),
        tokens=[token_name(cell) for cell in verdict.cells[:MOST_STEPS]],
        roles=_roles(verdict),
        tail=stop[:_LONGEST_TAIL],
    )


def _edited(verdict: Verdict, text: str | None) -> tuple[Verdict, str]:
    try:
        return verdict if text is None else judge(
            verdict.maze, read_cells(text, verdict.maze), verdict.subgoals
        ), ""
    except MazeExplorerError as error:
        return verdict, str(error)


def verdict_scene(verdict: Verdict, target: Example | None, palette: Palette) -> Scene:
    scene, cells = Scene(verdict.maze, palette), verdict.cells
    on_grid = range(verdict.maze.size)
    if target is not None:
        scene.trace("target", target.path, blend(palette.warn, palette.floor, 0.28), 0.78)
    draw_walk(scene, cells, [0], palette.legs[:1])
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
                _STATUS_SHAPES[status],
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


def _caption(name: str, verdict: Verdict) -> Node:
    outcome = tag("b.good", "solved") if verdict.success else tag("b.bad", words(verdict.kind))
    return tag("div.centred", f"{name}: ", outcome, title=verdict.sentence)


def _key(palette: Palette, layers: Collection[str], *, comparing: bool) -> Node:
    entries = [
        ("line", palette.legs[0], "prediction"),
        ("dashed", palette.bad, "jump"),
        ("ring", palette.bad, "first bad step"),
        ("dot", palette.good, "reached"),
        ("diamond", palette.warn, "out of order"),
        ("square", palette.bad, "missed"),
    ]
    switches = [blocks.Layer("target", "target", "patch", blend(palette.warn, palette.floor, 0.35))]
    if comparing:
        switches.append(
            blocks.Layer("baseline", "side by side", "none", "none", "Show the other run's prediction too")
        )
    return tag(
        "div.key",
        *(tag("span", blocks.swatch(shape, paint), text) for shape, paint, text in entries),
        tag("div.key", *blocks.layer_switches(switches, layers)),
    )


def _details(verdict: Verdict, prediction: Prediction, palette: Palette) -> list[Node]:
    subgoals = [
        tag(
            "span",
            blocks.swatch(_STATUS_SHAPES[status].replace("circle", "dot"), status_colour(status, palette)),
            f"{number}: cell {token_name(cell)}, {words(status)}",
        )
        for number, (cell, status) in enumerate(zip(verdict.subgoals, verdict.subgoal_status, strict=True), 1)
    ]
    about = {
        "Faults": ", ".join(map(words, verdict.kinds)) or "none",
        "Length": f"{len(verdict.cells):,}"
        + (f", target {len(prediction.target.path):,}" if prediction.target else ""),
        "Stopped by": prediction.stop_reason,
    }
    return [
        blocks.facts(about),
        blocks.heading("Subgoals"),
        tag("div.key", *subgoals),
        blocks.heading("Raw output"),
        blocks.code(prediction.raw),
    ]
