"""The user's choices of how a row is put to a model."""

from dataclasses import dataclass
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.outputs.reading import ANSWER_FORMS, SHOWN_AS
from maze_explorer.prompting.template import Template
from maze_explorer.validation import one_of, user_path, whole_number

MAX_SHOTS = 100


@dataclass(frozen=True, kw_only=True)
class PromptOptions:
    """What is None is left to the task."""

    show: str | None = None
    answer: str | None = None
    system: str | None = None
    template: Template | None = None
    shots: int = 0
    prompt_variant: str | None = None
    point_scale: str | None = None
    point_order: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("show", SHOWN_AS), ("answer", ANSWER_FORMS)):
            if (value := getattr(self, name)) is not None:
                one_of(name, value, choices)
        object.__setattr__(self, "shots", whole_number("shots", self.shots, 0, MAX_SHOTS))
        if (text := self.system) is not None and not (isinstance(text, str) and text.strip()):
            raise SettingsError("system", "give the system message as text, or leave it out")
        if text and text.encode(errors="replace").decode() != text:
            raise SettingsError("system", "use text in UTF-8")

    @classmethod
    def of(cls, template: object = None, **others: Any) -> "PromptOptions":
        """`template` is a file."""
        read = None if template is None else Template.read(user_path("template", template))
        return cls(template=read, **others)

    def refuse(self, reason: str, *names: str) -> None:
        """Raises for the first of these that is set, or of all if none is named."""
        for name in names or vars(self):
            if getattr(self, name) not in (None, 0):
                raise SettingsError(name, f"{reason}; leave it out")


PLAIN = PromptOptions()
