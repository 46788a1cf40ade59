"""What the Planning and Exits tabs both keep: settings or an opened dataset, and a place in a split."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import param

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.ui.framework.parameters import setting_names
from maze_explorer.ui.framework.state import TabState
from maze_explorer.ui.shared.reference import Place, Reference

_FEWEST = 2


class TaskState(TabState):
    """A subclass gets one parameter for each field of its settings."""

    dataset = param.Parameter(None, doc="An opened dataset, which is browsed in place of the settings.")
    split: param.Selector[Any] = param.Selector(default="train", objects=list(SPLITS))
    index = param.Integer(0, bounds=(0, 10**9), doc="The example's place in its split, from 0.")

    family: str
    tier: str
    seed: int
    view: Any
    ask_show: Any
    TASK: ClassVar[str]
    SETTINGS_TYPE: ClassVar[Any]
    SETTINGS: ClassVar[Sequence[str]] = ()
    TIERS: ClassVar[Mapping[str, Any]]
    COUNTED: ClassVar[str]
    """What the settings `min_…` and `max_…` on the slider count."""
    OWN_EXAMPLE: ClassVar[Sequence[str]] = ()
    """The parameters by which the user puts an example of their own in the row's place."""
    _opened: Reference | None = None

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when(["dataset", "split"], index=0)
        self._reset_when(self.example_names(), notices=[])

    def __getattribute__(self, name: str) -> Any:
        """While a dataset is open, a setting reads as the dataset's, or as None if it records none."""
        if name in type(self).SETTINGS and (dataset := self.dataset) is not None:
            return getattr(dataset.settings, name, None)
        return super().__getattribute__(name)

    @classmethod
    def example_names(cls) -> list[str]:
        """The parameters that decide which example shows."""
        return ["dataset", "split", "index", *(name for name in cls.SETTINGS if not name.startswith("num_"))]

    @property
    def settings(self) -> Any:
        """The settings of the rows on show, as `export` and `examples` take them."""
        return self.place.reference.settings

    @settings.setter
    def settings(self, settings: Any) -> None:
        if not isinstance(settings, self.SETTINGS_TYPE):
            raise SettingsError(
                "settings", f"use {self.SETTINGS_TYPE.__name__}, not {type(settings).__name__}"
            )
        self.param.update(dataset=None, **{name: getattr(settings, name) for name in self.SETTINGS})

    @property
    def prompt_options(self) -> PromptOptions:
        return PromptOptions(show=self.ask_show, answer=getattr(self, "ask_answer", None))

    @property
    def maze_kind(self) -> str:
        """Of the mazes that the settings give."""
        return (
            "own" if "own_maze" in self.SETTINGS and self.stored("own_maze") else str(self.stored("family"))
        )

    @property
    def opened(self) -> Reference | None:
        if self.dataset is None:
            return None
        if self._opened is not None and self._opened.source is self.dataset:
            return self._opened
        return Reference(self.dataset, self.dataset.store.path.name)

    @property
    def place(self) -> Place:
        values = {name: self.stored(name) for name in self.SETTINGS}
        return Place(self.opened, self.SETTINGS_TYPE, values, self.split, self.index)

    def go_to(self, place: Place) -> None:
        self._opened = place.opened
        self.param.update(dataset=place.opened and place.opened.source, split=place.split, **place.values)
        self.index = place.index

    def open(self, opened: Reference) -> None:
        self._opened, splits = opened, opened.source.splits
        split = self.split if self.split in splits else next(iter(splits), self.split)
        self.param.update(dataset=opened.source, split=split)

    def close(self) -> None:
        self._opened = self.dataset = None

    def choose_tier(self, tier: str) -> None:
        """A tier is a preset, so choosing another drops the overrides of its values."""
        if tier != self.stored("tier"):
            self.param.update(tier=tier, **dict.fromkeys(setting_names(self.TIERS["easy"])))

    def move(self, direction: int) -> None:
        self.index = max(0, min(self.index + direction, self.place.count - 1))

    def effective(self, name: str) -> int:
        """One of the tier's values, or its override."""
        return int(self.stored(name) or getattr(self.TIERS[self.stored("tier")], name))

    @property
    def count_range(self) -> tuple[int, int]:
        low, high = (self.effective(f"{end}_{self.COUNTED}") for end in ("min", "max"))
        return min(low, high), max(low, high)

    @property
    def count_limits(self) -> tuple[int, int]:
        """The ends of the slider."""
        return _FEWEST, max(self._most_offered(), self.count_range[1])

    def _most_offered(self) -> int:
        raise NotImplementedError

    def choose_count(self, end: str, count: int) -> None:
        """Move the `low` or the `high` end of the range. Pinned ends move together."""
        low, high = self.count_range
        other = count if low == high else high if end == "low" else low
        self._set_counts(min(count, other), max(count, other))

    def toggle_pin(self) -> None:
        low, high = self.count_range
        if low < high:
            self._set_counts(high, high)
        else:
            high = max(high, _FEWEST + 1)
            self._set_counts(min(getattr(self.TIERS[self.tier], f"min_{self.COUNTED}"), high - 1), high)

    def _set_counts(self, low: int, high: int) -> None:
        self.param.update(**{f"min_{self.COUNTED}": low, f"max_{self.COUNTED}": high})
