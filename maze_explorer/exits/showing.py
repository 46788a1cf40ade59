"""An exits instance as a chat model gets it: as its picture, or as text."""

from dataclasses import replace
from functools import partial
from typing import Any

from maze_explorer.errors import SettingsError
from maze_explorer.exits.chat import ground_truth, in_convention, in_variant, prompt_parts, reply_text
from maze_explorer.exits.instance import ExitInstance
from maze_explorer.exits.point_conventions import Convention
from maze_explorer.outputs.reading import PICTURE
from maze_explorer.prompting.maze_text import COORDINATES, TEXT_FORMS, maze_fields
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.prompting.template import Template

_OF_A_PICTURE = '{{ question }}{{ "\\n" ~ reply_format if reply_format }}'
_OF_TEXT = """\
START is {{ start }}. Each exit is a free cell in the outer wall, and has a letter:
{% for letter, cell in exits.items() %}
Exit {{ letter }} is {{ cell }}.
{% endfor %}

Each step goes one cell up, down, left or right, onto a free cell, and never leaves the maze.
{{ question }}
{{ reply_format }}"""
_LETTER_ONLY = 'Reply in JSON with that exit\'s letter:\n{"answer": "<letter>"}'


def built_in_template(options: PromptOptions) -> Template:
    options.refuse("applies to planning datasets only", "answer")
    if options.show is None or options.show == PICTURE:
        return Template(_OF_A_PICTURE)
    variant = ["prompt_variant"] * (options.prompt_variant != "answer_only")
    options.refuse(
        "a maze that is shown as text has no point to ask for", "point_scale", "point_order", *variant
    )
    return Template(f"{TEXT_FORMS[options.show].opening}\n\n{COORDINATES}\n\n{_OF_TEXT}")


def chat_prompt(row: ExitInstance, options: PromptOptions) -> ChatPrompt:
    show, built_in = options.show or PICTURE, built_in_template(options)
    convention = Convention.of(vars(options))
    if show == PICTURE:
        asked = in_convention(in_variant(row, options.prompt_variant), convention)
        fields = dict(zip(("question", "reply_format"), prompt_parts(asked), strict=True))
    else:
        asked, fields = row.as_asked("answer_only"), _text_fields(row, show)
    prompt = ChatPrompt(
        id={"instance_id": row.instance_id},
        text=(options.template or built_in).render({**fields, "target": row.question.sought, "show": show}),
        png=None,
        ground_truth=ground_truth(asked, convention, show),
        right_reply=partial(reply_text, asked, convention),
        options={"shown_as": show, "prompt_variant": asked.prompt_variant, **convention.options},
    )
    return replace(prompt, png=lambda: row.png, picture=lambda: row.picture) if show == PICTURE else prompt


def _text_fields(row: ExitInstance, show: str) -> dict[str, Any]:
    layout, phrasings = row.layout, row.question.phrasings
    if layout is None or not phrasings:
        raise SettingsError("show", "this dataset has pictures but no mazes; use picture")
    maze = layout.maze
    return {
        **maze_fields(maze, show),
        "start": maze.position(layout.start),
        "exits": dict(sorted((each.label, maze.position(each.gate)) for each in layout.exits)),
        # In the words of the picture's prompt, so that the forms differ in the maze alone.
        "question": next((each for each in phrasings if each in row.prompt), phrasings[0]),
        "reply_format": _LETTER_ONLY,
    }
