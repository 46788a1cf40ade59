"""The part of a run that statistics, comparisons and findings read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maze_explorer.errors import SettingsError
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.statistics.intervals import clustered_interval, wilson_interval
from maze_explorer.runs.statistics.samples import pass_at_k
from maze_explorer.runs.statistics.slices import slice_labels, success_by
from maze_explorer.runs.tokens import Tokens
from maze_explorer.validation import one_of

SIZE = "maze_size"
_ROWS_FOR_A_SIZE = 20


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Outcomes:
    """`table` has one row per prediction, in file order.

    Every table has the columns `line`, `row` (its place in the dataset's split, where known), `success`
    and `kind`, and one for each of `variables`.
    """

    name: str
    task: str
    model: str = ""
    step: int | None = None
    seed: int | None = None
    """Of its training."""
    table: pd.DataFrame
    variables: Mapping[str, str]
    """The columns to slice by, most telling first, with their titles."""
    conditions: Mapping[str, str] = field(default_factory=dict)
    """The variables that are known before the model answers, with the words that follow "rows".

    {} stands for the value. Without it, the words name what a row has or lacks.
    """
    own_fields: tuple[str, ...] = ()
    """The variables that are the user's own."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Further shares from 0 to 1 that belong beside the success rate, such as `chance`."""
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """At 95%, for the figures that have one."""
    baselines: tuple[str, ...] = ()
    """The figures that need no model, the plainest first."""
    question_keys: pd.Series
    """Equal for two predictions that answer the same question, and missing where that is unknown."""
    clusters: pd.Series | None = None
    """Rows with one value are not independent, so the interval resamples them together."""
    cluster_name: str = "distinct question"
    task_findings: tuple[Finding, ...] = ()
    asked: Mapping[str, Any] = field(default_factory=dict)
    """What is known of how the model was asked, by the names in a file of `ask`."""

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def solved(self) -> NDArray[np.bool_]:
        return self.table["success"].to_numpy(bool)

    @property
    def successes(self) -> int:
        return int(self.solved.sum())

    @property
    def success_rate(self) -> float:
        return self.successes / len(self) if len(self) else 0.0

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the success rate."""
        return self._interval(np.ones(len(self), bool))

    def _interval(self, rows: NDArray[np.bool_]) -> tuple[float, float]:
        if self.clusters is None:
            return wilson_interval(int(self.solved[rows].sum()), int(rows.sum()))
        return clustered_interval(self.table["success"][rows], self.clusters[rows])

    @cached_property
    def pass_at_k(self) -> dict[int, float]:
        """The chance that one of k samples solves a row. Empty unless rows have several."""
        rows = self.table["row"]
        return pass_at_k(self.table["success"], rows if rows.notna().all() else self.question_keys)

    @cached_property
    def tokens(self) -> Tokens | None:
        return Tokens.of(self.table)

    def success_by(self, *variables: str) -> pd.DataFrame:
        """Rows, successes and rate for each value, or pair of values, of the variables."""
        if not variables or len({one_of("variable", each, self.variables) for each in variables}) < len(
            variables
        ):
            raise SettingsError("variable", f"give different ones of {', '.join(self.variables)}")
        return success_by(self.table["success"], [self.labels(variable) for variable in variables])

    def intervals_by(self, variable: str) -> pd.DataFrame:
        """As `success_by`, with each 95% interval as `low` and `high`. Maze sizes stay numbers."""
        is_size = one_of("variable", variable, self.variables) == SIZE
        labels = self._sizes if is_size else self.labels(variable)
        table = success_by(self.table["success"], [labels])
        ends = [self._interval((labels == each).to_numpy(bool, na_value=False)) for each in table[variable]]
        return table.assign(low=[low for low, _ in ends], high=[high for _, high in ends])

    @cached_property
    def _sizes(self) -> pd.Series:
        """Many sizes with few rows each are pooled, at their mean."""
        sizes = self.table[SIZE]
        if sizes.count() >= _ROWS_FOR_A_SIZE * sizes.nunique():
            return sizes
        return sizes.groupby(self.labels(SIZE), observed=True).transform("mean").round().astype("Int64")

    @cached_property
    def half_size(self) -> float | None:
        """The maze size at which success first falls to 50%, on the line between two tested sizes."""
        if SIZE not in self.variables:
            return None
        rates = self.table["success"].groupby(self._sizes).mean()
        for (small, above), (large, below) in pairwise(zip(rates.index, rates, strict=True)):
            if above > 0.5 >= below:
                return float(small + (large - small) * (above - 0.5) / (above - below))
        return None

    def labels(self, variable: str) -> pd.Series:
        """Each row's slice of the variable."""
        if variable not in self._label_cache:
            self._label_cache[variable] = slice_labels(self.table[variable])
        return self._label_cache[variable]

    @cached_property
    def _label_cache(self) -> dict[str, pd.Series]:
        return {}

    @cached_property
    def sample_keys(self) -> pd.Index:
        """A number for each pair of a question and which of its samples this is."""
        turns = self.question_keys.groupby(self.question_keys, dropna=False, sort=False).cumcount()
        return pd.Index(
            pd.util.hash_pandas_object(pd.concat([self.question_keys, turns], axis=1), index=False)
        )

    @cached_property
    def is_unasked(self) -> NDArray[np.bool_]:
        return self.question_keys.isna().to_numpy()
