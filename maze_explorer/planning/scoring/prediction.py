"""One prediction in full."""

from dataclasses import dataclass, field
from typing import Any

from maze_explorer.planning.example import Example
from maze_explorer.planning.verdict import Verdict


@dataclass(frozen=True)
class Prediction:
    """`target` is the dataset's row, if one matched. `stop_reason` is "EOS", "padding" or "end of output"."""

    line: int
    verdict: Verdict
    target: Example | None = field(repr=False)
    raw: str = field(repr=False)
    stop_reason: str
    after_stop: tuple[str, ...]
    """The tokens after the stop, other than padding. They do not count."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "sentence": self.verdict.sentence,
            "kinds": list(self.verdict.kinds),
            "subgoals": list(self.verdict.subgoals),
            "subgoal_status": list(self.verdict.subgoal_status),
            "cells": list(self.verdict.cells),
            "raw": self.raw,
        }

    def _repr_png_(self) -> bytes:
        return self.verdict._repr_png_()
