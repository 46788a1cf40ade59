"""What a model gets for the example on the canvas, with the choice of its form."""

from typing import Any

from maze_explorer.drawing.elements import Node, tag
from maze_explorer.errors import MazeExplorerError
from maze_explorer.outputs.reading import ANSWER_FORMS, SHOWN_AS
from maze_explorer.prompting.options import PromptOptions
from maze_explorer.prompting.prompt import ChatPrompt
from maze_explorer.task_interface import Task
from maze_explorer.ui.framework import blocks, controls
from maze_explorer.ui.framework.background import explain


def prompt_nodes(
    task: Task, row: Any, options: PromptOptions, over_picture: Node = None
) -> tuple[list[Node], list[Node]]:
    """The choices with the picture, and the text."""
    try:
        prompt = task.chat_prompt(row, options)
    except MazeExplorerError as error:
        return [*_choice_nodes(options), blocks.banner(f"{explain(error)}.", "info")], []
    return [*_choice_nodes(options), picture_node(prompt, over_picture)], text_nodes(prompt)


def _choice_nodes(options: PromptOptions) -> list[Node]:
    choices: list[Node] = []
    for label, name, forms, chosen in (
        ("Maze", "ask_show", SHOWN_AS, options.show),
        ("Answer", "ask_answer", ANSWER_FORMS, options.answer),
    ):
        if chosen:
            texts = {each: each.capitalize() for each in forms}
            choices += [
                tag("span", label),
                controls.segments(f"{label} as", texts, chosen, ["set", name], titled=False),
            ]
    return [blocks.heading("What the model gets"), tag("div.forms", *choices)]


def picture_node(prompt: ChatPrompt, over: Node = None) -> Node:
    """The very bytes that the model gets."""
    if prompt.png is None:
        return None
    return tag("div.picture", blocks.picture("img", prompt.png(), "The picture that the model gets"), over)


def text_nodes(prompt: ChatPrompt) -> list[Node]:
    return [blocks.heading("Prompt"), blocks.prompt(prompt.text)]
