"""The rows of a run that pass the Inspect tab's filters, in the order on show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maze_explorer.runs.finding import Finding
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import Progression, Series


@dataclass(frozen=True, eq=False)
class Comparison:
    """`changes` has a row for each row of the run on show."""

    baseline: Run
    changes: pd.DataFrame
    names: tuple[str, str] | None
    """Of the run and the baseline, if that is no earlier stage of it, so that nothing was fixed since."""


@dataclass(frozen=True)
class Selection:
    """A position is a row's index in the run, and a place is its index in `positions`."""

    run: Run
    series: Series
    findings: tuple[Finding, ...]
    comparison: Comparison | None
    variables: tuple[str, ...]
    outcome: str
    kind: str | None
    change: str | None
    slice: tuple[str, ...]
    finding: Finding | None
    course: str | None
    sort: str

    @cached_property
    def progression(self) -> Progression | None:
        return Progression.of(self.run, self.series.runs) if len(self.series.runs) > 1 else None

    @cached_property
    def courses(self) -> pd.Series | None:
        return self.progression.courses() if self.progression else None

    @cached_property
    def positions(self) -> NDArray[np.intp]:
        table = self.run.table
        keep = np.ones(len(table), bool)
        if self.outcome != "all":
            keep &= table["success"].to_numpy(bool) == (self.outcome == "solved")
        if self.kind:
            keep &= (table["kind"] == self.kind).to_numpy(bool)
        if self.change and self.comparison:
            keep &= (self.comparison.changes["change"] == self.change).to_numpy(bool)
        if self.finding:
            keep &= self.finding.rows
        if self.course and self.courses is not None:
            keep &= (self.courses == self.course).to_numpy(bool)
        for variable, label in zip(self.variables, self.slice, strict=False):
            keep &= (self.run.labels(variable) == label).to_numpy(bool)
        column = self.sort.removeprefix("-")
        values = table[column if column in table else "line"].reset_index(drop=True)[keep]
        return values.sort_values(ascending=column == self.sort, kind="stable").index.to_numpy()

    @cached_property
    def _stops(self) -> NDArray[np.intp]:
        """The places that the arrow keys go to: the failures, or every row if there are none."""
        failed = np.flatnonzero(~self.run.table["success"].to_numpy(bool)[self.positions])
        return failed if len(failed) else np.arange(len(self.positions))

    def place_of(self, position: int | None) -> int | None:
        """A row that is filtered out gives way to the first failure."""
        found = np.flatnonzero(self.positions == (-1 if position is None else position))
        places = found if len(found) else self._stops
        return int(places[0]) if len(places) else None

    def shown(self, position: int | None) -> int | None:
        place = self.place_of(position)
        return None if place is None else int(self.positions[place])

    def neighbour(self, position: int | None, direction: int) -> int | None:
        """The position of the next stop in that direction, if there is one."""
        place, stops = self.place_of(position), self._stops
        if place is None:
            return None
        onward = stops[stops > place] if direction > 0 else stops[stops < place][::-1]
        return int(self.positions[onward[0]]) if len(onward) else None
