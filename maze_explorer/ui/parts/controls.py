"""Widgets tied to the parameters of a state."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from maze_explorer.errors import SettingsError
from maze_explorer.ui.fields import from_text, label_of, to_text
from maze_explorer.ui.parts import icons
from maze_explorer.ui.parts.dropdown import Dropdown
from maze_explorer.ui.parts.holder import Holder

WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "margin": 0}
QUIET: dict[str, Any] = {
    "variant": "text",
    "size": "small",
    "margin": 0,
    "icon_size": "16px",
    "sx": {"whiteSpace": "nowrap", "fontSize": 12, "minWidth": 0, "& .MuiButton-startIcon": {"mr": "3px"}},
}
_ECHO = 3.0


def stack(*parts: Any, gap: int = 12, **params: Any) -> pn.Column:
    styles = {"gap": f"{gap}px", **params.pop("styles", {})}
    return pn.Column(*parts, **{**WIDE, "styles": styles, **params})


def line(*parts: Any, gap: int = 8, **params: Any) -> pn.Row:
    styles = {"gap": f"{gap}px", **params.pop("styles", {})}
    return pn.Row(*parts, **{**WIDE, "styles": styles, **params})


def follow(state: Any, names: Sequence[str], update: Callable[[], object]) -> None:
    """Call `update` now, and again whenever one of the parameters changes."""
    state.param.watch(lambda *_: update(), list(names))
    update()


def _tie(widget: Any, state: Any, name: str, change: Callable[[Any], object] | None) -> Any:
    def to_state(event: Any) -> None:
        if event.new != getattr(state, name):
            with pn.io.hold():
                change(event.new) if change else setattr(state, name, event.new)

    follow(state, [name], lambda: setattr(widget, "value", getattr(state, name)))
    widget.param.watch(to_state, "value")
    return widget


def _options(state: Any, name: str, unset: str) -> dict[str, Any]:
    return {unset if value is None else value.replace("_", " "): value for value in state.param[name].objects}


def segments(
    state: Any,
    name: str,
    label: str = "",
    *,
    options: Mapping[str, Any] | None = None,
    change: Callable[[Any], object] | None = None,
) -> pmui.RadioButtonGroup:
    choices = options or {text.capitalize(): value for text, value in _options(state, name, "any").items()}
    widget = pmui.RadioButtonGroup(label=label, options=choices, size="small", color="primary", **WIDE)
    return _tie(widget, state, name, change)


def dropdown(
    state: Any, name: str, label: str, *, unset: str = "any", options: Mapping[str, Any] | None = None
) -> Dropdown:
    choices = options or _options(state, name, unset)
    widget = Dropdown(label, lambda value: setattr(state, name, value))
    follow(state, [name], lambda: widget.show_options(choices, getattr(state, name)))
    return widget


def checkbox(state: Any, name: str, label: str) -> pmui.Checkbox:
    return _tie(pmui.Checkbox(label=label, size="small", margin=0), state, name, None)


def text_input(label: str, **params: Any) -> pmui.TextInput:
    # An empty field keeps its label above, where it would else hide the placeholder.
    raised = {
        "& .MuiInputLabel-root": {"transform": "translate(14px, -8px) scale(0.75)", "maxWidth": "125%"},
        "& .MuiFormHelperText-root": {"margin": "3px 0 0", "lineHeight": 1.25},
        "& legend": {"maxWidth": "100% !important", "fontSize": "10.5px"},
        "&&& .MuiInputBase-root input::placeholder": {"opacity": "0.55 !important"},
    }
    widget = pmui.TextInput(label=label, size="small", sx=raised, **{**WIDE, **params})
    # The widget would echo each entered value to the browser, over whatever has been typed since.
    for watcher in list(widget.param.watchers.get("value", {}).get("value", ())):
        if getattr(watcher.fn, "_watcher_name", "") == "_sync_value_input":
            widget.param.unwatch(watcher)
    return widget


def typed(widget: pmui.TextInput) -> str:
    """What stands in the field now, even if it has not lost the focus yet."""
    return (widget.value_input or "").strip()


def set_text(widget: pmui.TextInput | pmui.TextAreaInput, text: str) -> None:
    """Also replaces what was typed but not yet entered, which newer releases guard as read-only."""
    with edit_readonly(widget):
        widget.param.update(value=text, value_input=text)


def field(state: Any, name: str, label: str, placeholder: str = "") -> pmui.TextInput:
    """A typed value. Number inputs are avoided, since they drop bad text and miss a second Enter."""
    widget = text_input(label, placeholder=placeholder)

    replaced: dict[str, float] = {}

    def to_widget() -> None:
        replaced[widget.value] = time.monotonic()
        set_text(widget, to_text(getattr(state, name)))
        widget.param.update(error_state=False, helper_text="")

    def to_state(event: Any) -> None:
        # In a run of quick changes, the browser can send back a text that has just been replaced.
        if not _means(widget, state, name) and time.monotonic() - replaced.pop(event.new, -_ECHO) < _ECHO:
            set_text(widget, to_text(getattr(state, name)))
            return
        with pn.io.hold():
            try:
                value = from_text(state.param[name], event.new)
            except SettingsError as error:
                widget.param.update(
                    error_state=True, helper_text=error.problem[:1].upper() + error.problem[1:]
                )
                return
            widget.param.update(error_state=False, helper_text="")
            setattr(state, name, value)

    # The value that the user typed is not sent back, or it would overwrite what they type next.
    follow(state, [name], lambda: None if _means(widget, state, name) else to_widget())
    widget.param.watch(to_state, "value")
    return widget


def setting_field(state: Any, name: str, tiers: Mapping[str, Any], unset: str = "") -> pmui.TextInput:
    """A generator setting. Left empty it shows the tier's value, and it is off for another family."""
    widget = field(state, name, label_of(name))
    family = {"door_fraction": "imperfect", "braid_fraction": "braided"}.get(name)

    def update() -> None:
        of_tier = getattr(tiers[state.tier], name, None)
        widget.placeholder = unset if of_tier is None else f"{of_tier} (tier)"
        widget.disabled = family not in (None, state.family)

    follow(state, ["tier", "family"], update)
    return widget


