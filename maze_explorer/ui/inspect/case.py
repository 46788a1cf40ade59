"""One prediction, ready to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from maze_explorer.ui.canvas.scene import Scene
from maze_explorer.ui.parts.components import Node, tag


@dataclass(frozen=True)
class Case:
    headline: Sequence[Node]
    details: Sequence[Node] = ()
    scene: Scene | None = None
    key: Node = None
    beside: Scene | None = None
    """The other run's answer to the same question."""
    captions: Sequence[Node] = ()
    picture: bytes | None = None
    tokens: Sequence[str] | None = None
    """None where the output is no sequence."""
    roles: Mapping[int, tuple[str, str]] | None = None
    tail: Sequence[str] = ()


def verdict_line(where: str, success: bool, sentence: str, *more: Node) -> Node:
    outcome = tag("b.good", "Solved. ") if success else tag("b.bad", "Failed. ")
    return tag(
        "div.headline.tall",
        tag("span.muted", f"{where} · "),
        outcome,
        tag("span", sentence),
        *more,
        role="status",
    )
