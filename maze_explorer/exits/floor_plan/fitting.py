"""Whether demands can be met, and the nearest ones that can. No formula tells, so both are tried out."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from random import Random

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.exits.floor_plan.demands import Demands
from maze_explorer.exits.floor_plan.plans import EFFORT, plans

TRIAL_SUCCESSES = 5
_TRIAL_EFFORT = EFFORT // 4
"""Demands that pass this trial give some 20 plans for an instance's effort, so about one in e^20 fails."""
_SHORT_EFFORT = _TRIAL_EFFORT // 3
"""A shorter trial draws the same plans as the full one, so whatever passes it is sure to be accepted."""
_FEWEST_ATTEMPTS = 60
_LOWEST = {"exits": 2, "door_distance": 1, "door_depth": 1}
"""In the order in which the advice tries to keep them."""


@lru_cache(maxsize=256)
def fits(demands: Demands, effort: int = _TRIAL_EFFORT) -> bool:
    if demands.is_impossible:
        return False
    attempts = max(demands.attempts(effort), _FEWEST_ATTEMPTS)
    found = (
        islice(plans(demands, fold, attempts, Random(fold)), TRIAL_SUCCESSES) for fold in range(len(SPLITS))
    )
    return all(len(list(each)) == TRIAL_SUCCESSES for each in found)


def largest(works: Callable[[int], bool], lowest: int, wanted: int) -> int:
    """A value up to `wanted` that was seen to work, as high as a bisection finds. Else `lowest`."""
    if works(wanted):
        return wanted
    while wanted - lowest > 1:
        middle = (lowest + wanted) // 2
        lowest, wanted = (middle, wanted) if works(middle) else (lowest, middle)
    return lowest


@lru_cache(maxsize=256)
def with_distances(demands: Demands, usual_distance: int) -> Demands:
    """With the distances that the demands leave open as large as fits, and quick to build.

    Where nothing fits, they stay as they are, so a default is never the cause of a refusal.
    """
    if given := demands.door_distance:
        clear = largest(partial(_fits_with, demands, "start_distance"), 0, given - 1)
        return replace(demands, start_distance=clear)
    options = map(demands.spread, range(usual_distance, 1, -1))
    return next((each for each in options if fits(each, _SHORT_EFFORT)), demands)


def too_tight(demands: Demands, min_exits: int, problem: str) -> SettingsError:
    """The refusal of the most crowded maze that some settings allow, with values that work."""
    asked = [name for name in _LOWEST if getattr(demands, name)]
    found = replace(demands, **{name: _LOWEST[name] for name in asked})
    for name in asked:
        value = largest(partial(_fits_with, found, name), _LOWEST[name], getattr(demands, name))
        found = replace(found, **{name: value})
    changes = {
        "max_exits" if name == "exits" else name: getattr(found, name)
        for name in asked
        if getattr(found, name) != getattr(demands, name)
    }
    if found.exits < min_exits:
        changes["min_exits"] = found.exits
    larger = "raise min_rows and min_columns"
    if not changes or not fits(found, _SHORT_EFFORT):
        return SettingsError("max_exits", f"{problem}; {larger}")
    (setting, value), *others = changes.items()
    rest = " and ".join(f"{name} {each}" for name, each in others)
    return SettingsError(setting, f"{problem}; use at most {value}{rest and f' with {rest}'}, or {larger}")


def _fits_with(demands: Demands, name: str, value: int) -> bool:
    return fits(replace(demands, **{name: value}), _SHORT_EFFORT)
