"""What decides an exits dataset."""

from dataclasses import astuple, dataclass, fields, replace
from typing import Any

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.exits.floor_plan.demands import Demands
from maze_explorer.exits.geometry import MAX_WALL_SHARE, MIN_PITCH, fit
from maze_explorer.maze import FAMILIES
from maze_explorer.maze.loops import FAMILY_LOOPS
from maze_explorer.outputs.reading import PROMPT_VARIANTS
from maze_explorer.randomness import MAX_SEED
from maze_explorer.validation import one_of, real_number, whole_number

QUESTION_NAMES = ("reachability", "nearest")
CONSTRUCTIONS = ("distant", "decoy", "sealed")
TARGETS = ("reachable", "unreachable")
VARIANTS = ("classic_wall_maze", "paper_labyrinth_maze", "block_wall_maze")
THEMES = ("light", "sand", "mint", "dark", "ocean", "plum")
FONTS = ("sans", "slab", "rounded")
MARKER_SHAPES = ("circle", "square", "tab")

UNNAMED: dict[str, Any] = {"construction": "decoy"}
"""What an id or a manifest means where it names no such setting. It must not follow the default."""

MAX_INSTANCES = 1_000_000
MAX_CANVAS = 4096


@dataclass(frozen=True)
class TierConfig:
    min_rows: int
    max_rows: int
    min_columns: int
    max_columns: int
    min_exits: int
    max_exits: int
    door_depth: int


TIER_CONFIGS = {
    "easy": TierConfig(6, 8, 7, 10, 4, 4, 4),
    "medium": TierConfig(10, 12, 12, 15, 4, 6, 6),
    "hard": TierConfig(15, 18, 18, 22, 6, 8, 10),
}
DOOR_DISTANCES = {"easy": 4, "medium": 6, "hard": 8}
REFUSED_BY = {"reachability": ("margin",), "nearest": ("twins", "target", "door_depth", "door_distance")}
"""The settings that must keep their defaults with each question."""
CHOICES = {
    "family": FAMILIES,
    "tier": tuple(TIER_CONFIGS),
    "question": QUESTION_NAMES,
    "construction": CONSTRUCTIONS,
    "target": TARGETS,
    "variant": VARIANTS,
    "theme": THEMES,
    "font": FONTS,
    "marker_shape": MARKER_SHAPES,
    "prompt_variant": PROMPT_VARIANTS,
}
WHOLE_NUMBER_RANGES = {
    "seed": (0, MAX_SEED),
    **dict.fromkeys(("min_rows", "max_rows", "min_columns", "max_columns"), (4, 64)),
    **dict.fromkeys(("min_exits", "max_exits"), (2, 26)),
    "door_depth": (1, 200),
    "door_distance": (1, 63),
    "margin": (1, 200),
    **dict.fromkeys(("width", "height"), (256, MAX_CANVAS)),
    "wall_width": (2, 200),
    **{f"num_{split}": (0, MAX_INSTANCES) for split in SPLITS},
}
REAL_NUMBER_RANGES = {"door_fraction": (0.0, 1.0), "braid_fraction": (0.0, 1.0), "scale": (0.3, 1.0)}
DESCRIPTIONS = {
    "family": "Whether the corridors have loops.",
    "tier": "Sets the maze's size, the exit count, and the doors' depth and distance.",
    "seed": "The same seed and settings give the same dataset.",
    "question": "Ask which exit can or cannot be reached, or which takes the fewest moves.",
    "construction": "distant keeps each door far from its exit and from START. With decoy it may lie beside "
    "them. sealed walls in the exit's own cell, as Trace does.",
    "target": "Ask for the one exit of this kind.",
    "twins": "Make pairs that differ only in two doors, and so in their answer.",
    "margin": "nearest: how many moves farther the runner-up is, at least.",
    "min_rows": "Fewest rows of cells.",
    "max_rows": "Most rows of cells.",
    "min_columns": "Fewest columns of cells.",
    "max_columns": "Most columns of cells.",
    "min_exits": "Fewest exits.",
    "max_exits": "Most exits.",
    "door_depth": "Fewest steps from an exit to its door.",
    "door_distance": "distant: fewest cells from an exit to its door, along the rows or the columns. "
    "Unless given, it is lowered where the maze is too small or crowded.",
    "door_fraction": "imperfect: the share of walls within a region to open.",
    "braid_fraction": "braided: the share of dead ends to open.",
    "variant": "How the walls are drawn.",
    "theme": "The colours. The last three are dark.",
    "font": "The lettering.",
    "marker_shape": "The shape of the exits' markers.",
    "width": "The picture's width in pixels.",
    "height": "The picture's height in pixels.",
    "wall_width": "The walls' width in pixels.",
    "scale": "The maze's size, from 0.3 to 1, which fills the picture.",
    "noise": "Add a light grain. Pictures become many times larger.",
    "prompt_variant": "Whether the prompt also asks for a point.",
    "num_train": "Instances in the train split.",
    "num_validation": "Instances in the validation split.",
    "num_test": "Instances in the test split.",
}


