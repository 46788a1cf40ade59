"""One question: a picture, a prompt and its ground truth."""

import io
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from maze_explorer.drawing.plottable import Plottable
from maze_explorer.errors import DataError
from maze_explorer.exits.geometry import Box, Point
from maze_explorer.exits.questions.question import Question
from maze_explorer.exits.solved_maze import Layout
from maze_explorer.exits.twins import twin_index

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, kw_only=True, repr=False)
class ExitInstance(Plottable):
    """What a source does not hold is None or empty. Only `png` and `picture` draw or read the picture.

    Two instances are equal when they ask the same question, whether generated or read from a folder.
    """

    instance_id: str
    instance_seed: int | None
    pair_id: str | None = None
    file_name: str | None = field(compare=False)
    prompt: str
    prompt_variant: str
    answer: str
    point: Point
    question: Question
    variant: str | None
    tier: str | None
    size: tuple[int, int] | None
    exit_points: Mapping[str, Point] = field(hash=False)
    exit_boxes: Mapping[str, Box] = field(hash=False)
    record: dict[str, Any] = field(hash=False)
    _load_layout: Callable[[], Layout] | None = field(compare=False)
    _load_png: Callable[[], bytes] = field(compare=False)
    _prompts: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def target(self) -> str | None:
        return self.question.target

    @cached_property
    def layout(self) -> Layout | None:
        """The solved maze, or None where the source has no topology."""
        return self._load_layout() if self._load_layout else None

    @cached_property
    def png(self) -> bytes:
        return self._load_png()

    @property
    def picture(self) -> "Image":
        """A new RGB image."""
        from PIL import Image

        content = io.BytesIO(self.png)
        try:
            with Image.open(content, formats=["PNG", "JPEG", "WEBP"]) as image:
                return image.convert("RGB")
        except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
            raise DataError(self.file_name or self.instance_id, "the picture is damaged") from None

    def as_asked(self, variant: str | None) -> "ExitInstance":
        """With another prompt variant. It keeps its prompt where the source has no other."""
        if variant is None or variant == self.prompt_variant:
            return self
        return replace(self, prompt_variant=variant, prompt=self._prompts.get(variant, self.prompt))

    def explain(self, label: str) -> str:
        """Why one of its exits is or is not the answer. Empty where the source has no topology."""
        return self.question.explain(self.layout, label) if self.layout else ""

    def __repr__(self) -> str:
        return f"<ExitInstance {self.instance_id}: {self.question.phrase} is {self.answer}>"

    def _repr_png_(self) -> bytes:
        return self.png


def twin_of(
    instance: ExitInstance, index: int, split_size: int, instance_at: Callable[[int], ExitInstance]
) -> ExitInstance | None:
    """The other twin of the instance at `index`, unless the split has lost it."""
    if instance.pair_id is None or twin_index(index) >= split_size:
        return None
    twin = instance_at(twin_index(index))
    return twin if twin.pair_id == instance.pair_id else None
