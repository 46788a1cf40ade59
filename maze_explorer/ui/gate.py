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

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.ui import owner_token
from maze_explorer.ui.framework import icons, panel_fixes
from maze_explorer.ui.framework.static_files import MOST_TOKENS
from maze_explorer.ui.workspace import Workspace

Show = Callable[[Workspace, Node], pn.viewable.Viewable]
"""Draws a workspace, below a bar if there is one."""


def gated(workspace: Workspace, show: Show, **layout: Any) -> pn.viewable.Viewable:
    """It decides for each document, because `pn.serve` hands one object to every browser."""
    return panel_fixes.PerDocument(partial(_gate, workspace, show, layout), **layout)


def ungated(show: Callable[[], pn.viewable.Viewable]) -> pn.viewable.Viewable:
    """For a view that takes no action."""

    def make() -> pn.viewable.Viewable:
        if panel_fixes.served_document() is None:
            return show()
        holder = pn.Column(margin=0, sizing_mode="stretch_both")
        # Panel drops what changes before the browser reports that it is ready.
        pn.state.onload(lambda: holder.append(show()))
        return holder

    return panel_fixes.PerDocument(make, sizing_mode="stretch_both")


def _gate(workspace: Workspace, show: Show, layout: dict[str, Any]) -> pn.viewable.Viewable:
    if (document := panel_fixes.served_document()) is None:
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
            holder[:] = [show(visitors, _unlock_bar(was_refused=bool(tokens)))]

    # Panel drops what changes before the browser reports that it is ready.
    sender.on_msg(lambda event: pn.state.onload(partial(admit, json.loads(event.data)[:MOST_TOKENS])))
    return holder


def _unlock_bar(*, was_refused: bool) -> Node:
    """The form sends no action. The browser keeps the token, and loads the page again."""
    state = "The token is wrong or out of date." if was_refused else "You are a visitor."
    text = tag(
        "span.grow",
        tag("b", state),
        " You can generate, upload and download.",
        " To use the server's files and logins, paste the token from its terminal.",
    )
    field = tag(
        "input",
        type="text",
        aria_label="Token",
        placeholder="Token",
        required="",
        autocomplete="off",
        spellcheck=False,
    )
    return tag(
        "div.locked.refused" if was_refused else "div.locked",
        icons.LOCK,
        text,
        tag("form.field", field, tag("button.button.outlined", "Unlock")),
        role="region",
        aria_label="Unlock",
    )
