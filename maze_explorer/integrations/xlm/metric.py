"""The success rate as a torchmetrics metric."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from maze_explorer.errors import SettingsError, require_extra
from maze_explorer.integrations.xlm.rule import SuccessRule, load_maze

if not TYPE_CHECKING:
    require_extra("torchmetrics", "xlm", "MazeSuccess")

import torch
from torchmetrics import MeanMetric


class MazeSuccess(MeanMetric):
    """The share of predictions that walk through free cells and visit their subgoals in order.

    Give exactly one of `repo_id`, `grid` and `metadata_path`. Other keywords go to torchmetrics.
    """

    higher_is_better = True

    def __init__(
        self,
        repo_id: str | None = None,
        filename: str = "maze.json",
        *,
        grid: Any = None,
        metadata_path: str | Path | None = None,
        revision: str | None = None,
        cache_dir: str | Path | None = None,
        token_offset: int = 7,
        pad_token_id: int = 0,
        eos_token_id: int = 3,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        maze = load_maze(repo_id, filename, grid, metadata_path, revision=revision, cache_dir=cache_dir)
        self._rule = SuccessRule(maze, token_offset, pad_token_id, eos_token_id)
        # xlm-core logs the last batch's per-row values from here.
        self._computed_value: torch.Tensor | None = None

    def update(self, pred_cells: Any, subgoal_cells: Any, pred_mask: Any = None) -> None:
        """Despite their names, both take token ids: one sequence, or a batch of them."""
        paths, prompts = _batch("pred_cells", pred_cells), _batch("subgoal_cells", subgoal_cells)
        mask = torch.ones_like(paths) if pred_mask is None else _batch("pred_mask", pred_mask)
        if len(prompts) != len(paths):
            raise SettingsError("subgoal_cells", f"has {len(prompts)} rows, but pred_cells has {len(paths)}")
        if mask.shape != paths.shape:
            shapes = f"{tuple(paths.shape)}, not {tuple(mask.shape)}"
            raise SettingsError("pred_mask", f"use the shape of pred_cells, {shapes}")
        verdicts = list(map(self._rule.succeeds, paths.tolist(), prompts.tolist(), mask.tolist()))
        self._computed_value = torch.tensor(verdicts, dtype=torch.float32, device=self.device)
        super().update(self._computed_value)


def _batch(name: str, values: Any) -> torch.Tensor:
    tensor = torch.as_tensor(values)
    if tensor.ndim not in (1, 2):
        raise SettingsError(name, f"use the shape (length,) or (batch, length), not {tuple(tensor.shape)}")
    return torch.atleast_2d(tensor)
