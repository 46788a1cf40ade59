"""A solved exit maze. R x C rooms lie at the odd rows and columns of a (2R+1) x (2C+1) grid."""

from collections.abc import Sequence
from dataclasses import dataclass

from maze_explorer.errors import MazeExplorerError
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import UNREACHABLE, descend, distances, explore
from maze_explorer.plurals import counted

SIDES = ("top", "right", "bottom", "left")


@dataclass(frozen=True)
class Opening:
    """An exit before solving. `door` is the grid cell that cuts it off when closed, if that is known."""

    label: str
    side: str
    cell: int
    door: int | None = None


@dataclass(frozen=True)
class Exit:
    """`cell` is the exit's room and `gate` its gap in the outer wall.

    A reachable exit has a `route` from START to its gate. Any other has a cut-off `region`,
    and a closed `door` where the maker recorded one.
    """

    item_id: str
    label: str
    side: str
    cell: int
    gate: int
    reachable: bool
    route: tuple[int, ...]
    region: tuple[int, ...]
    door: int | None

    @property
    def distance(self) -> int:
        """Moves from START to a reachable exit's room."""
        return len(self.route) // 2 - 1


@dataclass(frozen=True)
class Layout:
    maze: Maze
    start: int
    start_region: tuple[int, ...]
    exits: tuple[Exit, ...]

    @property
    def rows(self) -> int:
        return self.maze.height // 2

    @property
    def columns(self) -> int:
        return self.maze.width // 2

    def room(self, cell: int) -> tuple[int, int]:
        """A room's (column, row), as records give it."""
        row, column = divmod(cell, self.maze.width)
        return column // 2, row // 2

    def rooms_beside(self, wall: int) -> tuple[int, int]:
        """The two rooms that an inner wall or passage lies between."""
        step = 1 if wall // self.maze.width % 2 else self.maze.width
        return wall - step, wall + step

    def exit(self, label: str) -> Exit:
        for candidate in self.exits:
            if candidate.label.casefold() == label.strip().casefold():
                return candidate
        labels = ", ".join(candidate.label for candidate in self.exits)
        raise MazeExplorerError(f"This maze has no exit {label!r}. Its exits are {labels}.")

    def explain(self, label: str) -> str:
        """One sentence on why this exit is or is not reachable."""
        chosen = self.exit(label)
        if chosen.reachable:
            steps = counted(chosen.distance, "step")
            return f"Exit {chosen.label} is reachable: the shortest way from START takes {steps}."
        size = self.region_size(chosen)
        if size == 1:
            return f"Exit {chosen.label} is unreachable: its own cell is walled in."
        opening = f"Exit {chosen.label} is unreachable: it leads into {size} cells"
        if chosen.door is None:
            return f"{opening} that are walled off from START."
        depth = counted(self.door_depth(chosen), "step")
        return f"{opening} that a closed door, {depth} from the exit, cuts off from START."

    def door_depth(self, cut_off: Exit) -> int:
        """Steps from an unreachable exit's room to the room at its closed door."""
        moves = distances(self.maze, cut_off.cell)
        beside = () if cut_off.door is None else self.rooms_beside(cut_off.door)
        for room in beside:
            if self.maze.is_free(room) and moves[room] != UNREACHABLE:
                return moves[room] // 2
        raise MazeExplorerError(f"No closed door is known on the edge of exit {cut_off.label}'s region.")

    def door_distance(self, cut_off: Exit) -> int | None:
        """From an exit's room to the nearer of the two at its closed door. None if no door is known."""
        beside = () if cut_off.door is None else self.rooms_beside(cut_off.door)
        return min((rooms_apart(room, cut_off.cell, self.maze.width) for room in beside), default=None)

    def region_size(self, cut_off: Exit) -> int:
        return sum(map(self.is_room, cut_off.region))

    def is_room(self, cell: int) -> bool:
        row, column = divmod(cell, self.maze.width)
        return bool(row % 2 and column % 2)


def rooms_apart(one: int, other: int, grid_width: int) -> int:
    """Along the rows or along the columns, whichever is more."""
    return max(abs(one // grid_width - other // grid_width), abs(one % grid_width - other % grid_width)) // 2


def gate_of(cell: int, side: str, grid_width: int) -> int:
    return cell + (-grid_width, 1, grid_width, -1)[SIDES.index(side)]


def solve(maze: Maze, start: int, openings: Sequence[Opening]) -> Layout:
    """Find from the walls alone which exits START reaches."""
    # Of equally short routes, records hold the one that the search finds first.
    turns = {cell: turn for turn, cell in enumerate(explore(maze, start).order)}
    exits = []
    for number, opening in enumerate(openings, 1):
        gate = gate_of(opening.cell, opening.side, maze.width)
        reachable = gate in turns
        exits.append(
            Exit(
                item_id=f"exit_{number}",
                label=opening.label,
                side=opening.side,
                cell=opening.cell,
                gate=gate,
                reachable=reachable,
                route=tuple(descend(maze, gate, turns.__getitem__)[::-1]) if reachable else (),
                region=() if reachable else tuple(explore(maze, opening.cell).order),
                door=None if reachable else opening.door,
            )
        )
    return Layout(maze, start, tuple(turns), tuple(exits))
