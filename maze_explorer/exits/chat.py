"""An exits instance as a question for a chat model."""

import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import orjson

from maze_explorer.errors import SettingsError
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.point_conventions import Convention
from maze_explorer.exits.questions import QUESTIONS
from maze_explorer.exits.records.reading import coordinates, text
from maze_explorer.exits.settings import PROMPT_VARIANTS, TARGETS
from maze_explorer.outputs.reading import PICTURE
from maze_explorer.validation import one_of

_QUESTION_NAMES = {kind: name for name, kind in QUESTIONS.items()}
_FORMAT_LINES = re.compile(r"\n[^\n]*\b(?:json|annotation)\b.*", re.IGNORECASE | re.DOTALL)
"""In our prompts and in Trace's, these follow the question."""


def in_variant(instance: ExitInstance, variant: str | None) -> ExitInstance:
    if variant is None or one_of("prompt_variant", variant, PROMPT_VARIANTS) == instance.prompt_variant:
        return instance
    asked = instance.as_asked(variant)
    if asked.prompt == instance.prompt:
        raise SettingsError("prompt_variant", f"the dataset has no {variant} prompt; leave it out")
    return asked


def in_convention(instance: ExitInstance, convention: Convention) -> ExitInstance:
    """With a prompt that asks for the point in this convention."""
    if not convention.options:
        return instance
    if instance.prompt_variant == "answer_only":
        raise SettingsError(
            next(iter(convention.options)), "the answer_only prompt asks for no point; leave it out"
        )
    convention.require_size(instance.size)
    return replace(instance, prompt=reworded_prompt(instance, convention))


def prompt_parts(instance: ExitInstance) -> tuple[str, str]:
    """The question, and the lines that ask for a format."""
    question = _FORMAT_LINES.sub("", instance.prompt)
    return question, instance.prompt[len(question) + 1 :]


def reworded_prompt(instance: ExitInstance, convention: Convention) -> str:
    unit = "in pixels from the top left of the picture"
    if instance.size:
        width, height = convention.extent(instance.size)
        unit = (
            f"on a scale from 0 at the top left of the picture to {width} at its right and bottom edges"
            if convention.is_relative
            else f"in pixels from the top left of the {width} x {height} picture"
        )
    return (
        f"{prompt_parts(instance)[0]}\n"
        f"Reply in JSON with the centre of that exit's marker, {unit}, and its letter:\n"
        f'{{"annotation": [{", ".join(convention.order)}], "answer": "<letter>"}}'
    )


def reply_text(instance: ExitInstance, convention: Convention) -> str:
    written = convention.written(instance.point, instance.size)
    point = {} if instance.prompt_variant == "answer_only" else {"annotation": written}
    return orjson.dumps({**point, "answer": instance.answer}).decode()


def ground_truth(instance: ExitInstance, convention: Convention, shown: str) -> str:
    """It holds the dataset's prompt too, by which its instance, an echo and its example are recognised."""
    fields = {
        "task": "exits",
        "answer": instance.answer,
        "point": instance.point,
        "size": instance.size,
        "exits": dict(instance.exit_points),
        "question": _QUESTION_NAMES[type(instance.question)],
        "target": instance.target,
        "prompt_variant": instance.prompt_variant,
        "prompt": instance.prompt,
        **convention.options,
        **({} if shown == PICTURE else {"shown_as": shown}),
    }
    return orjson.dumps(fields).decode()


def question_of(instance: ExitInstance) -> tuple[Hashable, ...]:
    """What tells an instance from others, and its ground truth holds too."""
    exits = tuple(sorted((label, *point) for label, point in instance.exit_points.items()))
    return exits, instance.answer, *instance.point, instance.target, instance.prompt.partition("\n")[0]


def question_logged(value: Any) -> tuple[Hashable, ...] | None:
    """Of a ground truth that a harness has logged."""
    if isinstance(value, dict) or (isinstance(value, str) and value.startswith('{"task"')):
        with suppress(LookupError, TypeError, ValueError, AttributeError):
            return question_of(read_ground_truth(value if isinstance(value, dict) else orjson.loads(value)))
    return None


def read_ground_truth(fields: Mapping[str, Any]) -> ExitInstance:
    """An instance with all that a score depends on, and no picture or maze."""
    answer, size, target = text(fields, "answer"), fields["size"], fields["target"]
    exits = {label: coordinates(point, 2, "exits") for label, point in fields["exits"].items()}
    if not answer.strip().isalpha() or (exits and answer not in exits):
        raise ValueError("the answer must be the label of an exit")
    return ExitInstance(
        instance_id="",
        instance_seed=None,
        file_name=None,
        prompt=text(fields, "prompt"),
        prompt_variant=one_of("prompt_variant", fields["prompt_variant"], PROMPT_VARIANTS),
        answer=answer,
        point=coordinates(fields["point"], 2, "point"),
        question=QUESTIONS[fields["question"]](None if target is None else one_of("target", target, TARGETS)),
        variant=None,
        tier=None,
        size=None if size is None else coordinates(size, 2, "size"),
        exit_points=exits,
        exit_boxes={},
        record={},
        _load_layout=None,
        _load_png=bytes,
    )
