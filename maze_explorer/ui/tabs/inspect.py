"""The Inspect tab."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from maze_explorer.drawing.palette import Palette
from maze_explorer.planning.demo import DESCRIPTION
from maze_explorer.ui.panels import run_list, run_summary, stage
from maze_explorer.ui.panels.case import Case, Row
from maze_explorer.ui.panels.case_stage import CaseStage
from maze_explorer.ui.panels.exits_case import exits_case
from maze_explorer.ui.panels.load_form import LoadForm
from maze_explorer.ui.panels.planning_case import planning_case
from maze_explorer.ui.panels.row_downloads import RowDownloads, run_stem
from maze_explorer.ui.panels.rows import RowList, filter_chips, turn_page
from maze_explorer.ui.panels.session import Session, file_stem
from maze_explorer.ui.state.background import Latest
from maze_explorer.ui.state.loaded_run import DEMO, LoadedRun
from maze_explorer.ui.state.selection import Selection
from maze_explorer.ui.widgets import blocks, controls
from maze_explorer.ui.widgets.elements import Node, tag
from maze_explorer.ui.widgets.form import Form

_PITCH = (
    "Load a model's outputs on the left, or drop them here: xlm-core's logs, token ids, lists of cells, "
    "or a vision-language model's replies. Or start with the demo."
)


class _Shown(NamedTuple):
    case: Case
    rows: Sequence[Node] = ()
    row: tuple[int, int | None] | None = None
    """The run's key and the row's position."""
    name: str = ""


class InspectTab:
    def __init__(self, session: Session) -> None:
        self._workspace = session.workspace
        state = self._state = session.workspace.inspect
        self._form = Form(state)
        self._loading = LoadForm(session, self._form)
        self._downloads = RowDownloads(session)
        self._stage = CaseStage(session)
        self._row_list = RowList()
        self._summary = lru_cache(maxsize=1)(_summary)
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
            "baseline": self._on_run(state.toggle_baseline),
            "remove": self._on_run(state.remove),
            "rescore": self._on_run(self.loader.rescore),
            "kind": state.toggle_kind,
            "change": state.toggle_change,
            "slice": state.toggle_slice,
            "unfilter": state.clear_filters,
            "sort": state.sort_by,
            "page": self._turn_page,
            "step": lambda last, text: setattr(state, "step", stage.step_from(last, text)),
            "edit": self._edit,
            "restore": lambda: setattr(state, "edit", None),
            "tap": lambda x, y: self._stage.tap(self.latest.value.case, x, y),
            "save": lambda *what: self._stage.save(self.latest.value.case, self.latest.value.name, *what),
        }

    @property
    def is_working(self) -> bool:
        loading = self.loader.job.running or self._loading.opener.job.running
        return loading or (self.latest.waiting and bool(self._state.loaded))

    def nodes(self) -> list[Node]:
        state = self._state
        if not state.loaded:
            return stage.columns([None, self._loading.node()], self._welcome(), None)
        selection, palette = state.selection, self._workspace.palette
        row = self._row()
        shown = self.latest.update(
            self._view, selection, row, state.rows_as, palette, tuple(state.layers), state.edit
        )
        overview, slices = self._summary(selection)
        left = [
            run_list.run_list(state),
            self._loading.node(),
            tag(
                "div",
                run_list.scored_on(self._workspace),
                overview,
                slices,
                run_list.how_it_was_read(state.shown),
            ),
        ]
        right = [
            tag(
                "div.row", self._form.segments("rows_as", "Rows as", titled=False), *self._downloads.buttons()
            ),
            self._downloads.status(),
            tag("div", filter_chips(selection), tag("div.after", *shown.rows)),
            self._editor(shown, row),
            tag("div", *shown.case.details),
        ]
        return stage.columns(left, self._stage.nodes(shown.case, waiting=self.latest.waiting), right)

    def _welcome(self) -> list[Node]:
        welcome = tag(
            "div.welcome",
            tag("h1", "See why a model fails"),
            tag("p", _PITCH),
            controls.button(
                "Open the demo", ["load", DEMO], "filled.large", disabled=self.loader.job.running
            ),
            tag("p.muted.small", DESCRIPTION),
        )
        return [stage.notices(self._state), welcome]

    def _row(self) -> tuple[int, int | None]:
        return self._state.shown.key, self._state.selection.shown(self._state.position)

    def _editor(self, shown: _Shown, row: tuple[int, int | None]) -> Node:
        if shown.case.text is None:
            return None
        edit = self._state.edit if shown.row == row else None
        text = shown.case.text if edit is None else edit
        return controls.text_area("Edit the sequence to score it again", text, ["edit", shown.row])

    def _edit(self, row: Sequence[int], text: str) -> None:
        """Text that was typed for one row is never scored on another."""
        if self._state.loaded and tuple(row) == self._row():
            self._state.edit = text

    def _on_run(self, act: Callable[[LoadedRun], None]) -> Callable[[int], None]:
        def on_key(key: int) -> None:
            if found := [each for each in self._state.loaded if each.key == key]:
                act(found[0])

        return on_key

    def _turn_page(self, direction: int) -> None:
        state = self._state
        state.position = turn_page(state.selection, state.position, state.rows_as, direction)

    def _view(
        self,
        selection: Selection,
        row: tuple[int, int | None],
        rows_as: str,
        palette: Palette,
        layers: Sequence[str],
        edit: str | None,
    ) -> _Shown:
        rows = self._row_list.nodes(selection, row[1], rows_as, palette)
        if row[1] is None:
            return _Shown(Case(tag("div.headline", "No row passes these filters.")), rows)
        pair = _with_baseline(selection, row[1])
        is_exits = selection.run.task == "exits"
        case = exits_case(pair, palette) if is_exits else planning_case(pair, palette, layers, edit)
        return _Shown(case, rows, row, file_stem(run_stem(pair.name), "line", pair.line))


def _summary(selection: Selection) -> tuple[Node, Node]:
    return tag("div", *run_summary.overview(selection)), tag("div", *run_summary.slices(selection))


def _with_baseline(selection: Selection, position: int) -> Row[Any]:
    run, comparison = selection.run, selection.comparison
    own = int(run.table["line"].iloc[position]), run.name, run[position]
    if comparison is None or (partner := int(comparison.changes["before"].iloc[position])) < 0:
        return Row(*own)
    return Row(*own, comparison.baseline.name, comparison.baseline[partner])
