"""The Planning tab's layout, kept in step with its state."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import panel as pn

from maze_explorer.errors import MazeExplorerError
from maze_explorer.planning.settings import TIER_CONFIGS
from maze_explorer.planning.statistics import summarise
from maze_explorer.ui.canvas.plot import Canvas
from maze_explorer.ui.canvas.scene import Scene
from maze_explorer.ui.parts import controls, frame
from maze_explorer.ui.parts.background import Latest
from maze_explorer.ui.parts.components import Markup, Node, tag
from maze_explorer.ui.parts.count_range import CountRange
from maze_explorer.ui.parts.details_column import details_column
from maze_explorer.ui.parts.source_panel import source_panel
from maze_explorer.ui.planning import details
from maze_explorer.ui.planning.study import example_scene, study, visits_scene
from maze_explorer.ui.workspace import Workspace


class _Shown(NamedTuple):
    scene: Scene
    headline: Node
    details: Sequence[Node] = ()
    walk: Sequence[int] = ()


class PlanningView(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        state = self._state = workspace.planning
        self._canvas = Canvas("planning", self._tapped)
        self._stepper = frame.stepper_for(state, self._canvas)
        self._messages = frame.Messages(state)
        self._headline = Markup(actions={"undo": self._undo, "clear": lambda: setattr(state, "subgoals", [])})
        self._details = Markup(actions={"layer": state._toggle_layer, "wave_from": self._move_wave})
        self._latest = Latest(self._show, self._fail, self._messages.waiting)
        workspace.param.watch(lambda _: self._refresh(), "dark")
        controls.follow(
            state, [*state._example_names(), "view", "layers", "wave_from", "subgoals"], self._refresh
        )
        state.param.watch(self._resized, ["num_train", "num_validation", "num_test"])

    def __panel__(self) -> pn.Row:
        state = self._state
        return frame.columns(
            source_panel(self._workspace, state, self._settings, self._advanced),
            frame.middle_column(
                self._headline,
                frame.stage(self._messages, self._canvas.pane),
                frame.after_load(
                    controls.line(height=33),
                    lambda: [self._stepper, *frame.picture_buttons(state, self._canvas)],
                ),
            ),
            details_column(self._workspace, state, "planning", self._details, "clamp(280px, 24%, 420px)"),
        )

    def _settings(self) -> list[Any]:
        return [CountRange(self._state, "subgoals", TIER_CONFIGS, 16).layout]

    def _advanced(self) -> list[Any]:
        state = self._state

        def fields(*names: str) -> pn.Row:
            return controls.line(*(controls.setting_field(state, name, TIER_CONFIGS) for name in names))

        return [
            controls.dropdown(state, "strategy", "Strategy", unset="as the family"),
            controls.line(controls.dropdown(state, "subgoal_mix", "Subgoal mix"), fields("paths_per_pair")),
            fields("maze_size", "max_path_length"),
            fields("min_subgoals", "max_subgoals"),
            fields("door_fraction", "braid_fraction"),
            controls.field(state, "subgoals", "Your own subgoals", "cells, with commas"),
        ]

    def _resized(self, *events: Any) -> None:
        if any(
            min(event.old, event.new) <= self._state.index or self._state.view == "dataset"
            for event in events
        ):
            self._refresh()

    def _refresh(self) -> None:
        self._latest.run(self._dataset_view if self._state.view == "dataset" else self._example_view)

    def _example_view(self) -> _Shown:
        state = self._state
        shown = study(state.example, state.settings if state.dataset is None else state.dataset.settings)
        wave_from = min(state.wave_from, len(shown.example.subgoals))
        scene = example_scene(shown, state.layers, wave_from, self._workspace.palette)
        return _Shown(
            scene,
            details.headline(
                f"{state.split.capitalize()} example {state.index:,}", shown, bool(state.subgoals)
            ),
            details.example_details(shown, scene, state.layers, wave_from),
            shown.example.path if "path" in state.layers else (),
        )

    def _dataset_view(self) -> _Shown:
        state = self._state
        summary = summarise(state._sample())
        scene = visits_scene(state.maze, summary, self._workspace.palette)
        title = (
            tag("b", "How often each cell is visited"),
            tag("span.muted", f" · {summary.rows:,} {state.split} rows"),
        )
        return _Shown(
            scene, tag("div.headline", *title), details.dataset_details(summary, scene, state.split)
        )

    def _show(self, shown: _Shown) -> None:
        self._stepper.load(shown.walk)
        self._headline.show_nodes(shown.headline)
        self._details.show_nodes(*shown.details)
        self._messages.clear()
        self._canvas.show(shown.scene)

    def _fail(self, message: str) -> None:
        """The bare maze stays, so that no row is left standing under settings that it does not belong to."""
        maze = self._canvas.scene.maze if self._canvas.scene else None
        with suppress(MazeExplorerError):
            maze = self._state.maze
        clear = tag("button.link", "Clear your subgoals", action=["clear"]) if self._state.subgoals else None
        if maze is not None:
            headline = tag("div.headline", tag("b", "No example to show"), clear)
            self._show(_Shown(Scene(maze, self._workspace.palette), headline))
        self._messages.error(message)

    def _tapped(self, row: int, column: int) -> None:
        scene = self._canvas.scene
        if scene is None or self._state.view == "dataset":
            return
        maze = scene.maze
        if 0 <= row < maze.height and 0 <= column < maze.width and maze.is_free(maze.cell(row, column)):
            self._state._toggle_subgoal(maze.cell(row, column))

    def _undo(self) -> None:
        self._state.subgoals = self._state.subgoals[:-1]

    def _move_wave(self, number: int) -> None:
        self._state.wave_from = number
