"""What a task does to score one run."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, NamedTuple

import numpy as np
import pandas as pd

from maze_explorer.outputs.answers import AnswerShape, Reply
from maze_explorer.outputs.collect import Answer, Outputs
from maze_explorer.outputs.match import Catalogue, Flags, Matching, Question
from maze_explorer.outputs.note import Note, Sniffed
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import Fields, Record
from maze_explorer.outputs.sniff_match import Logged
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.finding import Finding
from maze_explorer.runs.run import Rate, Run

BatchJudge = Callable[[np.ndarray, np.ndarray], Mapping[str, np.ndarray] | None]


class Sample(NamedTuple):
    """One of a file's first outputs."""

    reply: Reply
    record: Record


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """Of the outputs that the match keeps. `Run` explains the fields."""

    table: pd.DataFrame
    """`success`, `kind`, the variables and the task's other columns."""
    variables: Mapping[str, str]
    conditions: Mapping[str, str]
    notes: Sequence[Note]
    figures: Mapping[str, float] = field(default_factory=dict)
    intervals: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    side_rates: tuple[Rate, ...] = ()
    baselines: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Those that only the task can make."""
    slow_part: Callable[[Run, Progress], Run] | None = None
    keys: pd.Series
    clusters: pd.Series | None
    cluster_name: str = "distinct question"
    case: Callable[[int], Any]
    details: Callable[[Iterable[int]], Iterator[dict[str, Any]]]


class Scorer(Catalogue, Generic[Answer]):
    """In the order of use: it completes the reading, parses each reply, and judges the answers."""

    task: ClassVar[str]
    detail_names: ClassVar[Sequence[str]]
    """The keys that `Judgement.details` gives."""
    kinds: ClassVar[Sequence[str]]
    measures: ClassVar[Sequence[str]]
    """The columns whose means a training loop follows."""
    dataset: Any
    shape: AnswerShape

    @abstractmethod
    def questions(self, split: str) -> Iterable[object]:
        """Something of each row by which another dataset differs, and which any process prints alike."""

    def settled(self, reading: Reading) -> Reading:
        """With the usual value of each part that would otherwise be found from what the model wrote."""
        return reading.completed(prompt_opens_reasoning=False)

    def batch_judge(self, reading: Reading) -> BatchJudge | None:
        """From an array of integers and their rows to the measures and the places in `kinds`, or to None."""
        return None

    @abstractmethod
    def sniff(self, samples: Sequence[Sample], reading: Reading) -> Sniffed:
        """The task's own parts, from the outputs' structure and the maze."""

    @abstractmethod
    def logged(self, samples: Sequence[Sample], reading: Reading) -> Logged | None:
        """Where the records carry their questions, if they do."""

    @abstractmethod
    def parse(self, reply: Reply, record: Record, reading: Reading) -> Answer: ...

    @abstractmethod
    def question(self, fields: Fields, answer: Answer, reading: Reading) -> Question | None: ...

    def observe(self, position: int, record: Record, reply: Reply) -> None:
        """Hears of each output that `judge` will get, to keep what else it needs of the record."""

    @abstractmethod
    def successes(self, outputs: Outputs[Answer], matching: Matching) -> Flags:
        """For each output that the match keeps, as `judge` would find."""

    @abstractmethod
    def judge(
        self, outputs: Outputs[Answer], matching: Matching, is_vouched: bool, progress: Progress
    ) -> Judgement:
        """`is_vouched` says that a better checkpoint has shown the outputs to be for this dataset."""
