"""The tokens under a GIF's maze, as the page shows them."""

from itertools import islice

from maze_explorer.drawing.strip import GAP, Token
from maze_explorer.drawing.walk import MOST_STEPS
from maze_explorer.planning.judge.verdict import Verdict, token_name
from maze_explorer.planning.replay.edits import Replay


def walk_strip(verdict: Verdict, step: int | None) -> list[Token]:
    """The result is centred on its first fault."""
    roles = dict.fromkeys(verdict.subgoal_steps, "subgoal") | dict.fromkeys(verdict.bad_steps, "bad")
    current = min(verdict.bad_steps, default=None) if step is None else step
    cells = enumerate(verdict.cells[:MOST_STEPS])
    return [Token(token_name(cell), roles.get(place, ""), place == current) for place, cell in cells]


def frame_strip(verdict: Verdict, replay: Replay, frame: int | None) -> list[Token]:
    if frame is None:
        return walk_strip(verdict, None)
    cells, tokens = next(islice(replay.sequences(), frame, None)), []
    new = {start + at for start, _, inserted in replay.edits[frame] for at in range(len(inserted)) if frame}
    for place, cell in enumerate(cells):
        if place and min(pair := cells[place - 1 : place + 1]) >= 0:
            (row, column), (next_row, next_column) = map(verdict.maze.position, pair)
            tokens += [GAP] * (abs(row - next_row) + abs(column - next_column) > 1)
        role = "mask" if cell < 0 else "subgoal" * (cell in verdict.subgoals)
        tokens.append(Token(token_name(cell), role, place in new))
    return tokens
