"""The columns of a tab, and what surrounds the canvas in the middle one."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson

from maze_explorer.drawing.animation import Animation
from maze_explorer.drawing.elements import Action, Node, tag
from maze_explorer.drawing.png import png_file
from maze_explorer.drawing.scene import Scene
from maze_explorer.drawing.svg import svg_file
from maze_explorer.drawing.view import Part, View
from maze_explorer.ui.framework import blocks, controls, icons
from maze_explorer.ui.framework.canvas import Canvas
from maze_explorer.ui.framework.state import TabState
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.validation import one_of

BOTH_POINTS = "The model's picture, with the true and the predicted point"
_WRITERS = {"png": png_file, "svg": svg_file}
_ZOOMS = (
    ("Zoom out", icons.ZOOM_OUT, "ZoomOutTool"),
    ("Zoom in", icons.ZOOM_IN, "ZoomInTool"),
    ("Fit the maze", icons.FIT, "ResetTool"),
)


def columns(left: Sequence[Node], middle: Sequence[Node], right: Sequence[Node] | None) -> list[Node]:
    """Where the page is narrow, the two side columns share one."""
    sides = tag("aside.left.stack", *left), None if right is None else tag("aside.right.stack", *right)
    return [tag("div.sides", *sides), tag("section.middle", *middle)]


def notices(state: TabState) -> Node:
    return tag("div.notices", *(blocks.banner(text, close=["dismiss"]) for text in state.notices))


def stage(*parts: Node, problem: Node = None, waiting: bool = False) -> Node:
    """A problem or a wait floats over the canvas, so that it does not jump."""
    message = blocks.banner("Working…", "info") if waiting else problem
    return tag("div.stage", tag("div.panes", *parts), tag("div.floating", message))


def model_picture(png: bytes | None) -> Node:
    return tag("div.pane.lesser", blocks.picture("img.fill", png, BOTH_POINTS)) if png else None


def canvas_slot(
    canvas: Canvas, scene: Scene, tap: Action | None = None, stroke: Action | None = None
) -> Node:
    """A click sends `tap` with its x and y in cells. A drag sends `stroke` with each of its pieces."""
    plot = canvas.show(scene)
    return tag(
        "div.slot",
        data_slot=canvas.name,
        data_key=canvas.name,
        data_plot=plot,
        data_tap=tap,
        data_stroke=stroke,
    )


def picture_tools(*own: Node, zoomable: bool = True, plays: bool = False) -> Node:
    zooms = (
        tag("button.quiet", icon, aria_label=label, title=label, data_tool=tool)
        for label, icon, tool in _ZOOMS
    )
    saves = (controls.download(form.upper(), ["save", form], data_with_view="") for form in _WRITERS)
    gif = controls.download("GIF", ["gif"]) if plays else None
    return tag("div.tools", *own, tag("div.row", *zooms) if zoomable else None, *saves, gif)


def on_screen(
    canvas: Canvas, scene: Scene | None, screen: Mapping[str, Any], caption: str = ""
) -> View | None:
    """`screen` has the step and the window of each canvas, as the browser sent them."""
    step, window = screen.get(canvas.name, (None, None))
    return None if scene is None else View(scene, step, window, caption)


def save_picture(session: Session, stem: str, form: str, *parts: Part | None) -> None:
    if present := [part for part in parts if part]:
        session.send_file(f"{stem}.{form}", _WRITERS[one_of("form", form, _WRITERS)](*present))


def step_slider(
    tokens: Sequence[object], step: int | None, canvas: Canvas, walk: object, more: Node = None
) -> Node:
    """The browser plays the walk. Python hears of the step when it comes to rest, or `walk` changes."""
    last = max(len(tokens) - 1, 0)
    at = last if step is None else min(step, last)
    off = not last or None
    return tag(
        "div.transport",
        tag("button.play", disabled=off),
        controls.slider("Step", at, (0, last), ["step", last], disabled=off),
        tag("output"),
        more,
        data_key=walk,
        data_canvas=canvas.name,
        data_step=None if step is None else at,
        data_tokens=" ".join(map(str, tokens)),
    )


def frame_slider(
    animation: Animation, history: Mapping[str, Any], frame: int | None, canvas: Canvas, more: Node
) -> Node:
    """As `step_slider`, for a decode history. One place past its last frame is the result."""
    last, first_valid, text = animation.steps, animation.key_step, orjson.dumps(history).decode()
    at = last if frame is None else min(frame, last)
    marker = None
    if first_valid is not None:
        title, place = f"First valid frame: {first_valid}", f"--at: {first_valid / last:.4f}"
        marker = tag(
            "button.marker", action=["frame", str(first_valid)], aria_label=title, title=title, style=place
        )
    return tag(
        "div.transport",
        tag("button.play"),
        tag("div.rail", controls.slider("Frame", at, (0, last), ["scrub", last]), marker),
        tag("output"),
        more,
        data_key=hash(text),
        data_canvas=canvas.name,
        data_step=None if at == last else at,
        data_history=text,
    )


def step_from(last: int, text: str) -> int | None:
    """The slider's far end shows the whole walk."""
    return int(text) if int(text) < last else None
