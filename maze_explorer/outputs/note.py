"""What the user is told about how a run was read, and the doubts that may become such notes."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from maze_explorer.outputs.reading import Reading, as_flags, as_option

OTHER_MAZE, OTHER_ROWS, STRAY_ENDS, UNPROVEN_MATCH = (
    "other_maze",
    "other_rows",
    "stray_ends",
    "unproven_match",
)
OTHER_DATASET = (OTHER_ROWS, STRAY_ENDS, UNPROVEN_MATCH)
"""These warn that the outputs may belong to another dataset. OTHER_MAZE leaves no doubt of it."""
NO_CELLS, MOSTLY_UNPARSEABLE = UNTELLING = ("no_cells", "mostly_unparseable")
"""Such outputs show nothing of how a model's other checkpoints should be read."""
_CAVEATS = ("unfinished_line", "odd_history")


@dataclass(frozen=True)
class Remedy:
    """Reading options that would settle a doubt. `purpose` starts the sentence that gives them."""

    purpose: str
    options: Mapping[str, str]


@dataclass(frozen=True)
class Note:
    """Code looks at `code` and `remedy`. The sentence is only for people."""

    code: str
    text: str
    remedy: Remedy | None = None
    is_warning: bool = False

    @property
    def is_caveat(self) -> bool:
        """Whether it is shown even where the other notes are folded away."""
        return self.is_warning or self.code in _CAVEATS

    def sentence(self, *, flags: bool = False) -> str:
        """With `flags`, options are spelt as on the command line."""
        if self.remedy is None:
            return self.text
        options = self.remedy.options
        settings = " and ".join(f"{name} to {value}" for name, value in options.items())
        advice = f"use {as_flags(options)}" if flags else f"set {settings}"
        return f"{self.text} {self.remedy.purpose}, {advice}."


def warning(code: str, text: str, purpose: str = "", **options: object) -> Note:
    remedy = Remedy(purpose, {name: as_option(value) for name, value in options.items()}) if options else None
    return Note(code, text, remedy, is_warning=True)


class Warn(Enum):
    """When a doubt deserves a warning, by how the outputs score under the other reading."""

    IF_DIFFERENT = auto()
    """The evidence is mixed, and a higher score would not settle it."""
    UNLESS_WORSE = auto()
    """The file fits both readings."""
    IF_BETTER = auto()
    """Nothing in the file suggests it, but it would explain a poor score."""
    IF_PERFECT = auto()
    """A perfect score may be that of the targets."""


class Doubt(NamedTuple):
    """Another reading that may be the right one. `changes` are its parts that differ."""

    code: str
    reason: str
    warn: Warn
    changes: Mapping[str, Any]


class Sniffed(NamedTuple):
    """A reading with more of its parts found."""

    reading: Reading
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[Note, ...] = ()
