"""The README.md of a planning dataset."""

from collections.abc import Collection, Mapping

from maze_explorer.datasets.card import dataset_card
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.dataset.opening import GRID, ROW_KEYS, SOURCE_ROW
from maze_explorer.planning.settings import PlanningSettings

_FIELDS = {
    "path": "The target walk, as cells",
    "subgoals": "The cells to visit in order. The first and the last are the ends of the walk",
    "subgoal_pos": "Where each subgoal is in the walk: `path[subgoal_pos[i]] == subgoals[i]`",
    GRID: "The row's own maze, with `#` for a wall and `.` for a free cell",
    SOURCE_ROW: "The position, from 0, of the test row that this one was made from",
}
_TYPES = {GRID: {"sequence": "string"}, SOURCE_ROW: {"dtype": "int64"}}


def planning_card(settings: PlanningSettings, digests: Mapping[str, str]) -> str:
    board, config = settings.board, settings.tier_config
    sizes = {split: rows for split, rows in settings.split_sizes.items() if rows}
    mazes, shared = f"one {settings.kind} maze of", "a pair of ends"
    if settings.has_many_mazes:
        mazes, shared = f"{settings.kind} mazes of up to", "a maze"
    lead = f"""Walks through {mazes} {board.height} x {board.width} cells.
Each visits {config.min_subgoals} to {config.max_subgoals} subgoals in order,
and has at most {config.max_path_length} cells.
Rows: {", ".join(f"{rows:,} {split}" for split, rows in sizes.items())}. No two splits share {shared}."""
    end = f"""\
Made by Maze Explorer with seed {settings.seed} and the `{settings.effective_strategy}` strategy.
The task follows Appendix D.1 of "Variational Learning for Insertion-based Generation" (arXiv 2606.02133)."""
    keys = [*ROW_KEYS, *[GRID] * settings.has_many_mazes]
    return card_for(f"{settings.kind}, {settings.tier}", lead, board, keys, sizes, digests, end)


def card_for(
    title: str,
    lead: str,
    board: Maze,
    keys: Collection[str],
    splits: Collection[str],
    digests: Mapping[str, str],
    end: str = "Made by Maze Explorer.",
) -> str:
    """`keys` are those of a row."""
    fields = "\n".join(f"| `{name}` | {_FIELDS[name]} |" for name in keys)
    numbering = f"`r * {board.width} + c`. `maze.json` holds the grid (1 is a wall), the settings and"
    if GRID in keys:
        numbering = (
            f"`r * width + c`, by its own grid's width, and its token id is `r * {board.width} + c + 7`.\n"
            "`maze.json` holds the settings and"
        )
    body = f"""
{lead}

| Field | Meaning |
|---|---|
{fields}

Cell (r, c) is the integer {numbering}
each file's SHA-256. A prediction succeeds if it moves between neighbouring free cells and visits the subgoals
in order. It need not equal the target.

{end}
"""
    return dataset_card(
        title=f"Maze subgoal planning: {title}",
        body=body,
        data_files={split: f"{split}.jsonl" for split in splits},
        features=[{"name": name, **_TYPES.get(name, {"sequence": "int64"})} for name in keys],
        digests=digests,
    )
