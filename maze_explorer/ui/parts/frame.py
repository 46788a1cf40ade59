"""The three columns of a tab, and what surrounds the canvas in the middle one."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import panel as pn

from maze_explorer.ui.canvas.pictures import png_file, svg_file
from maze_explorer.ui.canvas.plot import Canvas
from maze_explorer.ui.parts import blocks
from maze_explorer.ui.parts.components import Markup, Stepper
from maze_explorer.ui.parts.controls import download, follow, stack
from maze_explorer.ui.parts.holder import Holder

Layout = TypeVar("Layout", pn.Row, pn.Column)
FILL: dict[str, Any] = {"sizing_mode": "stretch_both", "margin": 0}


def side_column(build: Callable[[], Sequence[Any]], *, edge: str, width: str) -> pn.Column:
    """A column that scrolls by itself, with a rule on the `edge` that faces the canvas."""
    styles = {
        "width": width,
        "flex": "none",
        "min-width": "0",
        "min-height": "0",
        "padding": "12px 14px",
        "overflow": "hidden auto",
        "scrollbar-width": "thin",
        "scrollbar-color": "var(--mx-wall) transparent",
        "background": "var(--mx-surface)",
        f"border-{edge}": "1px solid var(--mx-line)",
    }
    return after_load(pn.Column(styles=styles, **FILL), lambda: [stack(*build(), styles={"flex": "none"})])


def after_load(layout: Layout, build: Callable[[], Sequence[Any]]) -> Layout:
    """Widgets are most of a page's load time, so they follow once the maze is on the screen."""
    document = pn.state.curdoc
    if document is None or document.session_context is None or pn.state.loaded:
        layout.extend(build())
    else:
        pn.state.onload(lambda: layout.extend(build()))
    return layout


def middle_column(*parts: Any) -> pn.Column:
    styles = {"padding": "10px 14px 6px", "gap": "4px", "min-width": "320px", "overflow": "hidden"}
    return pn.Column(*parts, styles=styles, **FILL)


def columns(*parts: Any) -> pn.Row:
    return pn.Row(*parts, styles={"overflow": "auto hidden", "min-height": "0"}, **FILL)


class Messages:
    """A state's notices, and the view's own error or wait, above the canvas."""

    def __init__(self, state: Any) -> None:
        self._state = state
        self._status: Any = None
        self.pane = Markup(actions={"dismiss": lambda: setattr(state, "notices", [])})
        follow(state, ["notices"], self._draw)

    def error(self, message: str) -> None:
        self._set(blocks.banner(message, "error"))

    def waiting(self) -> None:
        self._set(blocks.banner("Working…", "info"))

    def clear(self) -> None:
        self._set(None)

    def _set(self, status: Any) -> None:
        self._status = status
        self._draw()

    def _draw(self) -> None:
        notices = (blocks.banner(text, close=["dismiss"]) for text in self._state.notices)
        self.pane.show_nodes(self._status, *notices)


def stage(messages: Messages, *parts: Any) -> pn.Column:
    """The canvas, with messages floating over its top so that it does not jump."""
    messages.pane.styles = {
        "position": "absolute",
        "top": "4px",
        "padding": "0 4%",
        "z-index": "5",
    }
    return pn.Column(*parts, messages.pane, styles={"position": "relative", "min-height": "0"}, **FILL)


def stepper_for(state: Any, canvas: Canvas) -> Stepper:
    ids = [canvas.sources[kind].id for kind in ("stops", "lines", "strokes", "marks")]
    stepper = Stepper(source_ids=ids, sizing_mode="stretch_width", margin=0, styles={"min-width": "0"})
    follow(state, ["step"], lambda: setattr(stepper, "step", -1 if state.step is None else state.step))
    stepper.param.watch(lambda event: setattr(state, "step", None if event.new < 0 else event.new), "step")
    return stepper


def picture_buttons(state: Any, canvas: Canvas) -> list[Any]:
    def content(render: Callable[..., bytes]) -> Callable[[], io.BytesIO]:
        return lambda: io.BytesIO(render(canvas.scene, getattr(state, "step", None)) if canvas.scene else b"")

    return [download("PNG", "maze.png", content(png_file)), download("SVG", "maze.svg", content(svg_file))]


def switched(state: Any, name: str, builders: Mapping[str, Callable[[], Any]], **params: Any) -> pn.Column:
    """The part for the parameter's value. Each is built when first shown, and then kept."""
    built: dict[str, Any] = {}
    holder = Holder(**params)

    def update() -> None:
        chosen = getattr(state, name)
        with pn.io.hold():
            for key, part in built.items():
                part.visible = key == chosen
            if chosen in builders and chosen not in built:
                built[chosen] = builders[chosen]()
                holder.append(built[chosen])

    follow(state, [name], update)
    return holder
