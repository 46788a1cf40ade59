"""What the Planning tab shows."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import param

from maze_explorer.errors import SettingsError
from maze_explorer.maze import FAMILIES, TIERS
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import route_through
from maze_explorer.planning import probes
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.settings import (
    STRATEGIES,
    SUBGOAL_MIXES,
    TIER_CONFIGS,
    WHOLE_NUMBER_RANGES,
    PlanningSettings,
)
from maze_explorer.ui.framework.parameters import add_settings, setting_names
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.state import TaskState

_SAMPLE_ROWS = 1_000
_FURTHEST_GENERATED = 100_000
_MOST_OWN_SUBGOALS = WHOLE_NUMBER_RANGES["max_subgoals"][1]
_MOST_ON_SLIDER = 16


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
        "probe",
        "probe_rows",
        "probe_seed",
    )
    _last_subgoals: Sequence[int] = ()

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when(self.example_names(), subgoals=[], step=None)
        self._reset_when(["subgoals"], step=None, notices=[])
        self.param.watch(self._keep_subgoals, "subgoals")

    @property
    def maze(self) -> Maze:
        return maze_at(self.place)

    @property
    def example(self) -> Example:
        """The row on the canvas: the one that an export writes, or the route through your own subgoals."""
        return example_at(self.place, self.subgoals)

    @property
    def dropped_subgoals(self) -> Sequence[int]:
        """Subgoals of your own that gave way to an example, and can be put back."""
        return () if self.subgoals else self._last_subgoals

    def _keep_subgoals(self, event: Any) -> None:
        self._last_subgoals = tuple(event.old)

    def move(self, direction: int) -> None:
        if self.view != "dataset":
            super().move(direction)

    def toggle_subgoal(self, cell: int) -> None:
        others = [other for other in self.subgoals if other != cell]
        self.subgoals = others if cell in self.subgoals else [*others, cell]

    def _most_offered(self) -> int:
        return _MOST_ON_SLIDER


add_settings(
    PlanningState,
    PlanningSettings,
    {"family": FAMILIES, "tier": TIERS, "strategy": STRATEGIES, "subgoal_mix": SUBGOAL_MIXES},
    WHOLE_NUMBER_RANGES,
    dict.fromkeys(("door_fraction", "braid_fraction"), (0, 1)),
)


def maze_at(place: Place) -> Maze:
    return place.reference.source.maze


def example_at(place: Place, own_subgoals: Sequence[int]) -> Example:
    if own_subgoals:
        return _routed(maze_at(place), own_subgoals, place.reference.source.length_limit)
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
    if place.opened:
        return list(islice(place.opened.source.splits[place.split], _SAMPLE_ROWS))
    return row_stream(place.reference.source, place.split).head(min(_SAMPLE_ROWS, place.count))


def _routed(maze: Maze, subgoals: Sequence[int], limit: int | None) -> Example:
    if len(subgoals) > _MOST_OWN_SUBGOALS:
        raise SettingsError("subgoals", f"use at most {_MOST_OWN_SUBGOALS}")
    for cell in subgoals:
        if not maze.is_free(cell):
            raise SettingsError("subgoals", f"{cell} is not a free cell of this maze")
    if len(set(subgoals)) < len(subgoals):
        raise SettingsError("subgoals", "use each cell once")
    route = route_through(maze, subgoals)
    if route is None:
        raise SettingsError("subgoals", "no walk joins these cells")
    return Example(
        maze, tuple(route[0]), tuple(subgoals), tuple(route[1]), limit and max(limit, len(route[0]))
    )
