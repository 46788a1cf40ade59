"""The Planning tab."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from zlib import crc32

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.scene import Scene
from maze_explorer.errors import MazeExplorerError
from maze_explorer.planning.dataset.training import training_index
from maze_explorer.planning.example import Example
from maze_explorer.planning.scenes import (
    draw_training_path,
    example_scene,
    maze_scene,
    row_facts,
    visits_scene,
)
from maze_explorer.planning.statistics import summarise
from maze_explorer.ui.framework import controls
from maze_explorer.ui.framework.background import explain
from maze_explorer.ui.planning.state import example_at, maze_at, sample_at
from maze_explorer.ui.planning.views import details
from maze_explorer.ui.planning.views.case import planning_case
from maze_explorer.ui.planning.views.probe_export import ProbeExport
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.views import stage
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.ui.shared.views.tab import Shown, TaskTab, no_example, picture_name


class PlanningTab(TaskTab):
    def __init__(self, session: Session) -> None:
        state = self._state = session.workspace.planning
        super().__init__(session, state, partial(planning_case, layers=["target"], edit=None, decode=False))
        self._scene: Scene | None = None
        self._probe = ProbeExport(session, self._form)
        self.actions |= {
            **self._probe.actions,
            "tap": self._tap,
            "undo": lambda: setattr(state, "subgoals", state.subgoals[:-1]),
            "clear": lambda: setattr(state, "subgoals", []),
            "restore": lambda: setattr(state, "subgoals", list(state.dropped_subgoals) or state.subgoals),
            "step": lambda last, text: setattr(state, "step", stage.step_from(last, text)),
        }

    def _shown(self) -> Shown:
        state, palette = self._state, self._session.workspace.palette
        if state.view == "dataset":
            shown = self.latest.update(_dataset_view, state.place, palette)
        else:
            own, dropped, layers = tuple(state.subgoals), state.dropped_subgoals, tuple(state.layers)
            shown = self.latest.update(
                _example_view, state.place, palette, own, dropped, layers, state.wave_from
            )
        self._scene = shown.scene or (self._scene and maze_scene(self._scene.maze, palette))
        return shown._replace(scene=self._scene)

    def _maze_key(self, shown: Shown) -> object:
        return shown.scene and crc32(shown.scene.maze.walls)

    def _slider(self, shown: Shown) -> Node:
        walk = tuple(shown.walk)
        return stage.step_slider(walk, self._state.step, self._canvas, hash(walk)) if walk else None

    def _example_maker(self) -> Callable[[], Example]:
        return partial(example_at, self._state.place, tuple(self._state.subgoals))

    def _export_nodes(self) -> list[Node]:
        dataset = self._state.dataset
        return self._export.nodes() if dataset is None or dataset.probe else self._probe.nodes()

    def _advanced(self) -> list[Node]:
        form, fields = self._form, self._source.fields
        return [
            form.dropdown("strategy", unset="as the family"),
            controls.line(form.dropdown("subgoal_mix"), form.field("paths_per_pair")),
            fields("maze_size", "max_path_length"),
            fields("min_subgoals", "max_subgoals"),
            fields("door_fraction", "braid_fraction"),
            form.field("subgoals", "Your own subgoals", "cells, with commas"),
        ]

    def _tap(self, walls: int, x: float, y: float) -> None:
        """A click on a maze that has since given way to another places nothing."""
        if self._state.view == "dataset":
            return
        maze, row, column = self._state.maze, round(y), round(x)
        if crc32(maze.walls) != walls:
            return
        if 0 <= row < maze.height and 0 <= column < maze.width and maze.is_free(maze.cell(row, column)):
            self._state.toggle_subgoal(maze.cell(row, column))


def _example_view(
    place: Place,
    palette: Palette,
    own: Sequence[int],
    dropped: Sequence[int],
    layers: Sequence[str],
    wave_from: int,
) -> Shown:
    try:
        facts = row_facts(example_at(place, own), place.reference.settings)
    except MazeExplorerError as error:
        return _bare_maze(place, palette, error, has_own=bool(own))
    wave_from = min(wave_from, len(facts.example.subgoals))
    scene = example_scene(facts, layers, wave_from, palette)
    lookup = _training_path(place, facts.example.subgoals, scene) if "train" in layers else ""
    can_restore = bool(dropped) and all(map(scene.maze.is_free, dropped))
    return Shown(
        place,
        scene=scene,
        name=picture_name(place, "own route" if own else place.index),
        headline=details.headline(place.title, facts, own=bool(own), can_restore=can_restore),
        details=details.example_details(facts, scene, layers, wave_from, lookup),
        walk=facts.example.path if "path" in layers else (),
    )


def _training_path(place: Place, subgoals: tuple[int, ...], scene: Scene) -> str:
    """Draws it, and says which it is."""
    try:
        index = training_index(place.reference.source)
    except MazeExplorerError as error:
        return f"{explain(error)}."
    if (number := index.holder(subgoals)) is None:
        return "No training path holds these subgoals in order."
    draw_training_path(scene, index.path(number), index.stretch(number, subgoals))
    return (
        f"Train example {number:,} holds these subgoals in order. Copying the darker stretch solves the row."
    )


def _dataset_view(place: Place, palette: Palette) -> Shown:
    try:
        summary = summarise(sample_at(place))
    except MazeExplorerError as error:
        return _bare_maze(place, palette, error, has_own=False)
    scene = visits_scene(maze_at(place), summary, palette)
    rows = tag("span.muted", f" · {summary.rows:,} {place.split} rows")
    headline = tag("div.headline", tag("b", "How often each cell is visited"), rows)
    about = details.dataset_details(summary, scene, place.split)
    return Shown(place, scene=scene, name=picture_name(place, "visits"), headline=headline, details=about)


def _bare_maze(place: Place, palette: Palette, error: MazeExplorerError, *, has_own: bool) -> Shown:
    """The bare maze stays, so that no row is left standing under settings that it does not belong to."""
    scene = None
    with suppress(MazeExplorerError):
        scene = maze_scene(maze_at(place), palette)
    clear = controls.link("Clear your subgoals", ["clear"]) if has_own else None
    return no_example(explain(error), clear)._replace(place=place, scene=scene)
