"""The user's own maze: drawn with the pencil, pasted or uploaded, and saved as text."""

from collections.abc import Sequence
from functools import partial

from maze_explorer.drawing.elements import Actions, Node, tag
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.marks import as_drawing, drawn
from maze_explorer.planning.maze_file import read_maze
from maze_explorer.ui.framework import controls, icons
from maze_explorer.ui.shared.views.session import Session

TITLE = "Your own maze"
LONGEST_IN_A_LINK = 8000


def shape_of(maze: Maze) -> str:
    return f"{maze.height}x{maze.width}"


class OwnMaze:
    def __init__(self, session: Session) -> None:
        self._session, self._text = session, ""
        state = self._state = session.workspace.planning
        self.actions: Actions = {
            "family": state.choose_family,
            "pencil": lambda: setattr(state, "pencil", not state.pencil),
            "stroke": self._stroke,
            "undo_drawing": state.undo_drawing,
            "drawing": partial(setattr, self, "_text"),
            "use_drawing": lambda: setattr(state, "maze", Maze.from_text(self._text, "The drawing")),
            "upload_maze": self._upload,
            "save_maze": self._save,
        }

    def nodes(self) -> list[Node]:
        return [
            tag(
                "p.muted.small",
                "Use the pencil under the maze, or paste one: # is a wall, and S and E are its ends.",
            ),
            controls.text_area("Drawing, line art, or 0 and 1", self._text, ["drawing"], is_grid=True),
            controls.line(controls.button("Use it", ["use_drawing"]), controls.upload(["upload_maze"])),
        ]

    def tools(self) -> list[Node]:
        """Under the canvas."""
        state = self._state
        undo = tag("button.quiet", icons.UNDO, "Undo walls", action=["undo_drawing"])
        is_unlinked = state.own_maze and len(state.own_maze.code) > LONGEST_IN_A_LINK
        return [
            tag("span.small.bad", "Too large for the address: save it") if is_unlinked else None,
            undo if state.can_undo else None,
            tag("button.quiet", icons.PENCIL, "Draw", action=["pencil"], aria_pressed=state.pencil),
            controls.download("Text", ["save_maze"], title="The maze as text") if state.own_maze else None,
        ]

    def _stroke(self, shape: str, is_new: bool, *ends: float) -> None:
        """From one point to the next. One on a maze of another shape, which has since gone, draws nothing."""
        state, (x0, y0, x1, y1) = self._state, ends
        maze, steps = state.maze, min(int(2 * max(abs(x1 - x0), abs(y1 - y0))) + 1, 2000)
        places = [
            (round(y0 + (y1 - y0) * at / steps), round(x0 + (x1 - x0) * at / steps))
            for at in range(steps + 1)
        ]
        cells = [maze.cell(r, c) for r, c in places if 0 <= r < maze.height and 0 <= c < maze.width]
        if cells and state.pencil and shape == shape_of(maze):
            state.stroke(cells, is_new=is_new or not state.place.values["own_maze"])

    def _upload(self, listed: Sequence[tuple[str, int]]) -> None:
        self._state.maze = read_maze(self._session.take_files(listed)[0])

    def _save(self) -> None:
        maze, subgoals = self._state.maze, self._state.subgoals
        ends = subgoals if len(subgoals) == 2 and all(map(maze.is_free, subgoals)) else ()
        self._session.send_file("maze.txt", f"{as_drawing(drawn(maze, ends), maze.width)}\n".encode())
