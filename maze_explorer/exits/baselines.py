"""How far a guess gets without tracing a route.

Each look gives every exit a number and takes the highest or the lowest, as the question says, or the other
way round if that scores better over the whole set. Ties share the credit.
"""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from math import dist

from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.solved_maze import Exit, Layout
from maze_explorer.exits.windows import corridors_go_on, openness, radii
from maze_explorer.maze.search import search

CHANCE = "chance"
CONSTANT_LABEL = "best constant label"

Look = Callable[[Layout, Exit], float]


def _open_sides(layout: Layout, each: Exit) -> float:
    return len(layout.maze.neighbours[each.cell])


def _cells_within_three_steps(layout: Layout, each: Exit) -> float:
    # A step from room to room is two moves on the grid.
    return len(search(layout.maze.neighbours, layout.maze.size, each.cell, limit=6).order)


def _distance_to_start(layout: Layout, each: Exit) -> float:
    return dist(layout.room(each.cell), layout.room(layout.start))


def _distance_to_other_exits(layout: Layout, each: Exit) -> float:
    return round(sum(dist(layout.room(each.cell), layout.room(other.cell)) for other in layout.exits), 6)


_LOOKS: dict[str, Look] = {
    "the exit's own cell": _open_sides,
    "cells within three steps": _cells_within_three_steps,
    "distance to START": _distance_to_start,
    "distance to the other exits": _distance_to_other_exits,
}
WINDOW_LOOKS = {"corridors' ends": corridors_go_on, "wall count": openness}


def window_guess(look: str, radius: int) -> str:
    return f"{look} within radius {radius}"


class BaselineTally:
    """Takes instances one at a time, and holds none of them. `windows` adds the guesses by window radius."""

    def __init__(self, *, windows: bool = False) -> None:
        self._windows = windows
        self.radii = range(0)
        """Those that suit every maze so far."""
        self._answers: Counter[str] = Counter()
        self._mazes = 0
        self._chance = 0.0
        self._credit = defaultdict[str, list[float]](lambda: [0.0, 0.0])

    def add(self, instance: ExitInstance) -> None:
        layout = instance.layout
        self._answers[instance.answer] += 1
        if layout is None:
            return
        self._mazes += 1
        self._chance += 1 / len(layout.exits)
        if self._windows:
            self.radii = radii(layout) if self._mazes == 1 else min(self.radii, radii(layout), key=len)
        for name, look in self._looks().items():
            values = {each.label: look(layout, each) for each in layout.exits}
            for way, extreme in enumerate((max, min) if instance.question.guesses_highest else (min, max)):
                best = extreme(values.values())
                picks = [label for label, value in values.items() if value == best]
                self._credit[name][way] += (instance.answer in picks) / len(picks)

    def _looks(self) -> dict[str, Look]:
        return _LOOKS | {
            window_guess(name, radius): partial(look, radius=radius)
            for name, look in WINDOW_LOOKS.items()
            for radius in self.radii
        }

    def shares(self) -> dict[str, float]:
        shares = {}
        if self._mazes:
            shares[CHANCE] = self._chance / self._mazes
            shares |= {name: max(self._credit[name]) / self._mazes for name in self._looks()}
        if self._answers:
            shares[CONSTANT_LABEL] = max(self._answers.values()) / self._answers.total()
        return shares
