"""What the Exits tab shows."""

from typing import Any

import param

from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.settings import (
    CHOICES,
    REAL_NUMBER_RANGES,
    WHOLE_NUMBER_RANGES,
    ExitSettings,
    TierConfig,
)
from maze_explorer.ui.fields import add_settings, setting_names
from maze_explorer.ui.task_state import TaskState

_LOOK = ("variant", "theme", "font", "marker_shape", "width", "height", "wall_width", "scale", "noise")


class ExitsState(TaskState):
    """Has a parameter for each field of `ExitSettings`, besides these."""

    view: param.Selector[Any] = param.Selector(default="example", objects=["example", "export"])
    layers = param.ListSelector(default=[], objects=["start", "routes", "decoys", "point"])
    answer = param.String(None, allow_None=True, doc="The label of the exit that was clicked.")

    _settings_type = ExitSettings
    _tier_settings = tuple(setting_names(TierConfig))
    _linked = (*setting_names(ExitSettings), "split", "index", "view", "layers", "answer")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when([name for name in self._example_names() if name not in _LOOK], answer=None)

    @property
    def example(self) -> ExitInstance:
        """The instance on the canvas, exactly as an export writes it."""
        index = self._checked_index()
        if self.dataset is not None:
            return self.dataset.splits[self.split][index]
        return instance_at(self.settings, self.split, index)


add_settings(ExitsState, ExitSettings, CHOICES, WHOLE_NUMBER_RANGES, REAL_NUMBER_RANGES)
