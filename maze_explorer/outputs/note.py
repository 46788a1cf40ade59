"""What the user is told about how a run was read."""

from collections.abc import Mapping
from dataclasses import dataclass

OTHER_ROWS = "other_rows"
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
        options = self.remedy.options.items()
        if flags:
            advice = "use " + " ".join(f"--{name.replace('_', '-')} {value}" for name, value in options)
        else:
            advice = "set " + " and ".join(f"{name} to {value}" for name, value in options)
        return f"{self.text} {self.remedy.purpose}, {advice}."


def warning(code: str, text: str, purpose: str = "", **options: str) -> Note:
    return Note(code, text, Remedy(purpose, options) if options else None, is_warning=True)
