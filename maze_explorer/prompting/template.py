"""The words of a prompt, with fields for what changes from row to row."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maze_explorer.datasets.text import open_text
from maze_explorer.errors import DataError

if TYPE_CHECKING:
    from maze_explorer.prompting.sandbox import Compiled

_LONGEST = 100_000
"""Each reply is saved with it."""


@dataclass(frozen=True)
class Template:
    text: str
    name: str = "the built-in template"

    @classmethod
    def read(cls, path: Path) -> "Template":
        with open_text(path) as file:
            template = cls(file.read(_LONGEST + 1), str(path))
        if len(template.text) > _LONGEST:
            raise DataError(path, f"a template may have at most {_LONGEST:,} characters")
        return template

    def render(self, fields: Mapping[str, Any]) -> str:
        text = _compiled(self).render(fields)
        # Only a maze that is shown as text has these fields, and then nothing else shows it.
        if "maze" in fields and not _compiled(self).fields & {"maze", "rows"}:
            problem = (
                "it has neither {{ maze }} nor {{ rows }}, in double braces, so the model would see no maze"
            )
            raise DataError(self.name, f"{problem}. Add one, or set show to picture")
        return text


@lru_cache(maxsize=32)
def _compiled(template: Template) -> "Compiled":
    # A reward never renders, and need not wait for jinja2.
    from maze_explorer.prompting.sandbox import Compiled

    return Compiled(template.text, template.name)
