"""What the Planning and Exits tabs both keep: settings or an opened dataset, and a place in a split."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
import param

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.storage import SPLITS
from maze_explorer.ui.fields import expected, setting_names


class TabState(param.Parameterized):
    layers = param.ListSelector(default=[], objects=[], doc="The layers that the canvas shows.")
    notices = param.List(item_type=str, doc="Messages that stand above the canvas until dismissed.")

    _linked: ClassVar[Sequence[str]] = ()
    """The parameters that a link carries."""

    def __setattr__(self, name: str, value: Any) -> None:
        # param would keep a misspelt name without a word, and the view would not move.
        if not name.startswith("_") and not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no parameter {name!r}")
        if name in type(self).param:
            value = value.item() if isinstance(value, np.generic) else value
            try:
                self.param[name]._validate(value)
            except (TypeError, ValueError):
                raise SettingsError(name, f"use {expected(self.param[name])}, not {value!r}") from None
        super().__setattr__(name, value)

    def _toggle_layer(self, name: str) -> None:
        shown = set(self.layers) ^ {name}
        self.layers = [layer for layer in self.param.layers.objects if layer in shown]

    def _reset_when(self, causes: Sequence[str], **defaults: Any) -> None:
        """A change of a cause restores the defaults, except those that were set along with it."""

        def reset(*events: Any) -> None:
            changed = {event.name for event in events}
            if changed & set(causes):
                self.param.update(**{name: value for name, value in defaults.items() if name not in changed})

        self.param.watch(reset, [*causes, *defaults])


class TaskState(TabState):
    """A subclass gets one parameter for each field of its settings."""

    dataset = param.Parameter(None, doc="An opened dataset, which is browsed in place of the settings.")
    split: param.Selector[Any] = param.Selector(default="train", objects=list(SPLITS))
    index = param.Integer(0, bounds=(0, 10**9), doc="The example's place in its split, from 0.")

    family: str
    tier: str
    seed: int
    _settings_type: ClassVar[Any]
    _tier_settings: ClassVar[Sequence[str]]
    _dataset_name = ""
    _dataset_link = ""

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when(["dataset", "split"], index=0)
        self._reset_when(self._example_names(), notices=[])

    @classmethod
    def _example_names(cls) -> list[str]:
        """The parameters that decide which example shows."""
        settings = [name for name in setting_names(cls._settings_type) if not name.startswith("num_")]
        return ["dataset", "split", "index", *settings]

    @property
    def settings(self) -> Any:
        """The settings as `export` and `examples` take them."""
        return self._settings_type(
            **{name: getattr(self, name) for name in setting_names(self._settings_type)}
        )

    @settings.setter
    def settings(self, settings: Any) -> None:
        if not isinstance(settings, self._settings_type):
            raise SettingsError(
                "settings", f"use {self._settings_type.__name__}, not {type(settings).__name__}"
            )
        self.param.update(dataset=None, **{name: getattr(settings, name) for name in setting_names(settings)})

    def _open(self, dataset: Any, name: str, link: str = "") -> None:
        """`link` is what opens the dataset again from an address, if anything does."""
        self._dataset_name, self._dataset_link = name, link
        split = self.split if self.split in dataset.splits else next(iter(dataset.splits), self.split)
        self.param.update(dataset=dataset, split=split)

    def _close(self) -> None:
        self._dataset_name = self._dataset_link = ""
        self.dataset = None

    def _reference_name(self) -> str:
        if self.dataset is None:
            return f"{self.family}-{self.tier}, seed {self.seed}"
        return str(self._dataset_name or self.dataset.folder.name)

    def _choose_tier(self, tier: str) -> None:
        """A tier is a preset, so choosing one drops the overrides of its values."""
        self.param.update(tier=tier, **dict.fromkeys(self._tier_settings))

    def _count(self) -> int:
        if self.dataset is None:
            return int(getattr(self, f"num_{self.split}"))
        return len(self.dataset.splits.get(self.split, ()))

    def _checked_index(self) -> int:
        count = self._count()
        if self.index < count:
            return int(self.index)
        if count:
            raise SettingsError("example", f"{self.split} has {count:,} rows; use 0 to {count - 1:,}")
        if self.dataset is None:
            raise SettingsError(f"num_{self.split}", "is 0, so this split has no rows; raise it under Export")
        raise DataError(self._reference_name(), f"has no rows in {self.split}")

    def _move(self, direction: int) -> None:
        self.index = max(0, min(self.index + direction, self._count() - 1))
