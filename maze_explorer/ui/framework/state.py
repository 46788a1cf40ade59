"""What the state of every tab has."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

import numpy as np
import param

from maze_explorer.errors import SettingsError
from maze_explorer.ui.framework.parameters import expected


class TabState(param.Parameterized):
    layers = param.ListSelector(default=[], objects=[], doc="The layers that the canvas shows.")
    notices = param.List(item_type=str, doc="Messages that stand above the canvas until dismissed.")

    LINKED: ClassVar[Sequence[str]] = ()
    """The parameters that a link carries and a control can set."""
    _keeps_view = False

    def __setattr__(self, name: str, value: Any) -> None:
        # param would keep a misspelt name without a word, and the view would not move.
        if not name.startswith("_") and not hasattr(type(self), name):
            raise AttributeError(f"{type(self).__name__} has no parameter {name!r}")
        value = value.item() if isinstance(value, np.generic) else value
        try:
            super().__setattr__(name, value)
        except (TypeError, ValueError) as error:
            # If the value was taken, the error comes from a watcher.
            if isinstance(error, SettingsError) or name not in self.param or self.stored(name) is value:
                raise
            raise SettingsError(name, f"use {expected(self.param[name])}, not {value!r}") from None

    def stored(self, name: str) -> Any:
        """A parameter's own value, even where an opened dataset hides it."""
        return object.__getattribute__(self, name)

    @contextmanager
    def keeping_view(self) -> Iterator[None]:
        """A change within the block resets nothing."""
        self._keeps_view = True
        try:
            yield
        finally:
            self._keeps_view = False

    def toggle_layer(self, name: str) -> None:
        shown = set(self.layers) ^ {name}
        self.layers = [layer for layer in self.param.layers.objects if layer in shown]

    def move(self, direction: int) -> None:
        """What an arrow key does."""
        raise NotImplementedError

    def _reset_when(self, causes: Sequence[str], **defaults: Any) -> None:
        """A change of a cause restores the defaults, except those that were set along with it."""

        def reset(*events: Any) -> None:
            changed = {event.name for event in events}
            if changed & set(causes) and not self._keeps_view:
                self.param.update(**{name: value for name, value in defaults.items() if name not in changed})

        self.param.watch(reset, [*causes, *defaults])
