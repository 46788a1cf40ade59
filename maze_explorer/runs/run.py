"""A model's outputs, scored: the one shape that the command line, the API and the page all read."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from maze_explorer.outputs.note import Note
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.findings.summary import findings_of
from maze_explorer.runs.outcomes import Outcomes

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SOLVED = "ok"
"""The `kind` of a row with nothing wrong."""
STATUS, COVERAGE = "status", "coverage"

Case = TypeVar("Case", covariant=True)


class Rate(NamedTuple):
    """A stricter measure than the success rate. `name` is its key among the figures."""

    name: str
    title: str
    successes: float
    rows: int
    beside: str = ""
    """For a mean over the rows, what to compare it with."""

    @property
    def share(self) -> float:
        return self.successes / self.rows

    def __str__(self) -> str:
        share = f"{min(self.share, 0.9999):.2%}" if 0.9995 <= self.share < 1 else f"{self.share:.1%}"
        return f"{share} ({self.beside})" if self.beside else f"{self.successes:,} of {self.rows:,}, {share}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Run(Outcomes, Generic[Case]):
    """Outcomes with where they came from and how they were read. `run[i]` is the i-th prediction in full."""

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
    remarks: tuple[Note, ...] = ()
    """`notes` and `warnings` as values."""
    side_rates: tuple[Rate, ...] = ()
    """The figures that are shown wherever the success rate is."""
    counts: Mapping[str, int] = field(default_factory=dict)
    """How the predictions met the dataset's rows: `matched`, `missing`, `repeated`, `unmatched`.

    Unless all were answered, also the number with each status.
    """
    _case: Callable[[int], Case]
    details: Callable[[Iterable[int]], Iterator[dict[str, Any]]]
    """What an exported row holds beyond the table's columns, the raw output included."""
    _slow_part: "Callable[[Run, Progress], Run] | None" = None
    """Fills in what the verdicts do not need, and the page does not wait for."""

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

    @property
    def shortfall(self) -> str:
        """What must be said beside the rate if rows of the split have no output. Otherwise empty."""
        answered, missing = self.counts.get("matched", 0), self.counts.get("missing", 0)
        return f"{answered:,} of {answered + missing:,} rows answered" if missing else ""

    @property
    def findings(self) -> tuple[Finding, ...]:
        return findings_of(self, self.previous)

    def plot_by(self, variable: str, ax: "Axes | None" = None) -> "Axes":
        """Success in each slice, with its 95% interval."""
        from maze_explorer.drawing.figures import draw_slices

        return draw_slices(self.intervals_by(variable), self.variables[variable], ax, self.name)

    @property
    def kind_counts(self) -> dict[str, int]:
        """Rows by their primary kind of fault, most frequent first."""
        counts = self.table["kind"].value_counts()
        return {str(kind): int(count) for kind, count in counts.items() if count and kind != SOLVED}

    def __repr__(self) -> str:
        warnings = "".join(f"\n Warning: {warning}" for warning in self.warnings)
        shortfall = self.shortfall and f" ({self.shortfall})"
        return f"<Run {self.name}: {self.successes:,} of {len(self):,} solved{shortfall}{warnings}>"
