"""What the Planning tab shows."""

from itertools import islice
from typing import Any

import param

from maze_explorer.errors import SettingsError
from maze_explorer.maze import FAMILIES, TIERS
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import route_through
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling import row_stream
from maze_explorer.planning.settings import STRATEGIES, SUBGOAL_MIXES, WHOLE_NUMBER_RANGES, PlanningSettings
from maze_explorer.ui.fields import add_settings, setting_names
from maze_explorer.ui.task_state import TaskState

SAMPLE_ROWS = 1_000
_FURTHEST_GENERATED = 100_000
_MOST_OWN_SUBGOALS = WHOLE_NUMBER_RANGES["max_subgoals"][1]


class PlanningState(TaskState):
    """Has a parameter for each field of `PlanningSettings`, besides these."""

    view: param.Selector[Any] = param.Selector(default="example", objects=["example", "dataset", "export"])
    layers = param.ListSelector(
        default=["path", "subgoals", "route", "detours"],
        objects=["path", "subgoals", "route", "detours", "opened", "wave"],
    )
    wave_from = param.Integer(1, bounds=(1, _MOST_OWN_SUBGOALS), doc="The subgoal at the centre of the wave.")
    subgoals = param.List(item_type=int, doc="Cells of your own, which are routed in place of the example.")
    step = param.Integer(None, bounds=(0, 10**6), allow_None=True, doc="How far the walk shows. None is all.")

    _settings_type = PlanningSettings
    _tier_settings = ("maze_size", "min_subgoals", "max_subgoals", "max_path_length")
    _linked = (
        *setting_names(PlanningSettings),
        "split",
        "index",
        "view",
        "layers",
        "wave_from",
        "subgoals",
        "step",
    )

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when(self._example_names(), subgoals=[], step=None)
        self._reset_when(["subgoals"], step=None, notices=[])

    @property
    def maze(self) -> Maze:
        return (self.settings if self.dataset is None else self.dataset).maze

    @property
    def example(self) -> Example:
        """The row on the canvas: the one that an export writes, or the route through your own subgoals."""
        if self.subgoals:
            return self._routed(self.subgoals)
        index = self._checked_index()
        if self.dataset is not None:
            return self.dataset.splits[self.split][index]
        if index >= _FURTHEST_GENERATED:
            raise SettingsError(
                "example", f"use less than {_FURTHEST_GENERATED:,}, or export the dataset and open it"
            )
        return row_stream(self.settings, self.split).row(index)

    def _sample(self) -> list[Example]:
        """The first rows of the split."""
        self._checked_index()
        if self.dataset is not None:
            return list(islice(self.dataset.splits[self.split], SAMPLE_ROWS))
        return row_stream(self.settings, self.split).head(min(SAMPLE_ROWS, self._count()))

    def _routed(self, subgoals: list[int]) -> Example:
        maze = self.maze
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
        return Example(maze, tuple(route[0]), tuple(subgoals), tuple(route[1]))

    def _move(self, direction: int) -> None:
        if self.view != "dataset":
            super()._move(direction)

    def _toggle_subgoal(self, cell: int) -> None:
        others = [other for other in self.subgoals if other != cell]
        self.subgoals = others if cell in self.subgoals else [*others, cell]


add_settings(
    PlanningState,
    PlanningSettings,
    {"family": FAMILIES, "tier": TIERS, "strategy": STRATEGIES, "subgoal_mix": SUBGOAL_MIXES},
    WHOLE_NUMBER_RANGES,
    dict.fromkeys(("door_fraction", "braid_fraction"), (0, 1)),
)
