"""The browser's own controls. Each shows the value that it is given, and sends an action when the user acts.

A control with a `change` action sends it with the new value as one more argument.
"""

from collections.abc import Mapping, Sequence

from maze_explorer.drawing.elements import Action, Node, tag
from maze_explorer.ui.framework import icons


def stack(*parts: Node, **attributes: object) -> Node:
    return tag("div.stack", *parts, **attributes)  # type: ignore[arg-type]


def line(*parts: Node) -> Node:
    return tag("div.fields", *parts)


def button(label: str, action: Action, look: str = "outlined", *, disabled: bool = False) -> Node:
    return tag(f"button.button.{look}", label, action=action, disabled=disabled or None)


def link(label: str, action: Action) -> Node:
    return tag("button.link", label, action=action)


def icon_button(label: str, icon: Node, action: Action, *, pressed: bool | None = None) -> Node:
    return tag(
        "button.button.square", icon, action=action, aria_label=label, title=label, aria_pressed=pressed
    )


def download(label: str, action: Action, **attributes: object) -> Node:
    return tag("button.quiet", icons.DOWNLOAD, label, action=action, **attributes)


def segments(label: str, options: Mapping[str, str], chosen: str, change: Action, *, titled: bool) -> Node:
    """`options` gives each value's text."""
    buttons = (
        tag(
            "button",
            text,
            action=[*change, value],
            aria_pressed=value == chosen,
            tabindex=0 if value == (chosen or next(iter(options))) else -1,
            data_key=value,
        )
        for value, text in options.items()
    )
    group = tag("div.segments", *buttons, role="group", aria_label=label, data_group="")
    return tag("div", tag("div.label", label), group) if titled else group


def text_field(
    label: str,
    text: str,
    change: Action,
    *,
    placeholder: str = "",
    problem: str = "",
    disabled: bool = False,
    enter: Action | None = None,
) -> Node:
    """It changes on Enter, or when it loses the focus. Enter then also sends `enter`."""
    box = tag(
        "input",
        type="text",
        aria_label=label,
        placeholder=placeholder or None,
        disabled=disabled or None,
        aria_invalid=bool(problem),
        aria_description=problem or None,
        spellcheck=False,
        autocomplete="off",
        data_value=text,
        data_change=change,
        data_enter=enter,
    )
    return tag(
        "div.field",
        tag("label", tag("span", label), box),
        tag("div.problem", problem) if problem else None,
        data_key=label,
    )


def text_area(label: str, text: str, change: Action, *, is_grid: bool = False) -> Node:
    """It changes with every key."""
    box = tag(
        "textarea.grid" if is_grid else "textarea",
        rows=3,
        aria_label=label,
        spellcheck=False,
        data_value=text,
        data_change=change,
    )
    return tag("div.field", tag("label", tag("span", label), box), data_key=change)


def dropdown(label: str, options: Mapping[str, str], chosen: str, change: Action) -> Node:
    """`options` gives each value's text."""
    box = _select("select", label, options, chosen, change)
    return tag("div.field.select", tag("label", tag("span", label), box), data_key=label)


def chip_menu(label: str, options: Mapping[str, str], chosen: str, change: Action) -> Node:
    """A dropdown among chips. It looks pressed unless the empty value is chosen."""
    return _select("select.chip.set" if chosen else "select.chip", label, options, chosen, change)


def _select(name: str, label: str, options: Mapping[str, str], chosen: str, change: Action) -> Node:
    listed = options if chosen in options else {**options, chosen: chosen}
    choices = (tag("option", text, value=value) for value, text in listed.items())
    return tag(name, *choices, aria_label=label, data_value=chosen, data_change=change)


def checkbox(label: str, checked: bool, change: Action) -> Node:
    return tag("label.check", tag("input", type="checkbox", data_value=checked, data_change=change), label)


def slider(label: str, value: int, limits: Sequence[int], change: Action, **attributes: object) -> Node:
    low, high = limits
    ends = {"min": low, "max": high, **attributes}
    return tag("input", type="range", aria_label=label, data_value=value, data_change=change, **ends)  # type: ignore[arg-type]


def upload(action: Action) -> Node:
    """`action` gets the names and sizes of the files once all have arrived."""
    chooser = tag("input", type="file", multiple="", aria_label="Upload", data_upload=action)
    return tag("label.button.outlined.upload", icons.UPLOAD, "Upload", chooser, data_drop=action)


def fold(title: str, content: Sequence[Node] | None, action: Action, summary: str = "") -> Node:
    """A section that is closed while it has no `content`, and then shows `summary`."""
    is_open = content is not None
    brief = tag("span.summary", summary, aria_hidden=True) if summary and not is_open else None
    handle = tag(
        "button", title, brief, icons.UP if is_open else icons.DOWN, action=action, aria_expanded=is_open
    )
    return tag("div.fold", handle, None if content is None else stack(*content), data_key=title)
