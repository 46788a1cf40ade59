"""The middle of the Inspect tab: one prediction."""

from collections.abc import Mapping
from typing import Any

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.ui.framework import blocks, controls, icons
from maze_explorer.ui.framework.canvas import Canvas
from maze_explorer.ui.shared.views import stage
from maze_explorer.ui.shared.views.case import Caption, Case
from maze_explorer.ui.shared.views.session import Session

_LONGEST_STRIP = 2000


class CaseStage:
    def __init__(self, session: Session) -> None:
        self._session, self._state = session, session.workspace.inspect
        self._canvas, self._beside = self.canvases = [Canvas("inspect"), Canvas("baseline")]

    def nodes(self, case: Case, strip: Node, *, waiting: bool) -> list[Node]:
        browse = (
            controls.icon_button("Previous failure", icons.LEFT, ["move", -1]),
            controls.icon_button("Next failure", icons.RIGHT, ["move", 1]),
        )
        panes, walk = self.canvas_nodes(case, waiting=waiting)
        tools = stage.picture_tools(zoomable=bool(case.scene), plays=bool(case.animation))
        return [
            stage.notices(self._state),
            tag("div.verdict", case.headline, *browse),
            strip,
            panes,
            tag("div.footer", case.key, tools if case.scene or case.picture else None),
            walk,
        ]

    def canvas_nodes(self, case: Case, *, waiting: bool, problem: Node = None) -> list[Node]:
        picture, maze, beside, walk = stage.model_picture(case.picture), None, None, None
        if case.beside:
            beside = tag(
                "div.pane.captioned", _caption(case.captions[1]), stage.canvas_slot(self._beside, case.beside)
            )
        if case.scene:
            slot = stage.canvas_slot(self._canvas, case.scene, ["tap"])
            maze = tag("div.pane.captioned" if beside else "div.pane", _caption(case.captions[0]), slot)
        modes = self._modes() if case.has_history else None
        if case.history and case.animation:
            slider = stage.frame_slider(case.animation, case.history, self._state.frame, self._canvas, modes)
            walk = tag(
                "div", slider, tag("div.either", _token_strip(case), tag("div.tokens.of-frame", data_own=""))
            )
        elif case.text is not None:
            slider = stage.step_slider(
                case.tokens, self._state.step, self._canvas, hash(tuple(case.tokens)), modes
            )
            walk = tag("div", slider, _token_strip(case))
        return [stage.stage(picture, beside, maze, problem=problem, waiting=waiting), walk]

    def _modes(self) -> Node:
        chosen = "decode" if self._state.plays_decode else "walk"
        return tag(
            "div.row.modes",
            *(blocks.chip(mode, mode == chosen, ["play", mode]) for mode in ("decode", "walk")),
        )

    def tap(self, case: Case, x: float, y: float) -> None:
        """Go to the walk's next visit of the cell, or to the next frame that inserts it."""
        name = "frame" if case.history else "step"
        scene, now = case.scene, getattr(self._state, name)
        if scene is not None:
            visits = [stop.step for stop in scene.stops if scene.centre(stop.cell) == (round(x), round(y))]
            later = [step for step in visits if now is not None and step > now]
            setattr(self._state, name, next(iter(later or visits), None))

    def save(self, case: Case, stem: str, form: str, screen: Mapping[str, Any]) -> None:
        own, other = (caption.text if caption else "" for caption in case.captions)
        beside = stage.on_screen(self._beside, case.beside, screen, other)
        maze = stage.on_screen(self._canvas, case.scene, screen, own)
        stage.save_picture(self._session, stem, form, case.picture, beside, maze)


def _caption(caption: Caption | None) -> Node:
    if caption is None:
        return None
    outcome = tag("b.good" if caption.success else "b.bad", caption.outcome)
    return tag("div.centred", f"{caption.run}: ", outcome, title=caption.sentence)


def _token_strip(case: Case) -> Node:
    """A click on a token goes to its step or frame. From the keyboard, the slider does that."""

    def token(step: int, text: str) -> Node:
        role, why = case.roles.get(step, ("plain", ""))
        frame = case.token_steps[step] if case.history else None
        return tag(f"span.token.{role}", text, title=f"Step {step} {why}".strip(), data_frame=frame)

    tokens = (token(*each) for each in enumerate(case.tokens[:_LONGEST_STRIP]))
    tail = (tag("span.token.tail", text) for text in case.tail)
    return tag("div.tokens.of-result", *tokens, *tail, role="group", aria_label="Tokens")
