"""xlm-core's success rule on token ids, without torch."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress, takewhile
from pathlib import Path
from typing import Any

from maze_explorer.datasets import hub
from maze_explorer.datasets.folder import refuse_incomplete
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.dataset.manifest import has_many_mazes, read_manifest
from maze_explorer.planning.rule import solves

_COLLATED_PROMPT = (
    "MazeSuccess: subgoal_cells starts with padding or holds a token that is no cell, such as BOS, so such "
    "rows fail whatever the model predicts. xlm-core's collated prompt (left padding, subgoals, BOS) has "
    "this form. Pass the subgoals alone, padded on the right."
)


@dataclass(frozen=True)
class SuccessRule:
    maze: Maze
    token_offset: int = 7
    pad_token_id: int = 0
    eos_token_id: int = 3

    def succeeds(
        self, pred_ids: Sequence[int], prompt_ids: Sequence[int], mask: Sequence[bool] | None = None
    ) -> bool:
        """Positions that `mask` leaves out are skipped. Both sequences end at their first PAD or EOS."""
        subgoals = self._cells(prompt_ids)
        left_padded = not subgoals and any(token >= self.token_offset for token in prompt_ids)
        if left_padded or any(cell < 0 for cell in subgoals):
            warnings.warn(_COLLATED_PROMPT, stacklevel=2)
        path = self._cells(pred_ids if mask is None else compress(pred_ids, mask))
        return solves(self.maze, path, subgoals)

    def _cells(self, ids: Iterable[int]) -> list[int]:
        ends = (self.pad_token_id, self.eos_token_id)
        return [token - self.token_offset for token in takewhile(lambda token: token not in ends, ids)]


def load_maze(
    repo_id: str | None, filename: str, grid: Any, metadata_path: str | Path | None, **download: Any
) -> Maze:
    """The maze from exactly one source. `metadata_path` is a maze.json, or the folder that holds it."""
    sources = {"repo_id": repo_id, "grid": grid, "metadata_path": metadata_path}
    given = [name for name, source in sources.items() if source is not None]
    if len(given) != 1:
        problem = f"give exactly one of repo_id, grid and metadata_path, not {' and '.join(given) or 'none'}"
        raise SettingsError("MazeSuccess", problem)
    if repo_id is not None:
        # xlm-core's dataset manager takes its token from this variable.
        token = os.environ.get("HF_HUB_KEY") or None
        return _read_maze(hub.fetch_file(repo_id, filename, token=token, **download))
    if metadata_path is not None:
        path = Path(metadata_path).expanduser()
        return _read_maze(path / filename if path.is_dir() else path)
    try:
        return Maze.from_grid(grid)
    except ValueError as error:
        raise SettingsError("grid", str(error)) from None


def _read_maze(path: Path) -> Maze:
    refuse_incomplete(path.parent)
    manifest, maze = read_manifest(path)
    if has_many_mazes(manifest):
        raise DataError(path, "this dataset has many mazes, and xlm-core's maze task needs one fixed maze")
    return maze
