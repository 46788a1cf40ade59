"""The settings `min_<what>` and `max_<what>` on one slider, with a switch that pins them to one number."""

from collections.abc import Mapping
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from maze_explorer.ui.parts import controls, icons

_LEAST = 2


class CountRange:
    def __init__(self, state: Any, what: str, tiers: Mapping[str, Any], most: int) -> None:
        self._state, self._tiers, self._most = state, tiers, most
        self._label, self._names = what.capitalize(), (f"min_{what}", f"max_{what}")
        self._following = False
        look = {"start": _LEAST, "end": most, "size": "small", "show_value": False, **controls.WIDE}
        self._range, self._single = pmui.IntRangeSlider(**look), pmui.IntSlider(**look)
        self._range.param.watch(lambda event: self._choose(*sorted(event.new)), "value_throttled")
        self._single.param.watch(lambda event: self._choose(event.new, event.new), "value_throttled")
        self._pin = controls.icon_button("Pin to one number", icons.PIN, self._toggle_pin)
        self._pin.align = "center"
        self.layout = controls.line(self._range, self._single, self._pin, gap=14)
        controls.follow(state, [*self._names, "tier"], self._follow)

    def _of_tier(self) -> list[int]:
        return [getattr(self._tiers[self._state.tier], name) for name in self._names]

    def _current(self) -> list[int]:
        pairs = zip(self._names, self._of_tier(), strict=True)
        return sorted(getattr(self._state, name) or default for name, default in pairs)

    def _choose(self, low: int, high: int) -> None:
        if not self._following:
            with pn.io.hold():
                self._state.param.update(**dict(zip(self._names, (low, high), strict=True)))

    def _toggle_pin(self) -> None:
        low, high = self._current()
        if low < high:
            self._choose(high, high)
        else:
            high = max(high, _LEAST + 1)
            self._choose(min(self._of_tier()[0], high - 1), high)

    def _follow(self) -> None:
        low, high = self._current()
        self._following = True
        try:
            self._show(self._range, (low, high), low < high, f"{low} to {high}")
            self._show(self._single, high, low == high, f"exactly {high}")
        finally:
            self._following = False
        self._pin.variant = "contained" if low == high else "outlined"

    def _show(self, slider: Any, value: Any, visible: bool, text: str) -> None:
        slider.end = max(self._most, *self._current())
        # A drag is reported only if it ends away from `value_throttled`, so that must follow too.
        with edit_readonly(slider):
            slider.param.update(
                value=value, value_throttled=value, visible=visible, label=f"{self._label}: {text}"
            )
