"""Line icons on a grid of 24, as SVG, so that they need no font and no network."""

from maze_explorer.drawing.elements import Node, tag


def _icon(path: str) -> Node:
    return tag("svg.icon", tag("path", d=path), viewBox="0 0 24 24", aria_hidden=True)


LEFT = _icon("M14.5 6l-6 6 6 6")
RIGHT = _icon("M9.5 6l6 6-6 6")
DOWN = _icon("M6 9.5l6 6 6-6")
UP = _icon("M6 14.5l6-6 6 6")
DOWNLOAD = _icon("M12 4v11M7.5 11l4.5 4.5 4.5-4.5M6 19.5h12")
UPLOAD = _icon("M12 15V4M7.5 8.5L12 4l4.5 4.5M6 19.5h12")
PIN = _icon("M8 3h8M9.5 3v6.5L6.5 14h11l-3-4.5V3M12 14v7")
LOCK = _icon("M7 11h10a2 2 0 0 1 2 2v5a2 2 0 0 1-2 2H7a2 2 0 0 1-2-2v-5a2 2 0 0 1 2-2M8 11V8a4 4 0 0 1 8 0v3")
DICE = _icon(
    "M6 3h12a3 3 0 0 1 3 3v12a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3V6a3 3 0 0 1 3-3"
    + "".join(
        f"M{x} {y}a.5 .5 0 1 0 .01 0" for x, y in ((8, 7.5), (16, 7.5), (12, 11.5), (8, 15.5), (16, 15.5))
    )
)
ROUTE = _icon("M5 4v13a3.5 3.5 0 0 0 7 0V7a3.5 3.5 0 0 1 7 0v13M5 3a1 1 0 1 0 .01 0M19 19a1 1 0 1 0 .01 0")
EXIT = _icon("M14 7V4H4v16h10v-3M9 12h12M18 9l3 3-3 3")
MAGNIFIER = _icon("M10 3.5a6.5 6.5 0 1 0 .01 0M15 15l6 6")
PENCIL = _icon("M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5")
UNDO = _icon("M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3")
ZOOM_IN = _icon("M12 5v14M5 12h14")
ZOOM_OUT = _icon("M5 12h14")
FIT = _icon("M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5")
SUN = _icon(
    "M12 8a4 4 0 1 0 .01 0M12 2v2M12 20v2M2 12h2M20 12h2"
    "M5 5l1.4 1.4M17.6 17.6L19 19M5 19l1.4-1.4M17.6 6.4L19 5"
)
MOON = _icon("M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z")
WARNING = _icon("M12 4L2.5 20h19zM12 10v4.5M12 17.3v.01")
