"""The range of subgoals or exits on one slider, with a switch that pins it to one number."""

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.ui.framework import controls, icons
from maze_explorer.ui.shared.state import TaskState


def count_range(state: TaskState) -> Node:
    """The browser writes the numbers into the label, so that they follow a drag."""
    (low, high), limits, label = state.count_range, state.count_limits, state.COUNTED.capitalize()
    pinned = low == high
    thumbs = [
        None if pinned else controls.slider(f"{label}, fewest", low, limits, ["count", "low"]),
        controls.slider(label if pinned else f"{label}, most", high, limits, ["count", "high"]),
    ]
    slider = tag("div.count", tag("div.label", f"{label}: ", tag("span")), tag("div.range", *thumbs))
    return controls.line(
        slider, controls.icon_button("Pin to one number", icons.PIN, ["pin"], pressed=pinned)
    )
