"""One row as a chat model is asked it."""

import base64
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from maze_explorer.outputs.reading import PARTS, Reading

if TYPE_CHECKING:
    from PIL.Image import Image

Message = dict[str, Any]


@dataclass(frozen=True)
class ChatPrompt:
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
    drawn_from: str | None = None
    """What the picture shows, unless the id stands for it."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """What a reply is saved with."""
    earlier_text: Callable[[], str] | None = None
    """How stored files of replies may have worded it."""
    system: str | None = None
    shots: tuple["ChatPrompt", ...] = ()

    @property
    def reading(self) -> Reading:
        """For a reply to it."""
        return Reading(**{name: value for name, value in self.options.items() if name in PARTS})

    def turns(self) -> Iterator[tuple[str, str, "ChatPrompt | None"]]:
        """Each message's role and text, and the prompt whose picture goes before that text."""
        if self.system:
            yield "system", self.system, None
        for shot in self.shots:
            yield from shot.turns()
            yield "assistant", shot.right_reply(), None
        yield "user", self.text, self if self.png else None

    def messages(self) -> list[Message]:
        """As OpenAI's chat completions take them."""
        return [
            {"role": role, "content": _with_picture(shown.png(), text) if shown and shown.png else text}
            for role, text, shown in self.turns()
        ]


def _with_picture(png: bytes, text: str) -> list[dict[str, Any]]:
    url = f"data:image/png;base64,{base64.b64encode(png).decode()}"
    return [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": text}]
