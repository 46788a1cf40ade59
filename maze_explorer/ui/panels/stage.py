"""The columns of a tab, and what surrounds the canvas in the middle one."""

from collections.abc import Mapping, Sequence
from typing import Any

from maze_explorer.drawing.files import Part, View, png_file, svg_file
from maze_explorer.drawing.scene import Scene
from maze_explorer.ui.canvas import Canvas
from maze_explorer.ui.panels.session import Session
from maze_explorer.ui.state.tab import TabState
from maze_explorer.ui.widgets import blocks, controls, icons
from maze_explorer.ui.widgets.elements import Action, Node, tag
from maze_explorer.validation import one_of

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


def canvas_slot(canvas: Canvas, scene: Scene, tap: Action | None = None) -> Node:
    """A click sends `tap` with its x and y in cells."""
    plot = canvas.show(scene)
    return tag("div.slot", data_slot=canvas.name, data_key=canvas.name, data_plot=plot, data_tap=tap)


def picture_tools(*, zoomable: bool = True) -> Node:
    zooms = (
        tag("button.quiet", icon, aria_label=label, title=label, data_tool=tool)
        for label, icon, tool in _ZOOMS
    )
    saves = (controls.download(form.upper(), ["save", form], data_with_view="") for form in _WRITERS)
    return tag("div.tools", tag("div.row", *zooms) if zoomable else None, *saves)


def on_screen(
    canvas: Canvas, scene: Scene | None, screen: Mapping[str, Any], caption: str = ""
) -> View | None:
    """`screen` has the step and the window of each canvas, as the browser sent them."""
    step, window = screen.get(canvas.name, (None, None))
    return None if scene is None else View(scene, step, window, caption)


def save_picture(session: Session, stem: str, form: str, *parts: Part | None) -> None:
    if present := [part for part in parts if part]:
        session.send_file(f"{stem}.{form}", _WRITERS[one_of("form", form, _WRITERS)](*present))


def step_slider(tokens: Sequence[object], step: int | None, canvas: Canvas, walk: object) -> Node:
    """The browser plays the walk. Python hears of the step when it comes to rest, or `walk` changes."""
    last = max(len(tokens) - 1, 0)
    at = last if step is None else min(step, last)
    off = not last or None
    return tag(
        "div.transport",
        tag("button.play", disabled=off),
        controls.slider("Step", at, (0, last), ["step", last], disabled=off),
        tag("output"),
        data_key=walk,
        data_canvas=canvas.name,
        data_step=None if step is None else at,
        data_tokens=" ".join(map(str, tokens)),
    )


def step_from(last: int, text: str) -> int | None:
    """The slider's far end shows the whole walk."""
    return int(text) if int(text) < last else None
