"""The Inspect tab's layout, kept in step with its state."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import panel as pn

from maze_explorer.planning.demo import DESCRIPTION
from maze_explorer.ui.inspect import summary
from maze_explorer.ui.inspect.case import Case
from maze_explorer.ui.inspect.downloads import RowDownloads
from maze_explorer.ui.inspect.exits_case import exits_case
from maze_explorer.ui.inspect.load_form import LoadForm
from maze_explorer.ui.inspect.planning_case import planning_case
from maze_explorer.ui.inspect.rows import RowList, filter_chips
from maze_explorer.ui.inspect.stage import Stage
from maze_explorer.ui.inspect.state import DEMO, FILTERS
from maze_explorer.ui.parts import blocks, controls, frame
from maze_explorer.ui.parts.background import Latest
from maze_explorer.ui.parts.components import Markup, Node, tag
from maze_explorer.ui.parts.dropdown import Dropdown
from maze_explorer.ui.workspace import Workspace

_SUMMARY = ["_loaded", "selected", "baseline", *FILTERS, "slice_by", "then_by"]
_ROW = ["sort", "rows_as", "position", "layers", "edit"]


class InspectView(pn.viewable.Viewer):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        state = self._state = workspace.inspect
        self._form = LoadForm(workspace)
        self._downloads = RowDownloads(state)
        self._stage = Stage(state)
        self._row_list = RowList()
        self._runs, self._overview, self._slices, self._filters, self._rows, self._details = (
            Markup(actions=self._actions()) for _ in range(6)
        )
        self._variables = [
            Dropdown(label, partial(setattr, state, name))
            for label, name in (("Variable", "slice_by"), ("And by", "then_by"))
        ]
        self._summary = controls.stack(
            self._overview, controls.line(*self._variables, margin=(4, 0, 0, 0)), self._slices, gap=6
        )
        self._welcome = self._welcome_column()
        self._right = self._rows_column()
        self._latest = Latest(self._show, self._fail, self._stage.messages.waiting)
        workspace.param.watch(lambda _: self._refresh(), "dark")
        state.param.watch(lambda *events: self._refresh([event.name for event in events]), [*_SUMMARY, *_ROW])
        self._refresh(_SUMMARY)
        self._form.loader.load_pending()

    def __panel__(self) -> pn.Row:
        parts = controls.stack(self._runs, self._form.layout, self._summary, gap=6)
        left = frame.side_column(lambda: [parts], edge="right", width="clamp(270px, 23%, 400px)")
        return frame.columns(left, self._welcome, self._stage.layout, self._right)

    def _welcome_column(self) -> pn.Column:
        pitch = (
            "Load a model's outputs on the left: xlm-core's logs, token ids, lists of cells, "
            "or a vision-language model's replies. Or start with the demo."
        )
        intro = Markup(tag("div.welcome", tag("h1", "See why a model fails"), tag("p", pitch)))
        demo = controls.button(
            "Open the demo",
            lambda: self._form.loader.load_links([DEMO]),
            variant="contained",
            size="large",
            align="center",
        )
        about = Markup(tag("div.welcome", tag("p.muted.small", DESCRIPTION)))
        middle = frame.middle_column(frame.Messages(self._state).pane, intro, demo, about)
        middle.styles = {**middle.styles, "justify-content": "center", "gap": "14px", "padding-bottom": "12%"}
        return middle

    def _rows_column(self) -> pn.Column:
        parts = [
            controls.line(controls.segments(self._state, "rows_as"), *self._downloads.buttons, gap=4),
            self._downloads.status,
            controls.stack(self._filters, self._rows, gap=6),
            self._stage.editor,
            self._details,
        ]
        return frame.side_column(lambda: parts, edge="left", width="clamp(300px, 26%, 520px)")

    def _actions(self) -> dict[str, Any]:
        state = self._state

        def toggle(name: str) -> Any:
            return lambda value: setattr(state, name, None if getattr(state, name) == value else value)

        def toggle_slice(variables: list[str], labels: list[str]) -> None:
            again = variables == state._variables() and labels == state.slice
            state.param.update(slice_by=variables[0], then_by=variables[1] if variables[1:] else None)
            state.slice = [] if again else labels

        def toggle_change(change: str) -> None:
            state.param.update(
                change=None if state.change == change else change, layers=[*{*state.layers, "baseline"}]
            )

        return {
            **{name: toggle(name) for name in ("kind", "baseline")},
            **{
                name: lambda value, name=name: setattr(state, name, value)
                for name in ("outcome", "sort", "position")
            },
            "all": lambda: state.param.update(outcome="all", kind=None, change=None, slice=[]),
            "change": toggle_change,
            "slice": toggle_slice,
            "select": state._select,
            "remove": lambda place: state._remove(state._loaded[place]),
            "unfilter": lambda name: setattr(state, name, [] if name == "slice" else None),
            "place": lambda place: setattr(
                state, "position", int(state._positions().take(place, mode="clip"))
            ),
        }

    def _refresh(self, changed: Sequence[str] = ()) -> None:
        loaded = bool(self._state.runs)
        with pn.io.hold():
            self._welcome.visible = not loaded
            for part in (self._runs, self._summary, self._stage.layout, self._right):
                part.visible = loaded
            if not loaded:
                self._form.fold.set_open(True)
                return
            if set(changed) & set(_SUMMARY):
                self._show_summary()
            self._latest.run(self._compute)

    def _show_summary(self) -> None:
        state = self._state
        self._runs.show_nodes(*summary.run_list(state))
        self._overview.show_nodes(*summary.overview(state))
        self._slices.show_nodes(*summary.slices(state))
        self._filters.show_nodes(*filter_chips(state))
        self._downloads.follow_filters()
        options = {title: name for name, title in state.run.variables.items()}
        first, second, *_ = *state._variables(), None
        self._variables[0].show_options(options, first)
        self._variables[1].show_options({"nothing": None, **options}, second)

    def _compute(self) -> tuple[list[Node], Case]:
        state, palette = self._state, self._workspace.palette
        rows, position = self._row_list.nodes(state, palette), state._position()
        if position is None:
            return rows, Case([tag("div.headline", "No row passes these filters.")])
        changes, baseline = state._changes(), state._baseline_run()
        partner = -1 if changes is None else int(changes["before"].iloc[position])
        other = baseline[partner] if baseline is not None and partner >= 0 else None
        build = exits_case if state.run.task == "exits" else planning_case
        return rows, build(state, state.run[position], other, palette)

    def _show(self, shown: tuple[list[Node], Case]) -> None:
        rows, case = shown
        self._rows.show_nodes(*rows)
        self._details.show_nodes(*case.details)
        self._stage.show(case)

    def _fail(self, message: str) -> None:
        self._details.show_nodes()
        self._stage.show(Case([blocks.banner(message, "error")]))
