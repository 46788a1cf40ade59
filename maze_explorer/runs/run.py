"""A model's outputs, scored: the one shape that the command line, the API and the page all read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.note import Note
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.statistics.intervals import clustered_interval, wilson_interval
from maze_explorer.runs.statistics.samples import pass_at_k
from maze_explorer.runs.statistics.slices import slice_labels, success_by
from maze_explorer.validation import one_of

SOLVED = "ok"
"""The `kind` of a row with nothing wrong."""
STATUS, COVERAGE = "status", "coverage"

Case = TypeVar("Case", covariant=True)


class Rate(NamedTuple):
    """A stricter measure than the success rate. `name` is its key among the figures."""

    name: str
    title: str
    successes: int
    rows: int

    @property
    def share(self) -> float:
        return self.successes / self.rows

    def __str__(self) -> str:
        return f"{self.successes:,} of {self.rows:,}, {self.share:.1%}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run(Generic[Case]):
    """`table` has one row per prediction, in file order, and `run[i]` is the i-th one in full.

    Every table has the columns `line`, `row` (its place in the dataset's split, where known), `success`
    and `kind`, and one for each of `variables`.
    """

    name: str
    task: str
    model: str = ""
    step: int | None = None
    file: str | None = None
    series: tuple[str, ...] = ()
    """Equal for the checkpoints of one model."""
    previous: "Run | None" = None
    """The checkpoint before it, if the two were scored together."""
    dataset: Any = None
    """What it was scored on: an opened dataset, or settings."""
    split: str | None = None
    reading: Reading
    """How its outputs were read. Given to `score` or to a reward, it reads others alike."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The parts of the reading that the user gave."""
    table: pd.DataFrame
    variables: Mapping[str, str]
    """The columns to slice by, most telling first, with their titles."""
    conditions: Mapping[str, str] = field(default_factory=dict)
    """The variables that are known before the model answers, with the words that follow "rows".

    {} stands for the value. Without it, the words name what a row has or lacks.
    """
    own_fields: tuple[str, ...] = ()
    """The variables that are the user's own."""
    remarks: tuple[Note, ...] = ()
    """`notes` and `warnings` as values."""
    figures: Mapping[str, float] = field(default_factory=dict)
    """Further shares from 0 to 1 that belong beside the success rate, such as `chance`."""
    side_rates: tuple[Rate, ...] = ()
    """The figures that are shown wherever the success rate is."""
    baselines: tuple[str, ...] = ()
    """The figures that need no model, the plainest first."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """How the predictions met the dataset's rows: `matched`, `missing`, `repeated`, `unmatched`.

    Unless all were answered, also the number with each status.
    """
    question_keys: pd.Series
    """Equal for two predictions that answer the same question, and missing where that is unknown."""
    clusters: pd.Series | None = None
    """Rows with one value are not independent, so the interval resamples them together."""
    _case: Callable[[int], Case]
    details: Callable[[Iterable[int]], Iterator[dict[str, Any]]]
    """What an exported row holds beyond the table's columns, the raw output included."""
    task_findings: tuple[Finding, ...] = ()
    _slow_part: "Callable[[Run, Progress], Run] | None" = None
    """Fills in what the verdicts do not need, and the page does not wait for."""

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, position: int) -> Case:
        if isinstance(position, slice):
            raise TypeError("a run takes one position at a time; slice run.table instead")
        return self._case(range(len(self))[position])

    @property
    def is_complete(self) -> bool:
        return self._slow_part is None

    def completed(self, progress: Progress = no_progress) -> "Run":
        return self._slow_part(replace(self, _slow_part=None), progress) if self._slow_part else self

    @property
    def notes(self) -> tuple[str, ...]:
        """How the outputs were read and matched."""
        return tuple(note.sentence() for note in self.remarks if not note.is_warning)

    @property
    def warnings(self) -> tuple[str, ...]:
        """Reasons to doubt the score."""
        return tuple(note.sentence() for note in self.remarks if note.is_warning)

    @cached_property
    def solved(self) -> NDArray[np.bool_]:
        return self.table["success"].to_numpy(bool)

    @property
    def successes(self) -> int:
        return int(self.solved.sum())

    @property
    def success_rate(self) -> float:
        return self.successes / len(self) if len(self) else 0.0

    @property
    def shortfall(self) -> str:
        """What must be said beside the rate if rows of the split have no output. Otherwise empty."""
        answered, missing = self.counts.get("matched", 0), self.counts.get("missing", 0)
        return f"{answered:,} of {answered + missing:,} rows answered" if missing else ""

    @cached_property
    def interval(self) -> tuple[float, float]:
        """A 95% interval for the success rate."""
        if self.clusters is None:
            return wilson_interval(self.successes, len(self))
        return clustered_interval(self.table["success"], self.clusters)

    @cached_property
    def pass_at_k(self) -> dict[int, float]:
        """The chance that one of k samples solves a row. Empty unless rows have several."""
        rows = self.table["row"]
        return pass_at_k(self.table["success"], rows if rows.notna().all() else self.question_keys)

    @property
    def findings(self) -> tuple[Finding, ...]:
        from maze_explorer.runs.findings.summary import findings_of

        return findings_of(self, self.previous)

    @property
    def kind_counts(self) -> dict[str, int]:
        """Rows by their primary kind of fault, most frequent first."""
        counts = self.table["kind"].value_counts()
        return {str(kind): int(count) for kind, count in counts.items() if count and kind != SOLVED}

    def success_by(self, *variables: str) -> pd.DataFrame:
        """Rows, successes and rate for each value, or pair of values, of the variables."""
        if not variables or len({one_of("variable", each, self.variables) for each in variables}) < len(
            variables
        ):
            raise SettingsError("variable", f"give different ones of {', '.join(self.variables)}")
        return success_by(self.table["success"], [self.labels(variable) for variable in variables])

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

    def __repr__(self) -> str:
        warnings = "".join(f"\n Warning: {warning}" for warning in self.warnings)
        shortfall = self.shortfall and f" ({self.shortfall})"
        return f"<Run {self.name}: {self.successes:,} of {len(self):,} solved{shortfall}{warnings}>"
