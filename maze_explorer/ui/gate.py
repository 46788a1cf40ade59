"""Which workspace a browser gets: with the token the explorer's own, and without it an empty one.

The browser sends the token over the page's connection. A cookie would come sooner, but it would also go to
every other account's server on this host, since cookies ignore the port.
"""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn

from maze_explorer.drawing.elements import Node
from maze_explorer.ui import owner_token
from maze_explorer.ui.framework import panel_fixes
from maze_explorer.ui.framework.static_files import MOST_TOKENS
from maze_explorer.ui.unlock import unlock_bar
from maze_explorer.ui.workspace import Workspace

Show = Callable[[Workspace, Node], pn.viewable.Viewable]
"""Draws a workspace, below a bar if there is one."""


def gated(workspace: Workspace, show: Show, **layout: Any) -> pn.viewable.Viewable:
    """It decides for each document, because `pn.serve` hands one object to every browser."""
    return panel_fixes.PerDocument(partial(_gate, workspace, show, layout), **layout)


def _gate(workspace: Workspace, show: Show, layout: dict[str, Any]) -> pn.viewable.Viewable:
    document = pn.state.curdoc
    if document is None or document.session_context is None:
        return show(workspace, None)
    in_jupyter = panel_fixes.is_jupyter_preview()
    if not in_jupyter:
        owner_token.keep_out_of_logs()
        owner_token.announce(panel_fixes.served_address(document))
    sender = panel_fixes.TokenSender(margin=0)
    holder = pn.Column(sender, margin=0, **layout)

    def admit(tokens: list[str]) -> None:
        if in_jupyter or any(map(owner_token.fits, tokens)):
            holder[:] = [show(workspace, None)]
        else:
            visitors = Workspace(replace(workspace.access, local=False))
            holder[:] = [show(visitors, unlock_bar(was_refused=bool(tokens)))]

    # Panel drops what changes before the browser reports that it is ready.
    sender.on_msg(lambda event: pn.state.onload(partial(admit, json.loads(event.data)[:MOST_TOKENS])))
    return holder
