"""The Planning tab."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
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
    sheet_scene,
    visits_scene,
)
from maze_explorer.planning.settings import OBSTACLES, PLANNING_FAMILIES, TIER_CONFIGS
from maze_explorer.planning.statistics import summarise
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.ui.framework import controls
from maze_explorer.ui.framework.background import explain
from maze_explorer.ui.framework.parameters import to_text
from maze_explorer.ui.planning.state import example_at, maze_at, sample_at
from maze_explorer.ui.planning.views import details
from maze_explorer.ui.planning.views.case import planning_case
from maze_explorer.ui.planning.views.own_maze import TITLE, OwnMaze, shape_of
from maze_explorer.ui.planning.views.probe_export import ProbeExport
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.views import stage
from maze_explorer.ui.shared.views.session import Session
from maze_explorer.ui.shared.views.tab import Shown, TaskTab, no_example, picture_name

_MANY = ("mazes", "maze_sizes", "test_maze_sizes", "carver")


class PlanningTab(TaskTab):
    def __init__(self, session: Session) -> None:
        state = self._state = session.workspace.planning
        super().__init__(session, state, partial(planning_case, layers=["target"], edit=None, decode=False))
        self._scene: Scene | None = None
        self._probe = ProbeExport(session, self._form)
        self._own_maze = OwnMaze(session)
        self.actions |= {
            **self._own_maze.actions,
            **self._probe.actions,
            "tap": self._tap,
            "undo": state.undo_subgoals,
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
                _example_view,
                state.place,
                palette,
                own,
                dropped,
                layers,
                state.wave_from,
                state.pencil,
                state.prompt_options,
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
        return (
            self._export.nodes()
            if dataset is None or dataset.probe or dataset.has_many_mazes
            else self._probe.nodes()
        )

    def _family(self) -> Node:
        options, kind = {each: each.capitalize() for each in PLANNING_FAMILIES}, self._state.maze_kind
        label = "Family" if kind in options else "Family: your own maze"
        return controls.segments(label, options, kind if kind in options else "", ["family"], titled=True)

    def _folds(self) -> list[Node]:
        """A fold whose settings decide what shows says so while it is closed."""
        state, form = self._state, self._form
        chosen = (
            to_text(value) for name in _MANY if (value := state.stored(name)) != state.param[name].default
        )
        many = form.fold("Many mazes", self._many_mazes, " · ".join(chosen))
        return [None if state.dataset or state.own_maze else many, form.fold(TITLE, self._own_maze.nodes)]

    def _many_mazes(self) -> list[Node]:
        form, has_sizes = (
            self._form,
            self._state.stored("maze_sizes") or self._state.stored("test_maze_sizes"),
        )
        return [
            form.field("mazes", "Mazes: each, or a number", "each" if has_sizes else "1"),
            controls.line(
                form.field("maze_sizes", "", "e.g. 5,10,15"),
                form.field("test_maze_sizes", "Test sizes", "e.g. 20,30"),
            ),
            None if self._state.maze_kind == OBSTACLES else form.dropdown("carver"),
        ]

    def _tools(self) -> list[Node]:
        return [] if self._state.view == "dataset" else self._own_maze.tools()

    def _slot(self, shown: Shown, scene: Scene) -> Node:
        if self._state.pencil and self._state.view != "dataset":
            return stage.canvas_slot(self._canvas, scene, None, ["stroke", shape_of(scene.maze)])
        return super()._slot(shown, scene)

    def _advanced(self) -> list[Node]:
        form, fields, state = self._form, self._source.fields, self._state
        tier, has_sizes = TIER_CONFIGS[state.tier], bool(state.stored("maze_sizes") or state.own_maze)
        limit = f"{tier.max_path_length} (tier)"
        with suppress(MazeExplorerError):
            limits = sorted({*replace(state.settings, max_path_length=None).length_limits.values()})
            limit = (
                limit
                if limits == [tier.max_path_length]
                else "–".join(map(str, sorted({limits[0], limits[-1]})))
            )
        size = form.field(
            "maze_size",
            "",
            "" if has_sizes else f"{tier.maze_size} (tier)",
            disabled=has_sizes and not state.stored("maze_size"),
        )
        return [
            form.dropdown("strategy", unset="as the family"),
            controls.line(form.dropdown("subgoal_mix"), form.field("paths_per_pair")),
            controls.line(size, fields("wall_fraction")),
            controls.line(form.field("min_path_length"), form.field("max_path_length", "", limit)),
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
        if not (0 <= row < maze.height and 0 <= column < maze.width):
            return
        if self._state.pencil:  # The page had not yet heard that the pencil is on.
            self._state.stroke([maze.cell(row, column)], is_new=True)
        elif maze.is_free(maze.cell(row, column)):
            self._state.toggle_subgoal(maze.cell(row, column))


def _example_view(
    place: Place,
    palette: Palette,
    own: Sequence[int],
    dropped: Sequence[int],
    layers: Sequence[str],
    wave_from: int,
    pencil: bool,
    options: PromptOptions,
) -> Shown:
    try:
        facts = row_facts(example_at(place, own), place.reference.settings, own)
    except MazeExplorerError as error:
        return _bare_maze(place, palette, error, has_own=bool(own))
    wave_from = min(wave_from, len(facts.example.subgoals))
    scene = example_scene(facts, layers, wave_from, palette)
    lookup = (
        _training_path(place, facts.example.subgoals, scene)
        if "train" in layers and not facts.example.frame
        else ""
    )
    can_restore = bool(dropped) and all(map(scene.maze.is_free, dropped))
    return Shown(
        place,
        scene=scene,
        name=picture_name(place, "own route" if own else place.index),
        headline=details.headline(place.title, facts, own=bool(own), can_restore=can_restore, pencil=pencil),
        details=details.example_details(facts, scene, layers, wave_from, lookup, options),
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
        summary = summarise(sample := sample_at(place))
    except MazeExplorerError as error:
        return _bare_maze(place, palette, error, has_own=False)
    if summary.maze_sizes:
        scene, title = sheet_scene([row.maze for row in sample], palette), "The first mazes"
    else:
        scene, title = visits_scene(maze_at(place), summary, palette), "How often each cell is visited"
    headline = tag(
        "div.headline", tag("b", title), tag("span.muted", f" · {summary.rows:,} {place.split} rows")
    )
    about = details.dataset_details(summary, scene, place.split)
    return Shown(place, scene=scene, name=picture_name(place, "visits"), headline=headline, details=about)


def _bare_maze(place: Place, palette: Palette, error: MazeExplorerError, *, has_own: bool) -> Shown:
    """The bare maze stays, so that no row is left standing under settings that it does not belong to."""
    scene = None
    with suppress(MazeExplorerError):
        scene = maze_scene(maze_at(place), palette)
    clear = controls.link("Clear your subgoals", ["clear"]) if has_own else None
    name = picture_name(place, "maze") if scene else ""
    return no_example(explain(error), clear)._replace(place=place, scene=scene, name=name)
