"""The Inspect tab."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

from maze_explorer.drawing.animation import gif_file
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.palette import Palette
from maze_explorer.errors import MazeExplorerError
from maze_explorer.exits.judge.pairs import twin_in
from maze_explorer.outputs.answers import CUT_OFF
from maze_explorer.planning.demo import TRAINING_DESCRIPTION
from maze_explorer.runs.run import STATUS, Run
from maze_explorer.ui.exits.views.case import exits_case
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import Latest
from maze_explorer.ui.framework.form import Form
from maze_explorer.ui.inspect.loading.completer import Completer
from maze_explorer.ui.inspect.loading.follower import Follower
from maze_explorer.ui.inspect.runs.loaded_run import TRAINING_DEMO, LoadedRun
from maze_explorer.ui.inspect.selection import Selection
from maze_explorer.ui.inspect.views import run_picker, training
from maze_explorer.ui.inspect.views.case_stage import CaseStage
from maze_explorer.ui.inspect.views.downloads import (
    Downloads,
    download_rows,
    report_file,
    row_buttons,
    run_stem,
)
from maze_explorer.ui.inspect.views.load_form import LoadForm
from maze_explorer.ui.inspect.views.rows import RowList, filter_chips, turn_page
from maze_explorer.ui.inspect.views.summary_column import COMPARISON, SummaryColumn
from maze_explorer.ui.planning.views.case import planning_case
from maze_explorer.ui.shared.views import stage
from maze_explorer.ui.shared.views.case import Case, Row
from maze_explorer.ui.shared.views.session import Session, file_stem

_PITCH = (
    "Load a model's outputs or a whole folder of checkpoints on the left, or drop files here: xlm-core's "
    "logs, token ids, lists of cells, drawn grids, or a vision-language model's replies. "
    "Or start with the demo."
)


class _Shown(NamedTuple):
    case: Case
    rows: Sequence[Node] = ()
    row: tuple[int, int | None] | None = None
    """The run's key and the row's position."""
    name: str = ""
    selection: Selection | None = None


class InspectTab:
    def __init__(self, session: Session) -> None:
        self._workspace = session.workspace
        state = self._state = session.workspace.inspect
        self._form = Form(state)
        self._loading = LoadForm(session, self._form)
        self._downloads = Downloads(session)
        self._stage = CaseStage(session)
        self._row_list = RowList()
        self._summary = SummaryColumn(session.workspace, self._form)
        self._follower = Follower(state, session.scheduler)
        self._completer = Completer(state, session.scheduler)
        # A log that arrives changes the selection, but not the prediction on the canvas.
        self._case = lru_cache(maxsize=1)(_case)
        self.loader, self.canvases = self._loading.loader, self._stage.canvases
        self.latest = Latest(
            session.scheduler,
            lambda message: _Shown(Case(blocks.banner(message, "error"))),
            _Shown(Case(None)),
        )
        self.actions: dict[str, Callable[..., object]] = {
            **self._form.actions,
            **self._loading.actions,
            **self._downloads.actions,
            "select": self._on_run(state.select),
            "checkpoint": lambda key: self._on_run(state.select)(int(key)),
            "follow_row": self._on_run(state.follow_row),
            "baseline": self._on_run(self._toggle_baseline),
            "compare_with": lambda key: (
                self._on_run(state.compare_with)(int(key)) if key else state.compare_with(None)
            ),
            "pause": self._follower.pause,
            "dismiss_problems": self._follower.dismiss,
            "finding": state.toggle_finding,
            "download_rows": lambda form: download_rows(self._downloads, state.selection, form),
            "gif": self._save_gif,
            "report": self._save_report,
            "play": lambda mode: state.param.update(play=mode, step=None, frame=None),
            "frame": lambda text: state.param.update(play="decode", step=None, frame=int(text)),
            "scrub": lambda last, text: setattr(state, "frame", stage.step_from(last, text)),
            "remove": self._on_run(state.remove),
            "rescore": self._on_run(self.loader.rescore),
            "undo_rescore": self._on_run(self.loader.undo_rescore),
            "rename": self._on_run(state.rename),
            "rename_model": self._on_run(state.rename_model),
            "move_to": self._on_run(lambda loaded, choice: state.move_to(loaded, choice[1:] or None)),
            "kind": state.toggle_kind,
            "change": state.toggle_change,
            "slice": state.toggle_slice,
            "unfilter": state.clear_filters,
            "sort": state.sort_by,
            "page": self._turn_page,
            "step": self._step,
            "edit": self._edit,
            "restore": lambda: setattr(state, "edit", None),
            "tap": lambda x, y: self._stage.tap(self.latest.value.case, x, y),
            "save": lambda *what: self._stage.save(self.latest.value.case, self.latest.value.name, *what),
        }

    @property
    def is_working(self) -> bool:
        loading = self.loader.job.running or self._loading.opener.job.running or self._follower.is_working
        return loading or self._completer.job.running or (self.latest.waiting and bool(self._state.loaded))

    def nodes(self) -> list[Node]:
        state = self._state
        if not state.loaded:
            return stage.columns(
                [tag("div", self._loading.node(), self._loading.status())], self._welcome(), None
            )
        selection, row, shown = state.selection, self._row(), self._shown()
        root = f"{self._workspace.access.root}{os.sep}"
        following = run_picker.following(self._follower, lambda text: text.replace(root, ""))
        left = self._summary.nodes(tag("div", self._loading.status(), following), self._loading.node())
        right = [
            tag("div.row", self._form.segments("rows_as", "Rows as", titled=False), *row_buttons(selection)),
            self._downloads.status(),
            tag(
                "div",
                filter_chips(selection, training.course_filter(selection)),
                tag("div.after", *shown.rows),
            ),
            self._editor(shown, row),
            tag("div", *shown.case.details),
        ]
        strip = None
        if shown.selection is selection and row[1] is not None:
            strip = training.row_strip(selection, row[1], state.run_keys)
        return stage.columns(left, self._stage.nodes(shown.case, strip, waiting=self.latest.waiting), right)

    def canvas_nodes(self) -> list[Node]:
        if not self._state.loaded:
            return [blocks.banner("No run is loaded.", "info")]
        case = self._shown().case
        problem = None if case.scene or case.picture else case.headline
        return self._stage.canvas_nodes(case, waiting=self.latest.waiting, problem=problem)

    def _shown(self) -> _Shown:
        state = self._state
        look = self._workspace.palette, tuple(state.layers), state.edit, state.plays_decode
        return self.latest.update(self._view, state.selection, self._row(), state.rows_as, *look)

    def _welcome(self) -> list[Node]:
        welcome = tag(
            "div.welcome",
            tag("h1", "See why a model fails"),
            tag("p", _PITCH),
            controls.button(
                "Open the demo", ["load", TRAINING_DEMO], "filled.large", disabled=self.loader.job.running
            ),
            tag("p.muted.small", TRAINING_DESCRIPTION),
        )
        return [stage.notices(self._state), welcome]

    def _row(self) -> tuple[int, int | None]:
        return self._state.shown.key, self._state.selection.shown(self._state.position)

    def _editor(self, shown: _Shown, row: tuple[int, int | None]) -> Node:
        if shown.case.text is None:
            return None
        edit = self._state.edit if shown.row == row else None
        text = shown.case.text if edit is None else edit
        label = f"Edit the {'drawing' if shown.case.is_drawn else 'sequence'} to score it again"
        return controls.text_area(label, text, ["edit", shown.row], is_grid=shown.case.is_drawn)

    def _edit(self, row: Sequence[int], text: str) -> None:
        """Text that was typed for one row is never scored on another."""
        if self._state.loaded and tuple(row) == self._row():
            self._state.edit = text

    def _on_run(self, act: Callable[..., None]) -> Callable[..., None]:
        def on_key(key: int, *rest: Any) -> None:
            if found := [each for each in self._state.loaded if each.key == key]:
                act(found[0], *rest)

        return on_key

    def _toggle_baseline(self, loaded: LoadedRun) -> None:
        self._state.toggle_baseline(loaded)
        if self._state.baseline is not None:
            self._form.set_open(COMPARISON, True)

    def _step(self, last: int, text: str) -> None:
        # At the slider's far end there is no step to show that the walk was asked for.
        play = "walk" if self.latest.value.case.has_history else self._state.play
        self._state.param.update(step=stage.step_from(last, text), play=play)

    def _save_gif(self) -> None:
        name, animation = self.latest.value.name, self.latest.value.case.animation
        if animation:
            self._downloads.ask(
                lambda progress: (f"{name}.gif", gif_file(animation, progress)), "Drawing the GIF"
            )

    def _save_report(self) -> None:
        if self._follower.is_working:
            raise MazeExplorerError("Some logs are still being scored. Wait for them, or cancel.")
        make = partial(report_file, list(self._state.loaded), self._follower.all_problems)
        self._downloads.ask(make, "Writing the report")

    def _turn_page(self, direction: int) -> None:
        state = self._state
        state.position = turn_page(state.selection, state.position, state.rows_as, direction)

    def _view(
        self,
        selection: Selection,
        row: tuple[int, int | None],
        rows_as: str,
        *look: Any,
    ) -> _Shown:
        rows = self._row_list.nodes(selection, row[1], rows_as, look[0])
        if row[1] is None:
            return _Shown(Case(tag("div.headline", "No row passes these filters.")), rows)
        run, comparison, position = selection.run, selection.comparison, row[1]
        partner = int(comparison.changes["before"].iloc[position]) if comparison else -1
        other = (comparison.baseline, partner) if comparison and partner >= 0 else None
        case = self._case(run, position, other, *look)
        name = file_stem(run_stem(run.name), "line", run.table["line"].iloc[position])
        return _Shown(case, rows, row, name, selection)


def _case(
    run: Run,
    position: int,
    other: tuple[Run, int] | None,
    palette: Palette,
    layers: Sequence[str],
    edit: str | None,
    decode: bool,
) -> Case:
    own = int(run.table["line"].iloc[position]), run.name, run[position]
    pair = Row(*own, other[0].name, other[0][other[1]]) if other else Row(*own)
    pair = replace(pair, is_cut_off=run.table[STATUS].iloc[position] == CUT_OFF)
    return (
        exits_case(pair, palette, twin_in(run, position, pair.output.instance))
        if run.task == "exits"
        else planning_case(pair, palette, layers, edit, decode)
    )
