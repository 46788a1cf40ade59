"""Every output's numbers, as written, in a few arrays."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged


@dataclass(frozen=True)
class Entries:
    """One element for each output. `problems` holds None, or why it cannot be read."""

    positions: Integers
    """Among all the outputs that were read."""
    lines: Integers
    problems: np.ndarray
    blank: Flags
    has_subgoals: Flags
    subgoals: Ragged
    paths: Ragged

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def readable(self) -> Flags:
        return ~self.problems.astype(bool) & ~self.blank

    def take(self, rows: Integers | Flags) -> "Entries":
        taken: dict[str, Any] = {
            name: column.take(rows) if isinstance(column, Ragged) else column[rows]
            for name, column in vars(self).items()
        }
        return replace(self, **taken)
