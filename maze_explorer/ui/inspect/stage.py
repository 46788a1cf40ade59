"""The middle of the Inspect tab: one prediction."""

import panel as pn
import panel_material_ui as pmui

from maze_explorer.ui.canvas.plot import Canvas
from maze_explorer.ui.inspect.case import Case
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.parts import blocks, controls, frame, icons
from maze_explorer.ui.parts.components import Markup


def _captioned(caption: Markup, canvas: Canvas) -> pn.Column:
    """The canvas is no taller than wide, which keeps the caption close to the maze."""
    canvas.pane.styles = {"max-height": "100cqw"}
    styles = {"container-type": "inline-size", "justify-content": "center"}
    return controls.stack(caption, canvas.pane, gap=2, styles=styles, **frame.FILL)


class Stage:
    def __init__(self, state: InspectState) -> None:
        self._state = state
        self._tokens = ""
        self.messages = frame.Messages(state)
        self._headline = Markup(actions={"restore": self._restore})
        self._key = Markup(actions={"layer": state._toggle_layer})
        self._picture = Markup(visible=False, **frame.FILL)
        self._canvas = Canvas("inspect", self._tapped)
        self._beside = Canvas("baseline")
        self._captions = Markup(), Markup()
        self._other = _captioned(self._captions[1], self._beside)
        self._other.visible = False
        self._mazes = controls.line(
            self._other,
            _captioned(self._captions[0], self._canvas),
            **frame.FILL,
        )
        self._stepper = frame.stepper_for(state, self._canvas)
        self._saving = frame.picture_buttons(state, self._canvas)
        code = {
            "& textarea": {"font": "12px/1.5 ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace"}
        }
        self.editor = pmui.TextAreaInput(
            label="Edit the sequence to score it again", rows=3, size="small", sx=code, **controls.WIDE
        )
        self.editor.param.watch(self._edited, "value_input")
        browse = [
            controls.icon_button("Previous failure", icons.LEFT, lambda: state._move(-1)),
            controls.icon_button("Next failure", icons.RIGHT, lambda: state._move(1)),
        ]
        self.layout = frame.middle_column(
            controls.line(self._headline, *browse, gap=6),
            frame.stage(self.messages, self._picture, self._mazes),
            controls.line(self._key, *self._saving, gap=0, styles={"align-items": "center"}),
            self._stepper,
        )

    def show(self, case: Case) -> None:
        self._headline.show_nodes(*case.headline)
        self._key.show_nodes(case.key)
        self._picture.show_nodes(
            blocks.picture(
                "img.fill", case.picture, "The model's picture, with the true and the predicted point"
            )
            if case.picture
            else None
        )
        self._picture.visible = case.picture is not None or case.scene is None
        for part in (self._mazes, *self._saving):
            part.visible = case.scene is not None
        if case.scene is not None:
            self._canvas.show(case.scene)
        self._other.visible = case.beside is not None
        if case.beside is not None:
            self._beside.show(case.beside)
        for markup, caption in zip(self._captions, case.captions or (None, None), strict=True):
            markup.show_nodes(caption)
        self._stepper.visible = self.editor.visible = case.tokens is not None
        self._stepper.load(case.tokens or (), case.roles, case.tail)
        if self._state.edit is None:
            self._tokens = " ".join(case.tokens or ())
        text = self._tokens if self._state.edit is None else self._state.edit
        if text != self.editor.value_input:
            controls.set_text(self.editor, text)
        self.messages.clear()

    def _edited(self, event: object) -> None:
        text = self.editor.value_input
        self._state.edit = None if text == self._tokens else text

    def _restore(self) -> None:
        self._state.edit = None

    def _tapped(self, row: int, column: int) -> None:
        """Go to the walk's next visit of the cell."""
        scene, now = self._canvas.scene, self._state.step
        if scene is not None and 0 <= row < scene.maze.height and 0 <= column < scene.maze.width:
            visits = [stop.step for stop in scene.stops if stop.cell == scene.maze.cell(row, column)]
            later = [step for step in visits if now is not None and step > now]
            self._state.step = next(iter(later or visits), None)
