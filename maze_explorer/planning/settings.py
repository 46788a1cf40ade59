"""What decides a planning dataset. The names are xlm-core's flags."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache, wraps
from itertools import islice
from typing import TYPE_CHECKING, Any

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.maze import FAMILIES, TIERS
from maze_explorer.maze.carvers import CARVERS
from maze_explorer.maze.loops import has_loops
from maze_explorer.randomness import MAX_SEED
from maze_explorer.validation import one_of, real_number, whole_number

if TYPE_CHECKING:
    from maze_explorer.maze.grid import Maze

OBSTACLES, EACH = "obstacles", "each"
PLANNING_FAMILIES = (*FAMILIES, OBSTACLES)
STRATEGIES = ("subgoals_first", "path_first")
SUBGOAL_MIXES = ("even", "natural")
MAX_ROWS = 20_000_000
"""In one split. Finding duplicates takes about 100 bytes of memory for each row."""

WHOLE_NUMBER_RANGES = {
    "seed": (0, MAX_SEED),
    "maze_size": (2, 100),
    "min_subgoals": (2, 64),
    "max_subgoals": (2, 64),
    "max_path_length": (2, 100_000),
    "min_path_length": (2, 100_000),
    "paths_per_pair": (1, 500),
    **{f"num_{split}": (0, MAX_ROWS) for split in SPLITS},
}

REAL_NUMBER_RANGES = {"door_fraction": (0, 1), "braid_fraction": (0, 1), "wall_fraction": (0, 0.9)}
CHOICES: dict[str, Collection[str]] = {
    "family": PLANNING_FAMILIES,
    "tier": TIERS,
    "strategy": STRATEGIES,
    "subgoal_mix": SUBGOAL_MIXES,
    "carver": CARVERS,
}
NOT_FOR_OWN_MAZES = ("mazes", "maze_sizes", "test_maze_sizes", "maze_size")
_MOST_SIZES = 100


def _maze_count(name: str, value: Any) -> int | str:
    text = str(value).strip().lower()
    if text != EACH and not (re.fullmatch("[0-9]{1,8}", text) and 1 <= int(text) <= MAX_ROWS):
        raise SettingsError(name, f"use {EACH}, or a whole number from 1 to {MAX_ROWS:,}, not {value!r}")
    return text if text == EACH else int(text)


def _sizes(name: str, value: Any) -> tuple[int, ...]:
    if isinstance(value, str):
        value = [
            int(each) if re.fullmatch("[0-9]{1,8}", each) else each for each in re.findall(r"[^\s,]+", value)
        ]
    sizes = tuple(islice(value, _MOST_SIZES + 1)) if isinstance(value, Iterable) else (value,)
    if not 0 < len(sizes) <= _MOST_SIZES:
        raise SettingsError(name, f"use 1 to {_MOST_SIZES} sizes, such as 5,10,15")
    return tuple(whole_number(name, size, *WHOLE_NUMBER_RANGES["maze_size"]) for size in sizes)


def _own_maze(name: str, value: Any) -> "Maze":
    from maze_explorer.maze.grid import Maze

    if not isinstance(value, Maze):
        raise SettingsError("maze", f"use a Maze, as from Maze.from_text, not {type(value).__name__}")
    return value


READERS: dict[str, Callable[[str, Any], Any]] = {
    "mazes": _maze_count,
    "maze_sizes": _sizes,
    "test_maze_sizes": _sizes,
    "own_maze": _own_maze,
}
"""For the settings that are neither a number nor a choice. Counts and sizes can be text, as from a flag."""


@dataclass(frozen=True)
class TierConfig:
    maze_size: int
    min_subgoals: int
    max_subgoals: int
    max_path_length: int


TIER_CONFIGS = {
    "easy": TierConfig(10, 2, 4, 128),
    "medium": TierConfig(15, 3, 8, 256),
    "hard": TierConfig(20, 4, 12, 400),
}
_TIER_FIELDS = ("maze_size", "min_subgoals", "max_subgoals", "max_path_length")


@dataclass(frozen=True, kw_only=True)
class PlanningSettings:
    """A setting left at None follows the tier or, for `strategy`, the family."""

    family: str = "perfect"
    tier: str = "hard"
    seed: int = 2025
    strategy: str | None = None
    maze_size: int | None = None
    min_subgoals: int | None = None
    max_subgoals: int | None = None
    max_path_length: int | None = None
    door_fraction: float = 0.3
    braid_fraction: float = 1.0
    paths_per_pair: int = 10
    subgoal_mix: str = "even"
    num_train: int = 50_000
    num_validation: int = 5_000
    num_test: int = 5_000
    carver: str = "division"
    wall_fraction: float = 0.35
    mazes: int | str | None = None
    maze_sizes: Sequence[int] | None = None
    test_maze_sizes: Sequence[int] | None = None
    min_path_length: int | None = None
    own_maze: "Maze | None" = None
    """It takes the place of the family's. The keyword `maze` gives it too."""

    def __post_init__(self) -> None:
        for each in fields(PlanningSettings):
            if (value := getattr(self, each.name)) is not None or each.default is not None:
                object.__setattr__(self, each.name, _checked(each.name, value))
        for name in NOT_FOR_OWN_MAZES:
            if self.own_maze and getattr(self, name) not in (None, 1):
                raise SettingsError(name, "does not apply to a maze of your own; leave it out")
        if self.mazes == 1 and (self.maze_sizes or self.test_maze_sizes):
            raise SettingsError("mazes", "one maze has one size; use each, or leave the sizes out")
        if self.subgoal_mix == "natural" and self.is_drawn_leg_by_leg:
            raise SettingsError(
                "subgoal_mix", "natural needs one carved maze, and no min_path_length; use even"
            )
        if self.maze_sizes and self.maze_size:
            raise SettingsError("maze_size", "give this or maze_sizes, not both")
        config = self.tier_config
        if config.min_subgoals > config.max_subgoals:
            raise SettingsError(
                "min_subgoals",
                f"{config.min_subgoals} is above max_subgoals ({config.max_subgoals}); "
                "lower it, or raise max_subgoals",
            )
        if config.max_path_length < config.min_subgoals:
            raise SettingsError(
                "max_path_length",
                f"{config.max_path_length} cells cannot hold {config.min_subgoals} subgoals; "
                f"use at least {config.min_subgoals}, or lower min_subgoals",
            )
        shortest = min(self.length_limits.values())
        if (self.min_path_length or 0) > shortest:
            raise SettingsError("min_path_length", f"use at most {shortest:,}, or raise max_path_length")

    @cached_property
    def tier_config(self) -> TierConfig:
        """The tier's values with the overrides applied. Of several sizes, it has the largest."""
        given = {name: value for name in _TIER_FIELDS if (value := getattr(self, name)) is not None}
        size = max(size for split in SPLITS for size in self.sizes_in(split))
        return replace(
            TIER_CONFIGS[self.tier], **given | {"maze_size": size, "max_path_length": self.limit_at(size)}
        )

    @property
    def length_limit(self) -> int:
        return self.tier_config.max_path_length

    @property
    def length_limits(self) -> dict[int, int]:
        """By the width of a row's grid."""
        sizes = {size for split in SPLITS for size in self.sizes_in(split)}
        return {self.cells_a_side(size): self.limit_at(size) for size in sorted(sizes)}

    def sizes_in(self, split: str) -> Sequence[int]:
        usual = self.own_maze.side if self.own_maze else self.maze_size or TIER_CONFIGS[self.tier].maze_size
        return (split == "test" and self.test_maze_sizes) or self.maze_sizes or (usual,)

    def cells_a_side(self, size: int) -> int:
        if self.own_maze:
            return max(self.own_maze.height, self.own_maze.width)
        return size if self.family == OBSTACLES else 2 * size + 1

    def limit_at(self, size: int) -> int:
        """One carved maze keeps the tier's, as in xlm-core. The power 1.5 about joins the three tiers."""
        tier = TIER_CONFIGS[self.tier]
        if self.max_path_length or (self.is_carved and not self.has_many_mazes):
            return self.max_path_length or tier.max_path_length
        scaled = tier.max_path_length * (self.cells_a_side(size) // 2 / tier.maze_size) ** 1.5
        return max(round(scaled), 4 * (self.max_subgoals or tier.max_subgoals))

    @property
    def is_carved(self) -> bool:
        return self.own_maze is None and self.family != OBSTACLES

    @property
    def has_many_mazes(self) -> bool:
        return self.mazes not in (None, 1) or bool(self.maze_sizes or self.test_maze_sizes)

    @property
    def is_drawn_leg_by_leg(self) -> bool:
        """The quick samplers need one carved maze."""
        return self.has_many_mazes or not self.is_carved or self.min_path_length is not None

    @property
    def kind(self) -> str:
        """Of its mazes, for a name."""
        return "own" if self.own_maze else self.family

    @property
    def effective_strategy(self) -> str:
        has_detours = self.is_carved and has_loops(self.family) and not self.has_many_mazes
        return self.strategy or ("path_first" if has_detours else "subgoals_first")

    @property
    def split_sizes(self) -> dict[str, int]:
        return {split: getattr(self, f"num_{split}") for split in SPLITS}

    @property
    def maze(self) -> "Maze":
        if self.has_many_mazes:
            raise SettingsError("mazes", "these settings give many mazes, and each row has its own")
        return self.own_maze or _one_maze(self)

    @property
    def board(self) -> "Maze":
        """The one maze, or else a grid without walls that is as large as the largest."""
        from maze_explorer.maze.grid import blank

        side = self.cells_a_side(self.tier_config.maze_size)
        return blank(side, side) if self.has_many_mazes else self.maze

    def make_maze(self, size: int, seed: int) -> "Maze":
        # Imported late: the command line reads this module's defaults, and --help should not load numpy.
        from maze_explorer.maze.making import carve, scatter

        if self.family == OBSTACLES:
            return scatter(size, seed, self.wall_fraction)
        return carve(self.family, size, seed, self.door_fraction, self.braid_fraction, self.carver)


def _checked(name: str, value: Any) -> Any:
    if name in CHOICES:
        return one_of(name, value, CHOICES[name])
    if name in WHOLE_NUMBER_RANGES:
        return whole_number(name, value, *WHOLE_NUMBER_RANGES[name])
    return (
        READERS[name](name, value) if name in READERS else real_number(name, value, *REAL_NUMBER_RANGES[name])
    )


@lru_cache(maxsize=16)
def _one_maze(settings: PlanningSettings) -> "Maze":
    return settings.make_maze(settings.tier_config.maze_size, settings.seed)


def _taking_a_maze(init: Callable[..., None]) -> Any:
    """A field called `maze` would make `replace` keep the carved maze under another seed."""

    @wraps(init)
    def take(self: PlanningSettings, *, maze: "Maze | None" = None, **values: Any) -> None:
        init(self, **values | ({} if maze is None else {"own_maze": maze}))

    return take


PlanningSettings.__init__ = _taking_a_maze(PlanningSettings.__init__)  # type: ignore[method-assign]
