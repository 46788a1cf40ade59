"""Figures for a paper. Importing it needs the extra `plots`."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from maze_explorer.datasets.whole_file import OutputFile, writing
from maze_explorer.drawing.figures import (
    COLUMN,
    curves_height,
    draw_curves,
    draw_picture,
    draw_scene,
    draw_slices,
    plain,
)
from maze_explorer.drawing.palette import LIGHT
from maze_explorer.drawing.scene import Scene
from maze_explorer.errors import SettingsError
from maze_explorer.reports.charts import baseline_curves, curve_groups, success_curves
from maze_explorer.reports.run_set import RunSet
from maze_explorer.reports.tables import ResultTable, dataset_titles
from maze_explorer.runs.outcomes import SIZE
from maze_explorer.runs.run import Run
from maze_explorer.tasks import TASKS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARK = "Made by Maze Explorer"
_TEX = "%% %s. It needs booktabs.\n{\\setlength{\\tabcolsep}{3.5pt}%%\n%s}\n"
_PANELS = 4
_SMALLEST_WINDOW = 15
_STYLE: Any = {"font.size": 8, "axes.titlesize": 8, "legend.fontsize": 7, "pdf.fonttype": 42}
"""Publishers refuse matplotlib's usual Type 3 fonts."""


def plot_case(case: object, ax: "Axes | None", *, is_panel: bool = False) -> "Axes":
    found = next(filter(None, (task.figure(case, LIGHT) for task in TASKS.values())), None)
    if found is None:
        raise SettingsError("plot", "this output matches no row, so there is no maze to draw")
    drawn, title = found
    if isinstance(drawn, Scene):
        ax = draw_scene(drawn, ax, _close_up(drawn) if is_panel and not drawn.margin else None)
    else:
        ax = draw_picture(drawn, ax)
    if is_panel:
        ax.set_title(plain(title[:28]))
    return ax


def write_figures(runs: RunSet, table: ResultTable, folder: Path) -> list[Path]:
    """It replaces only files of its own, and writes none unless it may write all."""
    from matplotlib import rc_context

    files = {folder / "table.tex": (_TEX % (_MARK, table.written("latex"))).encode()}
    with rc_context(_STYLE):
        for name, figure in _figures(runs, table):
            figure.savefig(
                content := io.BytesIO(), format="pdf", metadata={"Creator": _MARK, "CreationDate": None}
            )
            files[folder / f"{re.sub(r'[^A-Za-z0-9]+', '-', name).strip('-')}.pdf"] = content.getvalue()
    for path in files:
        with writing(path):
            if path.exists() and _MARK.encode() not in path.read_bytes():
                raise SettingsError("figures", f"{path} exists and is not one of ours; use another folder")
    for path, written in files.items():
        with OutputFile("figures", path, [path.suffix]).replacing() as file:
            file.write(written)
    return list(files)


def _figure(height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((COLUMN, height), layout="constrained")


def _figures(runs: RunSet, table: ResultTable) -> Iterator[tuple[str, "Figure"]]:
    """The failures and the sizes are those of each model's first seed in the table."""
    titles = dict(zip(runs, dataset_titles(runs, splits=False), strict=True))
    suffixes = {run: f" {title}" * (len(set(titles.values())) > 1) for run, title in titles.items()}
    for own in curve_groups(runs.series):
        curves = [*success_curves(own, runs.series), *baseline_curves(own)]
        draw_curves(curves, own[0].split, (figure := _figure(curves_height(curves))).subplots())
        yield f"curves{suffixes[own[0].runs[0]]} {own[0].split or ''}", figure
    sized: dict[str, Axes] = {}
    for number, result in enumerate(table.results, 1):
        run = result.runs[0]
        if failures := _failures(run):
            yield f"failures {number} {result.model[:60]}", _panel(run, failures)
        if SIZE in run.variables and run.table[SIZE].nunique() > 1:
            ax = sized.get(name := f"sizes{suffixes[run]}") or sized.setdefault(name, _figure(2.3).subplots())
            draw_slices(run.intervals_by(SIZE), run.variables[SIZE], ax, run.name)
    for name, ax in sized.items():
        ax.legend(loc="lower left", bbox_to_anchor=(-0.2, 1), frameon=False)
        yield name, ax.figure  # type: ignore[misc]


def _failures(run: Run) -> list[int]:
    """One of each kind in turn, the most frequent first. They are spaced, since neighbours may be alike."""
    kinds = (
        np.flatnonzero(~run.solved & ~run.is_unasked & (run.table["kind"] == kind))
        for kind in run.kind_counts
    )
    spaced = (rows[:: max(1, len(rows) // _PANELS)].tolist() for rows in kinds)
    return [position for position in chain(*zip_longest(*spaced)) if position is not None][:_PANELS]


def _close_up(scene: Scene) -> list[float]:
    """A square round all that is drawn. The maze's edge is no part of that."""
    lines = (line for line in scene.lines if line.layer != "edge")
    points = np.array(
        [
            *((mark.x, mark.y) for mark in scene.marks),
            *chain(*(zip(each.xs, each.ys, strict=True) for each in lines)),
        ]
    )
    side = max(_SMALLEST_WINDOW, np.ptp(points, axis=0).max() + 4)
    room = np.maximum(0, np.array([scene.maze.width, scene.maze.height]) - side)
    corner = np.clip((points.min(axis=0) + points.max(axis=0) - side) // 2 + 1, 0, room) - 0.5
    return [*corner, *(corner + side)]


def _panel(run: Run, positions: Sequence[int]) -> "Figure":
    rows = (len(positions) + 1) // 2
    figure = _figure(0.2 + 1.75 * rows)
    for place, position in enumerate(positions, 1):
        plot_case(run[position], figure.add_subplot(rows, 2, place, anchor="N"), is_panel=True)
    figure.suptitle(plain(run.name), fontsize=8)
    return figure
