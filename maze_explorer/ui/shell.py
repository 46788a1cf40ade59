"""What stands round the tab on show: the tab bar and, on a page of its own, the title and the theme."""

from collections.abc import Sequence

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.ui.framework import icons
from maze_explorer.ui.framework.static_files import LOGO
from maze_explorer.ui.workspace import TABS, Workspace

TITLE = "Maze Explorer"
_ICONS = {"planning": icons.ROUTE, "exits": icons.EXIT, "inspect": icons.MAGNIFIER}


def shell(workspace: Workspace, body: Sequence[Node], status: Node, notice: Node, *, owns_page: bool) -> Node:
    """An action goes to the `data_scope` that its control was drawn in."""
    shown, dark = workspace.tab, workspace.dark
    tabs = (
        tag(
            "button",
            _ICONS[tab],
            tab.capitalize(),
            action=["tab", tab],
            role="tab",
            aria_selected=tab == shown,
            tabindex=0 if tab == shown else -1,
        )
        for tab in TABS
    )
    brand = tag("div.brand", tag("img", src=LOGO, alt=""), tag("span", TITLE))
    label = "Toggle theme"
    theme = tag(
        "button.theme",
        icons.MOON if dark else icons.SUN,
        action=["toggle_theme"],
        aria_label=label,
        title=label,
    )
    bar = tag("nav", *tabs, role="tablist", data_group="")
    return themed(
        "div.explorer.page" if owns_page else "div.explorer.embedded",
        workspace,
        tag("header", brand, bar, theme) if owns_page else tag("header", bar),
        notice,
        tag(
            f"main.{shown}",
            *body,
            data_scope=shown,
            data_key=shown,
            data_drop=["upload_runs"] if shown == "inspect" else None,
        ),
        tag("div.status", status) if status else None,
    )


def themed(name: str, workspace: Workspace, *parts: Node) -> Node:
    dark = workspace.dark
    return tag(
        name,
        *parts,
        style=f"{workspace.palette.css_variables}color-scheme: {'dark' if dark else 'light'}",
        data_scope="shell",
        data_dark=dark,
    )
