"""Plans that meet given demands: a frame, its regions and their doors."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import dist
from random import Random

from maze_explorer.exits.floor_plan.demands import Demands
from maze_explorer.exits.floor_plan.distant import distant_plan
from maze_explorer.exits.floor_plan.frame import Frame, draw_frame
from maze_explorer.exits.floor_plan.regions import Door, Regions, decoy_regions, sealed_regions

EFFORT = 1_200_000
"""Attempts times rooms before an instance is given up: a few seconds."""
_LAVISH_ATTEMPTS = 12
"""After these, corridors wind less to save space. Every constraint still holds."""
_SHYNESS = 12
"""How strongly a door avoids its own exit's neighbourhood. At 0 it would lie anywhere deep enough."""


@dataclass(frozen=True)
class Plan:
    """A maze with every door undecided."""

    frame: Frame
    regions: Regions
    doors: tuple[Door, ...]


def plans(demands: Demands, fold: int, attempts: int, rng: Random) -> Iterator[Plan]:
    """Plans that meet every demand, on frames of one fold, until the attempts are spent."""
    depth = demands.door_depth
    for attempt in range(attempts):
        frame = draw_frame(demands.rows, demands.columns, demands.exits, rng)
        if frame is None or frame.fold != fold:
            continue
        if demands.door_distance:
            if found := distant_plan(frame, demands, rng):
                yield Plan(frame, *found)
            continue
        thrifty = attempt >= _LAVISH_ATTEMPTS
        regions = decoy_regions(frame, depth, rng, thrifty=thrifty) if depth else sealed_regions(frame, rng)
        if regions:
            doors = (_draw_door(frame, regions, index, depth, rng) for index in range(len(frame.openings)))
            yield Plan(frame, regions, tuple(doors))


def _draw_door(frame: Frame, regions: Regions, index: int, depth: int, rng: Random) -> Door:
    """Any deep wall between the two regions may serve, so a closed door looks like the others."""
    candidates = regions.deep_walls(frame.openings[index].cell, depth)
    return rng.choices(candidates, [_giveaway(frame, index, door) ** -_SHYNESS for door in candidates])[0]


def _giveaway(frame: Frame, index: int, door: Door) -> float:
    """How much nearer a door is to its own exit than to the others, as the crow flies.

    A closed door adds dead ends and an open one junctions. Next to their own exit, they would hint at it.
    """
    place = divmod(sum(door) // 2, frame.grid_width)
    nearness = [dist(place, divmod(opening.cell, frame.grid_width)) ** -1 for opening in frame.openings]
    return nearness[index] / sum(nearness)
