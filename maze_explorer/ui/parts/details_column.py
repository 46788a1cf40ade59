"""The right column of a task's tab."""

from typing import Any

import panel as pn

from maze_explorer.ui.parts import controls
from maze_explorer.ui.parts.components import Markup
from maze_explorer.ui.parts.export_panel import ExportPanel
from maze_explorer.ui.parts.frame import side_column, switched
from maze_explorer.ui.workspace import Workspace


def details_column(workspace: Workspace, state: Any, task: str, details: Markup, width: str) -> pn.Column:
    """A switch between the details of what the canvas shows, and the export."""
    export = switched(
        state, "view", {"export": lambda: ExportPanel(workspace, state, task).layout}, **controls.WIDE
    )
    controls.follow(state, ["view"], lambda: setattr(details, "visible", state.view != "export"))
    return side_column(lambda: [controls.segments(state, "view"), details, export], edge="left", width=width)
