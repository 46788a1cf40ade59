"""What the Inspect tab shows: the loaded runs, a filter on their rows, and one row."""

from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np
import pandas as pd
import param
from numpy.typing import NDArray

from maze_explorer.analysis.comparison import CHANGES, NOT_IN_BOTH, compare
from maze_explorer.analysis.run import Run
from maze_explorer.errors import MazeExplorerError
from maze_explorer.ui.task_state import TabState

DEMO = "demo"
"""Stands in a link for the bundled runs."""
FILTERS = ("outcome", "kind", "change", "slice")


@dataclass(frozen=True, eq=False)
class Loaded:
    """A run with what it was read from, so that it can be read again. `link` is its path in an address."""

    run: Run
    source: Any = None
    link: str = ""
    reference: Any = None
    """The dataset or the settings that it was scored against."""


class InspectState(TabState):
    against: param.Selector[Any] = param.Selector(
        default="planning", objects=["planning", "exits"], doc="The tab that new runs are scored against."
    )
    split: param.Selector[Any] = param.Selector(
        default=None, objects=[None, "train", "validation", "test"], allow_None=True
    )
    form = param.String(None, allow_None=True)
    field = param.String(None, allow_None=True)
    match = param.String(None, allow_None=True)
    values = param.String(None, allow_None=True)
    point_scale = param.String(None, allow_None=True)

    selected = param.Integer(0, bounds=(0, 999), doc="The run on show, as its place in `runs`.")
    baseline = param.Integer(None, bounds=(0, 999), allow_None=True, doc="The run that it is compared with.")
    outcome: param.Selector[Any] = param.Selector(default="all", objects=["all", "failed", "solved"])
    kind = param.String(None, allow_None=True, doc="Only rows of this primary kind.")
    change: param.Selector[Any] = param.Selector(
        default=None, objects=[None, *CHANGES, NOT_IN_BOTH], allow_None=True
    )
    slice_by = param.String(None, allow_None=True, doc="One of the run's variables. None is its first.")
    then_by = param.String(None, allow_None=True, doc="A second variable.")
    slice = param.List(item_type=str, doc="Only rows with these values of `slice_by` and `then_by`.")
    sort = param.String("line", doc="A column of the table. A minus in front reverses the order.")
    rows_as: param.Selector[Any] = param.Selector(default="table", objects=["table", "gallery"])
    position = param.Integer(
        None, bounds=(0, 10**9), allow_None=True, doc="The row on show. None is the first failure."
    )
    layers = param.ListSelector(default=["target"], objects=["target", "baseline"])
    step = param.Integer(None, bounds=(0, 10**6), allow_None=True)
    edit = param.String(None, allow_None=True, doc="A sequence that is scored in place of the prediction.")

    _loaded = param.List(item_type=Loaded)
    _pending: tuple[list[str], dict[str, Any]] | None = None
    """The runs that a link names, with its other values, until the tab loads them."""

    _READING = ("split", "form", "field", "match", "values", "point_scale")
    _SHOWING = (
        "selected",
        "baseline",
        *FILTERS,
        "slice_by",
        "then_by",
        "sort",
        "rows_as",
        "position",
        "layers",
        "step",
    )
    _linked = ("against", *_READING, *_SHOWING)

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self._cache: dict[str, tuple[Any, Any]] = {}
        self._reset_when(["slice_by", "then_by"], slice=[])
        self._reset_when(["_loaded", "selected", "baseline"], change=None)
        self._reset_when(["_loaded", "selected"], slice=[], kind=None)
        self._reset_when(["_loaded", "selected", *FILTERS, "sort"], position=None)
        self._reset_when(["_loaded", "selected", *FILTERS, "sort", "position"], step=None, edit=None)

    @property
    def runs(self) -> list[Run]:
        return [loaded.run for loaded in self._loaded]

    @property
    def run(self) -> Run:
        """The run on show."""
        if not self._loaded:
            raise MazeExplorerError("No run is loaded. Call explorer.load(predictions) first.")
        return self._shown().run

    @property
    def rows(self) -> pd.DataFrame:
        """The rows that pass the filters, in the order on show. The index is the position in `run`."""
        changes = self._changes()
        table = self.run.table if changes is None else self.run.table.assign(change=changes["change"])
        return table.iloc[self._positions()]

    @property
    def failures(self) -> pd.DataFrame:
        """The failures among `rows`."""
        rows = self.rows
        return rows[~rows["success"]]

    @property
    def example(self) -> Any:
        """The prediction on show, or None if no row passes the filters."""
        position = self._position()
        return None if position is None else self.run[position]

    def _shown(self) -> Loaded:
        return self._loaded[min(self.selected, len(self._loaded) - 1)]

    def _add(self, loaded: list[Loaded], replacing: Loaded | None = None) -> None:
        """The last new run goes on show, compared with the latest run that shares questions with it."""
        if replacing in self._loaded:
            self._loaded = [loaded[0] if each is replacing else each for each in self._loaded]
            return
        every = list(self._loaded)
        for each in loaded:
            name, taken = each.run.name, {other.run.name for other in every}
            free = next(
                text for text in chain([name], (f"{name} ({n})" for n in count(2))) if text not in taken
            )
            every.append(each if free == name else replace(each, run=replace(each.run, name=free)))
        newest = every[-1].run
        related = (
            place
            for place in reversed(range(len(every) - 1))
            if every[place].run.task == newest.task
            and every[place].run._keys.dropna().isin(newest._keys).any()
        )
        self.param.update(
            _loaded=every, selected=len(every) - 1, baseline=next(related, None), against=newest.task
        )

    def _remove(self, old: Loaded) -> None:
        if old not in self._loaded:
            return
        place = self._loaded.index(old)

        def shifted(other: int | None) -> int | None:
            return None if other is None or other == place else other - (other > place)

        kept = [loaded for index, loaded in enumerate(self._loaded) if index != place]
        self.param.update(
            _loaded=kept,
            selected=max(0, self.selected - (self.selected >= place)),
            baseline=shifted(self.baseline),
        )

    def _select(self, place: int) -> None:
        self.param.update(selected=place, baseline=self.selected if self.baseline == place else self.baseline)

    def _baseline_run(self) -> Run | None:
        other = (
            self.runs[self.baseline]
            if self.baseline is not None and self.baseline < len(self._loaded)
            else None
        )
        return other if other is not None and other is not self.run and other.task == self.run.task else None

    def _changes(self) -> pd.DataFrame | None:
        before, after = self._baseline_run(), self.run
        return (
            None
            if before is None
            else self._cached("changes", (before, after), lambda: compare(before, after))
        )

    def _variables(self) -> list[str]:
        known = self.run.variables
        first, second = self.slice_by or "", self.then_by or ""
        first = first if first in known else next(iter(known))
        return [first, second] if second in known and second != first else [first]

    def _positions(self) -> NDArray[np.intp]:
        key = (
            self.run,
            self._baseline_run(),
            self._variables(),
            self.sort,
            [getattr(self, name) for name in FILTERS],
        )
        return self._cached("positions", key, self._filter_and_sort)

    def _filter_and_sort(self) -> NDArray[np.intp]:
        table, changes = self.run.table, self._changes()
        keep = np.ones(len(table), bool)
        if self.outcome != "all":
            keep &= table["success"].to_numpy(bool) == (self.outcome == "solved")
        if self.kind:
            keep &= (table["kind"] == self.kind).to_numpy(bool)
        if self.change and changes is not None:
            keep &= (changes["change"] == self.change).to_numpy(bool)
        for variable, label in zip(self._variables(), self.slice, strict=False):
            keep &= (self.run._labels(variable) == label).to_numpy(bool)
        column = self.sort.removeprefix("-")
        values = table[column if column in table else "line"].reset_index(drop=True)[keep]
        return values.sort_values(ascending=column == self.sort, kind="stable").index.to_numpy()

    def _failure_places(self) -> NDArray[np.intp]:
        """Where the arrow keys stop in the filtered order: at failures, or at every row if there are none."""
        positions = self._positions()
        failed = np.flatnonzero(~self.run.table["success"].to_numpy(bool)[positions])
        return failed if len(failed) else np.arange(len(positions))

    def _place(self) -> int | None:
        """Where the row on show stands in the filtered order."""
        found = np.flatnonzero(self._positions() == self.position)
        places = found if len(found) else self._failure_places()
        return int(places[0]) if len(places) else None

    def _position(self) -> int | None:
        place = self._place()
        return None if place is None else int(self._positions()[place])

    def _move(self, direction: int) -> None:
        place = self._place() if self._loaded else None
        if place is not None:
            stops = self._failure_places()
            onward = stops[stops > place] if direction > 0 else stops[stops < place][::-1]
            if len(onward):
                self.position = int(self._positions()[onward[0]])

    def _cached(self, name: str, key: Any, compute: Any) -> Any:
        held = self._cache.get(name)
        if held is None or held[0] != key:
            held = self._cache[name] = key, compute()
        return held[1]
