"""The filtered rows as a table or a gallery. Only the page that holds the row on show is drawn."""

from typing import Any

import pandas as pd

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.drawing.png import png_file
from maze_explorer.drawing.view import View
from maze_explorer.maze.picture import png_bytes
from maze_explorer.plurals import counted
from maze_explorer.runs.comparison import change_name
from maze_explorer.runs.run import SOLVED, Run
from maze_explorer.tasks import TASKS
from maze_explorer.ui.framework import blocks
from maze_explorer.ui.framework.blocks import words
from maze_explorer.ui.inspect.selection import Selection

PAGE_ROWS = {"table": 10, "gallery": 9}
_THUMBNAIL = 220


def filter_chips(selection: Selection, more: Node) -> Node:
    """The outcome, and a chip for each further filter, which a click removes."""
    run, comparison, change = selection.run, selection.comparison, selection.change
    active = {
        "kind": selection.kind and words(selection.kind),
        "change": change_name(change, comparison.names) if change and comparison else None,
        "finding": selection.finding and selection.finding.rows_title,
        "slice": ", ".join(
            f"{run.variables[name].lower()}: {label}"
            for name, label in zip(selection.variables, selection.slice, strict=False)
        ),
    }
    is_narrowed = any(active.values()) or (selection.course and selection.progression)
    outcomes = [
        blocks.chip("all", selection.outcome == "all" and not is_narrowed, ["unfilter"]),
        *(
            blocks.chip(each, each == selection.outcome, ["set", "outcome", each])
            for each in ("failed", "solved")
        ),
    ]
    others = [
        blocks.chip(f"{text} ×", True, ["unfilter", [name]], aria_label=f"Remove the filter {text}")
        for name, text in active.items()
        if text
    ]
    return tag("div.row.wrap", *outcomes, more, *others)


def turn_page(selection: Selection, position: int | None, rows_as: str, direction: int) -> int | None:
    """The position of the first row on the next or the previous page, or `position` if there is none."""
    place, size = selection.place_of(position), PAGE_ROWS[rows_as]
    first = -1 if place is None else (place // size + direction) * size
    return int(selection.positions[first]) if 0 <= first < len(selection.positions) else position


class RowList:
    def __init__(self) -> None:
        self._pictures: dict[tuple[Any, int, Palette], bytes | None] = {}

    def nodes(self, selection: Selection, position: int | None, rows_as: str, palette: Palette) -> list[Node]:
        positions, place, size = selection.positions, selection.place_of(position), PAGE_ROWS[rows_as]
        if place is None:
            return [tag("p.muted.empty", "No row passes these filters. Remove one above.")]
        first = place // size * size
        page = positions[first : first + size].tolist()
        shown = int(positions[place])
        span = f"{first + 1:,} to {first + len(page):,} of {counted(len(positions), 'row')}"
        turns = ("Previous", -1, first == 0), ("Next", 1, first + size >= len(positions))
        buttons = (
            tag("button.link", text, action=["page", by], disabled=off or None, aria_label=f"{text} page")
            for text, by, off in turns
        )
        pager = tag("div.row.pager", tag("span.grow.muted", span), *buttons)
        if rows_as == "gallery":
            return [pager, self._gallery(selection.run, page, shown, palette)]
        return [pager, _table(selection, page, shown)]

    def _gallery(self, run: Run, page: list[int], shown: int, palette: Palette) -> Node:
        old = self._pictures
        keys = [(run, position, palette) for position in page]
        pictures = self._pictures = {
            key: old[key] if key in old else _thumbnail(run, key[1], palette) for key in keys
        }
        tiles = []
        for position, content in zip(page, pictures.values(), strict=True):
            line, kind = (run.table[column].iloc[position] for column in ("line", "kind"))
            picture = blocks.picture("img", content, "") if content else None
            tiles.append(
                tag(
                    "button",
                    picture,
                    tag("div.muted", f"Line {line:,}"),
                    words(kind),
                    action=["set", "position", str(position)],
                    aria_pressed=position == shown,
                    title=f"Line {line}: {words(kind)}",
                )
            )
        return tag("div.gallery", *tiles)


def _thumbnail(run: Run[Any], position: int, palette: Palette) -> bytes | None:
    drawn = TASKS[run.task].illustrate(run[position], palette)
    if (picture := drawn.picture) is not None:
        return png_bytes(picture.reduce(max(1, picture.width // _THUMBNAIL)), 1)
    if (scene := drawn.scene) is None:
        return None
    # At this size, only bold shapes can be told apart.
    bold = max(1.6, scene.maze.width / 16)
    scene.lines = [line._replace(width=line.width * bold) for line in scene.lines if line.layer != "target"]
    scene.marks = [
        mark._replace(size=mark.size * bold, text="") for mark in scene.marks if mark.layer != "arrow"
    ]
    return png_file(View(scene), pixels=_THUMBNAIL)


def _table(selection: Selection, page: list[int], shown: int) -> Node:
    run = selection.run
    columns = {"line": "Line", "kind": "Verdict", **TASKS[run.task].table_columns}
    columns |= {"shard": "Shard"} if "shard" in run.table else {}

    def header(column: str) -> Node:
        order = {column: "ascending", f"-{column}": "descending"}.get(selection.sort)
        title = columns[column] + {"ascending": " ↑", "descending": " ↓", None: ""}[order]
        button = tag(
            "button",
            title,
            action=["sort", column],
            title=f"Sort by {run.variables.get(column, columns[column]).lower()}",
        )
        return tag("th.text" if column == "kind" else "th", button, aria_sort=order)

    def row(position: int, values: dict[Any, Any]) -> Node:
        cells = [tag("td", _text(values[column])) for column in columns]
        cells[0] = tag("td", tag("button", _text(values["line"]), aria_label=f"Show line {values['line']}"))
        tone = ".good" if values["kind"] == SOLVED else "" if values["success"] else ".bad"
        cells[1] = tag(f"td.text{tone}", words(values["kind"]))
        return tag(
            "tr.selected" if position == shown else "tr", *cells, action=["set", "position", str(position)]
        )

    records = run.table[[*columns, "success"]].iloc[page].to_dict("records")
    body = tag("tbody", *map(row, page, records))
    return tag("div.scroll", tag("table", tag("thead", tag("tr", *map(header, columns))), body))


def _text(value: Any) -> str:
    return "–" if pd.isna(value) else f"{value:.2f}" if isinstance(value, float) else str(value)