@dataclass(frozen=True, kw_only=True)
class ExitSettings:
    """A size left at None follows the tier. Any other None is random for each instance."""

    family: str = "perfect"
    tier: str = "easy"
    seed: int = 2025
    question: str = "reachability"
    construction: str = "distant"
    target: str | None = None
    twins: bool = False
    margin: int = 2
    min_rows: int | None = None
    max_rows: int | None = None
    min_columns: int | None = None
    max_columns: int | None = None
    min_exits: int | None = None
    max_exits: int | None = None
    door_depth: int | None = None
    door_distance: int | None = None
    door_fraction: float = 0.3
    braid_fraction: float = 1.0
    variant: str | None = None
    theme: str | None = None
    font: str | None = None
    marker_shape: str | None = None
    width: int = 1200
    height: int = 900
    wall_width: int | None = None
    scale: float | None = None
    noise: bool = False
    prompt_variant: str = "answer_and_annotation"
    num_train: int = 1_000
    num_validation: int = 100
    num_test: int = 100

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is not None or field.default is not None:
                object.__setattr__(self, field.name, _checked(field.name, value))
        self._check_ranges()
        self._check_uses()
        self._check_room_for_exits()
        self._check_canvas()

    @property
    def tier_config(self) -> TierConfig:
        """The tier's values with the overrides applied."""
        given = {f.name: value for f in fields(TierConfig) if (value := getattr(self, f.name)) is not None}
        return replace(TIER_CONFIGS[self.tier], **given)

    @property
    def has_distant_doors(self) -> bool:
        return self.question == "reachability" and self.construction == "distant"

    @property
    def generator_version(self) -> int:
        """Raise it for the settings whose records change. The others keep their instances' ids."""
        return 2 if self.has_distant_doors else 1

    @property
    def demands(self) -> Demands:
        """Of the most crowded maze that these settings allow. Unusual ones take a trial, once."""
        asked, usual = self._asked, DOOR_DISTANCES[self.tier]
        if not self.has_distant_doors:
            return asked
        preset = TIER_CONFIGS[self.tier]
        fitting = Demands(preset.min_rows, preset.min_columns, preset.max_exits, preset.door_depth)
        if self.door_distance in (None, usual) and asked.is_as_roomy_as(fitting):
            return asked.spread(usual)
        from maze_explorer.exits.floor_plan.fitting import with_distances

        return with_distances(asked, usual)

    @property
    def fitted_door_distance(self) -> int | None:
        """The one that every door keeps. Even one that may lie anywhere is a cell from its exit."""
        return max(1, self.demands.door_distance) if self.has_distant_doors else None

    @property
    def _asked(self) -> Demands:
        """The demands without the distances that follow from what fits."""
        config = self.tier_config
        if self.question == "nearest":
            return Demands(config.min_rows, config.min_columns, config.max_exits)
        depth = 0 if self.construction == "sealed" else config.door_depth
        return Demands(config.min_rows, config.min_columns, config.max_exits, depth, self.door_distance or 0)

    @property
    def maze_key(self) -> str:
        """Differs whenever a setting differs that shapes the maze or the question. The style is no part."""
        loops = FAMILY_LOOPS[self.family]
        fraction = loops and getattr(self, loops.setting)
        parts = (self.family, fraction, *astuple(self.tier_config), self.demands.door_distance, self.target)
        return " ".join(map(str, parts))

    @property
    def kind(self) -> str:
        """Of its mazes, for a name."""
        return self.family

    @property
    def split_sizes(self) -> dict[str, int]:
        return {split: getattr(self, f"num_{split}") for split in SPLITS}

    def _check_ranges(self) -> None:
        config = self.tier_config
        for what in ("rows", "columns", "exits"):
            low, high = getattr(config, f"min_{what}"), getattr(config, f"max_{what}")
            if low > high and getattr(self, f"min_{what}") is None:
                raise SettingsError(
                    f"max_{what}", f"{high} is below min_{what} ({low}); raise it, or lower min_{what}"
                )
            if low > high:
                raise SettingsError(
                    f"min_{what}", f"{low} is above max_{what} ({high}); lower it, or raise max_{what}"
                )

    def _check_uses(self) -> None:
        for name in REFUSED_BY[self.question]:
            if getattr(self, name) != getattr(ExitSettings, name):
                raise SettingsError(name, f"the question {self.question} has no use for this; leave it unset")
        for split, size in self.split_sizes.items():
            if self.twins and size % 2:
                raise SettingsError(
                    f"num_{split}", f"twins come in pairs; use {size - 1} or {size + 1}, not {size}"
                )
        if self.construction != "distant" and self.door_distance is not None:
            raise SettingsError(
                "door_distance", "this needs construction distant; use that, or leave this unset"
            )
        if self.construction == "sealed" and self.door_depth is not None:
            raise SettingsError("door_depth", "a sealed exit's door is in its own cell; leave this unset")

    def _check_room_for_exits(self) -> None:
        demands = self._asked
        # Without doors there is no plan to try, and the question makes its own trial.
        if not demands.is_impossible or self.question == "nearest":
            return
        # Only a refusal needs the builder, whose imports would slow --help.
        from maze_explorer.exits.floor_plan.fitting import too_tight

        problem = f"{demands.crowd} do not fit in {demands.maze}"
        if demands.exits > demands.most_exits:
            problem = f"{demands.maze} cannot have more than {demands.most_exits} exits"
        raise too_tight(demands, self.tier_config.min_exits, problem)

    def _check_canvas(self) -> None:
        config = self.tier_config
        rows, columns, scale = config.max_rows, config.max_columns, self.scale or 1.0
        pitch = fit(rows, columns, self.width, self.height, scale).pitch
        if pitch < MIN_PITCH:
            problem = f"{rows} x {columns} rooms are too small to read on {self.width} x {self.height} pixels"
            if fit(rows, columns, self.width, self.height, 1.0).pitch >= MIN_PITCH:
                raise SettingsError("scale", f"at {scale:g}, {problem}; raise it, or use a larger canvas")
            width, height = _canvas_for(rows, columns)
            raise SettingsError(
                "width" if self.width < width else "height",
                f"{problem}; use a width of {width} and a height of {height}, "
                "or lower max_rows and max_columns",
            )
        if self.wall_width is not None and self.wall_width > MAX_WALL_SHARE * pitch:
            raise SettingsError(
                "wall_width",
                f"{self.wall_width} pixels would choke rooms that are {pitch} pixels apart; "
                f"use at most {int(MAX_WALL_SHARE * pitch)}",
            )


def _checked(name: str, value: object) -> object:
    if name in CHOICES:
        return one_of(name, value, CHOICES[name])
    if name in WHOLE_NUMBER_RANGES:
        return whole_number(name, value, *WHOLE_NUMBER_RANGES[name])
    if name in REAL_NUMBER_RANGES:
        return real_number(name, value, *REAL_NUMBER_RANGES[name])
    if value not in (True, False):
        raise SettingsError(name, f"use True or False, not {value!r}")
    return bool(value)


def _canvas_for(rows: int, columns: int) -> tuple[int, int]:
    """A canvas, in round figures, on which a maze of this size can be read."""
    width, height = ((count * MIN_PITCH // 100 + 2) * 100 for count in (columns, rows))
    while fit(rows, columns, width, height, 1.0).pitch < MIN_PITCH:
        width, height = width + 100, height + 100
    return width, height
