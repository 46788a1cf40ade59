"""The page round an explorer, when it is served."""

from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

from maze_explorer.ui.explorer import Explorer
from maze_explorer.ui.links import apply_query
from maze_explorer.ui.parts.frame import after_load
from maze_explorer.ui.shell import follow_theme, tab_bar, tab_body
from maze_explorer.ui.theme import HEADER, MATERIAL_THEME

_LOGO = Path(__file__).parent / "static" / "logo.svg"
_LOOK = {
    "& .MuiAppBar-root": {
        "backgroundColor": HEADER,
        "backgroundImage": "none",
        "boxShadow": "none",
        "color": "#fff",
    },
    "& .MuiToolbar-root": {
        "minHeight": "46px",
        "paddingLeft": "14px",
        "paddingRight": "8px",
        "margin": 0,
        "height": "46px",
    },
    "& main .MuiToolbar-root": {"height": "50px"},
    "& .title": {"fontSize": 17, "fontWeight": 700, "marginLeft": "-6px", "whiteSpace": "nowrap"},
    "& img.logo": {"height": "24px !important"},
}
_ON_HEADER = {"palette": {"primary": {"main": "#ffffff"}, "text": {"secondary": "#aab6c8"}}}


def page(explorer: Explorer) -> pmui.Page:
    """The explorer at the state that the address asks for, with its tabs in the header."""
    workspace = explorer._workspace
    workspace.dark = pn.config.theme == "dark"
    query = {
        name: [text.decode(errors="replace") for text in texts]
        for name, texts in pn.state.session_args.items()
    }
    apply_query(workspace, query)
    tabs = after_load(
        pn.Row(margin=0), lambda: [tab_bar(workspace, margin=(0, 0, 0, 28), theme_config=_ON_HEADER)]
    )
    served = empty_page(header=[tabs], main=[tab_body(workspace, owns_page=True)])
    follow_theme(workspace, served)
    return served


def empty_page(**parts: Any) -> pmui.Page:
    served = pmui.Page(
        title="Maze Explorer",
        logo=_LOGO,
        favicon=_LOGO,
        site_url="",
        busy_indicator=None,
        theme_config=MATERIAL_THEME,
        sx=_LOOK,
        **parts,
    )
    # Following the server's busy flag would add two messages to every update. Each view shows its own wait.
    with edit_readonly(served):
        served.busy = False
    return served
