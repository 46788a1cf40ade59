"""What a task does to score one run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import pandas as pd

from maze_explorer.outputs.answers import AnswerReader
from maze_explorer.outputs.matching.questions import Matching, Questions
from maze_explorer.outputs.note import Note
from maze_explorer.outputs.reading import Outputs
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.run import Rate, Run


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """Of the outputs that the match keeps. `Run` explains the fields."""

    table: pd.DataFrame
    """`success`, `kind`, the variables and the task's other columns."""
    variables: Mapping[str, str]
    conditions: Mapping[str, str]
    notes: Sequence[Note]
    figures: Mapping[str, float] = field(default_factory=dict)
    side_rates: tuple[Rate, ...] = ()
    baselines: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Those that only the task can make."""
    slow_part: Callable[[Run, Progress], Run] | None = None
    keys: pd.Series
    clusters: pd.Series | None
    case: Callable[[int], Any]
    details: Callable[[Iterable[int]], Iterator[dict[str, Any]]]
    copies_truth: Callable[[], bool]
    """Whether every answer is the dataset's own."""


class Scorer(ABC):
    """`reader` collects the answers, `questions` offers rows for them, and `judge` gives the verdicts."""

    task: ClassVar[str]
    detail_names: ClassVar[Sequence[str]]
    """The keys that `Judgement.details` gives."""
    dataset: Any
    reader: AnswerReader

    @abstractmethod
    def questions(self, outputs: Outputs, split: str | None, progress: Progress) -> Questions: ...

    @abstractmethod
    def judge(self, outputs: Outputs, matching: Matching, progress: Progress) -> Judgement: ...
