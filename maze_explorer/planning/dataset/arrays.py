"""A split as padded arrays of token ids, for a training loop."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.example import TOKEN_OFFSET, Example
from maze_explorer.planning.tokens import BOS, CLS, EOS, MASK, PAD, SEP, UNK

NO_ANCHOR = -1


@dataclass(frozen=True)
class Vocabulary:
    """xlm-core's. Cell (r, c) has the id `r * width + c + offset`."""

    size: int
    width: int
    offset: int = TOKEN_OFFSET
    pad_id: int = PAD + TOKEN_OFFSET
    cls_id: int = CLS + TOKEN_OFFSET
    mask_id: int = MASK + TOKEN_OFFSET
    eos_id: int = EOS + TOKEN_OFFSET
    bos_id: int = BOS + TOKEN_OFFSET
    sep_id: int = SEP + TOKEN_OFFSET
    unk_id: int = UNK + TOKEN_OFFSET

    @classmethod
    def of(cls, board: Maze) -> "Vocabulary":
        return cls(board.size + TOKEN_OFFSET, board.width)


def padded_arrays(rows: Iterable[Example], board: Maze) -> dict[str, np.ndarray]:
    words, prompts, targets, anchors, grids = Vocabulary.of(board), [], [], [], []
    for row in rows:
        places = np.divmod(np.array(row.path, np.int32), row.maze.width)
        ids = places[0] * board.width + places[1] + words.offset
        prompts.append(ids[list(row.subgoal_pos)])
        targets.append(np.append(ids, np.int32(words.eos_id)))
        anchors.append(np.array(row.subgoal_pos))
        if row.frame:
            grids.append(grid := np.ones(board.grid.shape, np.uint8))
            grid[: row.maze.height, : row.maze.width] = row.maze.grid
    return {
        "prompt_ids": _padded(prompts, words.pad_id),
        "target_ids": _padded(targets, words.pad_id),
        "anchor_pos": _padded(anchors, NO_ANCHOR),
        **({"grid": np.stack(grids)} if grids else {}),
    }


def _padded(rows: Sequence[np.ndarray], filler: int) -> np.ndarray:
    """As int64, which torch's losses need."""
    array = np.full((len(rows), max(map(len, rows))), filler, np.int64)
    for line, row in zip(array, rows, strict=True):
        line[: len(row)] = row
    return array
