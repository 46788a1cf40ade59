"""What the Planning tab shows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import param

from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import explore, route_through
from maze_explorer.outputs.reading import ANSWER_FORMS, CELLS, GRID, SHOWN_AS
from maze_explorer.planning import probes
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.settings import (
    CHOICES,
    NOT_FOR_OWN_MAZES,
    READERS,
    REAL_NUMBER_RANGES,
    TIER_CONFIGS,
    WHOLE_NUMBER_RANGES,
    PlanningSettings,
)
from maze_explorer.ui.framework.parameters import add_settings, setting_names
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.state import TaskState

_SAMPLE_ROWS, _SAMPLE_MAZES = 1_000, 200
_FURTHEST_GENERATED = 100_000
_MOST_OWN_SUBGOALS = WHOLE_NUMBER_RANGES["max_subgoals"][1]
_MOST_ON_SLIDER = 16
_MOST_UNDONE = 200


class PlanningState(TaskState):
    """Has a parameter for each field of `PlanningSettings`, besides these."""

    view: param.Selector[Any] = param.Selector(default="example", objects=["example", "dataset", "export"])
    layers = param.ListSelector(
        default=["path", "subgoals", "route", "detours"],
        objects=["path", "subgoals", "route", "detours", "opened", "wave", "train"],
    )
    wave_from = param.Integer(1, bounds=(1, _MOST_OWN_SUBGOALS), doc="The subgoal at the centre of the wave.")
    subgoals = param.List(item_type=int, doc="Cells of your own, which are routed in place of the example.")
    step = param.Integer(None, bounds=(0, 10**6), allow_None=True, doc="How far the walk shows. None is all.")
    pencil = param.Boolean(False, doc="Whether a click on the canvas draws a wall, and not a subgoal.")
    ask_show: param.Selector[Any] = param.Selector(default=GRID, objects=list(SHOWN_AS), doc="As --show.")
    ask_answer: param.Selector[Any] = param.Selector(
        default=CELLS, objects=list(ANSWER_FORMS), doc="As --answer."
    )
    probe: param.Selector[Any] = param.Selector(default="novel", objects=list(probes.KINDS))
    probe_rows = param.Integer(probes.DEFAULT_ROWS, bounds=(1, probes.MAX_ROWS))
    probe_seed = param.Integer(0, bounds=WHOLE_NUMBER_RANGES["seed"])

    TASK, COUNTED = "planning", "subgoals"
    OWN_EXAMPLE = ("subgoals",)
    SETTINGS_TYPE, SETTINGS, TIERS = PlanningSettings, setting_names(PlanningSettings), TIER_CONFIGS
    LINKED = (
        *SETTINGS,
        "split",
        "index",
        "view",
        "layers",
        "wave_from",
        "subgoals",
        "step",
        "ask_show",
        "ask_answer",
        "probe",
        "probe_rows",
        "probe_seed",
    )
    own_maze: Maze | None
    _earlier_subgoals: Sequence[list[int]] = ()
    _earlier: Sequence[tuple[Place, list[int]]] = ()
    """What Undo and Undo walls go back to, the latest last."""
    _ink = 1

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when(self.example_names(), subgoals=[], step=None)
        self._reset_when(["subgoals"], step=None, notices=[])
        self._reset_when(["family", "carver"], own_maze=None)
        self.param.watch(self._keep_subgoals, "subgoals")
        self.param.watch(self._place_ends, "own_maze", precedence=1)

    @property
    def maze(self) -> Maze:
        """The one on the canvas."""
        return maze_at(self.place)

    @maze.setter
    def maze(self, maze: Maze) -> None:
        maze, before = READERS["own_maze"]("maze", maze), (self.place, self.subgoals)
        self.param.update(dataset=None, own_maze=maze, **dict.fromkeys(NOT_FOR_OWN_MAZES))
        self._earlier = (*self._earlier[-_MOST_UNDONE:], before)

    def choose_family(self, family: str) -> None:
        """It takes the place of the user's own maze, which Undo brings back."""
        if self.own_maze:
            self._earlier = (*self._earlier, (self.place, self.subgoals))
        self.param.update(family=family, own_maze=None)

    def stroke(self, cells: Sequence[int], *, is_new: bool) -> None:
        """A stroke that starts on a free cell draws walls, and one that starts on a wall erases."""
        maze, subgoals = self.maze, self.subgoals
        if is_new:
            self._ink = 1 - maze.walls[cells[0]]
            with suppress(MazeExplorerError):
                subgoals = subgoals or list(self.example.subgoals)
        walls = bytearray(maze.walls)
        for cell in cells:
            walls[cell] = self._ink
        with self.keeping_view():
            setattr(self, "maze" if is_new else "own_maze", Maze(maze.height, maze.width, bytes(walls)))
            self.param.update(subgoals=subgoals, step=None)

    @property
    def can_undo(self) -> bool:
        return bool(self._earlier)

    def undo_drawing(self) -> None:
        if self._earlier:
            *self._earlier, (place, subgoals) = self._earlier
            with self.keeping_view():
                self.go_to(place)
                self.param.update(subgoals=subgoals, step=None)
            self._earlier_subgoals = ()

    def _place_ends(self, event: Any) -> None:
        if event.new and event.new.ends and not (self.subgoals or self._keeps_view):
            self.subgoals = list(event.new.ends)

    @property
    def example(self) -> Example:
        """The row on the canvas: the one that an export writes, or the route through your own subgoals."""
        return example_at(self.place, self.subgoals)

    @property
    def dropped_subgoals(self) -> Sequence[int]:
        """Subgoals of your own that gave way to an example, and can be put back."""
        return () if self.subgoals or not self._earlier_subgoals else tuple(self._earlier_subgoals[-1])

    def _keep_subgoals(self, event: Any) -> None:
        self._earlier_subgoals = (*self._earlier_subgoals[-_MOST_UNDONE:], event.old)

    def undo_subgoals(self) -> None:
        """Takes back the last change. Those that came all at once, as in a link, go one by one."""
        *earlier, last = self._earlier_subgoals or [[]]
        if self.subgoals:
            self.subgoals, self._earlier_subgoals = last or self.subgoals[:-1], earlier if last else ()

    def move(self, direction: int) -> None:
        if self.view != "dataset":
            super().move(direction)

    def toggle_subgoal(self, cell: int) -> None:
        others = [other for other in self.subgoals if other != cell]
        self.subgoals = others if cell in self.subgoals else [*others, cell]

    def _most_offered(self) -> int:
        return _MOST_ON_SLIDER


