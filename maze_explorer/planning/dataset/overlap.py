"""Rows that repeat another, and splits that share what they must not."""

from collections import defaultdict

from maze_explorer.planning.example import Example

Place = tuple[str, str]
"""A split, and where the row stands in its file."""


class Overlap:
    """Each method gives the fault of a row, if it is one. Other tools keep less apart than we do."""

    def __init__(self, *, is_ours: bool) -> None:
        self._is_ours = is_ours
        self._rows: dict[object, Place] = {}
        self._ends: dict[object, Place] = {}
        self.mazes: dict[str, set[bytes]] = defaultdict(set)
        self.counts = dict.fromkeys(("duplicates", "leaked_rows", "reversed_rows"), 0)

    def duplicate(self, example: Example, place: Place) -> str | None:
        key = hash((example.maze.walls, example.subgoals)) if example.frame else example.subgoals
        if (earlier := self._rows.setdefault(key, place)) == place:
            return None
        self.counts["duplicates"] += 1
        # Rows on many mazes are drawn apart from each other, so one can recur by chance.
        return None if example.frame else f"duplicate: the same subgoals as {earlier[1]}"

    def leak(self, example: Example, place: Place) -> str | None:
        if example.frame:
            self.mazes[place[0]].add(digest := example.maze.digest)
            if (first := self._ends.setdefault(digest, place))[0] == place[0]:
                return None
            self.counts["leaked_rows"] += 1
            fault = f"leak between splits: the maze of {first[1]}, perhaps turned or mirrored"
            return fault if self._is_ours else None
        start, end = example.path[0], example.path[-1]
        if (same := self._ends.setdefault((start, end), place))[0] != place[0]:
            self.counts["leaked_rows"] += 1
            return f"leak between splits: the same ends as {same[1]}"
        if (opposite := self._ends.get((end, start), place))[0] == place[0]:
            return None
        self.counts["reversed_rows"] += 1
        return f"leak between splits: the ends of {opposite[1]}, reversed" if self._is_ours else None
