"""Every choice that is made for a whole file of outputs, as one value."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from dataclasses import field as dataclass_field
from typing import Any, NamedTuple

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.validation import one_of, whole_number

FORMS = ("jsonl", "json", "csv", "tsv", "text", "fairseq", "drawings", "parquet", "xlsx", "npy", "npz", "pt")
LINES = WRITTEN, ALL, READABLE, BATCHES, PASSES = ("written", "all", "readable", "batches", "passes")
VALUES = CELLS, IDS = ("cells", "ids")
NONE, ROOMS = "none", "rooms"
WIDTHS = OWN, WIDEST = ("own", "widest")
SHOWN_AS = GRID, ADJACENCY, PICTURE = ("grid", "adjacency", "picture")
MOVES = "moves"
ANSWER_FORMS = (CELLS, MOVES, GRID)
POINT_ORDERS = ("xy", "yx")
PROMPT_VARIANTS = ("answer_and_annotation", "answer_only")
_LARGEST_ID = 2**28


class Part(NamedTuple):
    """One field of a reading, as an option. `usual` goes without saying, and only `task` has it."""

    help: str
    choices: Sequence[str] = ()
    bounds: tuple[int, int] | None = None
    usual: Any = None
    task: str | None = None
    pattern: tuple[str, str] = (".*", "")
    """What its text must match, and how to say that."""
    is_of_series: bool = False
    """All the checkpoints of a model share it, since an early one may be too weak to show it."""


def _part(*description: Any, **more: Any) -> Any:
    return dataclass_field(default=None, metadata={"part": Part(*description, **more)})


def _vocabulary(text: str) -> Any:
    return _part(text, bounds=(0, _LARGEST_ID), task="planning", is_of_series=True)


_BOOLEAN = ("true", "false")


@dataclass(frozen=True, kw_only=True, repr=False)
class Reading:
    """A part that is None is found from the file. Each takes its value as text too, as a flag gives it."""

    split: str | None = _part("The split that the outputs answer.", SPLITS, usual="test")
    form: str | None = _part("The file's format, if its extension does not say.", FORMS)
    field: str | None = _part("The key or column that holds the model's output.", usual="")
    match: str | None = _part("The field that says which row an output answers, or id, subgoals or line.")
    first_id: int | None = _part("The number that ids give the first row.", bounds=(0, 10**9), usual=0)
    id_part: int | None = _part("Which of the numbers in an id is the row, from 1.", bounds=(1, 99), usual=1)
    lines: str | None = _part("By line: which lines take a row.", LINES, usual=WRITTEN)
    samples: int | None = _part("By line: how many lines in turn share a row.", bounds=(1, 10**6), usual=1)
    prompt_opens_reasoning: bool | None = _part(
        "The prompt ends with <think>, so prose without </think> was cut off.",
        _BOOLEAN,
        usual=False,
        is_of_series=True,
    )
    shown_as: str | None = _part("The form in which the model was shown the maze.", SHOWN_AS)

    answer_form: str | None = _part(
        "The form of answer that the prompt asked for.", ANSWER_FORMS, usual=CELLS, task="planning"
    )
    values: str | None = _part("What the numbers in a walk are.", VALUES, task="planning", is_of_series=True)
    subgoal_values: str | None = _part("What the logged subgoals are.", VALUES, usual=CELLS, task="planning")
    pairs: str | None = _part(
        "What pairs and moves count in. Room (r, c) is the cell (2r + 1, 2c + 1).",
        (CELLS, ROOMS),
        usual=CELLS,
        task="planning",
        is_of_series=True,
    )
    numbered_by: str | None = _part(
        "Of mazes of several sizes, the grid that numbers a walk. Cells take their own, and ids the widest.",
        WIDTHS,
        task="planning",
        is_of_series=True,
    )
    token_offset: int | None = _vocabulary("What an id exceeds its cell by, if not 7.")
    pad_id: int | None = _vocabulary("The id of [PAD], if not 0.")
    bos_id: int | None = _vocabulary("The id of [BOS], if not 4.")
    eos_id: int | None = _vocabulary("The id of [EOS], if not 3.")
    skip_start: bool | None = _part(
        "Start tokens, and a prompt before [BOS], are no part of the walk.",
        _BOOLEAN,
        usual=True,
        task="planning",
        is_of_series=True,
    )
    padding: str | None = _part(
        "The number that fills rows up, or none.",
        usual=NONE,
        task="planning",
        pattern=(r"none|-?[0-9]{1,9}", "a whole number or none"),
    )
    mask: str | None = _part("The field that is 0 at tokens to drop, or none.", usual=NONE, task="planning")

    point_scale: str | None = _part(
        "The points' unit: pixels, 0-1, 0-100, 0-1000, or the size that the model saw, as WxH.",
        usual="pixels",
        pattern=(
            r"pixels|0-1|0-100|0-1000|[1-9][0-9]{0,4} ?[xX×] ?[1-9][0-9]{0,4}",
            "one of pixels, 0-1, 0-100, 0-1000, or a size such as 1148x840",
        ),
        task="exits",
    )
    point_order: str | None = _part("Which axis comes first.", POINT_ORDERS, usual="xy", task="exits")
    prompt_variant: str | None = _part(
        "The prompt that the model was given, if not the dataset's.",
        PROMPT_VARIANTS,
        task="exits",
    )

    parse: Callable[[Any], Any] | None = None
    """The user's own function from a raw reply to a walk or an answer, or to None."""

    def __post_init__(self) -> None:
        for name, part in PARTS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, _checked(name, part, value))
        if self.parse is not None and not callable(self.parse):
            raise SettingsError("parse", f"use a function, not {type(self.parse).__name__}")

    @classmethod
    def of(cls, reading: "Reading | Mapping[str, Any] | None" = None, /, **options: Any) -> "Reading":
        """`options` override the parts of `reading`, unless they are None."""
        if not isinstance(reading, Reading | Mapping | None):
            raise SettingsError(
                "reading", f"use a Reading, such as run.reading, not {type(reading).__name__}"
            )
        parts = vars(reading) if isinstance(reading, Reading) else reading or {}
        given = {**parts, **{name: value for name, value in options.items() if value is not None}}
        return cls(**{one_of("option", name, (*PARTS, "parse")): value for name, value in given.items()})

    def completed(self, **found: Any) -> "Reading":
        """With these in the place of the parts that are None."""
        return replace(self, **{name: value for name, value in found.items() if getattr(self, name) is None})

    @property
    def options(self) -> dict[str, str]:
        """The parts that are set, as text."""
        return {name: as_option(value) for name in PARTS if (value := getattr(self, name)) is not None}

    @property
    def flags(self) -> str:
        """Those that repeat it on the command line."""
        return as_flags({name: text for name, text in self.options.items() if self._is_unusual(name)})

    def _is_unusual(self, name: str) -> bool:
        return getattr(self, name) not in (None, PARTS[name].usual)

    def __repr__(self) -> str:
        names = [*filter(self._is_unusual, PARTS), *["parse"] * bool(self.parse)]
        return f"Reading({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


PARTS: Mapping[str, Part] = {each.name: each.metadata["part"] for each in fields(Reading) if each.metadata}


def as_option(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_flags(options: Mapping[str, str]) -> str:
    return shlex.join(
        word for name, text in options.items() for word in (f"--{name.replace('_', '-')}", text)
    )


def _checked(name: str, part: Part, value: Any) -> Any:
    if isinstance(value, str) and value == "auto":
        return None
    if part.bounds:
        is_written = isinstance(value, str) and re.fullmatch(r"\d{1,12}", value, re.ASCII)
        return whole_number(name, int(value) if is_written else value, *part.bounds)
    if part.choices == _BOOLEAN:
        return one_of(name, str(value).lower(), _BOOLEAN) == "true"
    if not re.fullmatch(part.pattern[0], str(value), re.DOTALL):
        raise SettingsError(name, f"use {part.pattern[1]}, not {value!r}")
    return one_of(name, str(value), part.choices) if part.choices else str(value)
