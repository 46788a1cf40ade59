"""One prediction, ready to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from maze_explorer.drawing.animation import Animation
from maze_explorer.drawing.elements import Node, tag
from maze_explorer.drawing.scene import Scene

Output = TypeVar("Output")


@dataclass(frozen=True)
class Row(Generic[Output]):
    """A run's output for one row, and the baseline's for the same row. The names are the runs'."""

    line: int | None
    """None for a reply that is in no file."""
    name: str
    output: Output
    other_name: str = ""
    other: Output | None = None
    is_cut_off: bool = False

    @property
    def where(self) -> str:
        return self.name if self.line is None else f"Line {self.line:,}"


@dataclass(frozen=True)
class Caption:
    run: str
    success: bool
    outcome: str
    sentence: str

    @property
    def text(self) -> str:
        return f"{self.run}: {self.outcome}"


@dataclass(frozen=True)
class Case:
    headline: Node
    details: Sequence[Node] = ()
    scene: Scene | None = None
    key: Node = None
    beside: Scene | None = None
    """The other run's answer to the same question."""
    captions: tuple[Caption | None, Caption | None] = (None, None)
    picture: bytes | None = None
    text: str | None = None
    """The model's own sequence, for the editor. None where the output is no sequence."""
    is_drawn: bool = False
    """Whether that text is a drawing."""
    tokens: Sequence[str] = ()
    roles: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    """A step's CSS class, and a few words on it."""
    tail: Sequence[str] = ()
    animation: Animation | None = None
    """Of `scene`."""
    history: Mapping[str, Any] | None = None
    """For the browser's replay.js, while the decode history plays."""
    has_history: bool = False
    token_steps: Sequence[int] = ()
    """For a decode history, the frame that inserted each token."""


def verdict_line(where: str, success: bool, sentence: str, *more: Node, cut_off: bool = False) -> Node:
    outcome = tag("b.good", "Solved. ") if success else tag("b.bad", "Failed. ")
    if cut_off and success:
        # It may be a draft within the reasoning, which only a whole run can show.
        outcome = tag("b", "Right so far. ")
    return tag(
        "div.headline.tall",
        tag("span.muted", f"{where} · "),
        tag("b", "Cut off by the token limit. ") if cut_off else None,
        outcome,
        tag("span", sentence),
        *more,
        role="status",
    )
