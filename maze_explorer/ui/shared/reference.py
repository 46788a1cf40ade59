"""Where rows come from, as values that never change, so that a thread can work on them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from maze_explorer import api
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.tasks import task_of


@dataclass(frozen=True)
class Reference:
    """An opened dataset, or the settings that make one."""

    source: Any
    name: str
    link: str = ""
    """The text that opens a dataset again. An upload has none."""
    passed_over: Any = field(default=None, compare=False)
    """What its task's tab had when a run was scored on this instead."""

    @classmethod
    def of_settings(cls, settings: api.Settings) -> "Reference":
        return cls(settings, f"{settings.kind}-{settings.tier}, seed {settings.seed}")

    @property
    def task(self) -> str:
        return task_of(self.source).name

    @property
    def is_dataset(self) -> bool:
        return not isinstance(self.source, api.Settings)

    @property
    def kind(self) -> str:
        return "the dataset" if self.is_dataset else f"the {self.task} settings"

    @property
    def settings(self) -> Any:
        """None for a dataset that records none."""
        return self.source.settings if self.is_dataset else self.source

    def count(self, split: str) -> int:
        source = self.source
        return source.store.row_count(source.splits, split) if self.is_dataset else source.split_sizes[split]


@dataclass(frozen=True)
class Place:
    """One row of a tab. Its `values` may contradict each other, and using it then raises the reason."""

    opened: Reference | None
    settings_type: type[api.Settings]
    values: Mapping[str, Any]
    split: str
    index: int

    @property
    def reference(self) -> Reference:
        return self.opened or Reference.of_settings(self.settings_type(**self.values))

    @property
    def count(self) -> int:
        return self.opened.count(self.split) if self.opened else int(self.values[f"num_{self.split}"])

    @property
    def title(self) -> str:
        return f"{self.split.capitalize()} example {self.index:,}"

    def checked_index(self) -> int:
        if self.index < (count := self.count):
            return self.index
        if count:
            raise SettingsError("example", f"{self.split} has {count:,} rows; use 0 to {count - 1:,}")
        if self.opened is None:
            raise SettingsError(f"num_{self.split}", "is 0, so this split has no rows; raise it under Export")
        raise DataError(self.opened.name, f"has no rows in {self.split}")
