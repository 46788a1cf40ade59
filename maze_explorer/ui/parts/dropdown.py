"""A native list box, since Material's cannot be opened from the keyboard."""

from collections.abc import Callable, Mapping
from typing import Any

from maze_explorer.ui.parts.components import Markup, tag


class Dropdown(Markup):
    def __init__(self, label: str, choose: Callable[[Any], object]) -> None:
        super().__init__(actions={"choose": lambda text: choose(self._options.get(text))})
        self._label = label
        self._options: Mapping[str, Any] = {}

    def show_options(self, options: Mapping[str, Any], value: Any) -> None:
        """`options` gives each value by its text."""
        self._options = options
        chosen = next((text for text, each in options.items() if each == value), "")
        box = tag(
            "select",
            *(tag("option", text) for text in options),
            data_value=chosen,
            data_change="choose",
            aria_label=self._label,
        )
        self.show_nodes(tag("label.select", tag("span", self._label), box))
