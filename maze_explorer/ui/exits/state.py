"""What the Exits tab shows."""

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import param

from maze_explorer.exits.generation import instance_at
from maze_explorer.exits.instance import ExitInstance, twin_of
from maze_explorer.exits.settings import (
    CHOICES,
    REAL_NUMBER_RANGES,
    REFUSED_BY,
    TIER_CONFIGS,
    WHOLE_NUMBER_RANGES,
    ExitSettings,
)
from maze_explorer.outputs.reading import PICTURE, SHOWN_AS
from maze_explorer.ui.framework.parameters import add_settings, setting_names
from maze_explorer.ui.shared.reference import Place
from maze_explorer.ui.shared.state import TaskState
from maze_explorer.validation import one_of

_STYLE = ("variant", "theme", "font", "marker_shape", "width", "height", "wall_width", "scale", "noise")
_MOST_ON_SLIDER = 10
_ROOMS_PER_ROUTE = 7
_SPARE_ROOMS = 3
"""For each decoy, beyond its door's depth. With one less, 7% of the easy tier's instances cannot be built."""
_DROPPED: dict[str, dict[str, tuple[str, ...]]] = {
    "construction": {"decoy": ("door_distance",), "sealed": ("door_depth", "door_distance"), "distant": ()},
    "question": {**REFUSED_BY, "nearest": (*REFUSED_BY["nearest"], "construction")},
}


class ExitsState(TaskState):
    """Has a parameter for each field of `ExitSettings`, besides these."""

    view: param.Selector[Any] = param.Selector(default="example", objects=["example", "export"])
    layers = param.ListSelector(default=[], objects=["start", "routes", "decoys", "point", "twin"])
    answer = param.String(None, allow_None=True, doc="The label of the exit that was clicked.")
    ask_show: param.Selector[Any] = param.Selector(default=PICTURE, objects=list(SHOWN_AS), doc="As --show.")

    door_distance: int | None
    _set_aside: Mapping[str, Mapping[str, Any]] = MappingProxyType({})
    TASK = COUNTED = "exits"
    SETTINGS_TYPE, SETTINGS, TIERS = ExitSettings, setting_names(ExitSettings), TIER_CONFIGS
    LINKED = (*SETTINGS, "split", "index", "view", "layers", "answer", "ask_show")

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when([name for name in self.example_names() if name not in _STYLE], answer=None)

    @property
    def example(self) -> ExitInstance:
        """The instance on the canvas, exactly as an export writes it."""
        return instance_in(self.place)

    def toggle_answer(self, label: str) -> None:
        self.answer = None if self.answer == label else label

    def choose_tier(self, tier: str) -> None:
        with param.parameterized.batch_call_watchers(self):
            if tier != self.stored("tier"):
                self.door_distance, self._set_aside = None, {}
            super().choose_tier(tier)

    def choose(self, name: str, value: str) -> None:
        """A question or a construction sets aside the settings that it has no use for, until another has."""
        dropped = _DROPPED[one_of("setting", name, _DROPPED)][one_of(name, value, CHOICES[name])]
        earlier = {key: each for key, each in self._set_aside.get(name, {}).items() if self.is_default(key)}
        values = {each: self.stored(each) for each in dropped} | earlier
        self._set_aside = {**self._set_aside, name: {each: values[each] for each in dropped}}
        self.param.update(**values | {name: value} | {each: getattr(ExitSettings, each) for each in dropped})

    def is_default(self, name: str) -> bool:
        return bool(self.stored(name) == getattr(ExitSettings, name))

    def has_use(self, setting: str) -> bool:
        return not any(setting in by_value[self.stored(name)] for name, by_value in _DROPPED.items())

    def _most_offered(self) -> int:
        rows, columns = self.effective("min_rows"), self.effective("min_columns")
        most = min(_MOST_ON_SLIDER, rows + columns - 2)
        if self.stored("question") == "nearest":
            return min(most, rows * columns // _ROOMS_PER_ROUTE)
        if self.stored("construction") == "sealed":
            return most
        if distance := self.stored("door_distance"):
            # An exit needs about this many rooms, as measured on the three tiers.
            most = min(most, rows * columns // (distance * distance // 2 or 1))
        return min(most, rows * columns // (self.effective("door_depth") + _SPARE_ROOMS))


add_settings(ExitsState, ExitSettings, CHOICES, WHOLE_NUMBER_RANGES, REAL_NUMBER_RANGES)


def instance_in(place: Place) -> ExitInstance:
    index = place.checked_index()
    if place.opened:
        return place.opened.source.splits[place.split][index]
    return instance_at(place.reference.source, place.split, index)


def twin_in(place: Place, instance: ExitInstance) -> ExitInstance | None:
    return twin_of(instance, place.index, place.count, lambda index: instance_in(replace(place, index=index)))
