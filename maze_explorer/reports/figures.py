"""Figures for a paper. Importing it needs the extra `plots`."""

import io
import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from maze_explorer.datasets.whole_file import OutputFile, writing
from maze_explorer.drawing.figures import COLUMN, draw_curves, draw_picture, draw_scene, draw_slices, plain
from maze_explorer.drawing.palette import LIGHT
from maze_explorer.errors import SettingsError
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.judge.verdict import ReplyVerdict
from maze_explorer.exits.scenes import exits_scene
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.scene import verdict_scene
from maze_explorer.planning.judge.verdict import Verdict
from maze_explorer.planning.prediction import Prediction
from maze_explorer.planning.scenes import example_scene, row_facts
from maze_explorer.reports.charts import baseline_curves, curve_groups, success_curves
from maze_explorer.reports.run_set import RunSet
from maze_explorer.reports.tables import ResultTable, dataset_titles
from maze_explorer.runs.outcomes import SIZE
from maze_explorer.runs.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARK = "Made by Maze Explorer"
_PANELS = 4
_STYLE: Any = {"font.size": 8, "axes.titlesize": 8, "legend.fontsize": 7, "pdf.fonttype": 42}
"""Publishers refuse matplotlib's usual Type 3 fonts."""


def plot_case(case: object, ax: "Axes | None") -> "Axes":
    match case:
        case Example():
            layers = ("path", "subgoals", "route", "detours")
            return draw_scene(example_scene(row_facts(case, None), layers, 1, LIGHT), ax)
        case Prediction():
            return draw_scene(verdict_scene(case.verdict, case.target, LIGHT), ax)
        case Verdict():
            target = Example(case.maze, tuple(case.target), case.subgoals, ()) if case.target else None
            return draw_scene(verdict_scene(case, target, LIGHT), ax)
        case ExitInstance():
            scene = exits_scene(case, ("start", "routes"), LIGHT)
            return draw_scene(scene, ax) if scene else draw_picture(case.picture, ax)
        case ReplyVerdict() if case.instance:
            scene = exits_scene(case.instance, (), LIGHT, case.choice.label or "")
            return draw_scene(scene, ax) if scene else draw_picture(case.picture or case.instance.picture, ax)
    raise SettingsError("plot", "this output matches no row, so there is no maze to draw")


def write_figures(runs: RunSet, table: ResultTable, folder: Path) -> list[Path]:
    """It replaces only files of its own, and writes none unless it may write all."""
    from matplotlib import rc_context

    files = {folder / "table.tex": f"% {_MARK}. It needs booktabs.\n{table.written('latex')}".encode()}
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
        draw_curves(curves, own[0].split, (figure := _figure(2 + 0.08 * len(curves))).subplots())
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
    """One of each kind in turn, the most frequent first."""
    drawable = ~run.solved & ~run.is_unasked
    kinds = (
        np.flatnonzero(drawable & (run.table["kind"] == kind))[:_PANELS].tolist() for kind in run.kind_counts
    )
    return [position for position in chain(*zip_longest(*kinds)) if position is not None][:_PANELS]


def _panel(run: Run, positions: Sequence[int]) -> "Figure":
    rows = (len(positions) + 1) // 2
    figure = _figure(0.2 + 1.75 * rows)
    for place, position in enumerate(positions, 1):
        (ax := figure.add_subplot(rows, 2, place)).set_title(
            str(run.table["kind"].iloc[position]).replace("_", " ")
        )
        plot_case(run[position], ax)
    figure.suptitle(plain(run.name), fontsize=8)
    return figure
