"""Building a maze: first a whole plan (regions, doors, exits, labels, loops), then the walls.

A plan knows nothing of the question, which only decides which doors are open.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from random import Random

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.exits.building.loops import RegionRooms
from maze_explorer.exits.floor_plan.demands import Demands
from maze_explorer.exits.floor_plan.fitting import fits, too_tight
from maze_explorer.exits.floor_plan.frame import Frame
from maze_explorer.exits.floor_plan.plans import EFFORT, Plan, plans
from maze_explorer.exits.floor_plan.regions import START_REGION
from maze_explorer.exits.settings import ExitSettings
from maze_explorer.exits.solved_maze import Layout, Opening, gate_of, solve
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.loops import FAMILY_LOOPS, Rooms
from maze_explorer.maze.search import UNREACHABLE, search
from maze_explorer.randomness import derive_seed


def refuse_tight_settings(settings: ExitSettings) -> None:
    """Try the most crowded maze that the settings allow, so that an export does not fail halfway."""
    if not fits(settings.demands):
        raise _crowded(settings)


def _crowded(settings: ExitSettings) -> SettingsError:
    demands = settings.demands
    problem = f"{demands.crowd} are too crowded in {demands.maze}"
    return too_tight(demands, settings.tier_config.min_exits, problem)


def draw_demands(settings: ExitSettings, rng: Random) -> Demands:
    """Drawn once for an instance, so that retries do not favour the sizes that fit more easily."""
    config = settings.tier_config
    return replace(
        settings.demands,
        rows=rng.randint(config.min_rows, config.max_rows),
        columns=rng.randint(config.min_columns, config.max_columns),
        exits=rng.randint(config.min_exits, config.max_exits),
    )


def draw_plans(instance_seed: int, settings: ExitSettings) -> Iterator[Plan]:
    """Plans of one size, until a question accepts one. Running out of them is a SettingsError.

    The seed's remainder by three picks the split whose frames they may use.
    """
    loops_rng = Random(derive_seed(instance_seed, "exits/loops"))
    rng = Random(derive_seed(instance_seed, "exits/topology"))
    demands = draw_demands(settings, rng)
    for plan in plans(demands, instance_seed % len(SPLITS), demands.attempts(EFFORT), rng):
        add_loops(_region_rooms(plan, demands.door_depth), settings, loops_rng)
        yield plan
    raise _crowded(settings)


def add_loops(rooms: Rooms, settings: ExitSettings, rng: Random) -> None:
    if loops := FAMILY_LOOPS[settings.family]:
        loops.among_rooms(rooms, getattr(settings, loops.setting), rng)


def _region_rooms(plan: Plan, depth: int) -> RegionRooms:
    regions = plan.regions

    def keeps_depth(region: int) -> bool:
        if region == START_REGION:
            return True
        near = search(regions, regions.size, plan.frame.openings[region].cell, depth - 1)
        return near.steps[plan.doors[region][0]] == UNREACHABLE

    return RegionRooms(regions, keeps_depth)


def finish(plan: Plan, is_open: list[bool]) -> Layout:
    doors = [sum(rooms) // 2 for rooms in plan.doors]
    open_doors = [door for door, passable in zip(doors, is_open, strict=True) if passable]
    openings = [replace(each, door=door) for each, door in zip(plan.frame.openings, doors, strict=True)]
    return walled(plan.frame, (*plan.regions.passages, *open_doors), openings)


def walled(frame: Frame, passages: Iterable[int], openings: Sequence[Opening]) -> Layout:
    """The solved maze that has a wall everywhere but at the passages and the exits."""
    width = frame.grid_width
    walls = bytearray(b"\1" * width + (b"\1\0" * frame.columns + b"\1" + b"\1" * width) * frame.rows)
    for cell in (*passages, *(gate_of(opening.cell, opening.side, width) for opening in openings)):
        walls[cell] = 0
    return solve(Maze(frame.grid_height, width, bytes(walls)), frame.start, openings)
