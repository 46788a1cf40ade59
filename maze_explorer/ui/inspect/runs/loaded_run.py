"""A run with all that it was scored from, so that a link or a click can score it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from maze_explorer.outputs.reading import PARTS
from maze_explorer.runs.run import Run
from maze_explorer.ui.inspect.runs.log_folder import FolderLog
from maze_explorer.ui.shared.reference import Reference

READING = {"asked_variant" if option == "prompt_variant" else option: option for option in PARTS}
"""The options of `score`, by their names in the tab and in links, where `prompt_variant` is a setting."""
DEMO = "demo"
DEMO_LINKS = ("demo:early", "demo:late")
TRAINING_DEMO = "demo:training"


@dataclass(frozen=True, eq=False)
class LoadedRun:
    run: Run
    source: Any = None
    """The file or the outputs. A run that came ready scored has none, and no reference."""
    link: str = ""
    """The text that opens the file again. An upload has none."""
    reference: Reference | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    """By their names in READING."""
    key: int = field(default_factory=count().__next__)
    """Names the run in an action, where its place in the list could be out of date."""
    origin: FolderLog | None = None
    """For a log of a folder. The source and the link are then the folder's."""
    earlier: Reference | None = None
    """What it was scored on before the user had it scored again."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """The names that the user gave, which `labels.py` applies. The logs of a folder share them."""

    @classmethod
    def of_log(cls, run: Run, origin: FolderLog, link: str = "") -> "LoadedRun":
        folder = origin.folder
        return cls(
            run, folder.path, link, folder.reference, named_options(folder.reading.options), origin=origin
        )

    def succeeding(self, old: "LoadedRun") -> "LoadedRun":
        """Scored again, it is the same run to the user."""
        run = replace(
            self.run, model=old.run.model, step=old.run.step, seed=old.run.seed, series=old.run.series
        )
        if self.reference == old.reference:
            earlier = old.earlier
        else:
            earlier = None if self.reference == old.earlier else old.reference
        return replace(self, run=run, key=old.key, earlier=earlier, labels=old.labels)

    def is_same(self, other: "LoadedRun") -> bool:
        return self.key == other.key or bool(self.origin and self.origin.is_of_same_file(other.origin))


def named_options(options: Mapping[str, str]) -> dict[str, str]:
    """Options of `score`, by their names in READING."""
    return {name: options[option] for name, option in READING.items() if option in options}