def _means(widget: pmui.TextInput, state: Any, name: str) -> bool:
    try:
        return bool(from_text(state.param[name], widget.value) == getattr(state, name))
    except SettingsError:
        return False


def button(label: str, click: Callable[[], object], **params: Any) -> pmui.Button:
    def clicked(_: object) -> None:
        with pn.io.hold():
            click()

    return pmui.Button(label=label, on_click=clicked, **{"variant": "outlined", "margin": 0, **params})


def icon_button(label: str, icon: str, click: Callable[[], object]) -> pmui.Button:
    """Shows only its icon. The label is its tooltip, and its name for screen readers."""
    look = {
        "minWidth": 0,
        "height": 35,
        "padding": 0,
        "fontSize": 0,
        "borderColor": "divider",
        "& .MuiButton-startIcon": {"margin": 0},
    }
    return button(label, click, icon=icon, icon_size="20px", description=label, width=36, sx=look)


def download(label: str, filename: str, content: Callable[[], Any], **params: Any) -> pmui.FileDownload:
    look = QUIET | params
    # Given to the constructor, it sets off a deprecation warning inside Panel.
    variant = look.pop("variant")
    widget = pmui.FileDownload(label=label, filename=filename, callback=content, **look)
    widget.variant = variant
    return widget


class Fold(pn.viewable.Viewer):
    """A section that opens on a click. Its widgets are built only then, which keeps the page load short."""

    def __init__(self, title: str, build: Callable[[], Sequence[Any]]) -> None:
        super().__init__()
        self._build = build
        look = {
            "justifyContent": "space-between",
            "color": "text.primary",
            "px": 0,
            "py": "8px",
            "fontSize": 13,
            "& .MuiButton-endIcon": {"margin": 0},
        }
        self._button = button(
            title, self._toggle, variant="text", end_icon=icons.DOWN, icon_size="16px", sx=look, **WIDE
        )
        self._body = Holder(
            visible=False, sizing_mode="stretch_width", margin=(8, 0, 6, 0), styles={"gap": "14px"}
        )
        self.layout = stack(
            self._button, self._body, gap=0, styles={"border-top": "1px solid var(--mx-line)"}
        )

    def __panel__(self) -> pn.Column:
        return self.layout

    def set_open(self, opened: bool) -> None:
        if opened and not self._body.objects:
            self._body.objects = list(self._build())
        self._body.visible = opened
        self._button.end_icon = icons.UP if opened else icons.DOWN

    def _toggle(self) -> None:
        self.set_open(not self._body.visible)
