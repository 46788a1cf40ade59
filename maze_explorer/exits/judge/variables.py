"""What a run can be sliced by. A new entry here shows in every table, chart and finding."""

from collections.abc import Callable
from typing import NamedTuple

from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.solved_maze import Exit


class Variable(NamedTuple):
    """`condition` follows "rows" in a finding. `read` gives None where the source does not tell."""

    title: str
    condition: str
    read: Callable[[ExitInstance], int | str | None]
    is_number: bool = False


def _cut_off(instance: ExitInstance) -> list[Exit]:
    return [each for each in instance.layout.exits if not each.reachable] if instance.layout else []


def _route_length(instance: ExitInstance) -> int | None:
    """Steps to the answer or, if that is cut off, to the farthest exit that is not."""
    exits = instance.layout.exits if instance.layout else ()
    steps = {each.label: each.distance for each in exits if each.reachable}
    return steps.get(instance.answer, max(steps.values(), default=None))


def _door_distance(instance: ExitInstance) -> int | None:
    """Of the closed door that is nearest to its own exit."""
    layout = instance.layout
    distances = (layout.door_distance(each) for each in _cut_off(instance)) if layout else ()
    return min((each for each in distances if each is not None), default=None)


def _cells_to_trace(instance: ExitInstance) -> int | None:
    layout = instance.layout
    # In another maker's maze, two exits may share a region.
    cells = {cell for each in _cut_off(instance) for cell in each.region}
    return sum(map(layout.is_room, cells)) if layout else None


def _maze_size(instance: ExitInstance) -> int | None:
    return instance.layout.rows * instance.layout.columns if instance.layout else None


VARIABLES = {
    "target": Variable("Target", "whose target is {}", lambda instance: instance.target),
    "variant": Variable("Variant", "whose variant is {}", lambda instance: instance.variant),
    "tier": Variable("Tier", "whose tier is {}", lambda instance: instance.tier),
    "route_length": Variable("Route length", "whose route has {} steps", _route_length, True),
    "exit_count": Variable(
        "Exits", "with {} exits", lambda instance: len(instance.exit_points) or None, True
    ),
    "door_distance": Variable(
        "Door distance", "whose nearest closed door is {} cells from its exit", _door_distance, True
    ),
    "cells_to_trace": Variable("Cells to trace", "with {} cells to trace", _cells_to_trace, True),
    "maze_size": Variable("Maze size", "whose maze has {} cells", _maze_size, True),
    "true_label": Variable("True label", "whose true label is {}", lambda instance: instance.answer),
}
