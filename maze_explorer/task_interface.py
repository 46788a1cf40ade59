"""What a task offers to the code that all tasks share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.datasets.rows import LazyRows
from maze_explorer.datasets.store import Store
from maze_explorer.errors import SettingsError
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import Progress
from maze_explorer.prompting.options import PLAIN, PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.prompting.shots import Shots
from maze_explorer.prompting.template import Template
from maze_explorer.validation import one_of

if TYPE_CHECKING:
    from PIL.Image import Image

    from maze_explorer.drawing.animation import Animation
    from maze_explorer.drawing.palette import Palette
    from maze_explorer.drawing.scene import Scene
    from maze_explorer.outputs.answers import AnswerShape, Reply
    from maze_explorer.runs.scorer import Scorer

Row = TypeVar("Row")
Case = TypeVar("Case")


@dataclass(frozen=True)
class Illustration:
    """One scored output, ready to draw."""

    sentence: str
    raw: str
    scene: "Scene | None"
    picture: "Image | None" = None
    """What the model saw."""
    replay: "Callable[[], Animation | None]" = lambda: None
    """Of how the model decoded it."""


@dataclass(frozen=True)
class _ChatPrompts(LazyRows[ChatPrompt]):
    """Each is made when it is asked for."""

    rows: Sequence[Any]
    prompt_of: Callable[[Any, int], ChatPrompt]

    def __len__(self) -> int:
        return len(self.rows)

    def row(self, index: int) -> ChatPrompt:
        return self.prompt_of(self.rows[index], index)

    def __iter__(self) -> Iterator[ChatPrompt]:
        return (self.prompt_of(row, index) for index, row in enumerate(self.rows))


def require_rows(dataset: Any) -> None:
    if not getattr(dataset, "splits", None):
        raise SettingsError("dataset", "use an exported dataset that has rows, not settings or a bare maze")


class Task(ABC, Generic[Row, Case]):
    """A `Case` is one element of a run.

    Each method imports its work when it is called, so that a script pays only for what it uses.
    """

    name: ClassVar[str]
    settings_type: ClassVar[type]
    command: ClassVar[str]
    """The command that exports a dataset."""
    outputs_title: ClassVar[str]
    signs: ClassVar[tuple[re.Pattern[str], re.Pattern[str]]]
    """What surely, and what probably, shows that a row of outputs is for this task."""
    picture_key: ClassVar[str]
    """What the marks of an illustration mean."""
    table_columns: ClassVar[Mapping[str, str]]
    """The columns that a short list of verdicts shows, with their titles."""
    plain_reading: ClassVar[Mapping[str, str]]
    """Of a reply to the plain prompt. It fills in what a file of `ask` does not record."""

    @abstractmethod
    def examples(self, settings: Any, split: str) -> Iterator[Row]: ...

    @abstractmethod
    def export(self, settings: Any, folder: Path, **options: Any) -> None: ...

    @abstractmethod
    def has_row(self, row: object) -> bool: ...

    @abstractmethod
    def describe(self, source: Any) -> str:
        """Which test a dataset is, or its settings make, in a few words."""

    @abstractmethod
    def claims(self, path: Path) -> bool:
        """Whether the folder or file is meant as a dataset of this task."""

    @abstractmethod
    def open(self, path: Path, store: Store | None = None) -> Any:
        """`store` fetches the files that the folder still lacks."""

    @abstractmethod
    def check(self, path: Path, progress: Progress) -> CheckReport: ...

    @abstractmethod
    def answer_shape(self, source: Any) -> "AnswerShape":
        """For a dataset, its settings, or one of its rows."""

    @abstractmethod
    def scorer(self, dataset: Any, count: int, is_one_of_many: bool) -> "Scorer":
        """For one run of about `count` outputs, on a dataset or on the settings that make one."""

    @abstractmethod
    def judge(self, reply: "Reply", row: Row, reading: Reading) -> Case:
        """What a run would hold for this reply. What the reading leaves open, the reply alone decides."""

    @abstractmethod
    def reward(self, case: Case) -> float:
        """From 0 to 1."""

    @abstractmethod
    def figure(self, subject: object, palette: "Palette") -> "tuple[Scene | Image, str] | None":
        """A row or a verdict, with a title of a few words. None if it is not this task's."""

    @abstractmethod
    def illustrate(self, case: Case, palette: "Palette") -> Illustration: ...

    @abstractmethod
    def template(self, options: PromptOptions) -> Template:
        """The built-in one. It refuses options that the task has no use for."""

    @abstractmethod
    def chat_prompt(self, row: Row, options: PromptOptions = PLAIN, index: int | None = None) -> ChatPrompt:
        """The row's own message. `index` is its place in its split."""

    @abstractmethod
    def read_ground_truth(self, fields: Mapping[str, Any]) -> Row:
        """With all that a verdict depends on. It raises if a field is missing or misshapen."""

    def prompter(self, options: PromptOptions, dataset: Any) -> Callable[[Row, int | None], ChatPrompt]:
        """As `chat_prompt`, with the messages that go before the row's. Only shots need the dataset."""
        train = dataset.splits.get("train", ()) if options.shots else ()
        shots = Shots(options.shots, train, lambda row: self.chat_prompt(row, options))
        template = options.template and options.template.text
        wording = {"system": options.system, "template": template, "shots": options.shots or None}

        def prompt_of(row: Row, index: int | None) -> ChatPrompt:
            own = self.chat_prompt(row, options, index)
            return replace(
                own, system=options.system, shots=shots.before(own), options={**own.options, **wording}
            )

        return prompt_of

    def chat_prompts(self, dataset: Any, split: str, options: PromptOptions = PLAIN) -> Sequence[ChatPrompt]:
        """For one split of an opened dataset. A split or an option that it lacks is refused at once."""
        rows, prompt_of = (
            dataset.splits[one_of("split", split, dataset.splits)],
            self.prompter(options, dataset),
        )
        prompt_of(rows[0], 0)
        return _ChatPrompts(rows, prompt_of)
