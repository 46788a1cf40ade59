"""The Exits tab's layout, kept in step with its state."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import panel as pn

from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.settings import TIER_CONFIGS
from maze_explorer.ui.canvas.plot import Canvas
from maze_explorer.ui.canvas.scene import Scene
from maze_explorer.ui.exits import details
from maze_explorer.ui.exits.scene import exit_near, exits_scene
from maze_explorer.ui.parts import blocks, controls, frame
from maze_explorer.ui.parts.background import Latest
from maze_explorer.ui.parts.components import Markup, Node, tag
from maze_explorer.ui.parts.count_range import CountRange
from maze_explorer.ui.parts.details_column import details_column
from maze_explorer.ui.parts.source_panel import source_panel
from maze_explorer.ui.workspace import Workspace


class _Shown(NamedTuple):
    instance: ExitInstance | None
    scene: Scene | None
    question: Node
    feedback: Node = None
    details: Sequence[Node] = ()


class ExitsView(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        state = self._state = workspace.exits
        self._instance: ExitInstance | None = None
        self._canvas = Canvas("exits", self._tapped)
        self._picture = Markup(visible=False, **frame.FILL)
        self._messages = frame.Messages(state)
        self._question = Markup()
        self._feedback = Markup(actions={"answer": self._answer})
        self._details = Markup(actions={"layer": state._toggle_layer})
        self._saving = frame.picture_buttons(state, self._canvas)
        self._latest = Latest(self._show, self._fail, self._messages.waiting)
        workspace.param.watch(lambda _: self._refresh(), "dark")
        sizes = ["num_train", "num_validation", "num_test"]
        controls.follow(state, [*state._example_names(), *sizes, "layers", "answer"], self._refresh)

    def __panel__(self) -> pn.Row:
        state = self._state
        return frame.columns(
            source_panel(self._workspace, state, self._settings, self._advanced),
            frame.middle_column(
                self._question,
                frame.stage(self._messages, self._canvas.pane, self._picture),
                controls.line(self._feedback, *self._saving, styles={"align-items": "center"}),
            ),
            details_column(self._workspace, state, "exits", self._details, "clamp(300px, 29%, 620px)"),
        )

    def _settings(self) -> list[Any]:
        state, dropdown = self._state, controls.dropdown
        return [
            CountRange(state, "exits", TIER_CONFIGS, 10).layout,
            controls.line(
                dropdown(state, "target", "Target"), dropdown(state, "construction", "Construction")
            ),
            controls.line(
                dropdown(state, "variant", "Variant", options=_variants(state)),
                dropdown(state, "theme", "Theme"),
                margin=(4, 0, 0, 0),
            ),
        ]

    def _advanced(self) -> list[Any]:
        state, line = self._state, controls.line

        def fields(*names: str) -> pn.Row:
            return line(*(controls.setting_field(state, name, TIER_CONFIGS, "any") for name in names))

        return [
            controls.dropdown(state, "prompt_variant", "Prompt variant"),
            fields("min_rows", "max_rows"),
            fields("min_columns", "max_columns"),
            fields("door_depth"),
            fields("door_fraction", "braid_fraction"),
            line(
                controls.dropdown(state, "font", "Font"),
                controls.dropdown(state, "marker_shape", "Marker shape"),
            ),
            fields("width", "height"),
            fields("wall_width", "scale"),
            controls.checkbox(state, "noise", "Light noise"),
        ]

    def _refresh(self) -> None:
        self._latest.run(self._compute)

    def _compute(self) -> _Shown:
        state, palette = self._state, self._workspace.palette
        instance = state.example
        layout = instance.layout
        answer = state.answer if layout and state.answer in [each.label for each in layout.exits] else None
        explained = {answer: palette.bad, instance.answer: palette.good} if answer else {}
        return _Shown(
            instance,
            exits_scene(layout, state.layers, palette, explained) if layout else None,
            details.question(instance, f"{state.split.capitalize()} example {state.index:,}"),
            details.feedback(instance, answer),
            details.instance_details(instance, state.layers, bool(answer), palette),
        )

    def _show(self, shown: _Shown) -> None:
        self._instance = shown.instance
        alone = shown.instance if shown.scene is None else None
        self._picture.show_nodes(
            blocks.picture("img.fill", alone.png, "The instance's picture") if alone else None
        )
        self._picture.visible = shown.scene is None
        for part in (self._canvas.pane, *self._saving):
            part.visible = shown.scene is not None
        if shown.scene is not None:
            self._canvas.show(shown.scene)
        self._question.show_nodes(shown.question)
        self._feedback.show_nodes(shown.feedback)
        self._details.show_nodes(*shown.details)
        self._messages.clear()

    def _fail(self, message: str) -> None:
        self._show(_Shown(None, None, tag("div.headline", tag("b", "No example to show"))))
        self._messages.error(message)

    def _tapped(self, row: int, column: int) -> None:
        layout = self._instance.layout if self._instance else None
        if layout and self._canvas.scene and (chosen := exit_near(self._canvas.scene, layout, row, column)):
            self._answer(chosen.label)

    def _answer(self, label: str) -> None:
        self._state.answer = None if self._state.answer == label else label


def _variants(state: Any) -> dict[str, str | None]:
    return {(variant or "any").split("_")[0]: variant for variant in state.param.variant.objects}
