"""The tabs of one display of an explorer. Each display has its own widgets, and all share the workspace."""

from typing import Any

import panel as pn
import panel_material_ui as pmui

from maze_explorer.ui.exits.view import ExitsView
from maze_explorer.ui.inspect.view import InspectView
from maze_explorer.ui.links import query_for
from maze_explorer.ui.parts import icons
from maze_explorer.ui.parts.components import Window
from maze_explorer.ui.parts.controls import follow
from maze_explorer.ui.parts.frame import FILL, switched
from maze_explorer.ui.planning.view import PlanningView
from maze_explorer.ui.workspace import TABS, Workspace

_ICONS = {"planning": icons.ROUTE, "exits": icons.EXIT, "inspect": icons.MAGNIFIER}


def tab_bar(workspace: Workspace, **params: Any) -> pmui.TabMenu:
    items = [{"label": tab.capitalize(), "icon": _ICONS[tab]} for tab in TABS]
    look = {
        "minHeight": 46,
        "& .MuiTab-root": {"minHeight": 46, "fontSize": 14, "py": 0},
        "& .MuiTab-icon": {"fontSize": 18},
    }
    bar = pmui.TabMenu(items=items, sx=look, **{"margin": 0, "width": 400, **params})
    follow(workspace, ["tab"], lambda: setattr(bar, "active", TABS.index(workspace.tab)))
    bar.param.watch(lambda event: setattr(workspace, "tab", TABS[event.new]), "active")
    return bar


def tab_body(workspace: Workspace, *, owns_page: bool) -> pn.Column:
    views = {"planning": PlanningView, "exits": ExitsView, "inspect": InspectView}
    builders = {tab: lambda view=view: view(workspace).__panel__() for tab, view in views.items()}
    window = Window(lambda direction: workspace.current._move(direction), owns_page=owns_page)
    if owns_page:
        _keep_address(workspace, window)
    body = pn.Column(switched(workspace, "tab", builders, styles={"min-height": "0"}, **FILL), window, **FILL)

    def paint() -> None:
        scheme = "dark" if workspace.dark else "light"
        look = {"background": "var(--mx-page)", "color-scheme": scheme, "min-height": "0"}
        body.styles = workspace.palette.css_variables | look

    follow(workspace, ["dark"], paint)
    return body


def follow_theme(workspace: Workspace, host: Any) -> None:
    """`host` is the outermost Material component, which hears of the toggle or of Jupyter's theme."""
    follow(host, ["dark_theme"], lambda: setattr(workspace, "dark", host.dark_theme))


def _keep_address(workspace: Workspace, window: Window) -> None:
    def update() -> None:
        window.query = query_for(workspace)

    follow(workspace, ["tab", "dark"], update)
    for state in (workspace.planning, workspace.exits):
        follow(state, ["dataset", *state._linked], update)
    follow(workspace.inspect, ["_loaded", *workspace.inspect._linked], update)
