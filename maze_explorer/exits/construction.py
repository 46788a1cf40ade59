"""Building a maze with exactly one reachable, or exactly one unreachable, exit.

The whole plan (regions, doors, exits, labels, loops) is settled first. The target and the answer come from
a random stream of their own and only close doors, so nothing but those doors can hint at the answer.
"""

from dataclasses import dataclass, replace
from random import Random

from maze_explorer.errors import SettingsError
from maze_explorer.exits.frame import Frame, draw_frame
from maze_explorer.exits.layout import Exit, Layout, gate_of, solve
from maze_explorer.exits.loops import braid, open_walls
from maze_explorer.exits.regions import START_REGION, Regions, decoy_regions, sealed_regions
from maze_explorer.exits.settings import TARGETS, ExitSettings
from maze_explorer.maze.grid import Maze
from maze_explorer.randomness import derive_seed
from maze_explorer.storage import SPLITS

_EFFORT = 3_000_000
"""Attempts times rooms before an instance is given up: a second or two."""
_SAFETY = 20
"""Settings pass if this many plans fit in one instance's effort. About one in e^20 then fails."""


@dataclass(frozen=True)
class Puzzle:
    layout: Layout
    target: str
    answer: Exit


@dataclass(frozen=True)
class Plan:
    """A maze with every door still to be decided. `doors` has one wall for each exit."""

    frame: Frame
    passages: frozenset[int]
    doors: tuple[int, ...]


def build_puzzle(instance_seed: int, settings: ExitSettings) -> Puzzle:
    plan = draw_plan(instance_seed, settings)
    rng = Random(derive_seed(instance_seed, "exits/answer"))
    chosen = rng.randrange(len(plan.doors))
    target = settings.target or rng.choice(TARGETS)
    is_open = [(index == chosen) == (target == "reachable") for index in range(len(plan.doors))]
    layout = _finish(plan, is_open)
    if [each.reachable for each in layout.exits] != is_open:
        raise RuntimeError(f"instance seed {instance_seed} gave a maze that disagrees with its plan")
    return Puzzle(layout, target, layout.exits[chosen])


def draw_plan(instance_seed: int, settings: ExitSettings) -> Plan:
    """The seed's remainder by three picks the split whose frames it may use."""
    rng = Random(derive_seed(instance_seed, "exits/topology"))
    config = settings.tier_config
    # Drawn once, so that retries do not favour the sizes that fit more easily.
    size = (
        rng.randint(config.min_rows, config.max_rows),
        rng.randint(config.min_columns, config.max_columns),
        rng.randint(config.min_exits, config.max_exits),
    )
    for _ in range(_attempts(size)):
        frame = draw_frame(*size, rng)
        if frame and frame.fold == instance_seed % len(SPLITS) and (plan := _try_plan(frame, settings, rng)):
            return plan
    raise _too_tight(size, settings)


def refuse_tight_settings(settings: ExitSettings) -> None:
    """Try the most crowded maze that the settings allow, so that an export does not fail halfway."""
    config = settings.tier_config
    size = (config.min_rows, config.min_columns, config.max_exits)
    rng = Random(0)
    found = 0
    for _ in range(_attempts(size)):
        frame = draw_frame(*size, rng)
        found += bool(frame and frame.fold == found % len(SPLITS) and _try_plan(frame, settings, rng))
        if found == _SAFETY:
            return
    raise _too_tight(size, settings)


def _attempts(size: tuple[int, int, int]) -> int:
    rows, columns, _ = size
    return _EFFORT // (rows * columns + 100)


def _too_tight(size: tuple[int, int, int], settings: ExitSettings) -> SettingsError:
    rows, columns, exit_count = size
    crowded = f"are too crowded in a maze of {rows} x {columns}"
    remedy = "lower max_exits, or raise min_rows and min_columns"
    if settings.construction == "sealed":
        return SettingsError("max_exits", f"{exit_count} exits {crowded}; {remedy}")
    depth = settings.tier_config.door_depth
    return SettingsError(
        "door_depth", f"{exit_count} exits with doors {depth} steps deep {crowded}; lower it, {remedy}"
    )


def _try_plan(frame: Frame, settings: ExitSettings, rng: Random) -> Plan | None:
    sealed = settings.construction == "sealed"
    depth = 0 if sealed else settings.tier_config.door_depth
    regions = sealed_regions(frame, rng) if sealed else decoy_regions(frame, depth, rng)
    if regions is None:
        return None
    doors = [_draw_door(regions, frame, opening.cell, depth, rng) for opening in frame.openings]

    def keeps_depth(region: int) -> bool:
        if region == START_REGION:
            return True
        return doors[region][0] not in regions.steps_from(frame.openings[region].cell, depth - 1)

    if settings.family == "imperfect":
        open_walls(regions, settings.door_fraction, keeps_depth, rng)
    elif settings.family == "braided":
        braid(regions, settings.braid_fraction, keeps_depth, rng)
    return Plan(frame, frozenset(regions.passages), tuple((inner + outer) // 2 for inner, outer in doors))


def _draw_door(regions: Regions, frame: Frame, exit_room: int, depth: int, rng: Random) -> tuple[int, int]:
    """A deep room of the exit's region, and the room of START's region beside it.

    Any wall on their border will do, so a closed door looks like the walls that were never doors.
    Far ones are preferred, which keeps the door out of a glance around the exit.
    """
    candidates = [
        (room, other)
        for room, steps in regions.steps_from(exit_room, len(regions.owner)).items()
        if steps >= depth
        for other in regions.around[room]
        if regions.owner[other] == START_REGION
    ]
    exit_row, exit_column = divmod(exit_room, frame.grid_width)
    places = (divmod((room + other) // 2, frame.grid_width) for room, other in candidates)
    weights = [((row - exit_row) ** 2 + (column - exit_column) ** 2) ** 2 for row, column in places]
    return rng.choices(candidates, weights)[0]


def _finish(plan: Plan, is_open: list[bool]) -> Layout:
    frame = plan.frame
    width = frame.grid_width
    walls = bytearray(b"\1" * width + (b"\1\0" * frame.columns + b"\1" + b"\1" * width) * frame.rows)
    gates = [gate_of(opening.cell, opening.side, width) for opening in frame.openings]
    open_doors = [door for door, passable in zip(plan.doors, is_open, strict=True) if passable]
    for cell in (*plan.passages, *gates, *open_doors):
        walls[cell] = 0
    openings = [replace(each, door=door) for each, door in zip(frame.openings, plan.doors, strict=True)]
    return solve(Maze(frame.grid_height, width, bytes(walls)), frame.start, openings)
