"""An instance is a pure function of its seed, the settings and their generator version."""

import hashlib
from dataclasses import fields
from functools import partial

from maze_explorer.datasets import SPLITS
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.pictures.picture import render_png
from maze_explorer.exits.pictures.style import draw_style
from maze_explorer.exits.questions import question_for
from maze_explorer.exits.questions.question import Puzzle
from maze_explorer.exits.records.reading import Place, read_instance
from maze_explorer.exits.records.writing import PAIR_ID, full_record
from maze_explorer.exits.settings import UNNAMED, ExitSettings
from maze_explorer.exits.twins import shared_seed, twin_seed
from maze_explorer.randomness import MAX_SEED, derive_seed
from maze_explorer.validation import one_of, whole_number


def make_instance(instance_seed: int, settings: ExitSettings) -> ExitInstance:
    """The picture is drawn only when it is asked for. The settings' own seed and sizes play no part."""
    instance_seed = whole_number("instance_seed", instance_seed, 0, MAX_SEED)
    puzzle = build_puzzle(instance_seed, settings)
    layout = puzzle.layout
    shared = shared_seed(instance_seed, settings)
    style = draw_style(shared, layout.rows, layout.columns, settings)
    names: dict[str, str | int] = {
        "instance_id": _instance_id(instance_seed, settings),
        "instance_seed": instance_seed,
    }
    if settings.twins:
        names[PAIR_ID] = f"pair-{_digest(shared, settings, 'pair')}"
    record = full_record(names, shared, settings, puzzle, style)
    place = Place(f"instance {instance_seed}")
    draw = partial(render_png, layout, style)
    return read_instance(record, place, record, place, file_name=None, load_png=draw, solved=layout)


def build_puzzle(instance_seed: int, settings: ExitSettings) -> Puzzle:
    puzzle = question_for(settings).build(instance_seed, settings)
    if puzzle.question.answers(puzzle.layout) != [puzzle.answer]:
        raise RuntimeError(f"instance seed {instance_seed} gave a maze that disagrees with its answer")
    return puzzle


def instance_at(settings: ExitSettings, split: str, index: int) -> ExitInstance:
    """The instance that an export with these settings writes at this place."""
    return make_instance(_seed_at(settings, split, index), settings)


def instance_id_at(settings: ExitSettings, split: str, index: int) -> str:
    """That instance's id, without building its maze."""
    return _instance_id(_seed_at(settings, split, index), settings)


def _seed_at(settings: ExitSettings, split: str, index: int) -> int:
    fold = SPLITS.index(one_of("split", split, SPLITS))
    index = whole_number("index", index, 0, MAX_SEED)
    drawn = derive_seed(settings.seed, f"exits/{split}", index // 2 if settings.twins else index)
    # The remainder by three keeps the instance to its split's frames.
    seed = drawn % (MAX_SEED // len(SPLITS)) * len(SPLITS) + fold
    return twin_seed(seed, second=bool(index % 2)) if settings.twins else seed


def _instance_id(instance_seed: int, settings: ExitSettings) -> str:
    return f"exits-{_digest(instance_seed, settings)}"


def _digest(instance_seed: int, settings: ExitSettings, *purpose: str) -> str:
    """Only settings that differ from their defaults count, so adding a setting later changes no id."""
    unnamed = {field.name: field.default for field in fields(settings)} | UNNAMED
    recipe = [
        f"{name}={value}"
        for name, usual in unnamed.items()
        if name != "seed" and not name.startswith("num_")
        if name != "construction" or settings.question != "nearest"
        if (value := getattr(settings, name)) != usual
    ]
    key = " ".join([str(settings.generator_version), str(instance_seed), *sorted(recipe), *purpose])
    return hashlib.sha256(key.encode()).hexdigest()[:16]
