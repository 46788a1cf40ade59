"""A run with all that it was scored from, so that a link or a click can score it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from maze_explorer.runs.run import Run
from maze_explorer.ui.state.reference import Reference

READING = ("split", "form", "field", "match", "values", "point_scale")
"""The options of `score`."""
ONLY_FOR = {"values": "planning", "point_scale": "exits"}
DEMO = "demo"
DEMO_LINKS = ("demo:early", "demo:late")


@dataclass(frozen=True, eq=False)
class LoadedRun:
    run: Run
    source: Any = None
    """The file or the outputs. A run that came ready scored has none, and no reference."""
    link: str = ""
    """The text that opens the file again. An upload has none."""
    reference: Reference | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    key: int = field(default_factory=count().__next__)
    """Names the run in an action, where its place in the list could be out of date."""
