"""What the Inspect tab shows of the loaded runs: a filter on their rows, and one row."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import pandas as pd
import param

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.reading import PARTS, Part
from maze_explorer.runs.comparison import CHANGES, NOT_IN_BOTH, compare, short_names
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.findings.summary import findings_of
from maze_explorer.runs.forms import forms_of
from maze_explorer.runs.series import COURSES
from maze_explorer.ui.framework.parameters import from_text, to_text
from maze_explorer.ui.inspect.runs.loaded_run import READING, LoadedRun
from maze_explorer.ui.inspect.runs.run_list import RunListState
from maze_explorer.ui.inspect.selection import Comparison, Selection

FILTERS = ("outcome", "kind", "change", "slice", "finding", "course")
OF_THE_RUN = ("kind", "change", "slice", "finding", "position", "step", "frame", "edit")
"""The parameters that mean nothing for another run."""


class InspectState(RunListState):
    outcome: param.Selector[Any] = param.Selector(default="all", objects=["all", "failed", "solved"])
    kind = param.String(None, allow_None=True, doc="Only rows of this primary kind.")
    change: param.Selector[Any] = param.Selector(
        default=None, objects=[None, *CHANGES, NOT_IN_BOTH], allow_None=True
    )
    slice_by = param.String(None, allow_None=True, doc="One of the run's variables. None is its first.")
    then_by = param.String(None, allow_None=True, doc="A second variable.")
    slice = param.List(item_type=str, doc="Only rows with these values of `slice_by` and `then_by`.")
    finding = param.String(None, allow_None=True, doc="Only the rows of the finding with this key.")
    course: param.Selector[Any] = param.Selector(default=None, objects=[None, *COURSES], allow_None=True)
    curve = param.String(None, allow_None=True, doc="`kind`, or a variable to split by. None is success.")
    sort = param.String("line", doc="A column of the table. A minus in front reverses the order.")
    rows_as: param.Selector[Any] = param.Selector(default="table", objects=["table", "gallery"])
    position = param.Integer(
        None, bounds=(0, 10**9), allow_None=True, doc="The row on show. None is the first failure."
    )
    layers = param.ListSelector(default=["target"], objects=["target", "baseline", "order"])
    step = param.Integer(None, bounds=(0, 10**6), allow_None=True)
    play: param.Selector[Any] = param.Selector(default="decode", objects=["decode", "walk"])
    frame = param.Integer(None, bounds=(0, 10**6), allow_None=True, doc="Of the decode history.")
    edit = param.String(None, allow_None=True, doc="A sequence that is scored in place of the prediction.")

    LINKED: ClassVar[Sequence[str]] = (
        *("against", *READING, "selected", "baseline", *FILTERS, "slice_by", "then_by"),
        *("sort", "rows_as", "position", "layers", "step", "edit", "curve", "play", "frame"),
    )
    _chosen_task: str | None = None
    _followed: LoadedRun | None = None
    _selection: Selection | None = None

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._reset_when(["slice_by", "then_by"], slice=[])
        self._reset_when(["loaded", "selected", "baseline"], change=None)
        self._reset_when(["loaded", "selected"], slice=[], kind=None, finding=None)
        self._reset_when(["loaded", "selected", *FILTERS, "sort"], position=None)
        self._reset_when(
            ["loaded", "selected", *FILTERS, "sort", "position"], step=None, frame=None, edit=None
        )
        self.param.watch(self._follow_run, ["loaded", "selected"])

    def _follow_run(self, *_: object) -> None:
        """The reading options start from those of the run that comes on show."""
        shown = self.shown if self.loaded else None
        if shown and shown is not self._followed and not self._keeps_view:
            self.show_options(shown.options)
        self._followed = shown

    def show_options(self, options: Mapping[str, str]) -> None:
        values = dict.fromkeys(READING)
        for name, text in options.items():
            # A link may give a run a value that its refusal names, and that no field could hold.
            with suppress(SettingsError):
                values[name] = from_text(self.param[name], text)
        self.param.update(**values)

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that pass the filters, in the order on show. The index is the position in `run`."""
        selection, table = self.selection, self.run.table
        if selection.comparison:
            table = table.assign(change=selection.comparison.changes["change"])
        return table.iloc[selection.positions]

    @property
    def failures(self) -> pd.DataFrame:
        """The failures among `rows`."""
        rows = self.rows
        return rows[~rows["success"]]

    @property
    def example(self) -> Any:
        """The prediction on show, or None if no row passes the filters."""
        position = self.selection.shown(self.position)
        return None if position is None else self.run[position]

    @property
    def selection(self) -> Selection:
        """The same object for as long as it holds, so that its rows are filtered and sorted once."""
        known = self.run.variables
        first = self.slice_by if self.slice_by and self.slice_by in known else next(iter(known))
        second = [self.then_by] if self.then_by and self.then_by in known and self.then_by != first else []
        findings = self.findings
        finding = next((each for each in findings if each.key == self.finding), None)
        filters = self.outcome, self.kind, self.change, tuple(self.slice), finding, self.course
        run, comparison = self.run, self._comparison()
        selection = Selection(
            run, self.series_with(run), findings, comparison, (first, *second), *filters, self.sort
        )
        if self._selection is None or selection != self._selection:
            self._selection = selection
        return self._selection

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Of the run on show."""
        return findings_of(self.run, self.series_with(self.run).before(self.run))

    def _comparison(self) -> Comparison | None:
        run, other, held = self.run, self.chosen_baseline, self._selection
        series = self.series_with(run)
        if other in (None, run) and self.is_grouped(series):
            other = series.before(run)
        if other is None or other is run or other.task != run.task:
            return None
        if held and held.run is run and held.comparison and held.comparison.baseline is other:
            return held.comparison
        theirs, ours = other.step, run.step
        if theirs is None or ours is None or theirs == ours:
            theirs, ours = self.runs.index(other), self.runs.index(run)
        is_other_model = other not in series.runs and (
            None not in (other.step, run.step) or any(map(self.is_grouped, (series, self.series_with(other))))
        )
        return Comparison(
            other,
            compare(other, run),
            short_names(run, other) if theirs > ours or is_other_model else forms_of(run, other),
        )

    @property
    def options(self) -> dict[str, str]:
        """The reading options that are set."""
        return {name: to_text(value) for name in READING if (value := getattr(self, name)) is not None}

    @property
    def new_options(self) -> dict[str, str]:
        """For the next file. Those that the run on show was read with are its own."""
        own = self.shown.options if self.loaded else {}
        return {name: value for name, value in self.options.items() if own.get(name) != value}

    @property
    def task_is_chosen(self) -> bool:
        """False while `against` is only a default, or follows the tab that was last on show."""
        return bool(self._chosen_task == self.against)

    def choose_task(self, task: str) -> None:
        self.against = self._chosen_task = task

    def follow_row(self, loaded: LoadedRun, position: int) -> None:
        """Show another checkpoint at this row, and drop the filters that would hide it."""
        self.select(loaded)
        if self.selection.shown(position) != position:
            self.clear_filters()
        self.position = position

    def toggle_finding(self, key: str) -> None:
        """A finding's counts are of all rows, so it replaces the other filters."""
        again = self.finding == key
        self.clear_filters()
        self.finding = None if again else key

    def toggle_layer(self, name: str) -> None:
        super().toggle_layer(name)
        if name == "order" and {"order", "target"} <= set(self.layers):
            super().toggle_layer("target")  # Its band would hide the colours.

    @property
    def plays_decode(self) -> bool:
        """A step of the walk, as a link may give it, asks for the walk."""
        return bool(self.play == "decode" and self.step is None)

    def toggle_kind(self, kind: str) -> None:
        self.kind = None if self.kind == kind else kind

    def toggle_change(self, change: str) -> None:
        self.change = None if self.change == change else change
        if "baseline" not in self.layers:
            self.toggle_layer("baseline")

    def toggle_slice(self, variables: Sequence[str], labels: Sequence[str]) -> None:
        again = tuple(variables) == self.selection.variables and list(labels) == self.slice
        self.param.update(slice_by=variables[0], then_by=variables[1] if variables[1:] else None)
        self.slice = [] if again else list(labels)

    def clear_filters(self, names: Sequence[str] = FILTERS) -> None:
        self.param.update(**{name: self.param[name].default for name in FILTERS if name in names})

    def sort_by(self, column: str) -> None:
        self.sort = f"-{column}" if self.sort == column else column

    def move(self, direction: int) -> None:
        if self.loaded and (onward := self.selection.neighbour(self.position, direction)) is not None:
            self.position = onward


def _parameter_for(part: Part) -> param.Parameter:
    if part.choices:
        return param.Selector(default=None, objects=[None, *part.choices], allow_None=True, doc=part.help)
    if part.bounds:
        return param.Integer(None, bounds=part.bounds, allow_None=True, doc=part.help)
    return param.String(None, allow_None=True, doc=part.help)


for _name, _option in READING.items():
    InspectState.param.add_parameter(_name, _parameter_for(PARTS[_option]))
