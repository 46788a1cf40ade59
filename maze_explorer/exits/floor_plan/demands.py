"""What a maze must have room for, and the limits that need no trial."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Demands:
    """A door depth of 0 seals each exit's own room. A door distance of 0 lets a door lie anywhere."""

    rows: int
    columns: int
    exits: int
    door_depth: int = 0
    door_distance: int = 0
    start_distance: int = 0
    """The fewest cells from START to a door, along the rows or the columns. It needs a door distance."""

    def spread(self, door_distance: int) -> "Demands":
        """With no door in a window of radius `door_distance - 2`, whether round its exit or round START."""
        return replace(self, door_distance=door_distance, start_distance=door_distance - 1)

    def is_as_roomy_as(self, other: "Demands") -> bool:
        is_larger = self.rows >= other.rows and self.columns >= other.columns
        return is_larger and self.exits <= other.exits and self.door_depth <= other.door_depth

    @property
    def most_exits(self) -> int:
        """No two exits touch, so at most every other room of the rim is one."""
        return self.rows + self.columns - 2

    @property
    def is_impossible(self) -> bool:
        return (
            self.exits > self.most_exits
            or self.exits * (self.door_depth + 1) >= self.rows * self.columns
            or self.door_distance >= max(self.rows, self.columns)
        )

    @property
    def crowd(self) -> str:
        """What is to fit in, in words."""
        doors = f" with doors {self.door_depth} steps deep" if self.door_depth else ""
        away = f" and {self.door_distance} cells away" if self.door_distance else ""
        return f"{self.exits} exits{doors}{away}"

    @property
    def maze(self) -> str:
        return f"a maze of {self.rows} x {self.columns}"

    def attempts(self, effort: int) -> int:
        return effort // (self.rows * self.columns + 100)