def _linked_maze(name: str, value: Any) -> Maze:
    try:
        return READERS[name](name, Maze.from_code(value) if isinstance(value, str) else value)
    except ValueError as error:
        raise SettingsError(name, getattr(error, "problem", str(error))) from None


add_settings(
    PlanningState,
    PlanningSettings,
    CHOICES,
    WHOLE_NUMBER_RANGES,
    REAL_NUMBER_RANGES,
    READERS | {"own_maze": _linked_maze},
)


def maze_at(place: Place) -> Maze:
    source = place.reference.source
    return example_at(place, ()).maze if source.has_many_mazes else source.maze


def example_at(place: Place, own_subgoals: Sequence[int]) -> Example:
    if own_subgoals:
        source = place.reference.source
        bare = (
            example_at(place, ())
            if source.has_many_mazes
            else Example(source.maze, (), (), (), source.length_limit)
        )
        return _routed(
            bare, own_subgoals, is_drawn=bool(place.reference.settings and place.reference.settings.own_maze)
        )
    index = place.checked_index()
    if place.opened:
        return place.opened.source.splits[place.split][index]
    if index >= _FURTHEST_GENERATED:
        raise SettingsError(
            "example", f"use less than {_FURTHEST_GENERATED:,}, or export the dataset and open it"
        )
    return row_stream(place.reference.source, place.split).row(index)


def sample_at(place: Place) -> list[Example]:
    """The first rows of the split."""
    place.checked_index()
    most = _SAMPLE_MAZES if place.reference.source.has_many_mazes else _SAMPLE_ROWS
    if place.opened:
        return list(islice(place.opened.source.splits[place.split], _SAMPLE_ROWS))
    return row_stream(place.reference.source, place.split).head(min(most, place.count))


def _routed(bare: Example, subgoals: Sequence[int], *, is_drawn: bool) -> Example:
    """Through those that the most of them can reach. A pencil may also wall one in."""
    maze, limit = bare.maze, bare.length_limit
    if len(subgoals) > _MOST_OWN_SUBGOALS:
        raise SettingsError("subgoals", f"use at most {_MOST_OWN_SUBGOALS}")
    for cell in subgoals:
        if not (maze.is_free(cell) or (is_drawn and 0 <= cell < maze.size)):
            raise SettingsError("subgoals", f"{cell} is not a free cell of this maze")
    if len(set(subgoals)) < len(subgoals):
        raise SettingsError("subgoals", "use each cell once")
    groups: list[list[int]] = [[]]
    for cell in subgoals:
        if not any(cell in group for group in groups):
            steps = explore(maze, cell).steps
            groups.append([other for other in subgoals if steps[other] >= 0])
    joined = max(groups, key=len)
    path, places = route_through(maze, joined) or ((), ())
    limit = limit and max(limit, len(path))
    return replace(
        bare, path=tuple(path), subgoals=tuple(joined), subgoal_pos=tuple(places), length_limit=limit
    )
