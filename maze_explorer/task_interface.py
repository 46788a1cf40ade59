"""What a task offers to the code that all tasks share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from maze_explorer.datasets.check_report import CheckReport
from maze_explorer.datasets.rows import LazyRows
from maze_explorer.datasets.store import Store
from maze_explorer.errors import SettingsError
from maze_explorer.outputs.reading import PARTS, Reading
from maze_explorer.processes.workers import Progress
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
class ChatPrompt:
    """One row as a chat model is asked it."""

    id: Mapping[str, Any]
    """The fields by which `score` matches a reply to the row."""
    text: str
    png: Callable[[], bytes] | None
    """Reads the picture that goes before the text."""
    ground_truth: str
    """JSON that holds all that it takes to score a reply."""
    right_reply: Callable[[], str]
    """The row's own answer, in the form that is asked for."""
    picture: "Callable[[], Image] | None" = None
    """`png` as an RGB image."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The options of `score` that a reply to it needs."""
    earlier_text: str | None = None
    """How stored files of replies may have worded it."""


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

    @abstractmethod
    def examples(self, settings: Any, split: str) -> Iterator[Row]: ...

    @abstractmethod
    def export(self, settings: Any, folder: Path, **options: Any) -> None: ...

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
    def chat_prompt(
        self, row: Row, prompt_variant: str | None = None, index: int | None = None
    ) -> ChatPrompt:
        """`index` is the row's place in its split."""

    @abstractmethod
    def read_ground_truth(self, fields: Mapping[str, Any]) -> Row:
        """With all that a verdict depends on. It raises if a field is missing or misshapen."""

    def chat_prompts(
        self, dataset: Any, split: str, prompt_variant: str | None = None, **options: str | None
    ) -> Sequence[ChatPrompt]:
        """For one split of an opened dataset. A split or an option that it lacks is refused at once.

        `options` are the parts of a reading that a prompt can ask for. They go to `chat_prompt`.
        """
        rows = dataset.splits[one_of("split", split, dataset.splits)]
        given = {name: value for name, value in options.items() if value is not None}
        if foreign := next((name for name in given if PARTS[name].task != self.name), None):
            raise SettingsError(foreign, f"does not apply to {self.name} datasets; leave it out")
        self.chat_prompt(rows[0], prompt_variant, 0, **given)
        return _ChatPrompts(rows, lambda row, index: self.chat_prompt(row, prompt_variant, index, **given))
