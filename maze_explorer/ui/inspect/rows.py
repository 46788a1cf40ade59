"""The filtered rows as a table or a gallery. Only the page that holds the row on show is drawn."""

import io
from typing import Any

import pandas as pd

from maze_explorer.analysis.run import SOLVED
from maze_explorer.ui.canvas.pictures import png_file
from maze_explorer.ui.inspect.planning_case import verdict_scene
from maze_explorer.ui.inspect.state import InspectState
from maze_explorer.ui.inspect.summary import words
from maze_explorer.ui.parts import blocks
from maze_explorer.ui.parts.components import Node, tag
from maze_explorer.ui.theme import Palette

PAGE_ROWS = {"table": 10, "gallery": 9}
_THUMBNAIL = 220
_COLUMNS = {
    "planning": {
        "line": "Line",
        "kind": "Verdict",
        "subgoal_count": "Subgoals",
        "length": "Length",
        "optimal_length": "Optimal",
    },
    "exits": {"line": "Line", "kind": "Verdict", "true_label": "True", "answer": "Said", "overall": "Score"},
}


def filter_chips(state: InspectState) -> list[Node]:
    """The outcome, and a chip for each further filter, which a click removes."""
    run = state.run
    active = {
        "kind": state.kind and words(state.kind),
        "change": state.change if state._changes() is not None else None,
        "slice": ", ".join(
            f"{run.variables[name].lower()}: {label}"
            for name, label in zip(state._variables(), state.slice, strict=False)
        ),
    }
    outcomes = [
        blocks.chip("all", state.outcome == "all" and not any(active.values()), ["all"]),
        *(blocks.chip(each, each == state.outcome, ["outcome", each]) for each in ("failed", "solved")),
    ]
    others = [
        blocks.chip(f"{text} ×", True, ["unfilter", name], aria_label=f"Remove the filter {text}")
        for name, text in active.items()
        if text
    ]
    return [tag("div.row.wrap", *outcomes, *others)]


class RowList:
    def __init__(self) -> None:
        self._pictures: dict[tuple[Any, int, Palette], bytes | None] = {}

    def nodes(self, state: InspectState, palette: Palette) -> list[Node]:
        positions, place, size = state._positions(), state._place(), PAGE_ROWS[state.rows_as]
        if place is None:
            return [tag("p.muted.empty", "No row passes these filters. Remove one above.")]
        first = place // size * size
        page = positions[first : first + size].tolist()
        shown = int(positions[place])
        pager = tag(
            "div.row.pager",
            tag(
                "span.grow.muted",
                f"{first + 1:,} to {first + len(page):,} of {blocks.plural(len(positions), 'row')}",
            ),
            tag(
                "button.link",
                "Previous",
                action=["place", first - size],
                disabled=first == 0 or None,
                aria_label="Previous page",
            ),
            tag(
                "button.link",
                "Next",
                action=["place", first + size],
                disabled=first + size >= len(positions) or None,
                aria_label="Next page",
            ),
        )
        if state.rows_as == "gallery":
            return [pager, self._gallery(state, page, shown, palette)]
        return [pager, _table(state, page, shown)]

    def _gallery(self, state: InspectState, page: list[int], shown: int, palette: Palette) -> Node:
        run, old = state.run, self._pictures
        keys = [(run, position, palette) for position in page]
        self._pictures = {key: old[key] if key in old else _thumbnail(run[key[1]], palette) for key in keys}
        tiles = []
        for position, content in zip(page, self._pictures.values(), strict=True):
            line, kind = (run.table[column].iloc[position] for column in ("line", "kind"))
            picture = blocks.picture("img", content, "") if content else None
            tiles.append(
                tag(
                    "button",
                    picture,
                    tag("div.muted", f"Line {line:,}"),
                    words(kind),
                    action=["position", position],
                    aria_pressed=position == shown,
                    title=f"Line {line}: {words(kind)}",
                )
            )
        return tag("div.gallery", *tiles)


def _thumbnail(case: Any, palette: Palette) -> bytes | None:
    if not hasattr(case, "verdict"):
        picture = case.picture
        if picture is None:
            return None
        buffer = io.BytesIO()
        picture.reduce(max(1, picture.width // _THUMBNAIL)).save(buffer, "PNG", compress_level=1)
        return buffer.getvalue()
    scene = verdict_scene(case.verdict, None, palette)
    # At this size, only bold shapes can be told apart.
    bold = max(1.6, scene.maze.width / 16)
    scene.lines = [line._replace(width=line.width * bold) for line in scene.lines]
    scene.marks = [
        mark._replace(size=mark.size * bold, text="") for mark in scene.marks if mark.layer != "arrow"
    ]
    return png_file(scene, pixels=_THUMBNAIL)


def _table(state: InspectState, page: list[int], shown: int) -> Node:
    run = state.run
    columns = _COLUMNS[run.task]

    def header(column: str) -> Node:
        order = {column: "ascending", f"-{column}": "descending"}.get(state.sort)
        title = columns[column] + {"ascending": " ↑", "descending": " ↓", None: ""}[order]
        sort = ["sort", f"-{column}" if order == "ascending" else column]
        button = tag(
            "button",
            title,
            action=sort,
            title=f"Sort by {run.variables.get(column, columns[column]).lower()}",
        )
        return tag("th.text" if column == "kind" else "th", button, aria_sort=order)

    def row(position: int, values: dict[Any, Any]) -> Node:
        cells = [tag("td", _text(values[column])) for column in columns]
        cells[0] = tag("td", tag("button", _text(values["line"]), aria_label=f"Show line {values['line']}"))
        tone = ".good" if values["kind"] == SOLVED else "" if values["success"] else ".bad"
        cells[1] = tag(f"td.text{tone}", words(values["kind"]))
        return tag("tr.selected" if position == shown else "tr", *cells, action=["position", position])

    records = run.table.iloc[page].to_dict("records")
    body = tag("tbody", *map(row, page, records))
    return tag("div.scroll", tag("table", tag("thead", tag("tr", *map(header, columns))), body))


def _text(value: Any) -> str:
    return "–" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else str(value)
