"""An explorer as a whole page, when it is served."""

import panel as pn

from maze_explorer.drawing.elements import Node
from maze_explorer.ui.display import Display
from maze_explorer.ui.explorer import Explorer
from maze_explorer.ui.framework import panel_fixes
from maze_explorer.ui.framework.static_files import ICON
from maze_explorer.ui.gate import gated
from maze_explorer.ui.shell import TITLE
from maze_explorer.ui.workspace import Workspace


def page(explorer: Explorer) -> pn.viewable.Viewable:
    """The explorer at the state that the address asks for."""
    if (document := panel_fixes.served_document()) is not None:
        document.title = TITLE
        document.template_variables["app_favicon"] = ICON
        # A restarted server would give a page that reconnects another session, with another state.
        document.config.update(reconnect_session=False, notify_connection_status=False)
        panel_fixes.quieten_closed_pages()
        panel_fixes.accept_loopback_origins(document)
    query = {
        name: [text.decode(errors="replace") for text in texts]
        for name, texts in pn.state.session_args.items()
        if name != "token"
    }

    def show(workspace: Workspace, notice: Node) -> pn.viewable.Viewable:
        workspace.dark = pn.config.theme == "dark"
        return Display(workspace, notice, query, sizing_mode="stretch_both").surface

    return gated(explorer.workspace, show, sizing_mode="stretch_both")
