"""Icons as SVG, since Material's icon font does not load in a notebook that is offline."""


def _icon(path: str) -> str:
    pen = 'fill="none" stroke="#000" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{path}" {pen}/></svg>'


LEFT = _icon("M14.5 6l-6 6 6 6")
RIGHT = _icon("M9.5 6l6 6-6 6")
DOWN = _icon("M6 9.5l6 6 6-6")
UP = _icon("M6 14.5l6-6 6 6")
DOWNLOAD = _icon("M12 4v11M7.5 11l4.5 4.5 4.5-4.5M6 19.5h12")
PIN = _icon("M8 3h8M9.5 3v6.5L6.5 14h11l-3-4.5V3M12 14v7")
DICE = _icon(
    "M6 3h12a3 3 0 0 1 3 3v12a3 3 0 0 1-3 3H6a3 3 0 0 1-3-3V6a3 3 0 0 1 3-3"
    + "".join(
        f"M{x} {y}a.5 .5 0 1 0 .01 0" for x, y in ((8, 7.5), (16, 7.5), (12, 11.5), (8, 15.5), (16, 15.5))
    )
)
ROUTE = _icon("M5 4v13a3.5 3.5 0 0 0 7 0V7a3.5 3.5 0 0 1 7 0v13M5 3a1 1 0 1 0 .01 0M19 19a1 1 0 1 0 .01 0")
EXIT = _icon("M14 7V4H4v16h10v-3M9 12h12M18 9l3 3-3 3")
MAGNIFIER = _icon("M10 3.5a6.5 6.5 0 1 0 .01 0M15 15l6 6")
