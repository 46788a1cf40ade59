"""What decides a planning dataset. The names are xlm-core's flags."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.maze import FAMILIES
from maze_explorer.maze.loops import has_loops
from maze_explorer.randomness import MAX_SEED
from maze_explorer.validation import one_of, real_number, whole_number

if TYPE_CHECKING:
    from maze_explorer.maze.grid import Maze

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
    "paths_per_pair": (1, 500),
    **{f"num_{split}": (0, MAX_ROWS) for split in SPLITS},
}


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

    def __post_init__(self) -> None:
        one_of("family", self.family, FAMILIES)
        one_of("tier", self.tier, TIER_CONFIGS)
        one_of("subgoal_mix", self.subgoal_mix, SUBGOAL_MIXES)
        if self.strategy is not None:
            one_of("strategy", self.strategy, STRATEGIES)
        for name, (low, high) in WHOLE_NUMBER_RANGES.items():
            value = getattr(self, name)
            if value is not None or name not in _TIER_FIELDS:
                object.__setattr__(self, name, whole_number(name, value, low, high))
        for name in ("door_fraction", "braid_fraction"):
            object.__setattr__(self, name, real_number(name, getattr(self, name), 0, 1))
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

    @property
    def tier_config(self) -> TierConfig:
        """The tier's values with the overrides applied."""
        given = {name: value for name in _TIER_FIELDS if (value := getattr(self, name)) is not None}
        return replace(TIER_CONFIGS[self.tier], **given)

    @property
    def length_limit(self) -> int:
        return self.tier_config.max_path_length

    @property
    def effective_strategy(self) -> str:
        return self.strategy or ("path_first" if has_loops(self.family) else "subgoals_first")

    @property
    def split_sizes(self) -> dict[str, int]:
        return {split: getattr(self, f"num_{split}") for split in SPLITS}

    @property
    def maze(self) -> "Maze":
        # Imported late: the command line reads this module's defaults, and --help should not load numpy.
        from maze_explorer.maze.carvers import carve

        size = self.tier_config.maze_size
        return carve(self.family, size, self.seed, self.door_fraction, self.braid_fraction)
